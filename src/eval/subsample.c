#include "eval/subsample.h"

#include "base/random.h"
#include "num/sort.h"

#include <math.h>
#include <stdlib.h>

/* The lowest are kept. */
ALWAYS_INLINE double rank_of(const Dataset *data, size_t row, uint64_t seed)
{
    const uint64_t unit = data->groups ? (uint64_t)data->groups[row] : row;
    return data->times ? -data->times[row] : (double)(seed_derive(~seed, unit) >> 32);
}

bool subsample(const Dataset *data, const Sample *sample, double share, uint64_t seed, Arena *arena,
               Sample *part, Error *error)
{
    const size_t size = sample->size;
    const size_t kept = MIN(MAX((size_t)llround(share * (double)size), 2), size);
    Row *rows = ARENA_ARRAY(arena, Row, kept);
    uint32_t *counts = ARENA_ARRAY(arena, uint32_t, kept);
    double *ranks = arena_ok(arena, error) ? mem_array(size, sizeof *ranks, error) : NULL;
    if (!ranks) {
        return false;
    }
    for (size_t i = 0; i < size; i++) {
        ranks[i] = rank_of(data, sample_row(sample, i), seed);
    }
    const double last = kept > 0 ? select_kth(ranks, size, kept - 1) : NAN;
    size_t ties = 0; /* how many rows at the last rank there is room for */
    for (size_t i = 0; i < kept; i++) {
        ties += ranks[i] == last;
    }
    free(ranks);
    for (size_t i = 0, at = 0; i < size && at < kept; i++) {
        rows[at] = (Row)sample_row(sample, i);
        counts[at] = sample_count(sample, i);
        const double rank = rank_of(data, rows[at], seed);
        const size_t tied = rank == last && ties > 0;
        ties -= tied;
        at += tied + (rank < last);
    }
    *part = (Sample){rows, sample->counts ? counts : NULL, kept};
    return true;
}

/* One at random from each equal stretch, so that a cycle in the rows cannot bias them. */
Sample subsample_evenly(const Dataset *data, size_t most, Arena *arena)
{
    const size_t count = MIN(most, data->rows);
    Row *rows = ARENA_ARRAY(arena, Row, count);
    Rng rng = {0};
    for (size_t i = 0; rows && i < count; i++) {
        const size_t first = i * data->rows / count;
        const size_t end = (i + 1) * data->rows / count;
        rows[i] = (Row)first + rng_below(&rng, (uint32_t)(end - first));
    }
    return (Sample){.rows = rows, .size = count};
}
