/* Which rows and columns reach a model. */
#include "support/fixture.h"

#include "base/random.h"
#include "command/selection.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void load_text(Session *session, const char *contents)
{
    session_run(session, "load %s", session_file(session, "table.csv", contents));
}

/* Checks the features' names, joined by blanks. */
static void selects(Session *session, const char *commands, const char *expected)
{
    session_run(session, "%s", commands);
    State *state = workspace_state(session_workspace(session));
    ColumnUse *uses = mem_small(state->table->column_count, sizeof *uses);
    selection_columns(state, uses);
    Text names = {0};
    for (size_t c = 0; c < state->table->column_count; c++) {
        if (uses[c].selected) {
            text_add(&names, "%s%s", names.length ? " " : "", state->table->columns[c]->name);
        }
    }
    assert_string_equal(text_chars(&names), expected);
    text_free(&names);
    free(uses);
    state_release(state);
}

static const char *const MIXED = "id,a1,a2,b,site,same,y\n"
                                 "1,1,5,2,n,7,1.5\n2,2,,1,n,7,2.5\n3,3,4,2,s,7,\n"
                                 "4,4,8,9,s,7,0\n5,5,1,3,e,7,4.5\n6,6,2,2,e,7,7\n";

static void features_follow_names_signs_and_globs(void **state)
{
    Session *session = *state;
    load_text(session, MIXED);
    selects(session, "features", "a1 a2 b site");
    selects(session, "features B a1", "a1 b");
    selects(session, "features +site -b", "a1 site");
    selects(session, "features all -a*", "b site");
    selects(session, "features *", "a1 a2 b site");
    selects(session, "features +id", "id a1 a2 b site");
    selects(session, "features none", "");
    selects(session, "features all; target b", "a1 a2 site y");
    session_refuses(session, "features a1 sitte", "did you mean 'site'");
    session_refuses(session, "features z*", "no column matches");
    session_refuses(session, "features a1, a2", "not commas");
    selects(session, "features", "a1 a2 site y");
}

static void a_tick_box_is_no_default_target(void **state)
{
    load_text(*state, "x,y,smoker\n3,1,1\n5,2,\n4,4,1\n");
    selects(*state, "features", "x smoker");
}

static void columns_tied_to_the_target_are_left_out(void **state)
{
    Session *session = *state;
    load_text(session, MIXED);
    selects(session, "derive twice = 2 * y; derive more = twice + a1; derive c = b^2",
            "a1 a2 b site c");
    selects(session, "features a1 y twice b; derive high = Y > 2; target high", "a1 b");
    session_run(session, "features all; describe");
    assert_string_equal(session_string(session, "columns/y/reason"), "source of the target");
    assert_string_equal(session_string(session, "columns/more/reason"),
                        "shares the target's source");
    selects(session, "features +y", "a1 a2 b site y c");
    assert_true(session_noted(session, "tied to the target"));
    selects(session, "features all; target more", "a2 b site c");
}

static void a_later_column_cannot_change_what_a_formula_reads(void **state)
{
    Session *session = *state;
    load_text(session, MIXED);
    selects(session, "derive twice = 2 * Y; derive Y = b + 1", "a1 a2 b site Y");
}

static void the_schemes_columns_are_never_features(void **state)
{
    Session *session = *state;
    load_text(session, MIXED);
    selects(session, "features site b; scheme kfold 3 group=site", "b");
    selects(session, "scheme holdout column=site train=n test=e; features +site", "b");
    selects(session, "scheme kfold 2 time=b", "b site");
}

static void the_task_and_model_follow_the_target(void **state)
{
    Session *session = *state;
    session_run(session, "load sample:penguins; target");
    assert_string_equal(session_string(session, "task"), "classification");
    session_run(session, "model logistic C=3; target body_mass_g");
    assert_true(session_noted(session, "the model is now linear"));
    session_run(session, "model tree; derive big = body_mass_g > 4000; target big; model");
    assert_string_equal(session_string(session, "spec"), "tree");
    session_run(session, "target year; type year category; target");
    assert_string_equal(session_string(session, "task"), "classification");
    session_refuses(session, "target island task=regression", "holds text");
    session_refuses(session, "target sex positive=femal", "did you mean 'female'");
    session_refuses(session, "target species positive=Adelie", "two classes");
}

static void the_positive_class_is_the_later_unless_named(void **state)
{
    Session *session = *state;
    load_text(session, "x,y\n1,9\n2,9\n3,10\n4,9\n");
    session_run(session, "model baseline; fit");
    assert_near(session_number(session, "metrics/recall/train"), 0, 0);
    session_run(session, "target y positive=9.0; fit");
    assert_near(session_number(session, "metrics/recall/train"), 1, 0);
}

