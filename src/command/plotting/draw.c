#include "command/plotting/draw.h"

#include <stdlib.h>
#include <string.h>

Series *add_copy(Call *call, Plot *plot, const char *name, SeriesShape shape, SeriesRole role,
                 const double *x, const double *y, size_t count)
{
    Series *series = plot_add_series(plot, name, shape, role, count, call->error);
    if (series && x) {
        memcpy(series->x, x, count * sizeof *x);
    }
    if (series) {
        memcpy(series->y, y, count * sizeof *y);
    }
    return series;
}

bool add_guide(Call *call, Plot *plot, const char *name, PlotRange x, PlotRange y)
{
    Series *guide = add_copy(call, plot, name, SERIES_LINE, ROLE_GUIDE,
                             (const double[]){x.low, x.high}, (const double[]){y.low, y.high}, 2);
    if (guide) {
        guide->clipped = true;
    }
    return guide != NULL;
}

bool add_rows(Call *call, Plot *plot, const Dataset *data, const double *x, const double *y)
{
    if (data->task == TASK_REGRESSION) {
        return add_copy(call, plot, "data", SERIES_POINTS, ROLE_DATA, x, y, data->rows) != NULL;
    }
    if (data->class_count > DISTINCT_GROUPS) {
        report_note(call->report, "with %s classes, some share a mark; `filter` can narrow them",
                    number_grouped(data->class_count).chars);
    }
    const size_t first = plot->series_count;
    size_t *sizes = dataset_class_sizes(data);
    bool ok = true;
    for (size_t class = 0; ok && class < data->class_count; class++) {
        Series *series = plot_add_series(plot, data->classes[class], SERIES_POINTS, ROLE_GROUP,
                                         sizes[class], call->error);
        ok = series != NULL;
        if (ok) {
            series->group = class;
            series->count = 0;
        }
    }
    free(sizes);
    for (size_t row = 0; ok && row < data->rows; row++) {
        Series *series = plot->series[first + (size_t)data->target[row]];
        series->x[series->count] = x[row];
        series->y[series->count++] = y[row];
    }
    return ok;
}

size_t curve_classes(Call *call, const Dataset *data, size_t classes[CURVE_CLASS_LIMIT])
{
    if (data->class_count <= 2) {
        classes[0] = data->class_count == 2 ? data->positive : 0;
        return 1;
    }
    size_t *sizes = dataset_class_sizes(data);
    size_t count = 0;
    for (size_t class = 0; class < data->class_count; class++) {
        size_t ahead = 0;
        for (size_t other = 0; other < data->class_count; other++) {
            ahead += sizes[other] > sizes[class] || (sizes[other] == sizes[class] && other < class);
        }
        if (ahead < CURVE_CLASS_LIMIT) {
            classes[count++] = class;
        }
    }
    free(sizes);
    if (count < data->class_count) {
        report_note(call->report, "only the %zu commonest of %zu classes are drawn", count,
                    data->class_count);
    }
    return count;
}

Series *add_class_line(Call *call, Plot *plot, const Dataset *data, const char *name, size_t class,
                       size_t count)
{
    const SeriesRole role = data->class_count > 2 ? ROLE_GROUP : ROLE_MODEL;
    Series *series = plot_add_series(plot, name, SERIES_LINE, role, count, call->error);
    if (series) {
        series->group = class;
    }
    return series;
}

bool held_out_read(Call *call, HeldOut *held)
{
    held->data = call_dataset(call);
    held->evaluation = held->data ? call_held_out(call) : NULL;
    if (!held->evaluation) {
        return false;
    }
    held->rows = ARENA_ARRAY(&held->arena, Row, held->data->rows);
    if (!arena_ok(&held->arena, call->error)) {
        return false;
    }
    for (size_t row = 0; held->evaluation->held_out && row < held->data->rows; row++) {
        if (held->evaluation->held_out_split[row] >= 0) {
            held->rows[held->count++] = (Row)row;
        }
    }
    return held->count > 0 ||
           FAIL(call->error, "the scheme held no rows out; choose another, such as `kfold 5`");
}

bool draw_held_out(Call *call, size_t column,
                   bool (*draw)(Call *call, HeldOut *held, size_t column))
{
    HeldOut held = {0};
    const bool ok = held_out_read(call, &held) && draw(call, &held, column);
    arena_free(&held.arena);
    return ok;
}
