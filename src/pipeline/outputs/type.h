/* What a kind of output stage provides. A stage turns a model's predictions into better ones, or
 * into decisions. It learns from out-of-fold predictions for training rows, and sees no others. */
#pragma once

#include "base/archive.h"
#include "base/job.h"
#include "data/decision.h"
#include "model/spec.h"
#include "report/report.h"

/* By one variant, for a sample of a dataset. */
typedef struct {
    const Dataset *data;
    Sample sample;
    double *scores;     /* [row][dataset_width()] */
    double *low, *high; /* [row]: a numeric target's interval; NULL unless it is wanted */
    Job *job;
} Prediction;

typedef struct {
    const Spec *spec;
    uint64_t seed;
    Prediction rows; /* after the earlier stages. Its dataset has just these rows. */
    Strings *notes;
} StageInput;

/* How much one of those rows counts. */
static inline double stage_weight(const StageInput *input, size_t row)
{
    return sample_count(&input->rows.sample, row) * dataset_weight(input->rows.data, row);
}

typedef struct {
    const ParamSpec *const *params; /* NULL-ended, or NULL */
    const char *example;            /* a setting under which it acts, for the conformance tests */
    size_t state_size;
    size_t folds;        /* that it wants; more cost more, and are more like the final fit */
    bool is_lenient;     /* a rigid model's own training predictions will do in their place */
    bool reads_features; /* without this, its input has none */

    /* Whether it has anything to learn, whatever the rows. */
    bool (*acts)(const Spec *spec, const Dataset *data);

    /* Fills a zeroed state. */
    bool (*learn)(const StageInput *input, void *state, Arena *arena, Error *error);

    /* Writes the state, or reads it into a zeroed one and checks that it is safe. */
    void (*archive)(void *state, const Dataset *data, Archive *archive, Arena *arena);

    /* The rest may be NULL. The last two have no state where it does not act. */

    /* Refuses a setting that does not suit the target or the model. */
    bool (*check)(const Spec *spec, const Dataset *data, Error *error);
    bool (*apply)(const void *state, const Prediction *prediction, Error *error);
    void (*decide)(const void *state, const Spec *spec, const Dataset *data, Decision *decision);
    void (*describe)(const void *state, const Spec *spec, const Dataset *data, Report *report);
} StageType;
