/* describe, rows and generate. The penguins' figures are pandas' and SciPy's. */
#include "support/fixture.h"

#include "data/truth.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void profiles_match_pandas(void **state)
{
    Session *session = *state;
    session_run(session, "load sample:penguins");
    assert_near(session_number(session, "columns/body_mass_g/mean"), 4201.754386, 1e-6);
    session_run(session, "describe");
    assert_near(session_number(session, "columns/bill_length_mm/missing"), 2, 0);
    assert_near(session_number(session, "columns/bill_length_mm/sd"), 5.459583714, 1e-8);
    assert_near(session_number(session, "columns/bill_length_mm/min"), 32.1, 0);
    assert_near(session_number(session, "columns/bill_length_mm/q1"), 39.225, 1e-12);
    assert_near(session_number(session, "columns/bill_length_mm/median"), 44.45, 1e-12);
    assert_near(session_number(session, "columns/bill_length_mm/q3"), 48.5, 1e-12);
    assert_near(session_number(session, "columns/sex/missing"), 11, 0);
    assert_string_equal(session_string(session, "columns/island/commonest"), "Biscoe");
    session_run(session, "describe island");
    assert_near(session_number(session, "levels/Torgersen/count"), 52, 0);
}

static void associations_match_scipy(void **state)
{
    Session *session = *state;
    session_run(session, "load sample:penguins; describe");
    assert_near(session_number(session, "columns/bill_length_mm/association"), 0.8402888116, 1e-9);
    assert_near(session_number(session, "columns/island/association"), 0.6573290191, 1e-9);
    session_run(session, "target body_mass_g; describe");
    assert_near(session_number(session, "columns/bill_depth_mm/association"), -0.4719156212, 1e-9);
    assert_near(session_number(session, "columns/year/association"), 0.0422093915, 1e-9);
    assert_near(session_number(session, "columns/island/association"), 0.6244993951, 1e-9);
}

static void huge_tiny_and_offset_numbers_keep_their_spread(void **state)
{
    Session *session = *state;
    session_run(session, "load %s; describe",
                session_file(session, "sizes.csv",
                             "huge,tiny,late,none,y\n1.0e308,1e-200,1700000000001,,1\n"
                             "1.2e308,2e-200,1700000000002,,2\n1.4e308,3e-200,1700000000003,,3\n"));
    assert_near(session_number(session, "columns/huge/mean") / 1e308, 1.2, 1e-12);
    assert_near(session_number(session, "columns/huge/sd") / 1e307, 2, 1e-12);
    assert_near(session_number(session, "columns/tiny/sd") * 1e200, 1, 1e-12);
    assert_near(session_number(session, "columns/late/sd"), 1, 1e-12);
    assert_near(session_number(session, "columns/tiny/association"), 1, 1e-12);
    session_run(session, "describe huge; describe tiny; describe none");
}

static void rows_shows_those_that_pass(void **state)
{
    Session *session = *state;
    session_run(session, "load sample:penguins; filter missing(body_mass_g); rows");
    assert_int_equal(json_array_size(session_json(session, "rows")), 2);
    assert_string_equal(session_string(session, "rows/0/0"), "Torgersen");
    assert_true(json_is_null(session_json(session, "rows/0/1")));
    session_run(session, "filter off; rows 1 from=2");
    assert_near(session_number(session, "rows/0/1"), 39.5, 0);
    session_run(session, "load sample:breast-cancer; rows 1");
    assert_non_null(strstr(session_text(session), "not shown: "));
    session_run(session, "load sample:penguins");
    session_refuses(session, "rows from=345", "only 344 rows");
    session_refuses(session, "rows many", "many");
}

static void generated_tables_have_their_truth_and_noise(void **state)
{
    Session *session = *state;
    session_run(session, "generate sine n=20000 noise=0.5; derive e = y - sin(x); describe");
    assert_near(session_number(session, "columns/e/sd"), 0.5, 0.01);
    assert_near(session_number(session, "columns/e/mean"), 0, 0.015);
    assert_near(session_number(session, "columns/x/min"), 0, 0.005);
    assert_near(session_number(session, "columns/x/max"), 2 * M_PI, 0.005);
    session_run(session, "generate sparse noise=0; fit");
    assert_near(session_number(session, "coefficients/x2/value"), -4, 1e-9);
    assert_near(session_number(session, "coefficients/x5/value"), 0, 1e-9);
    session_run(session, "generate friedman n=20000 noise=0");
    assert_near(session_number(session, "columns/y/mean"), 14.413, 0.1);
    session_refuses(session, "generate moon", "did you mean 'moons'");
}

static void the_seed_alone_decides_a_generated_row(void **state)
{
    Session *session = *state;
    session_run(session, "generate sine n=10 seed=3; rows");
    const double cell = session_number(session, "rows/9/1");
    session_run(session, "option seed=3 threads=1; generate sine n=9000; rows");
    assert_near(session_number(session, "rows/9/1"), cell, 0);
    session_run(session, "generate sine seed=4; rows");
    assert_true(session_number(session, "rows/9/1") != cell);
}

/* If p is the true probability, the Brier score equals the mean of p (1 - p). */
static void the_moons_probability_is_calibrated(void **state)
{
    Session *session = *state;
    session_run(session, "generate moons n=5000 noise=0.4");
    State *moons = workspace_state(session_workspace(session));
    Column *const *columns = moons->table->columns;
    double brier = 0, expected = 0;
    for (size_t row = 0; row < 5000; row++) {
        const double at[] = {columns[0]->values[row], columns[1]->values[row]};
        const double p = moons->table->truth->value(at, 0.4);
        brier += pow(p - columns[2]->values[row], 2) / 5000;
        expected += p * (1 - p) / 5000;
    }
    assert_near(brier, expected, 0.008);
    assert_true(brier < 0.12);
    state_release(moons);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(profiles_match_pandas),
        SESSION_TEST(associations_match_scipy),
        SESSION_TEST(huge_tiny_and_offset_numbers_keep_their_spread),
        SESSION_TEST(rows_shows_those_that_pass),
        SESSION_TEST(generated_tables_have_their_truth_and_noise),
        SESSION_TEST(the_seed_alone_decides_a_generated_row),
        SESSION_TEST(the_moons_probability_is_calibrated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
