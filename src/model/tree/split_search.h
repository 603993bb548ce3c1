/* The exact search for the best place to split one node's rows, ordered by one key. */
#pragma once

#include "model/tree/entropy.h"
#include "model/tree/tally.h"

#include <stddef.h>

/* Arrays that a search reads or writes need this many places beyond the node's rows. */
enum { SPLIT_PADDING = 1024 };

enum { SPLIT_LANES = 8 }; /* rows that are compared at once */

/* Rows whose key is at most `key` go to one side. Of equal gains the earliest found stays. */
typedef struct {
    double gain; /* negative until a split is found */
    uint32_t key;
    uint32_t rows; /* on that side, with their repeats */
} SplitPoint;

typedef struct {
    uint64_t *items, *spare;
    uint32_t *keys, *labels;
    Tally *tallies;
} SplitScratch;

/* For squared error, and so for the Gini impurity of two classes. */
typedef struct {
    Tally *tallies; /* [row of the node]: its response, about the node's mean */
    size_t count;
    Tally total;
    unsigned count_bits;
    uint32_t min_rows; /* on either side */
} SumNode;

/* For any classes and either criterion. */
typedef struct {
    uint32_t *labels, *repeats; /* [row of the node]; labels number the classes that are there */
    size_t count;
    uint32_t *totals, *passed; /* [label]; the second is scratch */
    size_t label_count;
    uint32_t rows, min_rows;
    const Entropies *entropies; /* NULL for Gini */
} ClassNode;

/* Each returns whether it found a greater gain than *best had. A gain is the fall in the sum over
 * the rows of their impurity. */
bool split_sums(const SumNode *node, const uint32_t *keys, const SplitScratch *scratch,
                SplitPoint *best);
bool split_classes(const ClassNode *node, const uint32_t *keys, const SplitScratch *scratch,
                   SplitPoint *best);

/* The same of the one split at `key`. */
bool split_sums_at(const SumNode *node, const uint32_t *keys, uint32_t key, SplitPoint *best);
bool split_classes_at(const ClassNode *node, const uint32_t *keys, uint32_t key, SplitPoint *best);

/* Each item is a key in the high half and its position in the low, in ascending order. They are
 * in one of the scratch's two arrays of items. */
const uint64_t *sort_by_key(const uint32_t *keys, size_t count, const SplitScratch *scratch);

typedef struct {
    uint32_t least, most;
} KeyRange;

ALWAYS_INLINE KeyRange key_range(const uint32_t *keys, size_t count)
{
    uint32_t least = UINT32_MAX;
    uint32_t most = 0;
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, keys[i]);
        most = MAX(most, keys[i]);
    }
    return (KeyRange){least, most};
}
