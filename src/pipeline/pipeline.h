/* A fitted pipeline: steps, the design's preprocessing, a model and output stages, all learned from
 * the training rows. */
#pragma once

#include "pipeline/catalog.h"
#include "pipeline/outputs/outputs.h"
#include "pipeline/steps/steps.h"

/* Work shared by the fits of specs that have one type and the same preprocessing. */
typedef struct Shared Shared;

/* `plan` may be NULL. */
Shared *pipeline_prepare(const Spec *spec, const Dataset *data, const SplitPlan *plan, Job *job,
                         Error *error);
void shared_free(Shared *shared); /* NULL is allowed */

typedef struct {
    const Dataset *data;
    Sample train;
    const Spec *const *specs; /* several only where pipeline_path_param() allows it */
    size_t variants;
    uint64_t seed;
    const Shared *shared; /* or NULL */
    size_t split;         /* which of the prepared plan's splits `train` is, or NO_SPLIT */
    bool details;
    bool transient; /* it will only predict rows of `data`; true of any fit with a `split` */
    Job *job;
    Validation *validation; /* these two as in FitInput */
    const FitWatch *watch;
} FitRequest;

/* It holds no pointers into the data. Functions that name things take a dataset with
 * the same features and levels. */
typedef struct {
    Spec *spec; /* the first variant's */
    size_t variants, width;
    bool probabilities;
    Steps steps;
    const Prep *prep;
    Outputs outputs;
    Fitted fitted; /* its out_of_bag is by row of `train`, in the target's units */
} Pipeline;

/* The one parameter in which two specs differ, if one fit can serve both; else NULL. */
const char *pipeline_path_param(const Spec *a, const Spec *b);

/* The cost of a path over `param`, which may be NULL, from that of its other variants and this. */
double pipeline_path_cost(const Spec *spec, const char *param, double others, double own);

Pipeline *pipeline_fit(const FitRequest *request, Error *error);
void pipeline_free(Pipeline *pipeline); /* NULL is allowed */

/* Every variant's predictions in the target's own units, once for each row of the sample. */
bool pipeline_predict(const Pipeline *pipeline, const Dataset *data, const Sample *sample,
                      const Output *output, Job *job, Error *error);

/* Turns out-of-fold predictions, laid out as cross_fitted.h has them, into what a pipeline of this
 * spec would make of them. */
bool pipeline_finish_out_of_fold(const Spec *spec, const Dataset *data, const InnerFolds *folds,
                                 const double *predictions, double *out, Error *error);

/* Whether a numeric prediction has an interval: by interval=, or else the 95% of a type that has
 * `predict_sd`. The second predicts those too, low and high, for such a pipeline. */
bool pipeline_has_bounds(const Pipeline *pipeline);
bool pipeline_predict_bounds(const Pipeline *pipeline, const Dataset *data, const Sample *sample,
                             const Output *output, const Output bounds[2], Job *job, Error *error);

/* How the first variant's class scores become classes. */
Decision pipeline_decision(const Pipeline *pipeline, const Dataset *data);

/* See ModelType.held_out_squares. `request` is the one that the model was fitted by. */
bool pipeline_held_out_squares(const Pipeline *pipeline, const FitRequest *request,
                               const Sample *test, double *sums);

/* See ModelType.leave_one_out. The output is in the target's own units. */
bool pipeline_leave_one_out(const FitRequest *request, const Output *output, bool *done,
                            Error *error);

/* In the columns' own units, the first named "(intercept)"; none for a model without them.
 * Of two classes they are towards the positive one; of more, each name starts with its class.
 * Start from {0}. */
typedef struct {
    Strings names;
    double *values;
    double *standardised; /* value * the column's training sd, so that sizes compare */
} Coefficients;

bool pipeline_coefficients(const Pipeline *pipeline, size_t variant, const Dataset *data,
                           Coefficients *coefficients, Error *error);
void coefficients_free(Coefficients *coefficients);

/* Impurity importance of each of the dataset's features, summing to 1. Needs `details`. */
bool pipeline_importances(const Pipeline *pipeline, const Dataset *data, double *values,
                          Error *error);

/* Adds `positive`, `coefficients`, `nonzero`, `leaves`, `iterations`, the notes and the type's own
 * view. */
bool pipeline_describe(const Pipeline *pipeline, const Dataset *data, Report *report, Error *error);

/* The range of a numeric parameter, preprocessing included, that suits the data. */
bool pipeline_range(const Spec *spec, const Dataset *data, const char *param, double *low,
                    double *high, Job *job, Error *error);

/* About how many columns the spec makes of the data, before `select` and `pca`. */
double pipeline_columns(const Spec *spec, const Dataset *data);

/* Rough seconds of one core for one fit to `rows` of the data, and its predictions. */
double pipeline_cost(const Spec *spec, const Dataset *data, size_t rows);

/* The same for pipeline_leave_one_out() on all the rows; infinite where it surely has no shortcut.
 */
double pipeline_leave_one_out_cost(const Spec *spec, const Dataset *data, size_t variants);

/* Writes *model, or reads it. `data` gives the features, levels and classes; its rows are unused.
 * After a failed read *model is NULL. */
void pipeline_archive(Pipeline **pipeline, const Dataset *data, Archive *archive);
