/* Which rows and columns a state puts in use. */
#pragma once

#include "base/job.h"
#include "command/state.h"

/* Starts afresh on a new table, whose reference it takes over: no filter or seal, `recipe` as the
 * only step, the default target, all features, and a model, scheme and structure that suit them. */
void selection_start(State *state, Table *table, const char *recipe, Strings *notes);

/* Call after `column` has changed type: mends the target, task, model and filter if they no longer
 * fit. */
void selection_mend(State *state, size_t column, Strings *notes);

/* What the column's type alone says: classification for text and for two-valued numbers. */
Task selection_plain_task(const Column *column);

/* The same, but classification too for numbers that the open rows show to be codes for classes. */
Task selection_default_task(const State *state, size_t column);

/* "regression" or "classification". */
const char *selection_task_name(Task task);

/* Looks at the open rows again for their structure, and follows `auto` unless one was chosen. */
void selection_detect(State *state, Strings *notes);

/* What `auto` stands for: the seal's structure while there is one, else the detected. */
Structure selection_auto_structure(const State *state);

/* Sets `rare_class`. */
void selection_weigh_classes(State *state);

/* Takes over `target.positive`. A model that does not do the task gives way to the default, and
 * so does a scheme or structure that splits by the new target. */
void selection_set_target(State *state, Target target, Strings *notes);

typedef struct {
    bool selected;
    const char *reason; /* static and short, where it is left out other than by choice; or NULL */
    bool leaks;         /* it is tied to the target by `derive` */
    bool barred;        /* no pick can select it: the target, its weight or exposure, or a group= or
                           column= */
} ColumnUse;

/* Fills uses[column] for the whole table. The target's reason is "target". */
void selection_columns(const State *state, ColumnUse *uses);
size_t selection_feature_count(const State *state);

/* A new state with the same features and no seal, on another table with the same columns. */
State *selection_on_table(const State *state, Table *table);

static inline bool selection_passes(const State *state, size_t row)
{
    return !state->filter || state->filter->values[row] == 1;
}

static inline bool selection_is_sealed(const State *state, size_t row)
{
    return state->sealed && state->sealed->values[row] == 1;
}

/* The rows that pass the filter and are not sealed: all that any view or profile may show. */
bool selection_visible_rows(const State *state, Arena *arena, Sample *rows, Error *error);

/* The rows that are not sealed, whatever the filter. */
bool selection_open_rows(const State *state, Arena *arena, Sample *rows, Error *error);

/* The rows in use. `notes` learns how many were left out, and why. The dataset borrows from the
 * state's table. */
Dataset *selection_dataset(const State *state, Strings *notes, Job *job, Error *error);
