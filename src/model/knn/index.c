/* Building the k-d tree and its single-precision tiles. */
#include "model/knn/neighbours.h"

#include "base/bits.h"
#include "base/random.h"
#include "num/sort.h"
#include "num/vector.h"

#include <math.h>
#include <string.h>

typedef struct {
    NeighbourIndex *index;
    double *sums, *squares; /* [column], of the latest region, about its first point */
    double *keys, *spare_keys;
    uint32_t *spare_order;
    Arena *arena;
    Job *job;
} IndexBuilder;

VECTORISED static void take_in(const IndexBuilder *builder, const double *point,
                               const double *pivot, const KdNode *node)
{
    double *low = node->low;
    double *high = node->high;
    double *sums = builder->sums;
    double *squares = builder->squares;
    const size_t columns = builder->index->columns;
#pragma omp simd
    for (size_t c = 0; c < columns; c++) {
        const double value = point[c];
        low[c] = value < low[c] ? value : low[c];
        high[c] = value > high[c] ? value : high[c];
        sums[c] += value - pivot[c];
        squares[c] += (value - pivot[c]) * (value - pivot[c]);
    }
}

static bool measure(const IndexBuilder *builder, KdNode *node, Error *error)
{
    const NeighbourIndex *index = builder->index;
    const size_t columns = index->columns;
    const uint32_t *order = index->order + node->first;
    const double *pivot = index->points + order[0] * columns;
    node->low = arena_copy(builder->arena, pivot, columns, sizeof *pivot);
    node->high = arena_copy(builder->arena, pivot, columns, sizeof *pivot);
    if (!arena_ok(builder->arena, error)) {
        return false;
    }
    vector_fill(0, builder->sums, columns);
    vector_fill(0, builder->squares, columns);
    for (size_t i = 0; i < node->count; i++) {
        if (i % TILE_POINTS == 0 && !job_check(builder->job, error)) {
            return false;
        }
        take_in(builder, index->points + order[i] * columns, pivot, node);
    }
    for (size_t c = 0; node == index->root && c < columns; c++) {
        index->centre[c] = pivot[c] + builder->sums[c] / (double)node->count;
    }
    return true;
}

/* The column with the most variance; `columns` if all the points are the same. */
static size_t widest_column(const IndexBuilder *builder, const KdNode *node)
{
    size_t best = builder->index->columns;
    double most = -INFINITY;
    for (size_t c = 0; c < builder->index->columns; c++) {
        const double spread =
            builder->squares[c] - builder->sums[c] * builder->sums[c] / (double)node->count;
        if (node->high[c] > node->low[c] && !(spread <= most)) {
            most = spread;
            best = c;
        }
    }
    return best;
}

/* Moves the `left` lowest points to the front. */
static void partition(const IndexBuilder *builder, const KdNode *node, size_t left)
{
    const NeighbourIndex *index = builder->index;
    uint32_t *order = index->order + node->first;
    for (size_t i = 0; i < node->count; i++) {
        builder->keys[i] = index->points[order[i] * index->columns + node->column];
    }
    memcpy(builder->spare_keys, builder->keys, node->count * sizeof(double));
    memcpy(builder->spare_order, order, node->count * sizeof *order);
    const double pivot = select_kth(builder->spare_keys, node->count, left);
    size_t next[3] = {0};
    for (size_t i = 0; i < node->count; i++) {
        next[1] += builder->keys[i] < pivot;
        next[2] += builder->keys[i] <= pivot;
    }
    for (size_t i = 0; i < node->count; i++) {
        const int side = (builder->keys[i] >= pivot) + (builder->keys[i] > pivot);
        order[next[side]++] = builder->spare_order[i];
    }
}

/* Every region starts on a tile. */
static bool grow(const IndexBuilder *builder, KdNode *node, Error *error)
{
    if (!measure(builder, node, error)) {
        return false;
    }
    node->column = widest_column(builder, node);
    if (node->column == builder->index->columns || node->count <= TILE_POINTS) {
        return true;
    }
    const size_t left = divide_up(node->count, TILE_POINTS) / 2 * TILE_POINTS;
    KdNode *children = ARENA_ARRAY(builder->arena, KdNode, 2);
    if (!arena_ok(builder->arena, error)) {
        return false;
    }
    partition(builder, node, left);
    children[0] = (KdNode){.first = node->first, .count = left};
    children[1] = (KdNode){.first = node->first + left, .count = node->count - left};
    node->children = children;
    return grow(builder, &children[0], error) && grow(builder, &children[1], error);
}

