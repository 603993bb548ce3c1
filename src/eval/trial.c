#include "eval/trial.h"

#include "base/random.h"
#include "eval/subsample.h"
#include "num/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Trial *trial;
    const Study *study;
    size_t split;
    FitRequest request; /* for the whole path */
    Sample test;
    const Prefit *prefit; /* or NULL */
} TrialWork;

TrialNeeds study_needs(const Study *study)
{
    const PlanFacts *facts = plan_facts(study->plan);
    const bool pool = facts->one_row_tests ||
                      (facts->narrow_tests && (study->metrics & metrics_needing_variety()));
    return (TrialNeeds){.pool = pool,
                        .predictions = pool || study->held_out || study->hooks.on_predictions ||
                                       study->candidates->prefits,
                        .batches = batches_of(study)};
}

Predicted trial_predicted(const Trial *trial, size_t variant, const Dataset *data)
{
    const size_t rows = trial->predicted_size;
    return (Predicted){
        trial->predictions ? trial->predictions + variant * rows * dataset_width(data) : nullptr,
        trial->bounds ? trial->bounds + 2 * variant * rows : nullptr,
        trial->bounds ? trial->bounds + (2 * variant + 1) * rows : nullptr,
        trial->decisions[variant]};
}

static char *keep_text(Trial *trial, const char *text)
{
    return arena_copy(&trial->arena, text, strlen(text) + 1, 1);
}

static void keep_notes(Trial *trial, const Strings *notes)
{
    Text lines = {0};
    for (size_t i = 0; i < notes->count; i++) {
        text_add(&lines, "%s\n", notes->items[i]);
    }
    if (notes->count > 0) {
        trial->notes = keep_text(trial, text_chars(&lines));
    }
    text_free(&lines);
}

static bool wants_only_squares(const Study *study)
{
    return !(study->metrics & ~metrics_from(FROM_SQUARES)) && !study->data->fit_weights;
}

/* A pass's scores from sums of squared errors, which some fits know without predicting. */
static bool score_from_squares(const Pass *pass, const double *sums)
{
    const double *target = pass->data->target;
    const Sample *sample = &pass->sample;
    const double rows = (double)sample->size;
    const double first = target[sample_row(sample, 0)];
    double mean = 0;
    for (size_t i = 0; i < sample->size; i++) {
        mean += target[sample_row(sample, i)] - first;
    }
    mean /= rows;
    double spread = 0;
    for (size_t i = 0; i < sample->size; i++) {
        const double deviation = target[sample_row(sample, i)] - first - mean;
        spread += deviation * deviation;
    }
    for (size_t v = 0; isnormal(spread) && v < pass->model->variants; v++) {
        const ScoreTotals totals = {.rows = rows,
                                    .scale = 1,
                                    .spread = spread,
                                    .squared = fmax(sums[v], 0),
                                    .mean = first + mean};
        if (pass->totals) {
            totals_add(&pass->totals[v], &totals, 1);
            pass->totals[v].mean = totals.mean;
        }
        metrics_compute(pass->wanted, &totals, pass->scores[v]);
    }
    return isnormal(spread);
}

static bool score_training(const TrialWork *work, const Pass *pass, Job *job, Error *error)
{
    const double *sums = pass->model->fitted.squared_errors;
    const bool known = sums && wants_only_squares(work->study) && !pass->sample.counts;
    return (known && score_from_squares(pass, sums)) || pass_run(pass, job, error);
}

static bool score_held_out(const TrialWork *work, const Pass *pass, Job *job, Error *error)
{
    double *sums = mem_small(pass->model->variants, sizeof *sums);
    const bool scored =
        wants_only_squares(work->study) && !pass->predictions && !pass->duplicated &&
        pipeline_held_out_squares(pass->model, &work->request, &pass->sample, sums) &&
        score_from_squares(pass, sums);
    free(sums);
    return scored || pass_run(pass, job, error);
}

static bool wants_training_scores(const TrialWork *work)
{
    /* A bootstrap's come from the fit to all rows. */
    return work->study->training && (work->split >= TRIAL_EACH_ROW ||
                                     plan_scheme(work->study->plan)->kind != SCHEME_BOOTSTRAP);
}

