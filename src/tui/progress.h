/* A job's progress bar, with the time left. */
#pragma once

#include "tui/worker.h"

/* Start from {0}. It notices when a job starts another stage. */
typedef struct {
    double job_started, stage_started, done;
    const char *label;
} Progress;

/* Fills line `y`. `waiting` counts the commands behind the job. */
void progress_draw(Progress *progress, const Worker *worker, const char *what, size_t waiting,
                   int y, int width);
