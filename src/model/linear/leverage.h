/* Leave-one-out for least squares and ridge, from a single factoring. */
#pragma once

#include "model/type.h"

/* As ModelType.leave_one_out, given each variant's alpha. */
bool leverage_leave_one_out(const FitInput *input, const double *alphas, const Output *output,
                            bool *done, Error *error);

/* As ModelType.leave_one_out_cost. */
double leverage_cost(const Spec *spec, const Workload *load, double variants);
