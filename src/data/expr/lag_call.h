/* The syntax of lag(COL, K[, WITHIN]) and rolling_mean(COL, N, K[, WITHIN]). Either may be followed
 * by `along TIME`. A column's formula always has that, so it means the same under any structure. */
#pragma once

#include "data/expr/token.h"
#include "data/window.h"

extern const char *const lag_function_names[]; /* NULL-ended */

/* Names are as they were written; NULL where left out. Start from {0}. */
typedef struct {
    bool rolling;
    char *source, *within, *time;
    size_t back, length;
    const char *start, *end; /* in the expression */
} LagCall;

bool lag_call_opens(const Lexer *lexer);

/* Reads from there, and leaves the lexer at the token after the call. Free it either way. */
bool lag_call_read(Lexer *lexer, LagCall *call, Error *error);
void lag_call_free(LagCall *call);

/* Finds its columns. `time`, which may be NULL, serves where the call names none. */
bool lag_call_window(const LagCall *call, const Table *table, Column *time, Window *window,
                     Error *error);

/* Appends the call in full, with exact names. */
void lag_call_format(const LagCall *call, const Window *window, Text *text);
