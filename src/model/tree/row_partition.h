/* A run of a design's rows, as one boosted tree divides them among its nodes. Each partition is a
 * task of its own. Its sums are integers, so those of all the partitions add up exactly. */
#pragma once

#include "model/tree/histogram.h"

/* Of a partition's `order`: the rows that a tree learns from, or those that only receive its
 * values. */
typedef struct {
    uint32_t begin, end;
} RowRange;

typedef struct {
    RowRange in_bag, out_of_bag;
} NodeRows;

typedef struct {
    size_t first, count; /* design rows */
    uint32_t *order, *spare;
    NodeRows *nodes; /* [node of the tree] */
    uint64_t
        *histogram; /* of its part of one node; NULL in the first partition, which has the node's */
    double *residuals;    /* [row of the partition]: minus the gradient */
    double *hessians;     /* likewise; NULL where each is 1 */
    double residual_size; /* the sum of their sizes, with repeats */
    double hessian_size;  /* likewise */
    BinSums sums;
} RowPartition;

/* Completes one that has its `first` and `count`. */
bool partition_start(RowPartition *partition, const Gradients *gradients, size_t most_nodes,
                     Arena *arena, Error *error);

/* Gives all its rows to the root, and measures the residuals. `repeats` is by design row, and 0
 * for one that the tree does not learn from. */
void partition_begin_tree(RowPartition *partition, const uint32_t *repeats);

/* Writes its rows' words in the gradients' fixed point, and their `sums`. */
void partition_quantise(RowPartition *partition, const uint32_t *repeats,
                        const Gradients *gradients);

/* Divides a node's rows between `child` and the node after it. */
void partition_split(RowPartition *partition, const Bins *bins, const BinSplit *split, size_t node,
                     size_t child);

/* `scores` is by design row. */
void partition_add_value(const RowPartition *partition, size_t node, double value, double *scores);
