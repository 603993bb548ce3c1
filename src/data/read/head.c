#include "data/read/head.h"

#include "data/read/date.h"
#include "data/read/number.h"
#include "data/read/origin.h"
#include "data/read/tokens.h"

#include <stdlib.h>

enum { MOST_ROWS = 128, LEAST_ROWS = 12, ENOUGH_BYTES = 24 * 1024 };

typedef struct {
    Head *head;
    HeadRow row;
    const Markers *markers;
    Error *error;
    bool failed;
} Splitting;

static CellKind kind_of(const char *text, const Markers *markers)
{
    double value;
    unsigned notation = 0;
    if (!*text) {
        return CELL_EMPTY;
    }
    if (number_read(text, '.', &value, &notation) || number_read(text, ',', &value, &notation)) {
        return CELL_VALUE;
    }
    if (missing_among_numbers(markers, text)) {
        return CELL_MISSING;
    }
    return date_is_evident(text) ? CELL_VALUE : CELL_WORD;
}

static bool add_cell(Splitting *splitting, char *field, size_t length)
{
    Head *head = splitting->head;
    HeadRow *row = &splitting->row;
    if (length > FIELD_SIZE_LIMIT) {
        tokens_refuse_long_field(row->line, splitting->error);
        return false;
    }
    if (row->count > COLUMN_LIMIT) {
        tokens_refuse_wide_row(row->line, splitting->error);
        return false;
    }
    const char *text = field ? token_trim(field, &length) : "";
    const HeadCell cell = {head->pool.size, kind_of(text, splitting->markers)};
    if (!buffer_add(&head->pool, text, length + 1, splitting->error) ||
        !mem_reserve(&head->cells, &head->cell_capacity, head->cell_count + 1, sizeof cell,
                     splitting->error)) {
        return false;
    }
    head->cells[head->cell_count++] = cell;
    row->count++;
    if (cell.kind != CELL_EMPTY) {
        row->reach = row->count;
        row->filled++;
    }
    return true;
}

static void on_field(void *text, size_t length, void *context)
{
    Splitting *splitting = context;
    if (!splitting->failed && (text || !splitting->head->merges)) {
        splitting->failed = !add_cell(splitting, text, length);
    }
}

static void untab(char *text, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        text[i] = (char)(text[i] == '\t' ? ' ' : text[i]);
    }
}

void tabs_to_spaces(char *text, size_t size)
{
    const RawRows rows = {text, text + size, .separator = SEPARATOR_BLANKS};
    size_t done = 0;
    for (Quotation quotation; quotation_find(&rows, text + done, rows.end, &quotation);) {
        untab(text, done, (size_t)(quotation.first - text));
        done = (size_t)(quotation.after - text);
    }
    untab(text, done, size);
}

/* Where the row that starts at `start` ends, or NULL if its quotes are wrong. */
static const char *row_end(const RawRows *text, const char *start)
{
    const char *end = line_end(start, text->end);
    for (Quotation quotation; quotation_find(text, start, end, &quotation);) {
        if (quotation.kind != QUOTATION_CLOSED) {
            return NULL;
        }
        start = quotation.after;
        end = start > end ? line_end(start, text->end) : end;
    }
    return end;
}

static bool split_row(Splitting *splitting, const char *end)
{
    const char separator = splitting->head->separator;
    const char *start = splitting->row.start;
    const size_t size = (size_t)(end - start);
    Buffer copy = {0};
    if (separator == SEPARATOR_BLANKS) {
        if (!buffer_add(&copy, start, size, splitting->error)) {
            return false;
        }
        tabs_to_spaces(copy.bytes, size);
        start = copy.bytes;
    }
    const TokenSink sink = {.on_field = on_field, .context = splitting};
    const bool ok = tokens_split(start, size, separator, &sink, splitting->error);
    free(copy.bytes);
    return ok && !splitting->failed;
}

bool head_split(Head *head, const RawRows *text, size_t first_line, const Markers *markers,
                Error *error)
{
    *head = (Head){.separator = text->separator,
                   .merges = text->merges || text->separator == SEPARATOR_BLANKS};
    Splitting splitting = {.head = head, .markers = markers, .error = error};
    HeadRow *row = &splitting.row;
    size_t line = first_line;
    bool after_blank = false;
    for (const char *at = text->start; at < text->end; at = row->next) {
        if (head->row_count >= (head->pool.size > ENOUGH_BYTES ? LEAST_ROWS : MOST_ROWS)) {
            break;
        }
        const char *end = row_end(text, at);
        *row = (HeadRow){.start = at,
                         .next = line_next(end ? end : at, text->end),
                         .line = line,
                         .first_cell = head->cell_count,
                         .broken = !end,
                         .after_blank = after_blank};
        if (end && end > at && !split_row(&splitting, end)) {
            return false;
        }
        after_blank = end && row->filled == 0;
        if (!after_blank) {
            *(HeadRow *)PUSH(head->rows, head->row_count) = *row;
        }
        line += lines_count(at, (size_t)(row->next - at));
    }
    return true;
}

void head_free(Head *head)
{
    free(head->rows);
    free(head->cells);
    free(head->pool.bytes);
    *head = (Head){0};
}

const char *head_text(const Head *head, size_t row, size_t field)
{
    const HeadRow *at = &head->rows[row];
    return field < at->count ? head->pool.bytes + head->cells[at->first_cell + field].offset : "";
}

CellKind head_kind(const Head *head, size_t row, size_t field)
{
    const HeadRow *at = &head->rows[row];
    return field < at->count ? head->cells[at->first_cell + field].kind : CELL_EMPTY;
}

void head_allow_short_rows(Head *head)
{
    for (size_t row = 0; row < head->row_count; row++) {
        head->rows[row].ragged = true;
    }
}

bool head_is_prose(const char *text)
{
    size_t blanks = 0;
    size_t ideographs = 0;
    for (; *text; text++) {
        blanks += text[0] == ' ' && text[1] != ' ';
        ideographs += (unsigned char)*text >= 0xe3 && (unsigned char)*text <= 0xe9;
    }
    return blanks >= 3 || ideographs >= 12;
}
