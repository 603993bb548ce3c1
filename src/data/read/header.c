#include "data/read/header.h"

#include "data/read/dialect.h"

#include <stdlib.h>
#include <strings.h>

enum { MOST_TITLE_ROWS = 40 };

typedef struct {
    const Head *head;
    size_t width;
    bool *has_values; /* [field]: most of its cells are numbers or dates */
    size_t value_columns;
} Shape;

static bool fits(const Shape *shape, size_t row)
{
    return row < shape->head->row_count && head_row_fits(&shape->head->rows[row], shape->width);
}

/* The top row has no say, and a tie goes to values: a short file may be half names and units. */
static void find_value_columns(Shape *shape)
{
    const Head *head = shape->head;
    size_t top = 0;
    while (top < head->row_count && !fits(shape, top)) {
        top++;
    }
    top = MAX(top + (top + 1 < head->row_count), head->row_count / 4);
    for (size_t field = 0; field < shape->width; field++) {
        size_t kinds[CELL_WORD + 1] = {0};
        for (size_t row = top; row < head->row_count; row++) {
            kinds[head_kind(head, row, field)] += fits(shape, row);
        }
        shape->has_values[field] = kinds[CELL_VALUE] > 0 && kinds[CELL_VALUE] >= kinds[CELL_WORD];
        shape->value_columns += shape->has_values[field];
    }
}

static size_t count_over_values(const Shape *shape, size_t row, CellKind kind)
{
    size_t count = 0;
    for (size_t field = 0; field < shape->width; field++) {
        count += shape->has_values[field] && head_kind(shape->head, row, field) == kind;
    }
    return count;
}

/* Words stand over most of the columns of values, and values over none. */
static bool is_wordy(const Shape *shape, size_t row)
{
    return fits(shape, row) && count_over_values(shape, row, CELL_VALUE) == 0 &&
           2 * count_over_values(shape, row, CELL_WORD) >= MAX(shape->value_columns, 1);
}

static bool is_data(const Shape *shape, size_t row)
{
    return fits(shape, row) && count_over_values(shape, row, CELL_WORD) == 0 &&
           2 * count_over_values(shape, row, CELL_VALUE) > shape->value_columns;
}

static size_t count_recurring(const Shape *shape, size_t row)
{
    const Head *head = shape->head;
    size_t count = 0;
    for (size_t field = 0; field < shape->width; field++) {
        const char *text = head_text(head, row, field);
        bool recurs = false;
        for (size_t below = row + 1; below < head->row_count && !recurs; below++) {
            recurs = head_kind(head, row, field) == CELL_WORD &&
                     strcmp(text, head_text(head, below, field)) == 0;
        }
        count += recurs;
    }
    return count;
}

static bool is_unit(const char *text)
{
    static const char *const units[] = {
        "m",     "cm",  "mm",  "km",  "in",  "ft",   "mi",   "g",     "kg",      "mg",   "t",
        "lb",    "lbs", "s",   "ms",  "sec", "min",  "h",    "hr",    "hours",   "days", "months",
        "years", "yr",  "l",   "ml",  "c",   "f",    "k",    "pa",    "kpa",     "hpa",  "bar",
        "v",     "w",   "kw",  "kwh", "hz",  "ppm",  "ppb",  "usd",   "eur",     "gbp",  "count",
        "m2",    "m3",  "mph", "mpg", "deg", "degc", "unit", "units", "percent", "pcs"};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strcasecmp(text, units[i]) == 0) {
            return true;
        }
    }
    return text[0] == '(' || text[0] == '[' || strchr(text, '/') || text_equal(text, "%") ||
           text_equal(text, "$") || text_equal(text, "€") || strstr(text, "°") ||
           strstr(text, "²") || strstr(text, "³") || strstr(text, "µ");
}

