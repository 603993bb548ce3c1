/* States as commands, for saved scripts and for recovery. Names are always quoted, so that nothing
 * from a user's file can become a command. */
#pragma once

#include "command/state.h"

typedef struct {
    bool preferences; /* also threads, the look of the output and key bindings */
    bool
        spell_out; /* every setting that scores depend on, so that no later default can move them */
    const char
        *positive;    /* the class to spell out where the state leaves it to the default; or NULL */
    bool skip_scheme; /* the next command sets it */
} ReplayOptions;

/* Appends the commands that turn `from` into `to`, which has a table. NULL is a new workspace. */
void replay_changes(const State *from, const State *to, ReplayOptions options, Strings *lines);

/* Appends the commands that make the table and its seal, from the recipe's step `first` on. */
void replay_recipe(const State *state, size_t first, Strings *lines);

/* Whether the table of `to` is that of `from`, after any further steps. */
bool replay_leads_to(const State *from, const State *to);

/* Whether both tables came from the same `load` or `generate`, and the same bytes. */
bool replay_same_source(const State *a, const State *b);

/* A command that was run, written so that it reads back the same whatever $NAME had put in it, with
 * `first_word`, unless that is NULL, in place of its first plain word. The caller frees it. */
char *replay_statement(const char *statement, const char *first_word);
