/* Scores of predictions. */
#pragma once

#include "data/dataset.h"

typedef struct Metric {
    const char *name, *summary;
    Task task;
    bool lower_is_better;
} Metric;

enum { METRIC_LIMIT = 16 };

extern const Metric *const metrics[]; /* NULL-ended; a task's first is its default */

const Metric *metric_find(const char *name, Error *error);
const Metric *metric_default(Task task);
size_t metric_index(const Metric *metric); /* its position in the list */
