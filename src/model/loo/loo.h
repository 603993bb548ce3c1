/* Leave-one-out predictions without a fit for each row. Each pair is a ModelType's `leave_one_out`
 * and `leave_one_out_cost`. */
#pragma once

#include "model/linear/squares.h"

/* Least squares and ridge, from the leverages of one factorisation, given each variant's alpha. */
bool loo_by_leverage(const FitInput *input, const double *alphas, const Output *output, bool *done,
                     Error *error);
double loo_by_leverage_cost(const Spec *spec, const Workload *load, double variants);

/* Any solver of least-squares problems: each row comes off the Gram matrix of all of them and the
 * rest is solved again, at a cost that does not grow with the rows. */
bool loo_by_gram(const FitInput *input, SquaresSolver *solve, const Output *output, bool *done,
                 Error *error);
double loo_by_gram_cost(const Spec *spec, const Workload *load, double variants);

/* Nearest neighbours, from one search. */
bool loo_knn(const FitInput *input, const Output *output, bool *done, Error *error);
double loo_knn_cost(const Spec *spec, const Workload *load, double variants);
