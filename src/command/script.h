/* Command text: read from a file, cut into statements, and with $NAME filled in. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* The contents of a command file, of sample:NAME, or of standard input for "-". The caller frees
 * them. */
char *script_read(const char *path, Error *error);

/* Start from {.at = text}. */
typedef struct {
    const char *at;
    size_t lines_passed;
    size_t line; /* where the last statement began, from 1 */
} ScriptCursor;

/* The next statement, without comments, continuations or outer blanks; NULL at the end. The caller
 * frees it. */
char *script_next(ScriptCursor *cursor);

typedef struct {
    Strings names, values;
} Variables;

/* Replaces $NAME and ${NAME}, except inside '...' and `...`. Statements are cut first, so a value
 * cannot start another command. The caller frees the result. */
char *script_expand(const char *statement, const Variables *variables, Error *error);
