/* Upper triangular factors R of a Gram matrix, R'R = X'X, made from that matrix or from X itself.
 * An infinite diagonal entry marks a column that was left out: solving holds its unknown at 0. */
#pragma once

#include "num/matrix.h"

#include <math.h>

/* Cholesky's method, in place. It leaves out each column that keeps at most `tolerance` of its
 * sum of squares once the earlier columns are taken off. */
bool cholesky_factor(Matrix gram, double tolerance, Job *job, Error *error);

/* Householder's method: makes `r`, which starts as zeros, the factor of X with these rows added.
 * It never squares the condition number. The rows are destroyed. */
bool qr_add_rows(Matrix r, Matrix rows, Job *job, Error *error);

/* Makes it the factor without one column, one size smaller. */
void triangular_delete_column(Matrix *r, size_t column);

static inline bool triangular_lacks(Matrix r, size_t column)
{
    return isinf(matrix_column(r, column)[column]);
}

typedef enum {
    SOLVE_R,   /* R x = b */
    SOLVE_RT,  /* R'x = b */
    SOLVE_GRAM /* R'R x = b */
} Solve;

/* Each replaces b with x. */
void triangular_solve(Matrix r, Solve solve, double *b);
bool triangular_solve_all(Matrix r, Solve solve, Matrix b, Job *job, Error *error);

/* An estimate of the least singular value that X would have with columns of length 1: the nearer
 * to 0, the nearer they are to dependent. */
double triangular_least_singular_value(Matrix r);
