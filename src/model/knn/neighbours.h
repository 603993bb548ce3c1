/* Exact nearest neighbours. A k-d tree passes over far regions; within the rest, single-precision
 * products rule out nearly every point, and the few that are left are measured in full. */
#pragma once

#include "base/bits.h"
#include "base/job.h"
#include "base/memory.h"
#include "model/knn/tile.h"

#include <float.h>

#define NO_POINT UINT32_MAX

/* The points at places `first` to `first + count - 1` of the index's order. */
typedef struct KdNode {
    size_t first, count;
    double *low, *high;      /* their bounding box */
    struct KdNode *children; /* two, or NULL in a leaf */
    size_t column;           /* that parts the children */
} KdNode;

/* Which child a query is nearer to. */
static inline size_t kd_node_side(const KdNode *node, const double *query)
{
    const size_t c = node->column;
    return query[c] - node->children[0].high[c] > node->children[1].low[c] - query[c];
}

typedef struct {
    size_t count, columns;
    const double *points; /* [point][column], of about unit spread */
    size_t wanted;        /* neighbours of each query */
    uint32_t *order;      /* [place]: a point */
    KdNode *root;
    double *centre;
    float *tiles; /* the points in that order, about the centre */
} NeighbourIndex;

/* Completes an index whose first four members are set. */
bool neighbours_build(NeighbourIndex *index, Arena *arena, Job *job, Error *error);

/* More than single precision can lose in a score, as a share of the two squared lengths. */
static inline double neighbours_slack(const NeighbourIndex *index)
{
    return (double)(index->columns + 6) * FLT_EPSILON;
}

/* Writes a point as the tiles hold it, `stride` apart. Returns its squared length less the slack,
 * so that scores err on the low side. */
double neighbours_to_float(const NeighbourIndex *index, const double *point, float *out,
                           size_t stride);

/* The first place of the leaf that a query falls in. Queries of one leaf are best found together.
 */
size_t neighbours_place(const NeighbourIndex *index, const double *query);

typedef struct {
    double distance; /* squared */
    uint32_t point;  /* NO_POINT only where the points are too large to compare */
} Neighbour;

/* Distances are compared by their first 32 bits, about ten digits, so that points which are equally
 * near stay tied whatever scaling and summing round off. Tied distances are within TIE_MARGIN. */
#define TIE_MARGIN 1e-9

static inline uint64_t neighbour_sort_key(Neighbour neighbour)
{
    enum { DROPPED_BITS = 20 };
    return (bits_of(neighbour.distance) + (1U << (DROPPED_BITS - 1))) >> DROPPED_BITS;
}

static inline bool neighbour_is_farther(Neighbour a, Neighbour b)
{
    return neighbour_sort_key(a) + (a.point > b.point) > neighbour_sort_key(b);
}

/* Sorts different points, nearest first, into one of the two arrays, and returns that one. */
Neighbour *neighbours_sort(Neighbour *items, size_t count, Neighbour *spare);

/* For at most QUERY_BLOCK queries, found[query * wanted + rank]: nearest first, and the earlier of
 * equally near points. */
bool neighbours_find(const NeighbourIndex *index, const double *const *queries, size_t count,
                     Neighbour *found, Job *job, Error *error);
