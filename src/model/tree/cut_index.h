/* An index of one node's rows, for a tree whose splits keep peeling a few rows off it, as where
 * classes alternate along a column. Reading every row for each split would be quadratic.
 *
 * Each column has a segment tree that bounds how far the running count of each class strays from
 * its share, and so the gain of any cut in a segment. The usual search is then given the rows of
 * the few segments that could hold the best cut, and finds the same one. */
#pragma once

#include "model/tree/cut.h"
#include "model/tree/grow.h"

typedef struct CutIndex CutIndex;

/* A column's rows in order, where each stretch that holds no candidate is one row a class. The
 * caller gives room for the node's distinct rows. */
typedef struct {
    uint32_t *keys, *classes, *repeats;
    size_t count;
} Shortlist;

/* Here and below, the scratch must have room for the node. */
CutIndex *cut_index_new(const Draft *draft, const DraftNode *node, const CutScratch *scratch,
                        Job *job, Arena *arena, Error *error);

/* Lists the classes that are left, in order of first appearance, each with all its rows. */
void cut_index_classes(CutIndex *index, const CutScratch *scratch, Shortlist *list);

/* Lists the candidates that may gain `bar`, in the units of DraftNode.gain. If that is negative,
 * lists the first and last cuts that leave `least_rows`. A category's levels are all listed. */
void cut_index_shortlist(CutIndex *index, size_t column, uint32_t least_rows, double bar,
                         Shortlist *list);

/* Removes the smaller side of the node's cut, which has `first_rows` on its first side, and writes
 * it at that end of the node's stretch. Gives the node its `ranks`, and returns how many distinct
 * rows the first side has. */
uint32_t cut_index_peel(CutIndex *index, DraftNode *node, uint32_t first_rows,
                        const CutScratch *scratch);

/* Writes the rows that are left into the stretch of their node, which is stale until then. */
void cut_index_finish(const CutIndex *index, const DraftNode *node);
