/* The task runner. How work is cut into tasks must not depend on the number of threads, and sums
 * are taken in task order, so that results never do. */
#pragma once

#include "base/archive.h"
#include "base/job.h"

#include <locale.h>
#include <pthread.h>
#include <stddef.h>

/* 0 threads means every core that the process may use. */
Runner *runner_new(size_t threads);
void runner_set_threads(Runner *runner, size_t threads);
void runner_cap_threads(Runner *runner, size_t most); /* whatever is asked for later */
size_t runner_threads(const Runner *runner);          /* 1 for NULL */
void runner_free(Runner *runner);

typedef bool TaskFunction(void *context, size_t index, Error *error);

/* Runs tasks 0 to count-1 on this machine's threads. Calls nest: idle threads join inner loops.
 * A hand-over costs about a microsecond. Of several failures, the lowest index is reported. */
bool tasks_run(Job *job, size_t count, TaskFunction *task, void *context, Error *error);

/* Tasks that could run on another machine: all that leaves `produce` is what it writes.
 * `consume` reads each result, one at a time and in order of index, on any thread. */
typedef struct {
    size_t count;
    bool (*produce)(void *context, size_t index, Archive *result, Error *error);
    bool (*consume)(void *context, size_t index, Archive *result, Error *error);
    void *context;
} TaskStream;

bool tasks_stream(Job *job, const TaskStream *stream, Error *error);

/* Another back end for the outermost streams; those inside its tasks stay on this machine. */
typedef bool StreamBackEnd(void *self, Job *job, const TaskStream *stream, Error *error);
void runner_set_back_end(Runner *runner, StreamBackEnd *back_end, void *self);

/* For back ends: hands over a written result, and frees it. */
bool task_consume(const TaskStream *stream, size_t index, Archive *result, Error *error);

enum { SIGNAL_STACK = 64 << 10 };

/* The front ends set the user's locale for the terminal's sake. Commands and their threads use the
 * C locale, so that letter case, and with it the result, is the same there as in a script. This
 * gives it to the calling thread, and returns the former one for uselocale(). */
locale_t thread_use_c_locale(void);

/* Starts a thread that leaves the terminal's signals to the main one, and has a signal stack. */
bool thread_start(pthread_t *thread, void *(*function)(void *), void *argument);
