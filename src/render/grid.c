/* Tables as text. One that is too wide gives up, in turn: lining up its decimal points, the
 * columns that may be dropped, and the ends of its longest texts. */
#include "render/cell.h"
#include "render/page.h"

#include "base/unicode.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    GAP = 2,
    MOST_STAGGER = 2,   /* if lining up would widen a column by more, all stay flush right */
    NARROWEST_TEXT = 8, /* text is never cut shorter than this */
    AMPLE_TEXT = 22,    /* text is cut to this before any column is dropped */
};

typedef struct {
    const GridColumn *spec;
    const Value *cells; /* the first; the rest are a row apart */
    int decimals;
    bool numeric, aligned;
    size_t widest;        /* of its cells */
    size_t before, after; /* the most cells left of the anchor, and from it on */
    size_t width;
} Lane;

typedef struct {
    const Grid *grid;
    const Layout *layout;
    size_t rows;
    Lane *lanes;
    size_t lane_count;
} TextTable;

static char *text_at(const TextTable *table, const Lane *lane, size_t row)
{
    return cell_text(&lane->cells[row * table->grid->column_count], lane->spec->show,
                     lane->decimals, table->layout->braille);
}

/* The cells from the place where a number lines up, its point or an interval's dots, to its end. */
static size_t after_anchor(const Lane *lane, size_t row, size_t stride, const char *text)
{
    const ValueKind kind = lane->cells[row * stride].kind;
    const char *anchor = kind == VALUE_NUMBERS  ? strstr(text, " .. ")
                         : kind == VALUE_NUMBER ? strpbrk(text, ".e")
                                                : NULL;
    return anchor ? strlen(anchor) : 0;
}

static void measure(const TextTable *table, Lane *lane)
{
    const size_t stride = table->grid->column_count;
    lane->decimals = cells_decimals(lane->cells, table->rows, stride);
    for (size_t row = 0; row < table->rows; row++) {
        const Value *cell = &lane->cells[row * stride];
        char *text = text_at(table, lane, row);
        const size_t width = unicode_width(text);
        const size_t after = after_anchor(lane, row, stride, text);
        free(text);
        lane->widest = MAX(lane->widest, width);
        lane->before = MAX(lane->before, width - after);
        lane->after = MAX(lane->after, after);
        lane->numeric |= cell->kind == VALUE_INTEGER || cell->kind == VALUE_NUMBER ||
                         (cell->kind == VALUE_NUMBERS && lane->spec->show == SHOW_INTERVAL);
    }
}

static size_t aligned_width(const Lane *lane)
{
    return MAX(lane->before + lane->after, unicode_width(lane->spec->title));
}

static size_t full_width(const Lane *lane)
{
    return MAX(lane->widest, unicode_width(lane->spec->title));
}

/* With its text cut to `limit`. Numbers and histograms are never cut. */
static size_t cut_width(const Lane *lane, size_t limit)
{
    const bool rigid = lane->numeric || lane->spec->show == SHOW_HISTOGRAM;
    return MIN(full_width(lane), rigid ? MAX(lane->widest, limit) : limit);
}

static size_t total_width(const TextTable *table, size_t limit)
{
    size_t total = 0;
    for (size_t i = 0; i < table->lane_count; i++) {
        total += cut_width(&table->lanes[i], limit) + (i > 0 ? GAP : 0);
    }
    return total;
}

/* Highest drop order first, and of those the rightmost. */
static int by_drop_order(const void *a, const void *b)
{
    const Lane *first = a;
    const Lane *second = b;
    if (first->spec->drop_order != second->spec->drop_order) {
        return first->spec->drop_order > second->spec->drop_order ? -1 : 1;
    }
    return first->spec > second->spec ? -1 : 1;
}

static int by_position(const void *a, const void *b)
{
    return ((const Lane *)a)->spec < ((const Lane *)b)->spec ? -1 : 1;
}

