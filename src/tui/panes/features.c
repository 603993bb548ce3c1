/* The columns: which are in use, their types, and how closely each goes with the target. */
#include "base/unicode.h"
#include "tui/app.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum { BOX_WIDTH = 4, SCORE_WIDTH = 6, TYPE_WIDTH = 10, ROOMY_NAME = 14, WIDEST = 72 };

static size_t count_columns(const App *app)
{
    return app->state->table ? app->state->table->column_count : 0;
}

void column_label(const void *list, size_t index, Text *label)
{
    text_add(label, "%s", ((const App *)list)->state->table->columns[index]->name);
}

static void label_line(const void *list, size_t line, Text *label)
{
    column_label(list, ((const App *)list)->feature_order[line], label);
}

static size_t column_at_cursor(const App *app)
{
    return app->feature_order[MIN(app->cursors[PANE_FEATURES].at, count_columns(app) - 1)];
}

/* Higher comes first. The target leads, and a column that cannot be a feature trails. */
static double strength(const App *app, size_t column)
{
    const Glance *glance = survey_glance(&app->survey, app->state, column);
    if (column == app->state->target.column) {
        return INFINITY;
    }
    const bool usable = app->uses[column].selected || !app->uses[column].reason;
    return usable && glance && !isnan(glance->association.value) ? fabs(glance->association.value)
                                                                 : -1;
}

typedef struct {
    size_t column;
    double strength;
    const char *name;
} SortKey;

static int by_sort_key(const void *a, const void *b)
{
    const SortKey *first = a;
    const SortKey *second = b;
    if (first->strength != second->strength) {
        return first->strength > second->strength ? -1 : 1;
    }
    const int by_name = first->name ? strcasecmp(first->name, second->name) : 0;
    return by_name ? by_name : (first->column > second->column) - (first->column < second->column);
}

static void sort_columns(const App *app, size_t *order, size_t count)
{
    SortKey *keys = mem_small(count, sizeof *keys);
    for (size_t c = 0; c < count; c++) {
        keys[c] = (SortKey){
            .column = c,
            .strength = app->feature_sort == SORT_ASSOCIATION ? strength(app, c) : 0,
            .name = app->feature_sort == SORT_NAME ? app->state->table->columns[c]->name : NULL};
    }
    if (app->feature_sort != SORT_FILE) {
        qsort(keys, count, sizeof *keys, by_sort_key);
    }
    for (size_t line = 0; line < count; line++) {
        order[line] = keys[line].column;
    }
    free(keys);
}

/* The cursor stays with its column, so that a key never acts on another than was meant. */
void features_arrange(App *app)
{
    size_t *at = &app->cursors[PANE_FEATURES].at;
    const size_t column = *at < app->feature_count ? app->feature_order[*at] : NO_COLUMN;
    free(app->feature_order);
    app->feature_count = count_columns(app);
    app->feature_order = mem_small(app->feature_count, sizeof *app->feature_order);
    sort_columns(app, app->feature_order, app->feature_count);
    for (size_t line = 0; line < app->feature_count; line++) {
        *at = app->feature_order[line] == column ? line : *at;
    }
}

void features_sort_next(App *app)
{
    static const char *const orders[SORT_COUNT] = {
        [SORT_FILE] = "in the order of the file",
        [SORT_ASSOCIATION] = "by association with the target, the closest first",
        [SORT_NAME] = "by name",
    };
    if (!app->state->table) {
        return;
    }
    app->feature_sort = (app->feature_sort + 1) % SORT_COUNT;
    features_arrange(app);
    app->cursors[PANE_FEATURES].at = 0;
    focus_pane(app, PANE_FEATURES);
    status_say(&app->status, STYLE_PLAIN, "columns %s", orders[app->feature_sort]);
    text_add(&app->status.echo, "view sort");
}

static void add_association(const Glance *glance, Text *text)
{
    if (glance && !isnan(glance->association.value)) {
        const double value =
            fabs(glance->association.value) < 0.005 ? 0 : glance->association.value;
        text_add(text, glance->association.has_sign ? "%+.2f" : "%.2f", value);
    }
}

static void add_type(const Column *column, Text *text)
{
    if (column->type == COLUMN_CATEGORY) {
        text_add(text, "%zu level%s", column->level_count, text_plural(column->level_count));
    } else {
        text_add(text, "%s", column_type_name(column->type));
    }
}

/* What stands right of the name. Where there is no room for types, only categories say theirs. */
static void add_detail(const App *app, size_t index, bool typed, Text *text)
{
    const Column *column = app->state->table->columns[index];
    const ColumnUse *use = &app->uses[index];
    Text type = {0};
    Text association = {0};
    add_type(column, &type);
    add_association(survey_glance(&app->survey, app->state, index), &association);
    if (index == app->state->target.column) {
        text_add(text, "target");
    } else if (!use->selected && use->reason) {
        text_add(text, "%s", use->reason);
    } else if (typed) {
        text_add(text, "%s%*s", type.chars, SCORE_WIDTH, text_chars(&association));
    } else if (column->type == COLUMN_NUMBER) {
        text_add(text, "%s", text_chars(&association));
    } else {
        text_add(text, "%.*s%s%s", column->type == COLUMN_CATEGORY ? 3 : 4,
                 column_type_name(column->type), association.length ? " " : "",
                 text_chars(&association));
    }
    text_free(&type);
    text_free(&association);
}

