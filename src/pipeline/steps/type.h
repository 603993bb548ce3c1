/* What a kind of step provides. A step makes new columns of some features. It is handed the
 * training rows alone, so it cannot learn from any others. */
#pragma once

#include "base/archive.h"
#include "model/type.h"

typedef struct {
    const Dataset *data;
    Sample sample; /* every row of `data`, with its count */
    const Spec *spec;
    uint64_t seed;
    bool details; /* wanted for showing the model */
    Job *job;
} StepInput;

/* A new column's cells, which start as zeros: a number's, or else a category's. */
typedef struct {
    double *values;
    int32_t *codes;
} Cells;

/* What a step makes of one feature. */
typedef struct {
    size_t source;
    void *state;
    size_t width;
    Feature *columns; /* without cells */
} StepPart;

typedef struct {
    const char *name;               /* in model files */
    const ParamSpec *const *params; /* NULL-ended, or NULL */
    const char *example;            /* a setting under which it acts, for the conformance tests */
    size_t state_size;
    bool keeps_source;
    double cell_seconds; /* roughly, to learn from one cell of a source and transform it */

    /* From the features' kinds and levels alone: sets widths[feature] to about how many columns it
     * would make, and leaves 0 for those that it passes over. */
    void (*choose)(const Spec *spec, const Dataset *data, size_t *widths);

    /* Fills a zeroed state, without regard to the target. */
    bool (*learn)(const StepInput *input, const Feature *source, void *state, Error *error);

    /* The columns that it does make; 0 leaves the feature as it is. */
    size_t (*width)(const void *state);

    /* Appends what follows the source's name in a column's, and gives a category its levels. */
    void (*name_column)(const void *state, const Dataset *data, const Feature *source,
                        size_t column, Text *suffix, Feature *made);

    bool (*transform)(const void *state, const Feature *source, size_t rows, const Cells *columns,
                      Job *job, Error *error);

    /* Writes the state, or reads it into a zeroed one and checks that it is safe for the source. */
    void (*archive)(void *state, const Dataset *data, const Feature *source, Archive *archive,
                    Arena *arena);

    /* The rest may be NULL. */

    /* For a step that learns from the target: completes the states, and fills the training rows'
     * cells, columns[part], with out-of-fold values in place of `transform`'s. */
    bool (*fit_transform)(const StepInput *input, const StepPart *parts, size_t count,
                          Cells *const *columns, Arena *arena, Error *error);

    void (*describe)(const StepPart *parts, size_t count, const Dataset *data, Report *report);
} StepType;

/* How many scores describe the target: one, or one for each of three or more classes. */
static inline size_t step_score_count(const Dataset *data)
{
    return data->class_count > 2 ? data->class_count : 1;
}

/* The class that such a score is of. */
static inline size_t step_score_class(const Dataset *data, size_t score)
{
    return data->class_count == 2 ? data->positive : score;
}

/* Writes what a score stands for, standardised: each row's response, or 1 for the score's class. */
ResponseScale step_read_target(const StepInput *input, size_t score, double *out);
