/* Growing a tree by exact splits, for any task. */
#pragma once

#include "model/tree/grown_tree.h"

/* A node's random choices depend on the seed and its place alone, so the top of a deep tree is the
 * tree that a lower max_depth grows. */
bool tree_grow(GrownTree *grown, const Training *training, const uint32_t *repeats,
               const Limits *limits, uint64_t seed, Job *job, Arena *arena, Error *error);
