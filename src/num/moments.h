/* Means and centred sums of products of columns, gathered block by block and merged without loss
 * (Chan, Golub and LeVeque, 1979). */
#pragma once

#include "num/matrix.h"

typedef struct {
    double total;   /* of the rows' weights */
    double *origin; /* some row, taken off first so that a large offset costs no digits */
    double *mean;   /* less the origin */
    Matrix scatter; /* upper triangle */
} Moments;

/* Of no rows yet. Check the arena before using them. */
Moments moments_new(Arena *arena, size_t columns);

/* Takes the origin and then the weighted mean off a column, multiplies each row by the root of its
 * weight, and returns that mean. `roots` is NULL where all weights are 1. */
double moments_centre(double *column, const double *roots, size_t rows, double origin,
                      double total);

/* Destroys the block, and needs its stride to leave room for one more row. */
bool moments_add(Moments *moments, Matrix block, const double *roots, Job *job, Error *error);

void moments_merge(Moments *moments, const Moments *more);
