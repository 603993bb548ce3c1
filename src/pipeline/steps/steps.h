/* The steps between a dataset's columns and a model's design. */
#pragma once

#include "pipeline/steps/type.h"

extern const StepType *const step_types[]; /* NULL-ended, in the order that they run */

typedef struct {
    const StepType *type;
    StepPart *parts; /* by ascending source */
    size_t part_count;
} Step;

/* Those that found something to do. They hold no pointers into the data. */
typedef struct {
    Step *items;
    size_t count;
} Steps;

/* Rows for the next stage. Without steps they are the caller's own; else they live in `scratch`,
 * in the same order. */
typedef struct {
    const Dataset *data;
    Sample sample;
} Rows;

/* Whether any step may act. Then the splits share no work, and leave-one-out takes no shortcut. */
bool steps_may_act(const Spec *spec, const Dataset *data);

/* Features of the kinds and in the numbers that the steps may make, without cells; and the rough
 * seconds that they take for each row. */
Dataset steps_estimate(const Spec *spec, const Dataset *data, Arena *scratch, double *seconds);

/* The same seconds, and about how many columns the design then has before `select` and `pca`. */
double steps_estimate_columns(const Spec *spec, const Dataset *data, double *step_seconds);

/* Learns from the sample, which may be any rows of input->data, into `arena`. */
bool steps_fit(const StepInput *input, Steps *steps, Rows *rows, Arena *arena, Arena *scratch,
               Error *error);

/* Replaces *rows. With none, it gives the features that the model sees. */
bool steps_transform(const Steps *steps, Rows *rows, Arena *scratch, Job *job, Error *error);

/* Whether the training rows' values were out of fold, and so differ from steps_transform()'s. */
bool steps_are_cross_fitted(const Steps *steps);

/* Turns values[feature that the model sees] into sums by the first `features`, in place. */
void steps_sum_by_source(const Steps *steps, size_t features, double *values);

bool steps_describe(const Steps *steps, const Dataset *data, Report *report, Error *error);

/* Writes them, or reads them into `arena`. */
void steps_archive(Steps *steps, const Dataset *data, Archive *archive, Arena *arena);
