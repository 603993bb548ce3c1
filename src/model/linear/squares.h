/* A least-squares problem: the centred columns X and response y of the training rows, with each row
 * multiplied by the root of its weight. The response is in units that keep its squares in range. */
#pragma once

#include "model/linear/predictor.h"
#include "num/matrix.h"

typedef struct {
    const Design *design;
    Job *job;
    Arena arena;
    size_t columns;
    double total; /* rows, with their repeats; so too the sum of their weights */
    double unit;  /* of the response */

    /* These are [column], with the response last. */
    double *means;
    double *lengths; /* |x| */
    double *cross;   /* x'y */

    /* A tall problem keeps the Gram matrix of [X y]. A wide one keeps [X y] itself, rotated into
     * one row fewer, as centring leaves only so many independent. */
    bool wide;
    bool gram_only; /* the design's rows are not this problem's, and must not be read */
    Matrix gram, rows;
} LeastSquares;

static inline bool squares_is_wide(double rows, double columns)
{
    enum { ALWAYS_TALL = 128 }; /* up to here a Gram matrix is cheap however few the rows */
    return columns > rows && columns > ALWAYS_TALL;
}

/* Free it even after a failure. */
bool squares_start(const FitInput *input, LeastSquares *squares, Error *error);
void squares_free(LeastSquares *squares);

/* The products of one column with every column and then the response. */
bool squares_products(const LeastSquares *squares, size_t column, double *out, Error *error);

/* out = [X y]'(y - X weights). */
bool squares_correlations(const LeastSquares *squares, const double *weights, double *out,
                          Error *error);

/* |y - X weights|^2, and about how much of that may be rounding. */
double squares_error(const LeastSquares *squares, const double *weights, double *rounding);

/* Sets the slopes of every variant, in the problem's units. */
typedef bool SquaresSolver(const FitInput *input, LeastSquares *squares, Matrix slopes,
                           Fitted *fitted, Error *error);

/* A whole fit: adds the intercepts and the training errors to what the solver finds. */
bool squares_fit(const FitInput *input, SquaresSolver *solve, Fitted *fitted, Error *error);

/* Rough seconds to gather the problem, solve it once and predict. */
double squares_cost(const Workload *load);
