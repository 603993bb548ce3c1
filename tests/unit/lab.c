/* Curves, comparisons, searches and diagnoses, through commands. */
#include "support/diabetes.h"

#include "base/random.h"

#include <math.h>
#include <string.h>

static size_t count_of(Session *session, const char *path)
{
    return json_array_size(session_json(session, path));
}

static void a_curve_is_kfold_at_each_value(void **state)
{
    session_run(*state, "curve alpha 500,10,100,1e5");
    assert_near(session_number(*state, "points/0/test"), 0.3772375677298047, 1e-10);
    assert_near(session_number(*state, "points/1/train"), DIABETES_TRAIN_R2, 1e-10);
    assert_near(session_number(*state, "points/1/test"), DIABETES_TEST_R2, 1e-10);
    assert_near(session_number(*state, "best"), 10, 0);
    assert_near(session_number(*state, "one_se"), 100, 0);
    assert_non_null(strstr(session_text(*state), "best, current"));

    session_run(*state, "curve scale");
    assert_string_equal(session_string(*state, "points/1/value"), "minmax");
    session_run(*state, "features all; curve degree 1,30");
    assert_true(isnan(session_number(*state, "points/1/test")) &&
                session_noted(*state, "degree=30 failed"));
    session_refuses(*state, "curve alpah", "did you mean 'alpha'");
    session_run(*state, "model knn; curve n_neighbors 1,5,400");
    assert_true(session_number(*state, "points/1/test") > 0);
    assert_true(session_noted(*state, "n_neighbors=400 failed"));
    session_refuses(*state, "model baseline; curve", "no complexity parameter");
}

static void the_usual_curve_spans_both_faults_and_follows_the_settings(void **state)
{
    session_run(*state, "generate sine n=300; model tree max_depth=2; curve");
    assert_string_equal(session_string(*state, "parameter"), "max_depth");
    assert_in_range(session_number(*state, "best"), 3, count_of(*state, "points") - 3);
    const double before = session_number(*state, "points/5/test");
    session_run(*state, "set max_depth=4; curve");
    assert_near(session_number(*state, "points/5/test"), before, 0);
    session_run(*state, "set min_samples_leaf=9; curve");
    assert_true(session_number(*state, "points/5/test") != before);
}

static void one_candidate_drops_rows_for_all(void **state)
{
    session_run(*state, "load sample:penguins; model tree impute=drop; kfold");
    const double complete = session_number(*state, "metrics/accuracy/test");
    session_run(*state, "model tree; curve impute median,drop");
    assert_near(session_number(*state, "points/0/test"), complete, 0);
}

static void learning_says_whether_rows_would_help(void **state)
{
    session_run(*state, "learning 0.5,1");
    assert_near(session_number(*state, "points/0/rows"), 177, 0);
    assert_near(session_number(*state, "points/1/test"), DIABETES_TEST_R2, 1e-10);
    assert_string_equal(session_string(*state, "more_rows"), "no");
    session_run(*state, "generate friedman n=1500; model forest n_estimators=20; learning");
    assert_string_equal(session_string(*state, "more_rows"), "yes");
    session_refuses(*state, "learning 100", "fraction");
}

/* A line through x^2 + x leaves the variance of x^2, and a right model varies by terms / n. */
static void biasvar_agrees_with_theory(void **state)
{
    session_run(*state,
                "generate quadratic n=100 noise=1; model linear; biasvar degree 1,2 rounds=100");
    assert_near(session_number(*state, "points/0/bias2"), 7.2, 0.5);
    assert_near(session_number(*state, "points/1/bias2"), 0, 0.002);
    assert_near(session_number(*state, "points/1/variance"), 0.03, 0.008);
    assert_near(session_number(*state, "points/1/noise"), 1, 0);

    session_run(*state, "derive square = x^2; biasvar degree 1 rounds=100");
    assert_near(session_number(*state, "points/0/error"), 1.03, 0.01);

    session_run(*state, "filter x < 5; biasvar degree 1 rounds=200");
    assert_near(session_number(*state, "points/0/variance"), 0.03, 0.012);
    assert_near(session_number(*state, "points/0/variance") +
                    session_number(*state, "points/0/bias2_noise"),
                session_number(*state, "points/0/error"), 1e-12);

    session_run(*state, "load sample:penguins; model tree; biasvar max_depth 1,4 rounds=20");
    assert_true(session_number(*state, "points/0/bias2_noise") >
                3 * session_number(*state, "points/1/bias2_noise"));
}

