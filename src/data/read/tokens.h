/* Rows and fields, split by libcsv. */
#pragma once

#include "base/error.h"

#include <stddef.h>

enum { FIELD_SIZE_LIMIT = 1 << 20, COLUMN_LIMIT = 100000 };

typedef struct {
    /* `text` ends with a NUL. It is NULL for a field that is empty and not quoted. */
    void (*on_field)(void *text, size_t length, void *context);

    /* For each CR and LF outside quotes, and with -1 for a last row that has neither. */
    void (*on_line_end)(int character, void *context);
    void *context;
} TokenSink;

/* libcsv's lenient mode swallows rows after a stray quote: check the quotations first. */
bool tokens_split(const char *text, size_t size, char separator, const TokenSink *sink,
                  Error *error);

/* Drops the blanks around a field, Unicode's included, and returns where it then starts. */
char *token_trim(char *text, size_t *length);

/* A quick test that there are none: it starts and ends with visible ASCII. */
static inline bool token_is_trim(const char *text, size_t length)
{
    return length > 0 && (signed char)text[0] > ' ' && (signed char)text[length - 1] > ' ';
}

void tokens_refuse_long_field(size_t line, Error *error);
void tokens_refuse_wide_row(size_t line, Error *error);
