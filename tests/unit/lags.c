/* Lags and rolling means: their values, what they may never see, and their history in predict. */
#include "support/fixture.h"

#include "base/random.h"
#include "command/recovery/replay.h"
#include "command/selection.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { DAYS = 60, STORES = 3 };

static void load(Session *session, const char *contents, const char *commands)
{
    session_run(session, "load '%s'; %s", session_file(session, "train.csv", contents), commands);
}

static Text cells_of(Session *session, const char *name)
{
    State *state = workspace_state(session_workspace(session));
    size_t index = 0;
    assert_true(table_find(state->whole, name, &index, &(Error){}));
    Text cells = {};
    for (size_t row = 0; row < state->whole->rows; row++) {
        text_add(&cells, "%s", row ? "," : "");
        column_format(state->whole->columns[index], row, &cells);
    }
    state_release(state);
    return cells;
}

static void assert_derives(Session *session, const char *formula, const char *expected)
{
    session_run(session, "derive z = %s", formula);
    Text cells = cells_of(session, "z");
    assert_string_equal(text_chars(&cells), expected);
    text_free(&cells);
    session_run(session, "undo");
}

static bool is_feature(Session *session, const char *name)
{
    State *state = workspace_state(session_workspace(session));
    ColumnUse *uses = mem_small(state->table->column_count, sizeof *uses);
    selection_columns(state, uses);
    size_t index = 0;
    assert_true(table_find(state->table, name, &index, &(Error){}));
    const bool selected = uses[index].selected;
    free(uses);
    state_release(state);
    return selected;
}

static double sales(size_t day, size_t store)
{
    return (double)(seed_derive(day, store) % 100 + 100 * store);
}

/* Days from `first` to below `end`, the latest first; the target is blank from `blank` on. */
static Text stores(size_t first, size_t end, size_t blank)
{
    Text csv = {};
    text_add(&csv, "t,store,x,y\n");
    for (size_t day = end; day-- > first;) {
        for (size_t store = 0; store < STORES; store++) {
            text_add(&csv, "%zu,s%zu,%zu,%s\n", day, store, day * day % 11,
                     day < blank ? number_exact(sales(day, store)).chars : "");
        }
    }
    return csv;
}

static void load_stores(Session *session, const char *commands)
{
    Text csv = stores(0, DAYS, DAYS);
    load(session, csv.chars, "structure time=t");
    session_run(session, "%s", commands);
    text_free(&csv);
}

static void values_follow_time_and_levels(void **state)
{
    load(*state, "t,g,along,y\n3,a,p,30\n1,a,q,10\n2,b,p,5\n,a,p,99\n2,a,q,25\n4,,p,\n5,a,q,50\n",
         "structure time=t");
    assert_derives(*state, "lag(y, 1)", "15,,10,,10,30,");
    assert_derives(*state, "lag(y, 1, g)", "25,,,,10,,30");
    assert_derives(*state, "t - lag(t, 1, g)", "1,,,,1,,2");
    assert_derives(*state, "lag(along, 1)", ",,q,,q,p,p");
    assert_derives(*state, "lag(along, 2) == \"q\"", "1,,,,,,0");
    assert_derives(*state, "rolling_mean(y, 2, 1, g)", "17.5,,,,,,27.5");
    assert_derives(*state, "lag(t, 1) along y", "2,2,,5,1,,3");
    session_run(*state, "filter t != 2");
    assert_derives(*state, "lag(y, 1, g)", "25,,,,10,,30");
}

static void a_mean_passes_over_blanks_and_forgets_huge_values(void **state)
{
    load(*state, "t,x,y\n1,1,1e300\n2,0,1\n3,1,\n4,0,3\n5,1,5\n6,0,7\n7,1,9\n", "structure time=t");
    assert_derives(*state, "rolling_mean(y, 3, 1)", ",,,,2,4,5");
}

