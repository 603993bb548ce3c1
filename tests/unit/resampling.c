/* fit, the schemes, runs and the seal, through commands. */
#include "support/diabetes.h"

#include <math.h>
#include <string.h>

static void kfold_matches_scikit_learn(void **state)
{
    session_run(*state, "kfold");
    assert_near(session_number(*state, "rows"), 442, 0);
    assert_near(session_number(*state, "metrics/r2/train"), DIABETES_TRAIN_R2, 1e-10);
    assert_near(session_number(*state, "metrics/r2/test"), DIABETES_TEST_R2, 1e-10);
    assert_near(session_number(*state, "metrics/r2/sd"), 0.09136787673201267, 1e-10);
    assert_true(json_is_false(session_json(*state, "metrics/r2/pooled")));
    assert_true(isnan(session_number(*state, "metrics/r2/novel")));
    assert_int_equal(json_array_size(session_json(*state, "metrics/mae/splits")), 5);

    session_run(*state, "option metric=mae; kfold");
    assert_true(strstr(session_text(*state), "\nmae") < strstr(session_text(*state), "\nr2"));
}

static void bootstrap_matches_efron_and_tibshirani(void **state)
{
    session_run(*state, "bootstrap 30");
    assert_near(session_number(*state, "metrics/mae/train"), 45.91560702487678, 1e-8);
    assert_near(session_number(*state, "metrics/mae/test"), 46.00825584292193, 1e-8);
    assert_near(session_number(*state, "metrics/mae/b632"), 45.97416107788132, 1e-8);
    assert_near(session_number(*state, "metrics/mae/b632plus"), 45.97422694981986, 1e-8);
    assert_near(session_number(*state, "coefficients/bmi/ci/0"), 5.473477655162536, 1e-8);
    assert_near(session_number(*state, "coefficients/bmi/ci/1"), 8.097003717750436, 1e-8);
    assert_true(isnan(session_number(*state, "metrics/r2/b632plus")));
}

/* A model that memorises coin flips has a chance error of 1/2, which .632 alone hides. */
static void the_plus_corrects_a_memoriser(void **state)
{
    session_run(*state,
                "generate sine n=300 noise=1000; derive coin = y > 0; target coin; features x");
    session_run(*state, "model tree; bootstrap 40");
    assert_near(session_number(*state, "metrics/accuracy/b632"), 0.684, 0.04);
    assert_near(session_number(*state, "metrics/accuracy/b632plus"), 0.53, 0.06);
    assert_non_null(strstr(session_text(*state), "not reliably better than the baseline"));
}

static void one_row_tests_are_pooled(void **state)
{
    session_run(*state, "model linear; loo");
    assert_near(session_number(*state, "metrics/r2/test"), 0.4705526567867091, 1e-10);
    assert_true(json_is_true(session_json(*state, "metrics/mse/pooled")));
    assert_true(isnan(session_number(*state, "metrics/r2/sd")));
    session_run(*state, "generate sine n=20000; loo");
    assert_true(session_noted(*state, "fit to all rows"));
}

static void a_metric_that_a_split_lacks_is_pooled(void **state)
{
    session_run(*state, "derive rare = progression > 338; target rare; model logistic; kfold");
    assert_true(json_is_true(session_json(*state, "metrics/auc/pooled")));
    assert_true(json_is_false(session_json(*state, "metrics/accuracy/pooled")));
    assert_true(session_number(*state, "metrics/auc/test") > 0.7);
    assert_true(session_number(*state, "metrics/auc/expect") > 0.7);
    assert_near(session_number(*state, "metrics/auc/baseline"), 0.5, 0);
}

/* Against the textbook interval of a mean. */
static void one_holdout_has_an_interval_of_the_right_width(void **state)
{
    for (int rows = 4000; rows <= 100000; rows *= 25) {
        session_run(*state, "generate quadratic n=%d noise=1; model linear degree=2; holdout",
                    rows);
        const double width =
            session_number(*state, "metrics/mse/ci/1") - session_number(*state, "metrics/mse/ci/0");
        assert_near(width / (2 * 1.96 * sqrt(2 / (rows / 4.0))), 1, 0.2);
    }
}

