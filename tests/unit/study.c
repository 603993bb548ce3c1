/* The evaluation loop: what may not change a score, and what is left when something goes wrong. */
#include "support/toy.h"

#include "base/tasks.h"
#include "eval/sweep.h"

#include <math.h>
#include <string.h>

typedef struct {
    Toy toy;
    SplitPlan *plan;
    Candidates candidates;
    Study study;
} Bench;

static void bench_open(Bench *bench, Scheme scheme, size_t rows, const char *const *specs)
{
    *bench = (Bench){.toy = toy_new((ToyShape){.rows = rows, .numbers = 4, .noise = 1})};
    bench->plan = plan_new(&scheme, &bench->toy.data, 3, &(Job){0}, &(Error){0});
    for (; *specs; specs++) {
        candidates_add(&bench->candidates, toy_spec("%s", *specs), 0);
    }
    bench->study = (Study){.data = &bench->toy.data,
                           .plan = bench->plan,
                           .candidates = bench->candidates.items,
                           .count = bench->candidates.count,
                           .metrics = metrics_of_task(TASK_REGRESSION),
                           .training = true};
}

static void bench_close(Bench *bench)
{
    candidates_free(&bench->candidates);
    plan_free(bench->plan);
    toy_free(&bench->toy);
}

static Evaluations run_on(const Study *study, size_t threads)
{
    Job job = {.runner = runner_new(threads)};
    Evaluations results;
    Error error;
    if (!study_run(study, &results, &job, &error)) {
        fail_msg("%s", error.message);
    }
    assert_near(job_progress(&job), 1, 1e-3);
    runner_free(job.runner);
    return results;
}

static void check_alike(const Evaluation *a, const Evaluation *b, MetricSet compared,
                        double tolerance)
{
    assert_true(a->complete && b->complete);
    for (size_t m = 0; m < METRIC_LIMIT; m++) {
        if (compared & METRIC_BIT(m) && !(isnan(a->scores[m].test) && isnan(b->scores[m].test))) {
            assert_near(a->scores[m].train, b->scores[m].train, tolerance);
            assert_near(a->scores[m].test, b->scores[m].test, tolerance);
        }
    }
}

static void company_and_threads_change_nothing(void **state)
{
    static const SchemeKind kinds[] = {SCHEME_KFOLD, SCHEME_BOOTSTRAP, SCHEME_HOLDOUT};
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        Scheme scheme = scheme_default(kinds[k]);
        scheme.count = 4;
        Bench bench;
        bench_open(&bench, scheme, 150,
                   PARAM_WORDS("tree max_depth=2", "ridge alpha=5", "forest n_estimators=5",
                               "tree max_depth=6", "ridge alpha=5 degree=2", "ridge alpha=0.1",
                               "baseline"));
        Evaluations serial = run_on(&bench.study, 1);
        Evaluations parallel = run_on(&bench.study, 4);
        for (size_t i = 0; i < serial.count; i++) {
            Study alone = bench.study;
            alone.candidates += i;
            alone.count = 1;
            Evaluations own = run_on(&alone, 2);
            check_alike(serial.items[i], parallel.items[i], alone.metrics, 0);
            check_alike(serial.items[i], own.items[0], alone.metrics, 1e-10);
            evaluations_free(&own);
        }
        evaluations_free(&parallel);
        evaluations_free(&serial);
        bench_close(&bench);
    }
}

static void scores_from_sums_of_squares_are_those_of_predictions(void **state)
{
    Bench bench;
    bench_open(
        &bench, scheme_default(SCHEME_KFOLD), 200,
        PARAM_WORDS("ridge", "lasso", "ridge augment=1", "tree max_depth=2", "tree max_depth=5"));
    Evaluations predicted = run_on(&bench.study, 1);
    bench.study.metrics = METRIC_BIT(METRIC_R2) | METRIC_BIT(METRIC_RMSE);
    Evaluations summed = run_on(&bench.study, 1);
    for (size_t i = 0; i < summed.count; i++) {
        check_alike(summed.items[i], predicted.items[i], bench.study.metrics, 1e-9);
        assert_true(isnan(summed.items[i]->scores[METRIC_MAE].test));
    }
    evaluations_free(&summed);
    evaluations_free(&predicted);
    bench_close(&bench);
}

