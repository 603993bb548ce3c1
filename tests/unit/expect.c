/* `expect`, its interval, and what it allows for. tests/bench/calibrate.py measures the rates. */
#include "eval/optimism.h"
#include "support/diabetes.h"
#include "support/drawn.h"

#include <math.h>
#include <string.h>

/* From scikit-learn's cross_val_predict, against each fold's training mean. */
static void it_is_the_score_of_all_held_out_rows_together(void **state)
{
    session_run(*state, "kfold");
    assert_near(session_number(*state, "metrics/r2/expect"), 0.4723661646027405, 1e-10);
    assert_near(session_number(*state, "metrics/rmse/expect"), 55.9432222191193, 1e-8);
    assert_near(session_number(*state, "metrics/mae/expect"), 46.22821073775647, 1e-8);
    assert_near(session_number(*state, "metrics/medae/expect"), 39.58476041523352, 1e-8);
    assert_near(session_number(*state, "metrics/mae/baseline"), 65.76694116821469, 1e-8);
    assert_near(session_number(*state, "metrics/r2/baseline"), 0, 0);
    const double high = session_number(*state, "metrics/rmse/ci/1");
    assert_near(session_number(*state, "metrics/mse/ci/1"), high * high, 0.1);
    session_run(*state, "curve alpha 10,1e4");
    assert_near(session_number(*state, "points/0/expect"), 0.4723661646027405, 1e-10);
}

static void the_shortcut_to_leave_one_out_agrees_with_refitting(void **state)
{
    session_run(*state, "loo");
    assert_true(session_noted(*state, "fit to all rows"));
    const double expect = session_number(*state, "metrics/r2/expect");
    session_run(*state, "kfold 442");
    assert_near(session_number(*state, "metrics/r2/expect"), expect, 1e-10);
}

static void a_perfect_score_on_few_rows_gets_wilsons_interval(void **state)
{
    session_run(*state, "load sample:penguins; seal; final");
    assert_near(session_number(*state, "metrics/accuracy/expect"), 1, 0);
    assert_near(session_number(*state, "metrics/accuracy/ci/0"), 69 / (69 + 1.96 * 1.96), 0.004);
    assert_true(session_number(*state, "metrics/auc/ci/0") < 0.99);
}

/* Many candidates are told apart on some of the rows, and their spread scaled to all of them. */
static void a_long_curve_has_the_intervals_of_kfold(void **state)
{
    session_run(*state, "generate friedman n=60000; model ridge alpha=1; kfold");
    const double low = session_number(*state, "metrics/r2/ci/0");
    const double expect = session_number(*state, "metrics/r2/expect");
    session_run(*state, "curve alpha 1..1000:60");
    assert_near(session_number(*state, "points/0/expect"), expect, 1e-9);
    assert_near((expect - session_number(*state, "points/0/ci/0")) / (expect - low), 1, 0.2);
}

static void write_coins(Text *csv, int row, Rng *rng)
{
    add_normals(csv, 12, rng);
    text_add(csv, "%d", row % 2);
}

static void load_coins(Session *session, uint64_t seed)
{
    load_drawn(session, "a,b,c,d,e,f,g,h,i,j,k,l,y", 80, seed, write_coins);
}

static void the_winner_of_a_search_by_hand_gets_no_credit_for_luck(void **state)
{
    enum { TABLES = 30 };
    double test = 0, expect = 0, auc = 0;
    for (uint64_t seed = 0; seed < TABLES; seed++) {
        load_coins(*state, seed);
        int best = 0;
        double highest = 0;
        for (int name = 'a'; name <= 'l'; name++) {
            session_run(*state, "features %c; kfold", name);
            best = session_number(*state, "metrics/accuracy/test") > highest ? name : best;
            highest = fmax(highest, session_number(*state, "metrics/accuracy/test"));
        }
        session_run(*state, "features %c; kfold", best);
        assert_near(session_number(*state, "metrics/accuracy/test"), highest, 0);
        test += highest / TABLES;
        expect += session_number(*state, "metrics/accuracy/expect") / TABLES;
        auc += (session_number(*state, "metrics/auc/test") -
                session_number(*state, "metrics/auc/expect")) /
               TABLES;
    }
    assert_true(test > 0.57);
    assert_near(expect, 0.5, 0.04);
    assert_true(auc > 0.03);
}

static void a_clear_winner_keeps_its_score(void **state)
{
    session_run(*state, "kfold; model tree; kfold; model ridge alpha=10; kfold");
    assert_near(session_number(*state, "metrics/r2/expect"), 0.4723661646027405, 1e-10);
    assert_near(session_number(*state, "searched"), 0, 0);
}