double neighbours_to_float(const NeighbourIndex *index, const double *point, float *out,
                           size_t stride)
{
    double length = 0;
    for (size_t c = 0; c < index->columns; c++) {
        const double value = point[c] - index->centre[c];
        /* Products of tinier values would be denormal, and slow; of larger ones, infinite. */
        out[c * stride] = fabs(value) > 1e-18 && fabs(value) < 1e16 ? (float)value : 0;
        length += value * value;
    }
    return length * (1 - neighbours_slack(index));
}

static size_t whole_tiles(size_t places)
{
    return divide_up(places, TILE_POINTS) * TILE_POINTS;
}

static bool fill_tiles(const NeighbourIndex *index, Job *job, Error *error)
{
    const size_t columns = index->columns;
    for (size_t place = 0; place < whole_tiles(index->root->count); place++) {
        const size_t within = place % PANEL_POINTS;
        if (within == 0 && !job_check(job, error)) {
            return false;
        }
        float *out = index->tiles + (place - within) * (columns + 1) + within;
        double length = INFINITY;
        if (place < index->root->count) {
            length = neighbours_to_float(index, index->points + index->order[place] * columns, out,
                                         PANEL_POINTS);
        }
        out[columns * PANEL_POINTS] = (float)length;
    }
    return true;
}

static uint64_t hash_point(const double *point, size_t columns)
{
    uint64_t hash = 0;
    for (size_t c = 0; c < columns; c++) {
        hash += rng_next(&(Rng){bits_of(point[c]) + c});
    }
    return hash;
}

static bool is_copy(const NeighbourIndex *index, size_t one, size_t other)
{
    const size_t columns = index->columns;
    return memcmp(index->points + one * columns, index->points + other * columns,
                  columns * sizeof(double)) == 0;
}

/* Leaves out the copies of a point past the first `wanted`, since they lose every tie. */
static bool list_contenders(const NeighbourIndex *index, Arena *scratch, Job *job, Error *error)
{
    typedef struct {
        uint32_t point, copies;
    } Entry;
    const size_t size = 2 * index->count;
    Entry *table = ARENA_ZEROED(scratch, Entry, size);
    if (!arena_ok(scratch, error)) {
        return false;
    }
    for (uint32_t point = 0; point < index->count; point++) {
        if (point % TILE_POINTS == 0 && !job_check(job, error)) {
            return false;
        }
        size_t at = hash_point(index->points + point * index->columns, index->columns) % size;
        while (table[at].copies > 0 && !is_copy(index, table[at].point, point)) {
            at = at + 1 < size ? at + 1 : 0;
        }
        table[at].point = point;
        if (table[at].copies++ < index->wanted) {
            index->order[index->root->count++] = point;
        }
    }
    return true;
}

bool neighbours_build(NeighbourIndex *index, Arena *arena, Job *job, Error *error)
{
    index->order = ARENA_ARRAY(arena, uint32_t, index->count);
    index->root = ARENA_ZEROED(arena, KdNode, 1);
    index->centre = ARENA_ARRAY(arena, double, index->columns);
    index->tiles = ARENA_ZEROED(arena, float, (index->columns + 1) * whole_tiles(index->count));
    Arena scratch = {0};
    const IndexBuilder builder = {
        .index = index,
        .sums = ARENA_ARRAY(&scratch, double, index->columns),
        .squares = ARENA_ARRAY(&scratch, double, index->columns),
        .keys = ARENA_ARRAY(&scratch, double, index->count),
        .spare_keys = ARENA_ARRAY(&scratch, double, index->count),
        .spare_order = ARENA_ARRAY(&scratch, uint32_t, index->count),
        .arena = arena,
        .job = job,
    };
    const bool ok = arena_ok(arena, error) && arena_ok(&scratch, error) &&
                    list_contenders(index, &scratch, job, error) &&
                    grow(&builder, index->root, error) && fill_tiles(index, job, error);
    arena_free(&scratch);
    return ok;
}

size_t neighbours_place(const NeighbourIndex *index, const double *query)
{
    const KdNode *node = index->root;
    while (node->children) {
        node = &node->children[kd_node_side(node, query)];
    }
    return node->first;
}
