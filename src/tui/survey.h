/* What the panes show of the table itself: its visible rows, and a glance at each column. A worker
 * fills it in, and the panes draw as much as is there. */
#pragma once

#include "data/profile.h"
#include "tui/worker.h"

enum { GLANCE_BINS = 8 };

typedef struct {
    Association association; /* with the target */
    ColumnSummary extent;
    double histogram[GLANCE_BINS];
} Glance;

/* Start from {0}, and open the worker. */
typedef struct {
    Worker worker;
    State *state; /* that it is of, or NULL */
    Arena arena;
    Sample rows;
    Glance *glances;
    atomic_bool has_rows;
    atomic_size_t glanced; /* columns, from the first */
} Survey;

/* Starts afresh, once the worker is free, if the state has other rows, columns or target. */
void survey_follow(Survey *survey, const State *state);

/* NULL until it is known for this state. */
const Sample *survey_rows(const Survey *survey, const State *state);
const Glance *survey_glance(const Survey *survey, const State *state, size_t column);

void survey_free(Survey *survey); /* after the worker is closed */
