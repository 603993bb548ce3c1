/* The expression language, through derive and filter. */
#include "support/fixture.h"

#include "base/random.h"
#include "data/expr.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void load_small(Session *session)
{
    session_run(session, "load %s",
                session_file(session, "small.csv",
                             "a,gap,odd name,kind,code,day,b`c\n"
                             "4,,2.5,elm,1,2024-02-29 13:00,1\n"
                             "-9,3,0,oak,2,1969-12-28 00:00,2\n"
                             "0,5,7,,3+,2023-12-31 23:59,3\n"
                             "1,6,8,elm,1,2020-01-01 00:00,4\n"));
}

static json_t *cell_of(Session *session, const char *expression, int row)
{
    session_run(session, "derive it = %s; rows", expression);
    char *path = text_format("rows/%d/7", row);
    json_t *cell = json_incref(session_json(session, path));
    free(path);
    session_run(session, "undo");
    return cell;
}

static void gives(Session *session, const char *expression, int row, double expected)
{
    json_t *cell = cell_of(session, expression, row);
    const double value = json_is_number(cell) ? json_number_value(cell) : (double)NAN;
    json_decref(cell);
    if (isnan(expected) ? !isnan(value) : !(fabs(value - expected) < 1e-12)) {
        fail_msg("%s gave %g on row %d, not %g", expression, value, row, expected);
    }
}

static void gives_text(Session *session, const char *expression, int row, const char *expected)
{
    json_t *cell = cell_of(session, expression, row);
    assert_true(text_equal(json_string_value(cell), expected));
    json_decref(cell);
}

static void operators_bind_as_in_mathematics(void **state)
{
    Session *session = *state;
    load_small(session);
    gives(session, "1 + 2 * 3 - 4 / 8", 0, 6.5);
    gives(session, "10 - 3 - 2", 0, 5);
    gives(session, "-a^2", 0, -16);
    gives(session, "2^3^2", 0, 512);
    gives(session, "2^-1 * 6", 0, 3);
    gives(session, "not a > 5 and a > 3", 0, 1);
    gives(session, "a == 4 or a == 1 and a == 2", 0, 1);
    gives(session, "(a > 0) + (a > 1) + .5e1", 0, 7);
    gives(session, "A * `odd name` + `b``c`", 0, 11);
    gives(session, "a = 4 && a <> 5", 0, 1);
}

static void functions_give_their_values(void **state)
{
    Session *session = *state;
    load_small(session);
    gives(session, "log(exp(a)) + sqrt(a) + log10(1000)", 0, 9);
    gives(session, "abs(a) + floor(-0.5) + round(2.5)", 1, 11);
    gives(session, "min(a, 3, 9, 3.5) + max(a, 3)", 0, 7);
    gives(session, "if(a < 0, 0, a)", 1, 0);
    gives(session, "sin(a)^2 + cos(a)^2", 0, 1);
}

static void missing_cells_spread_only_where_they_matter(void **state)
{
    Session *session = *state;
    load_small(session);
    const char *const unknown[] = {"gap + 1",     "gap > 1",       "gap != 1",     "gap^0",
                                   "min(gap, 1)", "not gap",       "gap > 1 or 0", "1 / (a - 4)",
                                   "log(a - 4)",  "sqrt(-a)",      "exp(1000)",    "1 / 0 > 5",
                                   "1e308 * 10",  "if(gap, 1, 2)", "(-8)^0.5"};
    for (size_t i = 0; i < COUNT_OF(unknown); i++) {
        gives(session, unknown[i], 0, NAN);
    }
    gives(session, "gap > 1 or a == 4", 0, 1);
    gives(session, "gap > 1 and a == 5", 0, 0);
    gives(session, "if(missing(gap), -1, gap)", 0, -1);
    gives(session, "missing(kind)", 2, 1);
    gives(session, "kind != \"elm\"", 2, NAN);
}

static void dates_have_parts_and_differences(void **state)
{
    Session *session = *state;
    load_small(session);
    gives(session, "year(day) * 10000 + month(day) * 100 + day(day)", 0, 20240229);
    gives(session, "weekday(day) * 100 + hour(day)", 0, 413);
    gives(session, "weekday(day) * 10000 + year(day)", 1, 71969);
    gives(session, "day - \"2019-12-01\"", 3, 31);
    gives(session, "day >= \"2024-01-01\"", 2, 0);
    gives_text(session, "day + 366", 3, "2021-01-01");
    gives(session, "day + 1e18", 3, NAN);
    session_refuses(session, "filter day > 2020-01-01", "write a date in quotes");
    session_refuses(session, "filter day > \"2020-02-30\"", "write a date in quotes");
}

