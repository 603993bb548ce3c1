/* Noisy copies of the training rows, as a dataset of their own. */
#include "model/prep/steps.h"

#include "base/random.h"
#include "base/tasks.h"

#include <string.h>

/* The sample's items of a by-row array, `times` times over. */
static void *repeat_rows(const void *items, size_t size, const Sample *sample, size_t times,
                         Arena *arena)
{
    char *out = items ? arena_array(arena, sample->size * times, size) : NULL;
    for (size_t i = 0; out && i < sample->size; i++) {
        memcpy(out + i * size, (const char *)items + sample_row(sample, i) * size, size);
    }
    for (size_t copy = 1; out && copy < times; copy++) {
        memcpy(out + copy * sample->size * size, out, sample->size * size);
    }
    return out;
}

typedef struct {
    const Design *design;
    double **values; /* [term], for numbers */
    size_t rows;
    double jitter;
    uint64_t seed;
} Noise;

static bool add_noise(void *context, size_t index, Error *error)
{
    const Noise *noise = context;
    const DesignColumn *column = &noise->design->prep->terms[index].column;
    double *values = noise->values[index];
    const size_t originals = noise->design->sample.size;
    if (!values) {
        return true;
    }
    design_read_column(noise->design, index, 0, originals, values);
    Rng rng = {seed_derive(noise->seed, column->feature)};
    for (size_t first = originals; first < noise->rows; first += originals) {
        if (!job_check(noise->design->job, error)) {
            return false;
        }
        for (size_t i = 0; i < originals; i++) {
            values[first + i] = values[i] + noise->jitter * column->sd * rng_normal(&rng);
        }
    }
    return true;
}

/* Without groups of the user's, each row and its copies make one. */
static bool copy_rows(const Design *design, size_t times, Dataset *copy, Arena *arena, Error *error)
{
    const Dataset *data = design->data;
    const Sample *sample = &design->sample;
    *copy = dataset_blank(data, sample->size * times);
    copy->target = repeat_rows(data->target, sizeof(double), sample, times, arena);
    copy->response = repeat_rows(data->response, sizeof(double), sample, times, arena);
    copy->fit_weights = repeat_rows(data->fit_weights, sizeof(double), sample, times, arena);
    copy->fit_scale = data->fit_scale;
    copy->groups = repeat_rows(data->groups, sizeof(int32_t), sample, times, arena);
    copy->group_count = data->group_count;
    copy->times = repeat_rows(data->times, sizeof(double), sample, times, arena);
    if (!data->groups) {
        int32_t *groups = ARENA_ARRAY(arena, int32_t, copy->rows);
        for (size_t row = 0; groups && row < copy->rows; row++) {
            groups[row] = (int32_t)(row % sample->size);
        }
        copy->groups = groups;
        copy->group_count = sample->size;
    }
    return arena_ok(arena, error);
}

bool augment_rows(Design *design, size_t copies, double jitter, uint64_t seed, Arena *arena,
                  Error *error)
{
    const Dataset *data = design->data;
    const Sample *sample = &design->sample;
    const size_t times = copies + 1;
    const size_t rows = sample->size * times;
    if (rows > INT32_MAX) {
        return FAIL(error, "augment=%zu makes over 2 billion rows; lower it", copies);
    }
    if (!mem_admit(8.0 * (double)rows * (double)(data->feature_count + 3), "augment", error)) {
        return false;
    }
    const Prep *prep = design->prep;
    Noise noise = {design, ARENA_ZEROED(arena, double *, prep->term_count), rows, jitter, seed};
    Dataset *copy = ARENA_ARRAY(arena, Dataset, 1);
    Feature *features = arena_copy(arena, data->features, data->feature_count, sizeof *features);
    if (!arena_ok(arena, error) || !copy_rows(design, times, copy, arena, error)) {
        return false;
    }
    for (size_t f = 0; f < data->feature_count; f++) {
        features[f].codes = repeat_rows(features[f].codes, sizeof(int32_t), sample, times, arena);
    }
    for (size_t t = 0; t < prep->term_count; t++) {
        if (prep->terms[t].column.kind == DESIGN_NUMBER) {
            Feature *feature = &features[prep->terms[t].column.feature];
            feature->values = noise.values[t] = ARENA_ARRAY(arena, double, rows);
            feature->has_missing = false;
        }
    }
    const Sample in_order = {.size = sample->size};
    const uint32_t *counts = repeat_rows(sample->counts, sizeof *counts, &in_order, times, arena);
    if (!arena_ok(arena, error) ||
        !tasks_run(design->job, prep->term_count, add_noise, &noise, error)) {
        return false;
    }
    copy->features = features;
    design->data = copy;
    design->sample = (Sample){.counts = counts, .size = rows};
    return true;
}
