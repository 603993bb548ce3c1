/* What keeps many folds, columns or replicates affordable changes no result. */
#include "support/fixture.h"
#include "support/toy.h"

#include "model/linear/folds.h"
#include "model/prep/prep.h"
#include "pipeline/linear_update.h"
#include "pipeline/shared.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double *predict_from(const Spec *spec, FitRequest request)
{
    Pipeline *model = toy_fit(&spec, 1, request);
    double *predictions = toy_predict(model, request.data, NULL);
    pipeline_free(model);
    return predictions;
}

/* Frees both. */
static void assert_all_near(double *found, double *expected, size_t count, double tolerance)
{
    for (size_t i = 0; i < count; i++) {
        assert_near(found[i], expected[i], tolerance);
    }
    free(found);
    free(expected);
}

/* Whether the folds' moments serve, so that the fit need not read its rows. */
static bool merges(const Spec *spec, const FitRequest *request)
{
    Arena arena = {0};
    Job job = {0};
    Error error;
    FitInput input = {.shared = request->shared->cache, .split = request->split, .job = &job};
    const PrepRequest prep = {request->data, request->train, spec, .job = &job};
    assert_true(prep_learn(&prep, &arena, &arena, &input.design, &error));
    Moments moments = moments_new(&arena, input.design.columns + 1);
    assert_true(folds_merge(&input, 1, &moments, &error));
    arena_free(&arena);
    return moments.total == (double)request->train.size;
}

static void check_split(const Spec *spec, Toy *toy, const SplitPlan *plan, size_t index)
{
    Arena arena = {0};
    Error error;
    Split split;
    assert_true(plan_split(plan, index, &arena, &split, &error));
    const FitRequest plain = {.data = &toy->data, .train = split.train, .split = index};
    double *found[2];
    for (size_t spoilt = 0; spoilt < 2; spoilt++) {
        const double factor = spoilt ? 0x1p30 : 1;
        FitRequest request = plain;
        for (size_t i = 0; i < split.test.size; i++) {
            toy->values[0][split.test.rows[i]] *= factor;
        }
        Shared *shared = pipeline_prepare(spec, &toy->data, plan, &(Job){0}, &error);
        request.shared = shared;
        assert_true(merges(spec, &request));
        Pipeline *model = toy_fit(&spec, 1, request);
        for (size_t i = 0; i < split.test.size; i++) {
            toy->values[0][split.test.rows[i]] /= factor;
        }
        found[spoilt] = toy_predict(model, &toy->data, NULL);
        pipeline_free(model);
        shared_free(shared);
    }
    assert_memory_equal(found[0], found[1], toy->data.rows * sizeof(double));
    free(found[1]);
    assert_all_near(found[0], predict_from(spec, plain), toy->data.rows, 1e-8);
    arena_free(&arena);
}

static void a_tree_of_folds_equals_refitting_and_sees_no_held_out_row(void **state)
{
    Toy toy =
        toy_new((ToyShape){.rows = 400, .numbers = 4, .levels = 3, .missing = 0.3, .noise = 1});
    for (size_t row = 0; row < toy.data.rows; row++) {
        toy.values[1][row] += 1e6;
    }
    Spec *spec = toy_spec("ridge");
    for (size_t folds = 21; folds < 200; folds = 3 * folds + 1) {
        Scheme scheme = scheme_default(SCHEME_KFOLD);
        scheme.count = folds;
        scheme.repeats = 2;
        SplitPlan *plan = plan_new(&scheme, &toy.data, 1, &(Job){0}, &(Error){0});
        for (size_t index = 0; index < 2 * folds; index += folds / 7) {
            check_split(spec, &toy, plan, index);
        }
        plan_free(plan);
    }
    spec_free(spec);
    toy_free(&toy);
}

static void updated_predictions_equal_fresh_ones(void **state)
{
    static const struct {
        const char *spec;
        size_t classes;
    } cases[] = {{"ridge", 0},
                 {"ridge degree=2", 0},
                 {"lasso alpha=0.1", 0},
                 {"logistic", 2},
                 {"logistic", 4}};
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        ToyShape shape = {600, 25, cases[c].classes, .levels = 4, .missing = 0.05, .noise = 1};
        Toy toy = toy_new(shape);
        shape.seed++;
        Toy other = toy_new(shape);
        Spec *spec = toy_spec("%s", cases[c].spec);
        Pipeline *model =
            toy_fit(&(const Spec *){spec}, 1, (FitRequest){&toy.data, dataset_all(&toy.data)});
        Arena arena = {0};
        LinearScores intact;
        assert_true(linear_scores_find(model, &toy.data, &arena, &intact, &(Job){0}, &(Error){0}));
        assert_non_null(intact.scores);
        for (size_t f = 2; f < shape.numbers; f++) {
            other.features[f] = toy.features[f];
        }
        const size_t cells = shape.rows * model->width;
        double *updated = mem_small(cells, sizeof *updated);
        linear_scores_update(&intact, &other.data, updated);
        assert_all_near(updated, toy_predict(model, &other.data, NULL), cells, 1e-10);
        arena_free(&arena);
        pipeline_free(model);
        spec_free(spec);
        toy_free(&other);
        toy_free(&toy);
    }
}

static void stop_when_warned(void *job, Report *partial)
{
    assert_non_null(strstr(partial->notes.items[0], "this may take about"));
    job_cancel(job);
}

static void a_long_bootstrap_is_announced_before_it_is_drawn(void **state)
{
    session_run(*state, "generate friedman n=200000; model forest");
    Job job = {0};
    const Host host = {.self = &job, .on_partial = stop_when_warned};
    assert_int_equal(workspace_run(session_workspace(*state), "bootstrap 5000", NULL, &host, &job),
                     ERROR_CANCELLED);
    assert_string_equal(atomic_load(&job.label), "drawing splits");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tree_of_folds_equals_refitting_and_sees_no_held_out_row),
        cmocka_unit_test(updated_predictions_equal_fresh_ones),
        SESSION_TEST(a_long_bootstrap_is_announced_before_it_is_drawn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
