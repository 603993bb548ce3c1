#include "eval/study.h"

#include "base/tasks.h"
#include "eval/accumulator.h"
#include "eval/kfold_fallback.h"

#include <math.h>
#include <stdlib.h>

/* Paths run in waves, each one stream of tasks whose caches are all prepared first. The larger the
 * table, the fewer caches a wave may have. */
enum { WAVE_CACHE_LIMIT = 32, WAVE_CELL_LIMIT = 1 << 23 };

/* Up to this size leave-one-out is done by refitting, which gives it training scores. */
enum { REFITTED_ROWS = 400, REFITTED_CELLS = 4000 };

typedef struct {
    const Spec *spec;
    Shared *shared;
} Cache;

typedef struct {
    const Study *study;
    Evaluations *results;
    Job *job;
    Job refitting;
    TrialNeeds needs;
    Paths paths;
    size_t splits, per_path; /* a bootstrap has one task more, for its training scores */
    double cost, recorded_cost;

    Path **wave;
    size_t wave_size;
    bool by_shortcut;
    Cache caches[WAVE_CACHE_LIMIT];
    size_t cache_count;
    Accumulator **accumulators; /* [candidate]: open for one path at a time */
    _Atomic(const Path *) lost; /* all of whose variants have failed, so it need not go on */
} StudyLoop;

bool duplicates_find(const Dataset *data, Duplicates *duplicates, Error *error)
{
    duplicates->numbers = mem_array(data->rows, sizeof *duplicates->numbers, error);
    const bool ok = duplicates->numbers &&
                    dataset_duplicates(data, duplicates->numbers, &duplicates->distinct, error);
    if (!ok || duplicates->distinct == data->rows) {
        free(duplicates->numbers);
        duplicates->numbers = NULL;
    }
    return ok;
}

static StudyLoop loop_start(const Study *study)
{
    const TrialNeeds needs = study_needs(study);
    const size_t splits = plan_count(study->plan);
    const bool keeps_rows = needs.predictions || (study->metrics & metrics_keeping_rows());
    return (StudyLoop){.study = study,
                       .needs = needs,
                       .paths = paths_gather(study, keeps_rows),
                       .splits = splits,
                       .per_path = splits + (study->training &&
                                             plan_scheme(study->plan)->kind == SCHEME_BOOTSTRAP)};
}

static double refitting_cost(const StudyLoop *loop, const Path *path)
{
    return path->fit_cost * (double)loop->per_path;
}

static double shortcut_cost(const StudyLoop *loop, const Path *path)
{
    return path->fit_cost +
           pipeline_leave_one_out_cost(path->first->spec, loop->study->data, path->variants);
}

static bool may_take_shortcut(const StudyLoop *loop, const Path *path)
{
    const Study *study = loop->study;
    const double share = path->first->share;
    if (!plan_facts(study->plan)->each_row || path->first->by_split || (share != 0 && share != 1) ||
        study->hooks.inspect || study->hooks.on_predictions) {
        return false;
    }
    const Dataset *data = study->data;
    const bool small =
        data->rows <= REFITTED_ROWS && data->rows * data->feature_count <= REFITTED_CELLS;
    return !(study->training && small) && isfinite(shortcut_cost(loop, path));
}

static double expected_cost(const StudyLoop *loop)
{
    double cost = 0;
    for (size_t p = 0; p < loop->paths.count; p++) {
        const Path *path = &loop->paths.items[p];
        cost +=
            may_take_shortcut(loop, path) ? shortcut_cost(loop, path) : refitting_cost(loop, path);
    }
    return cost;
}

double study_cost(const Study *study)
{
    StudyLoop loop = loop_start(study);
    const double cost = expected_cost(&loop);
    paths_free(&loop.paths);
    return cost;
}

/* Asks at the start, and again if shortcuts that were counted on have not served. */
static bool admit_time(const StudyLoop *loop, Error *error)
{
    const StudyHooks *hooks = &loop->study->hooks;
    return !hooks->admit || hooks->admit(hooks->self, loop->cost, error);
}

static const Path *locate(const StudyLoop *loop, size_t task, size_t *split)
{
    const size_t place = task % loop->per_path;
    *split = loop->by_shortcut ? TRIAL_EACH_ROW : place < loop->splits ? place : TRIAL_WHOLE;
    return loop->wave[loop->by_shortcut ? task : task / loop->per_path];
}

