#include "model/tree/row_partition.h"

bool partition_start(RowPartition *partition, const Gradients *gradients, size_t most_nodes,
                     Arena *arena, Error *error)
{
    partition->order = ARENA_ZEROED(arena, uint32_t, partition->count + ROWS_AHEAD);
    partition->spare = ARENA_ARRAY(arena, uint32_t, partition->count);
    partition->nodes = ARENA_ARRAY(arena, NodeRows, most_nodes);
    partition->histogram =
        partition->first ? ARENA_ARRAY(arena, uint64_t, histogram_size(gradients)) : NULL;
    partition->residuals = ARENA_ARRAY(arena, double, partition->count);
    partition->hessians =
        gradients->words == 2 ? ARENA_ARRAY(arena, double, partition->count) : NULL;
    return arena_ok(arena, error);
}

VECTORISED void partition_begin_tree(RowPartition *partition, const uint32_t *repeats)
{
    const uint32_t first = (uint32_t)partition->first;
    const uint32_t count = (uint32_t)partition->count;
    const uint32_t *own = repeats + first;
    const double *residuals = partition->residuals;
    uint32_t *restrict order = partition->order;
    double size = 0;
    uint32_t in_bag = 0;
#pragma omp simd reduction(+ : size, in_bag)
    for (uint32_t i = 0; i < count; i++) {
        size += fabs(residuals[i]) * real_of(own[i]);
        in_bag += own[i] > 0;
        order[i] = first + i;
    }
    for (uint32_t i = 0, front = 0; in_bag < count && i < count; i++) {
        const uint32_t learns = own[i] > 0;
        order[learns * front + (1 - learns) * (in_bag + i - front)] = first + i;
        front += learns;
    }
    const double *hessians = partition->hessians;
    double hessian = 0;
    if (hessians) {
#pragma omp simd reduction(+ : hessian)
        for (uint32_t i = 0; i < count; i++) {
            hessian += hessians[i] * real_of(own[i]);
        }
    }
    partition->hessian_size = hessian;
    partition->residual_size = size;
    partition->nodes[0] = (NodeRows){{0, in_bag}, {in_bag, count}};
}

VECTORISED void partition_quantise(RowPartition *partition, const uint32_t *repeats,
                                   const Gradients *gradients)
{
    const size_t count = partition->count;
    const double *residuals = partition->residuals;
    const double *hessians = partition->hessians;
    const uint32_t *own = repeats + partition->first;
    uint64_t *restrict words = gradients->row_words + partition->first * gradients->words;
    const unsigned bits = gradients->count_bits;
    const double scale = 1 / gradients->gradient_unit;
    const double hessian_scale = 1 / gradients->hessian_unit;
    Tally total = 0;
    uint64_t hessian = 0;
    for (size_t i = 0; !hessians && i < count; i++) {
        words[i] = tally_of(own[i] ? residuals[i] * scale : 0, own[i], bits);
        total += words[i];
    }
    for (size_t i = 0; hessians && i < count; i++) {
        words[2 * i] = tally_of(own[i] ? residuals[i] * scale : 0, own[i], bits);
        words[2 * i + 1] =
            integer_of(rounded(own[i] ? hessians[i] * hessian_scale : 0) * real_of(own[i]));
        total += words[2 * i];
        hessian += words[2 * i + 1];
    }
    partition->sums = (BinSums){{total, hessian}};
}

/* Moves the first side's rows to the front, keeping their order, and returns where they end. */
ALWAYS_INLINE uint32_t partition_rows(RowPartition *partition, RowRange range, const uint8_t *cells,
                                      const BinSplit *split, bool on_levels, uint32_t first_bin)
{
    const uint64_t mask = split->mask;
    const uint32_t last_bin = split->bin;
    uint32_t *rows = partition->order + range.begin;
    uint32_t *restrict behind = partition->spare;
    const size_t count = range.end - range.begin;
    size_t front = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        const uint32_t row = rows[i];
        const uint32_t bin = cells[(size_t)row * PANEL_COLUMNS];
        rows[front] = row;
        behind[i - front] = row;
        front += on_levels ? ~mask >> bin & 1 : (size_t)(bin - first_bin <= last_bin - first_bin);
    }
    memcpy(rows + front, behind, (count - front) * sizeof *rows);
    return range.begin + (uint32_t)front;
}

static uint32_t divide(RowPartition *partition, RowRange range, const Bins *bins,
                       const BinSplit *split)
{
    const uint8_t *cells = bins_column(bins, split->column);
    if (bins->columns[split->column].is_levels) {
        return partition_rows(partition, range, cells, split, true, 0);
    }
    return split->missing_second ? partition_rows(partition, range, cells, split, false, 1)
                                 : partition_rows(partition, range, cells, split, false, 0);
}

void partition_split(RowPartition *partition, const Bins *bins, const BinSplit *split, size_t node,
                     size_t child)
{
    const NodeRows whole = partition->nodes[node];
    NodeRows *sides = &partition->nodes[child];
    sides[0] = sides[1] = whole;
    sides[0].in_bag.end = sides[1].in_bag.begin = divide(partition, whole.in_bag, bins, split);
    sides[0].out_of_bag.end = sides[1].out_of_bag.begin =
        divide(partition, whole.out_of_bag, bins, split);
}

void partition_add_value(const RowPartition *partition, size_t node, double value, double *scores)
{
    const RowRange ranges[] = {partition->nodes[node].in_bag, partition->nodes[node].out_of_bag};
    for (size_t s = 0; s < COUNT_OF(ranges); s++) {
        for (size_t i = ranges[s].begin; i < ranges[s].end; i++) {
            scores[partition->order[i]] += value;
        }
    }
}