/* The rival has one mistake more. In the 37% of draws that lack it the two tie, and half of those
 * go to the rival, to be judged on 37% of the rows: half a mistake is added. */
static void a_lead_of_one_row_is_half_luck(void **)
{
    enum { ROWS = 100 };
    double weights[ROWS], ahead[ROWS] = {0.01, 0.01}, behind[ROWS] = {0.01, 0.01, 0.01};
    for (size_t row = 0; row < ROWS; row++) {
        weights[row] = 1.0 / ROWS;
        behind[row] += 1e-10;
    }
    Losses losses[] = {{ROWS, ahead, weights}, {ROWS, behind, weights}};
    assert_near(optimism_corrected_loss(losses, COUNT_OF(losses)), 0.025, 0.001);
}

static void write_skewed(Text *csv, int, Rng *rng)
{
    const double x = exp(1.5 * rng_normal(rng));
    text_add(csv, "%.4f,%.4f", x, x + rng_normal(rng));
}

/* A high degree is fine on all rows but the farthest. */
static void a_setting_that_goes_wild_does_not_drag_the_winner_down(void **state)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        load_drawn(*state, "x,y", 60, seed, write_skewed);
        session_run(*state, "model linear; kfold");
        const double alone = session_number(*state, "metrics/rmse/expect");
        session_run(*state, "curve degree 1..8; kfold");
        assert_true(session_number(*state, "metrics/rmse/expect") < 1.3 * alone);
    }
}

static void tune_and_the_next_kfold_agree(void **state)
{
    load_coins(*state, 1);
    session_run(*state, "model tree; tune");
    const double tuned = session_number(*state, "metrics/accuracy/expect");
    session_run(*state, "kfold");
    assert_near(session_number(*state, "metrics/accuracy/expect"), tuned, 0);
    assert_true(tuned < session_number(*state, "metrics/accuracy/test"));
    assert_non_null(strstr(session_text(*state), "allows for luck"));
}

static bool ignore_report(void *, Report *, Error *)
{
    return true;
}

static void the_screens_refits_count_as_a_search(void **state)
{
    load_coins(*state, 1);
    for (int name = 'a'; name <= 'l'; name++) {
        Workspace *fork = workspace_fork(session_workspace(*state));
        char commands[32];
        (void)snprintf(commands, sizeof commands, "features %c; kfold", name);
        const Host host = {.on_report = ignore_report, .unattended = true};
        assert_int_equal(workspace_run(fork, commands, NULL, &host, &(Job){0}), ERROR_NONE);
        workspace_free(fork);
    }
    double searched = 0;
    for (int name = 'a'; name <= 'l' && searched == 0; name++) {
        session_run(*state, "features %c; kfold", name);
        searched = session_number(*state, "searched");
    }
    assert_near(searched, 12, 0);
}

static void a_later_look_is_not_offered_as_the_score(void **state)
{
    session_run(*state, "seal; features bmi; final");
    const double first = session_number(*state, "metrics/r2/expect");
    session_run(*state, "features all; final");
    assert_true(session_number(*state, "metrics/r2/test") > first + 0.05);
    assert_near(session_number(*state, "metrics/r2/expect"), first, 0);
    assert_true(text_starts_with(session_text(*state), "The score to report is the first look's"));
}

static void write_churn(Text *csv, int, Rng *rng)
{
    const double x = rng_normal(rng);
    add_normals(csv, 2, rng);
    text_add(csv, "%.4f,%s", x, rng_uniform(rng) < 1 / (1 + exp(3.3 - x)) ? "Churned" : "Stayed");
}

static void a_rare_class_is_positive_and_leads_with_a_proper_score(void **state)
{
    load_drawn(*state, "a,b,x,y", 1500, 1, write_churn);
    session_run(*state, "kfold");
    assert_string_equal(session_string(*state, "positive"), "Churned");
    assert_true(session_number(*state, "metrics/recall/expect") < 0.2);
    const char *text = session_text(*state);
    assert_true(strstr(text, "\nlogloss") < strstr(text, "\nauc"));
    assert_true(strstr(text, "\nauc") < strstr(text, "\naccuracy"));
    session_run(*state, "compare logistic");
    assert_string_equal(session_string(*state, "models/0/name"), "logistic");
    assert_true(session_number(*state, "models/0/auc") > 0.7);
    session_run(*state, "tune");
    assert_true(session_number(*state, "best/C") > 0.01);
    session_run(*state, "model svm; option");
    assert_string_equal(session_string(*state, "options/metric"), "auc");
    session_run(*state, "filter x > 1.5 or y == 'Churned'; option");
    assert_string_equal(session_string(*state, "options/metric"), "accuracy");
}

