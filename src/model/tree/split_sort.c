/* The sort that a search makes in every node: of small integers, and with no allocation. */
#include "model/tree/split_search.h"

enum { COUNTING_LIMIT = 48, LEAST_DIGIT_BITS = 8, MOST_DIGIT_BITS = 11 };

/* Each item's place is the number of lesser ones: quadratic, but with no branch to mispredict. */
ALWAYS_INLINE void sort_by_counting(uint64_t *items, size_t count, uint64_t *sorted)
{
    memset(items + count, 0, SPLIT_LANES * sizeof *items);
    for (size_t first = 0; first < count; first += SPLIT_LANES) {
        uint64_t places[SPLIT_LANES] = {0};
        for (size_t j = 0; j < count; j++) {
#pragma omp simd
            for (size_t lane = 0; lane < SPLIT_LANES; lane++) {
                places[lane] += (int64_t)items[j] < (int64_t)items[first + lane];
            }
        }
        for (size_t lane = 0; lane < MIN(SPLIT_LANES, count - first); lane++) {
            sorted[places[lane]] = items[first + lane];
        }
    }
}

ALWAYS_INLINE void sort_by_digit(const uint64_t *items, size_t count, uint64_t least,
                                 unsigned shift, unsigned bits, uint64_t *sorted)
{
    const size_t mask = ((size_t)1 << bits) - 1;
    uint32_t starts[1 << MOST_DIGIT_BITS];
    memset(starts, 0, (mask + 1) * sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        starts[(items[i] - least) >> shift & mask]++;
    }
    uint32_t passed = 0;
    for (size_t digit = 0; digit <= mask; digit++) {
        const uint32_t size = starts[digit];
        starts[digit] = passed;
        passed += size;
    }
    for (size_t i = 0; i < count; i++) {
        sorted[starts[(items[i] - least) >> shift & mask]++] = items[i];
    }
}

VECTORISED const uint64_t *sort_by_key(const uint32_t *keys, size_t count,
                                       const SplitScratch *scratch)
{
    uint64_t *items = scratch->items;
    uint64_t *spare = scratch->spare;
    for (size_t i = 0; i < count; i++) {
        items[i] = (uint64_t)keys[i] << 32 | i;
    }
    if (count <= COUNTING_LIMIT) {
        sort_by_counting(items, count, spare);
        return spare;
    }
    const KeyRange range = key_range(keys, count);
    const unsigned range_bits = bit_length(range.most - range.least);
    const unsigned widest = MIN(MAX(bit_length(count), LEAST_DIGIT_BITS), MOST_DIGIT_BITS);
    const unsigned passes = (range_bits + widest - 1) / widest;
    const unsigned bits = passes > 0 ? (range_bits + passes - 1) / passes : 0;
    for (unsigned pass = 0; pass < passes; pass++) {
        sort_by_digit(items, count, (uint64_t)range.least << 32, 32 + pass * bits, bits, spare);
        uint64_t *sorted = spare;
        spare = items;
        items = sorted;
    }
    return items;
}
