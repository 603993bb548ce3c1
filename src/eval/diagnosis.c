#include "eval/diagnosis.h"

#include <math.h>
#include <stdlib.h>

enum { SWEEP_SIZE = 24 };

/* Rows times columns, past which half as many values are tried; and past which another degree is
 * tried only at the current complexity. */
enum { LARGE_CELLS = 20000, LARGE_LINEAR_CELLS = 2000000, DEGREE_CELLS = 100000 };

/* Features that could explain this share of the target's variance are worth a further look. */
static const double useful_gain = 0.05;

const char *verdict_name(Verdict verdict)
{
    static const char *const names[] = {"inconclusive", "no-signal", "overfit", "underfit",
                                        "balanced"};
    return names[verdict];
}

bool diagnosis_has_enough_rows(const Dataset *data)
{
    enum { FEWEST_ROWS = 20, ROWS_A_CLASS = 3 };
    return data->rows >= MAX(FEWEST_ROWS, ROWS_A_CLASS * data->class_count);
}

bool diagnosis_tries_degrees(const Spec *spec)
{
    const Spec *owner = spec_complexity_owner(spec);
    return owner && owner->type->linear_family;
}

static double cells_of(const Dataset *data, const Spec *spec)
{
    return (double)data->rows * pipeline_columns(spec, data);
}

static bool add_sweep(const Dataset *data, const Spec *spec, const char *name, size_t most,
                      Candidates *candidates, Job *job, Error *error)
{
    const ParamSpec *param = spec_param(spec, name, error);
    Strings values = {0};
    const bool ok = param && sweep_values(spec, data, param, most, &values, job, error) &&
                    candidates_sweep(candidates, spec, name, &values, error);
    strings_free(&values);
    return ok;
}

/* Each other degree, and on a small table the range of the complexity parameter at each. */
static bool add_degrees(const Dataset *data, const Spec *spec, Candidates *candidates, Job *job,
                        Error *error)
{
    const char *complexity = sweep_complexity(spec);
    Strings values = {0};
    Candidates degrees = {0};
    const ParamSpec *param = spec_param(spec, complexity, error);
    bool ok = param && add_sweep(data, spec, "degree", SWEEP_SIZE, &degrees, job, error) &&
              sweep_values(spec, data, param, SWEEP_SIZE / 2, &values, job, error);
    double cells = 0;
    for (size_t d = 0; ok && d < degrees.count; d++) {
        if (spec_equal(degrees.specs[d], spec, NULL)) {
            continue;
        }
        candidates_add(candidates, spec_copy(degrees.specs[d]), 0);
        cells += cells_of(data, degrees.specs[d]) * (double)dataset_width(data);
        if (cells <= DEGREE_CELLS) {
            ok = candidates_sweep(candidates, degrees.specs[d], complexity, &values, error);
        }
    }
    candidates_free(&degrees);
    strings_free(&values);
    return ok;
}

/* Where the columns are too many for all their products, their squares can still show a curve. */
static bool add_squares(const Dataset *data, const Spec *spec, Candidates *candidates, Job *job,
                        Error *error)
{
    Spec *squares =
        spec_number(spec, "degree") == 1 ? sweep_next_degree(spec, spec, data, job) : NULL;
    if (!squares) {
        return true;
    }
    candidates_add(candidates, squares, 0);
    return spec_set(squares, "interactions", "no", error);
}

static bool list_candidates(const Dataset *data, const Spec *spec, Candidates *candidates, Job *job,
                            Error *error)
{
    const char *complexity = sweep_complexity(spec);
    const bool linear = diagnosis_tries_degrees(spec);
    const bool large = cells_of(data, spec) > (linear ? LARGE_LINEAR_CELLS : LARGE_CELLS);
    const bool one_fit =
        text_is_among(complexity, spec->type->path_params) && !spec->type->solves_each_variant;
    candidates_add(candidates, spec_copy(spec), 0.5);
    candidates_add(candidates, spec_copy(spec), 0);
    const bool ok = !complexity || add_sweep(data, spec, complexity,
                                             large && !one_fit ? SWEEP_SIZE / 2 : SWEEP_SIZE,
                                             candidates, job, error);
    if (!ok || !linear) {
        return ok;
    }
    return (text_equal(complexity, "degree") || add_degrees(data, spec, candidates, job, error)) &&
           add_squares(data, spec, candidates, job, error);
}

const Score *diagnosis_score(const Diagnosis *diagnosis, size_t position)
{
    return &diagnosis->results.items[position]->scores[diagnosis->metric->id];
}

/* Degree decides, then the complexity parameter, and failing those how closely each fits. */
static bool best_is_richer(const Diagnosis *diagnosis)
{
    const Spec *best = diagnosis->candidates.specs[diagnosis->best];
    const Spec *current = diagnosis->candidates.specs[DIAGNOSED_CURRENT];
    const char *const params[] = {"degree", sweep_complexity(current)};
    for (size_t p = 0; p < COUNT_OF(params); p++) {
        const double step = sweep_richness(best, params[p]) - sweep_richness(current, params[p]);
        if (step < 0 || step > 0) {
            return step > 0;
        }
    }
    return metric_gain(diagnosis->metric, diagnosis_score(diagnosis, diagnosis->best)->train,
                       diagnosis_score(diagnosis, DIAGNOSED_CURRENT)->train) > 0;
}

