/* The plot and worst commands. Expected values are scikit-learn's, on the same splits. */
#include "support/fixture.h"

#include "command/plotting/kinds.h"

#include <math.h>
#include <string.h>

static double extreme(Session *session, const char *path, double sign)
{
    double found = -INFINITY;
    const json_t *list = session_json(session, path);
    for (size_t i = 0; i < json_array_size(list); i++) {
        found = fmax(found, sign * json_number_value(json_array_get(list, i)));
    }
    return sign * found;
}

static void the_fit_is_the_partial_dependence(void **state)
{
    session_run(*state, "load sample:diabetes; plot fit");
    assert_string_equal(session_string(*state, "kind"), "fit");
    assert_string_equal(session_string(*state, "x_name"), "bmi");
    assert_int_equal(json_array_size(session_json(*state, "series/data/x")), 442);
    assert_near(extreme(*state, "series/linear/x", 1), 42.2, 0);
    assert_near(extreme(*state, "series/linear/y", -1), 105.20423990834671, 1e-8);
    assert_near(extreme(*state, "series/linear/y", 1), 240.79592253290068, 1e-8);
}

static void a_holdout_s_rows_are_told_apart_beside_the_training_fit(void **state)
{
    session_run(*state, "load %s; scheme holdout column=side train=a test=b; plot fit x",
                session_file(*state, "sides.csv",
                             "x,side,y\n1,a,2\n2,a,4\n3,a,6\n4,a,8\n5,b,50\n6,b,70\n"));
    assert_int_equal(json_array_size(session_json(*state, "series/train/x")), 4);
    assert_near(extreme(*state, "series/held out/y", -1), 50, 0);
    assert_near(extreme(*state, "series/linear/y", 1), 12, 1e-9);
    session_run(*state, "scheme holdout 0.3 repeats=2; plot fit x");
    assert_int_equal(json_array_size(session_json(*state, "series/data/x")), 6);
}

static void a_class_s_curve_is_the_mean_over_all_rows(void **state)
{
    static const struct {
        const char *path;
        double mean;
    } points[] = {{"series/logistic/y/0", 0.30425465},
                  {"series/logistic/y/24", 0.37381234},
                  {"series/logistic/y/55", 0.53873816}};
    session_run(*state, "load sample:breast-cancer; plot fit worst_texture");
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        assert_near(session_number(*state, points[i].path), points[i].mean, 0.005);
    }
}

static void the_truth_is_drawn_only_where_it_holds(void **state)
{
    session_run(*state, "generate sine; plot fit");
    assert_near(session_number(*state, "series/truth/y/100"),
                sin(session_number(*state, "series/truth/x/100")), 1e-12);
    session_run(*state, "generate moons; plot fit x1");
    const double chance = session_number(*state, "series/truth/y/5");
    session_run(*state, "target y positive=0; plot fit x1");
    assert_near(session_number(*state, "series/truth/y/5"), 1 - chance, 1e-12);
    session_run(*state, "generate sine; target x; plot fit");
    assert_int_equal(json_array_size(session_json(*state, "series")), 2);
}

static void a_category_gets_each_level_s_mean(void **state)
{
    session_run(
        *state, "load %s; plot fit town",
        session_file(*state, "towns.csv", "town,y\nb,1.5\nb,2.5\na,7\na,9\n,4\n,5\nb,2\na,8\n"));
    assert_string_equal(session_string(*state, "labels/0"), "a");
    assert_string_equal(session_string(*state, "labels/2"), "(missing)");
    assert_near(session_number(*state, "series/linear/y/0"), 8, 1e-9);
    assert_near(session_number(*state, "series/linear/y/1"), 2, 1e-9);
    assert_near(session_number(*state, "series/linear/y/2"), 4.5, 1e-9);
}

