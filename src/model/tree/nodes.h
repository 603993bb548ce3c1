/* A fitted tree: the one form that `tree`, `forest` and `boost` all predict from and save. */
#pragma once

#include "model/design.h"
#include "model/tree/tally.h"

/* A set of levels is a mask. Preprocessing pools rare levels, so that the rest fit below the top
 * bit, which stands for the unseen level, -1. */
enum { MASK_LEVELS = 63 };

typedef struct {
    uint32_t label, rows;
} ClassRows;

/* A row goes to `child`, or to the node after it if its number is above the threshold or its level
 * is in the mask. That is the smaller side's, so levels new to a node go with the larger.
 * An infinite threshold parts the missing cells from all the others. */
typedef struct {
    union {
        double threshold;
        uint64_t mask;
        uint32_t ranks[2]; /* while growing: of the values on either side of the threshold */
        double value;      /* of a leaf: the response, or the second of two classes' share */
        struct {
            uint32_t first, count; /* of a leaf with more classes: its entries in `classes` */
        };
    };
    uint32_t child; /* 0 in a leaf, whose other members are 0 too */
    uint16_t column;
    bool on_levels;
    bool missing_second; /* where NaN goes */
} Node;

static_assert((int)DESIGN_LEVEL_LIMIT < (int)MASK_LEVELS, "a mask must hold any level");
static_assert(DESIGN_COLUMN_LIMIT < INT16_MAX, "a node must be able to name any column");

/* What only showing a node needs. */
typedef struct {
    uint32_t rows; /* of training, with their repeats */
    float margin;  /* from the threshold to the nearest of their values */
} NodeStats;

/* Nodes are in breadth-first order, from the root. */
typedef struct {
    Node *nodes;
    size_t node_count;
    ClassRows *classes; /* NULL where leaves hold values */
    size_t class_entries;
    NodeStats *stats;                    /* [node]; NULL in an ensemble */
    bool has_levels, has_missing_second; /* in any node */
} Tree;

static inline void tree_set_split(Tree *tree, size_t index, Node split)
{
    tree->nodes[index] = split;
    tree->has_levels |= split.on_levels;
    tree->has_missing_second |= split.missing_second;
}

static inline size_t tree_leaves(const Tree *tree)
{
    return (tree->node_count + 1) / 2;
}

/* Without a branch, and without the tests that a tree is known not to need. Adding 1.5 * 2^52
 * leaves a whole number in the low bits of a double. */
ALWAYS_INLINE bool node_test(const Node *node, double cell, bool levels, bool missing)
{
    const uint64_t in_mask = node->mask >> (bits_of(cell + ROUNDER) & MASK_LEVELS);
    const uint64_t above =
        (cell > node->threshold) | (missing & node->missing_second & (bool)isnan(cell));
    return (above ^ ((above ^ in_mask) & (levels & node->on_levels))) & 1;
}

static inline bool node_goes_second(const Node *node, double cell)
{
    return node_test(node, cell, true, true);
}

/* A threshold that `low` is not above, and that `high` is. Either may be missing. */
static inline double threshold_between(double low, double high)
{
    if (isnan(low) || isnan(high)) {
        return isnan(low) ? -INFINITY : INFINITY;
    }
    const double middle = low / 2 + high / 2;
    return middle >= low && middle < high ? middle : low;
}
