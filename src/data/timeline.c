#include "data/timeline.h"

#include "data/column_rows.h"
#include "data/expr/lags.h"

#include <math.h>

/* Shares of more classes would take more memory than the table. */
enum { MOST_CLASSES = 16 };

static void add_season(Timeline *line, double period, const char *name)
{
    line->seasons[line->season_count++] = (Season){period, name};
}

/* Returns the length of a tick. Plain numbers may count days, months or hours. */
static double find_seasons(Timeline *line, bool dates)
{
    static const double days_in_month = 365.25 / 12;
    const Spacing spacing = time_index_spacing(&line->index);
    const double step = spacing.median;
    if (!dates) {
        add_season(line, 7, "place in a cycle of 7");
        add_season(line, 12, "place in a cycle of 12");
        add_season(line, 24, "place in a cycle of 24");
        return step > 0 ? step : 1;
    }
    if (step > 0 && step < 0.6) {
        const double per_day = spacing.uneven > 0.5 ? fmin(round(1 / step), 24) : round(1 / step);
        add_season(line, per_day, "time of day");
        add_season(line, 7 * per_day, "time of the week");
        return 1 / per_day;
    }
    if (step < 6.5) {
        add_season(line, 7, "weekday");
        add_season(line, 364, "weekday and week of the year");
        return 1;
    }
    const bool weekly = step < 27;
    add_season(line, weekly ? 52 : 12, weekly ? "week of the year" : "month");
    return weekly ? 7 : days_in_month;
}

static void fill_point(Timeline *line, const Dataset *data, size_t point)
{
    const TimeIndex *index = &line->index;
    const size_t first = index->point_starts[point], end = index->point_starts[point + 1];
    const double *weights = data->fit_weights;
    double total = 0;
    for (size_t i = first; i < end; i++) {
        total += weights ? weights[index->rows[i]] : 1;
    }
    double *value = line->values + point * dataset_width(data);
    for (size_t i = first; i < end; i++) {
        const double share = (weights ? weights[index->rows[i]] : 1) / total;
        const double response = data->response[index->rows[i]];
        line->points[index->rows[i]] = (uint32_t)point;
        if (data->class_count > 0) {
            value[(size_t)response] += share;
        } else {
            *value += share * response;
        }
    }
}

static bool fill_points(Timeline *line, Dataset *data, bool dates, Error *error)
{
    const TimeIndex *index = &line->index;
    Arena *arena = &data->arena;
    line->values = ARENA_ZEROED(arena, double, index->point_count *dataset_width(data));
    line->ticks = ARENA_ARRAY(arena, double, index->point_count);
    line->series_starts = ARENA_ARRAY(arena, uint32_t, index->point_count);
    line->points = ARENA_ARRAY(arena, uint32_t, data->rows);
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t row = 0; row < data->rows; row++) {
        line->points[row] = NO_POINT;
    }
    const double tick = line->tick = find_seasons(line, dates);
    for (size_t s = 0; s < index->series_count; s++) {
        const uint32_t first = index->series_starts[s];
        for (size_t p = first; p < index->series_starts[s + 1]; p++) {
            line->series_starts[p] = first;
            line->ticks[p] = floor((index->times[p] - index->times[first]) / tick + 0.5);
            fill_point(line, data, p);
        }
    }
    return true;
}

/* An origin is a lag of the time itself. Lags count the table's rows, and a gap those in use. */
static bool find_origins(Timeline *line, Dataset *data, Column *time, Column *within, size_t gap,
                         Error *error)
{
    const Sample rows = {.rows = data->table_rows, .size = data->rows};
    size_t least = 0;
    if (!lags_spanning_gap(time, &rows, gap, &least, error)) {
        return false;
    }
    line->horizon_is_gap = least > line->horizon;
    line->horizon = MAX(line->horizon, least);
    if (line->horizon == 0) {
        return true;
    }
    Column *counted = line->horizon_is_gap ? column_take(time, &rows, error) : column_retain(time);
    const Window window = {counted, counted, line->horizon_is_gap ? nullptr : within, line->horizon,
                           1};
    Column *origins = counted ? window_column(&window, nullptr, error) : nullptr;
    const Sample all = dataset_all(data);
    line->origins =
        origins ? sample_values(line->horizon_is_gap ? &all : &rows, origins->values, &data->arena)
                : nullptr;
    const bool ok = origins && arena_ok(&data->arena, error);
    column_release(origins);
    column_release(counted);
    return ok;
}

static Column *column_at(const Table *table, size_t index)
{
    return index == NO_COLUMN ? nullptr : table->columns[index];
}

bool timeline_attach(Dataset *data, const Table *table, const bool *is_feature, size_t target,
                     const Structure *structure, Error *error)
{
    if (structure->kind != STRUCTURE_TIME || data->class_count > MOST_CLASSES) {
        return true;
    }
    const Sample rows = {.rows = data->table_rows, .size = data->rows};
    Column *time = table->columns[structure->column];
    Timeline *line = ARENA_ZEROED(&data->arena, Timeline, 1);
    const double *times =
        rows.rows ? sample_values(&rows, time->values, &data->arena) : time->values;
    Reads reads;
    bool ok = reads_find(&reads, table, error) && arena_ok(&data->arena, error);
    if (ok) {
        const Horizon horizon = reads_horizon(&reads, is_feature, target, structure);
        *line = (Timeline){.times = times, .horizon = horizon.rows};
        ok =
            time_index_build(time, column_at(table, horizon.series), &rows, &data->arena,
                             &line->index, error) &&
            fill_points(line, data, time->type == COLUMN_DATE, error) &&
            find_origins(line, data, time, column_at(table, horizon.within), structure->gap, error);
        data->timeline = line;
    }
    reads_free(&reads);
    return ok;
}