/* The errors are +1 or +3 for 500 rows at a time. Those 10 runs are all the evidence there is. */
static void a_holdout_by_time_allows_for_errors_that_persist(void **state)
{
    enum { RUN = 500 };
    Text csv = {0};
    text_add(&csv, "day,x,y\n");
    for (int row = 0; row < 40 * RUN; row++) {
        const int day = row * 37 % (40 * RUN);
        text_add(&csv, "%d,%d,%d\n", day, row % 7, day < 30 * RUN ? 0 : 1 + 2 * (day / RUN % 2));
    }
    session_run(*state, "load %s; model baseline; holdout time=day",
                session_file(*state, "runs.csv", csv.chars));
    text_free(&csv);
    const double half = 2.262 * sqrt(1.0 / 9); /* t(9) times the standard error of the runs */
    assert_near(session_number(*state, "metrics/mae/expect"), 2, 1e-12);
    assert_true(session_number(*state, "metrics/mae/ci/0") < 2 - half);
    assert_true(session_number(*state, "metrics/mae/ci/1") > 2 + half);
}

/* Two held-out positives that rank in the top third are no proof: noise does it one time in nine.
 */
static void a_few_positives_give_a_wide_interval(void **state)
{
    Text csv = {0};
    text_add(&csv, "side,x,y\n");
    for (int row = 0; row < 200; row++) {
        text_add(&csv, "%s,%d,%d\n", row < 100 ? "old" : "new", row % 100,
                 row % 100 == 70 || row % 100 == 85);
    }
    session_run(*state, "load %s; option metric=auc; holdout column=side train=old test=new",
                session_file(*state, "rare.csv", csv.chars));
    text_free(&csv);
    assert_true(session_number(*state, "metrics/auc/test") > 0.75);
    assert_true(session_number(*state, "metrics/auc/ci/0") < 0.5);
    assert_true(session_number(*state, "metrics/accuracy/ci/0") > 0.9);
    session_run(*state, "compare logistic");
    assert_true(session_number(*state, "models/baseline/p") > 0.05);
}

static void the_shortcut_to_leave_one_out_gives_precision_no_sd(void **state)
{
    session_run(*state, "generate moons n=2000; model knn; loo");
    assert_true(session_noted(*state, "fit to all rows"));
    assert_true(isnan(session_number(*state, "metrics/precision/sd")));
    assert_true(session_number(*state, "metrics/accuracy/sd") > 0);
}

static void duplicates_get_a_score_without_them(void **state)
{
    Text csv = {0};
    text_add(&csv, "x,y\n");
    for (int row = 0; row < 120; row++) {
        text_add(&csv, "%d.5,%d\n", row % 60, row % 60 * (row % 60) * 37 % 101);
    }
    session_run(*state, "load %s; structure none; model tree; kfold",
                session_file(*state, "twice.csv", csv.chars));
    text_free(&csv);
    assert_true(session_number(*state, "metrics/mae/novel") >
                3 * session_number(*state, "metrics/mae/test"));
    assert_true(session_noted(*state, "structure duplicates"));
    session_run(*state, "kfold group=duplicates");
    assert_true(session_number(*state, "metrics/r2/test") < 0);
    assert_true(isnan(session_number(*state, "metrics/r2/novel")));
}

static void fit_scores_the_training_rows_and_the_bags(void **state)
{
    session_run(*state, "model forest n_estimators=30; fit");
    assert_near(session_number(*state, "metrics/r2/train"), 0.9, 0.05);
    assert_near(session_number(*state, "metrics/r2/oob"), 0.37, 0.1);
}

static void schemes_read_back_and_bad_ones_are_refused(void **state)
{
    static const char *const schemes[] = {"kfold 10 repeats=2 seed=4 stratify=no", "loo",
                                          "bootstrap 50 group=age", "holdout 0.3 time=age gap=2",
                                          "holdout column=sex train=1 test=2"};
    static const char *const refused[][2] = {
        {"kfold 1", "from 2"},
        {"holdout 20", "1"},
        {"kfold gap=3", "add `time="},
        {"kfold group=age time=bmi", "only one"},
        {"kfold shuffle=no repeats=2", "the same each time"},
        {"kfold 3 column=sex", "leave the number out"},
        {"kfold group=progression", "is the target"},
        {"kfold group=sex", "2 groups"},
        {"holdout column=sex", "train=LEVEL"},
        {"holdout column=sex test=3", "1, 2"},
        {"scheme loo seed=1", "loo takes no seed="},
        {"scheme kflod", "kfold"},
    };
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        session_run(*state, "structure none; scheme %s; scheme", schemes[i]);
        assert_string_equal(session_string(*state, "scheme"), schemes[i]);
    }
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        session_refuses(*state, refused[i][0], refused[i][1]);
    }
}

