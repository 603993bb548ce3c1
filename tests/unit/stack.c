/* Stacks and `auto`: the blend, and that no prediction owes anything to its own row. */
#include "support/fixture.h"
#include "support/toy.h"

#include "base/random.h"
#include "pipeline/ensemble/blend.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 240 };

static const char stopping_members[] =
    "(boost n_estimators=60 max_leaf_nodes=4 early_stopping=yes patience=100) "
    "(mlp hidden=8 embedding=2 epochs=20 learning_rate=0.03 early_stopping=yes patience=100)";

static void weigh(Blend blend, double *weights)
{
    double ones[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        ones[row] = 1;
    }
    blend.rows = ROWS;
    assert_true(blend_weights(&blend, ones, weights, &(Error){}));
}

static void the_blend_finds_the_least_squared_error(void **)
{
    double members[3][ROWS];
    double responses[ROWS];
    Rng rng = {1};
    for (size_t row = 0; row < ROWS; row++) {
        for (size_t m = 0; m < 3; m++) {
            members[m][row] = 1e6 + rng_normal(&rng);
        }
        responses[row] = 0.7 * members[0][row] + 0.3 * members[2][row];
    }
    double weights[4];
    weigh((Blend){.member_count = 4,
                  .predictions = {members[0], members[1], nullptr, members[2]},
                  .responses = responses},
          weights);
    const double expected[] = {0.7, 0, 0, 0.3};
    for (size_t m = 0; m < 4; m++) {
        assert_near(weights[m], expected[m], 1e-4);
    }
}

/* One member is sure of the first class and the other of the second, so that the weights are the
 * blend's probabilities, and the best are the classes' shares. */
static void the_blend_finds_the_least_log_loss(void **)
{
    double members[2][ROWS][2] = {};
    double responses[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        members[0][row][0] = members[1][row][1] = 1;
        responses[row] = row % 12 == 0;
    }
    double weights[2];
    weigh((Blend){.class_count = 2,
                  .member_count = 2,
                  .predictions = {&members[0][0][0], &members[1][0][0]},
                  .responses = responses},
          weights);
    assert_near(weights[1], 1.0 / 12, 1e-3);
}

static Pipeline *fit_stack(const Dataset *data, const char *members, const FitWatch *watch)
{
    Spec *spec = toy_spec("stack %s", members);
    Pipeline *model = toy_fit((const Spec *[]){spec}, 1,
                              (FitRequest){.data = data, .details = true, .watch = watch});
    spec_free(spec);
    return model;
}

/* Such a target would stop the whole fold's fit elsewhere, as the first step is as near as any. */
static void a_wild_target_does_not_move_its_own_prediction(void **)
{
    Toy toy = toy_new((ToyShape){.rows = ROWS, .numbers = 3, .noise = 1});
    Pipeline *before = fit_stack(&toy.data, stopping_members, nullptr);
    const CrossFitted *known = before->fitted.cross_fitted;
    const Sample *fold = &known->folds.splits[0].test;
    for (size_t i = 0; i < 6; i++) {
        double *target = &toy.target[fold->rows[i]];
        const double own = *target;
        *target = -1000 * known->members[0].predictions[i];
        Pipeline *after = fit_stack(&toy.data, stopping_members, nullptr);
        const CrossFittedMember *members = after->fitted.cross_fitted->members;
        for (size_t m = 0; m < known->member_count; m++) {
            assert_near(members[m].predictions[i], known->members[m].predictions[i], 0);
        }
        assert_memory_not_equal(members[0].predictions, known->members[0].predictions,
                                fold->size * sizeof(double));
        pipeline_free(after);
        *target = own;
    }
    pipeline_free(before);
    toy_free(&toy);
}

/* Weights that were fitted to the same rows would pick out whichever members were lucky there. */
static void blending_noise_looks_no_better_than_it_is(void **)
{
    enum { TABLES = 40, FEW_ROWS = 40 };
    Text members = {};
    for (size_t m = 0; m < 24; m++) {
        text_add(&members, "(forest n_estimators=1 max_depth=2) ");
    }
    double agreement = 0;
    for (size_t table = 0; table < TABLES; table++) {
        Toy toy = toy_new((ToyShape){.rows = FEW_ROWS, .numbers = 8, .noise = 1e3, .seed = table});
        Pipeline *model = fit_stack(&toy.data, members.chars, nullptr);
        const CrossFitted *known = model->fitted.cross_fitted;
        const double *prediction = known->predictions;
        for (const Split *split = known->folds.splits;
             split < known->folds.splits + known->folds.count; split++) {
            for (size_t i = 0; i < split->test.size; i++) {
                agreement += (*prediction++ > 0) == (toy.target[split->test.rows[i]] > 0);
            }
        }
        pipeline_free(model);
        toy_free(&toy);
    }
    assert_near(agreement / (TABLES * FEW_ROWS), 0.5, 0.04);
    text_free(&members);
}

