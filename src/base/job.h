/* A piece of work that can be watched and stopped from another thread. */
#pragma once

#include "base/error.h"

#include <stdatomic.h>
#include <stdint.h>

typedef struct Runner Runner;

/* Start a whole job from {.runner = runner}. With no runner, its tasks run one after another. */
typedef struct Job {
    Runner *runner;
    struct Job *parent;
    double share; /* of the parent's progress */
    atomic_bool cancelled;
    _Atomic uint64_t progress;
    _Atomic(const char *) label;
    _Atomic double begun; /* when the progress last started from 0 */
} Job;

/* A part of `parent` whose own progress, from 0 to 1, counts for `share` of the parent's. */
#define JOB_PART(whole, part) ((Job){.runner = (whole)->runner, .parent = (whole), .share = (part)})

/* Starts the progress bar afresh, under a static label. Only a whole job has a bar to restart. */
void job_begin(Job *job, const char *label);
void job_advance(Job *job, double fraction);
void job_reach(Job *job, double done); /* advances to there, unless it is further on */
void job_finish(Job *job);
double job_progress(const Job *job);

/* Safe in a signal handler. */
void job_cancel(Job *job);
bool job_cancelled(const Job *job);

/* False, with ERROR_CANCELLED, once the job is to stop. Call it at least every 50 ms. */
bool job_check(const Job *job, Error *error);

/* Seconds on a clock that never goes back. */
double clock_seconds(void);
