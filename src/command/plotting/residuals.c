/* Plots of a regression's held-out errors; and histograms, of those or of a column. */
#include "command/plotting/draw.h"

#include "num/sort.h"
#include "num/vector.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum { MOST_QUANTILES = 2000, MOST_BINS = 40 };

static double residual(const HeldOut *held, size_t i)
{
    return held_out_target(held, i) - *held_out_scores(held, i);
}

static double *residuals_of(Call *call, HeldOut *held)
{
    double *values = ARENA_ARRAY(&held->arena, double, held->count);
    for (size_t i = 0; values && i < held->count; i++) {
        values[i] = residual(held, i);
    }
    return arena_ok(&held->arena, call->error) ? values : NULL;
}

/* NULL without any. Check the arena before using them. */
static double *weights_of(HeldOut *held)
{
    return sample_values(&(Sample){.rows = held->rows, .size = held->count}, held->data->weights,
                         &held->arena);
}

/* As many residuals as there are rows, rising, at even steps of their weight. */
static double *sorted_residuals(Call *call, HeldOut *held)
{
    const double *weights = weights_of(held);
    double *values = residuals_of(call, held);
    if (!values || !weights) {
        return values && sort_doubles(values, held->count, call->error) ? values : nullptr;
    }
    double *sorted = ARENA_ARRAY(&held->arena, double, held->count);
    uint32_t *order = ARENA_ARRAY(&held->arena, uint32_t, held->count);
    if (!arena_ok(&held->arena, call->error) ||
        !sort_order(values, held->count, order, call->error)) {
        return nullptr;
    }
    const double step = vector_sum(weights, held->count) / (double)held->count;
    double passed = weights[order[0]];
    for (size_t i = 0, at = 0; i < held->count; i++) {
        while (passed < ((double)i + 0.5) * step && at + 1 < held->count) {
            passed += weights[order[++at]];
        }
        sorted[i] = values[order[at]];
    }
    return sorted;
}

/* The range of the values that lie within bounds; of them all, unless most do. */
static PlotRange range_within(const double *values, size_t count, PlotRange bounds)
{
    PlotRange range = {INFINITY, -INFINITY};
    size_t inside = 0;
    for (size_t i = 0; i < count; i++) {
        if (values[i] >= bounds.low && values[i] <= bounds.high) {
            range = (PlotRange){MIN(range.low, values[i]), MAX(range.high, values[i])};
            inside++;
        }
    }
    return inside * 2 > count ? range : range_of(values, count);
}

/* A prediction is an outlier if it is outside the target's range by more than half its width. */
static PlotRange prediction_range(const HeldOut *held, const double *predictions)
{
    const PlotRange target = range_of(held->data->target, held->data->rows);
    const double margin = target.high / 2 - target.low / 2;
    return range_within(predictions, held->count,
                        (PlotRange){target.low - margin, target.high + margin});
}

static PlotRange residual_range(const HeldOut *held, const double *residuals)
{
    const PlotRange target = range_of(held->data->target, held->data->rows);
    const double span = target.high - target.low;
    const PlotRange range = range_within(residuals, held->count, (PlotRange){-span, span});
    return (PlotRange){fmin(range.low, 0), fmax(range.high, 0)};
}

/* Where all but about one in a hundred lie, judged from a sample. */
static PlotRange bulk_of(const double *residuals, size_t count)
{
    double sample[MOST_QUANTILES];
    size_t size = 0;
    for (size_t i = 0; i < count; i += 1 + count / MOST_QUANTILES) {
        if (isfinite(residuals[i])) {
            sample[size++] = residuals[i];
        }
    }
    return (PlotRange){fmin(select_quantile(sample, size, 0.005), 0),
                       fmax(select_quantile(sample, size, 0.995), 0)};
}

