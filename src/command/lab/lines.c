#include "command/lab/lines.h"

#include "num/sort.h"

#include <math.h>
#include <stdlib.h>

Places places_of_numbers(const double *numbers, size_t count)
{
    const Places places = {mem_small(count, sizeof(double)), mem_small(count, sizeof(uint32_t)),
                           count};
    for (size_t i = 0; i < count; i++) {
        places.x[i] = numbers[i];
        places.order[i] = (uint32_t)i;
    }
    Error ignored = {0}; /* they would only be joined in the order given */
    (void)sort_order(places.x, count, places.order, &ignored);
    return places;
}

Places places_of_sweep(const Sweep *sweep, Plot *plot)
{
    const size_t count = sweep->values.count;
    double *x = mem_small(count, sizeof *x);
    double low = INFINITY;
    double high = -INFINITY;
    bool numeric = param_is_numeric(sweep->param);
    for (size_t i = 0; i < count; i++) {
        x[i] = spec_number(sweep->candidates.specs[i], sweep->param->name);
        numeric = numeric && !isnan(x[i]);
        low = fmin(low, x[i]);
        high = fmax(high, x[i]);
    }
    for (size_t i = 0; !numeric && i < count; i++) {
        x[i] = (double)i;
        strings_add(&plot->labels, "%s", sweep->values.items[i]);
    }
    const bool uneven = count > 2 && fabs(x[count - 1] - x[count - 2]) > 4 * fabs(x[1] - x[0]);
    plot->log_x = numeric && low > 0 && high > 20 * low && uneven;
    plot->log_x = plot->log_x || (numeric && low > 0 && sweep->param->kind == PARAM_REAL &&
                                  sweep->param->logarithmic);
    const Places places = places_of_numbers(x, count);
    free(x);
    return places;
}

void places_free(Places *places)
{
    free(places->x);
    free(places->order);
}

Series *plot_add_line(Plot *plot, const char *name, SeriesRole role, const Places *places,
                      const double *y, Error *error)
{
    Series *series = plot_add_series(plot, name, SERIES_LINE, role, places->count, error);
    for (size_t i = 0; series && i < places->count; i++) {
        series->x[i] = places->x[places->order[i]];
        series->y[i] = y[places->order[i]];
    }
    return series;
}

void plot_limit_scores(Plot *plot, const Series *train, const Series *test, const Metric *metric)
{
    /* As merits: signed so that more is better. */
    const double sign = metric->lower_is_better ? -1 : 1;
    double best_test = NAN;
    double worst_train = NAN;
    double highest = NAN;
    double lowest = NAN;
    for (size_t i = 0; i < test->count; i++) {
        best_test = fmax(best_test, sign * test->y[i]);
        worst_train = fmin(worst_train, sign * train->y[i]);
        highest = fmax(highest, fmax(sign * test->y[i], sign * train->y[i]));
        lowest =
            fmin(lowest, fmin(sign * test->y[i], fmin(sign * test->low[i], sign * test->high[i])));
    }
    const double ordinary = fmin(best_test, worst_train);
    const double limit = metric->lower_is_better ? 2.5 * ordinary : fmin(ordinary, 0) - 0.5;
    if (lowest < limit && limit < highest) {
        plot->y_range =
            metric->lower_is_better ? (PlotRange){0, -limit} : (PlotRange){limit, fmax(highest, 0)};
    }
}

bool plot_add_scores(Plot *plot, const Places *places, const Evaluations *results,
                     const Metric *metric, Error *error)
{
    double *y = mem_small(places->count, sizeof *y);
    for (size_t i = 0; i < places->count; i++) {
        y[i] = results->items[i]->scores[metric->id].train;
    }
    const Series *train = plot_add_line(plot, "train", ROLE_TRAIN, places, y, error);
    for (size_t i = 0; i < places->count; i++) {
        y[i] = results->items[i]->scores[metric->id].expect;
    }
    Series *test = train ? plot_add_line(plot, "expect", ROLE_TEST, places, y, error) : NULL;
    const bool ok = test && plot_add_band(plot, test, error);
    for (size_t i = 0; ok && i < places->count; i++) {
        const Score *score = &results->items[places->order[i]]->scores[metric->id];
        test->low[i] = metric_clamp(metric, score->expect - score->standard_error);
        test->high[i] = metric_clamp(metric, score->expect + score->standard_error);
    }
    if (ok) {
        plot_limit_scores(plot, train, test, metric);
    }
    free(y);
    return ok;
}
