/* The values that a plot's axes must span. */
#include "render/axis.h"
#include "render/outline.h"

#include <float.h>

static const PlotRange EMPTY = {INFINITY, -INFINITY};

static void include(PlotRange *range, double value)
{
    range_widen(range, &value, 1, -DBL_MAX);
}

/* Gives a range that is empty, a single value or too vast to measure a width that can be drawn. */
static Domain settle(Domain domain, PlotRange found, PlotRange fixed)
{
    const double vast = DBL_MAX / 64;
    const PlotRange range = fixed.low < fixed.high ? fixed : found;
    domain.low = range.low <= range.high ? fmin(fmax(range.low, -vast), vast) : 1;
    domain.high = range.low <= range.high ? fmin(fmax(range.high, -vast), vast) : 1;
    domain.log = domain.log && domain.low > 0 && domain.high / 10 >= domain.low;

    const double size = fmax(fabs(domain.low), fabs(domain.high));
    if (domain.high - domain.low <= fmax(size * 1e-13, 1e-290)) {
        const bool by_one = size < 1e-280 || domain.dates || (domain.whole && size < 1e4);
        const double margin = by_one && size < 1e9 ? 1 : size / 10;
        domain.low -= margin;
        domain.high += margin;
    }
    return domain;
}

/* Many points at a few whole numbers would hide each other, so they get room to spread. */
static Domain make_room(Domain domain, size_t points)
{
    const double span = domain.high - domain.low;
    domain.discrete = domain.whole && !domain.dates && !domain.log && span <= DISCRETE_SPAN &&
                      (double)points >= 8 * (span + 1);
    if (domain.discrete) {
        domain.low -= 0.4;
        domain.high += 0.4;
    }
    return domain;
}

Domain plot_x_domain(const Plot *plot)
{
    Domain domain = {.whole = true, .log = plot->log_x, .dates = plot->x_dates};
    domain.labels = plot->labels.count > 0 ? &plot->labels : NULL;
    const double floor = plot->log_x ? DBL_MIN : -DBL_MAX;
    const size_t points = plot_points(plot);
    PlotRange range = EMPTY;
    for (size_t i = 0; i < plot->series_count; i++) {
        const Series *series = plot->series[i];
        range_widen(&range, series->x, series->count, floor);
        if (series->shape == SERIES_POINTS || points == 0) {
            domain.whole = domain.whole && are_whole(series->x, series->count);
        }
        if (series->shape == SERIES_BINS && series->count > 0) {
            const double reach = series->count > 1 ? bins_width(series) / 2 : 3;
            include(&range, series->x[0] - reach);
            include(&range, series->x[series->count - 1] + reach);
        }
    }
    for (size_t i = 0; i < plot->mark_count; i++) {
        range_widen(&range, &plot->marks[i].x, 1, floor);
    }
    return make_room(settle(domain, range, plot->x_range), points);
}

Domain plot_y_domain(const Plot *plot)
{
    Domain domain = {.whole = true, .dates = plot->y_dates};
    domain.labels = plot->y_labels.count > 0 ? &plot->y_labels : NULL;
    PlotRange tame = EMPTY;
    PlotRange wild = EMPTY;
    PlotRange whiskers = EMPTY;
    for (size_t i = 0; i < plot->series_count; i++) {
        const Series *series = plot->series[i];
        PlotRange *range = series->clipped ? &wild : &tame;
        range_widen(range, series->y, series->count, -DBL_MAX);
        if (series->low) {
            PlotRange *reach = series->shape == SERIES_BARS ? &whiskers : range;
            range_widen(reach, series->low, series->count, -DBL_MAX);
            range_widen(reach, series->high, series->count, -DBL_MAX);
        }
        if (series->shape == SERIES_BINS || series->shape == SERIES_BARS) {
            include(&tame, 0);
        }
        if (series->shape != SERIES_REGIONS) {
            domain.whole = domain.whole && are_whole(series->y, series->count);
        }
    }

    /* A curve that only just passes the data is let in whole. */
    const double grace = tame.low < tame.high ? tame.high / 8 - tame.low / 8 : INFINITY;
    const PlotRange data = tame;
    if (data.low > data.high || wild.low >= data.low - grace) {
        include(&tame, wild.low);
    }
    if (data.low > data.high || wild.high <= data.high + grace) {
        include(&tame, wild.high);
    }
    /* Whiskers may take at most as much room as their bars. */
    if (whiskers.low <= whiskers.high) {
        const double room = data.high / 2 - data.low / 2;
        include(&tame, fmax(whiskers.low, data.low - room));
        include(&tame, fmin(whiskers.high, data.high + room));
    }
    if (plot_has(plot, SERIES_POINTS) && !plot_has(plot, SERIES_LINE)) {
        return make_room(settle(domain, tame, plot->y_range), plot_points(plot));
    }
    domain.whole = domain.whole && tame.high - tame.low > 1;
    return settle(domain, tame, plot->y_range);
}
