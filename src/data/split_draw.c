/* Random rounds, drawn as scikit-learn draws them. What is dealt is a unit: a group where there
 * are groups, a block of time for the bootstrap, else a row. */
#include "data/split_marks.h"

#include "num/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BALANCED_FOLDS = 100 }; /* balancing tries every group in every fold */

static bool stratifies(const Scheme *scheme, const Dataset *data)
{
    return scheme->stratify && data->class_count > 0;
}

static size_t held_out_units(const Scheme *scheme, size_t units)
{
    return (size_t)ceil(scheme->fraction * (double)units);
}

bool marks_can_draw(const Scheme *scheme, const Dataset *data, Error *error)
{
    const size_t units = dataset_units(data);
    const char *noun = data->groups ? "group" : "row";
    if (units < 2) {
        return FAIL(error, "only %zu %s is in use, and resampling needs two; %s", units, noun,
                    data->groups ? "choose another `structure`" : "load or keep more rows");
    }
    if (scheme->kind == SCHEME_KFOLD && scheme->count > units) {
        return FAIL(error, "%zu folds are more than the %zu %ss in use; try `kfold %zu` or fewer%s",
                    scheme->count, units, noun, units,
                    data->groups ? ", or another `structure`" : "");
    }
    if (scheme->kind == SCHEME_HOLDOUT && held_out_units(scheme, units) >= units) {
        return FAIL(error,
                    "holding out %s of %zu %ss leaves none to train on; use a smaller fraction",
                    number_exact(scheme->fraction).chars, units, noun);
    }
    return true;
}

static uint32_t *unit_order(const Scheme *scheme, size_t units, Twister *twister, Error *error)
{
    uint32_t *order = mem_array(units, sizeof *order, error);
    for (size_t i = 0; order && i < units; i++) {
        order[i] = (uint32_t)i;
    }
    if (order && scheme->shuffle) {
        twister_shuffle(twister, order, units);
    }
    return order;
}

static void cut_folds(const uint32_t *order, size_t units, size_t folds, uint32_t *marks)
{
    for (size_t fold = 0, at = 0; fold < folds; fold++) {
        const size_t end = at + units / folds + (fold < units % folds);
        for (; at < end; at++) {
            marks[order[at]] = (uint32_t)fold;
        }
    }
}

/* The fold numbers, sorted, that dealing gives to positions `first` to first+size-1. */
static void deal_class(size_t first, size_t size, size_t folds, uint32_t *numbers)
{
    for (size_t fold = 0, at = 0; at < size; fold++) {
        const size_t turn = (fold + folds - first % folds) % folds;
        const size_t end = at + size / folds + (turn < size % folds);
        for (; at < end; at++) {
            numbers[at] = (uint32_t)fold;
        }
    }
}

static bool deal_by_class(const Scheme *scheme, const Dataset *data, Twister *twister,
                          uint32_t *marks, Error *error)
{
    uint32_t *numbers = mem_array(data->rows, sizeof *numbers, error);
    if (!numbers) {
        return false;
    }
    size_t *sizes = dataset_class_sizes(data);
    uint32_t **next = (uint32_t **)mem_small(data->class_count, sizeof *next);
    for (size_t row = 0, dealt = 0; row < data->rows; row++) {
        const size_t class = (size_t)data->target[row];
        if (!next[class]) {
            next[class] = numbers + dealt;
            deal_class(dealt, sizes[class], scheme->count, next[class]);
            if (scheme->shuffle) {
                twister_shuffle(twister, next[class], sizes[class]);
            }
            dealt += sizes[class];
        }
        marks[row] = *next[class]++;
    }
    free((void *)next);
    free(sizes);
    free(numbers);
    return true;
}

/* How many rows of each class to hold out: its share rounded down, then one more for the largest
 * remainders. A class gives up its last training row only if no other can give one. */
static size_t *class_quotas(const Dataset *data, size_t held_out)
{
    size_t *sizes = dataset_class_sizes(data);
    size_t *quotas = mem_small(data->class_count, sizeof *quotas);
    size_t given = 0;
    for (size_t c = 0; c < data->class_count; c++) {
        quotas[c] = sizes[c] * held_out / data->rows;
        given += quotas[c];
    }
    for (; given < held_out; given++) {
        size_t neediest = 0;
        double greatest = -INFINITY;
        for (size_t c = 0; c < data->class_count; c++) {
            const double share = (double)sizes[c] * (double)held_out / (double)data->rows;
            const double need =
                share - (double)quotas[c] - (quotas[c] + 1 == sizes[c] ? (double)data->rows : 0);
            if (quotas[c] < sizes[c] && need > greatest) {
                greatest = need;
                neediest = c;
            }
        }
        quotas[neediest]++;
    }
    free(sizes);
    return quotas;
}

