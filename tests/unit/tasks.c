/* The task runner, with more threads than this machine may have cores. */
#include "support/session.h"

#include "base/pace.h"
#include "base/tasks.h"

#include <math.h>
#include <time.h>

enum { OUTER = 23, INNER = 50, THREADS = 5 };

typedef struct {
    Job job;
    atomic_size_t sum;
    size_t consumed, failing_from;
} Work;

static bool add_index(void *context, size_t index, Error *error)
{
    Work *work = context;
    atomic_fetch_add(&work->sum, index);
    return true;
}

static bool produce_square(void *context, size_t index, Archive *result, Error *error)
{
    Work *work = context;
    size_t square = index * index;
    archive_size(result, &square);
    if (index >= work->failing_from) {
        return FAIL(error, "task %zu", index);
    }
    return tasks_run(&work->job, INNER, add_index, work, error);
}

static bool consume_in_order(void *context, size_t index, Archive *result, Error *error)
{
    Work *work = context;
    size_t square = 0;
    archive_size(result, &square);
    return (index == work->consumed++ && square == index * index) || FAIL(error, "out of order");
}

static bool run_stream(Work *work, Error *error)
{
    const TaskStream stream = {OUTER, produce_square, consume_in_order, work};
    return tasks_stream(&work->job, &stream, error);
}

static void nested_tasks_each_run_once(void **state)
{
    for (int trial = 0; trial < 50; trial++) {
        Work work = {.job.runner = *state, .failing_from = OUTER};
        Error error;
        assert_true(run_stream(&work, &error));
        assert_int_equal(work.consumed, OUTER);
        assert_int_equal(work.sum, OUTER * INNER * (INNER - 1) / 2);
    }
}

static void the_first_failure_is_reported(void **state)
{
    for (int trial = 0; trial < 50; trial++) {
        Work work = {.job.runner = *state, .failing_from = 7};
        Error error;
        assert_false(run_stream(&work, &error));
        assert_string_equal(error.message, "task 7");
        assert_int_equal(work.consumed, 7);
    }
}

enum { MANY_RESULTS = 5000 };

typedef struct {
    atomic_size_t waiting;
    size_t most_waiting;
} Pile;

static bool add_to_pile(void *context, size_t index, Archive *result, Error *error)
{
    (void)error;
    ((Pile *)context)->waiting++;
    archive_size(result, &index);
    return true;
}

static bool take_slowly(void *context, size_t index, Archive *result, Error *error)
{
    (void)error;
    Pile *pile = context;
    if (index == 0) {
        nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    }
    archive_size(result, &index);
    const size_t waiting = pile->waiting--;
    pile->most_waiting = MAX(pile->most_waiting, waiting);
    return true;
}

static void results_do_not_pile_up(void **state)
{
    Pile pile = {0};
    const TaskStream stream = {MANY_RESULTS, add_to_pile, take_slowly, &pile};
    Error error;
    assert_true(tasks_stream(&(Job){.runner = *state}, &stream, &error));
    assert_int_equal(pile.waiting, 0);
    assert_in_range(pile.most_waiting, 1, MANY_RESULTS / 10);
}

static void a_stream_needs_no_job(void **state)
{
    Work work = {.failing_from = OUTER};
    assert_true(tasks_stream(NULL, &(TaskStream){OUTER, produce_square, consume_in_order, &work},
                             &(Error){0}));
    assert_int_equal(work.consumed, OUTER);
}

static void a_cancelled_job_starts_nothing(void **state)
{
    Work work = {.job.runner = *state, .failing_from = OUTER};
    job_cancel(&work.job);
    Error error;
    assert_false(run_stream(&work, &error));
    assert_int_equal(error.kind, ERROR_CANCELLED);
    assert_int_equal(work.sum, 0);
}

static void parts_advance_the_whole(void **state)
{
    Job whole = {0};
    Job part = JOB_PART(&whole, 0.5);
    job_advance(&part, 0.5);
    assert_near(job_progress(&whole), 0.25, 1e-9);
    job_finish(&part);
    assert_near(job_progress(&whole), 0.5, 1e-9);
    job_cancel(&whole);
    assert_true(job_cancelled(&part));
}

static void the_time_left_follows_the_recent_pace(void **state)
{
    Job job = {0};
    Pace pace = {0};
    job_begin(&job, "first");
    const double start = job.begun;
    job_advance(&job, 0.001);
    assert_true(isnan(pace_left(&pace, &job, start + 0.2)));

    /* Half of the bar turns out to be no work, and the rest takes 1,000 seconds. */
    for (int second = 1; second < 1000; second++) {
        job_reach(&job, 0.5 + second / 2000.0);
        const double left = pace_left(&pace, &job, start + second);
        if (second >= 50) {
            assert_near(left, 1000 - second, 0.01);
        }
    }
    job_begin(&job, "second");
    job_advance(&job, 0.25);
    assert_near(pace_left(&pace, &job, job.begun + 2), 6, 1e-6);
    job_advance(&job, 1e-12);
    assert_near(pace_left(&pace, &job, job.begun + 4), 12, 1e-6);
}

static int start_runner(void **state)
{
    *state = runner_new(THREADS);
    return 0;
}

static int stop_runner(void **state)
{
    runner_free(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nested_tasks_each_run_once),
        cmocka_unit_test(the_first_failure_is_reported),
        cmocka_unit_test(results_do_not_pile_up),
        cmocka_unit_test(a_stream_needs_no_job),
        cmocka_unit_test(a_cancelled_job_starts_nothing),
        cmocka_unit_test(parts_advance_the_whole),
        cmocka_unit_test(the_time_left_follows_the_recent_pace),
    };
    return cmocka_run_group_tests(tests, start_runner, stop_runner);
}
