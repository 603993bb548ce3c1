/* Rows go down in groups. Most splits of a deep tree miss a group's range of values altogether,
 * and then cost one comparison for all of it. */
#include "model/tree/deep_walk.h"

enum { KNOWN_RANGES = 64 };

typedef struct {
    const Node *nodes;
    const double *cells;
    size_t stride;
    uint32_t *leaves;
} Walk;

typedef struct {
    size_t column;
    double low, high; /* of the cells that are not missing */
    bool has_missing;
} CellRange;

static CellRange range_of(const double *cells, size_t column, const Walker *walkers, size_t count)
{
    CellRange range = {column, INFINITY, -INFINITY, false};
    for (size_t i = 0; i < count; i++) {
        const double cell = cells[walkers[i].row];
        range.low = cell < range.low ? cell : range.low;
        range.high = cell > range.high ? cell : range.high;
        range.has_missing |= isnan(cell);
    }
    return range;
}

/* Moves those that go to the first child to the front, and returns how many they are. */
static size_t part(const Node *node, const double *cells, Walker *walkers, size_t count)
{
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        const Walker walker = walkers[i];
        walkers[i] = walkers[front];
        walkers[front] = walker;
        front += !node_goes_second(node, cells[walker.row]);
    }
    return front;
}

static void descend(const Walk *walk, uint32_t at, Walker *walkers, size_t count)
{
    CellRange ranges[KNOWN_RANGES];
    uint64_t known = 0;
    while (count > 0 && walk->nodes[at].child) {
        const Node *node = &walk->nodes[at];
        const double *cells = walk->cells + node->column * walk->stride;
        const size_t slot = node->column % KNOWN_RANGES;
        CellRange *range = &ranges[slot];
        if (!(known >> slot & 1) || range->column != node->column) {
            *range = range_of(cells, node->column, walkers, count);
            known |= UINT64_C(1) << slot;
        }
        const bool some_first =
            range->low <= node->threshold || (range->has_missing && !node->missing_second);
        const bool some_second =
            range->high > node->threshold || (range->has_missing && node->missing_second);
        if (!node->on_levels && some_first != some_second) {
            at = node->child + some_second;
            continue;
        }
        /* Only the smaller part recurs, which keeps the stack short. */
        const size_t front = part(node, cells, walkers, count);
        const bool second_larger = count - front > front;
        const size_t smaller = MIN(front, count - front);
        descend(walk, node->child + !second_larger, walkers + (second_larger ? 0 : front), smaller);
        at = node->child + second_larger;
        walkers += second_larger ? front : 0;
        count -= smaller;
        known = 0;
    }
    for (size_t i = 0; i < count; i++) {
        walk->leaves[walkers[i].row] = at;
    }
}

void deep_walk(const Tree *tree, const double *cells, size_t stride, Walker *walkers, size_t count,
               uint32_t *leaves)
{
    Walk walk = {.nodes = tree->nodes, .cells = cells, .stride = stride};
    walk.leaves = leaves;
    /* A group costs a step a level, and a pass over it for each row that leaves. */
    const size_t group = (size_t)sqrt((double)tree->node_count);
    for (size_t first = 0; first < count; first += group) {
        descend(&walk, 0, walkers + first, MIN(group, count - first));
    }
}
