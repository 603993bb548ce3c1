/* How uncertain scores are, and differences between them. Intervals are 95% and approximate. */
#pragma once

#include "eval/study.h"

typedef struct {
    size_t count;
    double mean, sd; /* NaN of too few */
} Spread;

/* Of values[0], values[stride]..., leaving out NaN. */
Spread spread_of(const double *values, size_t count, size_t stride);

/* The 2.5th and 97.5th percentiles of the same. */
bool middle_95(const double *values, size_t count, size_t stride, double ends[2], Error *error);

/* Redrawing held-out rows shows nothing of how other training rows would change a model. This is
 * the factor by which Nadeau and Bengio's correction widens such a spread. */
double training_allowance(const SplitPlan *plan);

/* Each sets `low`, `high` and `standard_error`. The second redraws the evaluation's held-out rows,
 * alike for every candidate of a study, and keeps the scores that it gets. */
bool interval_from_splits(Score *score, size_t splits, const SplitPlan *plan, Error *error);
bool interval_from_rows(Evaluation *evaluation, const Study *study, MetricSet wanted, Job *job,
                        Error *error);

/* By how much one evaluation beats another on the same splits. All but `gain` are NaN where there
 * is nothing to measure a spread with. */
typedef struct {
    double gain, low, high;
    double p; /* two-sided */

    /* The same test of relative differences, for losses that have no bound. One split on which a
     * model goes wild widens the plain test's spread until it shows nothing. */
    double relative_p;
} Contrast;

Contrast contrast_of(const Evaluation *evaluation, const Evaluation *other, const Metric *metric,
                     const SplitPlan *plan);

#define SIGNIFICANCE 0.05

/* On very many rows even a worthless gain is reliable. This asks for one of 0.5% of the way from
 * the score to a perfect one. */
static inline bool contrast_matters(const Contrast *contrast, const Metric *metric, double score)
{
    const double perfect = metric->lower_is_better ? 0 : 1;
    return contrast->gain > 0.005 * metric_gain(metric, perfect, score);
}

static inline bool contrast_is_gain(const Contrast *contrast)
{
    return contrast->gain > 0 &&
           (contrast->p < SIGNIFICANCE || contrast->relative_p < SIGNIFICANCE);
}
