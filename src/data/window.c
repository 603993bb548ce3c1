#include "data/window.h"

#include "data/column_rows.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const Window *window; /* over its own rows, then the history's */
    size_t own_rows;
    Spacing spacing;
    TimeIndex index;
    double *values;    /* [point]; a level's code, or NaN */
    size_t *positions; /* [point]: along its series */
    long double *sums; /* [point]: from there to the pivot */
    Column *result;
} Sweep;

/* The mean or the agreed level of a point's rows from `first` to below `end`. */
static double point_value(const Sweep *sweep, size_t point, size_t first, size_t end)
{
    const Column *source = sweep->window->source;
    const TimeIndex *index = &sweep->index;
    long double offsets = 0; /* from the first, so that equal values have that very mean */
    double value = NAN;
    size_t count = 0;
    for (size_t i = index->point_starts[point]; i < index->point_starts[point + 1]; i++) {
        const size_t row = index->rows[i];
        if (row < first || row >= end || column_is_missing(source, row)) {
            continue;
        }
        const double cell = source->values ? source->values[row] : (double)source->codes[row];
        value = count++ == 0 ? cell : value;
        if (source->codes && cell != value) {
            return NAN;
        }
        offsets += (long double)cell - value;
    }
    return count > 1 ? (double)(value + offsets / (long double)count) : value;
}

/* Where the two tables meet, a hole in time stands for the rows that neither has. */
static void read_series(const Sweep *sweep, size_t first, size_t end)
{
    const TimeIndex *index = &sweep->index;
    bool was_own = false;
    for (size_t p = first, position = 0; p < end; p++) {
        const bool own = index->rows[index->point_starts[p]] < sweep->own_rows;
        if (p > first && own != was_own) {
            position += spacing_skipped(&sweep->spacing, index->times[p] - index->times[p - 1]);
        }
        was_own = own;
        sweep->positions[p] = position++;
        sweep->values[p] = point_value(sweep, p, 0, sweep->own_rows);
        if (isnan(sweep->values[p])) {
            sweep->values[p] = point_value(sweep, p, sweep->own_rows, SIZE_MAX);
        }
    }
}

static void write_point(const Sweep *sweep, size_t point, double value)
{
    const TimeIndex *index = &sweep->index;
    Column *result = sweep->result;
    for (size_t i = index->point_starts[point]; i < index->point_starts[point + 1]; i++) {
        if (result->values) {
            result->values[index->rows[i]] = value;
        } else {
            result->codes[index->rows[i]] = (int32_t)value;
        }
    }
}

static double or_zero(double value)
{
    return isnan(value) ? 0 : value;
}

/* The window's sum is that of the points below a pivot plus that of the rest. Nothing is ever
 * subtracted, so a huge value leaves no trace once it has passed. */
static void sweep_series(const Sweep *sweep, size_t first, size_t end)
{
    const size_t back = sweep->window->back, reach = back + sweep->window->length - 1;
    const size_t *positions = sweep->positions;
    const double *values = sweep->values;
    size_t low = first, pivot = first, high = first, count = 0;
    long double newer = 0;
    for (size_t p = first; p < end; p++) {
        for (; positions[high] + back <= positions[p]; high++) {
            newer += or_zero(values[high]);
            count += isnan(values[high]) == 0;
        }
        for (; positions[low] + reach < positions[p]; low++) {
            count -= isnan(values[low]) == 0;
        }
        if (low == high || positions[p] < reach || positions[high - 1] + back != positions[p] ||
            isnan(values[high - 1])) {
            continue;
        }
        if (low >= pivot) {
            long double sum = 0;
            for (size_t q = pivot = high; q-- > low;) {
                sweep->sums[q] = sum += or_zero(values[q]);
            }
            newer = 0;
        }
        write_point(sweep, p, (double)((sweep->sums[low] + newer) / (long double)count));
    }
}

