/* What the searches of small nodes share: they compare every pair of rows, in vector lanes. */
#pragma once

#include "model/tree/split_search.h"

enum { PAIRWISE_LIMIT = 48 };

/* sides[i] becomes the sum of the words of the rows with keys up to keys[i]. Returns `count`
 * rounded up to whole vectors. The lanes beyond it hold stale keys. Each is a split like any other,
 * at or above a true key that gains the same, so they do no harm. */
ALWAYS_INLINE size_t sum_up_to_keys(const uint32_t *keys, const uint64_t *words, size_t count,
                                    uint64_t *sides)
{
    const size_t padded = divide_up(count, SPLIT_LANES) * SPLIT_LANES;
    int64_t wide[PAIRWISE_LIMIT];
    for (size_t i = 0; i < padded; i++) {
        wide[i] = keys[i];
    }
    for (size_t first = 0; first < padded; first += SPLIT_LANES) {
        uint64_t lanes[SPLIT_LANES] = {0};
        for (size_t j = 0; j < count; j++) {
#pragma omp simd
            for (size_t lane = 0; lane < SPLIT_LANES; lane++) {
                /* NOLINTNEXTLINE(clang-analyzer-core.Undefined*): `padded` covers every lane */
                lanes[lane] += words[j] & (0 - (uint64_t)(wide[j] <= wide[first + lane]));
            }
        }
        memcpy(sides + first, lanes, sizeof lanes);
    }
    return padded;
}

/* Takes the greatest of the gains if it beats *best. sides[i] tallies the rows with keys up to
 * keys[i]. Of equal gains, the lowest key wins. */
ALWAYS_INLINE bool choose_split(const uint32_t *keys, const Tally *sides, unsigned count_bits,
                                const double *gains, size_t count, double greatest,
                                SplitPoint *best)
{
    if (!(greatest > best->gain)) {
        return false;
    }
    uint64_t first = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        const uint64_t place = (uint64_t)keys[i] << 32 | tally_count(sides[i], count_bits);
        const uint64_t lesser =
            0 - (uint64_t)(signed_bits_of(gains[i]) != signed_bits_of(greatest));
        first = MIN(first, place | lesser);
    }
    *best = (SplitPoint){greatest, (uint32_t)(first >> 32), (uint32_t)first};
    return true;
}