static bool keep_error(void *self, Report *report, Error *error)
{
    *(Error *)self = report->error;
    return true;
}

static void a_live_refresh_does_not_start_a_long_job(void **state)
{
    static const char *const commands[] = {"fit",   "kfold", "bootstrap",
                                           "curve", "tune",  "diagnose"};
    session_run(*state, "generate friedman n=20000; model forest n_estimators=10000");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        Error error = {0};
        const Host host = {.self = &error, .on_report = keep_error, .unattended = true};
        assert_int_equal(
            workspace_run(session_workspace(*state), commands[i], NULL, &host, &(Job){0}),
            ERROR_FAILED);
        assert_non_null(strstr(error.message, "would take about"));
        assert_non_null(strstr(error.message, commands[i]));
    }
}

static void use_goes_back_to_a_run(void **state)
{
    session_refuses(*state, "use 1", "no runs yet");
    session_run(
        *state,
        "kfold; derive old = age > 50; features all; model tree; option seed=5; holdout; runs");
    assert_near(session_number(*state, "runs/0/test"), DIABETES_TEST_R2, 1e-10);
    assert_string_equal(session_string(*state, "runs/1/model"), "tree");
    session_refuses(*state, "use 3", "2");
    session_run(*state, "use 1; describe old; kfold");
    assert_near(session_number(*state, "metrics/r2/test"), DIABETES_TEST_R2, 1e-10);
    session_run(*state, "load sample:penguins; use 1; kfold");
    assert_near(session_number(*state, "metrics/r2/test"), DIABETES_TEST_R2, 1e-10);
}

static void a_run_of_a_saved_model_shows_that_model(void **state)
{
    const char *file = session_file(*state, "ridge.model", NULL);
    session_run(*state, "save model %s; model tree; features all", file);
    session_run(*state, "predict sample:diabetes model=%s out=%s; runs", file,
                session_file(*state, "out.csv", NULL));
    assert_string_equal(session_string(*state, "runs/0/model"), "ridge alpha=10");
    assert_near(session_number(*state, "runs/0/features"), 3, 0);
    session_refuses(*state, "use 1", "saved model");
}

static void final_scores_the_sealed_rows_and_counts_looks(void **state)
{
    session_refuses(*state, "final", "seal");
    session_run(*state, "kfold; seal 0.2");
    assert_true(session_noted(*state, "1 earlier run"));
    session_refuses(*state, "seal", "already");
    session_run(*state, "final");
    assert_near(session_number(*state, "metrics/r2/test"), 0.336296653078457, 1e-10);
    assert_near(session_number(*state, "looks"), 1, 0);
    session_run(*state, "undo; seal 0.2 seed=1; final");
    assert_near(session_number(*state, "looks"), 2, 0);
    session_run(*state, "use 1; kfold");
    assert_near(session_number(*state, "rows"), 353, 0);
    session_run(*state, "seal off; kfold");
    assert_near(session_number(*state, "rows"), 442, 0);
}

static void the_target_never_decides_the_splits(void **state)
{
    session_run(*state, "scheme kfold 3 GROUP=age; target age");
    assert_true(session_noted(*state, "the structure is `auto` again"));
    session_run(*state, "scheme");
    assert_string_equal(session_string(*state, "scheme"), "kfold 3");
    session_refuses(*state, "kfold time=age", "is the target");
}

static void a_new_table_says_which_settings_it_ends(void **state)
{
    session_run(*state, "scheme kfold group=age; generate moons");
    assert_true(session_noted(*state, "the structure is `auto` again"));
    assert_true(session_noted(*state, "the model is now logistic"));
    session_run(*state, "generate sine");
    assert_int_equal(json_array_size(session_json(*state, "notes")), 0);
}

