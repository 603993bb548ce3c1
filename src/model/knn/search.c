/* Searching the index for a block of queries at once. */
#include "model/knn/neighbours.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

enum { LANES = 16, TILE_WORDS = TILE_POINTS / 64, FETCH_AHEAD = 8, FETCHED_COLUMNS = 32 };

typedef struct {
    const NeighbourIndex *index;
    const double *const *queries;
    size_t count;
    Neighbour *heaps;            /* [query][wanted], the farthest first */
    double *by_column;           /* [column][QUERY_BLOCK] */
    float *shortened, *packed;   /* [query][columns + 1]: -2 times the query, then 1 */
    float *scores;               /* [packed query][place]: a distance less the query's length */
    double lengths[QUERY_BLOCK]; /* -infinity for one that single precision cannot hold */
    double radii[QUERY_BLOCK];   /* the distance to beat */
    float limits[QUERY_BLOCK];   /* the score to beat */
    Job *job;
} Search;

static bool is_farther(Neighbour a, Neighbour b)
{
    return (a.distance > b.distance) | ((a.distance == b.distance) & (a.point > b.point));
}

static void replace_top(Neighbour *heap, size_t size, Neighbour item)
{
    size_t at = 0;
    for (size_t child = 1; child < size; child = 2 * at + 1) {
        child += child + 1 < size && is_farther(heap[child + 1], heap[child]);
        if (!is_farther(heap[child], item)) {
            break;
        }
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = item;
}

static void set_radius(Search *search, size_t query, double radius)
{
    search->radii[query] = radius;
    search->limits[query] = (float)(radius * (1 + 1e-6) + 1e-25 - search->lengths[query]);
}

ALWAYS_INLINE void consider(Search *search, size_t query, uint32_t point)
{
    const NeighbourIndex *index = search->index;
    const double *a = search->queries[query];
    const double *b = index->points + point * index->columns;
    double distance = 0;
#pragma omp simd reduction(+ : distance)
    for (size_t c = 0; c < index->columns; c++) {
        distance += (a[c] - b[c]) * (a[c] - b[c]);
    }
    const Neighbour candidate = {isnan(distance) ? INFINITY : distance, point};
    Neighbour *heap = search->heaps + query * index->wanted;
    if (is_farther(heap[0], candidate)) {
        replace_top(heap, index->wanted, candidate);
        set_radius(search, query, heap[0].distance);
    }
}

/* Bit LANES * lane + step is set where the score at LANES * step + lane is under the limit. That
 * order takes no shuffling between a vector's lanes. */
ALWAYS_INLINE void mark_scores(const float *scores, float limit, uint64_t words[TILE_WORDS])
{
    const size_t swap = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 3 : 0;
    uint16_t marks[LANES];
#pragma omp simd
    for (size_t lane = 0; lane < LANES; lane++) {
        uint32_t bits = 0;
#pragma GCC unroll 16
        for (size_t step = 0; step < LANES; step++) {
            bits = scores[LANES * step + lane] < limit ? bits | 1U << step : bits;
        }
        marks[lane ^ swap] = (uint16_t)bits;
    }
    memcpy(words, marks, sizeof marks);
}

/* Lists the positions in `scores` that are under their query's limit, among each row's first
 * `size`. All are marked before any is listed, which keeps the first loops free of branches. */
ALWAYS_INLINE size_t list_hits(const Search *search, const uint8_t *near, size_t count, size_t size,
                               uint16_t *hits)
{
    uint64_t words[QUERY_BLOCK * TILE_WORDS];
    uint8_t marked[QUERY_BLOCK * TILE_WORDS];
    for (size_t i = 0; i < count; i++) {
        mark_scores(search->scores + i * TILE_POINTS, search->limits[near[i]],
                    words + i * TILE_WORDS);
    }
    size_t marked_count = 0;
    for (size_t w = 0; w < count * TILE_WORDS; w++) {
        marked[marked_count] = (uint8_t)w;
        marked_count += words[w] != 0;
    }
    size_t hit_count = 0;
    for (size_t m = 0; m < marked_count; m++) {
        const size_t word = marked[m];
        for (uint64_t bits = words[word]; bits; bits &= bits - 1) {
            const size_t bit = word % TILE_WORDS * 64 + (size_t)__builtin_ctzll(bits);
            const size_t at = bit % LANES * LANES + bit / LANES;
            hits[hit_count] = (uint16_t)(word / TILE_WORDS * TILE_POINTS + at);
            hit_count += at < size;
        }
    }
    return hit_count;
}

ALWAYS_INLINE void fetch_point(const NeighbourIndex *index, uint32_t point)
{
    const double *values = index->points + point * index->columns;
    const size_t count = MIN(index->columns, FETCHED_COLUMNS);
    for (size_t c = 0; c < count; c += 8) {
        __builtin_prefetch(values + c);
    }
    __builtin_prefetch(values + count - 1);
}

/* Follows up the near queries' scores against one tile, whose first `size` points are those of
 * `order`. The points lie all over memory, so they are fetched some hits ahead. */
VECTORISED static void sift(Search *search, const uint8_t *near, size_t count,
                            const uint32_t *order, size_t size)
{
    uint16_t hits[QUERY_BLOCK * TILE_POINTS];
    const size_t hit_count = list_hits(search, near, count, size, hits);
    for (size_t h = 0, fetched = 0; h < hit_count; h++) {
        for (; fetched < MIN(h + FETCH_AHEAD, MIN(hit_count, TILE_POINTS)); fetched++) {
            fetch_point(search->index, order[hits[fetched] % TILE_POINTS]);
        }
        const size_t query = near[hits[h] / TILE_POINTS];
        if (search->scores[hits[h]] < search->limits[query]) {
            consider(search, query, order[hits[h] % TILE_POINTS]);
        }
    }
}

/* Lists the queries that the region's box is not too far from. */
VECTORISED static size_t list_near(const Search *search, const Region *region, uint8_t *near)
{
    double distances[QUERY_BLOCK] = {0};
    for (size_t c = 0; c < search->index->columns; c++) {
        const double *values = search->by_column + c * QUERY_BLOCK;
        const double low = region->low[c];
        const double high = region->high[c];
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
        count += distances[q] * (1 - 1e-11) > search->radii[q] ? 0 : 1;
    }
    return count;
}

static void search_leaf(Search *search, const Region *leaf, const uint8_t *near, size_t count)
{
    const NeighbourIndex *index = search->index;
    const size_t depth = index->columns + 1;
    for (size_t i = 0; count < search->count && i < count; i++) {
        memcpy(search->packed + i * depth, search->shortened + near[i] * depth,
               depth * sizeof(float));
    }
    for (size_t at = 0; at < leaf->count; at += TILE_POINTS) {
        const size_t place = leaf->first + at;
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)count, TILE_POINTS, (int)depth,
                    1, count < search->count ? search->packed : search->shortened, (int)depth,
                    index->tiles + place * depth, TILE_POINTS, 0, search->scores, TILE_POINTS);
        sift(search, near, count, index->order + place, MIN(TILE_POINTS, leaf->count - at));
    }
}

