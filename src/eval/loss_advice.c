#include "eval/loss_advice.h"

#include "eval/spread.h"

#include <math.h>

constexpr double SKEWED = 0.5;

static double skewness_of(const double *values, size_t count)
{
    const Spread spread = spread_of(values, count, 1);
    double cubes = 0;
    for (size_t i = 0; i < count; i++) {
        const double z = (values[i] - spread.mean) / spread.sd;
        cubes += z * z * z;
    }
    return cubes / (double)count;
}

/* Whole numbers are counts, unless all are large and their spread is far beyond Poisson's, as that
 * of prices is. */
static LossKind suited_loss(const Dataset *data, double skewness)
{
    enum { SMALL_COUNT = 2 };
    double least = INFINITY;
    bool whole = true;
    for (size_t row = 0; row < data->rows; row++) {
        least = MIN(least, data->target[row]);
        whole &= data->target[row] == floor(data->target[row]);
    }
    if (least < 0 || !(skewness > SKEWED || data->exposure)) {
        return LOSS_SQUARED;
    }
    const Spread spread = spread_of(data->target, data->rows, 1);
    if (whole &&
        (least <= SMALL_COUNT || data->exposure || spread.sd * spread.sd < 3 * spread.mean)) {
        return LOSS_POISSON;
    }
    return least > 0 ? LOSS_GAMMA : LOSS_TWEEDIE;
}

static size_t count_negatives(const Evaluation *evaluation, size_t rows)
{
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        count += evaluation->held_out[row] < 0;
    }
    return count;
}

/* Returns whether the other loss is worth taking. It never is if the study's metric objects. */
static bool weigh(const Evaluation *before, const Evaluation *after, const Metric *metric,
                  const Study *study, LossAdvice *advice)
{
    advice->negatives = count_negatives(before, study->data->rows);
    const Metric *judges[] = {metric, metrics[METRIC_DEVIANCE]};
    for (size_t j = 0; j < COUNT_OF(judges); j++) {
        const Score *old = &before->scores[judges[j]->id];
        const Score *new = &after->scores[judges[j]->id];
        const Contrast contrast = contrast_of(new, old, judges[j], study->plan);
        const Contrast reverse = {.gain = -contrast.gain, .p = contrast.p};
        if (j == 0 && (!isfinite(new->expect) || contrast_is_gain(&reverse) ||
                       reverse.gain > 0.02 * metric_loss(metric, old->expect))) {
            return false;
        }
        advice->reliable =
            contrast_is_gain(&contrast) && contrast_matters(&contrast, judges[j], old->expect);
        if (j == 0 || advice->reliable) {
            advice->metric = judges[j];
            advice->before = old->expect;
            advice->after = new->expect;
        }
        if (advice->reliable) {
            return true;
        }
    }
    return advice->negatives > 0;
}

bool loss_advise(const Study *study, const Spec *spec, const Metric *metric, LossAdvice *advice,
                 Job *job, Error *error)
{
    Dataset data = *study->data;
    *advice = (LossAdvice){};
    if (data.task != TASK_REGRESSION || data.transform || !spec_has_loss(spec) ||
        spec_loss(spec).kind != LOSS_SQUARED) {
        return true;
    }
    advice->skewness = skewness_of(data.response, data.rows);
    const Loss suited = {.kind = suited_loss(&data, advice->skewness)};
    if (suited.kind == LOSS_SQUARED) {
        return true;
    }
    Spec *other = spec_copy(spec);
    bool ok = spec_set(other, loss_param.name, loss_name(&suited), error);
    const Loss loss = spec_loss(other);
    loss_set_scoring(&loss, &data);
    const Study pair = {.data = &data,
                        .plan = study->plan,
                        .candidates = (const Candidate[]){{.spec = spec}, {.spec = other}},
                        .count = 2,
                        .seed = study->seed,
                        .metrics = METRIC_BIT(metric->id) | METRIC_BIT(METRIC_DEVIANCE),
                        .intervals = true,
                        .held_out = true};
    Evaluations results = {};
    ok = ok && study_run(&pair, &results, job, error);
    if (ok && !results.items[0]->failure && !results.items[1]->failure &&
        weigh(results.items[0], results.items[1], metric, &pair, advice)) {
        advice->loss = suited.kind;
    }
    evaluations_free(&results);
    spec_free(other);
    return ok;
}
