#include "num/moments.h"

#include "num/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Moments moments_new(Arena *arena, size_t columns)
{
    return (Moments){.origin = ARENA_ZEROED(arena, double, columns),
                     .mean = ARENA_ZEROED(arena, double, columns),
                     .scatter = matrix_zeroed(arena, columns, columns)};
}

double moments_centre(double *column, const double *roots, size_t rows, double origin, double total)
{
    vector_shift(-origin, column, rows);
    if (!roots) {
        const double mean = vector_sum(column, rows) / total;
        vector_shift(-mean, column, rows);
        return mean;
    }
    vector_multiply(column, roots, column, rows);
    const double mean = vector_dot(column, roots, rows) / total;
    vector_axpy(-mean, roots, column, rows);
    return mean;
}

/* The step from the old mean to the block's goes in as one more row. */
bool moments_add(Moments *moments, Matrix block, const double *roots, Job *job, Error *error)
{
    const double total = roots ? vector_dot(roots, roots, block.rows) : (double)block.rows;
    const double share = total / (moments->total + total);
    const double root = sqrt(moments->total * share);
    for (size_t j = 0; j < block.columns; j++) {
        double *column = matrix_column(block, j);
        if (moments->total == 0) {
            moments->origin[j] = column[0];
        }
        const double step =
            moments_centre(column, roots, block.rows, moments->origin[j], total) - moments->mean[j];
        column[block.rows] = root * step;
        moments->mean[j] += share * step;
    }
    moments->total += total;
    block.rows++;
    return matrix_add_square(PRODUCT_AT_B, 1, block, moments->scatter, job, error);
}

void moments_merge(Moments *moments, const Moments *more)
{
    const size_t size = moments->scatter.columns;
    if (more->total == 0) {
        return;
    }
    if (moments->total == 0) {
        memcpy(moments->origin, more->origin, size * sizeof *more->origin);
    }
    const double share = more->total / (moments->total + more->total);
    double *steps = mem_small(size, sizeof *steps);
    for (size_t j = 0; j < size; j++) {
        double *column = matrix_column(moments->scatter, j);
        steps[j] = (more->origin[j] - moments->origin[j]) + (more->mean[j] - moments->mean[j]);
        vector_axpy(1, matrix_column(more->scatter, j), column, j + 1);
        vector_axpy(moments->total * share * steps[j], steps, column, j + 1);
        moments->mean[j] += share * steps[j];
    }
    moments->total += more->total;
    free(steps);
}
