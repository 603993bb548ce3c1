/* The target and its held-out predictions, along time. */
#include "command/plotting/draw.h"

#include "data/timeline.h"

#include <math.h>

/* What 80 columns show apart. Past that, each point is a mean over neighbouring times. */
enum { MOST_POINTS = 70 };

static bool has_time(const State *state)
{
    return state->structure.kind == STRUCTURE_TIME;
}

/* Whole cycles, so that the means do not beat against the week or the day. */
static double ticks_per_point(const Timeline *line, double ticks, bool dates)
{
    const double least = ceil(ticks / MOST_POINTS);
    double unit = 1;
    for (size_t s = 0; dates && s < line->season_count; s++) {
        const double period = line->seasons[s].period;
        unit = least > 1 && period <= fmax(4 * least, 7) && (s == 0 || period <= least) ? period
                                                                                        : unit;
    }
    return unit * ceil(least / unit);
}

typedef struct {
    double rows, time, actual, predicted;
} Bin;

static bool add_lines(Call *call, Plot *plot, const Bin *bins, size_t count)
{
    Series *actual = plot_add_series(plot, "actual", SERIES_LINE, ROLE_DATA, count, call->error);
    Series *predicted =
        actual ? plot_add_series(plot, "held out", SERIES_LINE, ROLE_MODEL, count, call->error)
               : nullptr;
    if (!predicted) {
        return false;
    }
    size_t used = 0;
    for (const Bin *bin = bins; bin < bins + count; bin++) {
        if (bin->rows > 0) {
            actual->x[used] = predicted->x[used] = bin->time / bin->rows;
            actual->y[used] = bin->actual / bin->rows;
            predicted->y[used++] = bin->predicted / bin->rows;
        }
    }
    actual->count = predicted->count = used;
    predicted->clipped = true;
    return true;
}

static bool draw_forecast(Call *call, HeldOut *held, size_t)
{
    const Timeline *line = held->data->timeline;
    const Column *time = call->state->table->columns[call->state->structure.column];
    PlotRange span = {INFINITY, -INFINITY};
    for (size_t i = 0; i < held->count; i++) {
        range_widen(&span, &line->times[held->rows[i]], 1, -INFINITY);
    }
    const bool dates = time->type == COLUMN_DATE;
    const double ticks = fmax(round((span.high - span.low) / line->tick), 0) + 1;
    const double width = ticks_per_point(line, ticks, dates);
    Bin bins[MOST_POINTS] = {};
    for (size_t i = 0; i < held->count; i++) {
        /* Counted from the end, so that the latest point is a whole one. */
        const double at = line->times[held->rows[i]];
        const double back = fmin(round((span.high - at) / line->tick) / width, MOST_POINTS - 1);
        Bin *bin = &bins[MOST_POINTS - 1 - (size_t)back];
        *bin = (Bin){bin->rows + 1, bin->time + at, bin->actual + held_out_target(held, i),
                     bin->predicted + *held_out_scores(held, i)};
    }
    size_t points = 0;
    for (size_t b = 0; b < MOST_POINTS; b++) {
        points += bins[b].rows > 0;
    }
    Text means = {};
    if (points < held->count) {
        text_add(&means, ", means of about %s rows",
                 number_grouped((held->count + points / 2) / points).chars);
    }
    Plot *plot =
        report_plot(call->report, "forecast", "Forecasts (held out%s)", text_chars(&means));
    text_free(&means);
    plot_name_axes(plot, time->name, held->data->target_name);
    plot->x_dates = dates;
    return add_lines(call, plot, bins, MOST_POINTS);
}

const PlotKind forecast_plot = {
    .name = "forecast",
    .summary = "actual and held-out values along time",
    .regression = true,
    .suits_state = has_time,
    .needs = "an order of time; set `structure time=COL`",
    .draw_held_out = draw_forecast,
};
