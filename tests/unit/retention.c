/* The history lets go of large tables and filters, and loses nothing but old steps of undo. */
#include "support/fixture.h"

#include "command/outline.h"
#include "command/recovery/recovery.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* A column has 2 MB, and the history may hold 128. */
enum { ROWS = 250000, LOADS = 5 };

static const char *write_table(Session *session, int slope)
{
    Text text = {0};
    text_add(&text, "x,y\n");
    for (int row = 0; row < ROWS; row++) {
        text_add(&text, "%d,%d\n", row % 1009, slope * (row % 1009) + row % 313);
    }
    const char *path = session_file(session, "tall.csv", text.chars);
    text_free(&text);
    return path;
}

/* Tables of 44 MB. */
static void crowd_out(Session *session)
{
    for (int i = 0; i < LOADS; i++) {
        session_run(session, "generate friedman n=500000 seed=%d", i);
    }
}

static bool run_is_outline(Session *session, size_t index)
{
    return state_is_outline(workspace_run_at(session_workspace(session), index)->state);
}

static size_t undo_all(Session *session)
{
    size_t steps = 0;
    while (session_try(session, "undo") == ERROR_NONE) {
        steps++;
    }
    return steps;
}

static void a_run_outlasts_its_table(void **state)
{
    const char *path = write_table(*state, 2);
    session_run(*state,
                "load %s; structure none; derive z = x * x; seal 0.2; filter y > 0; "
                "target y transform=log; final; holdout",
                path);
    const double score = session_number(*state, "metrics/r2/test");
    session_run(*state, "runs");
    json_t *listed = json_incref(session_json(*state, "runs"));
    crowd_out(*state);
    assert_true(run_is_outline(*state, 0) && run_is_outline(*state, 1));
    session_run(*state, "runs");
    assert_true(json_equal(listed, session_json(*state, "runs")));
    json_decref(listed);

    session_run(*state, "use 2; save script %s", session_file(*state, "again.fsc", NULL));
    session_run(*state, "holdout");
    assert_near(session_number(*state, "metrics/r2/test"), score, 0);
    session_run(*state, "final");
    assert_near(session_number(*state, "looks"), 2, 0);
    assert_true(isfinite(session_number(*state, "first_look")));

    setenv("XDG_STATE_HOME", session_file(*state, "state", NULL), 1);
    recovery_stop(recovery_start(session_workspace(*state)));
    Session *resumed = session_new();
    assert_int_equal(recovery_resume(session_workspace(resumed), &(Host){0}, &(Job){0}),
                     ERROR_NONE);
    session_run(resumed, "final");
    assert_near(session_number(resumed, "looks"), 3, 0);
    session_run(resumed, "source %s", session_file(*state, "again.fsc", NULL));
    session_free(resumed);
}

static void a_changed_file_is_not_taken_for_the_old_one(void **state)
{
    const char *path = write_table(*state, 2);
    session_run(*state, "load %s; holdout", path);
    crowd_out(*state);
    crowd_out(*state);
    write_table(*state, 3);
    session_refuses(*state, "use 1", "tall.csv has changed");
    assert_int_equal(unlink(path), 0);
    session_refuses(*state, "use 1", "let go to save memory");
}

static void the_last_load_can_be_undone(void **state)
{
    session_run(*state, "generate friedman n=1600000; generate sine n=50; model ridge; "
                        "filter x > 1; undo; undo; undo");
    State *back = workspace_state(session_workspace(*state));
    assert_false(state_is_outline(back));
    assert_int_equal(back->table->rows, 1600000);
    state_release(back);
}

static void filters_are_let_go_and_made_again(void **state)
{
    enum { FILTERS = 80 };
    const char *path = write_table(*state, 2);
    session_run(*state, "load %s; structure none; filter x < 5; holdout", path);
    const double rows = session_number(*state, "rows");
    for (int i = 0; i < FILTERS; i++) {
        session_run(*state, "filter x > %d", i);
    }
    assert_true(run_is_outline(*state, 0));
    assert_int_equal(unlink(path), 0);
    session_run(*state, "use 1; holdout");
    assert_near(session_number(*state, "rows"), rows, 0);
    assert_in_range(undo_all(*state), 60, 70);
}

static void small_tables_are_all_kept(void **state)
{
    for (int i = 0; i < 50; i++) {
        session_run(*state, "load sample:diabetes; holdout");
    }
    assert_false(run_is_outline(*state, 0));
    assert_int_equal(undo_all(*state), 51);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(a_run_outlasts_its_table),
        SESSION_TEST(a_changed_file_is_not_taken_for_the_old_one),
        SESSION_TEST(the_last_load_can_be_undone),
        SESSION_TEST(filters_are_let_go_and_made_again),
        SESSION_TEST(small_tables_are_all_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
