/* A job's progress bar, with the time left. */
#pragma once

#include "base/pace.h"
#include "tui/worker.h"

/* Fills line `y`. `waiting` counts the commands behind the job. */
void progress_draw(Pace *pace, const Worker *worker, const char *what, size_t waiting, int y,
                   int width);
