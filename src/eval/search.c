#include "eval/search.h"

#include <stdlib.h>

enum { USUAL_FOLDS = 5, MOST_FOLDS = 10 };

bool search_choose(const Search *search, const Evaluations *results, size_t *winner, Error *error)
{
    if (!evaluations_require_best(results, search->metric, winner, error)) {
        return false;
    }
    if (search->simplest) {
        const Strings *searched = &search->space->params;
        const char *complexity = sweep_complexity(search->candidates->specs[0]);
        Strings params = {0};
        if (complexity) {
            strings_add(&params, "%s", complexity);
        }
        strings_merge(&params, searched);
        *winner = sweep_simplest(search->candidates, results, search->metric, &params);
        strings_free(&params);
    }
    return true;
}

Scheme search_outer_scheme(const Scheme *scheme, const Dataset *data)
{
    if (scheme->kind != SCHEME_LOO && scheme->kind != SCHEME_BOOTSTRAP) {
        return *scheme;
    }
    return scheme_as_kfold(
        scheme, MIN(dataset_units(data), scheme->kind == SCHEME_LOO ? MOST_FOLDS : USUAL_FOLDS));
}

/* One round of the outer scheme again where these rows allow it, else of K-fold. */
static SplitPlan *inner_plan(const Scheme *outer, const Dataset *data, Job *job, Error *error)
{
    Scheme scheme = *outer;
    scheme.repeats = 1;
    SplitPlan *plan = plan_new(&scheme, data, outer->seed, job, error);
    for (size_t folds = USUAL_FOLDS; !plan && folds >= 2 && !job_cancelled(job); folds--) {
        *error = (Error){0};
        scheme = scheme_as_kfold(outer, folds);
        plan = plan_new(&scheme, data, outer->seed, job, error);
    }
    return plan;
}

static bool search_inside(const Search *search, const Study *outer, size_t index, size_t *winner,
                          Job *job, Error *error)
{
    if (search->candidates->count == 1) {
        *winner = 0;
        return true;
    }
    Arena arena = {0};
    Split split;
    Dataset *data = plan_split(outer->plan, index, &arena, &split, error)
                        ? dataset_subset(outer->data, &split.train, error)
                        : NULL;
    SplitPlan *plan = data ? inner_plan(plan_scheme(outer->plan), data, job, error) : NULL;
    const Study inner = {.data = data,
                         .plan = plan,
                         .candidates = search->candidates->items,
                         .count = search->candidates->count,
                         .metrics = METRIC_BIT(search->metric->id),
                         .intervals = search->simplest};
    Evaluations results = {0};
    const bool ok = plan && study_run(&inner, &results, job, error) &&
                    search_choose(search, &results, winner, error);
    if (!ok && error->kind == ERROR_FAILED) {
        error_prefix(error, "in the nested search: ");
    }
    evaluations_free(&results);
    plan_free(plan);
    dataset_free(data);
    arena_free(&arena);
    return ok;
}

Evaluation *search_nested(const Search *search, const Study *outer, size_t *winners, Job *job,
                          Error *error)
{
    const size_t splits = plan_count(outer->plan);
    const double last_share = 1 / (double)(search->candidates->count * USUAL_FOLDS + 1);
    const Spec **specs = (const Spec **)mem_small(splits, sizeof *specs);
    bool ok = true;
    for (size_t s = 0; ok && s < splits; s++) {
        Job part = JOB_PART(job, (1 - last_share) / (double)splits);
        ok = search_inside(search, outer, s, &winners[s], &part, error);
        specs[s] = ok ? search->candidates->specs[winners[s]] : NULL;
    }
    const Candidate chosen = {.spec = specs[0], .by_split = specs};
    Study study = *outer;
    study.candidates = &chosen;
    study.count = 1;
    study.metrics = metrics_of_task(outer->data->task);
    study.hooks = (StudyHooks){0};
    Job part = JOB_PART(job, last_share);
    Evaluation *evaluation = ok ? study_run_one(&study, &part, error) : NULL;
    free((void *)specs);
    return evaluation;
}