static bool add_residuals(Call *call, HeldOut *held, const Variable *x)
{
    Plot *plot = report_plot(call->report, "residuals", "Residuals (held out)");
    plot_name_axes(plot, "predicted", "actual - predicted");
    Series *points =
        plot_add_series(plot, "held out", SERIES_POINTS, ROLE_TEST, held->count, call->error);
    if (!points) {
        return false;
    }
    for (size_t i = 0; i < held->count; i++) {
        points->x[i] = x ? x->values[held->rows[i]] : *held_out_scores(held, i);
        points->y[i] = residual(held, i);
    }
    plot->x_range = x ? x->range : prediction_range(held, points->x);
    plot->y_range = residual_range(held, points->y);
    const PlotRange bulk = bulk_of(points->y, held->count);
    plot->y_bulk =
        (PlotRange){fmax(bulk.low, plot->y_range.low), fmin(bulk.high, plot->y_range.high)};
    PlotRange across = plot->x_range;
    if (x) {
        variable_on_x(x, plot);
        across = variable_has_levels(x) ? (PlotRange){-0.5, across.high + 0.5} : across;
    }
    return add_guide(call, plot, "", across, (PlotRange){0, 0});
}

static bool residuals_against(Call *call, HeldOut *held, size_t column)
{
    if (column == NO_COLUMN) {
        return add_residuals(call, held, NULL);
    }
    Variable x;
    const bool ok = variable_read(call, held->data, column, &x) && add_residuals(call, held, &x);
    variable_free(&x);
    return ok;
}

static bool add_actual(Call *call, HeldOut *held, size_t column)
{
    (void)column;
    Plot *plot = report_plot(call->report, "actual", "Predicted against actual %s (held out)",
                             held->data->target_name);
    plot_name_axes(plot, "actual", "predicted");
    Series *points =
        plot_add_series(plot, "held out", SERIES_POINTS, ROLE_TEST, held->count, call->error);
    if (!points) {
        return false;
    }
    for (size_t i = 0; i < held->count; i++) {
        points->x[i] = held_out_target(held, i);
        points->y[i] = *held_out_scores(held, i);
    }
    const PlotRange actual = range_of(points->x, held->count);
    const PlotRange predicted = prediction_range(held, points->y);
    plot->y_range = (PlotRange){fmin(actual.low, predicted.low), fmax(actual.high, predicted.high)};
    return add_guide(call, plot, "perfect", actual, actual);
}

/* The guide goes through the quartiles, so that the tails cannot tilt it. */
static bool add_quantiles(Call *call, HeldOut *held, size_t column)
{
    (void)column;
    const double *sorted = sorted_residuals(call, held);
    if (!sorted) {
        return false;
    }
    Plot *plot =
        report_plot(call->report, "qq", "Residuals against a normal distribution (held out)");
    plot_name_axes(plot, "normal quantile", "residual");
    const size_t count = MIN(held->count, MOST_QUANTILES);
    Series *points =
        plot_add_series(plot, "held out", SERIES_POINTS, ROLE_TEST, count, call->error);
    if (!points) {
        return false;
    }

    /* Of very many, the ranks are picked at even steps along the axis, to keep the tails. */
    const double total = (double)held->count;
    const double reach = gsl_cdf_ugaussian_Pinv(0.5 / total);
    for (size_t i = 0; i < count; i++) {
        const double share = gsl_cdf_ugaussian_P(grid_point(reach, -reach, i, count));
        const size_t rank =
            count == held->count ? i : MIN((size_t)(share * total), held->count - 1);
        points->x[i] = gsl_cdf_ugaussian_Pinv(((double)rank + 0.5) / total);
        points->y[i] = sorted[rank];
    }
    plot->y_range = residual_range(held, sorted);
    const double lower = sorted_quantile(sorted, held->count, 0.25);
    const double upper = sorted_quantile(sorted, held->count, 0.75);
    const double centre = lower / 2 + upper / 2;
    const double sd = (upper - centre) / gsl_cdf_ugaussian_Pinv(0.75);
    return add_guide(call, plot, "normal", (PlotRange){reach, -reach},
                     (PlotRange){centre + sd * reach, centre - sd * reach});
}

/* Whole numbers get bins that each hold as many of them, or the bars would be combed. Values
 * outside the range count in the bin at that end. */
