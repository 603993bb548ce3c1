#include "data/read/repeats.h"

#include "data/read/lines.h"

#include <string.h>

enum { SOUGHT_BYTES = 128 }; /* memmem is slower with a long needle */

/* Moves *unquoted past the quotations that open before `at`, and tells whether one holds it. */
static bool is_quoted(const RawRows *rows, const char **unquoted, const char *at)
{
    for (Quotation quotation; quotation_find(rows, *unquoted, at, &quotation);) {
        *unquoted = quotation.after;
    }
    return *unquoted > at;
}

HeaderRepeats repeats_blank_out(Chunk *chunk, const FileLayout *layout)
{
    static const char order_mark[] = "\ufeff";
    const size_t mark_size = sizeof order_mark - 1;
    HeaderRepeats repeats = {0};
    if (!layout->header_text || chunk->text.size == 0) {
        return repeats;
    }
    const size_t length = strlen(layout->header_text);
    const size_t sought = MIN(length, SOUGHT_BYTES);
    char *const text = chunk->text.bytes;
    const RawRows rows = {text, text + chunk->text.size, .separator = layout->hints.separator};
    const char *unquoted = text;
    for (char *at = text; (at = memmem(at, (size_t)(rows.end - at), layout->header_text, sought));
         at++) {
        const bool marked =
            (size_t)(at - text) >= mark_size && memcmp(at - mark_size, order_mark, mark_size) == 0;
        char *start = marked ? at - mark_size : at;
        if ((start > text && !is_line_end(start[-1])) || (size_t)(rows.end - at) < length ||
            memcmp(at, layout->header_text, length) != 0) {
            continue;
        }
        const char *end = at + length;
        if ((end < rows.end && !is_line_end(*end)) || is_quoted(&rows, &unquoted, start)) {
            continue;
        }
        if (repeats.count++ == 0) {
            repeats.first_line = chunk->first_line + lines_count(text, (size_t)(start - text));
        }
        for (; start < end; start++) {
            *start = (char)(is_line_end(*start) ? *start : ' ');
        }
    }
    return repeats;
}
