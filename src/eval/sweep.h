/* Candidates that vary a model's parameters. */
#pragma once

#include "eval/study.h"

/* It owns its specs. Start from {0}. */
typedef struct {
    Candidate *items;
    Spec **specs;
    size_t count;
} Candidates;

/* Refuses so many candidates if they would not fit in memory. */
bool candidates_admit(size_t count, const Spec *like, Error *error);

void candidates_add(Candidates *candidates, Spec *spec, double share); /* takes over the spec */
void candidates_free(Candidates *candidates);

/* Adds a copy of `base` for each value of one parameter. */
bool candidates_sweep(Candidates *candidates, const Spec *base, const char *param,
                      const Strings *values, Error *error);

/* At most about `most` values of a parameter, rising, over the range that suits the data. */
bool sweep_values(const Spec *spec, const Dataset *data, const ParamSpec *param, size_t most,
                  Strings *values, Job *job, Error *error);

/* A copy of `best` at the next degree, if that would add columns and the usual range for `spec`
 * stops short of it. Else NULL. */
Spec *sweep_next_degree(const Spec *spec, const Spec *best, const Dataset *data, Job *job);

/* The name of the spec's complexity parameter, or NULL. */
const char *sweep_complexity(const Spec *spec);

/* A number that is larger where this parameter makes the model richer. NaN where the parameter has
 * no such direction, or its value is chosen by the fit. */
double sweep_richness(const Spec *spec, const char *param);

/* Of the candidates within one standard error of the best, the simplest by each of `params` in
 * turn, and then the best. */
size_t sweep_simplest(const Candidates *candidates, const Evaluations *results,
                      const Metric *metric, const Strings *params);
