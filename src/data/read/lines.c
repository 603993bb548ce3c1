#include "data/read/lines.h"

#include "data/read/origin.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

/* Counting in bytes, a run at a time, fills the widest vectors. */
enum { RUN = 192 };

VECTORISED size_t lines_count(const char *text, size_t size)
{
    size_t lines = 0;
    size_t at = 0;
    for (; at + RUN < size; at += RUN) {
        const char *run = text + at;
        uint8_t ends = 0;
#pragma omp simd reduction(+ : ends)
        for (size_t i = 0; i < RUN; i++) {
            ends += (uint8_t)((run[i] == '\n') | ((run[i] == '\r') & (run[i + 1] != '\n')));
        }
        lines += ends;
    }
    for (; at < size; at++) {
        lines += text[at] == '\n' || (text[at] == '\r' && (at + 1 == size || text[at + 1] != '\n'));
    }
    return lines;
}

const char *line_end(const char *at, const char *end)
{
    while (at < end && !is_line_end(*at)) {
        at++;
    }
    return at;
}

const char *line_next(const char *at, const char *end)
{
    at = line_end(at, end);
    if (end - at >= 2 && at[0] == '\r' && at[1] == '\n') {
        return at + 2;
    }
    return at < end ? at + 1 : end;
}

const char *lines_back(const char *start, const char *end, size_t count)
{
    for (const char *at = end; at > start; at--) {
        const bool half_of_pair = at[-1] == '\r' && at < end && *at == '\n';
        if (is_line_end(at[-1]) && !half_of_pair && --count == 0) {
            return at;
        }
    }
    return start;
}

LineRange lines_named(size_t first, size_t last)
{
    LineRange text;
    if (first < last) {
        snprintf(text.chars, sizeof text.chars, "lines %zu-%zu", first, last);
    } else {
        snprintf(text.chars, sizeof text.chars, "line %zu", first);
    }
    return text;
}

VECTORISED static bool is_ascii(const char *text, size_t size)
{
    int8_t least = 1;
#pragma omp simd reduction(min : least)
    for (size_t i = 0; i < size; i++) {
        least = (int8_t)MIN(least, (int8_t)text[i]);
    }
    return least > 0;
}

static size_t valid_length(const char *text, size_t size)
{
    size_t at = 0;
    while (at < size && text[at] != '\0') {
        utf8proc_int32_t code;
        const utf8proc_ssize_t length =
            (int8_t)text[at] > 0 ? 1
                                 : utf8proc_iterate((const utf8proc_uint8_t *)text + at,
                                                    (utf8proc_ssize_t)(size - at), &code);
        if (length < 0) {
            break;
        }
        at += (size_t)length;
    }
    return at;
}

bool lines_check_text(const char *text, size_t size, size_t first_line, Error *error)
{
    const size_t valid = is_ascii(text, size) ? size : valid_length(text, size);
    if (valid == size) {
        return true;
    }
    const size_t line = first_line + lines_count(text, valid);
    if (text[valid] == '\0') {
        return FAIL(
            error,
            "line %zu has a NUL byte, so this is not UTF-8 text; save it as CSV, or name "
            "its encoding, such as encoding=utf-16 (or utf-16le, if it has no byte-order mark)",
            line);
    }
    return FAIL(error,
                "line %zu is not valid UTF-8, or not in the encoding given; name the file's own, "
                "usually encoding=cp1252 (Western European), cp1250 (Central European), cp1251 "
                "(Cyrillic), gb18030 (simplified Chinese), big5 (traditional Chinese), shift_jis "
                "(Japanese), cp949 (Korean) or utf-16 (Excel's Unicode text)",
                line);
}

ALWAYS_INLINE bool ends_field(const RawRows *rows, char c)
{
    return c == rows->separator || is_line_end(c) ||
           (c == '\t' && rows->separator == SEPARATOR_BLANKS);
}

ALWAYS_INLINE bool starts_field(const RawRows *rows, const char *at)
{
    for (; at > rows->start && !ends_field(rows, at[-1]); at--) {
        if (!is_blank(at[-1])) {
            return false;
        }
    }
    return true;
}

ALWAYS_INLINE bool finishes_field(const RawRows *rows, const char *at)
{
    for (; at < rows->end && !ends_field(rows, *at); at++) {
        if (!is_blank(*at)) {
            return false;
        }
    }
    return true;
}

ALWAYS_INLINE const char *next_quote(const char *from, const char *limit)
{
    return from < limit ? memchr(from, '"', (size_t)(limit - from)) : NULL;
}

bool quotation_find(const RawRows *rows, const char *from, const char *limit, Quotation *found)
{
    /* Where every field is quoted, the next quote is too near to be worth a search. */
    const bool adjoins = limit - from > 1 && from[0] != '"' && from[1] == '"';
    const char *first = adjoins ? from + 1 : next_quote(from, limit);
    while (first && !starts_field(rows, first)) {
        first = next_quote(first + 1, limit);
    }
    if (!first) {
        return false;
    }
    const char *last = next_quote(first + 1, rows->end);
    while (last && last + 1 < rows->end && last[1] == '"') {
        last = next_quote(last + 2, rows->end);
    }
    if (!last) {
        *found = (Quotation){QUOTATION_OPEN, first, rows->end};
    } else {
        const bool closed = finishes_field(rows, last + 1);
        *found = (Quotation){closed ? QUOTATION_CLOSED : QUOTATION_STRAY, first, last + 1};
    }
    return true;
}
