/* A symmetric matrix as Q T Q', with Q orthogonal and T tridiagonal. In that form, solving with
 * any multiple of the identity added takes linear time. */
#pragma once

#include "num/matrix.h"

typedef struct {
    size_t size;
    double *diagonal, *off_diagonal; /* T */
    double *reflectors, *tau;        /* Q */
} Tridiagonal;

/* Reads the lower triangle of a column-major matrix, and keeps its memory for the reflectors. */
bool tridiagonal_reduce(double *matrix, size_t size, Arena *arena, Tridiagonal *form, Job *job,
                        Error *error);

/* Multiplies each column by Q, or by Q'. */
bool tridiagonal_rotate(const Tridiagonal *form, bool transposed, Matrix vectors, Job *job,
                        Error *error);

/* No eigenvalue is larger. */
double tridiagonal_bound(const Tridiagonal *form);

/* The trace of the inverse of T + shift I; NaN unless that is positive definite. */
double tridiagonal_inverse_trace(const Tridiagonal *form, double shift);

/* Replaces b with the x of (T + shift I) x = b, which must be positive definite. */
void tridiagonal_solve(const Tridiagonal *form, double shift, double *b);