static void no_value_depends_on_the_present_or_the_future(void **state)
{
    static const char derive[] =
        "structure time=t; derive a = rolling_mean(y, 5, 1); derive z = a + lag(y, 1, store)";
    Text cells[2];
    for (size_t i = 0; i < 2; i++) {
        Text csv = stores(0, DAYS, i ? DAYS : 30);
        load(*state, csv.chars, derive);
        cells[i] = cells_of(*state, "z");
        text_free(&csv);
    }
    const char *day_30[2] = {text_chars(&cells[0]), text_chars(&cells[1])};
    for (size_t i = 0; i < 2 * (size_t)(DAYS - 31) * STORES; i++) {
        day_30[i % 2] += strcspn(day_30[i % 2], ",") + 1;
    }
    assert_true(day_30[0][-2] == ',' && day_30[0][0] != ',');
    assert_string_equal(day_30[0], day_30[1]);
    text_free(&cells[0]);
    text_free(&cells[1]);
}

static void bad_calls_name_the_way_out(void **state)
{
    load_stores(*state, "structure none");
    session_refuses(*state, "derive z = lag(y, 1)", "structure time=COL");
    session_run(*state, "structure time=t");
    static const char *const cases[][2] = {
        {"derive z = lag(y, 0)", "only the past"},
        {"derive z = lag(y, -1)", "only the past"},
        {"derive z = lag(y, 1.5)", "whole number"},
        {"derive z = lag(y)", "lag(COL, K)"},
        {"derive z = rolling_mean(y, 7)", "rolling_mean(COL, N, K)"},
        {"derive z = lag(log(y), 1)", "`derive` anything else first"},
        {"derive z = rolling_mean(store, 2, 1)", "takes numbers"},
        {"derive z = lag(y, 1, t)", "names the series"},
        {"derive z = lag(y, 1) along store", "dates or numbers"},
        {"derive z = lags(y, 1)", "lag"},
        {"filter lag(y, 1) > 0", "only `derive`"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        session_refuses(*state, cases[i][0], cases[i][1]);
    }
}

static void only_the_past_of_the_target_is_a_feature(void **state)
{
    load_stores(*state, "derive a = lag(y, 1, store); derive change = y - a; derive b = 2 * a; "
                        "derive c = lag(change, 1, store); derive d = lag(x, 1, y)");
    assert_true(is_feature(*state, "a") && is_feature(*state, "b") && is_feature(*state, "c"));
    assert_false(is_feature(*state, "change") || is_feature(*state, "d"));
    session_run(*state, "structure none");
    assert_true(session_noted(*state, "left out a, b"));
    assert_false(is_feature(*state, "a") || is_feature(*state, "c"));
    session_run(*state, "structure group=store");
    assert_true(is_feature(*state, "a"));
    session_run(*state, "structure time=t; target change");
    assert_true(is_feature(*state, "a") && is_feature(*state, "c") && is_feature(*state, "t"));
    assert_false(is_feature(*state, "y"));
}

/* With three rows a day, gap=21 is a week. */
static void a_lag_shorter_than_the_gap_is_refused(void **state)
{
    load_stores(*state, "structure time=t gap=21; derive ly = log(y + 1); derive lx = lag(x, 1)");
    session_refuses(*state, "derive z = lag(y, 6, store)", "at least 7");
    session_refuses(*state, "derive z = 2 * rolling_mean(ly, 28, 1)", "gap=21");
    session_refuses(*state, "target x", "features -lx");
    session_run(*state, "derive week = lag(y, 7, store); structure time=t; derive a = lag(y, 4); "
                        "derive b = lag(a, 3)");
    session_refuses(*state, "structure time=t gap=21", "features -a");
    session_refuses(*state, "kfold gap=21", "features -a");
    session_refuses(*state, "seal gap=21", "features -a");
    session_run(*state, "features -a; kfold gap=21");
    session_refuses(*state, "features +a", "gap=21");
    session_refuses(*state, "filter store == \"s1\"", "gap=21");
}

static void sealed_rows_never_show_through_a_lag(void **state)
{
    load_stores(*state, "structure none; seal; structure time=t");
    session_refuses(*state, "derive z = lag(y, 1)", "seal time=t");
    session_run(*state, "seal off; derive z = lag(y, 1, store)");
    session_refuses(*state, "seal group=x", "seal time=t");
    session_run(*state, "seal; features z; final");
    assert_near(session_number(*state, "horizon"), 1, 0);
    Text csv = stores(DAYS, DAYS + 1, 0);
    session_run(*state, "predict '%s'", session_file(*state, "new.csv", csv.chars));
    assert_near(session_number(*state, "no_history"), STORES, 0);
    assert_true(session_noted(*state, "about 12 times between"));
    text_free(&csv);
}

/* From nothing and from every other state, as a saved script and the recovery journal do. */
static void every_state_can_be_replayed(void **state)
{
    static const char *const steps[] = {
        "derive a = lag(y, 1, store)",
        "derive w = lag(y, 7, store); features -a; seal gap=21",
        "structure time=t; features all; derive b = lag(y, 2)",
        "structure none",
        "features +a",
        "features -a -b; structure auto",
        "features x w; structure time=t gap=21",
    };
    State *states[COUNT_OF(steps)];
    load_stores(*state, "option seed=1");
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        session_run(*state, "%s", steps[i]);
        states[i] = workspace_state(session_workspace(*state));
    }
    for (size_t pair = 0; pair < COUNT_OF(steps) * COUNT_OF(steps); pair++) {
        const State *from = states[pair / COUNT_OF(steps)], *to = states[pair % COUNT_OF(steps)];
        Strings lines = {};
        replay_changes(nullptr, from, (ReplayOptions){}, &lines);
        replay_changes(from, to, (ReplayOptions){}, &lines);
        Session *again = session_new();
        for (size_t i = 0; i < lines.count; i++) {
            session_run(again, "%s", lines.items[i]);
        }
        State *reached = workspace_state(session_workspace(again));
        assert_true(structure_equal(&reached->structure, &to->structure));
        assert_int_equal(reached->structure_chosen, to->structure_chosen);
        assert_int_equal(selection_feature_count(reached), selection_feature_count(to));
        state_release(reached);
        session_free(again);
        strings_free(&lines);
    }
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        state_release(states[i]);
    }
}

