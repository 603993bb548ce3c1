/* How uncertain scores are, and differences between them. Intervals aim at 95%. */
#pragma once

#include "eval/study.h"

/* What the held-out rows show besides a score's losses. */
typedef struct {
    const ScoreTotals *totals; /* of them all */
    double drift; /* the share of the squared error that is common to each stretch of time */
} HeldOutFacts;

/* Sets `low`, `high` and `standard_error`, from the score's `expect`, `train` and `losses`, and
 * each batch's influence on its loss. */
void interval_set(Score *score, const Metric *metric, const double *influence,
                  const HeldOutFacts *facts, const Study *study);

/* By how much one evaluation's `expect` beats another's on the same splits. All but `gain` are NaN
 * where there is nothing to measure a spread with. */
typedef struct {
    double gain, low, high;
    double p; /* two-sided */
} Contrast;

/* Both scores must come from the splits of `plan`. */
Contrast contrast_of(const Score *score, const Score *other, const Metric *metric,
                     const SplitPlan *plan);

/* Where the pair was picked from several for its gain, this is its p against the largest gain that
 * chance would give: of any score over scores[reference] or, if that is `count`, over any other. */
typedef struct {
    const Score *const *scores;
    size_t count, reference;
} Family;

void contrasts_adjust(Contrast *contrasts, size_t count, const Family *family);

#define SIGNIFICANCE 0.05

/* On very many rows even a worthless gain is reliable. This asks for one of 0.5% of the way from
 * the score to a perfect one. */
static inline bool contrast_matters(const Contrast *contrast, const Metric *metric, double score)
{
    return contrast->gain > 0.005 * metric_loss(metric, score);
}

/* Rows are dear, and the next doubling of them brings about half as much as the last. So the last
 * must have brought 2%. */
static inline bool more_rows_matter(Contrast last, const Metric *metric, double score)
{
    last.gain /= 4;
    return contrast_matters(&last, metric, score);
}

static inline bool contrast_is_gain(const Contrast *contrast)
{
    return contrast->gain > 0 && contrast->p < SIGNIFICANCE;
}

/* The same, asked one way only, and of the gain that is left once a search is allowed for. */
static inline bool contrast_is_lead(const Contrast *contrast)
{
    return contrast->p < 2 * SIGNIFICANCE && contrast->gain > (contrast->gain - contrast->low) / 2;
}

/* Sum over the batches of sign * value, with the signs of the draw-th of a fixed random series. */
double signed_sum(const double *values, size_t count, size_t draw);
