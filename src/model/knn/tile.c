#include "model/knn/tile.h"

#include "base/compiler.h"

#include <string.h>

enum { GROUP = 6, LANES = PANEL_POINTS / 2, TILE_WORDS = TILE_POINTS / 64 };

/* GCC turns the loop over slices into vectors of each clone's width; Clang has to be given vectors.
 * Here a * b + c may be rounded once. Scores only rule points out, with a margin, so they may
 * differ between CPUs. */
#ifdef __clang__
#pragma STDC FP_CONTRACT ON
typedef float Slice __attribute__((vector_size(32), aligned(4), may_alias));
#define FUSED
#else
typedef float Slice;
#define FUSED __attribute__((optimize("fp-contract=fast")))
#endif

/* The twelve sums stay in registers. BLAS would spend a fifth of the time on copying, for products
 * as small as these. */
ALWAYS_INLINE void score_panel(const Slice *restrict panel, size_t columns,
                               const float *const *queries, Slice *restrict scores)
{
    enum {
        HALF = LANES * sizeof(float) / sizeof(Slice),
        PANEL = 2 * HALF,
        TILE = TILE_POINTS / LANES * HALF
    };
    for (size_t slice = 0; slice < HALF; slice++) {
        Slice left[GROUP];
        Slice right[GROUP];
#pragma GCC unroll 6
        for (size_t q = 0; q < GROUP; q++) {
            left[q] = panel[columns * PANEL + slice];
            right[q] = panel[columns * PANEL + HALF + slice];
        }
        size_t c = 0;
        do {
#pragma GCC unroll 6
            for (size_t q = 0; q < GROUP; q++) {
                left[q] += queries[q][c] * panel[c * PANEL + slice];
                right[q] += queries[q][c] * panel[c * PANEL + HALF + slice];
            }
        } while (++c != columns);
#pragma GCC unroll 6
        for (size_t q = 0; q < GROUP; q++) {
            scores[q * TILE + slice] = left[q];
            scores[q * TILE + HALF + slice] = right[q];
        }
    }
}

VECTORISED FUSED void tile_score(const float *tile, size_t columns, const float **queries,
                                 size_t count, float *scores)
{
    for (size_t q = count; q % GROUP != 0; q++) {
        queries[q] = queries[0];
    }
    for (size_t first = 0; first < count; first += GROUP) {
        for (size_t at = 0; at < TILE_POINTS; at += PANEL_POINTS) {
            score_panel((const Slice *)(tile + at * (columns + 1)), columns, queries + first,
                        (Slice *)(scores + first * TILE_POINTS + at));
        }
    }
}

/* Bit LANES * lane + step is set where the score at LANES * step + lane is under the limit. That
 * order takes no shuffling between a vector's lanes. */
ALWAYS_INLINE void mark_scores(const float *scores, float limit, uint64_t words[TILE_WORDS])
{
    uint32_t bits[LANES];
#pragma omp simd
    for (size_t lane = 0; lane < LANES; lane++) {
        uint32_t own = 0;
#pragma GCC unroll 16
        for (size_t step = 0; step < LANES; step++) {
            own = scores[LANES * step + lane] < limit ? own | 1U << step : own;
        }
        bits[lane] = own;
    }
    const size_t swap = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 3 : 0;
    uint16_t marks[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        marks[lane ^ swap] = (uint16_t)bits[lane];
    }
    memcpy(words, marks, sizeof marks);
}

/* All are marked before any is listed, which keeps the first loops free of branches. */
VECTORISED size_t tile_hits(const float *scores, const float *limits, size_t count, uint16_t *hits)
{
    uint64_t words[QUERY_BLOCK * TILE_WORDS];
    uint8_t marked[QUERY_BLOCK * TILE_WORDS];
    for (size_t q = 0; q < count; q++) {
        mark_scores(scores + q * TILE_POINTS, limits[q], words + q * TILE_WORDS);
    }
    size_t marked_count = 0;
    for (size_t w = 0; w < count * TILE_WORDS; w++) {
        marked[marked_count] = (uint8_t)w;
        marked_count += words[w] != 0;
    }
    size_t hit_count = 0;
    while (marked_count > 0) {
        size_t left = 0;
        for (size_t m = 0; m < marked_count; m++) {
            const size_t word = marked[m];
            const size_t bit = word % TILE_WORDS * 64 + (size_t)__builtin_ctzll(words[word]);
            hits[hit_count++] =
                (uint16_t)(word / TILE_WORDS * TILE_POINTS + bit % LANES * LANES + bit / LANES);
            words[word] &= words[word] - 1;
            marked[left] = (uint8_t)word;
            left += words[word] != 0;
        }
        marked_count = left;
    }
    return hit_count;
}
