#include "data/read/tabs.h"

#include "data/read/lines.h"

static bool has_doubled_tabs(const char *at, const char *end, size_t width)
{
    size_t field = 0;
    size_t filled = 0;
    size_t reach = 0;
    for (; at < end; at++) {
        field += *at == '\t';
        if (!is_blank(*at) && reach <= field) {
            reach = field + 1;
            filled++;
        }
    }
    return filled == width && reach > width;
}

size_t tabs_undouble(Chunk *chunk, size_t width)
{
    char *const text = chunk->text.bytes;
    const RawRows rows = {text, text + chunk->text.size, .separator = '\t'};
    size_t first = 0;
    for (const char *row = text; row < rows.end;) {
        const char *end = line_end(row, rows.end);
        const char *unquoted = row;
        for (Quotation quotation; quotation_find(&rows, unquoted, end, &quotation);) {
            unquoted = quotation.after;
            end = unquoted > end ? line_end(unquoted, rows.end) : end;
        }
        if (unquoted == row && has_doubled_tabs(row, end, width)) {
            first = first ? first : chunk->first_line + lines_count(text, (size_t)(row - text));
            bool in_gap = true;
            for (char *at = text + (row - text); at < end; at++) {
                const bool extra = *at == '\t' && in_gap;
                in_gap = *at == '\t' || (in_gap && *at == ' ');
                *at = (char)(extra ? ' ' : *at);
            }
        }
        row = line_next(end, rows.end);
    }
    return first;
}
