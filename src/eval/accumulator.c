#include "eval/accumulator.h"

#include "eval/estimator.h"
#include "eval/spread.h"
#include "num/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Once it has as many rows as the table, the pool stops at this many predicted values. */
enum { POOL_LIMIT = 1 << 24 };

struct Accumulator {
    const Study *study;
    Job *job;
    const TrialNeeds *needs;
    Estimator *estimator;
    size_t recorded; /* splits */
    Evaluation *evaluation;
    MetricSet undefined; /* on some split that held rows out */
    MetricSet by_split;  /* those whose every split is kept */
    ScoreRow whole, train_sums, novel_sums, novel_splits;
    Scorer *pool, *novel_pool;
    size_t pooled_rows;
    uint8_t *duplicated; /* [dataset row] */
    Arena arena;
};

static bool asked_for(const Accumulator *accumulator, size_t metric)
{
    return accumulator->study->metrics & METRIC_BIT(metric);
}

static double *blank_numbers(Arena *arena, size_t count)
{
    double *numbers = ARENA_ARRAY(arena, double, count);
    if (numbers) {
        vector_fill(NAN, numbers, count);
    }
    return numbers;
}

static void accumulator_free(Accumulator *accumulator)
{
    estimator_free(accumulator->estimator);
    scorer_free(accumulator->pool);
    scorer_free(accumulator->novel_pool);
    arena_free(&accumulator->arena);
    free(accumulator);
}

Accumulator *accumulator_new(const Study *study, const TrialNeeds *needs, Evaluation *evaluation,
                             Job *job, Error *error)
{
    Accumulator *accumulator = mem_small(1, sizeof *accumulator);
    *accumulator =
        (Accumulator){.study = study, .job = job, .needs = needs, .evaluation = evaluation};
    vector_fill(NAN, accumulator->whole, METRIC_LIMIT);
    const size_t splits = plan_count(study->plan);
    const size_t rows = study->data->rows;
    for (size_t m = 0; m < METRIC_LIMIT; m++) {
        /* Leaving out each of a great many rows, the rarer metrics are only pooled. */
        if (asked_for(accumulator, m) && (splits <= SPLIT_LIMIT || !metrics[m]->specialised)) {
            accumulator->by_split |= METRIC_BIT(m);
            evaluation->scores[m].train_splits =
                study->training ? blank_numbers(&evaluation->arena, splits) : NULL;
            evaluation->scores[m].test_splits = blank_numbers(&evaluation->arena, splits);
        }
    }
    if (study->hooks.inspect) {
        evaluation->inspected = blank_numbers(&evaluation->arena, splits * study->inspected_count);
    }
    if (study->held_out) {
        evaluation->held_out = blank_numbers(&evaluation->arena, rows * dataset_width(study->data));
        evaluation->held_out_split = ARENA_ARRAY(&evaluation->arena, int32_t, rows);
        evaluation->decisions = ARENA_ZEROED(&evaluation->arena, Decision, splits);
    }
    if (study->duplicates.numbers) {
        accumulator->duplicated = ARENA_ZEROED(&accumulator->arena, uint8_t, rows);
    }
    if (!arena_ok(&evaluation->arena, error) || !arena_ok(&accumulator->arena, error)) {
        accumulator_free(accumulator);
        return NULL;
    }
    for (size_t row = 0; evaluation->held_out_split && row < rows; row++) {
        evaluation->held_out_split[row] = -1;
    }
    return accumulator;
}

static void record_scores(Accumulator *accumulator, size_t split, const ScoreRow train,
                          const ScoreRow test, const ScoreRow novel)
{
    for (size_t m = 0; m < METRIC_LIMIT; m++) {
        if (!(accumulator->by_split & METRIC_BIT(m))) {
            accumulator->train_sums[m] += train[m];
            continue;
        }
        Score *score = &accumulator->evaluation->scores[m];
        score->test_splits[split] = test[m];
        if (score->train_splits) {
            score->train_splits[split] = train[m];
        }
        if (!isnan(novel[m])) {
            accumulator->novel_sums[m] += novel[m];
            accumulator->novel_splits[m]++;
        }
    }
    accumulator->evaluation->split_count = accumulator->recorded = split + 1;
}

static MetricSet undefined_among(const ScoreRow scores)
{
    MetricSet set = 0;
    for (size_t m = 0; m < METRIC_LIMIT; m++) {
        set |= isnan(scores[m]) ? METRIC_BIT(m) : 0;
    }
    return set;
}

static Scorer *new_scorer(const Accumulator *accumulator, MetricSet wanted)
{
    Scoring scoring =
        scoring_of(accumulator->study->data, wanted, accumulator->evaluation->probabilities);
    scoring.job = accumulator->job;
    return scorer_new(&scoring);
}

