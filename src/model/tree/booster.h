/* Grows one tree of a boosted model on binned columns, always splitting the leaf that gains most.
 * Each thread has its own. */
#pragma once

#include "model/tree/histogram.h"
#include "model/tree/nodes.h"

typedef struct {
    size_t max_leaves, max_depth;
    uint32_t least_leaf;
    double l2, learning_rate;
    double longest_step; /* before the learning rate */
} BoostLimits;

/* The rows of one round: those that it learns from, then those that only receive its values. */
typedef struct {
    uint32_t *order;
    uint32_t *repeats; /* [design row]; 0 for the second kind */
    size_t learners;
    size_t total; /* of the repeats */
} RoundRows;

typedef struct {
    const BoostLimits *limits;
    Job *job;
    double *residuals;  /* [design row]: minus the gradient, for the caller to fill */
    double *curvatures; /* likewise; NULL for squared error */
    Arena trees;        /* the caller takes it over */

    Gradients gradients;
    double gradient_unit;
    uint64_t *row_words, *histograms;
    uint32_t *order, *spare;
    struct BoostNode *nodes;
    size_t node_count;
    BinSplit *panel_splits;
    uint32_t *free_histograms, *sources;
    size_t free_count;
} Booster;

bool booster_start(Booster *booster, const Bins *bins, const BoostLimits *limits, bool curved,
                   Job *job, Arena *arena, Error *error);

/* Adds the new tree's values to every row's score, and its gains to `importances` unless NULL. */
bool booster_grow(Booster *booster, const RoundRows *rows, Tree *tree, double *scores,
                  double *importances, Error *error);