/* Signal is judged by squared error where there is one: accuracy is blind to a weak signal. */
static const Metric *signal_metric(const Spec *spec, const Dataset *data, const Metric *chosen)
{
    return data->task == TASK_REGRESSION      ? metrics[METRIC_R2]
           : outputs_give_probabilities(spec) ? metrics[METRIC_BRIER]
                                              : chosen;
}

/* The share of the baseline's loss that the best setting removes. */
static double lead_over_baseline(const Diagnosis *diagnosis, const Evaluations *settings,
                                 const Metric *metric)
{
    const size_t best = evaluations_best(settings, metric);
    const double baseline = diagnosis->results.items[DIAGNOSED_BASELINE]->scores[metric->id].expect;
    return best < settings->count
               ? metric_gain(metric, settings->items[best]->scores[metric->id].expect, baseline) /
                     metric_loss(metric, baseline)
               : 0;
}

static void contrast_settings(Diagnosis *diagnosis, const Evaluations *settings)
{
    const Metric *metric = diagnosis->metric;
    const SplitPlan *plan = diagnosis->study.plan;
    const Score *current = diagnosis_score(diagnosis, DIAGNOSED_CURRENT);
    const Score **scores = (const Score **)mem_small(settings->count, sizeof *scores);
    for (size_t i = 0; i < settings->count; i++) {
        scores[i] = &settings->items[i]->scores[metric->id];
    }
    diagnosis->gain =
        contrast_of(diagnosis_score(diagnosis, diagnosis->best), current, metric, plan);
    diagnosis->more_rows =
        contrast_of(current, diagnosis_score(diagnosis, DIAGNOSED_HALVED), metric, plan);
    /* A setting that could only be worse is no part of the question, so the test is one-sided. */
    contrasts_adjust(&diagnosis->gain, 1, &(Family){scores, settings->count, 0});
    diagnosis->gain.p /= diagnosis->gain.p < 1 ? 2 : 1;
    free((void *)scores);
}

static Verdict reach_verdict(const Diagnosis *diagnosis, double ahead)
{
    const Metric *metric = diagnosis->metric;
    const Score *baseline = diagnosis_score(diagnosis, DIAGNOSED_BASELINE);
    const Contrast lead = contrast_of(diagnosis_score(diagnosis, diagnosis->best), baseline, metric,
                                      diagnosis->study.plan);
    /* The test for signal is against the mean, which a naive forecast may beat as well. */
    const bool clear = !diagnosis->naive || contrast_is_lead(&lead);
    if (!(ahead > 0) || !clear || !(diagnosis->signal.p < SIGNIFICANCE)) {
        return fmax(diagnosis->signal.ceiling, ahead) < useful_gain ? VERDICT_NO_SIGNAL
                                                                    : VERDICT_INCONCLUSIVE;
    }
    /* What reliably beats the baseline also beats a model that does not reach it. */
    const double current = diagnosis_score(diagnosis, DIAGNOSED_CURRENT)->expect;
    const bool left_behind =
        contrast_is_gain(&lead) && metric_gain(metric, current, baseline->expect) <= 0;
    if (!left_behind && !(contrast_is_gain(&diagnosis->gain) &&
                          contrast_matters(&diagnosis->gain, metric, current))) {
        return VERDICT_BALANCED;
    }
    return best_is_richer(diagnosis) ? VERDICT_UNDERFIT : VERDICT_OVERFIT;
}

bool diagnose(const Study *base, const Spec *spec, const Metric *metric, Diagnosis *diagnosis,
              Job *job, Error *error)
{
    const Metric *proper = signal_metric(spec, base->data, metric);
    Study *study = &diagnosis->study;
    *study = *base;
    diagnosis->metric = metric;
    diagnosis->plan = study_repeat(study, job, error);
    if (!diagnosis->plan) {
        return false;
    }
    candidates_add(&diagnosis->candidates, study_baseline_spec(study->data, study->plan), 0);
    if (!list_candidates(study->data, spec, &diagnosis->candidates, job, error)) {
        return false;
    }
    study->candidates = diagnosis->candidates.items;
    study->count = diagnosis->candidates.count;
    study->metrics = METRIC_BIT(metric->id) | METRIC_BIT(proper->id);
    study->signal = true;
    if (!study_run(study, &diagnosis->results, job, error)) {
        return false;
    }
    const Evaluations settings = {diagnosis->results.items + DIAGNOSED_CURRENT,
                                  study->count - DIAGNOSED_CURRENT};
    if (!evaluations_require_best(&(Evaluations){settings.items, 1}, metric, &diagnosis->best,
                                  error)) {
        return false;
    }
    diagnosis->best = DIAGNOSED_CURRENT + evaluations_best(&settings, metric);
    diagnosis->tried = 1;
    for (size_t i = DIAGNOSED_CURRENT + 1; i < study->count; i++) {
        diagnosis->tried += !spec_equal(diagnosis->candidates.specs[i], spec, NULL);
    }
    diagnosis->naive = study_last_naive(study->data, study->plan).count > 0;
    contrast_settings(diagnosis, &settings);
    diagnosis->signal = signal_test(&settings, study);
    diagnosis->verdict = reach_verdict(diagnosis, lead_over_baseline(diagnosis, &settings, proper));
    return true;
}

void diagnosis_free(Diagnosis *diagnosis)
{
    evaluations_free(&diagnosis->results);
    candidates_free(&diagnosis->candidates);
    plan_free(diagnosis->plan);
}