static bool run_sweep(Sweep *sweep, Error *error)
{
    const Window *window = sweep->window;
    const Sample all = {.size = window->source->rows};
    Arena arena = {};
    bool ok = time_index_build(window->time, window->within, &all, &arena, &sweep->index, error);
    sweep->values = ARENA_ARRAY(&arena, double, sweep->index.point_count);
    sweep->positions = ARENA_ARRAY(&arena, size_t, sweep->index.point_count);
    sweep->sums = ARENA_ARRAY(&arena, long double, sweep->index.point_count);
    ok = ok && arena_ok(&arena, error);
    for (size_t s = 0; ok && s < sweep->index.series_count; s++) {
        const uint32_t *starts = sweep->index.series_starts + s;
        read_series(sweep, starts[0], starts[1]);
        sweep_series(sweep, starts[0], starts[1]);
    }
    arena_free(&arena);
    return ok;
}

static void release_columns(const Window *window)
{
    column_release(window->source);
    column_release(window->time);
    column_release(window->within);
}

static bool join_column(const Column *own, const Column *kept, Column **joined, Error *error)
{
    if (own && !own->values != !kept->values) {
        return FAIL(error, "the kept rows have another type of '%s'; save the model again",
                    own->name);
    }
    *joined = own ? column_join(own, kept, error) : nullptr;
    return !own || *joined;
}

Column *window_column(const Window *window, const History *history, Error *error)
{
    Window joined = {.back = window->back, .length = window->length};
    Sweep sweep = {.window = history ? &joined : window,
                   .own_rows = window->source->rows,
                   .spacing = history ? history->spacing : (Spacing){}};
    const bool ready =
        !history || (join_column(window->source, history->window.source, &joined.source, error) &&
                     join_column(window->time, history->window.time, &joined.time, error) &&
                     join_column(window->within, history->window.within, &joined.within, error));
    sweep.result =
        ready ? column_blank(sweep.window->source, sweep.window->source->rows, error) : nullptr;
    const bool ok = sweep.result && run_sweep(&sweep, error);
    release_columns(&joined);
    if (!ok) {
        column_release(sweep.result);
        return nullptr;
    }
    sweep.result->rows = sweep.own_rows;
    return sweep.result;
}

static bool same_name(const Column *a, const Column *b)
{
    return text_equal(a ? a->name : nullptr, b ? b->name : nullptr);
}

History *histories_find(const Histories *histories, const Window *window)
{
    for (size_t i = 0; i < histories->count; i++) {
        const Window *kept = &histories->items[i].window;
        if (same_name(kept->source, window->source) && same_name(kept->time, window->time) &&
            same_name(kept->within, window->within)) {
            return &histories->items[i];
        }
    }
    return nullptr;
}

/* Overwrites the index's rows with those of each series' last points, as the table numbers them. */
static Sample last_rows(const TimeIndex *index, const Sample *rows, size_t points)
{
    size_t count = 0;
    for (size_t s = 0; s < index->series_count; s++) {
        const size_t end = index->series_starts[s + 1];
        const size_t first = end - MIN(points, end - index->series_starts[s]);
        for (size_t i = index->point_starts[first]; i < index->point_starts[end]; i++) {
            index->rows[count++] = (Row)sample_row(rows, index->rows[i]);
        }
    }
    return (Sample){.rows = index->rows, .size = count};
}

bool histories_keep(Histories *histories, const Window *window, const Sample *rows, Error *error)
{
    const size_t reach = window->back + window->length - 1;
    History *history = histories_find(histories, window);
    if (history && history->window.back >= reach) {
        return true;
    }
    Arena arena = {};
    TimeIndex index;
    History kept = {.window = {.back = reach, .length = 1}};
    bool ok = time_index_build(window->time, window->within, rows, &arena, &index, error);
    if (ok) {
        kept.spacing = time_index_spacing(&index);
        const Sample last = last_rows(&index, rows, reach);
        kept.window.source = column_take(window->source, &last, error);
        kept.window.time = column_take(window->time, &last, error);
        kept.window.within = window->within ? column_take(window->within, &last, error) : nullptr;
        ok = kept.window.source && kept.window.time && (!window->within || kept.window.within);
    }
    arena_free(&arena);
    if (!ok) {
        release_columns(&kept.window);
        return false;
    }
    history = history ? history : PUSH(histories->items, histories->count);
    release_columns(&history->window);
    *history = kept;
    return true;
}

void histories_free(Histories *histories)
{
    for (size_t i = 0; i < histories->count; i++) {
        release_columns(&histories->items[i].window);
    }
    free(histories->items);
    *histories = (Histories){};
}