/* The shortcut's one trial stands for a split a row. */
static bool record_each_row(Accumulator *accumulator, const ScoreRow train,
                            const Predicted *predicted, Error *error)
{
    const Dataset *data = accumulator->study->data;
    const size_t width = dataset_width(data);
    Scorer *scorer = new_scorer(accumulator, accumulator->by_split);
    scorer_decide(scorer, &predicted->decision);
    bool ok = true;
    for (size_t row = 0; ok && row < data->rows; row++) {
        ScoreRow test;
        ok = scorer_add(scorer, data->target + row, predicted->scores + row * width, nullptr, 1,
                        error) &&
             scorer_finish(scorer, test, error);
        if (ok) {
            record_scores(accumulator, row, train, test, test);
            accumulator->undefined |= undefined_among(test);
        }
    }
    scorer_free(scorer);
    return ok;
}

static bool pool_predictions(Accumulator *accumulator, const Trial *trial,
                             const Predicted *predicted, Error *error)
{
    const Dataset *data = accumulator->study->data;
    const Sample test = {.rows = trial->predicted_rows, .size = trial->predicted_size};
    if (accumulator->pooled_rows >= MAX(data->rows, POOL_LIMIT / dataset_width(data))) {
        return true;
    }
    if (!accumulator->pool) {
        accumulator->pool = new_scorer(accumulator, accumulator->study->metrics);
        accumulator->novel_pool =
            accumulator->duplicated ? new_scorer(accumulator, accumulator->study->metrics) : NULL;
    }
    accumulator->pooled_rows += test.size;
    return scorer_add_rows(accumulator->pool, data, &test, predicted, NULL, error) &&
           (!accumulator->novel_pool || scorer_add_rows(accumulator->novel_pool, data, &test,
                                                        predicted, trial->duplicated, error));
}

static void record_rows(Accumulator *accumulator, const Trial *trial, const Predicted *predicted,
                        size_t split)
{
    const size_t width = dataset_width(accumulator->study->data);
    for (size_t i = 0; trial->duplicated && i < trial->test_size; i++) {
        uint8_t *known = &accumulator->duplicated[trial->test_rows[i]];
        accumulator->evaluation->duplicate_rows += trial->duplicated[i] > *known;
        *known |= trial->duplicated[i];
    }
    Evaluation *evaluation = accumulator->evaluation;
    if (predicted->low && evaluation->held_out && !evaluation->held_out_bounds) {
        evaluation->held_out_bounds =
            arena_array(&evaluation->arena, accumulator->study->data->rows,
                        sizeof *evaluation->held_out_bounds);
    }
    for (size_t i = 0; predicted->scores && evaluation->held_out && i < trial->predicted_size;
         i++) {
        const size_t row = trial->predicted_rows[i], own = split == TRIAL_EACH_ROW ? row : split;
        if (evaluation->held_out_split[row] >= 0) {
            continue;
        }
        evaluation->held_out_split[row] = (int32_t)own;
        evaluation->decisions[own] = predicted->decision;
        memcpy(evaluation->held_out + row * width, predicted->scores + i * width,
               width * sizeof(double));
        if (predicted->low && evaluation->held_out_bounds) {
            evaluation->held_out_bounds[row][0] = predicted->low[i];
            evaluation->held_out_bounds[row][1] = predicted->high[i];
        }
    }
}

static bool estimate(Accumulator *accumulator, const Trial *trial, size_t variant,
                     const Predicted *predicted, size_t split, Error *error)
{
    if (!accumulator->estimator) {
        accumulator->estimator = estimator_new(accumulator->study, &accumulator->needs->batches,
                                               trial->probabilities, error);
    }
    const Sample rows = {.rows = trial->predicted_rows, .size = trial->predicted_size};
    const bool at_once = split == TRIAL_EACH_ROW;
    return accumulator->estimator &&
           estimator_add(accumulator->estimator, at_once ? EVERY_SPLIT : split, trial->train_rows,
                         at_once ? scorer_totals(accumulator->pool) : &trial->totals[variant],
                         &rows, predicted, error);
}

/* Later splits would say much the same with other figures, so only the first to speak is heard. */
static void record_notes(Evaluation *evaluation, const char *lines)
{
    if (!lines || evaluation->notes.count > 0) {
        return;
    }
    for (const char *end = strchr(lines, '\n'); end; lines = end + 1, end = strchr(lines, '\n')) {
        strings_add(&evaluation->notes, "%.*s", (int)(end - lines), lines);
    }
}

