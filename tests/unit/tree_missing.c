/* Where trees send missing cells and unseen levels. Reference values are scikit-learn's. */
#include "base/random.h"
#include "support/fixture.h"
#include "support/toy.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* With one column and no noise, each of these fits a single step exactly. */
static const char *const stumps[] = {"tree max_depth=1", "forest max_depth=1 n_estimators=5",
                                     "boost max_depth=1 n_estimators=1 learning_rate=1",
                                     "bagging (tree max_depth=1) n_estimators=3"};

/* x runs from 0 to 9, and y steps from `low` to `high` at 3. */
static void load_step(Session *session, int low, int high, const char *missing_y)
{
    Text text = {};
    text_add(&text, "x,y\n");
    for (size_t row = 0; row < 400; row++) {
        text_add(&text, "%zu,%d\n", row % 10, row % 10 < 3 ? low : high);
        if (missing_y && row % 4 == 0) {
            text_add(&text, ",%s\n", missing_y);
        }
    }
    session_run(session, "load %s; structure none; target y task=regression",
                session_file(session, "step.csv", text_chars(&text)));
    text_free(&text);
}

/* Both from the fit and from its model file. */
static void check_predictions(Session *session, const char *model, const char *rows)
{
    char *file = text_format("%s", session_file(session, "step.fsm", nullptr));
    session_run(session, "model %s; predict %s", model, session_file(session, "new.csv", rows));
    assert_near(session_number(session, "metrics/mae/test"), 0, 1e-9);
    session_run(session, "save model %s", file);
    session_run(session, "predict %s model=%s", session_file(session, "new.csv", nullptr), file);
    assert_near(session_number(session, "metrics/mae/test"), 0, 1e-9);
    assert_int_equal(remove(file), 0);
    free(file);
}

static void missing_cells_join_either_side_or_stand_alone(void **state)
{
    static const struct {
        int low, high;
        const char *missing_y, *rows, *shown;
    } cases[] = {
        {1, 5, "1", "x,y\n,1\n2,1\n3,5\n", "x <= 2.5 or missing: 1 (220 rows)\nx > 2.5: 5 "},
        {1, 5, "5", "x,y\n,5\n2,1\n3,5\n", "x <= 2.5: 1 (120 rows)\nx > 2.5 or missing: 5 "},
        {1, 1, "5", "x,y\n,5\n-99,1\n99,1\n", "x is missing: 5 (100 rows)\nx is not missing: 1 "},
        {1, 5, nullptr, "x,y\n,5\n2,1\n", "x <= 2.5: 1 (120 rows)\nx > 2.5: 5 "},
    };
    Session *session = *state;
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        load_step(session, cases[c].low, cases[c].high, cases[c].missing_y);
        for (size_t i = 0; i < COUNT_OF(stumps); i++) {
            check_predictions(session, stumps[i], cases[c].rows);
        }
        session_run(session, "model tree; fit");
        assert_non_null(strstr(session_text(session), cases[c].shown));
    }
}

static void random_thresholds_route_missing_cells_too(void **state)
{
    Session *session = *state;
    for (int y = 1; y <= 9; y += 4) {
        load_step(session, 1, 5, number_exact(y).chars);
        char *rows = text_format("x,y\n,%d\n2,1\n3,5\n", y);
        check_predictions(session, "forest splitter=random n_estimators=5", rows);
        check_predictions(session, "boost splitter=random learning_rate=1", rows);
        free(rows);
    }
}

static void a_fill_is_still_there_for_the_asking(void **state)
{
    static const char *const fills[] = {"impute=median", "impute=mean", "pca=1",
                                        "augment=1 jitter=0"};
    Session *session = *state;
    load_step(session, 1, 5, "1");
    for (size_t i = 0; i < COUNT_OF(fills); i++) {
        session_run(session, "model tree max_depth=1 %s; fit", fills[i]);
        assert_true(session_number(session, "metrics/r2/train") < 0.6);
        assert_null(strstr(session_text(session), "or missing"));
    }
    session_run(session, "model tree max_depth=1 degree=2 select=1; fit");
    assert_near(session_number(session, "metrics/r2/train"), 1, 1e-12);
    assert_non_null(strstr(session_text(session), "or missing: 1 "));
}

/* x is missing only where g is 0, and where g is 1 most of it lies on one side of a step. */
static void a_node_that_met_none_sends_them_to_its_larger_child(void **state)
{
    Session *session = *state;
    for (size_t step = 3; step <= 7; step += 4) {
        Text text = {};
        text_add(&text, "g,x,y\n");
        for (size_t row = 0; row < 200; row++) {
            const bool common = (row % 10 < step) == (step > 5);
            text_add(&text, "1,%zu,%d\n0,%s,-90\n", row % 10, common, row % 2 ? "" : "4");
        }
        session_run(session, "load %s; structure none; target y task=regression",
                    session_file(session, "rows.csv", text_chars(&text)));
        text_free(&text);
        check_predictions(session, "tree", "g,x,y\n1,,1\n0,,-90\n");
        check_predictions(session, "boost n_estimators=1 learning_rate=1", "g,x,y\n1,,1\n0,,-90\n");
    }
}

/* Fully grown, so that the predictor for large trees must put each row where growing did. */
static void a_full_tree_recalls_rows_with_missing_cells(void **)
{
    static const char *const models[] = {"tree", "tree criterion=entropy", "tree splitter=random",
                                         "forest splitter=random bootstrap=no n_estimators=2"};
    for (size_t classes = 0; classes <= 4; classes += 2) {
        Toy toy = toy_new((ToyShape){3000, 9, classes, 4, 0.2, 1, 5});
        for (size_t i = 0; i < COUNT_OF(models); i++) {
            Spec *spec = toy_spec("%s", models[i]);
            Pipeline *model =
                toy_fit((const Spec *[]){spec}, 1,
                        (FitRequest){.data = &toy.data, .train = {.size = toy.data.rows}});
            double *predictions = toy_predict(model, &toy.data, nullptr);
            assert_near(toy_score(&toy.data, predictions, 0), 1, 1e-12);
            free(predictions);
            pipeline_free(model);
            spec_free(spec);
        }
        toy_free(&toy);
    }
}

