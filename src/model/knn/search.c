/* Searching the index for a block of queries at once. */
#include "model/knn/shortlist.h"

#include <math.h>

typedef struct {
    const NeighbourIndex *index;
    size_t count;
    Shortlist lists[QUERY_BLOCK];
    double *by_column; /* [column][QUERY_BLOCK] */
    float *shortened;  /* [query][column]: -2 times the query */
    float *scores;     /* [near query][place in the tile] */
    Job *job;
} BlockSearch;

/* Lists the queries that the region's box is not too far from. */
VECTORISED static size_t list_near(const BlockSearch *search, const KdNode *node, uint8_t *near)
{
    double distances[QUERY_BLOCK] = {0};
    for (size_t c = 0; c < search->index->columns; c++) {
        const double *values = search->by_column + c * QUERY_BLOCK;
        const double low = node->low[c];
        const double high = node->high[c];
#pragma GCC unroll 6
        for (size_t q = 0; q < QUERY_BLOCK; q++) {
            const double raised = values[q] > low ? values[q] : low;
            const double gap = (raised < high ? raised : high) - values[q];
            distances[q] += gap * gap;
        }
    }
    size_t count = 0;
    for (size_t q = 0; q < search->count; q++) {
        near[count] = (uint8_t)q;
        count += distances[q] * (1 - TIE_MARGIN) > search->lists[q].radius ? 0 : 1;
    }
    return count;
}

/* The places of a tile past its `size` points score infinity, and so are never hits. */
static void search_tile(BlockSearch *search, size_t place, size_t size, const uint8_t *near,
                        size_t count)
{
    const NeighbourIndex *index = search->index;
    const float *queries[QUERY_BLOCK];
    for (size_t i = 0; i < count; i++) {
        queries[i] = search->shortened + near[i] * index->columns;
    }
    tile_score(index->tiles + place * (index->columns + 1), index->columns, queries, count,
               search->scores);
    float limits[QUERY_BLOCK];
    for (size_t i = 0; i < count; i++) {
        Shortlist *list = &search->lists[near[i]];
        if (isinf(list->radius)) {
            shortlist_tighten(list, search->scores + i * TILE_POINTS, size);
        }
        limits[i] = list->limit;
    }
    uint16_t hits[QUERY_BLOCK * TILE_POINTS];
    const size_t hit_count = tile_hits(search->scores, limits, count, hits);
    for (size_t h = 0; h < hit_count; h++) {
        shortlist_add(&search->lists[near[hits[h] / TILE_POINTS]],
                      index->order[place + hits[h] % TILE_POINTS], search->scores[hits[h]]);
    }
    for (size_t i = 0; i < count; i++) {
        if (search->lists[near[i]].waiting >= shortlist_patience(index) &&
            !job_cancelled(search->job)) {
            shortlist_prune(&search->lists[near[i]]);
        }
    }
}

/* The nearer half goes first, so that the radii shrink early. */
static void visit(BlockSearch *search, const KdNode *node)
{
    uint8_t near[QUERY_BLOCK];
    const size_t count = list_near(search, node, near);
    if (count == 0 || job_cancelled(search->job)) {
        return;
    }
    if (node->children) {
        const size_t side = kd_node_side(node, search->lists[near[count / 2]].query);
        visit(search, &node->children[side]);
        visit(search, &node->children[1 - side]);
        return;
    }
    for (size_t at = 0; at < node->count && !job_cancelled(search->job); at += TILE_POINTS) {
        search_tile(search, node->first + at, MIN(TILE_POINTS, node->count - at), near, count);
    }
}

static void start_query(BlockSearch *search, size_t query)
{
    const NeighbourIndex *index = search->index;
    Shortlist *list = &search->lists[query];
    float *shortened = search->shortened + query * index->columns;
    list->length = neighbours_to_float(index, list->query, shortened, 1);
    for (size_t c = 0; c < index->columns; c++) {
        shortened[c] *= -2;
        search->by_column[c * QUERY_BLOCK + query] = list->query[c];
    }
    shortlist_start(list);
}

bool neighbours_find(const NeighbourIndex *index, const double *const *queries, size_t count,
                     Neighbour *found, Job *job, Error *error)
{
    const size_t room = shortlist_room(index);
    Arena arena = {0};
    BlockSearch search = {
        .index = index,
        .count = count,
        .by_column = ARENA_ZEROED(&arena, double, (index->columns * QUERY_BLOCK)),
        .shortened = ARENA_ARRAY(&arena, float, (index->columns * count)),
        .scores = ARENA_ARRAY(&arena, float, ((size_t)QUERY_BLOCK * TILE_POINTS)),
        .job = job,
    };
    float *scores = ARENA_ARRAY(&arena, float, (count * room));
    uint32_t *points = ARENA_ARRAY(&arena, uint32_t, (count * room));
    Neighbour *scratch = ARENA_ARRAY(&arena, Neighbour, shortlist_scratch(index));
    const bool ok = arena_ok(&arena, error);
    if (ok) {
        for (size_t q = 0; q < count; q++) {
            search.lists[q] = (Shortlist){.index = index,
                                          .query = queries[q],
                                          .nearest = found + q * index->wanted,
                                          .scores = scores + q * room,
                                          .points = points + q * room,
                                          .scratch = scratch};
            start_query(&search, q);
        }
        visit(&search, index->root);
        for (size_t q = 0; q < count && !job_cancelled(job); q++) {
            shortlist_finish(&search.lists[q]);
        }
    }
    arena_free(&arena);
    return ok && job_check(job, error);
}
