#include "eval/bootstrap.h"

#include "eval/interval.h"
#include "eval/scorer.h"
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
static bool read_coefficients(void *self, const Model *model, size_t split, const Sample *test,
                              double *values, Job *job, Error *error)
{
    (void)split, (void)test, (void)job;
    const Replicates *replicates = self;
    const Strings *names = &replicates->whole.names;
    Coefficients own = {0};
    const bool ok = model_coefficients(model, 0, replicates->study->data, &own, error);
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

static bool set_coefficient_intervals(Evaluation *evaluation, size_t count, Error *error)
{
    evaluation->coefficient_intervals =
        (double (*)[2])ARENA_ARRAY(&evaluation->arena, double, 2 * count);
    bool ok = arena_ok(&evaluation->arena, error);
    for (size_t c = 0; ok && c < count; c++) {
        ok = middle_95(evaluation->inspected + c, evaluation->split_count, count,
                       evaluation->coefficient_intervals[c], error);
    }
    return ok;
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

static void chance_of_classes(const Dataset *data, const double *fitted, double *losses)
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
        hits += shares[predicted_class(scores, width)];
        brier += 1 - 2 * vector_dot(scores, shares, width) + vector_dot(scores, scores, width);
    }
    losses[METRIC_ACCURACY] = 1 - hits / rows;
    losses[METRIC_BRIER] = brier / rows / (width == 2 ? 2 : 1);
    free(shares);
}

/* The mean loss over all pairs of a target and a fitted value, for the metrics that are one. */
static bool chance_losses(const Dataset *data, const Model *whole, double *losses, Job *job,
                          Error *error)
{
    const size_t values = data->rows * dataset_width(data);
    const Sample all = dataset_all(data);
    double *fitted = mem_array(values, sizeof *fitted, error);
    vector_fill(NAN, losses, METRIC_LIMIT);
    bool ok = fitted && model_predict(whole, data, &all, &(Output){fitted, values}, job, error);
    if (ok && data->task == TASK_CLASSIFICATION) {
        chance_of_classes(data, fitted, losses);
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

Evaluation *bootstrap_run(const Study *study, const Model *whole, Job *job, Error *error)
{
    Replicates replicates = {.study = study};
    Evaluation *evaluation = NULL;
    if (model_coefficients(whole, 0, study->data, &replicates.whole, error)) {
        Study inspecting = *study;
        inspecting.inspected_count = replicates.whole.names.count;
        inspecting.hooks = (StudyHooks){
            .self = &replicates, .inspect = inspecting.inspected_count ? read_coefficients : NULL};
        evaluation = study_run_one(&inspecting, job, error);
    }
    double chance[METRIC_LIMIT];
    Job idle = JOB_PART(job, 0);
    if (evaluation && chance_losses(study->data, whole, chance, &idle, error) &&
        set_coefficient_intervals(evaluation, replicates.whole.names.count, error)) {
        correct_optimism(evaluation, chance);
    } else {
        evaluation_free(evaluation);
        evaluation = NULL;
    }
    coefficients_free(&replicates.whole);
    return evaluation;
}