/* The missing cells are of a class that only the far end of x has. */
static void a_deep_tree_routes_missing_cells(void **state)
{
    Session *session = *state;
    for (size_t end = 0; end < 2; end++) {
        Text text = {};
        text_add(&text, "x,y\n,c\n%d,c\n", end ? 9000 : -1);
        for (size_t row = 0; row < 3000; row++) {
            text_add(&text, "%zu.5,%c\n", row, "ab"[row % 2]);
        }
        session_run(session, "load %s; model tree; fit",
                    session_file(session, "deep.csv", text_chars(&text)));
        text_free(&text);
        assert_true(session_number(session, "depth") > 2900);
        assert_near(session_number(session, "metrics/accuracy/train"), 1, 0);
    }
}

static double fitted(Session *session, const char *model, const char *path)
{
    session_run(session, "model %s; fit", model);
    return session_number(session, path);
}

static void splits_with_missing_cells_match_scikit_learn(void **state)
{
    Session *session = *state;
    const char *r2 = "metrics/r2/train";
    const char *logloss = "metrics/logloss/train";
    Text text = {};
    text_add(&text, "a,b,y,kind\n");
    for (size_t row = 0; row < 900; row++) {
        const size_t a = row * 37 % 101;
        const size_t b = row * 53 % 89;
        const size_t y = a * b / 40 + row * row % 97;
        text_add(&text, "%s,", a > 60 && row % 3 ? "" : number_exact((double)a).chars);
        text_add(&text, "%s,%zu,k%zu\n", row % 7 ? number_exact((double)b).chars : "", y,
                 MIN(y / 70, 2));
    }
    session_run(session, "load %s; target y; features a b",
                session_file(session, "rows.csv", text_chars(&text)));
    text_free(&text);
    assert_near(fitted(session, "tree max_depth=4", r2), 0.643130297160, 1e-10);
    assert_near(fitted(session, "boost n_estimators=20 max_depth=3", r2), 0.64616034, 1e-7);
    session_run(session, "target kind; features a b");
    assert_near(fitted(session, "tree max_depth=3", logloss), 0.704048074221, 1e-10);
    assert_near(fitted(session, "tree max_depth=3 criterion=entropy", logloss), 0.705505190680,
                1e-10);
    assert_near(fitted(session, "boost n_estimators=20 max_depth=2", logloss), 0.66914540, 1e-7);
}

/* One level has most of the rows, and six small ones differ from it. */
static void an_unseen_level_goes_with_the_rare_ones(void **state)
{
    Session *session = *state;
    for (int rare = -4; rare <= 4; rare += 8) {
        Text text = {};
        text_add(&text, "shop,y\n");
        for (size_t row = 0; row < 900; row++) {
            text_add(&text, "v%zu,%d\n", row % 30 < 6 ? row % 30 : 9, row % 30 < 6 ? rare : 0);
        }
        session_run(session, "load %s; structure none; target y task=regression",
                    session_file(session, "rows.csv", text_chars(&text)));
        text_free(&text);
        char *rows = text_format("shop,y\nnew,%d\n,%d\nv9,0\n", rare, rare);
        for (size_t i = 0; i < COUNT_OF(stumps); i++) {
            check_predictions(session, stumps[i], rows);
        }
        free(rows);
    }
}

/* Many of the levels are so rare that some folds never see them. */
static double error_with_names(Session *session, const char *model, uint32_t multiplier)
{
    Text text = {};
    Rng rng = {4};
    text_add(&text, "x,shop,y\n");
    for (size_t row = 0; row < 200; row++) {
        const uint32_t level = (uint32_t)(pow(rng_uniform(&rng), 4) * 47);
        const double x = rng_normal(&rng);
        text_add(&text, "%.4f,v%02u,%.6f\n", x, level * multiplier % 47,
                 x + sin(level) + rng_normal(&rng) / 4);
    }
    session_run(session, "load %s; structure none; features x shop; model %s; kfold 3",
                session_file(session, "rows.csv", text_chars(&text)), model);
    text_free(&text);
    return session_number(session, "metrics/mse/test");
}

static void the_names_of_levels_change_nothing(void **state)
{
    static const char *const models[] = {"tree", "forest n_estimators=10",
                                         "forest n_estimators=10 splitter=random",
                                         "boost min_samples_leaf=2 n_estimators=20"};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        const double error = error_with_names(*state, models[i], 1);
        assert_near(error_with_names(*state, models[i], 46), error, 0);
        assert_near(error_with_names(*state, models[i], 13), error, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(missing_cells_join_either_side_or_stand_alone),
        SESSION_TEST(random_thresholds_route_missing_cells_too),
        SESSION_TEST(a_fill_is_still_there_for_the_asking),
        SESSION_TEST(a_node_that_met_none_sends_them_to_its_larger_child),
        cmocka_unit_test(a_full_tree_recalls_rows_with_missing_cells),
        SESSION_TEST(a_deep_tree_routes_missing_cells),
        SESSION_TEST(splits_with_missing_cells_match_scikit_learn),
        SESSION_TEST(an_unseen_level_goes_with_the_rare_ones),
        SESSION_TEST(the_names_of_levels_change_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
