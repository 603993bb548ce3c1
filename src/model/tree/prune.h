/* Choosing which of a grown tree's splits stay. */
#pragma once

#include "model/tree/grown_tree.h"

/* In the order of the parameter's words. */
typedef enum { PRUNE_NONE, PRUNE_REDUCED_ERROR, PRUNE_CHI2, PRUNE_MDL } PruneMethod;

/* The three apply in this order. */
typedef struct {
    size_t max_depth;
    PruneMethod method;
    double ccp_alpha;
    const uint32_t *pruning_set; /* [design row]: its repeats there, for reduced error */
} Pruning;

/* Sets kept[node] where the node stays a split. Below one that does not, it means nothing. */
bool tree_prune(const GrownTree *grown, const Pruning *pruning, bool *kept, Job *job, Error *error);
