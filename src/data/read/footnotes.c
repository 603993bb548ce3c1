#include "data/read/footnotes.h"

#include <strings.h>

typedef enum { SIGN_NONE, SIGN_WEAK /* "* text", "Notes" */, SIGN_STRONG /* "Source:" */ } Sign;

static size_t first_filled(const Head *head, size_t row)
{
    size_t field = 0;
    while (field < head->rows[row].reach && head_kind(head, row, field) == CELL_EMPTY) {
        field++;
    }
    return field;
}

static const char *first_text(const Head *head, size_t row)
{
    const HeadRow *at = &head->rows[row];
    return at->broken ? "" : head_text(head, row, first_filled(head, row));
}

static Sign sign_of(const char *text)
{
    static const char *const labels[] = {
        "source",   "data source", "note",     "footnote", "last updated", "updated", "generated",
        "exported", "citation",    "legend",   "quelle",   "anmerkung",    "fuente",  "fonte",
        "nota",     "bron",        "Источник", "注",       "备注",         "来源",    "资料来源",
        "数据来源", "資料來源",    "資料",     "出典",     "출처",         "자료"};
    static const char *const marks[] = {"*", "#", "(",  "[",  "†",  "‡",  "©",
                                        "※", "¹", "--", "==", "__", "```"};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        if (strncasecmp(text, labels[i], strlen(labels[i])) == 0) {
            const char *rest = text + strlen(labels[i]);
            rest += strspn(rest, "s(). ");
            if (!*rest || *rest == ':' || text_starts_with(rest, "：")) {
                return *rest ? SIGN_STRONG : SIGN_WEAK;
            }
        }
    }
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (text_starts_with(text, marks[i])) {
            return SIGN_WEAK;
        }
    }
    return SIGN_NONE;
}

/* A blank line comes before it, and the file is not double-spaced. */
static bool is_set_apart(const Head *head, size_t row, size_t above)
{
    return head->rows[row].after_blank &&
           !(head->rows[above].after_blank && above > 0 && head->rows[above - 1].after_blank);
}

static bool is_record(const Shape *shape, size_t row)
{
    const Head *head = shape->head;
    const size_t values = shape_count(shape, row, CELL_VALUE);
    const size_t words = shape_count(shape, row, CELL_WORD);
    const bool full = shape_fits(shape, row) && head->rows[row].filled >= MIN(2, shape->width);
    if (row > 0 && sign_of(first_text(head, row)) == SIGN_STRONG) {
        /* In a column of prose, a cell may start like that. */
        return full && words == 0 && !is_set_apart(head, row, row - 1) &&
               (values > 1 || head_is_prose(first_text(head, row - 1)));
    }
    return values > MAX(words, 1) || (full && (shape->value_columns == 0 || values > words));
}

/* Of a row that is no record, and follows `last`, which is. */
static bool opens_notes(const Shape *shape, size_t row, size_t last)
{
    const Head *head = shape->head;
    const HeadRow *at = &head->rows[row];
    const char *text = first_text(head, row);
    const Sign sign = sign_of(text);
    if (sign == SIGN_STRONG || shape->width == 1 || at->broken) {
        return sign == SIGN_STRONG;
    }
    const size_t field = first_filled(head, row);
    const bool lone = at->filled == 1 || !shape_fits(shape, row);
    if (head_kind(head, row, field) != CELL_WORD || shape_count(shape, row, CELL_VALUE) > 0 ||
        (!lone && shape_count(shape, row, CELL_WORD) == 0)) {
        return false;
    }
    /* Where it fits, it could be a long name whose values are missing. */
    const bool could_be_name = shape_fits(shape, row) &&
                               !shape->has_values[MIN(field, shape->width - 1)] &&
                               !strpbrk(text, ".:0123456789");
    const bool prose = head_is_prose(text) && !head_is_prose(first_text(head, last));
    const bool bare_name =
        could_be_name && at->filled == 1 && sign == SIGN_NONE && !strchr(text, ' ');
    return (is_set_apart(head, row, last) && !bare_name) ||
           (lone && ((sign == SIGN_WEAK && sign_of(first_text(head, last)) == SIGN_NONE) ||
                     (prose && !could_be_name)));
}

/* Remarks that were typed here and there below a sheet: words alone, some where values belong. */
static bool are_scattered_words(const Shape *shape, size_t first)
{
    const Head *head = shape->head;
    size_t misplaced = 0;
    size_t indented = 0;
    for (size_t row = first; row < head->row_count; row++) {
        if (!shape_fits(shape, row) || 2 * head->rows[row].filled > shape->width ||
            shape_count(shape, row, CELL_VALUE) > 0) {
            return false;
        }
        misplaced += shape_count(shape, row, CELL_WORD);
        indented += first_filled(head, row) > first_filled(head, first - 1);
    }
    return first + 1 < head->row_count && shape->value_columns > 1 && misplaced > 0 && indented > 0;
}

size_t footnotes_find(const Shape *shape)
{
    const size_t count = shape->head->row_count;
    size_t row = count;
    while (row > 0 && !is_record(shape, row - 1)) {
        row--;
    }
    if (row > 0 && are_scattered_words(shape, row)) {
        return row;
    }
    for (const size_t after_last = row; row > 0 && row < count; row++) {
        if (opens_notes(shape, row, after_last - 1)) {
            return row;
        }
    }
    return count;
}
