/* A tree of exact splits as it grows, with the rows of each node. */
#pragma once

#include "model/tree/nodes.h"
#include "model/tree/training.h"

typedef struct {
    size_t max_depth;
    uint32_t min_split, min_leaf; /* rows, with their repeats */
    size_t max_features;          /* in each node */
    bool unindexed;               /* never use a SplitIndex, which changes only the time taken */
} Limits;

typedef struct {
    Node node;           /* `child` is an index into the grown tree's nodes */
    uint32_t begin, end; /* its range of the grown tree's `order` */
    uint32_t rows;       /* with their repeats */
    uint32_t earlier;    /* the rows, likewise, before its range */
    uint32_t depth;
    float margin; /* as in NodeStats */
    double value; /* the mean response; of more than two classes, the commonest */
    double gain;  /* the fall in the sum over the rows of their impurity */
} GrownNode;

/* A grown tree, before pruning. Each node comes after its parent; beyond that their order is
 * whatever the threads made it, and must not reach a result. */
typedef struct {
    const Training *training;
    const uint32_t *repeats; /* [design row]; a row with 0 takes no part */
    GrownNode *nodes;
    size_t node_count;
    uint32_t *order; /* the rows that take part */
} GrownTree;

/* Lists the classes of a node's rows, in order of first appearance, and returns how many.
 * `places` has a zero for each class, and is left so. */
size_t node_classes(const GrownTree *grown, const GrownNode *node, uint32_t *places,
                    ClassRows *classes);

/* The sum of squares of a node's responses about its value. */
double node_squares(const GrownTree *grown, const GrownNode *node);
