/* Every key runs a command. This one list drives the screen, its help and the manual. */
#pragma once

#include "command/state.h"
#include "report/report.h"

typedef struct {
    const char *keys; /* one name, or several with blanks between: "Down j" */
    const char *command;
    const char *help; /* at most 42 characters */
} KeyBinding;

extern const KeyBinding default_keys[]; /* ends with NULL `keys` */

/* The keys that have a name rather than a character; NULL-ended. */
extern const char *const key_names[];

/* The usual spelling of a key that a user named ("ctrl-r" is "Ctrl-R"). The caller frees it. */
char *key_parse(const char *typed, Error *error);

/* What a key runs: the user's binding, else the default, else NULL. */
const char *key_command(const State *state, const char *key);

/* Adds a table of the keys in force, the user's own first. */
void keys_describe(const State *state, Report *report);
