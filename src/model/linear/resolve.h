/* Leave-one-out for any solver of least-squares problems: each row comes off the Gram matrix of
 * all of them and the rest is solved again, at a cost that does not grow with the rows. */
#pragma once

#include "model/linear/squares.h"

/* As ModelType.leave_one_out. */
bool resolve_leave_one_out(const FitInput *input, SquaresSolver *solve, const Output *output,
                           bool *done, Error *error);

/* As ModelType.leave_one_out_cost. */
double resolve_cost(const Spec *spec, const Workload *load, double variants);
