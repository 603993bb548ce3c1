#include "eval/importance.h"

#include "base/random.h"
#include "base/tasks.h"
#include "eval/pass.h"
#include "eval/subsample.h"
#include "pipeline/linear_update.h"

#include <math.h>
#include <stdlib.h>

/* More held-out rows than this, in one split, would only add digits that nobody reads. */
enum { ROW_LIMIT = 20000 };

typedef struct {
    const Study *study;
    const Metric *metric;
    const size_t *leaders;
    size_t repeats;
} Permuting;

typedef struct {
    const Permuting *permuting;
    const Pipeline *model;
    const Dataset *data; /* the held-out rows */
    LinearScores linear; /* of those rows; without `scores`, every shuffle predicts afresh */
    uint64_t seed;
    double intact, baseline;
    double *losses; /* [repeat][feature] */
    Job *job;
} Shuffles;

size_t importance_repeats(const Study *study)
{
    enum { USUAL = 5, CELL_BUDGET = 1 << 21, FEATURE_BUDGET = 1000 };
    const size_t features = study->data->feature_count;
    const size_t rows = (size_t)fmin(plan_facts(study->plan)->test_rows, ROW_LIMIT) + 1;
    const size_t affordable =
        MIN(CELL_BUDGET / (rows * plan_count(study->plan)) / features, FEATURE_BUDGET / features);
    return MAX(MIN(affordable, USUAL), plan_count(study->plan) == 1 ? 2 : 1);
}

/* Does the pass's work from the terms that were shuffled, rather than from every column. */
static bool pass_update(const Pass *pass, const LinearScores *intact, Job *job, Error *error)
{
    const Dataset *data = pass->data;
    double *predictions = mem_array(data->rows * dataset_width(data), sizeof *predictions, error);
    if (!predictions) {
        return false;
    }
    linear_scores_update(intact, data, predictions);
    const Scoring scoring = scoring_of(data, pass->wanted, pass->model->probabilities);
    Scorer *scorer = scorer_new(&scoring);
    const Decision decision = pipeline_decision(pass->model, data);
    scorer_decide(scorer, &decision);
    bool ok = scorer_add(scorer, data->target, predictions, data->weights, data->rows, error);
    totals_add(pass->totals, scorer_totals(scorer), 1);
    pass->totals->mean = scorer_totals(scorer)->mean;
    ok = ok && scorer_finish(scorer, pass->scores[0], error);
    scorer_free(scorer);
    free(predictions);
    job_finish(job);
    return ok && job_check(job, error);
}

static bool score_on(const Shuffles *shuffles, const Dataset *data, double share, double *score,
                     Error *error)
{
    const Metric *metric = shuffles->permuting->metric;
    ScoreRow scores;
    ScoreTotals totals = {.classes = &(ClassCounts){0}};
    Job part = JOB_PART(shuffles->job, share);
    const Pass pass = {.model = shuffles->model,
                       .data = data,
                       .sample = dataset_all(data),
                       .wanted = METRIC_BIT(metric->id),
                       .scores = &scores,
                       .totals = &totals};
    const bool ok = shuffles->linear.scores ? pass_update(&pass, &shuffles->linear, &part, error)
                                            : pass_run(&pass, &part, error);
    totals_against(&totals, shuffles->baseline);
    *score = !ok ? NAN : metric->id == METRIC_R2 ? metric->formula(&totals) : scores[metric->id];
    return ok;
}

static bool shuffle_group(void *context, size_t index, Error *error)
{
    const Shuffles *shuffles = context;
    const Dataset *data = shuffles->data;
    const size_t *leaders = shuffles->permuting->leaders;
    const size_t leader = index % data->feature_count;
    if (leaders[leader] != leader) {
        return true;
    }
    Arena arena = {0};
    Feature *features = arena_copy(&arena, data->features, data->feature_count, sizeof *features);
    Row *order = ARENA_ARRAY(&arena, Row, data->rows);
    bool ok = arena_ok(&arena, error);
    for (size_t row = 0; ok && row < data->rows; row++) {
        order[row] = (Row)row;
    }
    Rng rng = {seed_derive(shuffles->seed, index / data->feature_count)};
    rng_shuffle(&rng, order, ok ? data->rows : 0);
    const Sample shuffled = {.rows = order, .size = data->rows};
    for (size_t f = 0; ok && f < data->feature_count; f++) {
        if (leaders[f] == leader) {
            features[f].values = sample_values(&shuffled, features[f].values, &arena);
            features[f].codes = sample_codes(&shuffled, features[f].codes, &arena);
        }
    }
    Dataset altered = *data;
    altered.features = features;
    const double share = 1 / (double)(data->feature_count * shuffles->permuting->repeats);
    double score = NAN;
    ok = ok && arena_ok(&arena, error) && score_on(shuffles, &altered, share, &score, error);
    shuffles->losses[index] = metric_gain(shuffles->permuting->metric, shuffles->intact, score);
    arena_free(&arena);
    return ok;
}

static bool inspect(void *self, const Pipeline *model, size_t split, const Sample *test,
                    double *values, Job *job, Error *error)
{
    const Permuting *permuting = self;
    const Study *study = permuting->study;
    const size_t count = study->data->feature_count * permuting->repeats;
    for (size_t i = 0; i < count; i++) {
        values[i] = NAN;
    }
    if (test->size < 2) {
        return true;
    }
    Shuffles shuffles = {.permuting = permuting,
                         .model = model,
                         .baseline = plan_train_mean(study->plan, split),
                         .losses = values,
                         .job = job};
    shuffles.seed = seed_derive(plan_seed(study->plan, split), SIZE_MAX);
    Arena arena = {0};
    Sample rows = *test;
    const bool chosen =
        test->size <= ROW_LIMIT || subsample(study->data, test, ROW_LIMIT / (double)test->size,
                                             shuffles.seed, &arena, &rows, error);
    Dataset *data = chosen ? dataset_subset(study->data, &rows, error) : NULL;
    shuffles.data = data;
    /* Rounding in an update would break the ties that a ranking counts. */
    const bool ranks = permuting->metric->basis == FROM_RANKS;
    const bool ok =
        data && (ranks || linear_scores_find(model, data, &arena, &shuffles.linear, job, error)) &&
        score_on(&shuffles, data, 0, &shuffles.intact, error) &&
        tasks_run(job, count, shuffle_group, &shuffles, error);
    dataset_free(data);
    arena_free(&arena);
    return ok;
}

bool importance_by_permutation(const Study *study, const Metric *metric, const size_t *leaders,
                               size_t repeats, Spread *losses, Job *job, Error *error)
{
    const size_t features = study->data->feature_count;
    Permuting permuting = {study, metric, leaders, repeats};
    const Study inspecting = {.data = study->data,
                              .plan = study->plan,
                              .candidates = study->candidates,
                              .count = 1,
                              .portable = true,
                              .inspected_count = features * repeats,
                              .hooks = {.self = &permuting, .inspect = inspect}};
    Evaluation *evaluation = study_run_one(&inspecting, job, error);
    if (!evaluation) {
        return false;
    }
    for (size_t f = 0; f < features; f++) {
        losses[f] = spread_of(evaluation->inspected + leaders[f], evaluation->split_count * repeats,
                              features);
    }
    evaluation_free(evaluation);
    return losses[0].count > 0 ||
           FAIL(error, "%s is undefined on every split; choose another with `option metric=`",
                metric->name);
}
