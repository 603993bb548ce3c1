#include "eval/subset.h"

#include "base/random.h"
#include "num/sort.h"

#include <math.h>
#include <stdlib.h>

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

static const double *pick_values(Arena *arena, const double *values, const Sample *sample)
{
    double *picked = values ? ARENA_ARRAY(arena, double, sample->size) : NULL;
    for (size_t i = 0; picked && i < sample->size; i++) {
        picked[i] = values[sample_row(sample, i)];
    }
    return picked;
}

static int32_t *pick_codes(Arena *arena, const int32_t *codes, const Sample *sample)
{
    int32_t *picked = codes ? ARENA_ARRAY(arena, int32_t, sample->size) : NULL;
    for (size_t i = 0; picked && i < sample->size; i++) {
        picked[i] = codes[sample_row(sample, i)];
    }
    return picked;
}

/* Numbers the groups that are left from 0, in their old order. */
static void pick_groups(Dataset *subset, const Dataset *data, const Sample *sample)
{
    int32_t *groups = pick_codes(&subset->arena, data->groups, sample);
    int32_t *numbers = ARENA_ZEROED(&subset->arena, int32_t, data->group_count);
    if (!groups || !numbers) {
        return;
    }
    for (size_t i = 0; i < sample->size; i++) {
        numbers[groups[i]] = 1;
    }
    for (size_t group = 0; group < data->group_count; group++) {
        numbers[group] = numbers[group] ? (int32_t)subset->group_count++ : 0;
    }
    for (size_t i = 0; i < sample->size; i++) {
        groups[i] = numbers[groups[i]];
    }
    subset->groups = groups;
}

Dataset *dataset_subset(const Dataset *data, const Sample *sample, Error *error)
{
    Dataset *subset = mem_small(1, sizeof *subset);
    *subset = (Dataset){.rows = sample->size,
                        .feature_count = data->feature_count,
                        .task = data->task,
                        .target_name = data->target_name,
                        .log_target = data->log_target,
                        .classes = data->classes,
                        .class_count = data->class_count,
                        .positive = data->positive};
    Arena *arena = &subset->arena;
    Feature *features = arena_copy(arena, data->features, data->feature_count, sizeof *features);
    for (size_t f = 0; features && f < data->feature_count; f++) {
        features[f].values = pick_values(arena, features[f].values, sample);
        features[f].codes = pick_codes(arena, features[f].codes, sample);
    }
    subset->features = features;
    subset->target = pick_values(arena, data->target, sample);
    subset->response =
        data->log_target ? pick_values(arena, data->response, sample) : subset->target;
    subset->times = pick_values(arena, data->times, sample);
    subset->parts = pick_codes(arena, data->parts, sample);
    subset->part_names = data->part_names;
    subset->part_count = data->part_count;
    pick_groups(subset, data, sample);
    if (!arena_ok(arena, error)) {
        dataset_free(subset);
        return NULL;
    }
    return subset;
}