/* Over the columns of values, most of its words read like units. */
static bool reads_like_units(const Shape *shape, size_t row)
{
    size_t units = 0;
    for (size_t field = 0; field < shape->width; field++) {
        units += shape->has_values[field] && head_kind(shape->head, row, field) == CELL_WORD &&
                 is_unit(head_text(shape->head, row, field));
    }
    return units > 0 && 2 * units >= count_over_values(shape, row, CELL_WORD);
}

static bool has_varied_words(const Shape *shape, size_t row)
{
    const char *first = NULL;
    for (size_t field = 0; field < shape->width; field++) {
        if (shape->has_values[field] && head_kind(shape->head, row, field) == CELL_WORD) {
            first = first ? first : head_text(shape->head, row, field);
            if (strcmp(first, head_text(shape->head, row, field)) != 0) {
                return true;
            }
        }
    }
    return false;
}

/* A dash stands for no unit, and a run of them underlines a name. */
static bool has_only_dashes(const Shape *shape, size_t row)
{
    size_t dashes = 0;
    for (size_t field = 0; field < shape->width; field++) {
        const char *text = head_text(shape->head, row, field);
        dashes += strchr(text, '-') && text[strspn(text, "-:")] == '\0';
    }
    return shape->width > 1 && dashes == shape->head->rows[row].filled;
}

/* One odd word in a first row is a cell, not a unit, unless it reads like one. */
static bool is_units_row(const Shape *shape, size_t row)
{
    return fits(shape, row) && row + 1 < shape->head->row_count &&
           count_over_values(shape, row, CELL_VALUE) == 0 &&
           (reads_like_units(shape, row) || has_varied_words(shape, row) ||
            has_only_dashes(shape, row)) &&
           count_recurring(shape, row) == 0;
}

/* A label over a group of columns is either repeated or followed by empty cells. */
static size_t count_labels(const Shape *shape, size_t row)
{
    size_t labels = 0;
    const char *previous = "";
    for (size_t field = 0; field < shape->width; field++) {
        const char *text = head_text(shape->head, row, field);
        labels += *text && strcmp(text, previous) != 0;
        previous = text;
    }
    return labels;
}

/* Whether a wordy row makes a better header than one above it. */
static bool outranks(const Shape *shape, size_t row, size_t above)
{
    const HeadRow *rows = shape->head->rows;
    const size_t labels = count_labels(shape, row);
    const size_t rival = count_labels(shape, above);
    if (rival > 1 && row == above + 1 && reads_like_units(shape, row)) {
        return false;
    }
    const bool double_spaced = rows[above + 1].after_blank && rows[row + 1].after_blank;
    const bool set_apart = (rows[row].after_blank || above + 1 < row) && !double_spaced;
    return labels > rival || (labels == rival && (set_apart || rows[above].start[0] == '#'));
}

static size_t find_wordy_header(const Shape *shape)
{
    const Head *head = shape->head;
    size_t best = NO_ROW;
    for (size_t row = 0; row + 1 < MIN(head->row_count, MOST_TITLE_ROWS); row++) {
        if (is_data(shape, row) && 2 * head->rows[row].filled > shape->width) {
            break;
        }
        if (is_wordy(shape, row) &&
            (best == NO_ROW || (outranks(shape, row, best) && count_recurring(shape, row) == 0))) {
            best = row;
        }
    }
    return best;
}

static bool is_title(const Shape *shape, size_t row)
{
    const HeadRow *at = &shape->head->rows[row];
    if (shape->width == 1 || at->count == 1) {
        return shape->width > 1 && head_kind(shape->head, row, 0) != CELL_VALUE;
    }
    return at->reach == 1 && (shape->width > 2 || shape->value_columns == 0) &&
           head_kind(shape->head, row, 0) == CELL_WORD &&
           shape->head->rows[MIN(row + 1, shape->head->row_count - 1)].filled > 0;
}

