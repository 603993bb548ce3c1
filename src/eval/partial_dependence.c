#include "eval/partial_dependence.h"

#include "eval/subsample.h"
#include "num/sort.h"
#include "num/vector.h"

#include <math.h>

enum {
    FEWEST_QUERIES = 1024,
    MOST_QUERIES = 6144,
    MOST_QUERY_CELLS = 1 << 20,
    SMALL_TABLE_CELLS = 1 << 14,
    FINE_STEPS = 400,
    COARSE_STEPS = 64,
    MOST_ANCHORS = 1000,
    MOST_KNOTS = 5,
};

bool query_rows_init(QueryRows *queries, const Dataset *data, const Row *sources, size_t count,
                     Arena *arena, Error *error)
{
    Feature *features = arena_copy(arena, data->features, data->feature_count, sizeof(Feature));
    *queries = (QueryRows){.data = dataset_blank(data, count),
                           .values = ARENA_ZEROED(arena, double *, data->feature_count),
                           .codes = ARENA_ZEROED(arena, int32_t *, data->feature_count)};
    queries->data.features = features;
    const Sample rows = {.rows = sources, .size = count};
    for (size_t f = 0; arena_ok(arena, error) && f < data->feature_count; f++) {
        features[f].values = queries->values[f] = sample_values(&rows, features[f].values, arena);
        features[f].codes = queries->codes[f] = sample_codes(&rows, features[f].codes, arena);
    }
    return arena_ok(arena, error);
}

void query_rows_set(QueryRows *queries, FeatureRange range, size_t row, double value)
{
    if (range.feature == NO_FEATURE) {
        return;
    }
    if (range.places > 0) {
        queries->codes[range.feature][row] = range.codes[lround(value)];
    } else {
        queries->values[range.feature][row] = value;
    }
}

double *query_rows_predict(const QueryRows *queries, const Pipeline *model, Arena *arena, Job *job,
                           Error *error)
{
    const size_t count = queries->data.rows * dataset_width(&queries->data);
    const Output output = {ARENA_ARRAY(arena, double, count), count};
    const Sample all = dataset_all(&queries->data);
    Job unseen = JOB_PART(job, 0);
    return arena_ok(arena, error) &&
                   pipeline_predict(model, &queries->data, &all, &output, &unseen, error)
               ? output.values
               : NULL;
}

/* As many rows as the data has cost less than the fit did. Any more are for the quick models. */
size_t query_rows_budget(const Spec *spec, const Dataset *data)
{
    const bool slow =
        spec->member_count > 0 || spec->type->trace != TRACE_NONE ||
        (spec->type->usual_rows > 0 && data->rows * data->feature_count > SMALL_TABLE_CELLS);
    const double more = slow ? 0 : MOST_QUERY_CELLS / fmax(pipeline_columns(spec, data), 1);
    const double cells = (double)(data->feature_count + dataset_width(data));
    const double rows = fmin(fmax((double)data->rows, more), MOST_QUERY_CELLS / cells);
    return (size_t)fmin(fmax(rows, FEWEST_QUERIES), MOST_QUERIES);
}

/* Rows from all over the target's range, and so of every class. */
static bool choose_background(const Dataset *data, const Sample *pool, Row *rows, size_t count,
                              Arena *arena, Error *error)
{
    double *targets = ARENA_ARRAY(arena, double, pool->size);
    uint32_t *order = ARENA_ARRAY(arena, uint32_t, pool->size);
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t i = 0; i < pool->size; i++) {
        targets[i] = data->target[pool->rows[i]];
    }
    if (!sort_order(targets, pool->size, order, error)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        rows[i] = pool->rows[order[(2 * i + 1) * pool->size / (2 * count)]];
    }
    return true;
}

static void size_partial(PartialDependence *partial, const Dataset *data, size_t pool,
                         size_t budget)
{
    const FeatureRange range = partial->range;
    const bool alone = data->feature_count == 1 && range.feature != NO_FEATURE;
    partial->steps = alone ? FINE_STEPS : COARSE_STEPS;
    if (range.places > 0) {
        partial->steps = range.places;
    } else if (range.low == range.high) {
        partial->steps = 1;
    }

    /* A probability is far from additive, so it is anchored in several places. */
    const size_t affordable = 4 * MOST_QUERY_CELLS / (pool * (data->feature_count + 1));
    const size_t knots = data->task == TASK_REGRESSION ? 1 : MIN(MAX(affordable, 1), MOST_KNOTS);
    if (partial->steps * pool <= budget + knots * pool) {
        partial->background = pool;
    } else {
        partial->background = budget / partial->steps;
        partial->knots = knots;
        partial->anchors = pool;
    }
}

