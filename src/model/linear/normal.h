/* Solving (X'X + alpha I) w = X'y, by the cheapest means that keeps the digits:
 *
 *   - one tridiagonal form, which serves every alpha;
 *   - a Cholesky factor, which is blind to the columns' scales;
 *   - a QR factor of the rows, which does not square the condition number;
 *   - QR with pivoting, which sets dependent columns aside.
 *
 * A wide problem solves (XX' + alpha I) a = y instead, and w = X'a. */
#pragma once

#include "model/linear/squares.h"
#include "num/dependence.h"
#include "num/tridiagonal.h"

typedef struct {
    LeastSquares *squares;
    bool careful;            /* the weights themselves will be read, not only their predictions */
    const double *penalties; /* [column]: multiples of alpha, in a tall problem; NULL means 1 */
    size_t size;
    Matrix system; /* X'X or XX' */
    double *rhs;   /* X'y or y */

    Tridiagonal form; /* once normal_expect_many() has made it */
    double *rotated_rhs;
    Matrix row_factor; /* of [X y] or X', once it has been needed */

    /* From the last factoring. */
    Matrix factor;   /* R, with R'R = system + alpha I */
    Matrix bordered; /* the same with room for a column more, as row_factor has */
    Dependence dependence;
    bool from_rows, sound;
} NormalEquations;

/* It allocates from the problem's arena. */
bool normal_start(LeastSquares *squares, bool careful, NormalEquations *normal, Error *error);

bool normal_expect_many(NormalEquations *normal, Error *error);

/* Sets `factor`, and whether it is `sound` enough to solve with. */
bool normal_factor(NormalEquations *normal, double alpha, Error *error);

/* One column of weights for each alpha. Where several fit equally well, they are the shortest. */
bool normal_solve(NormalEquations *normal, const double *alphas, Matrix weights, Error *error);

/* After a tall problem without a penalty was solved by pivoting: makes `factor` that of the columns
 * which were kept, and so sound. */
bool normal_factor_kept(NormalEquations *normal, Error *error);

/* The effective number of weights, the trace of X (X'X + alpha I)^-1 X', for the alpha that was
 * last solved for. */
bool normal_degrees_of_freedom(NormalEquations *normal, double alpha, double *freedom,
                               Error *error);
