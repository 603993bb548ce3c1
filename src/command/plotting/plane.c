/* The rows over two columns, alone or on a classifier's regions. */
#include "command/plotting/draw.h"
#include "eval/subsample.h"

#include <math.h>
#include <stdlib.h>

enum { TREND_ROWS = 1000 };

typedef struct {
    Call *call;
    const Dataset *data;
    Variable x, y;
    Plot *plot;
    Arena arena;
} Plane;

static double unit_place(const Variable *variable, double value)
{
    const double half_span = variable->range.high / 2 - variable->range.low / 2;
    return half_span > 0 ? (value / 2 - variable->range.low / 2) / half_span : 0;
}

/* Least squares of a feature on the two axes, each scaled from 0 to 1. */
typedef struct {
    double mean[3]; /* of the axes, then the feature */
    double slope[2];
    PlotRange range;
} Trend;

static bool read_point(const Plane *plane, const double *values, size_t row, double point[3])
{
    const Variable *axes[] = {&plane->x, &plane->y};
    for (size_t i = 0; i < 2; i++) {
        const bool ordered = axes[i]->feature != NO_FEATURE && axes[i]->labels.count <= 2;
        point[i] = ordered ? unit_place(axes[i], axes[i]->values[row]) : 0;
    }
    point[2] = values[row];
    return isfinite(point[0] + point[1] + point[2]);
}

static Trend find_trend(const Plane *plane, const Sample *rows, const double *values)
{
    Trend trend = {.range = {INFINITY, -INFINITY}};
    double moments[2][3] = {{0}};
    double count = 0;
    for (size_t i = 0; i < rows->size; i++) {
        double point[3];
        if (!read_point(plane, values, rows->rows[i], point)) {
            continue;
        }
        count++;
        const double from_old_mean[] = {point[0] - trend.mean[0], point[1] - trend.mean[1]};
        for (size_t k = 0; k < 3; k++) {
            trend.mean[k] += (point[k] - trend.mean[k]) / count;
            moments[0][k] += from_old_mean[0] * (point[k] - trend.mean[k]);
            moments[1][k] += from_old_mean[1] * (point[k] - trend.mean[k]);
        }
        trend.range = (PlotRange){MIN(trend.range.low, point[2]), MAX(trend.range.high, point[2])};
    }

    /* A touch of ridge copes with axes that are constant, or the same. */
    const double xx = moments[0][0] * 1.01 + 1e-9;
    const double yy = moments[1][1] * 1.01 + 1e-9;
    const double xy = moments[0][1];
    trend.slope[0] = (yy * moments[0][2] - xy * moments[1][2]) / (xx * yy - xy * xy);
    trend.slope[1] = (xx * moments[1][2] - xy * moments[0][2]) / (xx * yy - xy * xy);
    return trend;
}

static int32_t commonest_code(const Feature *feature, const Sample *rows)
{
    uint32_t *counts = mem_small(feature->level_count + 1, sizeof *counts);
    size_t best = 0;
    for (size_t i = 0; i < rows->size; i++) {
        const size_t slot = (size_t)(MAX(feature->codes[rows->rows[i]], CODE_MISSING) + 1);
        counts[slot]++;
        best = counts[slot] > counts[best] ? slot : best;
    }
    free(counts);
    return (int32_t)best - 1;
}

/* Held still, features that move with the axes would put the lattice far from any real row, and
 * the regions would say nothing about the points on them. So numbers follow their trend. */
static void fill_feature(const Plane *plane, const Sample *rows, const Series *lattice,
                         QueryRows *queries, size_t index)
{
    const Feature *feature = &plane->data->features[index];
    if (feature->codes) {
        const int32_t code = commonest_code(feature, rows);
        for (size_t i = 0; i < lattice->count; i++) {
            queries->codes[index][i] = code;
        }
        return;
    }
    const Trend trend = find_trend(plane, rows, feature->values);
    for (size_t i = 0; trend.range.low <= trend.range.high && i < lattice->count; i++) {
        const double value =
            trend.mean[2] +
            trend.slope[0] * (unit_place(&plane->x, lattice->x[i]) - trend.mean[0]) +
            trend.slope[1] * (unit_place(&plane->y, lattice->y[i]) - trend.mean[1]);
        queries->values[index][i] = fmin(fmax(value, trend.range.low), trend.range.high);
    }
}

/* Of places and a few whole numbers, just those: their points are spread about them, and must not
 * stray into a region that lies between two. */
static size_t lattice_steps(const Plane *plane, const Variable *variable, double wanted)
{
    const double values = variable->range.high - variable->range.low + 1;
    return (size_t)(values <= 2 * wanted &&
                            (variable_has_levels(variable) || values <= DISCRETE_SPAN + 1) &&
                            are_whole(variable->values, plane->data->rows)
                        ? values
                        : wanted);
}

