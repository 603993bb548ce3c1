#include "eval/bootstrap.h"

#include "eval/scorer.h"
#include "eval/spread.h"
#include "num/sort.h"
#include "num/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double in_bag = 0.632;
static const double out_of_bag = 0.368;

typedef struct {
    const Study *study;
    Coefficients whole;
} Replicates;

/* A replicate may lack a column, which then keeps its 0, or have others. Those that both have come
 * in the same order. */
static bool match_coefficients(const Replicates *replicates, const Pipeline *model, double *values,
                               Error *error)
{
    const Strings *names = &replicates->whole.names;
    Coefficients own = {0};
    const bool ok = pipeline_coefficients(model, 0, replicates->study->data, &own, error);
    for (size_t i = 0, next = 0; ok && i < own.names.count; i++) {
        size_t at = next;
        while (at < names->count && strcmp(names->items[at], own.names.items[i]) != 0) {
            at++;
        }
        if (at < names->count) {
            values[at] = own.values[i];
            next = at + 1;
        }
    }
    coefficients_free(&own);
    return ok;
}

static bool read_coefficients(void *self, const Pipeline *model, size_t, const Sample *,
                              double *values, Job *, Error *error)
{
    return match_coefficients(self, model, values, error);
}

static bool percentiles_of(const Evaluation *replicates, size_t count, double (*intervals)[2],
                           Error *error)
{
    bool ok = true;
    for (size_t c = 0; ok && c < count; c++) {
        ok = middle_95(replicates->inspected + c, replicates->split_count, count, intervals[c],
                       error);
    }
    return ok;
}

/* The spec with a twentieth of its penalty; NULL if it has none. */
static Spec *weakened(const Spec *spec, const Dataset *data, Job *job)
{
    enum { WEAKER = 20 };
    Error none = {0};
    const char *name = spec->type->complexity;
    const ParamSpec *param = name ? spec_param(spec, name, &none) : NULL;
    if (!param || param->kind != PARAM_REAL || !spec->type->linear_family) {
        return NULL;
    }
    double value = spec_number(spec, name) * pow(WEAKER, param->richer);
    double low = NAN, high = NAN;
    if (isnan(value) && pipeline_range(spec, data, name, &low, &high, job, &none)) {
        value = param->richer == RICHER_LOWER ? low : high;
    }
    Spec *weaker = spec_copy(spec);
    if (!spec_set(weaker, name, number_exact(value).chars, &none)) {
        spec_free(weaker);
        return NULL;
    }
    return weaker;
}

/* Whether the penalty moves some coefficient by a tenth of its interval. */
static bool penalty_matters(const Replicates *replicates, const Spec *weaker,
                            double (*intervals)[2], Job *job)
{
    const Dataset *data = replicates->study->data;
    const size_t count = replicates->whole.names.count;
    Error ignored = {0};
    Pipeline *model = pipeline_fit(&(FitRequest){.data = data,
                                                 .train = dataset_all(data),
                                                 .specs = &weaker,
                                                 .variants = 1,
                                                 .seed = whole_fit_seed(replicates->study->seed),
                                                 .split = NO_SPLIT,
                                                 .job = job},
                                   &ignored);
    double *values = mem_small(count, sizeof *values);
    const bool read = model && match_coefficients(replicates, model, values, &ignored);
    bool matters = false;
    for (size_t c = 0; read && c < count; c++) {
        matters |= fabs(values[c] - replicates->whole.values[c]) >
                   (intervals[c][1] - intervals[c][0]) / 10;
    }
    free(values);
    pipeline_free(model);
    return matters;
}

/* A penalty pulls every replicate towards 0 alike, so their percentiles miss the true coefficient.
 * Where that matters, the intervals are those of replicates with little of the penalty, stretched
 * to hold the fitted value. */
static bool set_coefficient_intervals(Evaluation *evaluation, const Replicates *replicates,
                                      Study inspecting, Job *job, Error *error)
{
    const size_t count = replicates->whole.names.count;
    double (*intervals)[2] = evaluation->coefficient_intervals =
        (double (*)[2])ARENA_ARRAY(&evaluation->arena, double, 2 * count);
    if (!arena_ok(&evaluation->arena, error) ||
        !percentiles_of(evaluation, count, intervals, error)) {
        return false;
    }
    Job idle = JOB_PART(job, 0);
    Spec *weaker = count > 0 ? weakened(inspecting.candidates->spec, inspecting.data, &idle) : NULL;
    bool ok = true;
    if (weaker && penalty_matters(replicates, weaker, intervals, &idle)) {
        inspecting = (Study){.data = inspecting.data,
                             .plan = inspecting.plan,
                             .candidates = &(Candidate){.spec = weaker},
                             .count = 1,
                             .inspected_count = count,
                             .hooks = inspecting.hooks};
        job_begin(job, "refitting with less penalty");
        Evaluation *relaxed = study_run_one(&inspecting, job, error);
        ok = relaxed && percentiles_of(relaxed, count, intervals, error);
        for (size_t c = 0; ok && c < count; c++) {
            intervals[c][0] = fmin(intervals[c][0], replicates->whole.values[c]);
            intervals[c][1] = fmax(intervals[c][1], replicates->whole.values[c]);
        }
        evaluation_free(relaxed);
    }
    spec_free(weaker);
    return ok && job_check(job, error);
}

