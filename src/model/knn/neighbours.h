/* Exact nearest neighbours. A k-d tree passes over far regions; within the rest, single-precision
 * matrix products rule out nearly every point, and the few that are left are measured in full. */
#pragma once

#include "base/job.h"
#include "base/memory.h"

enum { TILE_POINTS = 256, QUERY_BLOCK = 48 };

#define NO_POINT UINT32_MAX

/* The points at places `first` to `first + count - 1` of the index's order. */
typedef struct Region {
    size_t first, count;
    double *low, *high;    /* their bounding box */
    struct Region *halves; /* two, or NULL in a leaf */
    size_t column;         /* that parts the halves */
} Region;

/* Which half a query is nearer to. */
static inline size_t region_side(const Region *region, const double *query)
{
    const size_t c = region->column;
    return query[c] - region->halves[0].high[c] > region->halves[1].low[c] - query[c];
}

typedef struct {
    size_t count, columns;
    const double *points; /* [point][column], of about unit spread */
    size_t wanted;        /* neighbours of each query */
    uint32_t *order;      /* [place]: a point */
    Region *root;
    double *centre;
    float *tiles; /* [tile][column, then squared length][place in the tile], about the centre */
} NeighbourIndex;

/* Completes an index whose first four members are set. */
bool neighbours_build(NeighbourIndex *index, Arena *arena, Job *job, Error *error);

bool neighbours_same(const NeighbourIndex *index, size_t one, size_t other);

/* Writes a point as the tiles hold it, `stride` apart. Returns its squared length, made smaller by
 * more than single precision can lose in a distance. */
double neighbours_shorten(const NeighbourIndex *index, const double *point, float *out,
                          size_t stride);

/* The first place of the leaf that a query falls in. Queries of one leaf are best found together.
 */
size_t neighbours_place(const NeighbourIndex *index, const double *query);

typedef struct {
    double distance; /* squared */
    uint32_t point;  /* NO_POINT only where the points are too large to compare */
} Neighbour;

/* For at most QUERY_BLOCK queries, found[query * wanted + rank]: nearest first, and the earlier of
 * equally near points. */
bool neighbours_find(const NeighbourIndex *index, const double *const *queries, size_t count,
                     Neighbour *found, Job *job, Error *error);
