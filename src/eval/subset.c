#include "eval/subset.h"

#include "base/random.h"
#include "num/sort.h"

#include <math.h>

bool sample_shrink(const Dataset *data, const Sample *sample, double share, uint64_t seed,
                   Arena *arena, Sample *part, Error *error)
{
    const size_t size = sample->size;
    const size_t kept = MIN(MAX((size_t)llround(share * (double)size), 2), size);
    Arena scratch = {0};
    double *priorities = ARENA_ARRAY(&scratch, double, size);
    uint32_t *order = ARENA_ARRAY(&scratch, uint32_t, size);
    bool *chosen = ARENA_ZEROED(&scratch, bool, size);
    Row *rows = ARENA_ARRAY(arena, Row, kept);
    uint32_t *counts = ARENA_ARRAY(arena, uint32_t, kept);
    bool ok = arena_ok(&scratch, error) && arena_ok(arena, error);
    for (size_t i = 0; ok && i < size; i++) {
        const size_t row = sample_row(sample, i);
        const uint64_t unit = data->groups ? (uint64_t)data->groups[row] : row;
        priorities[i] = data->times ? -data->times[row] : (double)(seed_derive(~seed, unit) >> 32);
    }
    ok = ok && sort_order(priorities, size, order, error);
    for (size_t i = 0; ok && i < kept; i++) {
        chosen[order[i]] = true;
    }
    for (size_t i = 0, at = 0; ok && i < size; i++) {
        if (chosen[i]) {
            rows[at] = (Row)sample_row(sample, i);
            counts[at++] = sample_count(sample, i);
        }
    }
    *part = (Sample){rows, sample->counts ? counts : NULL, kept};
    arena_free(&scratch);
    return ok;
}
