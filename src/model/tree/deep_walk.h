/* Prediction from a tree that is thousands of levels deep, where a row at a time is quadratic. */
#pragma once

#include "model/tree/nodes.h"

typedef struct {
    uint32_t row, node;
} Walker;

/* Sets leaves[row] for each walker, which it reorders. A cell is cells[column * stride + row]. */
void deep_walk(const Tree *tree, const double *cells, size_t stride, Walker *walkers, size_t count,
               uint32_t *leaves);
