/* The optimality conditions of the linear models, worked out row by row. */
#pragma once

#include "support/toy.h"

/* Fails the test unless the model, fitted to all of `data`, is where its loss summed over the rows
 * (half the squared error, or log loss) + l1 |w|_1 + l2 |w|^2 / 2 is least. The tolerance is on
 * each slope of that objective, for each row and unit of its column's size. */
void assert_optimal(const Pipeline *model, const Dataset *data, double l1, double l2,
                    double tolerance);