static bool score_model(const TrialWork *work, const Pipeline *model, size_t first, Job *job,
                        Error *error)
{
    const Study *study = work->study;
    Trial *trial = work->trial;
    double *predictions = trial->predictions ? trial->predictions + first * trial->predicted_size *
                                                                        dataset_width(study->data)
                                             : NULL;
    double *bounds = trial->bounds ? trial->bounds + 2 * first * trial->predicted_size : nullptr;
    Decision *decisions = trial->decisions + first;
    for (size_t v = 0; v < model->variants; v++) {
        decisions[v] =
            outputs_decide(&model->outputs, v, work->request.specs[first + v], study->data);
    }
    const bool keeps_all = trial->predicted_size == work->test.size;
    const Pass on_train = {.model = model,
                           .data = work->request.data,
                           .sample = work->request.train,
                           .wanted = study->metrics,
                           .decisions = decisions,
                           .scores = trial->train + first};
    const Pass on_test = {.model = model,
                          .data = study->data,
                          .sample = work->test,
                          .wanted = study->metrics,
                          .every_class = true,
                          .scores = trial->test + first,
                          .totals = trial->totals + first,
                          .known = work->prefit ? work->prefit->predictions : NULL,
                          .decisions = decisions,
                          .bounds = keeps_all ? bounds : NULL,
                          .predictions = keeps_all ? predictions : NULL,
                          .duplicated = trial->duplicated,
                          .novel = trial->novel + first};
    ScoreRow *unused = mem_small(model->variants, sizeof *unused);
    const Pass on_batched = {
        .model = model,
        .data = study->data,
        .sample = {.rows = trial->predicted_rows, .size = trial->predicted_size},
        .scores = unused,
        .bounds = bounds,
        .predictions = predictions};
    Job parts[] = {JOB_PART(job, 0.4), JOB_PART(job, 0.1), JOB_PART(job, 0), JOB_PART(job, 0.5)};
    bool ok = !wants_training_scores(work) || score_training(work, &on_train, &parts[0], error);
    if (ok && work->split < TRIAL_EACH_ROW) {
        ok = score_held_out(work, &on_test, &parts[1], error) &&
             (keeps_all || trial->predicted_size == 0 || pass_run(&on_batched, &parts[2], error)) &&
             (!trial->inspected ||
              study->hooks.inspect(study->hooks.self, model, work->split, &work->test,
                                   trial->inspected, &parts[3], error));
    }
    free((void *)unused);
    return ok;
}

/* Predicting is all the work, so some of the training rows stand for the rest. */
static bool score_prefit(TrialWork *work, Arena *arena, Job *job, Error *error)
{
    enum { TRAINING_ROWS = 4000 };
    const Sample train = work->request.train;
    const double share = TRAINING_ROWS / (double)(train.size * plan_count(work->study->plan));
    Dataset unordered = *work->study->data;
    unordered.times = NULL;
    work->trial->probabilities = work->prefit->model->probabilities;
    return (share >= 1 || !work->study->training ||
            subsample(&unordered, &train, share, work->request.seed, arena, &work->request.train,
                      error)) &&
           score_model(work, work->prefit->model, 0, job, error);
}

/* A path that fails is tried again in halves, so that one bad value does not spoil the rest. */
static bool try_variants(const TrialWork *work, size_t first, size_t count, Job *job, Error *error)
{
    const double fit_share = work->trial->inspected ? 0.3 : 0.8;
    Job fitting = JOB_PART(job, fit_share);
    Job scoring = JOB_PART(job, 1 - fit_share);
    FitRequest request = work->request;
    request.specs += first;
    request.variants = count;
    request.job = &fitting;

    Error failure = {0};
    _Atomic(Pipeline *) *kept = work->study->fits && work->split < TRIAL_EACH_ROW
                                    ? &work->study->fits[work->split]
                                    : nullptr;
    Pipeline *known = kept ? *kept : nullptr;
    Pipeline *model = known ? known : pipeline_fit(&request, &failure);
    const bool scored = model && score_model(work, model, first, &scoring, &failure);
    if (scored) {
        work->trial->probabilities = model->probabilities;
        keep_notes(work->trial, &model->fitted.notes);
    }
    if (!known && !(kept && atomic_compare_exchange_strong(kept, &known, model))) {
        pipeline_free(model);
    }
    if (scored || !job_check(job, error)) {
        return scored;
    }
    if (count == 1) {
        work->trial->failures[first] = keep_text(work->trial, failure.message);
        return true;
    }
    for (size_t v = first; v < first + count; v++) {
        totals_clear(&work->trial->totals[v]);
    }
    Job retry = JOB_PART(job, 0);
    return try_variants(work, first, count / 2, &retry, error) &&
           try_variants(work, first + count / 2, count - count / 2, &retry, error);
}

