/* How well scores tell the members of a class from the rest. */
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct {
    double auc; /* a tie counts as half */
    double ks;
} Separation;

/* Sorts both arrays, neither of which may be empty. */
bool rank_separation(double *members, size_t member_count, double *others, size_t other_count,
                     Separation *separation, Error *error);
