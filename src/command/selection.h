/* Which rows and columns a state puts in use. */
#pragma once

#include "base/job.h"
#include "command/state.h"

/* Starts afresh on a new table, whose reference it takes over: no filter or seal, `recipe` as the
 * only step, the default target, all features, and a model and scheme that suit them. */
void selection_start(State *state, Table *table, const char *recipe);

/* Call after a column has changed type: mends the target, task and model if they no longer fit. */
void selection_mend(State *state, Strings *notes);

typedef struct {
    bool selected;
    const char *reason; /* static and short, where it is left out other than by choice; or NULL */
} ColumnUse;

/* Fills uses[column] for the whole table. */
void selection_columns(const State *state, ColumnUse *uses);

/* The rows that pass the filter and are not sealed: all that any view or profile may show. */
bool selection_visible_rows(const State *state, Arena *arena, Sample *rows, Error *error);

typedef struct {
    bool drop_incomplete;
    bool with_sealed; /* for `final` alone */
} DatasetOptions;

/* The rows in use. `notes` learns how many were left out, and why. The dataset borrows from the
 * state's table. */
Dataset *selection_dataset(const State *state, const DatasetOptions *options, Strings *notes,
                           Job *job, Error *error);
