/* A study's candidates, gathered into paths: those that one fit can serve. */
#pragma once

#include "eval/study.h"

typedef struct {
    size_t *members; /* positions among the candidates */
    const Spec **specs;
    size_t variants;
    const Candidate *first;
    const char *param; /* in which they differ */
    double fit_cost;   /* rough seconds */
    const Shared *shared;
    bool finished;
} Path;

typedef struct {
    Path *items;
    size_t count;
} Paths;

/* In order of their first candidates. `keeps_rows` says that each variant will hold numbers for
 * every row, which shortens the paths on large tables. */
Paths paths_gather(const Study *study, bool keeps_rows);
void paths_free(Paths *paths);