static void drop_lanes(TextTable *table)
{
    size_t total = total_width(table, AMPLE_TEXT);
    size_t dropped = 0;
    qsort(table->lanes, table->lane_count, sizeof(Lane), by_drop_order);
    while (total > table->layout->width && dropped + 1 < table->lane_count &&
           table->lanes[dropped].spec->drop_order > 0) {
        total -= cut_width(&table->lanes[dropped++], AMPLE_TEXT) + GAP;
    }
    table->lane_count -= dropped;
    memmove(table->lanes, table->lanes + dropped, table->lane_count * sizeof(Lane));
    qsort(table->lanes, table->lane_count, sizeof(Lane), by_position);
}

static void share_width(TextTable *table)
{
    const size_t room = table->layout->width;
    size_t limit = MAX(room, NARROWEST_TEXT);
    while (limit > NARROWEST_TEXT && total_width(table, limit) > room) {
        limit--;
    }
    bool tidy = true;
    for (size_t i = 0; i < table->lane_count; i++) {
        const Lane *lane = &table->lanes[i];
        tidy &= lane->spec->show == SHOW_INTERVAL ||
                lane->before + lane->after <= lane->widest + MOST_STAGGER;
    }
    size_t total = total_width(table, limit);
    for (size_t i = 0; i < table->lane_count; i++) {
        Lane *lane = &table->lanes[i];
        lane->width = cut_width(lane, limit);
        const size_t extra = aligned_width(lane) - lane->width;
        lane->aligned =
            lane->numeric && total + extra <= room && (tidy || lane->spec->show == SHOW_INTERVAL);
        if (lane->aligned) {
            lane->width += extra;
            total += extra;
        }
    }
}

static void add_cell(Line *line, const Lane *lane, const char *text, size_t tail, Style style)
{
    char *clipped = unicode_clip(text, lane->width);
    const size_t spare = lane->width - unicode_width(clipped);
    const size_t left = lane->numeric ? spare - MIN(tail, spare) : 0;
    line_pad(line, left);
    line_add(line, style, clipped);
    line_pad(line, spare - left + GAP);
    free(clipped);
}

static void add_titles(Page *page, const TextTable *table)
{
    bool titled = false;
    for (size_t i = 0; i < table->lane_count; i++) {
        titled |= *table->lanes[i].spec->title != '\0';
    }
    if (titled) {
        Line *line = page_add_line(page);
        for (size_t i = 0; i < table->lane_count; i++) {
            add_cell(line, &table->lanes[i], table->lanes[i].spec->title, 0, STYLE_HEADING);
        }
        line_trim(line);
    }
}

/* Prose in the last column goes on in the lines below instead of being cut. */
static void add_prose(Page *page, const char *text, size_t indent, size_t width)
{
    for (Line *line = &page->lines[page->count - 1];; line_pad(line, indent)) {
        char *piece = wrap_next(&text, width);
        line_add(line, STYLE_PLAIN, piece);
        free(piece);
        if (*text == '\0') {
            return;
        }
        line = page_add_line(page);
    }
}

static void add_row(Page *page, const TextTable *table, size_t row)
{
    const Grid *grid = table->grid;
    Line *line = page_add_line(page);
    if (row < grid->actions.count && *grid->actions.items[row] != '\0') {
        line->action = grid->actions.items[row];
    }
    size_t indent = 0;
    for (size_t i = 0; i < table->lane_count; i++) {
        const Lane *lane = &table->lanes[i];
        char *text = text_at(table, lane, row);
        if (i + 1 == table->lane_count && !lane->numeric && lane->spec->show == SHOW_PLAIN) {
            add_prose(page, text, indent, lane->width);
        } else {
            const size_t tail = lane->after - after_anchor(lane, row, grid->column_count, text);
            add_cell(line, lane, text, lane->aligned ? tail : 0, STYLE_PLAIN);
        }
        indent += lane->width + GAP;
        free(text);
    }
    line_trim(&page->lines[page->count - 1]);
}

