/* The baseline under a time structure, and the plot of forecasts. */
#include "support/fixture.h"

#include "base/random.h"
#include "data/calendar.h"

#include <math.h>
#include <string.h>

enum { ROWS = 400, MONDAY = 4 };

static double noise(size_t row, size_t stream)
{
    return (double)(seed_derive(row, stream) % 1000) / 1000;
}

static void load_series(Session *session, double step, double (*value)(size_t row))
{
    Text csv = {};
    text_add(&csv, "day,x,y\n");
    for (size_t i = 0; i < ROWS; i++) {
        const size_t row = i * 7919 % ROWS;
        text_add(&csv, "%s,%g,%.17g\n", calendar_format(MONDAY + step * (double)row).chars,
                 noise(row, 9), value(row));
    }
    session_run(session, "load '%s'; target y; structure time=day",
                session_file(session, "series.csv", csv.chars));
    text_free(&csv);
}

static double line(size_t row)
{
    return (double)row;
}

static double week(size_t row)
{
    return noise(row % 7, 0);
}

static double clock_face(size_t row)
{
    return noise(row % 24, 0);
}

static double white(size_t row)
{
    return noise(row, 0);
}

static double late_rise(size_t row)
{
    return row < 320 ? white(row) : line(row);
}

static double spells(size_t row)
{
    return (double)(row / 25 % 2);
}

static double baseline_mae(Session *session, const char *commands)
{
    session_run(session, "%s", commands);
    return session_number(session, "metrics/mae/baseline");
}

/* On a straight line, the last known value misses by just how far ahead it forecasts. */
static void it_sees_as_far_as_the_features_do(void **state)
{
    load_series(*state, 1, line);
    assert_near(baseline_mae(*state, "holdout 0.2"), 40.5, 1e-9);
    assert_true(json_is_null(session_json(*state, "horizon")));
    assert_near(baseline_mae(*state, "kfold gap=3"), 3, 1e-9);
    assert_near(baseline_mae(*state, "derive a = lag(y, 5); derive b = lag(a, 4); kfold"), 5, 1e-9);
    assert_near(baseline_mae(*state, "features x b; kfold"), 9, 1e-9);
    assert_near(session_number(*state, "horizon"), 9, 0);
    assert_near(baseline_mae(*state, "derive c = lag(x, 1); kfold"), 3, 1e-9);
    assert_near(baseline_mae(*state, "features b; seal; final"), 9, 1e-9);
    assert_non_null(strstr(session_text(*state), "9 rows ahead"));
}

static void it_finds_the_season_of_the_spacing(void **state)
{
    load_series(*state, 1, week);
    assert_near(baseline_mae(*state, "filter x < 0.9; kfold"), 0, 1e-9);
    assert_non_null(strstr(session_string(*state, "naive"), "same weekday"));
    load_series(*state, 1.0 / 24, clock_face);
    assert_near(baseline_mae(*state, "holdout"), 0, 1e-9);
    assert_non_null(strstr(session_string(*state, "naive"), "time of day"));
}

static void it_is_chosen_on_the_training_rows(void **state)
{
    load_series(*state, 1, late_rise);
    session_run(*state, "holdout 0.2 gap=1");
    assert_string_equal(session_string(*state, "naive"), "the mean of the past");
    assert_near(session_number(*state, "metrics/r2/baseline"), 0, 1e-9);
}

static void compare_and_diagnose_hold_models_to_it(void **state)
{
    load_series(*state, 1, week);
    session_run(*state, "derive number = weekday(day); compare linear");
    assert_string_equal(session_string(*state, "models/0/spec"), "baseline forecast=naive");
    session_run(*state, "model tree max_depth=1; diagnose");
    assert_string_equal(session_string(*state, "verdict"), "inconclusive");
    session_refuses(*state, "model baseline forecast=naive; predict sample:riders", "yardstick");
    session_run(*state, "model baseline; kfold");
    assert_near(session_number(*state, "metrics/r2/expect"), 0, 1e-9);
    session_run(*state, "bootstrap 20");
    assert_near(session_number(*state, "metrics/r2/baseline"), 0, 1e-9);
}

static double climb(size_t row)
{
    return line(row) + white(row);
}

static void a_close_lag_is_no_leak(void **state)
{
    load_series(*state, 1, climb);
    session_run(*state, "derive a = lag(y, 1); model linear impute=drop; kfold");
    assert_near(session_number(*state, "metrics/r2/expect"), 1, 1e-4);
    assert_null(strstr(session_text(*state), "perfect"));
    session_run(*state, "diagnose");
    assert_null(strstr(session_text(*state), "leak"));
    session_run(*state, "derive copy = 2 * y; features +copy; diagnose");
    assert_non_null(strstr(session_text(*state), "leak: copy gives y"));
}

static void classes_persist_too(void **state)
{
    load_series(*state, 1, spells);
    session_run(*state, "derive before = lag(y, 1); kfold");
    assert_near(session_number(*state, "metrics/accuracy/baseline"), 0.96, 0.01);
    assert_near(session_number(*state, "metrics/logloss/baseline"), 0.17, 0.03);
}

static void the_plot_averages_whole_weeks(void **state)
{
    load_series(*state, 1, week);
    session_run(*state, "plot forecast");
    assert_non_null(strstr(session_text(*state), "means of about 7 rows"));
    session_run(*state, "scheme holdout 0.1; plot forecast");
    assert_non_null(strstr(session_text(*state), "Forecasts (held out)"));
    session_refuses(*state, "structure none; plot forecast", "structure time=COL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(it_sees_as_far_as_the_features_do),
        SESSION_TEST(it_finds_the_season_of_the_spacing),
        SESSION_TEST(it_is_chosen_on_the_training_rows),
        SESSION_TEST(compare_and_diagnose_hold_models_to_it),
        SESSION_TEST(a_close_lag_is_no_leak),
        SESSION_TEST(classes_persist_too),
        SESSION_TEST(the_plot_averages_whole_weeks),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