static void text_compares_and_makes_categories(void **state)
{
    Session *session = *state;
    load_small(session);
    gives(session, "kind == 'oak'", 1, 1);
    gives(session, "kind < \"f\"", 0, 1);
    gives(session, "code == 2", 1, 1);
    gives(session, "code == 2", 2, 0);
    gives_text(session, "if(missing(kind), \"a;b\", kind)", 2, "a;b");
    session_run(session, "derive k = if(a > 0, \"oak\", kind); describe k");
    assert_string_equal(session_string(session, "columns/k/type"), "category");
    assert_near(session_number(session, "columns/k/levels"), 1, 0);
    session_run(session, "filter kind != \"Oak\"");
    assert_true(session_noted(session, "did you mean \"oak\""));
    session_run(session, "type a category; filter a * 2 > 1");
    assert_near(session_number(session, "rows"), 2, 0);
}

static void errors_point_at_their_place(void **state)
{
    Session *session = *state;
    load_small(session);
    const char *const cases[][2] = {
        {"filter a > gapp + 1", "at character 5, 'gapp + 1': no column 'gapp'; did you mean 'gap'"},
        {"derive z = a +", "at the end of the expression"},
        {"derive z = (a + 1", "a closing bracket"},
        {"derive z = a + 1)", "at character 6, ')'"},
        {"derive z = sqr(a)", "did you mean 'sqrt'"},
        {"derive z = max(a)", "two or more values"},
        {"derive z = if(a, 1, 2, 3, 4)", "three values"},
        {"derive z = a + kind", "at character 3, '+ kind': '+' cannot take a number (a) and text"},
        {"derive z = 2a", "backticks"},
        {"derive z = \"a", "never closes"},
        {"derive a = 1", "already a column"},
        {"derive a > 1", "expected a name"},
        {"filter odd name > 1", "write `odd name`"},
        {"filter \"odd name\" > 1", "backticks"},
        {"filter \"kind\" == \"elm\"", "backticks"},
        {"filter kind == elm", "text goes in quotes"},
        {"filter 0 < a < 3", "do not chain"},
        {"filter a > 0 & a < 3", "write and, or, not"},
        {"filter a + 1", "not a condition"},
        {"filter a > 100", "no row passes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        session_refuses(session, cases[i][0], cases[i][1]);
    }
}

static char *repeated(const char *before, const char *after, size_t times)
{
    Text text = {0};
    text_add(&text, "derive z%zu = ", times);
    for (size_t i = 0; i < 2 * times; i++) {
        text_add(&text, "%s%s", i == times ? "a" : "", i < times ? before : after);
    }
    return text_take(&text);
}

static void nesting_is_limited_but_length_is_not(void **state)
{
    Session *session = *state;
    load_small(session);
    const char *const nests[][2] = {{"(", ")"}, {"-", ""}, {"abs(", ")"}, {"1^", ""}, {"not ", ""}};
    for (size_t i = 0; i < COUNT_OF(nests); i++) {
        char *deep = repeated(nests[i][0], nests[i][1], 64);
        char *deeper = repeated(nests[i][0], nests[i][1], 65);
        session_run(session, "%s; undo", deep);
        session_refuses(session, deeper, "limit of 64");
        free(deep);
        free(deeper);
    }
    char *sum = repeated("", "+a", 20000);
    session_run(session, "%s; rows", sum);
    assert_near(session_number(session, "rows/0/7"), 80004, 0);
    free(sum);
}

static void every_row_of_a_long_table_is_worked_out(void **state)
{
    Session *session = *state;
    session_run(session,
                "generate quadratic n=40001 noise=0; filter abs(x^2 + x + 2.5 - y) < 1e-9");
    assert_near(session_number(session, "rows"), 40001, 0);
}

/* Whatever parses has a formula that gives the same column again. */
static void random_expressions_fail_cleanly_or_round_trip(void **state)
{
    static const char *const pieces[] = {
        "a", "GAP", "`odd name`", "kind", "day",   "code", "2",    "\"x\\\"$\"", "'2020-01-01'",
        "+", "-",   "*",          "^",    "==",    "<",    " or ", " not ",      "(",
        ")", ",",   "if(",        "min(", "year(", " "};
    Session *session = *state;
    load_small(session);
    State *loaded = workspace_state(session_workspace(session));
    Rng rng = {1};
    size_t parsed = 0;
    for (int round = 0; round < 20000; round++) {
        Text source = {0};
        for (uint32_t left = 1 + rng_below(&rng, 7); left > 0; left--) {
            text_add(&source, "%s", pieces[rng_below(&rng, COUNT_OF(pieces))]);
        }
        Job job = {0};
        Error error;
        Column *first = expr_column(loaded->table, "z", source.chars, nullptr, &job, &error);
        if (first) {
            Column *again = expr_column(loaded->table, "z", first->formula, nullptr, &job, &error);
            assert_non_null(again);
            assert_string_equal(again->formula, first->formula);
            assert_int_equal(again->type, first->type);
            assert_int_equal(again->missing, first->missing);
            column_release(again);
            parsed++;
        }
        column_release(first);
        text_free(&source);
    }
    assert_true(parsed > 1000);
    state_release(loaded);
}

/* In each group, the first is less than the second, and the third is missing. */
static void every_comparison_orders_every_type(void **state)
{
    Session *session = *state;
    load_small(session);
    static const struct {
        const char *symbol;
        bool less, equal, greater;
    } comparisons[] = {{"==", false, true, false}, {"=", false, true, false},
                       {"!=", true, false, true},  {"<>", true, false, true},
                       {"<", true, false, false},  {"<=", true, true, false},
                       {">", false, false, true},  {">=", false, true, true}};
    static const char *const operands[][3] = {
        {"-a", "`odd name`", "gap"},
        {"day", "(day + 0.5)", "(day + gap)"},
        {"kind", "\"elms\"", "if(gap > 0, kind, \"ash\")"},
    };
    for (size_t c = 0; c < COUNT_OF(comparisons); c++) {
        const struct {
            size_t left, right;
            double expected;
        } cases[] = {{0, 1, comparisons[c].less},
                     {0, 0, comparisons[c].equal},
                     {1, 0, comparisons[c].greater},
                     {0, 2, NAN},
                     {2, 0, NAN}};
        for (size_t i = 0; i < COUNT_OF(operands) * COUNT_OF(cases); i++) {
            const char *const *group = operands[i / COUNT_OF(cases)];
            const size_t k = i % COUNT_OF(cases);
            char *expression = text_format("%s %s %s", group[cases[k].left], comparisons[c].symbol,
                                           group[cases[k].right]);
            gives(session, expression, 0, cases[k].expected);
            free(expression);
        }
    }
}

static void derive_says_why_a_column_is_no_feature(void **state)
{
    Session *session = *state;
    static const char *const cases[][2] = {
        {"free = x3 + 1", nullptr},
        {"freer = free * x4", nullptr},
        {"flat = 0 * free", "constant"},
        {"child = goal + freer", "derived from the target"},
        {"`grand child` = child + 1", "derived from the target"},
        {"last = `grand child` * x1", "derived from the target"},
        {"sibling = x1 + free", "shares the target's source"},
        {"nephew = sibling + 1", "shares the target's source"},
    };
    session_run(session,
                "generate friedman; derive both = x1 + x2; derive goal = 2 * both; target goal");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        session_run(session, "derive %s", cases[i][0]);
        const char *remark = strstr(session_text(session), "not a feature");
        assert_true(cases[i][1] ? remark && strstr(remark, cases[i][1]) : !remark);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(operators_bind_as_in_mathematics),
        SESSION_TEST(functions_give_their_values),
        SESSION_TEST(missing_cells_spread_only_where_they_matter),
        SESSION_TEST(dates_have_parts_and_differences),
        SESSION_TEST(text_compares_and_makes_categories),
        SESSION_TEST(every_comparison_orders_every_type),
        SESSION_TEST(derive_says_why_a_column_is_no_feature),
        SESSION_TEST(errors_point_at_their_place),
        SESSION_TEST(nesting_is_limited_but_length_is_not),
        SESSION_TEST(every_row_of_a_long_table_is_worked_out),
        SESSION_TEST(random_expressions_fail_cleanly_or_round_trip),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