static void rows_that_are_left_out_are_counted(void **state)
{
    Session *session = *state;
    load_text(session, MIXED);
    session_run(session, "filter id > 1; model baseline impute=drop; fit");
    assert_near(session_number(session, "rows"), 3, 0);
    assert_true(session_noted(session, "1 filtered out, 1 without a target, 1 incomplete"));
}

static void hopeless_settings_say_why(void **state)
{
    Session *session = *state;
    load_text(session, MIXED);
    session_refuses(session, "features none; fit", "no features");
    session_refuses(session, "features all; target same; fit", "constant");
    session_refuses(session, "target site; filter id < 3; fit", "only one class, 'n'");
    session_refuses(session, "filter off; target y transform=log", "goes down to 0");
    session_refuses(session, "filter y > 0; target y transform=log; filter off; fit",
                    "use transform=log1p");
    session_refuses(session, "target y; filter id == 3; fit", "no rows are in use");
    session_run(session, "filter off");
    session_refuses(session, "generate sine n=1001; target y task=classification", "1,000");
}

static void a_log_target_is_scored_in_its_own_units(void **state)
{
    Session *session = *state;
    session_run(session,
                "generate sine; derive e = exp(x); target e transform=log; features x; fit");
    assert_near(session_number(session, "coefficients/x/value"), 1, 1e-9);
    assert_near(session_number(session, "metrics/rmse/train"), 0, 1e-8);
}

static void a_dataset_borrows_the_table_when_it_can(void **state)
{
    Session *session = *state;
    session_run(session, "generate friedman");
    State *current = workspace_state(session_workspace(session));
    Strings notes = {0};
    Error error;
    Dataset *data = selection_dataset(current, &notes, &(Job){0}, &error);
    assert_null(data->table_rows);
    assert_ptr_equal(data->features[3].values, current->table->columns[3]->values);
    assert_ptr_equal(data->response, current->table->columns[10]->values);
    assert_int_equal(notes.count, 0);
    dataset_free(data);
    state_release(current);
}

enum { DUPLICATE_ROWS = 300, DUPLICATE_COLUMNS = 9 };

static bool are_duplicates(double cells[][DUPLICATE_ROWS], const int32_t *codes, size_t a, size_t b)
{
    bool same = codes[a] == codes[b];
    for (size_t c = 0; c < DUPLICATE_COLUMNS; c++) {
        same = same && (cells[c][a] == cells[c][b] || (isnan(cells[c][a]) && isnan(cells[c][b])));
    }
    return same;
}

static void duplicates_are_those_that_comparing_every_pair_finds(void **state)
{
    static const double rare[] = {-0.0, 1, NAN, -NAN};
    Rng rng = {7};
    for (uint32_t rarity = 4; rarity < 40; rarity += 5) {
        double cells[DUPLICATE_COLUMNS][DUPLICATE_ROWS];
        int32_t codes[DUPLICATE_ROWS], numbers[DUPLICATE_ROWS];
        Feature features[DUPLICATE_COLUMNS] = {{.codes = codes}};
        for (size_t row = 0; row < DUPLICATE_ROWS; row++) {
            codes[row] = (int32_t)rng_below(&rng, 2) - 1;
            for (size_t c = 0; c < DUPLICATE_COLUMNS; c++) {
                const uint32_t draw = rng_below(&rng, rarity);
                cells[c][row] = draw < COUNT_OF(rare) ? rare[draw] : 0;
                features[c].values = c > 0 ? cells[c] : NULL;
            }
        }
        const Dataset data = {DUPLICATE_ROWS, DUPLICATE_COLUMNS, features, .target = cells[0]};
        size_t distinct = 0, next = 0;
        Error error;
        assert_true(dataset_duplicates(&data, numbers, &distinct, &error));
        for (size_t row = 0; row < DUPLICATE_ROWS; row++) {
            size_t first = 0;
            while (!are_duplicates(cells, codes, first, row)) {
                first++;
            }
            assert_int_equal(numbers[row], first == row ? (int32_t)next++ : numbers[first]);
        }
        assert_int_equal(distinct, next);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(features_follow_names_signs_and_globs),
        SESSION_TEST(a_tick_box_is_no_default_target),
        SESSION_TEST(columns_tied_to_the_target_are_left_out),
        SESSION_TEST(a_later_column_cannot_change_what_a_formula_reads),
        SESSION_TEST(the_schemes_columns_are_never_features),
        SESSION_TEST(the_task_and_model_follow_the_target),
        SESSION_TEST(the_positive_class_is_the_later_unless_named),
        SESSION_TEST(rows_that_are_left_out_are_counted),
        SESSION_TEST(hopeless_settings_say_why),
        SESSION_TEST(a_log_target_is_scored_in_its_own_units),
        SESSION_TEST(a_dataset_borrows_the_table_when_it_can),
        SESSION_TEST(duplicates_are_those_that_comparing_every_pair_finds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
