/* Growing a tree by exact splits, for any task. */
#pragma once

#include "model/tree/nodes.h"
#include "model/tree/training.h"

typedef struct {
    size_t max_depth;
    uint32_t least_split, least_leaf; /* rows, with their repeats */
    size_t columns_tried;             /* in each node */
    bool unindexed;                   /* never use a CutIndex, which changes only the time taken */
} Limits;

typedef struct {
    Node node;           /* `child` is an index into the draft's nodes */
    uint32_t begin, end; /* its stretch of the draft's `order` */
    uint32_t rows;       /* with their repeats */
    uint32_t earlier;    /* the rows, likewise, before its stretch */
    uint32_t depth;
    float margin; /* as in NodeFacts */
    double value; /* the mean response; of more than two classes, the commonest */
    double gain;  /* the fall in the sum over the rows of their impurity */
} DraftNode;

/* A grown tree, before pruning. Each node comes after its parent; beyond that their order is
 * whatever the threads made it, and must not reach a result. */
typedef struct {
    const Training *training;
    const uint32_t *repeats; /* [design row]; a row with 0 takes no part */
    DraftNode *nodes;
    size_t node_count;
    uint32_t *order; /* the rows that take part */
} Draft;

/* A node's random choices depend on the seed and its place alone, so the top of a deep tree is the
 * tree that a lower max_depth grows. */
bool draft_grow(Draft *draft, const Training *training, const uint32_t *repeats,
                const Limits *limits, uint64_t seed, Job *job, Arena *arena, Error *error);

/* Lists the classes of a node's rows, in order of first appearance, and returns how many.
 * `places` has a zero for each class, and is left so. */
size_t draft_classes(const Draft *draft, const DraftNode *node, uint32_t *places,
                     ClassRows *classes);

/* The sum of squares of a node's responses about its value. */
double draft_squares(const Draft *draft, const DraftNode *node);