/* The target is an exact sum of lags, chained ones too, so a right history predicts it exactly. */
static double recurrence(size_t day, size_t store)
{
    return sales(day % 7, store) + (double)day;
}

static Text weekly(size_t first, size_t end, size_t blank, bool has_target)
{
    Text csv = {};
    text_add(&csv, "t,store%s\n", has_target ? ",y" : "");
    for (size_t day = end; day-- > first;) {
        for (size_t store = 0; store < STORES; store++) {
            text_add(&csv, "%zu,s%zu%s%s\n", day, store, has_target ? "," : "",
                     has_target && day < blank ? number_exact(recurrence(day, store)).chars : "");
        }
    }
    return csv;
}

static void predict_days(Session *session, size_t first, size_t end, size_t blank, bool has_target)
{
    Text csv = weekly(first, end, blank, has_target);
    session_run(session, "predict '%s' model='%s'", session_file(session, "new.csv", csv.chars),
                session_file(session, "m.fsm", nullptr));
    text_free(&csv);
}

static void save_weekly_model(Session *session)
{
    Text csv = weekly(0, DAYS, DAYS, true);
    load(session, csv.chars,
         "structure time=t; derive a = lag(y, 3, store); derive b = lag(a, 4, store); "
         "derive m = rolling_mean(y, 7, 7, store); derive s = lag(store, 1, store); "
         "features b m s; filter t < 55; model linear impute=drop");
    session_run(session, "save model '%s'; generate sine", session_file(session, "m.fsm", nullptr));
    text_free(&csv);
}

