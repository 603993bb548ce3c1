/* What could come next in a command that is being typed. */
#pragma once

#include "command/state.h"

enum { MOST_MATCHES = 1000 };

typedef struct {
    size_t start;       /* where in the line the part to replace begins, after any opening quote */
    Strings matches;    /* unquoted; one that ends in = or / is only the start of a word */
    size_t unlisted;    /* further matches, past MOST_MATCHES */
    size_t shared;      /* bytes that they all start with, whatever the case */
    char open_quote;    /* the quotation that the cursor is in, or 0 */
    bool in_expression; /* names are quoted with backticks */
} Completion;

/* `line` ends at the cursor. Free the matches. */
Completion complete_line(const State *state, const char *line);

/* Appends a match as it has to be typed. With `quote`, it is put in quotes; these are closed only
 * if `whole`. */
void complete_spell(const Completion *completion, const char *match, bool quote, bool whole,
                    Text *text);

bool complete_needs_quotes(const Completion *completion, const char *match);
