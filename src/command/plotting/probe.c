#include "command/plotting/probe.h"

#include "num/sort.h"

#include <math.h>

enum {
    FEWEST_PROBES = 1024,
    MOST_PROBES = 6144,
    MOST_PROBE_CELLS = 1 << 20,
    FINE_STEPS = 400,
    COARSE_STEPS = 64,
    MOST_BACKGROUND = 48,
    MOST_ANCHORS = 1000,
};

static const double PROBE_SECONDS = 0.004;

bool probe_init(Probe *probe, const Dataset *data, const Row *sources, size_t count, Arena *arena,
                Error *error)
{
    Feature *features = arena_copy(arena, data->features, data->feature_count, sizeof(Feature));
    *probe = (Probe){.data = dataset_blank(data, count),
                     .values = ARENA_ZEROED(arena, double *, data->feature_count),
                     .codes = ARENA_ZEROED(arena, int32_t *, data->feature_count)};
    probe->data.features = features;
    const Sample rows = {.rows = sources, .size = count};
    for (size_t f = 0; arena_ok(arena, error) && f < data->feature_count; f++) {
        features[f].values = probe->values[f] = sample_values(&rows, features[f].values, arena);
        features[f].codes = probe->codes[f] = sample_codes(&rows, features[f].codes, arena);
    }
    return arena_ok(arena, error);
}

void probe_set(Probe *probe, const Variable *variable, size_t row, double value)
{
    if (variable->feature == NO_FEATURE) {
        return;
    }
    if (variable_has_levels(variable)) {
        probe->codes[variable->feature][row] = variable->codes[lround(value)];
    } else {
        probe->values[variable->feature][row] = value;
    }
}

double *probe_predict(const Probe *probe, const Model *model, Arena *arena, Job *job, Error *error)
{
    const size_t count = probe->data.rows * dataset_width(&probe->data);
    const Output output = {ARENA_ARRAY(arena, double, count), count};
    const Sample all = dataset_all(&probe->data);
    Job unseen = JOB_PART(job, 0);
    return arena_ok(arena, error) &&
                   model_predict(model, &probe->data, &all, &output, &unseen, error)
               ? output.values
               : NULL;
}

/* As many rows as the data has cost less than the fit did. */
size_t probe_budget(const Spec *spec, const Dataset *data)
{
    const double fits = fmax(PROBE_SECONDS / model_cost(spec, data, data->rows), 1);
    const double cells = (double)(data->feature_count + dataset_width(data));
    const double rows = fmin(fits * (double)data->rows, MOST_PROBE_CELLS / cells);
    return (size_t)fmin(fmax(rows, FEWEST_PROBES), MOST_PROBES);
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

static void size_sweep(Sweep *sweep, const Dataset *data, size_t pool, size_t budget)
{
    const Variable *variable = sweep->variable;
    const bool alone = data->feature_count == 1 && variable->feature != NO_FEATURE;
    sweep->steps = alone ? FINE_STEPS : COARSE_STEPS;
    if (variable_has_levels(variable)) {
        sweep->steps = variable->labels.count;
    } else if (variable->range.low == variable->range.high) {
        sweep->steps = 1;
    }
    sweep->background = MIN(MIN(budget / sweep->steps, MOST_BACKGROUND), pool);
    sweep->anchors = data->task == TASK_REGRESSION && sweep->background < pool ? pool : 0;
}

bool sweep_init(Sweep *sweep, const Dataset *data, const Variable *variable, size_t budget,
                Arena *arena, Error *error)
{
    const Sample pool = spread_rows(data, MOST_ANCHORS, arena);
    *sweep = (Sweep){.variable = variable};
    size_sweep(sweep, data, pool.size, budget);
    const size_t swept = sweep->steps * sweep->background;
    const size_t rows = swept + sweep->anchors;
    sweep->at = ARENA_ARRAY(arena, double, sweep->steps);
    sweep->sources = ARENA_ARRAY(arena, Row, rows);
    if (!arena_ok(arena, error) ||
        !choose_background(data, &pool, sweep->sources, sweep->background, arena, error)) {
        return false;
    }
    for (size_t step = 0; step < sweep->steps; step++) {
        sweep->at[step] = variable_has_levels(variable)
                              ? (double)step
                              : plot_step(variable->range, step, sweep->steps);
    }
    for (size_t row = sweep->background; row < rows; row++) {
        sweep->sources[row] =
            row < swept ? sweep->sources[row - sweep->background] : pool.rows[row - swept];
    }
    if (!probe_init(&sweep->probe, data, sweep->sources, rows, arena, error)) {
        return false;
    }
    for (size_t row = 0; row < rows; row++) {
        probe_set(&sweep->probe, variable, row, sweep_value(sweep, row));
    }
    return true;
}

double sweep_value(const Sweep *sweep, size_t row)
{
    const size_t step = row / sweep->background;
    return sweep->at[step < sweep->steps ? step : sweep->steps / 2];
}

static double mean_of(const double *values, size_t count, size_t stride)
{
    double mean = 0;
    for (size_t i = 0; i < count; i++) {
        mean += values[i * stride] / (double)count;
    }
    return mean;
}

void sweep_average(const Sweep *sweep, const double *predictions, size_t width, double *curve)
{
    const size_t block = sweep->background * width;
    for (size_t step = 0; step < sweep->steps; step++) {
        curve[step] = mean_of(predictions + step * block, sweep->background, width);
    }
    if (sweep->anchors == 0) {
        return;
    }
    const double level = mean_of(predictions + sweep->steps * block, sweep->anchors, width);
    const double middle = curve[sweep->steps / 2];
    for (size_t step = 0; isfinite(level - middle) && step < sweep->steps; step++) {
        curve[step] = sweep->probe.data.log_target && middle > 0 ? curve[step] * (level / middle)
                                                                 : curve[step] + (level - middle);
    }
}
