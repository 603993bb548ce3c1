#include "data/csv_out.h"

#include "base/digits.h"
#include "base/memory.h"
#include "base/unicode.h"
#include "data/calendar.h"
#include "data/read/number.h"

#include <csv.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { LONGEST_SIGNED_NUMBER = 64 };

bool csv_out_make_room(CsvOut *out, size_t more)
{
    Error ignored;
    if (!mem_reserve(&out->bytes, &out->capacity, out->size + more, 1, &ignored)) {
        out->out_of_memory = true;
    }
    return !out->out_of_memory;
}

static bool is_number(const char *text, size_t length)
{
    char copy[LONGEST_SIGNED_NUMBER] = {0};
    double value;
    unsigned notation = 0;
    return length < sizeof copy && memcpy(copy, text, length) &&
           (number_read(copy, '.', &value, &notation) || number_read(copy, ',', &value, &notation));
}

static bool is_formula(const char *text, size_t length)
{
    size_t at = 0;
    while (at + 1 < length && (text[at] == ' ' || text[at] == '\n')) {
        at++;
    }
    if (text[at] == '+' || text[at] == '-') {
        return at + 1 < length && !is_number(text + at, length - at);
    }
    return text[at] == '=' || text[at] == '@' || text[at] == '\t' || text[at] == '\r';
}

/* Other separators are quoted too: a spreadsheet set to one of them would start a new cell there,
 * which might be a formula. */
static bool needs_quotes(const char *text, size_t length)
{
    static const bool special[256] = {['"'] = true,  [','] = true,  [';'] = true, ['|'] = true,
                                      ['\t'] = true, ['\n'] = true, ['\r'] = true};
    bool found = text[0] == ' ' || text[0] == '#' || text[length - 1] == ' ';
    for (size_t i = 0; i < length; i++) {
        found |= special[(unsigned char)text[i]];
    }
    return found;
}

void csv_out_bytes(CsvOut *out, const char *text, size_t length)
{
    const bool formula = length > 0 && is_formula(text, length);
    if (length == 0 || (!formula && !needs_quotes(text, length))) {
        csv_out_plain(out, length ? text : "", length);
        return;
    }
    csv_out_plain(out, "\"", formula);
    const size_t room = 2 * length + 2;
    if (csv_out_make_room(out, room)) {
        char *start = out->bytes + out->size;
        out->size += csv_write(start, room, text, length);
        *start = formula ? '\'' : '"';
    }
}

void csv_out_text(CsvOut *out, const char *text)
{
    csv_out_bytes(out, text, text ? strlen(text) : 0);
}

void csv_out_number(CsvOut *out, double value)
{
    NumberText text;
    csv_out_plain(out, text.chars, isnan(value) ? 0 : digits_write(value, &text));
}

void csv_out_cell(CsvOut *out, const Column *column, size_t row)
{
    if (column_is_missing(column, row)) {
        csv_out_text(out, NULL);
    } else if (column->type == COLUMN_NUMBER) {
        csv_out_number(out, column->values[row]);
    } else if (column->type == COLUMN_DATE) {
        csv_out_text(out, calendar_format(column->values[row]).chars);
    } else {
        csv_out_text(out, column->levels[column->codes[row]]);
    }
}

void csv_out_end_row(CsvOut *out)
{
    /* A lone empty cell is quoted, or its row would pass for a blank line. */
    const char *ending = out->in_row && out->size == out->row_start ? "\"\"\n" : "\n";
    out->in_row = false;
    csv_out_plain(out, ending, strlen(ending));
    out->in_row = false;
    out->row_start = out->size;
}

static bool show_lines(const char *text, size_t size, FILE *terminal)
{
    bool ok = true;
    for (const char *end; ok && (end = memchr(text, '\n', size)); text = end + 1) {
        char *line = mem_substring(text, (size_t)(end - text));
        char *printable = unicode_printable(line);
        ok = fprintf(terminal, "%s\n", printable) >= 0;
        size -= (size_t)(end + 1 - text);
        free(printable);
        free(line);
    }
    return ok;
}

bool csv_out_flush(CsvOut *out, FILE *stream, Error *error)
{
    const size_t size = out->size;
    out->size = out->row_start = 0;
    if (out->out_of_memory) {
        return FAIL(error, "out of memory for the rows to write");
    }
    return size == 0 ||
           (isatty(fileno(stream)) ? show_lines(out->bytes, size, stream)
                                   : fwrite(out->bytes, 1, size, stream) == size) ||
           FAIL(error, "cannot write the rows: %s; choose another place for them", strerror(errno));
}

void csv_out_free(CsvOut *out)
{
    free(out->bytes);
    *out = (CsvOut){0};
}