/* The step at which the anchors stand for the index-th time. */
static size_t knot_step(const PartialDependence *partial, size_t index)
{
    return partial->knots == 1 ? partial->steps / 2
                               : index * (partial->steps - 1) / (partial->knots - 1);
}

/* Rows at even steps of the weight, so that a heavy one may come several times. */
static Sample draw_pool(const Dataset *data, Arena *arena)
{
    if (!data->fit_weights) {
        return subsample_evenly(data, MOST_ANCHORS, arena);
    }
    Row *rows = ARENA_ARRAY(arena, Row, MOST_ANCHORS);
    const double step = vector_sum(data->fit_weights, data->rows) / MOST_ANCHORS;
    double passed = data->fit_weights[0];
    for (size_t i = 0, row = 0; rows && i < MOST_ANCHORS; i++) {
        while (passed < ((double)i + 0.5) * step && row + 1 < data->rows) {
            passed += data->fit_weights[++row];
        }
        rows[i] = (Row)row;
    }
    return (Sample){.rows = rows, .size = MOST_ANCHORS};
}

bool partial_init(PartialDependence *partial, const Dataset *data, FeatureRange range,
                  size_t budget, Arena *arena, Error *error)
{
    const Sample pool = draw_pool(data, arena);
    *partial =
        (PartialDependence){.range = range, .multiplicative = data->transform != TRANSFORM_NONE};
    size_partial(partial, data, pool.size, budget);
    const size_t swept = partial->steps * partial->background;
    const size_t rows = swept + partial->knots * partial->anchors;
    partial->at = ARENA_ARRAY(arena, double, partial->steps);
    partial->sources = ARENA_ARRAY(arena, Row, rows);
    if (!arena_ok(arena, error) || !pool.rows ||
        !choose_background(data, &pool, partial->sources, partial->background, arena, error)) {
        return false;
    }
    for (size_t step = 0; step < partial->steps; step++) {
        partial->at[step] = range.places > 0
                                ? (double)step
                                : grid_point(range.low, range.high, step, partial->steps);
    }
    for (size_t row = partial->background; row < rows; row++) {
        partial->sources[row] = row < swept ? partial->sources[row - partial->background]
                                            : pool.rows[(row - swept) % pool.size];
    }
    if (!query_rows_init(&partial->queries, data, partial->sources, rows, arena, error)) {
        return false;
    }
    for (size_t row = 0; row < rows; row++) {
        query_rows_set(&partial->queries, range, row, partial_value(partial, row));
    }
    return true;
}

double partial_value(const PartialDependence *partial, size_t row)
{
    const size_t swept = partial->steps * partial->background;
    return partial->at[row < swept ? row / partial->background
                                   : knot_step(partial, (row - swept) / partial->anchors)];
}

static double mean_of(const double *values, size_t count, size_t stride)
{
    double mean = 0;
    for (size_t i = 0; i < count; i++) {
        mean += values[i * stride] / (double)count;
    }
    return mean;
}

/* Linear between the knots. */
static double correction_at(const PartialDependence *partial, const double *corrections,
                            size_t step)
{
    if (partial->knots == 1) {
        return corrections[0];
    }
    size_t knot = 1;
    while (knot_step(partial, knot) < step) {
        knot++;
    }
    const size_t before = knot_step(partial, knot - 1);
    return grid_point(corrections[knot - 1], corrections[knot], step - before,
                      knot_step(partial, knot) - before + 1);
}

void partial_average(const PartialDependence *partial, const double *predictions, size_t width,
                     double *curve)
{
    for (size_t step = 0; step < partial->steps; step++) {
        curve[step] = mean_of(predictions, partial->background, width);
        predictions += partial->background * width;
    }
    const Dataset *data = &partial->queries.data;
    const bool by_ratio = partial->multiplicative && curve[partial->steps / 2] > 0;
    double corrections[MOST_KNOTS] = {0};
    for (size_t knot = 0; knot < partial->knots; knot++) {
        const double level =
            mean_of(predictions + knot * partial->anchors * width, partial->anchors, width);
        const double rough = curve[knot_step(partial, knot)];
        if (!isfinite(level - rough)) {
            return;
        }
        corrections[knot] = by_ratio ? level / rough : level - rough;
    }
    for (size_t step = 0; partial->knots > 0 && step < partial->steps; step++) {
        const double correction = correction_at(partial, corrections, step);
        curve[step] = by_ratio ? curve[step] * correction : curve[step] + correction;
        if (data->task == TASK_CLASSIFICATION) {
            curve[step] = fmin(fmax(curve[step], 0), 1);
        }
    }
}
