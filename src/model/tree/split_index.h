/* An index of one node's rows, for a tree whose splits keep peeling a few rows off it, as where
 * classes alternate along a column. Reading every row for each split would be quadratic.
 *
 * Each column has a segment tree that bounds how far the running count of each class strays from
 * its share, and so the gain of any split in a segment. The usual search is then given the rows of
 * the few segments that could hold the best split, and finds the same one. */
#pragma once

#include "model/tree/grown_tree.h"
#include "model/tree/split_search.h"

typedef struct SplitIndex SplitIndex;

/* A column with missing cells has a second order, in which their key is its count of keys. */
typedef struct {
    size_t column;
    bool missing_last;
} ColumnOrder;

/* A column's rows in order, where each range that holds no candidate is one row a class. The
 * caller gives room for the node's distinct rows. */
typedef struct {
    uint32_t *keys, *classes, *repeats;
    size_t count;
} Shortlist;

/* Here and below, the scratch must have room for the node. */
SplitIndex *split_index_new(const GrownTree *grown, const GrownNode *node,
                            const SplitScratch *scratch, Job *job, Arena *arena, Error *error);

/* Lists the classes that are left, in order of first appearance, each with all its rows. */
void split_index_classes(SplitIndex *index, const SplitScratch *scratch, Shortlist *list);

/* Whether any row that is left lacks the column. */
bool split_index_has_missing(SplitIndex *index, size_t column);

/* Lists the candidates that may gain `bar`, in the units of GrownNode.gain. If that is negative,
 * lists the first and last splits that leave `min_rows`. A category's levels are all listed. */
void split_index_shortlist(SplitIndex *index, ColumnOrder order, uint32_t min_rows, double bar,
                           Shortlist *list);

/* Removes the smaller side of the node's split, which has `first_rows` on its first side, and
 * writes it at that end of the node's range. Gives the node its `ranks`, and returns how many
 * distinct rows the first side has. */
uint32_t split_index_peel(SplitIndex *index, GrownNode *node, bool missing_last,
                          uint32_t first_rows, const SplitScratch *scratch);

/* Writes the rows that are left into the range of their node, which is stale until then. */
void split_index_finish(const SplitIndex *index, const GrownNode *node);
