#pragma once

#include "data/dataset.h"

/* The mean of values[row] over a sample, with its fit weights. It passes over missing values, and
 * is 0 if that leaves none. */
double sample_mean(const Dataset *data, const Sample *sample, const double *values);
