/* Calls of the serial build of OpenBLAS, which has no locks, never overlap. */
#include "support/session.h"

#include "base/tasks.h"
#include "num/blas.h"

#include <sched.h>

enum { THREADS = 4, CALLS = 2000 };

/* This program's definition comes before the library's. */
int openblas_get_parallel(void)
{
    return OPENBLAS_SEQUENTIAL;
}

typedef struct {
    atomic_int inside, overlaps, calls;
} Library;

static int routine(Library *library)
{
    library->overlaps += library->inside++ > 0;
    sched_yield();
    library->inside--;
    return 1;
}

static bool call_routine(void *context, size_t, Error *)
{
    Library *library = context;
    library->calls += BLAS(routine(library));
    return true;
}

static void the_serial_build_has_one_caller_at_a_time(void **)
{
    Job job = {.runner = runner_new(THREADS)};
    Library library = {};
    Error error;
    assert_true(tasks_run(&job, CALLS, call_routine, &library, &error));
    assert_int_equal(library.calls, CALLS);
    assert_int_equal(library.overlaps, 0);
    runner_free(job.runner);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_serial_build_has_one_caller_at_a_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