static void stop_after_two(void *self, const CrossFitted *so_far)
{
    if (so_far->member_count == 2) {
        job_cancel(self);
    }
}

static void a_stopped_stack_is_that_of_its_finished_members(void **)
{
    Toy toy = toy_new((ToyShape){.rows = ROWS, .numbers = 3, .classes = 3, .noise = 1});
    Job job = {};
    Pipeline *stopped = fit_stack(&toy.data, "logistic (forest n_estimators=5) knn tree",
                                  &(FitWatch){&job, &job, stop_after_two});
    Pipeline *shorter = fit_stack(&toy.data, "logistic (forest n_estimators=5)", nullptr);
    double *found = toy_predict(stopped, &toy.data, nullptr);
    double *expected = toy_predict(shorter, &toy.data, nullptr);
    assert_int_equal(stopped->fitted.cross_fitted->member_count, 2);
    assert_memory_equal(found, expected, sizeof(double) * 3 * ROWS);
    free(expected);
    free(found);
    pipeline_free(shorter);
    pipeline_free(stopped);
    toy_free(&toy);
}

static void load_rows(Session *session, const char *header, void (*add)(Text *, int, Rng *))
{
    Text csv = {};
    Rng rng = {7};
    text_add(&csv, "%s\n", header);
    for (int row = 0; row < ROWS; row++) {
        add(&csv, row, &rng);
    }
    session_run(session, "load %s", session_file(session, "rows.csv", csv.chars));
    text_free(&csv);
}

/* x tells the patient, and the patient tells y, but neither says anything of a new patient. */
static void add_visit(Text *csv, int row, Rng *rng)
{
    Rng patient = {seed_derive(1, (uint64_t)row / 6)};
    const double x = rng_normal(&patient) + 0.001 * rng_normal(rng);
    text_add(csv, "p%d,%.5f,%.5f\n", row / 6, x, rng_normal(&patient));
}

static void the_folds_keep_groups_apart(void **state)
{
    load_rows(*state, "patient,x,y", add_visit);
    session_run(*state, "features x; model stack baseline (knn n_neighbors=1)");
    session_run(*state, "structure none; auto members=current");
    assert_true(session_number(*state, "members/knn/weight") > 0.9);
    assert_true(session_number(*state, "metrics/r2/expect") > 0.8);
    session_run(*state, "structure group=patient; auto members=current");
    assert_true(session_number(*state, "members/knn/weight") < 0.3);
    assert_true(session_number(*state, "metrics/r2/expect") < 0.1);
}

static void add_day(Text *csv, int row, Rng *)
{
    text_add(csv, "%d,%d,%d\n", row, row, row);
}

static void under_time_it_is_scored_forward_and_knows_the_latest_rows(void **state)
{
    load_rows(*state, "t,x,y", add_day);
    session_run(*state, "features x; structure time=t; model stack (knn n_neighbors=1)");
    session_run(*state, "auto members=current");
    /* Each block of 40 rows is predicted by the last row before it. */
    assert_near(session_number(*state, "metrics/mae/expect"), 20.5, 1e-9);
    session_run(*state, "predict %s", session_file(*state, "new.csv", "x,y\n239,239\n"));
    assert_near(session_number(*state, "metrics/mae/test"), 0, 0);
}

static void a_member_that_fails_is_left_out(void **state)
{
    session_run(*state, "generate sine n=60; model stack (knn n_neighbors=500) tree");
    session_run(*state, "auto members=current");
    assert_true(session_noted(*state, "the stack goes without knn"));
    assert_string_equal(session_string(*state, "members/knn/standing"), "failed");
    assert_near(session_number(*state, "members/tree/weight"), 1, 0);
    session_refuses(*state, "model stack (knn n_neighbors=500); fit", "knn: ");
    session_refuses(*state, "model ridge; auto members=current", "needs a stack");
    session_refuses(*state, "load sample:penguins; model stack svm tree; fit", "svm gives none");
    session_refuses(*state, "model stack calibrate=isotonic; auto members=current", "run `kfold`");
}

static void add_line(Text *csv, int, Rng *rng)
{
    const double a = rng_normal(rng);
    const double b = rng_normal(rng);
    text_add(csv, "%.4f,%.4f,%.4f\n", a, b, a - b + rng_normal(rng));
}

static void add_saddle(Text *csv, int, Rng *rng)
{
    const double a = rng_normal(rng);
    const double b = rng_normal(rng);
    text_add(csv, "%.4f,%.4f,%.4f\n", a, b, a * b + 0.2 * rng_normal(rng));
}

static void auto_says_whether_a_line_will_do(void **state)
{
    load_rows(*state, "a,b,y", add_line);
    session_run(*state, "auto");
    assert_string_equal(session_string(*state, "simplest"), "bayes");
    load_rows(*state, "a,b,y", add_saddle);
    session_run(*state, "auto");
    assert_string_equal(session_string(*state, "members/linear/standing"), "worse");
    assert_true(session_number(*state, "metrics/r2/expect") > 0.8);
}

