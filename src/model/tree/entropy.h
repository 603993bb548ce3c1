/* Entropy in fixed point, so that equal splits tie exactly. */
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define ENTROPY_UNIT 0x1p-24

/* n log2(n) in ENTROPY_UNITs. */
static inline int64_t entropy_term(size_t n)
{
    return n < 2 ? 0 : llround((double)n * log2((double)n) / ENTROPY_UNIT);
}

/* The first of those terms. A node with many repeats may need later ones. */
typedef struct {
    size_t count;
    int64_t terms[];
} Entropies;
