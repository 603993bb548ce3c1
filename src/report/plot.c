#include "report/plot.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static void replace_name(char **name, const char *text)
{
    char *copy = mem_string(text ? text : "");
    free(*name);
    *name = copy;
}

Plot *plot_new(const char *kind, const char *title)
{
    Plot *plot = mem_small(1, sizeof *plot);
    replace_name(&plot->kind, kind);
    replace_name(&plot->title, title);
    plot_name_axes(plot, "", "");
    return plot;
}

void plot_free(Plot *plot)
{
    if (!plot) {
        return;
    }
    for (size_t i = 0; i < plot->series_count; i++) {
        free(plot->series[i]->name);
        free(plot->series[i]);
    }
    for (size_t i = 0; i < plot->mark_count; i++) {
        free(plot->marks[i].name);
    }
    free((void *)plot->series);
    free(plot->marks);
    strings_free(&plot->labels);
    strings_free(&plot->y_labels);
    arena_free(&plot->arena);
    free(plot->kind);
    free(plot->title);
    free(plot->x_name);
    free(plot->y_name);
    free(plot);
}

void plot_name_axes(Plot *plot, const char *x_name, const char *y_name)
{
    replace_name(&plot->x_name, x_name);
    replace_name(&plot->y_name, y_name);
}

Series *plot_add_series(Plot *plot, const char *name, SeriesShape shape, SeriesRole role,
                        size_t count, Error *error)
{
    double *x = ARENA_ARRAY(&plot->arena, double, count);
    double *y = ARENA_ZEROED(&plot->arena, double, count);
    if (!arena_ok(&plot->arena, error)) {
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        x[i] = (double)i;
    }
    Series *series = mem_small(1, sizeof *series);
    *series = (Series){.shape = shape, .role = role, .count = count, .x = x, .y = y};
    replace_name(&series->name, name);
    *(Series **)PUSH(plot->series, plot->series_count) = series;
    return series;
}

bool plot_add_band(Plot *plot, Series *series, Error *error)
{
    double *low = ARENA_ARRAY(&plot->arena, double, series->count);
    double *high = ARENA_ARRAY(&plot->arena, double, series->count);
    if (!arena_ok(&plot->arena, error)) {
        return false;
    }
    for (size_t i = 0; i < series->count; i++) {
        low[i] = high[i] = NAN;
    }
    series->low = low;
    series->high = high;
    return true;
}

Series *plot_add_regions(Plot *plot, PlotRange x_range, size_t columns, PlotRange y_range,
                         size_t rows, Error *error)
{
    uint32_t *groups = ARENA_ZEROED(&plot->arena, uint32_t, columns *rows);
    Series *series = plot_add_series(plot, "", SERIES_REGIONS, ROLE_GROUP, columns * rows, error);
    if (!series) {
        return NULL;
    }
    series->groups = groups;
    series->columns = columns;
    for (size_t i = 0; i < series->count; i++) {
        series->x[i] = grid_point(x_range.low, x_range.high, i % columns, columns);
        series->y[i] = grid_point(y_range.low, y_range.high, i / columns, rows);
    }
    return series;
}

void plot_add_mark(Plot *plot, const char *name, double x)
{
    PlotMark *mark = PUSH(plot->marks, plot->mark_count);
    replace_name(&mark->name, name);
    mark->x = x;
}

VECTORISED static void widen(PlotRange *range, const double *values, size_t count, double least)
{
    double low = range->low;
    double high = range->high;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < count; i++) {
        const bool usable = (values[i] >= least) & (values[i] <= DBL_MAX);
        const double for_low = usable ? values[i] : INFINITY;
        const double for_high = usable ? values[i] : -INFINITY;
        low = RUNNING_MIN(for_low, low);
        high = RUNNING_MAX(for_high, high);
    }
    *range = (PlotRange){low, high};
}

void range_widen(PlotRange *range, const double *values, size_t count, double least)
{
    widen(range, values, count, least);
}

PlotRange range_of(const double *values, size_t count)
{
    PlotRange range = {INFINITY, -INFINITY};
    range_widen(&range, values, count, -DBL_MAX);
    return range;
}

bool are_whole(const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (isfinite(values[i]) && values[i] != floor(values[i])) {
            return false;
        }
    }
    return true;
}
