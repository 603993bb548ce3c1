/* The different values among some rows, numbered from 0. */
#pragma once

#include "base/bits.h"
#include "data/dataset.h"

#include <math.h>
#include <string.h>

/* Equal numbers have equal keys: both zeros share one, and so does every NaN. */
static inline uint64_t distinct_key(double value)
{
    return bits_of(isnan(value) ? (double)NAN : value + 0.0);
}

uint64_t distinct_cell_key(const Column *column, size_t row);

/* Numbers the keys in order of first appearance. It gives up once *distinct passes `limit`. */
bool distinct_keys(const uint64_t *keys, size_t count, size_t limit, int32_t *numbers,
                   size_t *distinct, Error *error);

typedef struct {
    size_t count;   /* if it is above the limit, the rest is not filled in */
    int32_t *codes; /* [row of the sample]: the value's place in sort order, or CODE_MISSING */
    Row *examples;  /* [value]: the first row of the table that has it */
} Distinct;

bool distinct_values(const Column *column, const Sample *rows, size_t limit, Arena *arena,
                     Distinct *values, Error *error);

/* [value]: as a user would write it. */
char **distinct_names(const Distinct *values, const Column *column, Arena *arena, Error *error);

/* Whether exactly two values occur in the whole column. */
bool distinct_is_pair(const Column *column);
