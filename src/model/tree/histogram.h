/* Sums of gradients by bin, and the best split that they show. */
#pragma once

#include "model/tree/bins.h"
#include "model/tree/tally.h"

/* Each row adds one or two words to a bin: a Tally of its gradient and, unless each is 1,
 * its Hessian in fixed point. A histogram is [column][bin][word], and holds running sums
 * over the bins, so that a node's less one child's is the other child's, ready to scan. */
typedef struct {
    uint64_t words[2];
} BinSums;

typedef struct {
    const Bins *bins;
    size_t words;
    uint64_t *row_words; /* [design row][word] */
    unsigned count_bits;
    double gradient_unit, hessian_unit; /* powers of two */
    double l2;
    uint32_t min_leaf;
    bool at_random; /* one split is drawn for each column */

} Gradients;

/* A node's random choices. */
typedef struct {
    const bool *tried; /* [column]; NULL if all are */
    uint64_t seed;     /* plus a column's number, it seeds that column's threshold */
} NodeDraws;

/* The first side has the bins up to `bin`, or the levels that are not in `mask`. */
typedef struct {
    double gain; /* 0 if there is no split */
    BinSums first;
    uint64_t mask;
    union {
        uint64_t present; /* the node's levels */
        uint32_t bin;
    };
    uint32_t column;
    bool missing_second; /* so the first side lacks the first bin */
} BinSplit;

static inline BinSums sums_less(BinSums whole, BinSums part)
{
    return (BinSums){{whole.words[0] - part.words[0], whole.words[1] - part.words[1]}};
}

static inline size_t histogram_size(const Gradients *gradients)
{
    return gradients->bins->panel_count * PANEL_COLUMNS * BIN_LIMIT * gradients->words;
}

double sums_hessian(const Gradients *gradients, BinSums sums);

typedef struct {
    size_t first, end;
} Panels;

/* `rows` is read this far beyond its count, to fetch their cells early. */
enum { ROWS_AHEAD = 32 };

/* A histogram is made in three steps. This one sums some rows by bin, from nothing. */
void histogram_count(const Gradients *gradients, Panels panels, const uint32_t *rows, size_t count,
                     uint64_t *histogram);

/* Adds the count of other rows. */
void histogram_merge(const Gradients *gradients, Panels panels, const uint64_t *other,
                     uint64_t *histogram);

/* Turns it into running sums. `parent`, unless NULL, becomes the other child's. */
void histogram_finish(const Gradients *gradients, Panels panels, uint64_t *histogram,
                      uint64_t *parent);

/* The best split on one panel's columns. */
BinSplit histogram_split(const Gradients *gradients, size_t panel, const uint64_t *histogram,
                         BinSums all, NodeDraws draws);

/* The same straight from a node's rows, through a histogram that never leaves the cache. */
BinSplit histogram_split_rows(const Gradients *gradients, size_t panel, const uint32_t *rows,
                              size_t count, BinSums all, NodeDraws draws);