static void the_class_that_says_yes_is_positive_however_common(void **state)
{
    static const char *const cases[][3] = {{"1", "0", "1"}, {"Yes", "No", "Yes"},
                                           {"1", "2", "2"}, {"TRUE", "FALSE", "TRUE"},
                                           {"M", "F", "F"}, {"tumour", "none", "tumour"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Text csv = {0};
        text_add(&csv, "x,y\n");
        for (int row = 0; row < 30; row++) {
            text_add(&csv, "%d.5,%s\n", row * 7 % 31, cases[i][row % 3 == 0]);
        }
        session_run(*state, "load %s; kfold", session_file(*state, "two.csv", csv.chars));
        text_free(&csv);
        assert_string_equal(session_string(*state, "positive"), cases[i][2]);
    }
}

static void write_near_copies(Text *csv, int, Rng *rng)
{
    const double x = rng_normal(rng), idle = rng_normal(rng);
    text_add(csv, "%.4f,%.4f,%.4f,%.4f", idle, idle + 0.01 * rng_normal(rng), x,
             x + rng_normal(rng));
}

static void columns_that_stand_in_for_each_other_are_shuffled_together(void **state)
{
    load_drawn(*state, "inches,cm,x,y", 200, 1, write_near_copies);
    session_run(*state, "model linear; importance");
    assert_string_equal(session_string(*state, "features/0/name"), "x");
    assert_near(session_number(*state, "features/cm/value"), 0, 0.03);
    assert_near(session_number(*state, "features/cm/value"),
                session_number(*state, "features/inches/value"), 0);
}

static void a_coefficients_interval_allows_for_the_penalty(void **state)
{
    load_drawn(*state, "inches,cm,x,y", 400, 1, write_near_copies);
    session_run(*state, "features x; model lasso alpha=0.4; bootstrap");
    assert_near(session_number(*state, "coefficients/x/value"), 0.6, 0.12);
    assert_true(session_number(*state, "coefficients/x/ci/1") > 1);
}

static void a_wide_table_starts_with_a_penalty(void **state)
{
    session_run(*state, "generate sparse n=28; model");
    assert_string_equal(session_string(*state, "spec"), "bayes");
    session_run(*state, "generate sparse n=200; model");
    assert_string_equal(session_string(*state, "spec"), "linear");
    session_run(*state, "model tree; generate sparse n=28; model");
    assert_string_equal(session_string(*state, "spec"), "tree");
}

static void no_signal_is_said_only_when_a_useful_gain_is_ruled_out(void **state)
{
    session_run(*state, "generate sparse n=40; features x2?; model ridge; diagnose");
    assert_string_equal(session_string(*state, "verdict"), "inconclusive");
    session_run(*state, "generate sparse n=2000; features x2?; diagnose");
    assert_string_equal(session_string(*state, "verdict"), "no-signal");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DIABETES_TEST(it_is_the_score_of_all_held_out_rows_together),
        DIABETES_TEST(the_shortcut_to_leave_one_out_agrees_with_refitting),
        SESSION_TEST(a_perfect_score_on_few_rows_gets_wilsons_interval),
        SESSION_TEST(a_long_curve_has_the_intervals_of_kfold),
        SESSION_TEST(the_winner_of_a_search_by_hand_gets_no_credit_for_luck),
        DIABETES_TEST(a_clear_winner_keeps_its_score),
        cmocka_unit_test(a_lead_of_one_row_is_half_luck),
        SESSION_TEST(a_setting_that_goes_wild_does_not_drag_the_winner_down),
        SESSION_TEST(tune_and_the_next_kfold_agree),
        SESSION_TEST(the_screens_refits_count_as_a_search),
        DIABETES_TEST(a_later_look_is_not_offered_as_the_score),
        SESSION_TEST(a_rare_class_is_positive_and_leads_with_a_proper_score),
        SESSION_TEST(the_class_that_says_yes_is_positive_however_common),
        SESSION_TEST(columns_that_stand_in_for_each_other_are_shuffled_together),
        SESSION_TEST(a_coefficients_interval_allows_for_the_penalty),
        SESSION_TEST(a_wide_table_starts_with_a_penalty),
        SESSION_TEST(no_signal_is_said_only_when_a_useful_gain_is_ruled_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
