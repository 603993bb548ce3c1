#include "eval/kfold_fallback.h"

#include <math.h>
#include <stdlib.h>

enum { FOLDS_BY_TIME = 5, MOST_FOLDS = 10 };

static bool misleads_by_time(const Study *study)
{
    const SchemeKind kind = plan_scheme(study->plan)->kind;
    return study->data->times && (kind == SCHEME_BOOTSTRAP || kind == SCHEME_LOO);
}

static MetricSet metrics_to_replace(const Study *study, const Evaluations *results)
{
    if (misleads_by_time(study)) {
        return study->metrics;
    }
    const MetricSet ranks = study->metrics & metrics_from(FROM_RANKS);
    for (size_t i = 0; ranks && i < results->count; i++) {
        if (results->items[i]->complete &&
            isnan(results->items[i]->scores[__builtin_ctz(ranks)].expect)) {
            return ranks;
        }
    }
    return 0;
}

/* If it can be, every fold has every class. */
static size_t count_folds(const Dataset *data)
{
    size_t *sizes = dataset_class_sizes(data);
    size_t folds = MIN(data->times ? FOLDS_BY_TIME : MOST_FOLDS, dataset_units(data) / 2);
    for (size_t c = 0; c < data->class_count; c++) {
        folds = MIN(folds, MAX(sizes[c], FOLDS_BY_TIME));
    }
    free(sizes);
    return folds;
}

SplitPlan *kfold_fallback_plan(const Study *study, const Evaluations *results, Study *folded,
                               Job *job)
{
    const MetricSet wanted = metrics_to_replace(study, results);
    const size_t folds = wanted ? count_folds(study->data) : 0;
    if (folds < 2 || (!misleads_by_time(study) && plan_count(study->plan) <= folds)) {
        return NULL;
    }
    const Scheme kfold = scheme_as_kfold(plan_scheme(study->plan), folds);
    Error too_few_times = {0};
    SplitPlan *plan = plan_new(&kfold, study->data, kfold.seed, job, &too_few_times);
    *folded = (Study){.data = study->data,
                      .plan = plan,
                      .candidates = study->candidates,
                      .count = study->count,
                      .metrics = wanted,
                      .training = study->training,
                      .intervals = study->intervals,
                      .signal = study->signal};
    return plan;
}

void kfold_fallback_merge(Evaluation *evaluation, Evaluation *folded, MetricSet wanted, bool all)
{
    if (!evaluation->complete || !folded->complete) {
        return;
    }
    for (size_t m = 0; m < METRIC_LIMIT; m++) {
        if (wanted & METRIC_BIT(m)) {
            score_take_expectation(&evaluation->scores[m], &folded->scores[m]);
        }
    }
    evaluation->signal = all ? folded->signal : evaluation->signal;
    arena_absorb(&evaluation->arena, &folded->arena);
}