/* Such as a metric that the model has no value of, once the baseline's column is dropped. */
static bool is_bare_key(const TextTable *table, size_t row)
{
    bool bare = table->grid->shape == GRID_KEYED && table->lane_count > 1;
    for (size_t i = 1; bare && i < table->lane_count; i++) {
        char *text = text_at(table, &table->lanes[i], row);
        bare = *text == '\0';
        free(text);
    }
    return bare;
}

static void name_dropped(Page *page, const TextTable *table)
{
    enum { MOST_NAMED = 6 };
    Text text = {0};
    size_t dropped = 0;
    size_t lane = 0;
    for (size_t c = 0; c < table->grid->column_count; c++) {
        const GridColumn *column = &table->grid->columns[c];
        if (lane < table->lane_count && table->lanes[lane].spec == column) {
            lane++;
        } else if (column->title && dropped++ < MOST_NAMED) {
            text_add(&text, "%s%s", dropped == 1 ? "not shown: " : ", ", column->title);
        }
    }
    if (dropped > MOST_NAMED) {
        text_add(&text, " and %s more", number_grouped(dropped - MOST_NAMED).chars);
    }
    if (dropped > 0) {
        render_sentence(page, text.chars, STYLE_FAINT, table->layout);
    }
    text_free(&text);
}

static size_t shown_rows(const Grid *grid)
{
    return grid->text_rows > 0 ? MIN(grid->text_rows, grid->rows) : grid->rows;
}

static double weight_of(const Grid *grid, size_t row)
{
    const Value *cell = &grid->cells[row * grid->column_count + grid->text_rank];
    return value_is_null(cell) ? INFINITY : fabs(cell->number);
}

/* The cells of the rows that are shown, the weightiest first. The caller frees them. */
static Value *ranked_cells(const Grid *grid)
{
    const size_t shown = shown_rows(grid);
    size_t *order = mem_small(shown + 1, sizeof *order);
    for (size_t row = 0; row < grid->rows; row++) {
        size_t place = MIN(row, shown);
        for (; place > 0 && weight_of(grid, order[place - 1]) < weight_of(grid, row); place--) {
            order[place] = order[place - 1];
        }
        order[place] = row;
    }
    const size_t width = grid->column_count;
    Value *cells = mem_small(shown * width, sizeof *cells);
    for (size_t i = 0; i < shown; i++) {
        memcpy(&cells[i * width], &grid->cells[order[i] * width], width * sizeof *cells);
    }
    free(order);
    return cells;
}

static void render_in_order(Page *page, const Grid *grid, const Layout *layout)
{
    TextTable table = {.grid = grid, .layout = layout, .rows = shown_rows(grid)};
    table.lanes = mem_small(grid->column_count, sizeof(Lane));
    for (size_t i = 0; table.rows > 0 && i < grid->column_count; i++) {
        Lane lane = {.spec = &grid->columns[i], .cells = grid->cells + i};
        if (lane.spec->title) {
            measure(&table, &lane);
        }
        if (lane.widest > 0) {
            table.lanes[table.lane_count++] = lane;
        }
    }
    if (table.lane_count > 0) {
        drop_lanes(&table);
        share_width(&table);
        add_titles(page, &table);
        for (size_t row = 0; row < table.rows; row++) {
            if (!is_bare_key(&table, row)) {
                add_row(page, &table, row);
            }
        }
    }
    if (table.lane_count > 0 && table.rows < grid->rows && grid->shape != GRID_KEYED) {
        char *rest = text_format("... and %s more", number_grouped(grid->rows - table.rows).chars);
        render_sentence(page, rest, STYLE_FAINT, layout);
        free(rest);
    }
    if (table.lane_count > 0 && grid->names_dropped) {
        name_dropped(page, &table);
    }
    free(table.lanes);
}

void render_grid(Page *page, const Grid *grid, const Layout *layout)
{
    if (grid->text_rank == 0) {
        render_in_order(page, grid, layout);
        return;
    }
    Grid ranked = *grid;
    ranked.cells = ranked_cells(grid);
    ranked.actions = (Strings){0};
    render_in_order(page, &ranked, layout);
    free(ranked.cells);
}