static void compare_tests_pairs_and_keeps_every_row(void **state)
{
    session_run(*state, "compare (ridge alpha=500) logistic (ridge alpha=10)");
    assert_int_equal(count_of(*state, "models"), 4);
    assert_string_equal(session_string(*state, "models/0/spec"), "ridge alpha=10");
    assert_near(session_number(*state, "models/0/test"), DIABETES_TEST_R2, 1e-10);
    assert_string_equal(session_string(*state, "models/1/standing"), "worse");
    assert_string_equal(session_string(*state, "models/baseline/standing"), "worse");
    assert_non_null(strstr(session_string(*state, "models/logistic/reason"), "classes"));

    session_run(*state, "scheme holdout; compare linear ridge");
    assert_non_null(strstr(session_text(*state), "no detectable difference"));
    assert_true(session_number(*state, "models/baseline/p") < 0.05);
    session_refuses(*state, "compare rigde", "ridge");
}

/* At their defaults these three fit the training rows all but perfectly, and new ones badly. */
static void compare_enters_each_kind_with_its_cure(void **state)
{
    static const char *const kinds[] = {"tree", "boost", "mlp"};
    session_run(*state, "compare");
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        char *train = text_format("models/%s/train", kinds[k]);
        char *expect = text_format("models/%s/expect", kinds[k]);
        assert_true(session_number(*state, train) < 0.85);
        assert_true(session_number(*state, expect) > 0.25);
        free(expect);
        free(train);
    }
    session_run(*state, "compare tree");
    assert_near(session_number(*state, "models/tree/train"), 1, 1e-9);
}

typedef struct {
    Job job;
    size_t partials;
    Report *last;
} Watcher;

static void stop_at_second_row(void *self, Report *partial)
{
    Watcher *watcher = self;
    if (++watcher->partials == 2) {
        const Grid *grid = report_find_grid(partial, "models");
        assert_string_equal(grid_find_cell(grid, "forest", "standing")->text, "pending");
        job_cancel(&watcher->job);
    }
}

static bool keep_last(void *self, Report *report, Error *error)
{
    ((Watcher *)self)->last = report_retain(report);
    return true;
}

static void a_stopped_comparison_shows_its_finished_rows(void **state)
{
    Watcher watcher = {0};
    const Host host = {.self = &watcher, .on_report = keep_last, .on_partial = stop_at_second_row};
    assert_int_equal(
        workspace_run(session_workspace(*state), "compare forest ridge", NULL, &host, &watcher.job),
        ERROR_CANCELLED);
    const Grid *grid = report_find_grid(watcher.last, "models");
    assert_string_equal(grid_find_cell(grid, "ridge", "standing")->text, "best");
    assert_string_equal(grid_find_cell(grid, "forest", "standing")->text, "stopped");
    assert_string_equal(grid->actions.items[0], "model ridge");
    report_release(watcher.last);
}

static void a_sweep_may_be_written_as_for_tune(void **state)
{
    session_run(*state, "curve; curve alpha=2,7");
    assert_int_equal(json_array_size(session_json(*state, "points")), 2);
    assert_near(session_number(*state, "points/1/value"), 7, 0);
    session_run(*state, "curve alpha=1..10:3");
    assert_near(session_number(*state, "points/1/value"), sqrt(10), 1e-10);
    assert_null(strstr(session_text(*state), "3.16227"));
    session_run(*state, "biasvar ROUNDS=5 degree=1,2");
    assert_string_equal(session_string(*state, "parameter"), "degree");
    session_refuses(*state, "curve alpha 1,2 degree=2", "one parameter");
    session_refuses(*state, "curve alpah=1,2", "did you mean 'alpha'");
}

