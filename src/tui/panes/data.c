/* The rows themselves. Only the cells in sight are ever formatted. */
#include "base/unicode.h"
#include "tui/app.h"

#include <stdlib.h>
#include <string.h>

enum { CELL_LIMIT = 24, LEAST_CUT = 6, GAP = 2 };

static const Sample *visible_rows(const App *app)
{
    return survey_rows(&app->survey, app->state);
}

static size_t count_rows(const App *app)
{
    const Sample *rows = visible_rows(app);
    return rows ? rows->size : 0;
}

static size_t column_at_cursor(const App *app)
{
    return MIN(app->data_column, app->state->table->column_count - 1);
}

/* Long fractions are rounded here; the status line has every digit. */
static void format_cell(const Column *column, size_t row, Text *text)
{
    column_format(column, row, text);
    if (column->type == COLUMN_NUMBER && text->length > 10 && strpbrk(text->chars, ".e")) {
        text_free(text);
        text_add(text, "%s", number_rounded(column->values[row], 7).chars);
    }
}

/* Moves to the table's row, or the first visible one after it. */
static void go_to_row(App *app, size_t row)
{
    const Sample *rows = visible_rows(app);
    size_t low = 0;
    for (size_t high = rows->size; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (sample_row(rows, middle) < row) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    Cursor *cursor = &app->cursors[PANE_DATA];
    cursor->at = low;
    cursor->top = low - MIN(low, cursor->height / 2);
    cursor_fit(cursor, rows->size, (int)cursor->height);
}

static int column_width(const App *app, size_t index)
{
    const Column *column = app->state->table->columns[index];
    const Cursor *cursor = &app->cursors[PANE_DATA];
    const Sample *rows = visible_rows(app);
    size_t width = MIN(unicode_width(column->name), CELL_LIMIT * 2 / 3);
    for (size_t i = cursor->top; i < MIN(rows->size, cursor->top + cursor->height); i++) {
        Text cell = {0};
        format_cell(column, sample_row(rows, i), &cell);
        width = MAX(width, unicode_width(text_chars(&cell)));
        text_free(&cell);
    }
    return (int)MIN(MAX(width, 1), CELL_LIMIT);
}

static void keep_column_in_sight(App *app, int room)
{
    size_t first = column_at_cursor(app);
    app->data_left = MIN(app->data_left, first);
    room -= column_width(app, first);
    while (first > app->data_left && (room -= column_width(app, first - 1) + GAP) >= 0) {
        first--;
    }
    app->data_left = first;
}

static void draw_cells(const App *app, size_t index, Rect area)
{
    const Column *column = app->state->table->columns[index];
    const Cursor *cursor = &app->cursors[PANE_DATA];
    const Sample *rows = visible_rows(app);
    const bool focused = app_focused(app) == PANE_DATA;
    const bool current = focused && index == column_at_cursor(app);
    int (*const draw_cell)(int, int, int, const char *, attr_t) =
        column->type == COLUMN_NUMBER ? draw_right : draw_text;
    draw_cell(area.top, area.left, area.width, column->name,
              A_BOLD | (current ? A_REVERSE : 0) |
                  (index == app->state->target.column ? draw_accent() : 0));
    for (size_t i = cursor->top; i < MIN(rows->size, cursor->top + cursor->height); i++) {
        const size_t row = sample_row(rows, i);
        const attr_t look = focused && i == cursor->at ? A_REVERSE | (current ? A_BOLD : 0) : 0;
        Text cell = {0};
        format_cell(column, row, &cell);
        draw_cell(area.top + 1 + (int)(i - cursor->top), area.left, area.width,
                  column_is_missing(column, row) ? "-" : text_chars(&cell), look);
        text_free(&cell);
    }
}

static int draw_row_numbers(const App *app, Rect inside)
{
    const Cursor *cursor = &app->cursors[PANE_DATA];
    const Sample *rows = visible_rows(app);
    const int width = MAX(snprintf(NULL, 0, "%zu", app->state->table->rows), 3);
    draw_right(inside.top, inside.left, width, "row", A_DIM);
    for (size_t i = cursor->top; i < MIN(rows->size, cursor->top + cursor->height); i++) {
        const int y = inside.top + 1 + (int)(i - cursor->top);
        const bool current = app_focused(app) == PANE_DATA && i == cursor->at;
        draw_fill(y, inside.left, inside.width, current ? A_REVERSE : A_NORMAL);
        draw_format(y, inside.left, width, current ? A_REVERSE : A_DIM, "%*zu", width,
                    sample_row(rows, i) + 1);
    }
    return width + GAP;
}

static void draw(App *app, Rect inside)
{
    if (!visible_rows(app) || inside.height < 2) {
        draw_notice(inside, "working...", STYLE_FAINT);
        return;
    }
    if (app->wanted_row) {
        go_to_row(app, app->wanted_row - 1);
        app->wanted_row = 0;
    }
    const size_t count = app->state->table->column_count;
    const int right = inside.left + inside.width - 1;
    int x = inside.left + draw_row_numbers(app, inside);
    keep_column_in_sight(app, right - x);
    size_t index = app->data_left;
    for (; index < count; index++) {
        const int width = column_width(app, index);
        const bool can_be_cut = app->state->table->columns[index]->codes && right - x >= LEAST_CUT;
        if (x + width > right && index > app->data_left && !can_be_cut) {
            break;
        }
        draw_cells(app, index, (Rect){inside.top, x, inside.height, MIN(width, right - x)});
        x += width + GAP;
    }
    draw_text(inside.top, right, 1, index < count ? ">" : "", A_BOLD);
    char *badge = text_format("%zu/%zu", column_at_cursor(app) + 1, count);
    draw_badge(inside, badge, A_NORMAL);
    free(badge);
}

static void move_sideways(App *app, int direction)
{
    app->data_column = cursor_step(app->data_column, app->state->table->column_count, 1,
                                   direction < 0 ? VIEW_UP : VIEW_DOWN);
}

/* A number finds that row; anything else, a column. */
static bool search(App *app, const char *wanted, int direction, bool again)
{
    if (*wanted && wanted[strspn(wanted, "0123456789")] == '\0' && visible_rows(app)) {
        const size_t row = strtoul(wanted, NULL, 10);
        go_to_row(app, row - (row > 0));
        return row <= app->state->table->rows;
    }
    const size_t count = app->state->table->column_count;
    return cursor_search(app, column_label, count, wanted,
                         app->data_column + count + (size_t)(again ? direction : 0), direction,
                         &app->data_column);
}

static void explain(const App *app, Text *text)
{
    const size_t at = app->cursors[PANE_DATA].at;
    if (at < count_rows(app)) {
        const Column *column = app->state->table->columns[column_at_cursor(app)];
        const size_t row = sample_row(visible_rows(app), at);
        text_add(text, "row %zu, %s: %s", row + 1, column->name,
                 column_is_missing(column, row) ? "missing" : "");
        column_format(column, row, text);
    }
}

const Pane data_pane = {
    .title = "Data",
    .hints = "/:find a column or row",
    .more_hints = "Space:toggle  t:target  x:plot",
    .draw = draw,
    .count = count_rows,
    .heading_lines = 1,
    .explain = explain,
    .sideways = move_sideways,
    .search = search,
    .column = column_at_cursor,
};