static void the_shortcut_to_leave_one_out_equals_refitting(void **state)
{
    Bench bench;
    bench_open(&bench, scheme_default(SCHEME_LOO), 30,
               PARAM_WORDS("ridge alpha=1", "ridge alpha=9", "linear", "tree"));
    Evaluations refitted = run_on(&bench.study, 2);
    bench.study.training = false;
    Evaluations shortcut = run_on(&bench.study, 2);
    for (size_t i = 0; i < shortcut.count; i++) {
        const Score *a = shortcut.items[i]->scores;
        const Score *b = refitted.items[i]->scores;
        assert_true(a[METRIC_R2].pooled && shortcut.items[i]->complete);
        assert_near(a[METRIC_R2].test, b[METRIC_R2].test, 1e-9);
        assert_near(a[METRIC_MAE].test_splits[17], b[METRIC_MAE].test_splits[17], 1e-9);
    }
    evaluations_free(&shortcut);
    evaluations_free(&refitted);
    bench_close(&bench);
}

static void one_failure_spares_the_rest(void **state)
{
    Bench bench;
    bench_open(&bench, scheme_default(SCHEME_KFOLD), 60,
               PARAM_WORDS("ridge", "ridge degree=30", "tree"));
    Evaluations results = run_on(&bench.study, 3);
    assert_non_null(strstr(results.items[1]->failure, "20,000"));
    assert_true(isnan(results.items[1]->scores[METRIC_R2].test));
    assert_true(results.items[0]->complete && results.items[2]->complete);
    evaluations_free(&results);
    bench_close(&bench);
}

static void stop_in_second_candidate(void *self, size_t candidate, const Sample *test,
                                     const Predicted *predicted)
{
    if (candidate == 1) {
        job_cancel(self);
    }
}

static void a_stopped_study_keeps_what_it_has(void **state)
{
    Bench bench;
    bench_open(&bench, scheme_default(SCHEME_KFOLD), 60, PARAM_WORDS("ridge", "tree", "baseline"));
    Job job = {0};
    bench.study.hooks = (StudyHooks){.self = &job, .on_predictions = stop_in_second_candidate};
    Evaluations results;
    Error error;
    assert_false(study_run(&bench.study, &results, &job, &error));
    assert_int_equal(error.kind, ERROR_CANCELLED);
    assert_true(results.items[0]->complete && !results.items[1]->complete);
    assert_int_equal(results.items[1]->split_count, 1);
    assert_true(isfinite(results.items[1]->scores[METRIC_R2].test));
    assert_true(isnan(results.items[2]->scores[METRIC_R2].test));
    evaluations_free(&results);
    bench_close(&bench);
}

static void held_out_predictions_give_the_scores(void **state)
{
    Bench bench;
    bench_open(&bench, scheme_default(SCHEME_KFOLD), 100, PARAM_WORDS("ridge"));
    bench.study.held_out = true;
    Evaluations results = run_on(&bench.study, 2);
    const Evaluation *evaluation = results.items[0];
    double misses[5] = {0};
    for (size_t row = 0; row < 100; row++) {
        misses[evaluation->held_out_split[row]] +=
            fabs(evaluation->held_out[row] - bench.toy.target[row]) / 20;
    }
    for (size_t s = 0; s < 5; s++) {
        assert_near(misses[s], evaluation->scores[METRIC_MAE].test_splits[s], 1e-12);
    }
    evaluations_free(&results);
    bench_close(&bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(company_and_threads_change_nothing),
        cmocka_unit_test(scores_from_sums_of_squares_are_those_of_predictions),
        cmocka_unit_test(the_shortcut_to_leave_one_out_equals_refitting),
        cmocka_unit_test(one_failure_spares_the_rest),
        cmocka_unit_test(a_stopped_study_keeps_what_it_has),
        cmocka_unit_test(held_out_predictions_give_the_scores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
