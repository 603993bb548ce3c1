/* What a kind of output stage provides. A stage turns a model's predictions into better ones. It
 * learns from out-of-fold predictions for the training rows, and sees no other rows. */
#pragma once

#include "base/archive.h"
#include "model/spec.h"
#include "report/report.h"

/* Of some rows, by one variant. */
typedef struct {
    size_t rows, width;
    double *scores;     /* [row][width] */
    double *low, *high; /* [row]: an interval, or NULL */
} Prediction;

typedef struct {
    const Spec *spec;
    const Dataset *data;   /* the training rows that were predicted, without their features */
    Sample sample;         /* every row of it, with its count */
    Prediction prediction; /* after the earlier stages */
} StageInput;

typedef struct {
    const ParamSpec *const *params; /* NULL-ended, or NULL */
    const char *example;            /* a setting under which it acts, for the conformance tests */
    size_t state_size;
    size_t folds; /* that it wants; more cost more, and are more like the final fit */

    bool (*acts)(const Spec *spec, const Dataset *data); /* whatever the rows */

    /* Fills a zeroed state. */
    bool (*learn)(const StageInput *input, void *state, Arena *arena, Error *error);
    void (*apply)(const void *state, const Prediction *prediction);

    /* Writes the state, or reads it into a zeroed one and checks that it is safe. */
    void (*archive)(void *state, const Dataset *data, Archive *archive, Arena *arena);
    void (*describe)(const void *state, const Dataset *data, Report *report);
} StageType;