/* The mean of |target - fitted| over all pairs: each gap between neighbouring values counts once
 * for every pair that straddles it. Both arrays are sorted. */
static double mean_distance(const double *targets, const double *fitted, size_t rows)
{
    const double n = (double)rows;
    double total = 0;
    double previous = MIN(targets[0], fitted[0]);
    for (size_t t = 0, f = 0; t < rows || f < rows;) {
        const bool target_next = f == rows || (t < rows && targets[t] <= fitted[f]);
        const double value = target_next ? targets[t] : fitted[f];
        total += (value - previous) * ((double)t * (n - (double)f) + (double)f * (n - (double)t));
        previous = value;
        t += target_next;
        f += !target_next;
    }
    return total / (n * n);
}

static bool chance_of_numbers(const Dataset *data, double *fitted, double *losses, Error *error)
{
    const size_t rows = data->rows;
    double *targets = mem_array(rows, sizeof *targets, error);
    if (!targets) {
        return false;
    }
    memcpy(targets, data->target, rows * sizeof *targets);
    const Spread y = spread_of(targets, rows, 1);
    const Spread f = spread_of(fitted, rows, 1);
    losses[METRIC_MSE] = (y.sd * y.sd + f.sd * f.sd) * (double)(rows - 1) / (double)rows +
                         (y.mean - f.mean) * (y.mean - f.mean);
    const bool ok = sort_doubles(targets, rows, error) && sort_doubles(fitted, rows, error);
    losses[METRIC_MAE] = ok ? mean_distance(targets, fitted, rows) : NAN;
    free(targets);
    return ok;
}

static void chance_of_classes(const Dataset *data, Decision decision, const double *fitted,
                              double *losses)
{
    const size_t width = data->class_count;
    const double rows = (double)data->rows;
    double *shares = mem_small(width, sizeof *shares);
    for (size_t row = 0; row < data->rows; row++) {
        shares[(size_t)data->target[row]] += 1 / rows;
    }
    double hits = 0;
    double brier = 0;
    for (size_t row = 0; row < data->rows; row++) {
        const double *scores = fitted + row * width;
        hits += shares[decision_class(&decision, scores, width)];
        brier += 1 - 2 * vector_dot(scores, shares, width) + vector_dot(scores, scores, width);
    }
    losses[METRIC_ACCURACY] = 1 - hits / rows;
    losses[METRIC_BRIER] = brier / rows / (width == 2 ? 2 : 1);
    free(shares);
}

/* The mean loss over all pairs of a target and a fitted value, for the metrics that are one. Rows
 * with weights or exposures do not pair up alike, and get none. */
static bool chance_losses(const Dataset *data, const Pipeline *whole, double *losses, Job *job,
                          Error *error)
{
    const size_t values = data->rows * dataset_width(data);
    const Sample all = dataset_all(data);
    vector_fill(NAN, losses, METRIC_LIMIT);
    if (data->fit_weights) {
        return true;
    }
    double *fitted = mem_array(values, sizeof *fitted, error);
    bool ok = fitted && pipeline_predict(whole, data, &all, &(Output){fitted, values}, job, error);
    if (ok && data->task == TASK_CLASSIFICATION) {
        chance_of_classes(data, pipeline_decision(whole, data), fitted, losses);
    } else if (ok) {
        ok = chance_of_numbers(data, fitted, losses, error);
    }
    free(fitted);
    return ok;
}

/* Efron and Tibshirani (1997). */
static double loss_632_plus(double train, double test, double chance)
{
    const double capped = fmin(test, chance);
    const double overfit = test > train && chance > train ? (capped - train) / (chance - train) : 0;
    return out_of_bag * train + in_bag * test +
           (capped - train) * out_of_bag * in_bag * overfit / (1 - out_of_bag * overfit);
}

static void correct_optimism(Evaluation *evaluation, const double *chance)
{
    for (size_t m = 0; m < METRIC_LIMIT; m++) {
        Score *score = &evaluation->scores[m];
        score->b632 = out_of_bag * score->train + in_bag * score->test;
        if (!isnan(chance[m])) {
            score->b632plus = metrics[m]->lower_is_better
                                  ? loss_632_plus(score->train, score->test, chance[m])
                                  : 1 - loss_632_plus(1 - score->train, 1 - score->test, chance[m]);
        }
    }
}

Evaluation *bootstrap_run(const Study *study, const Pipeline *whole, Job *job, Error *error)
{
    Replicates replicates = {.study = study};
    Evaluation *evaluation = NULL;
    Study inspecting = *study;
    if (pipeline_coefficients(whole, 0, study->data, &replicates.whole, error)) {
        inspecting.inspected_count = replicates.whole.names.count;
        inspecting.hooks = (StudyHooks){
            .self = &replicates, .inspect = inspecting.inspected_count ? read_coefficients : NULL};
        evaluation = study_run_one(&inspecting, job, error);
    }
    double chance[METRIC_LIMIT];
    Job idle = JOB_PART(job, 0);
    if (evaluation && chance_losses(study->data, whole, chance, &idle, error) &&
        set_coefficient_intervals(evaluation, &replicates, inspecting, job, error)) {
        correct_optimism(evaluation, chance);
    } else {
        evaluation_free(evaluation);
        evaluation = NULL;
    }
    coefficients_free(&replicates.whole);
    return evaluation;
}
