/* Minimises w'(G + ridge I)w / 2 - rhs'w + the sum of penalties * |w|. */
#pragma once

#include "num/matrix.h"

typedef struct {
    Matrix gram; /* G, with both triangles; it may be singular */
    double ridge;
    const double *rhs, *penalties;
    double tolerance; /* of a slope, for each unit of the root of its column's entry in G */
} Lasso;

/* Starts from the weights given. */
bool lasso_solve(const Lasso *lasso, double *weights, bool *converged, Job *job, Error *error);

/* The columns worth solving for, in order: those whose `violation` is infinite, then up to
 * `room` of the worst of those whose violation is positive. */
size_t lasso_working_set(const double *violation, size_t size, size_t room, double *scratch,
                         size_t *chosen);