static double task_cost(const StudyLoop *loop, const Path *path)
{
    return loop->by_shortcut ? shortcut_cost(loop, path) : path->fit_cost;
}

static bool produce(void *context, size_t task, Archive *result, Error *error)
{
    StudyLoop *loop = context;
    size_t split = 0;
    const Path *path = locate(loop, task, &split);
    Job part = JOB_PART(loop->job, task_cost(loop, path) / loop->cost);
    Trial trial = {0};
    const bool ok = (loop->lost == path ||
                     trial_run(&trial, loop->study, path, split, &loop->needs, &part, error)) &&
                    trial_archive(&trial, loop->study, result, error);
    if (!loop->by_shortcut || trial.variants > 0) {
        job_finish(&part);
    }
    trial_free(&trial);
    return ok;
}

static bool record_trial(StudyLoop *loop, const Path *path, const Trial *trial, size_t split,
                         Error *error)
{
    const Study *study = loop->study;
    const Sample test = {.rows = trial->predicted_rows, .size = trial->predicted_size};
    size_t failed = 0;
    for (size_t v = 0; v < trial->variants; v++) {
        const size_t index = path->members[v];
        Evaluation *evaluation = loop->results->items[index];
        if (!loop->accumulators[index]) {
            loop->accumulators[index] =
                accumulator_new(study, &loop->needs, evaluation, loop->job, error);
        }
        if (!loop->accumulators[index] ||
            !accumulator_add(loop->accumulators[index], trial, v, split, error)) {
            return false;
        }
        failed += evaluation->failure != NULL;
        if (study->hooks.on_predictions && !evaluation->failure) {
            const Predicted predicted = trial_predicted(trial, v, study->data);
            study->hooks.on_predictions(study->hooks.self, index, &test, &predicted);
        }
    }
    if (failed == path->variants) {
        loop->lost = path;
    }
    return true;
}

static bool close_path(StudyLoop *loop, const Path *path, Error *error)
{
    bool ok = true;
    for (size_t v = 0; v < path->variants; v++) {
        Error later = {0};
        ok = accumulator_finish(loop->accumulators[path->members[v]], ok ? error : &later) && ok;
        loop->accumulators[path->members[v]] = NULL;
    }
    return ok;
}

static bool consume(void *context, size_t task, Archive *result, Error *error)
{
    StudyLoop *loop = context;
    const StudyHooks *hooks = &loop->study->hooks;
    size_t split = 0;
    const Path *path = locate(loop, task, &split);
    Trial trial = {0};
    bool ok = trial_archive(&trial, loop->study, result, error) &&
              record_trial(loop, path, &trial, split, error);
    if (trial.variants > 0) {
        /* A trial that ran on another machine has not moved the bar. */
        loop->recorded_cost += task_cost(loop, path);
        job_reach(loop->job, loop->recorded_cost / loop->cost);
    }
    if (ok && (loop->by_shortcut ? trial.variants > 0 : (task + 1) % loop->per_path == 0)) {
        loop->paths.items[path - loop->paths.items].finished = true;
        ok = close_path(loop, path, error);
        if (ok && hooks->on_finished) {
            hooks->on_finished(hooks->self, loop->results);
        }
    }
    trial_free(&trial);
    return ok;
}

static bool run_wave(StudyLoop *loop, Error *error)
{
    const size_t tasks = loop->wave_size * (loop->by_shortcut ? 1 : loop->per_path);
    return tasks == 0 ||
           tasks_stream(loop->job, &(TaskStream){tasks, produce, consume, loop}, error);
}

static bool take_shortcuts(StudyLoop *loop, Error *error)
{
    for (size_t p = 0; p < loop->paths.count; p++) {
        if (may_take_shortcut(loop, &loop->paths.items[p])) {
            loop->wave[loop->wave_size++] = &loop->paths.items[p];
        }
    }
    loop->by_shortcut = true;
    const bool ok = run_wave(loop, error);
    loop->by_shortcut = false;
    return ok;
}

/* Gives the paths that no shortcut has served all that is left of the bar. */
static bool plan_refits(StudyLoop *loop, Error *error)
{
    const double expected = loop->cost;
    loop->cost = loop->recorded_cost = 0;
    for (size_t p = 0; p < loop->paths.count; p++) {
        const Path *path = &loop->paths.items[p];
        loop->cost += path->finished ? 0 : refitting_cost(loop, path);
    }
    loop->refitting = JOB_PART(loop->job, 1 - job_progress(loop->job));
    loop->job = &loop->refitting;
    return loop->cost < 2 * expected || admit_time(loop, error);
}