/* The reference chooses by the squared error of all held-out rows together. */
static void tune_matches_a_nested_grid_search(void **state)
{
    session_run(*state, "tune alpha=1,3,5,8,12,20");
    assert_near(session_number(*state, "best/alpha"), 12, 0);
    assert_near(session_number(*state, "score"), 0.4640755445682359, 1e-10);
    assert_near(session_number(*state, "nested"), 0.46406995941437, 1e-10);
    session_run(*state, "tune alpha=10,100,500 rule=1se; model");
    assert_string_equal(session_string(*state, "spec"), "ridge alpha=100");

    session_run(*state, "tune alpha=1..100:50 degree=1,2 random=7");
    assert_int_equal(count_of(*state, "candidates"), 7);
    session_refuses(*state, "tune alpha=1..9:999 jitter=0.1..1:999", "random=N");
    session_refuses(*state, "tune alpha=1 alpha=2", "twice");
    session_refuses(*state, "model baseline; tune", "name some");
}

static void tune_works_under_every_scheme(void **state)
{
    static const char *const schemes[] = {"holdout",          "loo",
                                          "bootstrap 20",     "kfold 3 time=age",
                                          "kfold column=sex", "holdout column=sex test=2"};
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        session_run(*state, "scheme %s; tune", schemes[i]);
        assert_near(session_number(*state, "nested"), 0.4, 0.2);
    }
}

/* Rows of a group are near copies with a random target, which only a leak could predict: a deep
 * tree would win if inner splits parted them. */
static void inner_searches_keep_groups_together(void **state)
{
    Text csv = {0};
    text_add(&csv, "g,x,y\n");
    for (int row = 0; row < 240; row++) {
        const int group = row % 60;
        text_add(&csv, "%d,%d.0%d,%d\n", group, group, row / 60, group * group * 37 % 101);
    }
    session_run(*state, "load %s; features x; model tree; scheme kfold group=g",
                session_file(*state, "groups.csv", csv.chars));
    text_free(&csv);
    session_run(*state, "tune max_depth=1,20");
    assert_near(session_number(*state, "best/max_depth"), 1, 0);
    assert_near(session_number(*state, "nested"), session_number(*state, "score"), 1e-12);
}

static void importance_finds_the_columns_that_matter(void **state)
{
    session_run(*state, "generate friedman n=400; model forest n_estimators=20; importance");
    assert_string_equal(session_string(*state, "features/0/name"), "x4");
    assert_near(session_number(*state, "features/x9/value"), 0, 0.02);
    session_run(*state, "importance method=impurity");
    assert_string_equal(session_string(*state, "features/0/name"), "x4");

    /* Shuffling a term of a right linear model adds twice its variance: 2 * 100 / 12 for x4. */
    session_run(*state, "model linear; option metric=mse; scheme loo; importance");
    assert_near(session_number(*state, "features/x4/value"), 16.7, 3);
    session_refuses(*state, "importance method=impurity", "permutation");
}

