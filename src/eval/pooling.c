#include "eval/pooling.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_FOLDS = 10 };

/* The folds are nothing beside a fit for each row, but could double the time of a shortcut. */
static const double affordable_seconds = 0.5;

/* Every fold must have every class. */
static size_t count_folds(const Dataset *data)
{
    size_t *sizes = dataset_class_sizes(data);
    size_t folds = MOST_FOLDS;
    for (size_t c = 0; c < data->class_count; c++) {
        folds = MIN(folds, sizes[c]);
    }
    free(sizes);
    return folds;
}

static bool is_worth_checking(const Dataset *data, const Candidate *candidate, const Score *auc)
{
    return auc->pooled && !candidate->by_split &&
           (MOST_FOLDS * model_cost(candidate->spec, data, data->rows) < affordable_seconds ||
            !isfinite(model_leave_one_out_cost(candidate->spec, data, 1)));
}

static void stretch(Evaluation *evaluation, const Evaluation *folded)
{
    const Score *by_folds = &folded->scores[METRIC_AUC];
    Score *auc = &evaluation->scores[METRIC_AUC];
    if (by_folds->pooled || isnan(by_folds->test)) {
        return;
    }
    auc->pooling_bias = fmax(by_folds->test - auc->test, 0);
    if (by_folds->high > auc->high) {
        auc->high = metric_clamp(metrics[METRIC_AUC], by_folds->high);
    }
    if (auc->pooling_bias > 2 * auc->standard_error && auc->standard_error > 0) {
        strings_add(&evaluation->notes, "`loo` understates auc, which is %.2f by `kfold %zu`",
                    by_folds->test, folded->split_count);
    }
}

bool allow_for_pooling(const Study *study, Evaluations *results, Job *job, Error *error)
{
    const Scheme *scheme = plan_scheme(study->plan);
    if (scheme->kind != SCHEME_LOO || !(study->metrics & METRIC_BIT(METRIC_AUC))) {
        return true;
    }
    Scheme kfold = scheme_default(SCHEME_KFOLD);
    kfold.count = count_folds(study->data);
    Candidate *candidates = mem_small(study->count, sizeof *candidates);
    size_t *places = mem_small(study->count, sizeof *places);
    Study folded = {
        .data = study->data, .candidates = candidates, .metrics = METRIC_BIT(METRIC_AUC)};
    for (size_t i = 0; kfold.count >= 2 && i < study->count; i++) {
        if (is_worth_checking(study->data, &study->candidates[i],
                              &results->items[i]->scores[METRIC_AUC])) {
            places[folded.count] = i;
            candidates[folded.count++] = study->candidates[i];
        }
    }
    Job idle = JOB_PART(job, 0);
    SplitPlan *plan =
        folded.count > 0 ? plan_new(&kfold, study->data, scheme->seed, &idle, error) : NULL;
    folded.plan = plan;
    Evaluations by_folds = {0};
    const bool ok = folded.count == 0 || (plan && study_run(&folded, &by_folds, &idle, error));
    for (size_t i = 0; ok && i < folded.count; i++) {
        stretch(results->items[places[i]], by_folds.items[i]);
    }
    evaluations_free(&by_folds);
    plan_free(plan);
    free(places);
    free(candidates);
    return ok;
}
