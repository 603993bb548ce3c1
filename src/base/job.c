#include "base/job.h"

#include <math.h>
#include <time.h>

/* Progress is kept in fixed point, so that threads can add to it without a lock. */
static const double whole_progress = 0x1p48;

void job_begin(Job *job, const char *label)
{
    if (job && !job->parent) {
        atomic_store(&job->progress, 0);
        atomic_store(&job->label, label);
        atomic_store(&job->begun, clock_seconds());
    }
}

void job_advance(Job *job, double fraction)
{
    for (; job && fraction > 0; job = job->parent) {
        const uint64_t amount = (uint64_t)(fmin(fraction, 1) * whole_progress);
        atomic_fetch_add_explicit(&job->progress, amount, memory_order_relaxed);
        fraction *= job->share;
    }
}

void job_reach(Job *job, double done)
{
    job_advance(job, done - job_progress(job));
}

void job_finish(Job *job)
{
    job_reach(job, 1);
}

double job_progress(const Job *job)
{
    return job ? fmin(1, (double)atomic_load(&job->progress) / whole_progress) : 0;
}

void job_cancel(Job *job)
{
    atomic_store(&job->cancelled, true);
}

bool job_cancelled(const Job *job)
{
    while (job && !atomic_load_explicit(&job->cancelled, memory_order_relaxed)) {
        job = job->parent;
    }
    return job != NULL;
}

bool job_check(const Job *job, Error *error)
{
    if (!job_cancelled(job)) {
        return true;
    }
    error_set(error, "stopped");
    error->kind = ERROR_CANCELLED;
    return false;
}

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
