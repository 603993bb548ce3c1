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

static double half_width(double standard_error, size_t count)
{
    return count > 1 ? gsl_cdf_tdist_Pinv(0.975, (double)(count - 1)) * standard_error : NAN;
}

bool interval_from_splits(Score *score, size_t splits, const SplitPlan *plan, Error *error)
{
    const PlanFacts *facts = plan_facts(plan);
    const Spread spread = spread_of(score->test_splits, splits, 1);
    const bool bootstrap = plan_scheme(plan)->kind == SCHEME_BOOTSTRAP;
    const double rows = facts->train_rows + (bootstrap ? 0 : facts->test_rows);
    score->standard_error = spread.sd * sqrt(facts->test_rows / rows); /* sd / sqrt(K) for K-fold */

    const double half = half_width(corrected_error(spread, plan), spread.count);
    double ends[2] = {spread.mean - half, spread.mean + half};
    if (bootstrap && !middle_95(score->test_splits, splits, 1, ends, error)) {
        return false;
    }
    score->low = ends[0];
    score->high = ends[1];
    return true;
}

static Spread spread_of_differences(const double *a, const double *b, size_t count)
{
    double *differences = mem_small(MAX(count, 1), sizeof *differences);
    for (size_t i = 0; i < count; i++) {
        differences[i] = a[i] - b[i];
    }
    const Spread spread = spread_of(differences, count, 1);
    free(differences);
    return spread;
}

Contrast contrast_of(const Evaluation *evaluation, const Evaluation *other, const Metric *metric,
                     const SplitPlan *plan)
{
    const Score *a = &evaluation->scores[metric->id];
    const Score *b = &other->scores[metric->id];
    Contrast contrast = {metric_gain(metric, a->test, b->test), NAN, NAN, NAN};
    if (!isfinite(contrast.gain) || evaluation->split_count != other->split_count) {
        return contrast;
    }
    Spread spread = {0};
    double standard_error = NAN;
    if (a->resampled && b->resampled) {
        spread = spread_of_differences(a->resampled, b->resampled,
                                       MIN(a->resample_count, b->resample_count));
        standard_error = spread.sd;
    } else if (!a->pooled && !b->pooled) {
        spread = spread_of_differences(a->test_splits, b->test_splits, evaluation->split_count);
        standard_error = corrected_error(spread, plan);
    }
    if (!isfinite(standard_error)) {
        return contrast;
    }
    /* Scores that differ only by rounding do not differ, however steadily they do so. */
    const double rounding = 1e-9 * fmax(fabs(a->test), fabs(b->test));
    const double t = fabs(contrast.gain) / standard_error;
    contrast.p = fabs(contrast.gain) <= rounding ? 1
                 : isinf(t)                      ? 0
                            : 2 * gsl_cdf_tdist_Q(t, (double)(spread.count - 1));
    contrast.low = contrast.gain - half_width(standard_error, spread.count);
    contrast.high = contrast.gain + half_width(standard_error, spread.count);
    return contrast;
}