static void cut_holdout(const Scheme *scheme, const Dataset *data, const uint32_t *order,
                        uint32_t *marks)
{
    const size_t units = dataset_units(data);
    const size_t held_out = held_out_units(scheme, units);
    if (!stratifies(scheme, data)) {
        for (size_t i = 0; i < units; i++) {
            marks[order[i]] = i < held_out ? MARK_TEST : MARK_TRAIN;
        }
        return;
    }
    size_t *quotas = class_quotas(data, held_out);
    for (size_t i = 0; i < units; i++) {
        size_t *quota = &quotas[(size_t)data->target[order[i]]];
        marks[order[i]] = *quota > 0 ? MARK_TEST : MARK_TRAIN;
        *quota -= *quota > 0;
    }
    free(quotas);
}

static void draw_with_replacement(Twister *twister, size_t units, uint32_t *counts)
{
    uint32_t draws[1024];
    memset(counts, 0, units * sizeof *counts);
    for (size_t drawn = 0; drawn < units; drawn += COUNT_OF(draws)) {
        const size_t run = MIN(units - drawn, COUNT_OF(draws));
        twister_fill(twister, (uint32_t)units - 1, draws, run);
        for (size_t i = 0; i < run; i++) {
            counts[draws[i]]++;
        }
    }
}

static bool draw_blocks(const Dataset *data, Twister *twister, uint32_t *counts, Error *error)
{
    const Sample all = dataset_all(data);
    const TimeBlocks blocks = time_blocks(data, &all);
    uint32_t *drawn = mem_array(blocks.count, sizeof *drawn, error);
    if (!drawn) {
        return false;
    }
    /* Equal times can leave blocks empty, and a draw may have only those. */
    for (size_t total = 0; total == 0;) {
        draw_with_replacement(twister, blocks.count, drawn);
        for (size_t row = 0; row < data->rows; row++) {
            total += counts[row] = drawn[time_block_of(&blocks, data->times[row])];
        }
    }
    free(drawn);
    return true;
}

static bool deal_groups_by_class(const Scheme *scheme, const Dataset *data, const uint32_t *order,
                                 uint32_t *marks, Error *error)
{
    if (scheme->kind == SCHEME_KFOLD) {
        double shares[MOST_BALANCED_FOLDS];
        vector_fill(1, shares, scheme->count);
        return groups_stratify(data, order, shares, scheme->count, marks, error);
    }
    const double shares[] = {scheme->fraction, 1 - scheme->fraction};
    const bool ok = groups_stratify(data, order, shares, COUNT_OF(shares), marks, error);
    for (size_t group = 0; ok && group < data->group_count; group++) {
        marks[group] = marks[group] == 0 ? MARK_TEST : MARK_TRAIN;
    }
    return ok;
}

static bool mark_units(const Scheme *scheme, const Dataset *data, Twister *twister, uint32_t *marks,
                       Error *error)
{
    const size_t units = dataset_units(data);
    if (scheme->kind == SCHEME_BOOTSTRAP && data->times) {
        return draw_blocks(data, twister, marks, error);
    }
    if (scheme->kind == SCHEME_BOOTSTRAP) {
        draw_with_replacement(twister, units, marks);
        return true;
    }
    if (scheme->kind == SCHEME_KFOLD && stratifies(scheme, data) && !data->groups) {
        return deal_by_class(scheme, data, twister, marks, error);
    }
    uint32_t *order = unit_order(scheme, units, twister, error);
    if (!order) {
        return false;
    }
    bool ok = true;
    if (data->groups && stratifies(scheme, data) &&
        (scheme->kind == SCHEME_HOLDOUT || scheme->count <= MOST_BALANCED_FOLDS)) {
        ok = deal_groups_by_class(scheme, data, order, marks, error);
    } else if (scheme->kind == SCHEME_KFOLD) {
        cut_folds(order, units, scheme->count, marks);
    } else {
        cut_holdout(scheme, data, order, marks);
    }
    free(order);
    return ok;
}

bool marks_draw(const Scheme *scheme, const Dataset *data, Twister *twister, uint32_t *marks,
                Error *error)
{
    if (!data->groups) {
        return mark_units(scheme, data, twister, marks, error);
    }
    uint32_t *by_group = mem_array(data->group_count, sizeof *by_group, error);
    const bool ok = by_group && mark_units(scheme, data, twister, by_group, error);
    for (size_t row = 0; ok && row < data->rows; row++) {
        marks[row] = by_group[data->groups[row]];
    }
    free(by_group);
    return ok;
}
