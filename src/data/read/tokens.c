#include "data/read/tokens.h"

#include "data/read/lines.h"

#include <csv.h>
#include <string.h>

enum { FIELD_GROWTH = 16 * 1024 };

bool tokens_split(const char *text, size_t size, char separator, const TokenSink *sink,
                  Error *error)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL | CSV_APPEND_NULL | CSV_EMPTY_IS_NULL);
    csv_set_delim(&parser, (unsigned char)separator);
    /* libcsv grows a field by a fixed amount, which must keep up with the longest there can be. */
    csv_set_blk_size(&parser, MAX(size / 16, FIELD_GROWTH));
    const bool ok =
        csv_parse(&parser, text, size, sink->on_field, sink->on_line_end, sink->context) == size &&
        csv_fini(&parser, sink->on_field, sink->on_line_end, sink->context) == 0;
    csv_free(&parser);
    return ok || FAIL(error, "out of memory for a field");
}

/* The length of the blank that starts (or, if `at_end`, ends) the text; 0 if there is none. */
ALWAYS_INLINE size_t blank_length(const char *text, size_t length, bool at_end)
{
    static const char *const blanks[] = {"\u00a0", "\u2009", "\u202f",
                                         "\u3000", "\u200b", "\ufeff"};
    const char edge = text[at_end ? length - 1 : 0];
    if ((signed char)edge >= 0) {
        return is_blank(edge) || is_line_end(edge);
    }
    for (size_t i = 0; i < COUNT_OF(blanks); i++) {
        const size_t size = strlen(blanks[i]);
        if (size <= length && memcmp(at_end ? text + length - size : text, blanks[i], size) == 0) {
            return size;
        }
    }
    return 0;
}

char *token_trim(char *text, size_t *length)
{
    size_t blank = 0;
    while (*length > 0 && (blank = blank_length(text, *length, false)) > 0) {
        text += blank;
        *length -= blank;
    }
    while (*length > 0 && (blank = blank_length(text, *length, true)) > 0) {
        *length -= blank;
        text[*length] = '\0';
    }
    return text;
}

void tokens_refuse_long_field(size_t line, Error *error)
{
    error_set(error,
              "line %zu has a field longer than the limit of 1 MiB; look for a quote that "
              "is not closed, or name the separator with sep=",
              line);
}

void tokens_refuse_wide_row(size_t line, Error *error)
{
    error_set(error,
              "line %zu has more fields than the limit of 100,000 columns; put each "
              "observation on a line of its own",
              line);
}