static bool add_bins(Call *call, Plot *plot, const char *name, SeriesRole role,
                     const double *values, const double *weights, size_t count, PlotRange range)
{
    const double span = range.high - range.low;
    size_t bins = span > 0 && isfinite(span) ? (size_t)ceil(2 * cbrt((double)count)) : 1;
    bins = MIN(bins, MOST_BINS);
    double width = bins > 1 ? span / (double)bins : 1;
    double start = bins > 1 ? range.low : range.low - 0.5;
    if (bins > 1 && span < 1e9 && are_whole(values, count)) {
        width = span < MOST_BINS ? 1 : ceil((span + 1) / (double)bins);
        bins = (size_t)ceil((span + 1) / width);
        start = range.low - 0.5;
    }
    Series *series = plot_add_series(plot, name, SERIES_BINS, role, bins, call->error);
    for (size_t bin = 0; series && bin < bins; bin++) {
        series->x[bin] = start + ((double)bin + 0.5) * width;
    }
    for (size_t i = 0; series && i < count; i++) {
        const double place = (values[i] - start) / width;
        if (!isnan(place)) {
            series->y[place < 0              ? 0
                      : place < (double)bins ? (size_t)place
                                             : bins - 1] += weights ? weights[i] : 1;
        }
    }
    return series != NULL;
}

static bool add_residual_bins(Call *call, HeldOut *held, size_t column)
{
    (void)column;
    const double *weights = weights_of(held);
    const double *values = residuals_of(call, held);
    if (!values) {
        return false;
    }
    Plot *plot = report_plot(call->report, "hist", "Residuals (held out)");
    plot_name_axes(plot, "residual", weights ? "weight" : "rows");
    const PlotRange range = residual_range(held, values);
    const PlotRange whole = range_of(values, held->count);
    if (whole.low < range.low || whole.high > range.high) {
        report_note(call->report, "the end bins also count wild residuals, from %s to %s",
                    number_rounded(whole.low, 3).chars, number_rounded(whole.high, 3).chars);
    }
    return add_bins(call, plot, "held out", ROLE_TEST, values, weights, held->count, range);
}

static bool add_column_bins(Call *call, const Dataset *data, const Variable *x)
{
    Plot *plot = report_plot(call->report, "hist", "Distribution of %s", x->name);
    const char *unit = data->weights ? "weight" : "rows";
    plot_name_axes(plot, "", unit);
    if (!variable_has_levels(x)) {
        variable_on_x(x, plot);
        return add_bins(call, plot, unit, ROLE_DATA, x->values, data->weights, data->rows,
                        x->range);
    }
    plot->labels = strings_copy(&x->labels);
    Series *bars =
        plot_add_series(plot, unit, SERIES_BARS, ROLE_DATA, x->labels.count, call->error);
    for (size_t row = 0; bars && row < data->rows; row++) {
        bars->y[(size_t)x->values[row]] += dataset_weight(data, row);
    }
    return bars != NULL;
}

static bool draw_hist(Call *call, const size_t columns[2])
{
    const Target *target = &call->state->target;
    if (columns[0] == NO_COLUMN && target->task == TASK_REGRESSION) {
        return draw_held_out(call, NO_COLUMN, add_residual_bins);
    }
    const Dataset *data = call_dataset(call);
    Variable x = {0};
    const bool ok =
        data &&
        variable_read(call, data, columns[0] == NO_COLUMN ? target->column : columns[0], &x) &&
        add_column_bins(call, data, &x);
    variable_free(&x);
    return ok;
}

const PlotKind residuals_plot = {
    .name = "residuals",
    .summary = "held-out errors against the prediction, or a column",
    .most_columns = 1,
    .regression = true,
    .draw_held_out = residuals_against,
};

const PlotKind actual_plot = {
    .name = "actual",
    .summary = "held-out predictions against the target",
    .regression = true,
    .draw_held_out = add_actual,
};

const PlotKind qq_plot = {
    .name = "qq",
    .summary = "held-out errors against a normal distribution",
    .regression = true,
    .draw_held_out = add_quantiles,
};

const PlotKind hist_plot = {
    .name = "hist",
    .summary = "a column's distribution; else the errors', or the classes'",
    .most_columns = 1,
    .regression = true,
    .classification = true,
    .draw = draw_hist,
};
