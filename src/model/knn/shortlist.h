/* One query's nearest points so far. Candidates wait with their single-precision scores, which
 * rule out most of them before any has to be measured in full. */
#pragma once

#include "model/knn/neighbours.h"

typedef struct {
    const NeighbourIndex *index;
    const double *query;
    double length; /* of the query, in single precision; -infinity if single precision cannot hold
                      it */
    double radius; /* no neighbour's squared distance is more */
    float limit;   /* every neighbour's score is less */
    size_t measured, waiting;
    Neighbour *nearest; /* [index->wanted]: of those measured, in order */
    float *scores;      /* [shortlist_room()]: of those waiting */
    uint32_t *points;   /* the same */
    Neighbour *scratch; /* [shortlist_scratch()], which lists may share */
} Shortlist;

/* So many may wait before shortlist_prune() is due. */
static inline size_t shortlist_patience(const NeighbourIndex *index)
{
    return 2 * index->wanted + 2;
}

static inline size_t shortlist_room(const NeighbourIndex *index)
{
    return shortlist_patience(index) + TILE_POINTS;
}

static inline size_t shortlist_scratch(const NeighbourIndex *index)
{
    return 2 * (index->wanted + shortlist_room(index));
}

static inline void shortlist_add(Shortlist *list, uint32_t point, float score)
{
    list->scores[list->waiting] = score;
    list->points[list->waiting++] = point;
}

/* Completes a list whose pointers and `length` are set. */
void shortlist_start(Shortlist *list);

/* Lowers the radius and the limit as far as these scores, of different points, allow. */
void shortlist_tighten(Shortlist *list, const float *scores, size_t count);

/* Leaves fewer than shortlist_patience() waiting. */
void shortlist_prune(Shortlist *list);

/* Leaves the neighbours in `nearest`. */
void shortlist_finish(Shortlist *list);
