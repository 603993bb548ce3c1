/* A category is split as a number is, once its levels are in order of some score. For regression
 * and two classes, the best of all subsets is a split in the order of the mean response. */
#pragma once

#include "model/tree/nodes.h"
#include "model/tree/split_search.h"

/* With many classes, levels are ordered by the share of each of this many. */
enum { LEVEL_ORDERS = 4 };

/* Whole vectors that hold every level. */
enum { LEVEL_ROOM = MASK_LEVELS + 1 };

typedef struct {
    size_t count;                              /* 0 if the rows all have one level */
    uint32_t places[LEVEL_ORDERS][LEVEL_ROOM]; /* [order][level] */
} LevelOrders;

/* Each takes the levels of the node's rows, and renumbers them to leave out the absent ones. */
void order_levels_by_mean(const SumNode *node, uint32_t *levels, LevelOrders *orders);
void order_levels_by_shares(const ClassNode *node, uint32_t *levels, LevelOrders *orders);

/* A level's place is the number of those with a lesser score, or as great and earlier. No score
 * may be NaN. Both arrays are used in whole vectors, so need LEVEL_ROOM. */
void place_levels(const double *scores, size_t count, uint32_t *places);
