/* Least squares where some columns are combinations of others. */
#pragma once

#include "num/matrix.h"

/* Column order[rank + d] equals the sum over k of ties(k, d) * column order[k]. */
typedef struct {
    size_t columns, rank;
    size_t *order;
    Matrix ties;
} Dependence;

/* Of the columns that cholesky_factor() left out. */
bool dependence_of_factor(Matrix r, Arena *arena, Dependence *dependence, Job *job, Error *error);

/* Fits the last column of `system` from the others by QR with column pivoting, and destroys it.
 * A column is dependent, and gets no weight, once what is left of it is no longer than its
 * `noise`. */
bool dependence_solve(Matrix system, const double *noise, double *weights, Arena *arena,
                      Dependence *dependence, Job *job, Error *error);

/* Replaces weights that are 0 for the dependent columns with those of the same fit that make the
 * sum of (sizes * weights)^2 least. */
bool dependence_minimum_norm(const Dependence *dependence, const double *sizes, double *weights,
                             Job *job, Error *error);