static bool add_regions(Plane *plane)
{
    Call *call = plane->call;
    const Dataset *data = plane->data;
    const Pipeline *model = call_model(call);
    const double side = sqrt((double)query_rows_budget(call->state->spec, data) / 2);
    Series *lattice =
        model ? plot_add_regions(plane->plot, plane->x.range,
                                 lattice_steps(plane, &plane->x, 2 * side), plane->y.range,
                                 lattice_steps(plane, &plane->y, side), call->error)
              : NULL;
    if (!lattice) {
        return false;
    }
    const Sample rows = subsample_evenly(data, TREND_ROWS, &plane->arena);
    const Row *sources = ARENA_ZEROED(&plane->arena, Row, lattice->count);
    QueryRows queries;
    if (!arena_ok(&plane->arena, call->error) ||
        !query_rows_init(&queries, data, sources, lattice->count, &plane->arena, call->error)) {
        return false;
    }
    for (size_t i = 0; i < data->feature_count; i++) {
        if (i != plane->x.feature && i != plane->y.feature) {
            fill_feature(plane, &rows, lattice, &queries, i);
        }
    }
    for (size_t i = 0; i < lattice->count; i++) {
        query_rows_set(&queries, variable_range(&plane->x), i, lattice->x[i]);
        query_rows_set(&queries, variable_range(&plane->y), i, lattice->y[i]);
    }
    const double *scores =
        query_rows_predict(&queries, model, &plane->arena, call->job, call->error);
    const Decision decision = pipeline_decision(model, data);
    for (size_t i = 0; scores && i < lattice->count; i++) {
        lattice->groups[i] =
            (uint32_t)decision_class(&decision, scores + i * data->class_count, data->class_count);
    }
    return scores != NULL;
}

static bool read_plane(Plane *plane, size_t x, size_t y)
{
    Call *call = plane->call;
    plane->data = call_dataset(call);
    return plane->data && variable_read(call, plane->data, x, &plane->x) &&
           variable_read(call, plane->data, y, &plane->y);
}

static bool add_points(const Plane *plane)
{
    variable_on_x(&plane->x, plane->plot);
    variable_on_y(&plane->y, plane->plot);
    return add_rows(plane->call, plane->plot, plane->data, plane->x.values, plane->y.values);
}

static void free_plane(Plane *plane)
{
    variable_free(&plane->x);
    variable_free(&plane->y);
    arena_free(&plane->arena);
}

/* Where a second column is lacking, the target takes its place. */
static size_t or_target(const Call *call, size_t column)
{
    return column == NO_COLUMN ? call->state->target.column : column;
}

static bool draw_scatter(Call *call, const size_t columns[2])
{
    Plane plane = {.call = call};
    size_t x = columns[0];
    bool ok = choose_columns(call, &x, 1) && read_plane(&plane, x, or_target(call, columns[1]));
    if (ok) {
        plane.plot =
            report_plot(call->report, "scatter", "%s against %s", plane.y.name, plane.x.name);
        ok = add_points(&plane);
    }
    free_plane(&plane);
    return ok;
}

static bool draw_boundary(Call *call, const size_t named[2])
{
    if (named[0] != NO_COLUMN && named[0] == named[1]) {
        return FAIL(call->error, "a boundary needs two different columns; name another");
    }
    Plane plane = {.call = call};
    size_t columns[] = {named[0], named[1]};
    bool ok = choose_columns(call, columns, 2) &&
              read_plane(&plane, columns[0], or_target(call, columns[1]));
    if (ok) {
        size_t shown = 0;
        const Variable *axes[] = {&plane.x, &plane.y};
        for (size_t i = 0; i < 2; i++) {
            shown += axes[i]->feature != NO_FEATURE;
            if (axes[i]->feature == NO_FEATURE && axes[i]->column != call->state->target.column) {
                report_note(call->report, "'%s' is not a feature, so the regions ignore it",
                            axes[i]->name);
            }
        }
        plane.plot = report_plot(
            call->report, "boundary", "Predicted %s%s", plane.data->target_name,
            plane.data->feature_count > shown ? ", other features at likely values" : "");
        ok = add_points(&plane) && add_regions(&plane);
    }
    free_plane(&plane);
    return ok;
}

const PlotKind scatter_plot = {
    .name = "scatter",
    .summary = "the rows over two columns; the second defaults to the target",
    .most_columns = 2,
    .along_features = true,
    .regression = true,
    .classification = true,
    .draw = draw_scatter,
};

const PlotKind boundary_plot = {
    .name = "boundary",
    .summary = "a classifier's regions over two columns, with the rows",
    .most_columns = 2,
    .along_features = true,
    .classification = true,
    .draw = draw_boundary,
};
