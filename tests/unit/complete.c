/* What Tab offers at each place in a command. */
#include "support/fixture.h"

#include "command/complete.h"

#include <stdlib.h>
#include <string.h>

static int open_table(void **shared)
{
    Session *session = session_new();
    session_run(session, "load %s; model ridge",
                session_file(session, "homes.csv",
                             "area,age,Sale Price,price\n1,5,2,3\n2,3,4,5\n3,8,1,9\n4,1,7,2\n"));
    *shared = session;
    return 0;
}

/* The lines that the matches would make, with | between. */
static void check_lines(Session *session, const char *line, const char *expected)
{
    State *state = workspace_state(session_workspace(session));
    Completion completion = complete_line(state, line);
    Text lines = {0};
    for (size_t i = 0; i < completion.matches.count; i++) {
        const char *match = completion.matches.items[i];
        text_add(&lines, "%s%.*s", i ? "|" : "", (int)completion.start, line);
        complete_spell(&completion, match, complete_needs_quotes(&completion, match), true, &lines);
    }
    assert_string_equal(text_chars(&lines), expected);
    text_free(&lines);
    strings_free(&completion.matches);
    state_release(state);
}

static void commands_complete_in_each_statement(void **shared)
{
    check_lines(*shared, "kfo", "kfold");
    check_lines(*shared, "fit; boots", "fit; bootstrap");
    check_lines(*shared, "nonsense ", "");
    check_lines(*shared, "help kfo", "help kfold");
    check_lines(*shared, "bind F5 kfo", "bind F5 kfold");
}

static void columns_complete_with_the_quotes_that_they_need(void **shared)
{
    check_lines(*shared, "features a", "features all|features area|features age");
    check_lines(*shared, "features -ar", "features -area");
    check_lines(*shared, "describe sa", "describe \"Sale Price\"");
    check_lines(*shared, "describe 'Sale P", "describe 'Sale Price'");
    check_lines(*shared, "kfold group=ar", "kfold group=area");
    check_lines(*shared, "derive z = log(ar", "derive z = log(area");
    check_lines(*shared, "derive z = age*sa", "derive z = age*`Sale Price`");
    check_lines(*shared, "filter age=ar", "filter age=area");
}

static void models_parameters_and_values_complete(void **shared)
{
    check_lines(*shared, "model ri", "model ridge");
    check_lines(*shared, "model logi", "");
    check_lines(*shared, "model tree max_d", "model tree max_depth=");
    check_lines(*shared, "model vote (knn n_n", "model vote (knn n_neighbors=");
    check_lines(*shared, "set al", "set alpha=");
    check_lines(*shared, "set scale=m", "set scale=minmax");
    check_lines(*shared, "step al", "step alpha");
    check_lines(*shared, "kfold 5 shuffle=", "kfold 5 shuffle=no|kfold 5 shuffle=yes");
    check_lines(*shared, "option metric=ma", "option metric=mae|option metric=mape");
}

static void unlisted_matches_still_limit_what_is_shared(void **shared)
{
    Text table = {0};
    for (int column = 0; column < MOST_MATCHES + 5; column++) {
        text_add(&table, "gene_%d,", column);
    }
    text_add(&table, "GEM,y\n");
    for (int cell = 0; cell < 2 * (MOST_MATCHES + 7); cell++) {
        text_add(&table, "%d%c", cell, (cell + 1) % (MOST_MATCHES + 7) ? ',' : '\n');
    }
    session_run(*shared, "load %s", session_file(*shared, "wide.csv", table.chars));
    text_free(&table);
    State *state = workspace_state(session_workspace(*shared));
    Completion completion = complete_line(state, "describe g");
    assert_int_equal(completion.matches.count, MOST_MATCHES);
    assert_int_equal(completion.unlisted, 6);
    assert_int_equal(completion.shared, 2);
    strings_free(&completion.matches);
    state_release(state);
}

static void control_characters_are_never_offered_as_they_are(void **shared)
{
    session_run(*shared, "load %s", session_file(*shared, "odd.csv", "q\xc2\x9bz,y\n1,2\n3,5\n"));
    check_lines(*shared, "describe q", "describe \"q\\xc2\\x9bz\"");
    check_lines(*shared, "describe 'q", "");
    check_lines(*shared, "derive z = q", "");
}

static void paths_and_samples_complete(void **shared)
{
    const char *path = session_file(*shared, "homes.csv", NULL);
    char *whole = text_format("load %s", path);
    char *part = mem_substring(whole, strlen(whole) - 5);
    check_lines(*shared, part, whole);
    check_lines(*shared, "load sample:pe", "load sample:penguins");
    free(part);
    free(whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_complete_in_each_statement),
        cmocka_unit_test(columns_complete_with_the_quotes_that_they_need),
        cmocka_unit_test(models_parameters_and_values_complete),
        cmocka_unit_test(paths_and_samples_complete),
        cmocka_unit_test(unlisted_matches_still_limit_what_is_shared),
        cmocka_unit_test(control_characters_are_never_offered_as_they_are),
    };
    return cmocka_run_group_tests(tests, open_table, fixture_close);
}