/* Leaves `duplicated` NULL if no held-out row has a duplicate among the training rows. */
static bool mark_duplicates(const TrialWork *work, Error *error)
{
    const Duplicates *duplicates = &work->study->duplicates;
    const Sample *train = &work->request.train;
    uint8_t *trained = mem_zeroed(duplicates->distinct, sizeof *trained, error);
    uint8_t *duplicated = ARENA_ARRAY(&work->trial->arena, uint8_t, work->test.size);
    const bool ok = trained && arena_ok(&work->trial->arena, error);
    for (size_t i = 0; ok && i < train->size; i++) {
        uint8_t *count = &trained[duplicates->numbers[sample_row(train, i)]];
        *count = (uint8_t)MIN(*count + 1, 2);
    }
    const uint8_t itself = work->split == TRIAL_EACH_ROW;
    for (size_t i = 0; ok && i < work->test.size; i++) {
        duplicated[i] = trained[duplicates->numbers[sample_row(&work->test, i)]] > itself;
        work->trial->duplicated = duplicated[i] ? duplicated : work->trial->duplicated;
    }
    free(trained);
    return ok;
}

static ScoreRow *blank_scores(Arena *arena, size_t variants)
{
    double *scores = ARENA_ARRAY(arena, double, variants *METRIC_LIMIT);
    if (scores) {
        vector_fill(NAN, scores, variants * METRIC_LIMIT);
    }
    return (ScoreRow *)scores;
}

bool trial_make_totals(Trial *trial, const Dataset *data)
{
    trial->totals = ARENA_ARRAY(&trial->arena, ScoreTotals, trial->variants);
    ClassCounts *counts =
        ARENA_ZEROED(&trial->arena, ClassCounts, trial->variants * data->class_count);
    for (size_t v = 0; trial->totals && counts && v < trial->variants; v++) {
        trial->totals[v] = (ScoreTotals){.classes = counts + v * data->class_count,
                                         .class_count = data->class_count,
                                         .positive = data->positive};
    }
    return trial->totals && counts;
}

static void choose_predicted(const TrialWork *work, const TrialNeeds *needs)
{
    Trial *trial = work->trial;
    if (!needs->predictions && work->split >= needs->batches.splits) {
        return;
    }
    Row *rows = trial->predicted_rows = ARENA_ARRAY(&trial->arena, Row, work->test.size);
    for (size_t i = 0; rows && i < work->test.size; i++) {
        rows[trial->predicted_size] = (Row)sample_row(&work->test, i);
        trial->predicted_size +=
            needs->predictions || batches_take(&needs->batches, rows[trial->predicted_size]);
    }
    trial->predictions =
        ARENA_ZEROED(&trial->arena, double,
                     trial->variants * trial->predicted_size * dataset_width(work->study->data));
    if (pass_has_bounds(work->request.specs[0], work->study->data)) {
        trial->bounds =
            ARENA_ZEROED(&trial->arena, double, 2 * trial->variants * trial->predicted_size);
    }
}