static void a_log_target_is_drawn_in_its_own_units(void **state)
{
    session_run(*state, "load %s; target y transform=log; plot fit",
                session_file(*state, "growth.csv", "x,y\n0,1\n1,2\n2,4\n3,8\n4,16\n5,32\n"));
    assert_near(session_number(*state, "series/linear/y/200"),
                exp2(session_number(*state, "series/linear/x/200")), 1e-9);
}

static void residuals_are_held_out(void **state)
{
    session_run(*state, "load sample:diabetes; plot residuals");
    assert_near(session_number(*state, "series/0/x/0"), 201.61182947010775, 1e-8);
    assert_near(session_number(*state, "series/0/y/0"), -50.61182947010775, 1e-8);
    session_run(*state, "plot qq");
    assert_near(session_number(*state, "series/0/y/0"), -162.73950634160758, 1e-8);
    session_run(*state, "worst 3");
    assert_int_equal(json_array_size(session_json(*state, "worst")), 3);
    assert_near(session_number(*state, "worst/0/row"), 57, 0);
    assert_near(session_number(*state, "worst/0/error"), -162.73950634160758, 1e-8);
    assert_near(session_number(*state, "worst/0/bmi"), 30.2, 0);
    session_run(*state, "holdout 0.25; plot actual");
    assert_int_equal(json_array_size(session_json(*state, "series/0/x")), 111);
}

static void class_curves_have_the_known_values(void **state)
{
    session_run(*state, "load sample:breast-cancer; features mean_radius mean_texture; plot roc");
    assert_string_equal(session_string(*state, "series/0/name"), "auc 0.949");
    session_run(*state, "plot pr");
    assert_string_equal(session_string(*state, "series/0/name"), "ap 0.937");
    session_run(*state, "plot ks");
    assert_near(session_number(*state, "marks/ks 0.772"), 0.4071912, 1e-5);
    session_run(*state, "plot calibration");
    assert_near(session_number(*state, "series/0/x/2"), 0.24108374, 1e-5);
    assert_near(session_number(*state, "series/0/y/2"), 0.35, 1e-12);
    session_run(*state, "plot confusion");
    assert_near(session_number(*state, "series/benign/y/1"), 22, 0);
    assert_near(session_number(*state, "series/malignant/y/0"), 40, 0);
    session_run(*state, "worst 1000");
    assert_int_equal(json_array_size(session_json(*state, "worst")), 62);
}

static void regions_follow_the_model(void **state)
{
    session_run(
        *state, "load %s; model tree; plot boundary a b",
        session_file(*state, "step.csv", "a,b,y\n0.5,0,l\n1,9.5,l\n2,3,l\n8,1,r\n9,8,r\n10,4,r\n"));
    const json_t *across = session_json(*state, "series/2/x");
    const json_t *classes = session_json(*state, "series/2/class");
    assert_true(json_array_size(across) > 500);
    for (size_t i = 0; i < json_array_size(across); i++) {
        assert_int_equal(json_integer_value(json_array_get(classes, i)),
                         json_number_value(json_array_get(across, i)) > 5);
    }
}

static void regions_of_a_few_whole_numbers_are_those_numbers(void **state)
{
    session_run(*state, "load sample:penguins; plot boundary year sex");
    assert_int_equal(json_array_size(session_json(*state, "series/3/x")), 3 * 3);
    assert_near(session_number(*state, "series/3/x/1"), 2008, 0);
}

static void coefficients_are_standardised_and_shrink_along_the_path(void **state)
{
    session_run(*state, "load sample:diabetes; plot coef");
    assert_string_equal(session_string(*state, "labels/0"), "cholesterol");
    assert_near(session_number(*state, "series/0/y/0"), -37.67995261101559, 1e-7);
    session_run(*state, "model lasso; plot path");
    assert_near(session_number(*state, "series/bmi/y/0"), 24.7, 0.3);
    assert_near(session_number(*state, "series/bmi/y/39"), 0, 1e-6);
}

