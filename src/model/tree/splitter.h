/* Finds and makes the best split of one node at a time. Each thread has its own. */
#pragma once

#include "model/tree/split_index.h"

typedef struct {
    const GrownTree *grown;
    const Limits *limits;
    uint64_t seed;
    Job *job;
    size_t unchecked; /* cells read since the job was last checked */

    bool by_sums; /* which of the two describes the node */
    SumNode sums;
    ClassNode classes;
    double *responses;          /* [row of the node] */
    uint32_t *keys, *best_keys; /* likewise, in the column being tried and in the best so far */
    uint32_t *levels;           /* likewise, in a column whose keys are tried in several orders */
    uint32_t missing_key;       /* what stands for a missing cell in `best_keys`, or NO_KEY */
    double *cells;              /* likewise, in an unranked column */
    double threshold;           /* the random one that made `best_keys` */
    uint32_t *columns, *draws;  /* a shuffle, and the draws that undo it */
    uint32_t *class_places;     /* [class]: zeros, but while a node is read */
    uint32_t *present_classes;  /* [label] */
    SplitScratch scratch;
} Splitter;

/* Completes one that has its first four members, for nodes of up to `capacity` distinct rows. */
bool splitter_start(Splitter *splitter, size_t capacity, Arena *arena, Error *error);

/* Takes a node with its range, rows and depth, and gives it a value. If it can be split, sets
 * *made, gives it its rule and gain, reorders its range, and starts the two `children`. */
bool splitter_split(Splitter *splitter, GrownNode *node, GrownNode *children, bool *made,
                    Error *error);

/* Whether a split with so many rows on one side only peels a few off the node. */
static inline bool split_peels(const GrownNode *node, uint32_t side_rows)
{
    return MIN(side_rows, node->rows - side_rows) <= node->rows / 64;
}

/* The same as splitter_split() for a node of classes whose rows are in the index, but only a split
 * that peels is made. The larger child is then the one in the index. */
bool splitter_peel(Splitter *splitter, SplitIndex *index, GrownNode *node, GrownNode *children,
                   bool *made, Error *error);