static void predict_looks_back_at_training_and_the_file(void **state)
{
    save_weekly_model(*state);
    predict_days(*state, DAYS, 30'000, SIZE_MAX, true);
    assert_near(session_number(*state, "no_history"), 0, 0);
    assert_near(session_number(*state, "metrics/mae/test"), 0, 1e-6);

    predict_days(*state, DAYS, DAYS + 7, 0, false);
    assert_near(session_number(*state, "no_history"), 0, 0);
    assert_near(session_number(*state, "preview/1/prediction"), recurrence(DAYS + 6, 1), 1e-6);

    predict_days(*state, DAYS - 2, DAYS + 7, 0, true);
    assert_near(session_number(*state, "overlapping"), 2 * STORES, 0);
    assert_near(session_number(*state, "preview/0/prediction"), recurrence(DAYS + 6, 0), 1e-6);

    predict_days(*state, 0, DAYS + 7, DAYS, true);
    assert_near(session_number(*state, "no_history"), 13 * STORES, 0);
    assert_near(session_number(*state, "preview/0/prediction"), recurrence(DAYS + 6, 0), 1e-6);
}

static void predict_names_the_rows_without_history(void **state)
{
    save_weekly_model(*state);
    predict_days(*state, DAYS, DAYS + 9, 0, false);
    assert_near(session_number(*state, "no_history"), 2 * STORES, 0);
    assert_string_equal(session_string(*state, "no_history_lines"), "2-7");

    /* The days that neither file has still count, so the weekday stays right. */
    session_run(*state,
                "load '%s'; structure time=t; derive w = lag(y, 7, store); features w; "
                "model linear impute=drop; save model '%s'",
                session_file(*state, "train.csv", nullptr), session_file(*state, "m.fsm", nullptr));
    predict_days(*state, DAYS + 3, DAYS + 8, 0, false);
    assert_string_equal(session_string(*state, "no_history_lines"), "2-4");
    assert_near(session_number(*state, "preview/3/prediction"), recurrence(DAYS + 6, 0), 1e-6);

    session_run(*state, "predict '%s'",
                session_file(*state, "new.csv", "t,store\n60,s9\n60,S1\n,s1\n"));
    assert_string_equal(session_string(*state, "no_history_lines"), "2, 4");
    session_refuses(*state, "predict sample:riders", "lacks the columns t");
}

/* The checksum is mended, so that each change reaches the code that reads the history. */
static void an_altered_model_file_is_safe(void **state)
{
    enum { HEADER_SIZE = 24, MOST_BYTES = 8192 };
    save_weekly_model(*state);
    predict_days(*state, DAYS, DAYS + 2, 0, false);
    unsigned char bytes[MOST_BYTES];
    FILE *file = fopen(session_file(*state, "m.fsm", nullptr), "r+b");
    assert_non_null(file);
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    assert_in_range(size, HEADER_SIZE, sizeof bytes - 1);
    char *command = text_format("predict '%s' model='%s'", session_file(*state, "new.csv", nullptr),
                                session_file(*state, "m.fsm", nullptr));
    size_t refused = 0;
    for (size_t at = HEADER_SIZE; at < size; at++) {
        const unsigned char original = bytes[at];
        bytes[at] ^= at % 2 ? 1 : 0x82;
        const uLong sum = crc32_z(0, bytes + HEADER_SIZE, size - HEADER_SIZE);
        for (size_t i = 0; i < 4; i++) {
            bytes[HEADER_SIZE - 4 + i] = (unsigned char)(sum >> 8 * i);
        }
        assert_int_equal(pwrite(fileno(file), bytes, size, 0), size);
        refused += session_try(*state, command) != ERROR_NONE;
        bytes[at] = original;
    }
    assert_in_range(refused, 1, size - HEADER_SIZE - 1);
    fclose(file);
    free(command);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(values_follow_time_and_levels),
        SESSION_TEST(a_mean_passes_over_blanks_and_forgets_huge_values),
        SESSION_TEST(no_value_depends_on_the_present_or_the_future),
        SESSION_TEST(bad_calls_name_the_way_out),
        SESSION_TEST(only_the_past_of_the_target_is_a_feature),
        SESSION_TEST(a_lag_shorter_than_the_gap_is_refused),
        SESSION_TEST(sealed_rows_never_show_through_a_lag),
        SESSION_TEST(every_state_can_be_replayed),
        SESSION_TEST(predict_looks_back_at_training_and_the_file),
        SESSION_TEST(predict_names_the_rows_without_history),
        SESSION_TEST(an_altered_model_file_is_safe),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
