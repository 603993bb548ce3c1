#include "eval/interval.h"

#include "num/sort.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>

Spread spread_of(const double *values, size_t count, size_t stride)
{
    Spread spread = {0};
    double largest = 0;
    double first = NAN;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        const double value = values[i * stride];
        if (!isnan(value)) {
            first = spread.count++ == 0 ? value : first;
            sum += value - first;
            largest = MAX(largest, fabs(value - first));
        }
    }
    spread.mean = first + sum / (double)spread.count;
    double squares = 0;
    for (size_t i = 0; largest > 0 && i < count; i++) {
        const double deviation = (values[i * stride] - spread.mean) / largest;
        squares += isnan(deviation) ? 0 : deviation * deviation;
    }
    spread.sd = spread.count > 1 ? largest * sqrt(squares / (double)(spread.count - 1)) : NAN;
    return spread;
}

bool middle_95(const double *values, size_t count, size_t stride, double ends[2], Error *error)
{
    double *defined = mem_array(count, sizeof *defined, error);
    if (!defined) {
        return false;
    }
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        defined[size] = values[i * stride];
        size += isnan(defined[size]) ? 0 : 1;
    }
    ends[0] = size > 1 ? select_quantile(defined, size, 0.025) : NAN;
    ends[1] = size > 1 ? select_quantile(defined, size, 0.975) : NAN;
    free(defined);
    return true;
}

/* Nadeau and Bengio's allowance for training sets that overlap. */
static double corrected_error(Spread spread, const SplitPlan *plan)
{
    const PlanFacts *facts = plan_facts(plan);
    return spread.sd * sqrt(1 / (double)spread.count + facts->test_rows / facts->train_rows);
}

double training_allowance(const SplitPlan *plan)
{
    const PlanFacts *facts = plan_facts(plan);
    const double held_out =
        fmin(facts->test_rows * (double)plan_count(plan), facts->train_rows + facts->test_rows);
    return sqrt(1 + held_out / facts->train_rows);
}

static double half_width(double standard_error, double freedom)
{
    return freedom > 0 ? gsl_cdf_tdist_Pinv(0.975, freedom) * standard_error : NAN;
}

bool interval_from_splits(Score *score, size_t splits, const SplitPlan *plan, Error *error)
{
    const PlanFacts *facts = plan_facts(plan);
    const Spread spread = spread_of(score->test_splits, splits, 1);
    const bool bootstrap = plan_scheme(plan)->kind == SCHEME_BOOTSTRAP;
    const double rows = facts->train_rows + (bootstrap ? 0 : facts->test_rows);
    score->standard_error = spread.sd * sqrt(facts->test_rows / rows); /* sd / sqrt(K) for K-fold */

    const double half = half_width(corrected_error(spread, plan), (double)spread.count - 1);
    double ends[2] = {spread.mean - half, spread.mean + half};
    if (bootstrap && !middle_95(score->test_splits, splits, 1, ends, error)) {
        return false;
    }
    score->low = ends[0];
    score->high = ends[1];
    return true;
}

/* The difference of two losses over their sum, which stays between -1 and 1. */
static double relative_gain(const Metric *metric, double score, double other)
{
    const double total = metric->lower_is_better ? score + other : 2 - score - other;
    return total == 0 ? 0 : metric_gain(metric, score, other) / total;
}

typedef double Gain(const Metric *metric, double score, double other);

typedef struct {
    Spread spread;
    double standard_error, freedom;
} Paired;

/* Over the redrawn rows where there are any, else over the splits. */
static Paired pair_up(const Score *a, const Score *b, size_t splits, const SplitPlan *plan,
                      const Metric *metric, Gain *gain)
{
    const bool redrawn = a->resampled && b->resampled;
    const size_t count = redrawn                  ? MIN(a->resample_count, b->resample_count)
                         : a->pooled || b->pooled ? 0
                                                  : splits;
    double *gains = mem_small(count + 1, sizeof *gains);
    for (size_t i = 0; i < count; i++) {
        gains[i] = redrawn ? gain(metric, a->resampled[i], b->resampled[i])
                           : gain(metric, a->test_splits[i], b->test_splits[i]);
    }
    const Spread spread = spread_of(gains, count, 1);
    free(gains);
    if (!redrawn) {
        return (Paired){spread, corrected_error(spread, plan), (double)spread.count - 1};
    }
    const double freedom = a->resample_freedom;
    return (Paired){spread, spread.sd * sqrt(1 + 1 / freedom) * training_allowance(plan), freedom};
}

static double two_sided_p(double gain, const Paired *paired)
{
    const double t = fabs(gain) / paired->standard_error;
    return isnan(t) ? 1 : isinf(t) ? 0 : 2 * gsl_cdf_tdist_Q(t, paired->freedom);
}

Contrast contrast_of(const Evaluation *evaluation, const Evaluation *other, const Metric *metric,
                     const SplitPlan *plan)
{
    const Score *a = &evaluation->scores[metric->id];
    const Score *b = &other->scores[metric->id];
    Contrast contrast = {metric_gain(metric, a->test, b->test), NAN, NAN, NAN, NAN};
    const size_t splits = evaluation->split_count;
    if (!isfinite(contrast.gain) || splits != other->split_count) {
        return contrast;
    }
    const Paired plain = pair_up(a, b, splits, plan, metric, metric_gain);
    if (!isfinite(plain.standard_error)) {
        return contrast;
    }
    /* Scores that differ only by rounding do not differ, however steadily they do so. */
    const bool same = fabs(contrast.gain) <= 1e-9 * fmax(fabs(a->test), fabs(b->test));
    /* A difference must hold both with and without what pooling does to the scores. */
    const double unbiased = contrast.gain + a->pooling_bias - b->pooling_bias;
    const double least = fmin(contrast.gain, unbiased);
    const double most = fmax(contrast.gain, unbiased);
    const double half = half_width(plain.standard_error, plain.freedom);
    contrast.p = same ? 1 : two_sided_p(least > 0 ? least : fmin(most, 0), &plain);
    contrast.low = least - half;
    contrast.high = most + half;
    if (!same && metric->unbounded) {
        const Paired relative = pair_up(a, b, splits, plan, metric, relative_gain);
        contrast.relative_p = relative.spread.mean * contrast.gain > 0
                                  ? two_sided_p(relative.spread.mean, &relative)
                                  : 1;
    }
    return contrast;
}
