#include "model/tree/ranks.h"

#include "base/tasks.h"
#include "model/tree/nodes.h"
#include "num/sort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NO_PLACE UINT32_MAX

/* Only order is shared between splits. Each fit ranks its own rows from it, and puts the rows with
 * a missing cell where its own fill belongs, if it has one. */
typedef struct SortedFeatures {
    const Feature *features;
    size_t rows;
    uint32_t **orders; /* [feature]: rows by value, missing ones last; NULL if not sorted */
} SortedFeatures;

static bool sort_feature(void *context, size_t feature, Error *error)
{
    const SortedFeatures *sorted = context;
    uint32_t *order = sorted->orders[feature];
    return !order || sort_order(sorted->features[feature].values, sorted->rows, order, error);
}

bool ranks_prepare(const PrepareInput *input, Arena *arena, const void **shared, Error *error)
{
    const Dataset *data = input->design.data;
    SortedFeatures *sorted = ARENA_ARRAY(arena, SortedFeatures, 1);
    uint32_t **orders = ARENA_ZEROED(arena, uint32_t *, data->feature_count);
    if (!arena_ok(arena, error)) {
        return false;
    }
    size_t affordable = input->budget / (MAX(data->rows, 1) * sizeof **orders);
    for (size_t f = 0; f < data->feature_count && affordable > 0; f++) {
        if (data->features[f].values) {
            orders[f] = ARENA_ARRAY(arena, uint32_t, data->rows);
            affordable--;
        }
    }
    *sorted = (SortedFeatures){data->features, data->rows, orders};
    *shared = sorted;
    return arena_ok(arena, error) &&
           tasks_run(input->job, data->feature_count, sort_feature, sorted, error);
}

bool ranker_start(Ranker *ranker, const Design *design, const void *shared, Arena *arena,
                  Error *error)
{
    const SortedFeatures *sorted = shared;
    const Dataset *data = design->data;
    *ranker = (Ranker){.design = design};
    /* A small sample is sorted sooner than it is picked out of all the rows. */
    if (!sorted || sorted->features != data->features || design->sample.size < data->rows / 16) {
        return true;
    }
    ranker->sorted = sorted;
    ranker->places = ARENA_ARRAY(arena, uint32_t, data->rows);
    if (!arena_ok(arena, error)) {
        return false;
    }
    memset(ranker->places, 0xff, data->rows * sizeof *ranker->places);
    for (size_t i = 0; i < design->sample.size; i++) {
        ranker->places[sample_row(&design->sample, i)] = (uint32_t)i;
    }
    return true;
}

/* Picks the design's rows out of a feature's order. `order` has one spare place. */
static void pick_order(const Ranker *ranker, size_t feature, const double *cells, uint32_t *order,
                       uint32_t *spare)
{
    const Sample *sample = &ranker->design->sample;
    const uint32_t *all = ranker->sorted->orders[feature];
    size_t count = 0;
    for (size_t i = 0; i < ranker->sorted->rows; i++) {
        order[count] = ranker->places[all[i]];
        count += order[count] != NO_PLACE;
    }
    const double *raw = ranker->sorted->features[feature].values;
    size_t present = count;
    while (present > 0 && isnan(raw[sample_row(sample, order[present - 1])])) {
        present--;
    }
    const size_t missing = count - present;
    if (missing == 0) {
        return;
    }
    memcpy(spare, order + present, missing * sizeof *order);
    for (; present > 0 && cells[order[present - 1]] > cells[spare[0]]; present--) {
        order[present - 1 + missing] = order[present - 1];
    }
    memcpy(order + present, spare, missing * sizeof *order);
}

static bool rank_numbers(const Ranker *ranker, size_t column, const double *cells,
                         RankedColumn *ranked, Error *error)
{
    const size_t rows = ranker->design->sample.size;
    const DesignColumn *about = design_column(ranker->design, column);
    uint32_t *order = mem_array(rows + 1, sizeof *order, error);
    if (!order) {
        return false;
    }
    if (ranker->sorted && about->kind == DESIGN_NUMBER && ranker->sorted->orders[about->feature]) {
        pick_order(ranker, about->feature, cells, order, ranked->keys);
    } else if (!sort_order(cells, rows, order, error)) {
        free(order);
        return false;
    }
    size_t present = rows;
    for (; present > 0 && isnan(cells[order[present - 1]]); present--) {
        ranked->keys[order[present - 1]] = MISSING_RANK;
    }
    ranked->has_missing = present < rows;
    ranked->values[MISSING_RANK] = NAN;
    uint32_t rank = ranked->has_missing && present > 0;
    double last = cells[order[0]];
    for (size_t i = 0; i < present; i++) {
        const double cell = cells[order[i]];
        rank += cell > last;
        last = cell;
        ranked->keys[order[i]] = rank;
        ranked->values[rank] = cell;
    }
    ranked->count = rank + 1;
    free(order);
    return true;
}

size_t rank_capacity(const Design *design, size_t column)
{
    const DesignColumn *about = design_column(design, column);
    return about->kind == DESIGN_LEVELS ? MAX(about->level_count, 1) : design->sample.size;
}

/* A level of n rows weighs n / (n + 20)^2, so that a typical rare one has most say. The weights are
 * whole numbers, whose sums do not depend on the order of the levels. */
static void rank_levels(const Design *design, size_t column, const double *cells,
                        RankedColumn *ranked)
{
    enum { TYPICAL_ROWS = 20 };
    ranked->count = (uint32_t)rank_capacity(design, column);
    ranked->has_missing = false;
    uint64_t rows[MASK_LEVELS] = {};
    for (size_t i = 0; i < design->sample.size; i++) {
        ranked->keys[i] = (uint32_t)MAX(cells[i], 0);
        rows[ranked->keys[i]] += sample_count(&design->sample, i);
    }
    for (size_t level = 0; level < ranked->count; level++) {
        const double n = (double)rows[level];
        ranked->weights[level] = ceil(0x1p48 * n / ((n + TYPICAL_ROWS) * (n + TYPICAL_ROWS)));
    }
}

static double sum_weights(const double *weights, uint64_t levels)
{
    double sum = 0;
    for (; levels; levels &= levels - 1) {
        sum += weights[__builtin_ctzll(levels)];
    }
    return sum;
}

uint64_t mask_with_unseen(const double *weights, uint64_t first, uint64_t second)
{
    return second | (uint64_t)(sum_weights(weights, second) > sum_weights(weights, first))
                        << MASK_LEVELS;
}

bool rank_column(const Ranker *ranker, size_t column, RankedColumn *ranked, Error *error)
{
    const Design *design = ranker->design;
    const size_t rows = design->sample.size;
    if (!ranked->keys) {
        design_read_column(design, column, 0, rows, ranked->values);
        ranked->count = (uint32_t)rows;
        ranked->has_missing = design_keeps_missing(design, column);
        return true;
    }
    double *cells = mem_array(rows, sizeof *cells, error);
    if (!cells) {
        return false;
    }
    design_read_column(design, column, 0, rows, cells);
    ranked->is_levels = design_column(design, column)->kind == DESIGN_LEVELS;
    if (ranked->is_levels) {
        rank_levels(design, column, cells, ranked);
    }
    const bool ok = ranked->is_levels || rank_numbers(ranker, column, cells, ranked, error);
    free(cells);
    return ok;
}
