/* How the numeric features go together, in an even sample of the rows. */
#pragma once

#include "base/job.h"
#include "data/dataset.h"

/* At most so many rows, in random order. */
Dataset *correlations_sample(const Dataset *data, size_t most, Error *error);

/* Centres the values and scales them to length 1, with 0 for missing ones. False if constant. */
bool standardise(double *values, size_t count);

typedef struct {
    size_t count;
    size_t *features; /* those that are numbers, and vary */
    double *with_target;
    double *matrix; /* [count][count] */
    double *values,
        *vectors; /* its eigenvalues and vectors; NULL if the rows are too few for them */
} Correlations;

bool correlations_are_invertible(const Dataset *data);
bool correlations_find(const Dataset *data, Correlations *found, Arena *arena, Job *job,
                       Error *error);

/* An entry of the matrix's inverse, which is huge for features that others determine exactly. */
double correlations_inverse(const Correlations *found, size_t i, size_t j);

/* Gives features that stand in for each other one leader: of them, the one that is most correlated
 * with the target. Any other feature is its own. */
bool correlations_group(const Dataset *data, size_t *leaders, Job *job, Error *error);
