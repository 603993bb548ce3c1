/* Making a Tree of what pruning leaves of a grown tree. */
#pragma once

#include "model/tree/grown_tree.h"

typedef struct {
    Tree *tree;
    Arena *arena; /* for the tree */
    bool with_stats;
    double *importances;   /* [column], to add to; or NULL */
    double *squared_error; /* of the grown tree's rows, to add to; or NULL */
} TreeOutput;

/* `kept` is from tree_prune(). */
bool tree_finish(const GrownTree *grown, const bool *kept, const TreeOutput *output, Error *error);
