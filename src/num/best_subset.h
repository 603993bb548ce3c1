/* The columns, of a given number, that leave the least sum of squares. */
#pragma once

#include "num/matrix.h"

#include <stdint.h>

enum { BEST_SUBSET_LIMIT = 25 };

/* Indexed by size. A subset is smaller than its size where more columns would add nothing. */
typedef struct {
    bool wanted[BEST_SUBSET_LIMIT + 1];
    uint32_t members[BEST_SUBSET_LIMIT + 1]; /* a bit for each column */
    double errors[BEST_SUBSET_LIMIT + 1];    /* as shares of the response's squares */
} Subsets;

/* Fills in the wanted sizes from the Gram matrix of [X y], which has both triangles. */
bool best_subsets(Matrix gram, Subsets *subsets, Job *job, Error *error);
