#include "data/read/header.h"

#include "data/read/dialect.h"
#include "data/read/series.h"
#include "data/read/subheader.h"

#include <stdlib.h>
#include <strings.h>

enum { MOST_TITLE_ROWS = 40 };

/* Words stand over most of the columns of values, and values over none. */
static bool is_wordy(const Shape *shape, size_t row)
{
    return shape_fits(shape, row) && shape_count(shape, row, CELL_VALUE) == 0 &&
           2 * shape_count(shape, row, CELL_WORD) >= MAX(shape->value_columns, 1);
}

static bool is_data(const Shape *shape, size_t row)
{
    return shape_fits(shape, row) && shape_count(shape, row, CELL_WORD) == 0 &&
           2 * shape_count(shape, row, CELL_VALUE) > shape->value_columns;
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
    if (rival > 1 && row == above + 1 && subheader_has_units(shape, row)) {
        return false;
    }
    const bool double_spaced = rows[above + 1].after_blank && rows[row + 1].after_blank;
    const bool between = above + 1 < row && !is_wordy(shape, row - 1);
    const bool set_apart = (rows[row].after_blank || between) && !double_spaced;
    return labels > rival ||
           (labels == rival && is_wordy(shape, row) && (set_apart || rows[above].start[0] == '#'));
}

static size_t find_wordy_header(const Shape *shape)
{
    const Head *head = shape->head;
    size_t best = NO_ROW;
    for (size_t row = 0; row + 1 < MIN(head->row_count, MOST_TITLE_ROWS); row++) {
        const bool series = series_is_header(shape, row);
        if (subheader_has_ids(head, row) && row > 0) {
            return row - MIN(row, 2);
        }
        if (!series && is_data(shape, row) && 2 * head->rows[row].filled > shape->width) {
            break;
        }
        if ((series || is_wordy(shape, row)) &&
            (best == NO_ROW || (outranks(shape, row, best) && shape_recurring(shape, row) == 0))) {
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
    return at->filled == 1 && (at->reach == 1 || at->ragged) &&
           (shape->width > 2 || shape->value_columns == 0) &&
           head_kind(shape->head, row, at->reach - 1) == CELL_WORD &&
           shape->head->rows[MIN(row + 1, shape->head->row_count - 1)].filled > 0;
}

static bool names_columns(const Shape *shape, size_t row)
{
    if (series_is_header(shape, row)) {
        return true;
    }
    if (shape->value_columns == 0 || !shape_fits(shape, row)) {
        return 2 * shape_recurring(shape, row) < shape->width &&
               (shape_fits(shape, row) || head_kind(shape->head, row, 0) != CELL_VALUE);
    }
    if (shape_count(shape, row, CELL_WORD) > 0) {
        return true;
    }
    return shape_count(shape, row, CELL_VALUE) == 0 && shape_recurring(shape, row) == 0;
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
    while (fitting < head->row_count && (!shape_fits(shape, fitting) || is_title(shape, fitting))) {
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
    if (head->rows[names].count + 1 != shape->width || head->rows[names].ragged) {
        return false;
    }
    for (size_t row = names + 1; row < head->row_count; row++) {
        const char *name = head_text(head, row, 0);
        const bool quoted = head->rows[row].start[0] == '"';
        if (!shape_fits(shape, row) || (!quoted && head_kind(head, row, 0) == CELL_VALUE &&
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
    const Shape shape = shape_of(head, dialect_width(head));
    const size_t known = options->header == HEADER_NO ? NO_ROW : find_expected(head, expected);
    HeaderPlace place = {.names = NO_ROW, .upper = NO_ROW, .width = shape.width};
    place.first = options->has_skip ? 0 : known != NO_ROW ? known : find_first_row(&shape);
    place.body = place.first;
    if (options->header == HEADER_YES || known == place.first ||
        (options->header == HEADER_DETECT && names_columns(&shape, place.first))) {
        place.names = place.first;
        place.body = subheader_end(&shape, place.names);
        const size_t below = place.names + 1;
        place.units = below < place.body &&
                      (subheader_has_units(&shape, below) || subheader_has_dashes(&shape, below));
        place.names_expected = known == place.first;
        place.row_names = has_row_names(&shape, place.names);
        place.names_doubtful =
            options->header == HEADER_DETECT && known == NO_ROW &&
            2 * shape_count(&shape, place.names, CELL_VALUE) > shape.value_columns;
        if (subheader_shares_names(&shape, place.names) && !options->has_skip) {
            place.upper = --place.first;
        } else if (place.body > place.names + 1 &&
                   subheader_shares_names(&shape, place.names + 1)) {
            place.upper = place.names;
        }
    }
    if (!shape_fits(&shape, place.first) && !place.row_names) {
        place.width = MAX(head->rows[place.first].reach, 1);
    }
    if (options->ragged && !options->grid && place.names != NO_ROW) {
        place.width = MIN(place.width, head->rows[place.names].count); /* a long row is an error */
    }
    free(shape.has_values);
    return place;
}
