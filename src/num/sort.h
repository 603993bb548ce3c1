/* Sorting, order statistics and quantiles of doubles. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* Both sort upwards, with NaN last and -0 equal to 0. `order` gets the position of the least
 * value, then of the next; equal values keep their order. */
bool sort_order(const double *values, size_t count, uint32_t *order, Error *error);
bool sort_doubles(double *values, size_t count, Error *error);

/* The rest take no NaN. Those named select_ reorder their arrays, in linear time. */

/* The value that sorting would put at k. It ends there, after the lesser ones. */
double select_kth(double *values, size_t count, size_t k);

/* Quantiles interpolate as NumPy's do; that of no values is NaN. */
double select_quantile(double *values, size_t count, double fraction);
double select_median(double *values, size_t count);
double sorted_quantile(const double *sorted, size_t count, double fraction);

/* What minimises the weighted pinball loss: the middle of the range, where several values do.
 * Weights are positive, and NULL means 1 each. */
double select_weighted_quantile(double *values, double *weights, size_t count, double fraction);
double select_weighted_median(double *values, double *weights, size_t count);
