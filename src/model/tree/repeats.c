#include "model/tree/repeats.h"

#include "model/inner_split.h"

uint32_t *repeats_of(const Design *design, Arena *arena, Error *error)
{
    uint32_t *repeats = ARENA_ARRAY(arena, uint32_t, design->sample.size);
    if (!arena_ok(arena, error)) {
        return NULL;
    }
    for (size_t i = 0; i < design->sample.size; i++) {
        repeats[i] = sample_count(&design->sample, i);
    }
    return repeats;
}

bool repeats_hold_out(const Design *design, double fraction, uint64_t seed, uint32_t *repeats,
                      uint32_t *held, Error *error)
{
    const Sample *all = &design->sample;
    Arena arena = {0};
    Sample used;
    Split split;
    const bool ok = inner_bag_rows(all, repeats, true, &arena, &used, error) &&
                    inner_split(design->data, &used, fraction, seed, &arena, &split, error);
    for (size_t i = 0, next = 0; ok && i < all->size; i++) {
        const bool is_held =
            next < split.test.size && sample_row(&split.test, next) == sample_row(all, i);
        next += is_held;
        held[i] = is_held ? repeats[i] : 0;
        repeats[i] -= held[i];
    }
    arena_free(&arena);
    return ok;
}