static bool make_room(const TrialWork *work, const TrialNeeds *needs, Error *error)
{
    const Study *study = work->study;
    Trial *trial = work->trial;
    Arena *arena = &trial->arena;
    const size_t variants = trial->variants = work->request.variants;
    trial->train_rows = sample_total(&work->request.train) - (work->split == TRIAL_EACH_ROW);
    trial->test_size = work->test.size;
    trial->failures = ARENA_ZEROED(arena, char *, variants);
    trial->decisions = ARENA_ZEROED(arena, Decision, variants);
    trial->train = blank_scores(arena, variants);
    trial->test = blank_scores(arena, variants);
    trial->novel = blank_scores(arena, variants);
    if (study->hooks.inspect && work->split != TRIAL_WHOLE) {
        trial->inspected = ARENA_ZEROED(arena, double, study->inspected_count);
    }
    trial_make_totals(trial, study->data);
    choose_predicted(work, needs);
    if (study->duplicates.numbers && !study->hooks.fresh_data && !mark_duplicates(work, error)) {
        return false;
    }
    if (trial->duplicated) {
        trial->test_rows = ARENA_ARRAY(arena, Row, work->test.size);
    }
    for (size_t i = 0; trial->test_rows && i < work->test.size; i++) {
        trial->test_rows[i] = (Row)sample_row(&work->test, i);
    }
    return arena_ok(arena, error);
}

static bool choose_rows(TrialWork *work, const Path *path, Arena *arena, Error *error)
{
    const Study *study = work->study;
    FitRequest *request = &work->request;
    Split split = {.train = dataset_all(study->data)};
    if (work->split == TRIAL_EACH_ROW) {
        split.test = split.train;
    } else if (work->split != TRIAL_WHOLE) {
        request->split = path->shared ? work->split : NO_SPLIT;
        request->seed = plan_seed(study->plan, work->split);
        work->prefit = path->first->prefits ? &path->first->prefits[work->split] : NULL;
        request->specs =
            path->first->by_split ? &path->first->by_split[work->split] : request->specs;
        if (!plan_split(study->plan, work->split, arena, &split, error)) {
            return false;
        }
    }
    request->train = split.train;
    work->test = split.test;
    if (path->first->share > 0 && path->first->share < 1) {
        request->split = NO_SPLIT;
        return subsample(study->data, &split.train, path->first->share, request->seed, arena,
                         &request->train, error);
    }
    return true;
}

/* Leaves the trial as not run unless the model has the shortcut for these very settings. */
static bool predict_each_row(const TrialWork *work, Job *job, Error *error)
{
    FitRequest request = work->request;
    request.job = job;
    const Output output = {work->trial->predictions, work->test.size * dataset_width(request.data)};
    Error ignored = {0};
    bool done = false;
    if (!pipeline_leave_one_out(&request, &output, &done, &ignored) || !done) {
        trial_free(work->trial);
    }
    return job_check(job, error);
}

bool trial_run(Trial *trial, const Study *study, const Path *path, size_t split,
               const TrialNeeds *needs, Job *job, Error *error)
{
    const double start = clock_seconds();
    TrialWork work = {.trial = trial,
                      .study = study,
                      .split = split,
                      .request = {.data = study->data,
                                  .specs = path->specs,
                                  .variants = path->variants,
                                  .seed = whole_fit_seed(study->seed),
                                  .shared = path->shared,
                                  .split = NO_SPLIT,
                                  .transient = !study->portable}};
    Arena arena = {0};
    Dataset *fresh = NULL;
    bool ok = job_check(job, error) && choose_rows(&work, path, &arena, error);
    if (ok && study->hooks.fresh_data) {
        Job idle = JOB_PART(job, 0);
        work.request.data = fresh = study->hooks.fresh_data(study->hooks.self, split, &idle, error);
        work.request.train = fresh ? dataset_all(fresh) : (Sample){0};
        ok = fresh != NULL;
    }
    const double shortcut_share = split == TRIAL_EACH_ROW ? 0.9 : 0;
    Job shortcut = JOB_PART(job, shortcut_share);
    Job fitting = JOB_PART(job, 1 - shortcut_share);
    ok = ok && make_room(&work, needs, error) &&
         (split != TRIAL_EACH_ROW || predict_each_row(&work, &shortcut, error)) &&
         (trial->variants == 0 ||
          (work.prefit ? score_prefit(&work, &arena, &fitting, error)
                       : try_variants(&work, 0, trial->variants, &fitting, error)));
    dataset_free(fresh);
    arena_free(&arena);
    trial->seconds = clock_seconds() - start;
    return ok && arena_ok(&trial->arena, error);
}

void trial_free(Trial *trial)
{
    arena_free(&trial->arena);
    *trial = (Trial){0};
}
