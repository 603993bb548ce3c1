/* The mean and spread of some numbers. */
#pragma once

#include "base/memory.h"

typedef struct {
    size_t count;
    double mean, sd; /* NaN of too few */
} Spread;

/* Of values[0], values[stride]..., leaving out NaN. */
Spread spread_of(const double *values, size_t count, size_t stride);

/* The 2.5th and 97.5th percentiles of the same. */
bool middle_95(const double *values, size_t count, size_t stride, double ends[2], Error *error);
