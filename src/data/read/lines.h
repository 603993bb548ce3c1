/* Lines and quotations in raw text: enough to find where a row begins without splitting it.
 * A line ends with LF, CRLF or CR. */
#pragma once

#include "base/error.h"

#include <stddef.h>

static inline bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* How many lines end in the text. */
size_t lines_count(const char *text, size_t size);

/* The end of the line that `at` is on, and the start of the next one; `end` if there is none. */
const char *line_end(const char *at, const char *end);
const char *line_next(const char *at, const char *end);

/* The start of the `count`th line from the end of text that does not end a line; or `start`. */
const char *lines_back(const char *start, const char *end, size_t count);

typedef struct {
    char chars[48];
} LineRange;

/* "line 3" or "lines 3-5". */
LineRange lines_named(size_t first, size_t last);

/* Refuses anything but UTF-8 text, naming the line. */
bool lines_check_text(const char *text, size_t size, size_t first_line, Error *error);

/* Text that starts where a row does. */
typedef struct {
    const char *start, *end;
    char separator;
    bool merges; /* a run of separators counts as one, as blanks always do */
} RawRows;

typedef enum {
    QUOTATION_CLOSED,
    QUOTATION_OPEN,  /* the text ends inside it */
    QUOTATION_STRAY, /* its field goes on after the closing quote, as in "Big" valve */
} QuotationKind;

typedef struct {
    QuotationKind kind;
    const char *first, *after; /* the opening quote; the character after the closing one */
} Quotation;

/* The next quotation that opens in [from, limit). Only a quote at the start of a field opens one,
 * so 5" pipe is plain text. */
bool quotation_find(const RawRows *rows, const char *from, const char *limit, Quotation *found);
