#include "model/tree/level_order.h"

static_assert(LEVEL_ROOM % SPLIT_LANES == 0, "levels are compared in whole vectors");

VECTORISED void place_levels(const double *scores, size_t count, uint32_t *places)
{
    for (size_t first = 0; first < count; first += SPLIT_LANES) {
        int64_t lanes[SPLIT_LANES] = {0};
        for (size_t other = 0; other < count; other++) {
#pragma omp simd
            for (size_t lane = 0; lane < SPLIT_LANES; lane++) {
                /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.*): whole vectors are set */
                const double own = scores[first + lane];
                lanes[lane] += (scores[other] < own) | ((scores[other] == own) &
                                                        ((int64_t)other < (int64_t)(first + lane)));
            }
        }
        for (size_t lane = 0; lane < SPLIT_LANES; lane++) {
            places[first + lane] = (uint32_t)lanes[lane];
        }
    }
}

/* Returns how many there are. */
ALWAYS_INLINE size_t renumber_levels(uint32_t *levels, size_t count)
{
    uint64_t present = 0;
    for (size_t i = 0; i < count; i++) {
        present |= UINT64_C(1) << levels[i];
    }
    for (size_t i = 0; i < count; i++) {
        levels[i] = (uint32_t)__builtin_popcountll(present & ((UINT64_C(1) << levels[i]) - 1));
    }
    return (size_t)__builtin_popcountll(present);
}

VECTORISED void order_levels_by_mean(const SumNode *node, uint32_t *levels, LevelOrders *orders)
{
    const size_t count = renumber_levels(levels, node->count);
    const size_t padded = divide_up(count, SPLIT_LANES) * SPLIT_LANES;
    Tally tallies[LEVEL_ROOM];
    memset(tallies, 0, padded * sizeof *tallies);
    for (size_t i = 0; i < node->count; i++) {
        tallies[levels[i]] += node->tallies[i];
    }
    double means[LEVEL_ROOM];
    for (size_t level = 0; level < padded; level++) {
        means[level] = tally_sum(tallies[level], node->count_bits) /
                       tally_rows(tallies[level], node->count_bits);
    }
    place_levels(means, count, orders->places[0]);
    orders->count = count > 1;
}

/* Of equally common classes, the first comes first. */
ALWAYS_INLINE void find_commonest(const ClassNode *node, uint32_t *labels)
{
    uint64_t last = UINT64_MAX;
    for (size_t order = 0; order < LEVEL_ORDERS; order++) {
        uint64_t top = 0;
        for (size_t label = 0; label < node->label_count; label++) {
            const uint64_t standing = (uint64_t)node->totals[label] << 32 | ~(uint32_t)label;
            top = MAX(top, standing < last ? standing : 0);
        }
        labels[order] = ~(uint32_t)top;
        last = top;
    }
}

VECTORISED void order_levels_by_shares(const ClassNode *node, uint32_t *levels, LevelOrders *orders)
{
    const size_t count = renumber_levels(levels, node->count);
    const size_t padded = divide_up(count, SPLIT_LANES) * SPLIT_LANES;
    uint32_t commonest[LEVEL_ORDERS];
    find_commonest(node, commonest);
    uint32_t rows[LEVEL_ROOM];
    uint32_t class_rows[LEVEL_ROOM][LEVEL_ORDERS];
    memset(rows, 0, padded * sizeof *rows);
    memset(class_rows, 0, padded * sizeof *class_rows);
    for (size_t i = 0; i < node->count; i++) {
        const uint32_t label = node->labels[i];
        const uint32_t repeats = node->repeats[i];
        uint32_t *own = class_rows[levels[i]];
        rows[levels[i]] += repeats;
#pragma omp simd
        for (size_t order = 0; order < LEVEL_ORDERS; order++) {
            own[order] += repeats & -(uint32_t)(label == commonest[order]);
        }
    }
    /* With two levels, or two classes, every order has the same splits. */
    orders->count =
        count > 2 && node->label_count > 2 ? MIN(node->label_count, LEVEL_ORDERS) : count > 1;
    for (size_t order = 0; order < orders->count; order++) {
        double shares[LEVEL_ROOM];
        for (size_t level = 0; level < padded; level++) {
            shares[level] = real_of(class_rows[level][order]) / real_of(rows[level]);
        }
        place_levels(shares, count, orders->places[order]);
    }
}
