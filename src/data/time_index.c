#include "data/time_index.h"

#include "data/distinct.h"
#include "num/sort.h"

#include <math.h>

enum { STEPS_SAMPLED = 2048 };

static bool order_by_time(const double *times, size_t count, uint32_t *order, Error *error)
{
    bool sorted = true;
    for (size_t i = 0; i < count; i++) {
        order[i] = (uint32_t)i;
        sorted &= i == 0 || times[i] >= times[i - 1];
    }
    return sorted || sort_order(times, count, order, error);
}

/* A counting sort by level, which keeps the order of time. Returns how many rows it placed. */
static size_t deal_rows(const double *times, const uint32_t *order, size_t count,
                        const Distinct *levels, uint32_t *next, Row *rows)
{
    for (size_t i = 0; i < count; i++) {
        const int32_t level = levels->codes ? levels->codes[i] : 0;
        if (level >= 0 && !isnan(times[i])) {
            next[level + 1]++;
        }
    }
    for (size_t level = 0; level < levels->count; level++) {
        next[level + 1] += next[level];
    }
    for (size_t i = 0; i < count; i++) {
        const int32_t level = levels->codes ? levels->codes[order[i]] : 0;
        if (level >= 0 && !isnan(times[order[i]])) {
            rows[next[level]++] = order[i];
        }
    }
    return next[levels->count];
}

static void find_points(const double *times, const int32_t *levels, size_t count, TimeIndex *index)
{
    const Row *rows = index->rows;
    for (size_t i = 0; i < count; i++) {
        const bool opens = i == 0 || (levels && levels[rows[i]] != levels[rows[i - 1]]);
        if (opens) {
            index->series_starts[index->series_count++] = (uint32_t)index->point_count;
        }
        if (opens || times[rows[i]] != times[rows[i - 1]]) {
            index->times[index->point_count] = times[rows[i]];
            index->point_starts[index->point_count++] = (uint32_t)i;
        }
    }
    index->series_starts[index->series_count] = (uint32_t)index->point_count;
    index->point_starts[index->point_count] = (uint32_t)count;
}

bool time_index_build(const Column *time, const Column *within, const Sample *sample, Arena *arena,
                      TimeIndex *index, Error *error)
{
    const size_t count = sample->size;
    Arena scratch = {};
    Distinct levels = {.count = 1};
    bool ok = !within || distinct_values(within, sample, SIZE_MAX, &scratch, &levels, error);
    const double *times =
        sample->rows ? sample_values(sample, time->values, &scratch) : time->values;
    uint32_t *order = ARENA_ARRAY(&scratch, uint32_t, count);
    uint32_t *next = ARENA_ZEROED(&scratch, uint32_t, levels.count + 1);
    *index = (TimeIndex){.rows = ARENA_ARRAY(arena, Row, count),
                         .point_starts = ARENA_ARRAY(arena, uint32_t, count + 1),
                         .series_starts = ARENA_ARRAY(arena, uint32_t, levels.count + 1),
                         .times = ARENA_ARRAY(arena, double, count)};
    ok = ok && arena_ok(&scratch, error) && arena_ok(arena, error) &&
         order_by_time(times, count, order, error);
    if (ok) {
        find_points(times, levels.codes, deal_rows(times, order, count, &levels, next, index->rows),
                    index);
    }
    arena_free(&scratch);
    return ok;
}

Spacing time_index_spacing(const TimeIndex *index)
{
    /* Runs of neighbours are sampled, as a stride could fall in with the week. */
    enum { RUN = 32 };
    double steps[STEPS_SAMPLED];
    const size_t stride = divide_up(index->point_count + RUN, STEPS_SAMPLED);
    size_t count = 0;
    for (size_t s = 0; s < index->series_count; s++) {
        for (size_t p = index->series_starts[s] + 1; p < index->series_starts[s + 1]; p++) {
            if (p / RUN % stride == 0 && count < STEPS_SAMPLED) {
                steps[count++] = index->times[p] - index->times[p - 1];
            }
        }
    }
    if (count == 0) {
        return (Spacing){};
    }
    Spacing spacing = {.median = select_kth(steps, count, (count - 1) / 2),
                       .longest = select_kth(steps, count, (count - 1) * 19 / 20)};
    size_t usual = 0;
    for (size_t i = 0; i < count; i++) {
        usual += steps[i] <= spacing.longest;
        spacing.mean += steps[i] <= spacing.longest ? steps[i] : 0;
        spacing.uneven += fabs(steps[i] - spacing.median) > spacing.median / 4;
    }
    spacing.mean /= (double)usual;
    spacing.uneven /= (double)count;
    return spacing;
}

size_t spacing_skipped(const Spacing *spacing, double step)
{
    const bool hole = spacing->mean > 0 && step > 1.5 * spacing->longest;
    return hole ? (size_t)fmax(fmin(round(step / spacing->mean) - 1, UINT32_MAX), 0) : 0;
}