static void the_loss_is_least_where_training_stops(void **state)
{
    session_run(*state, "generate sine; model boost early_stopping=yes; fit");
    const double kept = session_number(*state, "iterations");
    session_run(*state, "plot loss");
    assert_near(session_number(*state, "marks/stopped"), kept, 0);
    char path[40];
    snprintf(path, sizeof path, "series/validation/y/%.0f",
             kept - session_number(*state, "series/validation/x/0"));
    assert_near(session_number(*state, path), extreme(*state, "series/validation/y", -1), 1e-3);
}

static void sealed_and_filtered_rows_reach_no_plot(void **state)
{
    session_run(*state, "generate sine n=100; seal 0.3; plot scatter x y");
    assert_int_equal(json_array_size(session_json(*state, "series/data/x")), 70);
    session_run(*state, "load sample:penguins; filter island != \"Dream\"; plot hist island");
    assert_int_equal(json_array_size(session_json(*state, "labels")), 2);
    assert_null(strstr(session_text(*state), "Dream"));
}

static void every_kind_that_suits_draws_and_the_rest_refuse(void **state)
{
    static const char *const setups[] = {
        "generate quadratic n=12; model linear degree=9",
        "load sample:penguins; model logistic",
        "features island; model forest n_estimators=5",
        "target body_mass_g transform=log; features all; model ridge; scheme bootstrap 25",
        "model boost n_estimators=5; scheme holdout",
        "generate moons n=40; model baseline",
    };
    for (size_t i = 0; i < COUNT_OF(setups); i++) {
        session_run(*state, "%s", setups[i]);
        State *now = workspace_state(session_workspace(*state));
        for (const PlotKind *const *kind = plot_kinds; *kind; kind++) {
            char command[40];
            snprintf(command, sizeof command, "plot %s", (*kind)->name);
            if (plot_kind_suits(*kind, now)) {
                session_run(*state, "%s", command);
                assert_string_equal(session_string(*state, "kind"), (*kind)->name);
                assert_true(json_array_size(session_json(*state, "series")) > 0);
                assert_true(strlen(session_text(*state)) > 100);
            } else {
                session_refuses(*state, command, "needs");
            }
        }
        state_release(now);
    }
}

static void a_wrong_request_gets_the_way_out(void **state)
{
    session_run(*state, "load sample:diabetes");
    session_refuses(*state, "plot residual", "did you mean 'residuals'");
    session_refuses(*state, "plot roc", "plot residuals");
    session_refuses(*state, "plot fit progression", "is the target");
    session_refuses(*state, "plot fit bmi age", "one column at most");
    session_refuses(*state, "plot fit bmo", "'bmi'");
    session_refuses(*state, "scheme loo; plot scores", "undefined on every split");
    session_refuses(*state, "worst 0", "from 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(the_fit_is_the_partial_dependence),
        SESSION_TEST(a_holdout_s_rows_are_told_apart_beside_the_training_fit),
        SESSION_TEST(a_class_s_curve_is_the_mean_over_all_rows),
        SESSION_TEST(the_truth_is_drawn_only_where_it_holds),
        SESSION_TEST(a_category_gets_each_level_s_mean),
        SESSION_TEST(a_log_target_is_drawn_in_its_own_units),
        SESSION_TEST(residuals_are_held_out),
        SESSION_TEST(class_curves_have_the_known_values),
        SESSION_TEST(regions_follow_the_model),
        SESSION_TEST(regions_of_a_few_whole_numbers_are_those_numbers),
        SESSION_TEST(coefficients_are_standardised_and_shrink_along_the_path),
        SESSION_TEST(the_loss_is_least_where_training_stops),
        SESSION_TEST(sealed_and_filtered_rows_reach_no_plot),
        SESSION_TEST(every_kind_that_suits_draws_and_the_rest_refuse),
        SESSION_TEST(a_wrong_request_gets_the_way_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
