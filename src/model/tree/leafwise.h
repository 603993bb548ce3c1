/* Grows one tree of a boosted model on binned columns, always splitting the leaf that gains most.
 * Each thread has its own. */
#pragma once

#include "model/tree/loss.h"
#include "model/tree/nodes.h"
#include "model/tree/row_partition.h"

typedef struct {
    size_t max_leaves, max_depth, max_features;
    bool at_random; /* one threshold is drawn for each column */

    uint32_t min_leaf;
    double l2, path_smooth, learning_rate;
    double max_step; /* before the learning rate */
} BoostLimits;

/* The rows that one round learns from. */
typedef struct {
    uint32_t *repeats; /* [design row]; 0 for a row that only receives the round's values */
    size_t total;      /* of the repeats */
} RoundRows;

typedef struct {
    const BoostLimits *limits;
    const BoostLoss *loss;
    const RoundRows *rows;
    Job *job;
    Arena trees; /* the caller takes it over */

    size_t sum;    /* of the loss, which the growing tree adds to */
    uint64_t seed; /* of that tree */
    bool *tried;   /* [the smaller new leaf, then the larger][column]; NULL if all are */
    Gradients gradients;
    RowPartition *partitions;
    size_t partition_count;
    struct BoostNode *nodes;
    size_t node_count;
    uint64_t *histograms; /* NULL where each leaf is counted afresh */
    uint32_t histograms_used;
    BinSplit *panel_splits; /* [panel][the smaller new leaf, then the larger] */
    uint32_t *sources;      /* [node of the finished tree]: its place in `nodes` */
    double
        *leaf_rows; /* room for a leaf's residuals and weights; NULL unless it takes a quantile */
} LeafwiseGrower;

/* Completes one that has its first four members. */
bool leafwise_start(LeafwiseGrower *grower, const Bins *bins, Arena *arena, Error *error);

/* Grows a tree for one of the loss's sums. Adds its values to every row's score, and its gains to
 * `importances` unless NULL. */
bool leafwise_grow(LeafwiseGrower *grower, size_t sum, uint64_t seed, Tree *tree,
                   double *importances, Error *error);
