/* The one evaluation loop: every candidate on every split of a plan. */
#pragma once

#include "eval/evaluation.h"
#include "model/naive.h"
#include "pipeline/pipeline.h"

/* What stands in for the fit to one split, where that has been made already. */
typedef struct {
    const Pipeline *model;
    const double *predictions; /* [held-out row][width], in place of the model's; or NULL */
} Prefit;

typedef struct {
    const Spec *spec;
    const Spec *const *by_split; /* or NULL: what to fit to each split instead */
    double share;                /* of each training set to use; 0 for all of it */
    const Prefit *prefits;       /* [split], in a study of one candidate; or NULL */
} Candidate;

/* Rows with the same features and target share a number. */
typedef struct {
    int32_t *numbers; /* NULL where no two rows do */
    size_t distinct;
} Duplicates;

bool duplicates_find(const Dataset *data, Duplicates *duplicates,
                     Error *error); /* the caller frees `numbers` */

/* Any may be NULL. Each is given `self`. */
typedef struct {
    void *self;

    /* Told the rough seconds of one core that the fits will take, before they start. */
    bool (*admit)(void *self, double seconds, Error *error);

    /* These two run inside tasks, so they must change nothing. The first gives a dataset to train
     * on in place of the split's rows, in a portable study. The second writes `inspected_count`
     * numbers about a fitted model, in a study of one candidate. */
    Dataset *(*fresh_data)(void *self, size_t split, Job *job, Error *error);
    bool (*inspect)(void *self, const Pipeline *model, size_t split, const Sample *test,
                    double *values, Job *job, Error *error);

    /* These two are called one at a time, in a fixed order. */
    void (*on_predictions)(void *self, size_t candidate, const Sample *test,
                           const Predicted *predicted);
    void (*on_finished)(void *self, const Evaluations *so_far);
} StudyHooks;

typedef struct {
    const Dataset *data;
    const SplitPlan *plan;
    const Candidate *candidates;
    size_t count;
    uint32_t seed; /* of fits to all rows; the plan has those of the splits */

    MetricSet metrics;
    bool training;     /* score the training rows too */
    bool intervals;    /* and whatever else comparing scores takes */
    bool signal;       /* gather what signal.h tests */
    bool held_out;     /* keep predictions */
    bool portable;     /* its models must be able to predict rows of another dataset */
    size_t own_splits; /* if not 0, later splits are repeats that count only towards `expect` */
    Duplicates duplicates;
    size_t inspected_count;
    StudyHooks hooks;

    /* [split], or NULL: for a study of one candidate, fits that outlast it. It fills those that are
     * NULL. They may be of a spec with another fixed threshold. */
    _Atomic(Pipeline *) *fits;
} Study;

/* A candidate that fails has its `failure` set, and the rest go on. When the job is stopped, the
 * results hold what had been done. The caller frees them either way. */
bool study_run(const Study *study, Evaluations *results, Job *job, Error *error);

/* For a study of one candidate, whose failure is the error. */
Evaluation *study_run_one(const Study *study, Job *job, Error *error);

/* Rough seconds of one core. It counts on the shortcut to leave-one-out where a model has one. */
double study_cost(const Study *study);

/* A plan of the study's scheme, repeated if the table is so small that one round would be mostly
 * luck. It makes that the study's, and the caller frees it. */
SplitPlan *study_repeat(Study *study, Job *job, Error *error);

/* Whether each split forecasts later rows from earlier ones. */
bool study_forecasts(const Dataset *data, const SplitPlan *plan);

/* The model to beat on these splits: the best naive forecast if they forecast, else the mean. */
Spec *study_baseline_spec(const Dataset *data, const SplitPlan *plan);

/* What that model chooses in the last split. */
Naive study_last_naive(const Dataset *data, const SplitPlan *plan);

/* The baseline's held-out scores on a study's splits, by every metric. */
Evaluation *study_baseline(const Study *study, Job *job, Error *error);