static void the_seal_follows_the_scheme_into_a_script(void **state)
{
    const char *script = session_file(*state, "again.fsc", NULL);
    session_run(*state, "scheme kfold group=age; seal 0.3; final");
    assert_false(session_noted(*state, "share a group"));
    const double score = session_number(*state, "metrics/r2/test");
    session_run(*state, "save script %s", script);
    Session *again = session_new();
    session_run(again, "source %s; final", script);
    assert_near(session_number(again, "metrics/r2/test"), score, 0);
    session_free(again);

    session_run(*state, "final");
    const double sealed = session_number(*state, "rows");
    session_run(*state, "scheme kfold group=bmi; final");
    assert_true(session_noted(*state, "share a group"));
    assert_true(session_number(*state, "rows") < sealed / 2);
    session_refuses(*state, "structure group=sex; final", "`seal` again");
}

static void a_perfect_score_on_real_data_is_questioned(void **state)
{
    Session *session = *state;
    session_run(session, "kfold");
    assert_null(strstr(session_text(session), "perfect score"));
    session_run(session, "model linear; derive copy = progression; features +copy; kfold");
    assert_non_null(strstr(session_text(session), "perfect score"));
    session_run(session, "generate sparse noise=0; kfold");
    assert_null(strstr(session_text(session), "perfect score"));
}

/* Against the first level, which has one row, every other has a huge coefficient. */
static void fit_lists_first_the_terms_that_matter(void **state)
{
    Session *session = *state;
    Text table = {0};
    text_add(&table, "town,size,price\na,1,-1000\n");
    for (int i = 0; i < 300; i++) {
        text_add(&table, "t%d,%d,%d\n", i % 25, i % 7, 20 * (i % 7) + i % 3);
    }
    session_run(session, "load %s; fit", session_file(session, "towns.csv", table.chars));
    text_free(&table);
    const char *text = session_text(session);
    assert_true(strstr(text, "(intercept)") < strstr(text, "\nsize"));
    assert_true(strstr(text, "\nsize") < strstr(text, "\ntown="));
    assert_string_equal(session_string(session, "coefficients/1/name"), "town=a");
}

static void leave_one_out_ranks_within_folds(void **state)
{
    session_run(*state, "generate moons n=150 noise=0.3; model logistic C=1e-4; kfold 10");
    const double by_folds = session_number(*state, "metrics/auc/expect");
    session_run(*state, "loo");
    assert_true(session_number(*state, "metrics/auc/test") < by_folds - 0.1);
    assert_near(session_number(*state, "metrics/auc/expect"), by_folds, 1e-12);
    assert_near(session_number(*state, "metrics/auc/baseline"), 0.5, 0);
    assert_near(session_number(*state, "metrics/ks/baseline"), 0, 0);

    session_run(*state, "generate friedman n=100; derive coin = x9 > 0.5; target coin; features x1 "
                        "x2; model logistic; option metric=auc; loo");
    assert_non_null(strstr(session_text(*state), "not reliably better than the baseline"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DIABETES_TEST(kfold_matches_scikit_learn),
        DIABETES_TEST(leave_one_out_ranks_within_folds),
        DIABETES_TEST(bootstrap_matches_efron_and_tibshirani),
        DIABETES_TEST(the_plus_corrects_a_memoriser),
        DIABETES_TEST(one_row_tests_are_pooled),
        DIABETES_TEST(a_metric_that_a_split_lacks_is_pooled),
        DIABETES_TEST(one_holdout_has_an_interval_of_the_right_width),
        DIABETES_TEST(a_holdout_by_time_allows_for_errors_that_persist),
        DIABETES_TEST(a_few_positives_give_a_wide_interval),
        DIABETES_TEST(the_shortcut_to_leave_one_out_gives_precision_no_sd),
        DIABETES_TEST(duplicates_get_a_score_without_them),
        DIABETES_TEST(fit_scores_the_training_rows_and_the_bags),
        DIABETES_TEST(schemes_read_back_and_bad_ones_are_refused),
        DIABETES_TEST(a_live_refresh_does_not_start_a_long_job),
        DIABETES_TEST(a_perfect_score_on_real_data_is_questioned),
        DIABETES_TEST(fit_lists_first_the_terms_that_matter),
        DIABETES_TEST(use_goes_back_to_a_run),
        DIABETES_TEST(a_run_of_a_saved_model_shows_that_model),
        DIABETES_TEST(final_scores_the_sealed_rows_and_counts_looks),
        DIABETES_TEST(the_target_never_decides_the_splits),
        DIABETES_TEST(a_new_table_says_which_settings_it_ends),
        DIABETES_TEST(the_seal_follows_the_scheme_into_a_script),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