bool accumulator_add(Accumulator *accumulator, const Trial *trial, size_t variant, size_t split,
                     Error *error)
{
    const Study *study = accumulator->study;
    Evaluation *evaluation = accumulator->evaluation;
    if (!evaluation->failure && trial->failures[variant]) {
        evaluation->failure = mem_string(trial->failures[variant]);
    }
    if (evaluation->failure) {
        return true;
    }
    evaluation->probabilities = trial->probabilities;
    evaluation->seconds += trial->seconds / (double)trial->variants;
    record_notes(evaluation, trial->notes);
    if (split == TRIAL_WHOLE) {
        memcpy(accumulator->whole, trial->train[variant], sizeof accumulator->whole);
        return true;
    }
    const Predicted own = trial_predicted(trial, variant, study->data), *predicted = &own;
    const bool extra =
        study->own_splits > 0 && split >= study->own_splits && split != TRIAL_EACH_ROW;
    if ((accumulator->needs->pool && !extra &&
         !pool_predictions(accumulator, trial, predicted, error)) ||
        !estimate(accumulator, trial, variant, predicted, split, error)) {
        return false;
    }
    if (extra) {
        accumulator->recorded = split + 1;
        return true;
    }
    record_rows(accumulator, trial, predicted, split);
    if (split == TRIAL_EACH_ROW) {
        evaluation->train_rows = (double)trial->train_rows;
        if (study->training) {
            strings_add(&evaluation->notes, "training scores are those of the one fit to all rows");
        }
        return record_each_row(accumulator, trial->train[variant], predicted, error);
    }
    const double *test = trial->test[variant];
    record_scores(accumulator, split, trial->train[variant], test,
                  trial->duplicated ? trial->novel[variant] : test);
    accumulator->undefined |= trial->test_size > 0 ? undefined_among(test) : 0;
    evaluation->train_rows +=
        ((double)trial->train_rows - evaluation->train_rows) / (double)(split + 1);
    if (trial->inspected) {
        memcpy(evaluation->inspected + split * study->inspected_count, trial->inspected,
               study->inspected_count * sizeof(double));
    }
    return true;
}

static void sum_up_metric(const Accumulator *accumulator, size_t m, double pooled,
                          double pooled_novel)
{
    const SplitPlan *plan = accumulator->study->plan;
    Evaluation *evaluation = accumulator->evaluation;
    Score *score = &evaluation->scores[m];
    const size_t splits = evaluation->split_count;
    if (score->train_splits && plan_scheme(plan)->kind == SCHEME_BOOTSTRAP) {
        vector_fill(accumulator->whole[m], score->train_splits, splits);
    }
    const bool undefined = (accumulator->undefined | ~accumulator->by_split) & METRIC_BIT(m);
    const Spread test = spread_of(score->test_splits, undefined ? 0 : splits, 1);
    score->train = score->train_splits            ? spread_of(score->train_splits, splits, 1).mean
                   : accumulator->study->training ? accumulator->train_sums[m] / (double)splits
                                                  : NAN;
    score->pooled = (undefined || plan_facts(plan)->one_row_tests) && !isnan(pooled);
    score->test = score->pooled ? pooled : undefined ? NAN : test.mean;
    score->sd = undefined ? NAN : test.sd;
    if (evaluation->duplicate_rows > 0) {
        score->novel = score->pooled ? pooled_novel
                                     : accumulator->novel_sums[m] / accumulator->novel_splits[m];
    }
}

static bool sum_up(Accumulator *accumulator, Error *error)
{
    const Study *study = accumulator->study;
    Evaluation *evaluation = accumulator->evaluation;
    ScoreRow pooled;
    ScoreRow novel;
    vector_fill(NAN, pooled, METRIC_LIMIT);
    vector_fill(NAN, novel, METRIC_LIMIT);
    bool ok = (!accumulator->pool || scorer_finish(accumulator->pool, pooled, error)) &&
              (!accumulator->novel_pool || scorer_finish(accumulator->novel_pool, novel, error));
    for (size_t m = 0; ok && m < METRIC_LIMIT; m++) {
        if (asked_for(accumulator, m)) {
            sum_up_metric(accumulator, m, pooled[m], novel[m]);
        }
    }
    ok = ok && estimator_finish(accumulator->estimator, evaluation, error);
    evaluation->complete = ok && accumulator->recorded == plan_count(study->plan);
    return ok;
}

bool accumulator_finish(Accumulator *accumulator, Error *error)
{
    if (!accumulator) {
        return true;
    }
    const bool ok = accumulator->evaluation->failure || accumulator->evaluation->split_count == 0 ||
                    sum_up(accumulator, error);
    accumulator_free(accumulator);
    return ok;
}