static bool can_share(const StudyLoop *loop, const Path *path)
{
    return path->first->spec->type->prepare && !path->first->by_split && !path->first->prefits &&
           !loop->study->portable;
}

/* The position of the path's cache; `cache_count` if the wave has none for it. */
static size_t find_cache(const StudyLoop *loop, const Path *path)
{
    const Spec *spec = path->first->spec;
    size_t c = 0;
    while (c < loop->cache_count && !(loop->caches[c].spec->type == spec->type &&
                                      spec_same_preprocessing(loop->caches[c].spec, spec))) {
        c++;
    }
    return c;
}

/* Without its cache a path is refitted, and the fits report whatever was wrong. */
static bool prepare_cache(void *context, size_t index, Error *error)
{
    StudyLoop *loop = context;
    Cache *cache = &loop->caches[index];
    Job idle = JOB_PART(loop->job, 0);
    Error ignored = {0};
    cache->shared =
        pipeline_prepare(cache->spec, loop->study->data, loop->study->plan, &idle, &ignored);
    return job_check(loop->job, error);
}

/* Takes paths from *next on, while their caches fit. */
static void gather_wave(StudyLoop *loop, size_t *next)
{
    const Dataset *data = loop->study->data;
    const size_t cells = MAX(data->rows * data->feature_count, 1);
    const size_t most_caches = MAX(MIN(WAVE_CELL_LIMIT / cells, WAVE_CACHE_LIMIT), 1);
    loop->wave_size = loop->cache_count = 0;
    for (; *next < loop->paths.count; ++*next) {
        Path *path = &loop->paths.items[*next];
        if (path->finished) {
            continue;
        }
        if (can_share(loop, path) && find_cache(loop, path) == loop->cache_count) {
            if (loop->cache_count == most_caches) {
                return;
            }
            loop->caches[loop->cache_count++] = (Cache){.spec = path->first->spec};
        }
        loop->wave[loop->wave_size++] = path;
    }
}

static bool refit_paths(StudyLoop *loop, Error *error)
{
    bool ok = true;
    for (size_t next = 0; ok && next < loop->paths.count;) {
        gather_wave(loop, &next);
        ok = tasks_run(loop->job, loop->cache_count, prepare_cache, loop, error);
        for (size_t w = 0; w < loop->wave_size; w++) {
            Path *path = loop->wave[w];
            path->shared =
                can_share(loop, path) ? loop->caches[find_cache(loop, path)].shared : NULL;
        }
        ok = ok && run_wave(loop, error);
        for (size_t c = 0; c < loop->cache_count; c++) {
            shared_free(loop->caches[c].shared);
        }
    }
    return ok;
}

static bool admit_memory(const Study *study, Error *error)
{
    const double numbers =
        2.0 * __builtin_popcount(study->metrics) + (double)study->inspected_count;
    const double losses =
        study->intervals ? (__builtin_popcount(study->metrics) + 1) * BATCH_LIMIT : 0;
    const double each = sizeof(Evaluation) + 4 * sizeof(Path) + losses * sizeof(double) +
                        numbers * sizeof(double) * (double)plan_count(study->plan);
    return mem_admit(each * (double)study->count, "keeping every score", error);
}

/* What grows with rows times classes is first asked for after a fit, which may be long. */
static bool admit_predictions(const Study *study, const Job *job, Error *error)
{
    const PlanFacts *facts = plan_facts(study->plan);
    const double classes = (double)study->data->class_count;
    const double at_once =
        (double)MIN(runner_threads(job->runner), plan_count(study->plan) * study->count);
    const double scored = study->training && !facts->one_row_tests &&
                                  plan_scheme(study->plan)->kind != SCHEME_BOOTSTRAP
                              ? facts->train_rows
                              : facts->test_rows;
    const double ranked = study->metrics & metrics_keeping_rows() ? at_once * scored : 0;
    const double kept = study->held_out ? (double)study->data->rows : 0;
    return classes <= 2 || mem_admit((ranked + kept) * classes * sizeof(double),
                                     "a score for each row and class", error);
}

