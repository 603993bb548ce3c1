/* Minimises w'(G + ridge I)w / 2 - side'w + the sum of penalties * |w|. */
#pragma once

#include "num/matrix.h"

typedef struct {
    Matrix gram; /* G, with both triangles; it may be singular */
    double ridge;
    const double *side, *penalties;
    double tolerance; /* of a slope, for each unit of the root of its column's entry in G */
} Lasso;

/* Starts from the weights given. */
bool lasso_solve(const Lasso *lasso, double *weights, bool *converged, Job *job, Error *error);

/* Chooses the columns worth solving for, in order: those whose `urgency` is infinite, then up to
 * `room` of the most urgent of those whose urgency is positive. */
size_t lasso_choose(const double *urgency, size_t size, size_t room, double *scratch,
                    size_t *chosen);