/* Of a reason that does not fit, a word is better than half of one. */
static const char *shorten(const char *detail, int room)
{
    static const char *const forms[][2] = {{"identifier", "id"}, {"free text", "text"}};
    for (size_t i = 0; i < COUNT_OF(forms) && (int)unicode_width(detail) > room; i++) {
        detail = text_equal(detail, forms[i][0]) ? forms[i][1] : detail;
    }
    return detail;
}

static const char *check_box(const App *app, size_t index)
{
    if (index == app->state->target.column) {
        return "";
    }
    if (app->uses[index].selected) {
        return "[x]";
    }
    return app->uses[index].reason ? " - " : "[ ]";
}

static void draw_column(const App *app, size_t place, int y, Rect inside)
{
    const size_t index = app->feature_order[place];
    const Column *column = app->state->table->columns[index];
    const bool target = index == app->state->target.column;
    const attr_t line = list_line_look(app, PANE_FEATURES, place, y, inside);
    const attr_t look = line | (target ? A_BOLD : app->uses[index].selected || line ? 0 : A_DIM);
    const int spare = inside.width - BOX_WIDTH - ROOMY_NAME - SCORE_WIDTH;
    int right = inside.left + MIN(inside.width, WIDEST);

    const Glance *glance = survey_glance(&app->survey, app->state, index);
    if (spare > GLANCE_BINS) {
        right -= GLANCE_BINS + 1;
        Text bars = {0};
        if (glance && column->type != COLUMN_TEXT) {
            render_histogram(&bars, glance->histogram, GLANCE_BINS, app->state->options.braille);
        }
        draw_text(y, right + 1, GLANCE_BINS, text_chars(&bars), line ? line : draw_accent());
        text_free(&bars);
    }
    Text detail = {0};
    add_detail(app, index, spare > GLANCE_BINS + TYPE_WIDTH, &detail);
    const int x = inside.left + BOX_WIDTH;
    const int name_width = (int)unicode_width(column->name);
    const int most = MAX(right - x - 1 - name_width, app->uses[index].reason ? SCORE_WIDTH : 8);
    const int used = draw_right(y, right - most, most, shorten(text_chars(&detail), most), look);
    draw_text(y, inside.left, BOX_WIDTH, check_box(app, index), look);
    draw_text(y, x, right - x - used - (used > 0), column->name, look);
    text_free(&detail);
}

static void draw(App *app, Rect inside)
{
    const size_t count = count_columns(app);
    const Cursor *cursor = &app->cursors[PANE_FEATURES];
    for (size_t i = cursor->top; i < MIN(count, cursor->top + cursor->height); i++) {
        draw_column(app, i, inside.top + (int)(i - cursor->top), inside);
    }
    size_t selected = 0;
    for (size_t i = 0; i < count; i++) {
        selected += app->uses[i].selected;
    }
    char *badge = text_format("%zu/%zu", selected, count - (app->state->target.column < count));
    draw_badge(inside, badge, A_NORMAL);
    free(badge);
}

static void explain(const App *app, Text *text)
{
    const size_t index = column_at_cursor(app);
    const Column *column = app->state->table->columns[index];
    const Glance *glance = survey_glance(&app->survey, app->state, index);
    const ColumnUse *use = &app->uses[index];
    text_add(text, "%s: ", column->name);
    if (index == app->state->target.column) {
        text_add(text, "the target; ");
    } else if (!use->selected && use->reason) {
        const bool is_type = text_equal(use->reason, column_type_name(column->type));
        text_add(text, is_type ? "left out; " : "left out (%s); ", use->reason);
    }
    add_type(column, text);
    if (glance && column->type == COLUMN_NUMBER && glance->extent.count > 0) {
        text_add(text, " from %s to %s", number_rounded(glance->extent.min, 4).chars,
                 number_rounded(glance->extent.max, 4).chars);
    }
    if (glance && glance->extent.missing > 0) {
        text_add(text, ", %s missing", number_grouped(glance->extent.missing).chars);
    }
    if (glance && index != app->state->target.column && !isnan(glance->association.value)) {
        text_add(text, glance->association.has_sign ? ", correlation " : ", association ");
        add_association(glance, text);
    }
}

static void choose(App *app)
{
    app_request(app, "view toggle");
}

const Pane features_pane = {
    .title = "Features",
    .hints = "Space:toggle",
    .more_hints = "t:target  x:plot  s:sort  /:search",
    .draw = draw,
    .count = count_columns,
    .label = label_line,
    .explain = explain,
    .choose = choose,
    .column = column_at_cursor,
};