static void add_amount(Text *csv, int, Rng *rng)
{
    const double x = rng_normal(rng);
    text_add(csv, "%.4f,%.4f\n", x, 100 * exp(0.3 * x + rng_normal(rng)));
}

/* exp() of the blend alone would be 40% short. */
static void under_a_transform_it_is_scored_in_the_targets_units(void **state)
{
    load_rows(*state, "x,y", add_amount);
    session_run(*state, "target y transform=log; auto effort=quick");
    assert_near(session_number(*state, "metrics/bias/expect"), 0, 10);
    assert_true(session_number(*state, "members/linear/expect") > -0.1);
    session_run(*state, "fit");
    assert_near(session_number(*state, "smearing"), exp(0.5), 0.25);
}

static void add_dated(Text *csv, int row, Rng *rng)
{
    const int month = 1 + (int)rng_below(rng, 12);
    text_add(csv, "2023-%02d-%02d,", month, 1 + row % 28);
    text_add(csv, "1980-%02u-%02d,", 1 + rng_below(rng, 12), 1 + row % 27);
    text_add(csv, "%.3f,%.3f\n", rng_uniform(rng), month + rng_uniform(rng));
}

static void auto_tries_dates_unless_the_features_are_chosen(void **state)
{
    load_rows(*state, "sold,born,x,y", add_dated);
    session_run(*state, "structure none; auto effort=quick");
    assert_int_equal(json_array_size(session_json(*state, "added")), 1);
    assert_string_equal(session_string(*state, "added/0/name"), "sold");
    assert_true(session_number(*state, "metrics/r2/expect") > 0.9);

    const char *script = session_file(*state, "again.fsc", nullptr);
    session_run(*state, "save script %s; source %s", script, script);

    session_run(*state, "features x; auto effort=quick");
    assert_true(session_number(*state, "metrics/r2/expect") < 0.1);
}

static double sealed_loss(Session *session, const char *commands)
{
    session_run(session, "%s", commands);
    return session_number(session, "metrics/logloss/test");
}

/* The sealed rows have a level that sorts first, so every other is numbered differently there. */
static void add_visitor(Text *csv, int row, Rng *rng)
{
    const uint32_t town = row > 200 && row % 4 == 0 ? 0 : 1 + rng_below(rng, 4);
    text_add(csv, "%d,town%u,%s\n", row, town, town % 2 == (rng_uniform(rng) < 0.9) ? "a" : "b");
}

static void final_scores_the_fit_that_predicts(void **state)
{
    load_rows(*state, "t,town,y", add_visitor);
    session_run(*state, "features town; seal 0.2 time=t; auto effort=quick");
    const double sealed = sealed_loss(*state, "final");
    char *commands = text_format("predict %s", session_file(*state, "rows.csv", nullptr));
    const double all = sealed_loss(*state, commands);
    session_run(*state, "fit");
    assert_near(all, 0.2 * sealed + 0.8 * session_number(*state, "metrics/logloss/train"), 1e-6);
    free(commands);
}

static void auto_is_the_stack_that_it_names_on_any_threads(void **state)
{
    Session *other = session_new();
    session_run(*state, "option threads=3; load sample:penguins; auto");
    session_run(other, "option threads=1; load sample:penguins; model %s",
                session_string(*state, "model"));
    assert_near(sealed_loss(*state, "predict sample:penguins"),
                sealed_loss(other, "predict sample:penguins"), 0);
    session_free(other);
}

static void plots_show_the_folds_that_auto_scored(void **state)
{
    session_run(*state, "load sample:diabetes; auto effort=quick");
    const double first = session_number(*state, "metrics/r2/splits/0");
    session_run(*state, "plot scores");
    assert_near(session_number(*state, "series/test/y/0"), first, 0);
    session_run(*state, "kfold");
    assert_true(session_number(*state, "metrics/r2/splits/0") != first);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_blend_finds_the_least_squared_error),
        cmocka_unit_test(the_blend_finds_the_least_log_loss),
        cmocka_unit_test(a_wild_target_does_not_move_its_own_prediction),
        cmocka_unit_test(blending_noise_looks_no_better_than_it_is),
        cmocka_unit_test(a_stopped_stack_is_that_of_its_finished_members),
        SESSION_TEST(the_folds_keep_groups_apart),
        SESSION_TEST(under_time_it_is_scored_forward_and_knows_the_latest_rows),
        SESSION_TEST(a_member_that_fails_is_left_out),
        SESSION_TEST(auto_says_whether_a_line_will_do),
        SESSION_TEST(under_a_transform_it_is_scored_in_the_targets_units),
        SESSION_TEST(auto_tries_dates_unless_the_features_are_chosen),
        SESSION_TEST(final_scores_the_fit_that_predicts),
        SESSION_TEST(auto_is_the_stack_that_it_names_on_any_threads),
        SESSION_TEST(plots_show_the_folds_that_auto_scored),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
