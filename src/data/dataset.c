#include "data/dataset.h"

#include "num/vector.h"

#include <math.h>
#include <stdlib.h>

const char *const transform_names[] = {"none", "log", "log1p", nullptr};

double transform_invert(Transform transform, double response)
{
    return transform == TRANSFORM_LOG     ? exp(response)
           : transform == TRANSFORM_LOG1P ? expm1(response)
                                          : response;
}

Sample sample_thinned(const Sample *sample, size_t most, Arena *arena)
{
    if (sample->size <= most) {
        return *sample;
    }
    Row *rows = ARENA_ARRAY(arena, Row, most);
    uint32_t *counts = ARENA_ARRAY(arena, uint32_t, most);
    for (size_t i = 0; rows && counts && i < most; i++) {
        rows[i] = (Row)sample_row(sample, i * sample->size / most);
        counts[i] = sample_count(sample, i * sample->size / most);
    }
    return (Sample){rows, sample->counts ? counts : nullptr, most};
}

double fit_weight_total(const Dataset *data, const Sample *sample)
{
    double total = data->fit_weights ? 0 : (double)sample_total(sample);
    for (size_t i = 0; data->fit_weights && i < sample->size; i++) {
        total += fit_weight(data, sample, i);
    }
    return total;
}

void dataset_expose(const Dataset *data, const Sample *sample, double *rates)
{
    for (size_t i = 0; data->exposure && i < sample->size; i++) {
        rates[i] *= data->exposure[sample_row(sample, i)];
    }
}

double dataset_effective_share(const Dataset *data)
{
    if (!data->weights) {
        return 1;
    }
    const double total = vector_sum(data->weights, data->rows);
    return total / vector_dot(data->weights, data->weights, data->rows) * total /
           (double)data->rows;
}

void dataset_free(Dataset *data)
{
    if (data) {
        arena_free(&data->arena);
        free(data);
    }
}

size_t *dataset_class_sizes(const Dataset *data)
{
    size_t *sizes = mem_small(dataset_width(data), sizeof *sizes);
    for (size_t row = 0; data->class_count > 0 && row < data->rows; row++) {
        sizes[(size_t)data->target[row]]++;
    }
    return sizes;
}

TimeBlocks time_blocks(const Dataset *data, const Sample *sample)
{
    double first = INFINITY;
    double last = -INFINITY;
    for (size_t i = 0; i < sample->size; i++) {
        first = MIN(first, data->times[sample_row(sample, i)]);
        last = MAX(last, data->times[sample_row(sample, i)]);
    }
    const double count = ceil(sqrt((double)sample->size));
    return (TimeBlocks){first, (last - first + 1) / count, (size_t)count};
}

Dataset dataset_blank(const Dataset *data, size_t rows)
{
    return (Dataset){.rows = rows,
                     .feature_count = data->feature_count,
                     .task = data->task,
                     .target_name = data->target_name,
                     .transform = data->transform,
                     .classes = data->classes,
                     .class_count = data->class_count,
                     .positive = data->positive,
                     .costs = data->costs,
                     .deviance_power = data->deviance_power,
                     .pinball_quantile = data->pinball_quantile,
                     .gap = data->gap};
}

double *sample_values(const Sample *sample, const double *values, Arena *arena)
{
    double *picked = values ? ARENA_ARRAY(arena, double, sample->size) : NULL;
    for (size_t i = 0; picked && i < sample->size; i++) {
        picked[i] = values[sample_row(sample, i)];
    }
    return picked;
}

int32_t *sample_codes(const Sample *sample, const int32_t *codes, Arena *arena)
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
    int32_t *groups = sample_codes(sample, data->groups, &subset->arena);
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

void dataset_pick_weights(Dataset *subset, const Dataset *data, const Sample *sample)
{
    subset->weights = sample_values(sample, data->weights, &subset->arena);
    subset->exposure = sample_values(sample, data->exposure, &subset->arena);
    subset->fit_weights = sample_values(sample, data->fit_weights, &subset->arena);
    subset->fit_scale = data->fit_scale;
}

Dataset *dataset_subset(const Dataset *data, const Sample *sample, Error *error)
{
    Dataset *subset = mem_small(1, sizeof *subset);
    *subset = dataset_blank(data, sample->size);
    Arena *arena = &subset->arena;
    Feature *features = arena_copy(arena, data->features, data->feature_count, sizeof *features);
    for (size_t f = 0; features && f < data->feature_count; f++) {
        features[f].values = sample_values(sample, features[f].values, arena);
        features[f].codes = sample_codes(sample, features[f].codes, arena);
    }
    subset->features = features;
    subset->target = sample_values(sample, data->target, arena);
    subset->response = data->response != data->target ? sample_values(sample, data->response, arena)
                                                      : subset->target;
    dataset_pick_weights(subset, data, sample);
    subset->times = sample_values(sample, data->times, arena);
    subset->parts = sample_codes(sample, data->parts, arena);
    subset->part_names = data->part_names;
    subset->part_count = data->part_count;
    pick_groups(subset, data, sample);
    if (!arena_ok(arena, error)) {
        dataset_free(subset);
        return NULL;
    }
    return subset;
}