static bool fall_back_to_kfold(const Study *study, Evaluations *results, Job *job, Error *error)
{
    Job idle = JOB_PART(job, 0);
    Study folded = {0};
    SplitPlan *plan = kfold_fallback_plan(study, results, &folded, &idle);
    Evaluations by_folds = {0};
    const bool ok = plan ? study_run(&folded, &by_folds, &idle, error)
                         : !folded.metrics || job_check(job, error);
    for (size_t i = 0; ok && i < by_folds.count; i++) {
        kfold_fallback_merge(results->items[i], by_folds.items[i], folded.metrics,
                             folded.metrics == study->metrics);
    }
    evaluations_free(&by_folds);
    plan_free(plan);
    return ok;
}

bool study_run(const Study *study, Evaluations *results, Job *job, Error *error)
{
    *results = (Evaluations){0};
    if (!admit_memory(study, error) || !admit_predictions(study, job, error)) {
        return false;
    }
    *results =
        (Evaluations){(Evaluation **)mem_small(study->count, sizeof(Evaluation *)), study->count};
    for (size_t i = 0; i < study->count; i++) {
        results->items[i] = evaluation_new();
    }
    StudyLoop loop = loop_start(study);
    loop.results = results;
    loop.job = job;
    loop.cost = expected_cost(&loop);
    loop.wave = (Path **)mem_small(study->count, sizeof *loop.wave);
    loop.accumulators = (Accumulator **)mem_small(study->count, sizeof *loop.accumulators);

    const bool ok = admit_time(&loop, error) && take_shortcuts(&loop, error) &&
                    plan_refits(&loop, error) && refit_paths(&loop, error) &&
                    fall_back_to_kfold(study, results, job, error);
    for (size_t p = 0; !ok && p < loop.paths.count; p++) {
        Error ignored = {0};
        close_path(&loop, &loop.paths.items[p], &ignored);
    }
    free((void *)loop.accumulators);
    free((void *)loop.wave);
    paths_free(&loop.paths);
    return ok;
}

Evaluation *study_run_one(const Study *study, Job *job, Error *error)
{
    Evaluations results = {0};
    Evaluation *evaluation = NULL;
    if (study_run(study, &results, job, error)) {
        if (results.items[0]->failure) {
            error_set(error, "%s", results.items[0]->failure);
        } else {
            evaluation = results.items[0];
            results.items[0] = NULL;
        }
    }
    evaluations_free(&results);
    return evaluation;
}

SplitPlan *study_repeat(Study *study, Job *job, Error *error)
{
    enum { MOST_SPLITS = 15, ROWS_TIMES_SPLITS = 7500 };
    Scheme scheme = *plan_scheme(study->plan);
    const size_t own = plan_count(study->plan);
    const size_t wanted = MIN(ROWS_TIMES_SPLITS / study->data->rows, MOST_SPLITS);
    if (scheme_is_random(&scheme, study->data->times) && scheme.kind != SCHEME_BOOTSTRAP) {
        scheme.repeats = MAX(wanted / (own / scheme.repeats), scheme.repeats);
    }
    SplitPlan *plan = plan_new(&scheme, study->data, scheme.seed, job, error);
    study->plan = plan;
    study->own_splits = own;
    return plan;
}

bool study_forecasts(const Dataset *data, const SplitPlan *plan)
{
    const Scheme *scheme = plan_scheme(plan);
    return data->timeline && scheme->kind != SCHEME_BOOTSTRAP && scheme->column == NO_COLUMN;
}

Spec *study_baseline_spec(const Dataset *data, const SplitPlan *plan)
{
    Spec *spec = spec_baseline();
    if (study_forecasts(data, plan)) {
        (void)spec_set(spec, "forecast", "naive", &(Error){});
    }
    return spec;
}

Naive study_last_naive(const Dataset *data, const SplitPlan *plan)
{
    Arena arena = {};
    Split last;
    const Naive naive = study_forecasts(data, plan) &&
                                plan_split(plan, plan_count(plan) - 1, &arena, &last, &(Error){})
                            ? naive_choose(data, &last.train)
                            : (Naive){};
    arena_free(&arena);
    return naive;
}

Evaluation *study_baseline(const Study *study, Job *job, Error *error)
{
    Spec *spec = study_baseline_spec(study->data, study->plan);
    const Study plain = {.data = study->data,
                         .plan = study->plan,
                         .candidates = &(Candidate){.spec = spec},
                         .count = 1,
                         .metrics = metrics_of_task(study->data->task),
                         .intervals = true};
    Evaluation *evaluation = study_run_one(&plain, job, error);
    spec_free(spec);
    return evaluation;
}
