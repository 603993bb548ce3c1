/* The time that a job has left, from how fast it has lately gone. */
#pragma once

#include "base/job.h"

typedef struct {
    double time, done;
} Milestone;

/* Start from {0}. It starts again with each stage of the job. */
typedef struct {
    double begun;
    Milestone older, newer;
    double done;
} Pace;

/* Seconds, or NaN while it is too early to say. Call it every so often, with clock_seconds(). */
double pace_left(Pace *pace, const Job *job, double now);
