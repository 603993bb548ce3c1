/* The words of the command language. '...' and `...` are literal; "..." knows \" \\ \$ \n \r \t
 * and \xHH. A quote mark straight after a letter or digit is an ordinary character. */
#pragma once

#include "base/error.h"
#include "base/text.h"

enum { NESTING_LIMIT = 64 }; /* of brackets, expressions and command files */

typedef struct {
    char *name;     /* of a name=value option; NULL for a plain word */
    char *text;     /* with quotes removed; the inside of a bracketed word, untouched */
    char sign;      /* an unquoted + or - that `text` starts with, or 0 */
    bool quoted;    /* some part was */
    bool bracketed; /* (ridge alpha=1) */
} Word;

typedef struct {
    Word *items;
    size_t count;
} Words;

bool words_split(const char *line, Words *words, Error *error);
void words_free(Words *words);

/* Appends `raw` so that it reads back as one plain word, whatever it holds. */
void words_quote(Text *text, const char *raw);

/* Appends `raw` as it must be written between double quotes. */
void words_add_escaped(Text *text, const char *raw);

/* Whether the character at `at`, inside `line`, opens a quotation. */
bool words_quote_opens(const char *line, const char *at);

/* Reads the quotation that opens at `at`, appending its meaning to `text` unless that is NULL.
 * Returns the character after it, or NULL if it does not close on this line. */
const char *words_read_quoted(const char *at, Text *text);