/* The nearer half goes first, so that the radii shrink early. */
static void visit(Search *search, const Region *region)
{
    uint8_t near[QUERY_BLOCK];
    const size_t count = list_near(search, region, near);
    if (count == 0 || job_cancelled(search->job)) {
        return;
    }
    if (!region->halves) {
        search_leaf(search, region, near, count);
        return;
    }
    const size_t side = region_side(region, search->queries[near[count / 2]]);
    visit(search, &region->halves[side]);
    visit(search, &region->halves[1 - side]);
}

static void start_query(Search *search, size_t query)
{
    const NeighbourIndex *index = search->index;
    float *shortened = search->shortened + query * (index->columns + 1);
    const double length = neighbours_shorten(index, search->queries[query], shortened, 1);
    for (size_t c = 0; c < index->columns; c++) {
        shortened[c] *= -2;
        search->by_column[c * QUERY_BLOCK + query] = search->queries[query][c];
    }
    shortened[index->columns] = 1;
    search->lengths[query] = length < 1e30 ? length : -INFINITY;
    set_radius(search, query, INFINITY);
    for (size_t k = 0; k < index->wanted; k++) {
        search->heaps[query * index->wanted + k] = (Neighbour){INFINITY, NO_POINT};
    }
}

static void sort_heap(Neighbour *heap, size_t size)
{
    while (size > 1) {
        const Neighbour farthest = heap[0];
        size--;
        replace_top(heap, size, heap[size]);
        heap[size] = farthest;
    }
}

bool neighbours_find(const NeighbourIndex *index, const double *const *queries, size_t count,
                     Neighbour *found, Job *job, Error *error)
{
    Arena arena = {0};
    Search search = {
        .index = index,
        .queries = queries,
        .count = count,
        .heaps = found,
        .by_column = ARENA_ZEROED(&arena, double, (index->columns * QUERY_BLOCK)),
        .shortened = ARENA_ARRAY(&arena, float, (index->columns + 1) * count),
        .packed = ARENA_ARRAY(&arena, float, (index->columns + 1) * count),
        .scores = ARENA_ARRAY(&arena, float, (count * TILE_POINTS)),
        .job = job,
    };
    const bool ok = arena_ok(&arena, error);
    if (ok) {
        for (size_t q = 0; q < count; q++) {
            start_query(&search, q);
        }
        visit(&search, index->root);
        for (size_t q = 0; q < count && !job_cancelled(job); q++) {
            sort_heap(found + q * index->wanted, index->wanted);
        }
    }
    arena_free(&arena);
    return ok && job_check(job, error);
}
