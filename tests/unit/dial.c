/* The commands that keys run: the dial, step, toggle, view and bind. */
#include "support/fixture.h"

static int open_table(void **shared)
{
    *shared = session_new();
    session_run(*shared, "generate friedman n=200");
    return 0;
}

static void check_does(Session *session, const char *commands, const char *expected)
{
    session_run(session, "%s", commands);
    assert_string_equal(session_string(session, "equivalent"), expected);
}

static void the_dial_knows_which_way_is_richer(void **shared)
{
    check_does(*shared, "model linear; richer", "set degree=2");
    check_does(*shared, "simpler", "set degree=1");
    session_refuses(*shared, "simpler", "degree=1 is as simple as it goes");
    check_does(*shared, "model ridge; richer", "set alpha=0.5");
    check_does(*shared, "model ridge; simpler", "set alpha=2");
    check_does(*shared, "model bagging (tree max_depth=3); richer", "set max_depth=4");
    session_refuses(*shared, "model baseline; richer", "no complexity parameter");
}

static double training_score(Session *session, const char *commands)
{
    session_run(session, "%s; fit", commands);
    return session_number(session, "metrics/r2/train");
}

static void a_step_from_a_stand_in_goes_the_right_way(void **shared)
{
    const double automatic = training_score(*shared, "model lasso");
    assert_true(training_score(*shared, "model lasso; simpler") < automatic);
    assert_true(training_score(*shared, "model lasso; richer") > automatic);

    const double unlimited = training_score(*shared, "model tree");
    session_refuses(*shared, "richer", "as rich as it goes");
    assert_true(training_score(*shared, "simpler") < unlimited);
    check_does(*shared, "set max_depth=60; richer", "set max_depth=none");
}

static void step_goes_through_choices(void **shared)
{
    check_does(*shared, "model ridge; step scale", "set scale=minmax");
    check_does(*shared, "step scale down", "set scale=standard");
    session_refuses(*shared, "step alpah", "alpha");
    session_refuses(*shared, "step alpha sideways", "up");
    session_refuses(*shared, "model mlp; step hidden", "set hidden=");
}

static void toggle_flips_a_feature_or_all(void **shared)
{
    check_does(*shared, "toggle x1", "features -x1");
    check_does(*shared, "toggle", "features all");
    check_does(*shared, "toggle", "features none");
    check_does(*shared, "toggle x1", "features +x1");
    session_refuses(*shared, "toggle y", "is the target");
}

static void view_checks_its_words(void **shared)
{
    session_run(*shared, "view row 200");
    assert_near(session_number(*shared, "row"), 200, 0);
    session_refuses(*shared, "view row 201", "200");
    session_refuses(*shared, "view row", "row number");
    session_refuses(*shared, "view curv", "curve");
}

static void bind_overrides_a_key_and_gives_it_back(void **shared)
{
    session_run(*shared, "bind K kfold 10 repeats=3; bind K");
    assert_string_equal(session_string(*shared, "runs"), "kfold 10 repeats=3");
    session_run(*shared, "bind f5 \"model tree; fit\"");
    assert_string_equal(session_string(*shared, "key"), "F5");
    assert_string_equal(session_string(*shared, "runs"), "model tree; fit");
    session_run(*shared, "bind K default");
    assert_string_equal(session_string(*shared, "runs"), "kfold");
    session_refuses(*shared, "bind K kfodl", "kfold");
    session_refuses(*shared, "bind Ctrl-C fit", "always stops");
    session_refuses(*shared, "bind Spcae fit", "Space");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_table, fixture_close)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_dial_knows_which_way_is_richer),
        TEST(a_step_from_a_stand_in_goes_the_right_way),
        TEST(step_goes_through_choices),
        TEST(toggle_flips_a_feature_or_all),
        TEST(view_checks_its_words),
        TEST(bind_overrides_a_key_and_gives_it_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
