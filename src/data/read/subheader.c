#include "data/read/subheader.h"

#include <strings.h>

enum { MOST_SUBHEADERS = 3 };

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

bool subheader_has_units(const Shape *shape, size_t row)
{
    size_t units = 0;
    for (size_t field = 0; field < shape->width; field++) {
        units += shape->has_values[field] && head_kind(shape->head, row, field) == CELL_WORD &&
                 is_unit(head_text(shape->head, row, field));
    }
    return units > 0 && 2 * units >= shape_count(shape, row, CELL_WORD);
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

bool subheader_has_dashes(const Shape *shape, size_t row)
{
    size_t dashes = 0;
    for (size_t field = 0; field < shape->width; field++) {
        const char *text = head_text(shape->head, row, field);
        dashes += strchr(text, '-') && text[strspn(text, "-:")] == '\0';
    }
    return shape->width > 1 && dashes == shape->head->rows[row].filled;
}

bool subheader_has_ids(const Head *head, size_t row)
{
    const char *text = head_text(head, row, 0);
    return *text == '{' && strstr(text, "ImportId");
}

/* What SurveyMonkey puts under a question that has one column. */
static bool is_placeholder(const char *text)
{
    return text_equal(text, "Response") || text_equal(text, "Open-Ended Response");
}

/* As Start Date does StartDate. */
static bool respells(const char *text, const char *name)
{
    const bool differs = strcmp(text, name) != 0;
    for (; *text && (*text == *name || *text == ' '); text++) {
        name += *text == *name;
    }
    return differs && !*text && !*name;
}

/* Questions stand over most columns, or over most of those of values. */
static bool has_questions(const Shape *shape, size_t row)
{
    size_t questions = 0;
    size_t over_values = 0;
    for (size_t field = 0; field < shape->width; field++) {
        const char *text = head_text(shape->head, row, field);
        const bool asks = strchr(text, ' ') && strchr(text, '?');
        questions += asks;
        over_values +=
            shape->has_values[field] &&
            (asks || head_is_prose(text) || respells(text, head_text(shape->head, row - 1, field)));
    }
    bool asked_again = false;
    for (size_t field = 0; field < shape->width; field++) {
        const char *below = head_text(shape->head, row + 1, field);
        asked_again = asked_again || (strchr(below, ' ') && strchr(below, '?'));
    }
    return (questions > 1 && 2 * questions >= shape->width && !asked_again) ||
           2 * over_values > shape->value_columns;
}

/* Merged cells leave gaps in each row where the other has a name. A blank first name is an index's,
 * and one word under a blank name is just a cell. */
bool subheader_shares_names(const Shape *shape, size_t row)
{
    const Head *head = shape->head;
    if (row == 0 || !shape_fits(shape, row) || !shape_fits(shape, row - 1) ||
        head->rows[row].after_blank || head->rows[row - 1].filled < 2) {
        return false;
    }
    size_t upper_only = 0;
    size_t over_values = 0;
    size_t placeholders = 0;
    for (size_t field = 0; field < shape->width; field++) {
        const bool upper = head_kind(head, row - 1, field) != CELL_EMPTY;
        const CellKind lower = head_kind(head, row, field);
        upper_only += upper && lower == CELL_EMPTY;
        over_values += !upper && field > 0 && lower == CELL_WORD && shape->has_values[field];
        placeholders += is_placeholder(head_text(head, row, field));
    }
    return upper_only > 0 && shape_count(shape, row, CELL_VALUE) == 0 &&
           (over_values > 0 || (placeholders > 0 && head_kind(head, row, 0) == CELL_EMPTY));
}

const char *subheader_name(const Head *head, size_t upper, size_t names, size_t field)
{
    const char *above = head_text(head, upper, field);
    const char *below = head_text(head, upper + 1, field);
    if (!*below || is_placeholder(below)) {
        return above;
    }
    const bool spans = head_kind(head, upper, field + 1) == CELL_EMPTY &&
                       head_kind(head, upper + 1, field + 1) != CELL_EMPTY;
    return !*above || spans ? below : head_text(head, names, field);
}

/* One stray word in a first row is a cell, not a unit, unless it reads like one. */
static bool is_subheader(const Shape *shape, size_t row)
{
    return shape_fits(shape, row) && shape_count(shape, row, CELL_VALUE) == 0 &&
           (subheader_has_units(shape, row) || has_varied_words(shape, row) ||
            subheader_has_dashes(shape, row) || has_questions(shape, row)) &&
           shape_recurring(shape, row) == 0;
}

size_t subheader_end(const Shape *shape, size_t names)
{
    const size_t limit = MIN(names + 1 + MOST_SUBHEADERS, shape->head->row_count - 1);
    for (size_t row = names + 1; row < limit; row++) {
        if (subheader_has_ids(shape->head, row)) {
            return row + 1;
        }
    }
    size_t body = names + 1;
    body += body < limit && subheader_shares_names(shape, body);
    while (body < limit && is_subheader(shape, body)) {
        body++;
    }
    return body;
}