static void diagnose_gives_each_verdict(void **state)
{
    static const char *const cases[][2] = {
        {"generate sine n=12; model linear", "inconclusive"},
        {"generate quadratic n=100; derive t = x; set degree=2; scheme kfold 3 time=t",
         "inconclusive"},
        {"generate sine n=200 noise=1000; model tree", "no-signal"},
        {"generate quadratic n=100; model linear degree=2", "balanced"},
        {"generate quadratic n=100; model ridge", "underfit"},
        {"generate sine n=40; model linear degree=15", "overfit"},
        {"generate sine n=300; model tree; scheme holdout", "overfit"},
        {"generate sine n=300; model tree max_depth=1", "underfit"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        session_run(*state, "scheme kfold; %s; diagnose", cases[i][0]);
        assert_string_equal(session_string(*state, "verdict"), cases[i][1]);
    }
    assert_true(session_number(*state, "ci/0") > 0 &&
                session_number(*state, "ci/0") < session_number(*state, "gain"));
    session_run(*state, "%s; diagnose", session_string(*state, "remedy"));
    assert_string_equal(session_string(*state, "verdict"), "balanced");
}

/* 60 columns have 1,890 products of degree 2, which is past the usual range. */
static void a_table_too_wide_for_products_is_still_tried_for_curves(void **state)
{
    enum { COLUMNS = 60, ROWS = 900 };
    Rng rng = {1};
    Text csv = {0};
    for (int column = 0; column < COLUMNS; column++) {
        text_add(&csv, "x%d,", column);
    }
    text_add(&csv, "curved,straight\n");
    for (int row = 0; row < ROWS; row++) {
        int cells[COLUMNS + 1]; /* the last is noise */
        for (int column = 0; column <= COLUMNS; column++) {
            cells[column] = (int)rng_below(&rng, 201) - 100;
        }
        for (int column = 0; column < COLUMNS; column++) {
            text_add(&csv, "%d,", cells[column]);
        }
        const int straight = 5 * cells[1] + cells[COLUMNS];
        text_add(&csv, "%d,%d\n", straight + cells[0] * cells[0] / 20, straight);
    }
    session_run(*state, "load %s", session_file(*state, "wide.csv", csv.chars));
    text_free(&csv);
    session_run(*state, "target curved; features x*");
    for (const char *const *model = PARAM_WORDS("linear", "ridge"); *model; model++) {
        session_run(*state, "model %s; diagnose", *model);
        assert_string_equal(session_string(*state, "verdict"), "underfit");
        assert_string_equal(session_string(*state, "remedy"), "set degree=2 interactions=no");
    }

    session_run(*state, "target straight; features x*; model linear");
    for (const char *const *command = PARAM_WORDS("diagnose", "curve", "tune"); *command;
         command++) {
        session_run(*state, "%s", *command);
        assert_true(session_noted(*state, "degree=2 (1,890 columns)"));
    }
    assert_near(session_number(*state, "nested"), session_number(*state, "score"), 1e-12);
    session_run(*state, "features x0 x1; diagnose");
    assert_false(session_noted(*state, "degree="));
}

static void a_tall_table_is_tried_at_degree_2(void **state)
{
    session_run(*state, "generate sparse n=250000; features -x2? -x30; model linear; "
                        "scheme holdout 0.9; curve");
    assert_near(session_number(*state, "points/1/value"), 2, 0);
}

static void a_reliable_but_tiny_gain_does_not_call_for_more_rows(void **state)
{
    session_run(*state,
                "generate sparse n=30000; model linear; scheme kfold repeats=5; learning 0.5,1");
    assert_true(session_number(*state, "points/1/test") > session_number(*state, "points/0/test"));
    assert_string_equal(session_string(*state, "more_rows"), "no");
    session_run(*state, "diagnose");
    assert_int_equal(count_of(*state, "findings"), 0);
}

static void importance_names_no_leader_among_noise(void **state)
{
    session_run(*state, "importance");
    assert_non_null(strstr(session_text(*state), "relies most on"));
    session_run(*state, "generate sparse n=200; features x2?; model ridge; importance");
    assert_true(text_starts_with(session_text(*state), "No feature stands out"));
}

static void a_signal_that_accuracy_misses_is_found(void **state)
{
    session_run(*state, "derive ill = progression > 200; target ill; features ldl cholesterol age; "
                        "model logistic; diagnose");
    assert_string_equal(session_string(*state, "verdict"), "balanced");
}

static void a_close_call_does_not_reassure(void **state)
{
    session_run(*state, "load sample:diabetes; model knn n_neighbors=5; diagnose");
    assert_string_equal(session_string(*state, "verdict"), "balanced");
    assert_true(json_is_null(session_json(*state, "remedy")));
    assert_true(
        text_starts_with(session_text(*state), "Balanced, but in doubt: `set n_neighbors="));
}

static void a_curve_says_why_it_has_no_current_mark(void **state)
{
    session_run(*state, "load sample:diabetes; model lasso; curve");
    assert_non_null(strstr(session_text(*state), "current alpha=auto"));
    session_run(*state, "set alpha=1; curve");
    assert_null(strstr(session_text(*state), "current alpha="));
}

static void has_finding(Session *session, const char *commands, const char *name,
                        const char *fragment)
{
    char path[64];
    session_run(session, "%s; diagnose", commands);
    (void)snprintf(path, sizeof path, "findings/%s/text", name);
    assert_non_null(strstr(session_string(session, path), fragment));
}

static void diagnose_finds_what_misleads(void **state)
{
    session_run(*state, "diagnose");
    assert_int_equal(count_of(*state, "findings"), 0);
    has_finding(*state, "model tree; features all", "collinear", "ldl");
    has_finding(*state, "derive rest = progression - 9 * bmi; features +rest", "leak",
                "bmi and rest together");
    has_finding(*state, "derive logged = log(progression); features +logged", "leak",
                "features -logged");
    has_finding(*state,
                "features sex; derive ill = progression > 280; target ill; option metric=accuracy",
                "imbalance", "balanced_accuracy");
    session_run(*state, "option metric=auto; diagnose");
    assert_int_equal(count_of(*state, "findings"),
                     0); /* rows that agree in one feature are no copies */
    has_finding(*state, "features +progression", "leak", "progression gives ill");
    has_finding(*state, "generate sparse n=25; model ridge", "wide", "30 features on 25 rows");
    has_finding(*state, "generate friedman n=400; model forest n_estimators=10", "more-data",
                "more rows would help");

    Text csv = {0};
    text_add(&csv, "day,x,y\n");
    for (int row = 0; row < 56; row++) {
        text_add(&csv, "2020-%02d-%02d,%d,%d\n", row / 28 + 1, row % 28 + 1, row * 7 % 11,
                 row + row * 5 % 7);
    }
    session_run(*state, "load %s", session_file(*state, "days.csv", csv.chars));
    text_free(&csv);
    has_finding(*state, "model tree; structure none", "time", "ignore day");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DIABETES_TEST(a_curve_is_kfold_at_each_value),
        DIABETES_TEST(the_usual_curve_spans_both_faults_and_follows_the_settings),
        DIABETES_TEST(one_candidate_drops_rows_for_all),
        DIABETES_TEST(learning_says_whether_rows_would_help),
        DIABETES_TEST(biasvar_agrees_with_theory),
        DIABETES_TEST(compare_tests_pairs_and_keeps_every_row),
        DIABETES_TEST(compare_enters_each_kind_with_its_cure),
        DIABETES_TEST(a_stopped_comparison_shows_its_finished_rows),
        DIABETES_TEST(a_sweep_may_be_written_as_for_tune),
        DIABETES_TEST(tune_matches_a_nested_grid_search),
        DIABETES_TEST(tune_works_under_every_scheme),
        DIABETES_TEST(inner_searches_keep_groups_together),
        DIABETES_TEST(importance_finds_the_columns_that_matter),
        DIABETES_TEST(diagnose_gives_each_verdict),
        DIABETES_TEST(a_table_too_wide_for_products_is_still_tried_for_curves),
        DIABETES_TEST(a_tall_table_is_tried_at_degree_2),
        DIABETES_TEST(a_reliable_but_tiny_gain_does_not_call_for_more_rows),
        DIABETES_TEST(importance_names_no_leader_among_noise),
        DIABETES_TEST(a_signal_that_accuracy_misses_is_found),
        DIABETES_TEST(a_close_call_does_not_reassure),
        DIABETES_TEST(a_curve_says_why_it_has_no_current_mark),
        DIABETES_TEST(diagnose_finds_what_misleads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