static bool names_columns(const Shape *shape, size_t row)
{
    if (shape->value_columns == 0 || !fits(shape, row)) {
        return 2 * count_recurring(shape, row) < shape->width &&
               (fits(shape, row) || head_kind(shape->head, row, 0) != CELL_VALUE);
    }
    if (count_over_values(shape, row, CELL_WORD) > 0) {
        return true;
    }
    return count_over_values(shape, row, CELL_VALUE) == 0 && count_recurring(shape, row) == 0;
}

/* Rows that do not fit are titles only if a header follows them. Otherwise the first of them
 * starts the table, so that a ragged file is refused and not cut short. */
static size_t find_first_row(const Shape *shape)
{
    const Head *head = shape->head;
    const size_t wordy = find_wordy_header(shape);
    if (wordy != NO_ROW) {
        return wordy;
    }
    size_t first = 0;
    while (first + 1 < head->row_count && is_title(shape, first)) {
        first++;
    }
    size_t fitting = first;
    while (fitting < head->row_count && (!fits(shape, fitting) || is_title(shape, fitting))) {
        fitting++;
    }
    if (fitting == first || fitting == head->row_count) {
        return first;
    }
    const bool set_apart = head->rows[fitting].after_blank;
    if (names_columns(shape, fitting) && (set_apart || shape->value_columns > 0)) {
        return fitting;
    }
    return set_apart && is_data(shape, fitting) && fitting - first > 1 ? fitting : first;
}

static size_t find_expected(const Head *head, const Strings *expected)
{
    const size_t sought = expected ? MIN(expected->count, 20) : 0;
    for (size_t row = 0; sought > 0 && row < MIN(head->row_count, MOST_TITLE_ROWS); row++) {
        size_t found = 0;
        for (size_t i = 0; i < sought; i++) {
            size_t field = 0;
            while (field < head->rows[row].count &&
                   strcasecmp(head_text(head, row, field), expected->items[i]) != 0) {
                field++;
            }
            found += field < head->rows[row].count;
        }
        if (2 * found > sought) {
            return row;
        }
    }
    return NO_ROW;
}

static bool has_row_names(const Shape *shape, size_t names)
{
    const Head *head = shape->head;
    if (head->rows[names].count + 1 != shape->width) {
        return false;
    }
    for (size_t row = names + 1; row < head->row_count; row++) {
        const char *name = head_text(head, row, 0);
        const bool quoted = head->rows[row].start[0] == '"';
        if (!fits(shape, row) || (!quoted && head_kind(head, row, 0) == CELL_VALUE &&
                                  strtoul(name, NULL, 10) != row - names)) {
            return false;
        }
        for (size_t above = names + 1; above < row; above++) {
            if (strcmp(name, head_text(head, above, 0)) == 0) {
                return false;
            }
        }
    }
    return true;
}

HeaderPlace header_find(const Head *head, const ReadOptions *options, const Strings *expected)
{
    Shape shape = {.head = head, .width = dialect_width(head)};
    shape.has_values = mem_small(shape.width, sizeof *shape.has_values);
    find_value_columns(&shape);

    const size_t known = options->header == HEADER_NO ? NO_ROW : find_expected(head, expected);
    HeaderPlace place = {.names = NO_ROW, .units = NO_ROW, .width = shape.width};
    place.first = options->has_skip ? 0 : known != NO_ROW ? known : find_first_row(&shape);
    place.body = place.first;
    if (options->header == HEADER_YES || known == place.first ||
        (options->header == HEADER_DETECT && names_columns(&shape, place.first))) {
        place.names = place.body++;
        place.names_expected = known == place.first;
        place.row_names = has_row_names(&shape, place.names);
        place.names_doubtful =
            options->header == HEADER_DETECT && known == NO_ROW &&
            2 * count_over_values(&shape, place.names, CELL_VALUE) > shape.value_columns;
        if (is_units_row(&shape, place.body)) {
            place.units = place.body++;
        }
    }
    if (!fits(&shape, place.first) && !place.row_names) {
        place.width = MAX(head->rows[place.first].reach, 1);
    }
    free(shape.has_values);
    return place;
}
