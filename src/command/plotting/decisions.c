/* Plots of what acting on a two-class model's held-out scores would give. */
#include "command/plotting/draw.h"

#include "command/resampling/scores.h"
#include "eval/roc.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_POINTS = 400 };

/* Precision and lift among fewer rows are mostly noise. */
enum { LEAST_TAKEN = 10 };

static bool read_curve(Call *call, HeldOut *held, const char *kind, RocCurve *roc)
{
    const Dataset *data = held->data;
    if (data->class_count != 2) {
        return FAIL(call->error, "`plot %s` needs two classes; for more, try `plot pr`", kind);
    }
    return roc_curve(data, &(Sample){.rows = held->rows, .size = held->count},
                     held->evaluation->held_out, data->positive, roc, &held->arena, call->error) &&
           ((roc->positives > 0 && roc->negatives > 0) ||
            FAIL(call->error,
                 "the held-out rows are all of one class; hold out more, as `kfold 5` does"));
}

static double taken_at(const RocPoint *point)
{
    return point->true_positives + point->false_positives;
}

/* Of the rows, whatever their weights. */
static bool takes_enough(const HeldOut *held, const RocCurve *roc, const RocPoint *point)
{
    return taken_at(point) * (double)held->count >=
           MIN(LEAST_TAKEN, (double)held->count / 10) * (roc->positives + roc->negatives);
}

/* The first point takes no rows, and is passed over. */
static const RocPoint *drawn_point(const RocCurve *roc, size_t i, size_t count)
{
    const double along = count > 1 ? (double)i / (double)(count - 1) : 0;
    const size_t rest = roc->count - 1 - count;
    return &roc->points[1 + i + (size_t)(along * along * (double)rest)]; /* densest at the top */
}

static double cost_at(const RocCurve *roc, const RocPoint *point, const Costs *costs)
{
    return costs->false_alarm * point->false_positives +
           costs->miss * (roc->positives - point->true_positives);
}

void held_out_describe_decisions(const HeldOut *held, Text *text)
{
    const Dataset *data = held->data;
    const Evaluation *evaluation = held->evaluation;
    if (evaluation_held_out(evaluation, data, held->rows[0]).decision.has_threshold &&
        isfinite(held_out_threshold(held))) {
        text_add(text, ", threshold %s", number_rounded(held_out_threshold(held), 3).chars);
    }
    if (costs_are_set(&data->costs)) {
        text_add(text, ": cost %s", score_text(evaluation->scores[METRIC_COST].expect).chars);
    }
}

double held_out_threshold(const HeldOut *held)
{
    double mean = 0;
    for (size_t i = 0; i < held->count; i++) {
        const Decision decision =
            evaluation_held_out(held->evaluation, held->data, held->rows[i]).decision;
        const double usual = held->evaluation->probabilities ? 0.5 : NAN;
        mean += ((decision.has_threshold ? decision.threshold : usual) - mean) / (double)(i + 1);
    }
    return mean;
}

static bool show_threshold(Call *call, HeldOut *held, size_t)
{
    const Dataset *data = held->data;
    RocCurve roc;
    if (!read_curve(call, held, "threshold", &roc)) {
        return false;
    }
    Text now = {0};
    held_out_describe_decisions(held, &now);
    Plot *plot = report_plot(call->report, "threshold", "Predicting %s (held out)%s",
                             data->classes[data->positive], text_chars(&now));
    text_free(&now);
    plot_name_axes(plot, "threshold", "");
    const bool costed = costs_are_set(&data->costs);
    const char *const names[] = {"precision", "recall", costed ? "cost / baseline's" : "f1"};
    static const SeriesRole roles[] = {ROLE_TRAIN, ROLE_TEST, ROLE_MODEL};
    const size_t count = MIN(roc.count - 1, MOST_POINTS);
    const double baseline = fmin(cost_at(&roc, roc.points, &data->costs),
                                 cost_at(&roc, roc.points + roc.count - 1, &data->costs));
    for (size_t s = 0; s < COUNT_OF(names); s++) {
        Series *line = plot_add_series(plot, names[s], SERIES_LINE, roles[s], count, call->error);
        if (!line) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            const RocPoint *point = drawn_point(&roc, i, count);
            const double values[] = {takes_enough(held, &roc, point) ? roc_precision(point) : NAN,
                                     point->true_positives / roc.positives,
                                     costed ? cost_at(&roc, point, &data->costs) / baseline
                                            : 2 * point->true_positives /
                                                  (taken_at(point) + roc.positives)};
            line->x[i] = point->threshold;
            line->y[i] = values[s];
        }
    }
    plot->y_range = (PlotRange){0, costed ? 1.2 : 1};
    if (isfinite(held_out_threshold(held))) {
        plot_add_mark(plot, "now", held_out_threshold(held));
    }
    return true;
}

static bool show_lift(Call *call, HeldOut *held, size_t)
{
    const Dataset *data = held->data;
    RocCurve roc;
    if (!read_curve(call, held, "lift", &roc)) {
        return false;
    }
    Plot *plot = report_plot(call->report, "lift", "Lift for %s=%s (held out)", data->target_name,
                             data->classes[data->positive]);
    plot_name_axes(plot, "share of the rows, likeliest first", "times the overall rate");
    const double total = roc.positives + roc.negatives;
    const RocPoint *tenth = roc.points + 1;
    while (taken_at(tenth) < total / 10) {
        tenth++;
    }
    char *name = text_format("the top %.0f%% have %.0f%% of them", 100 * taken_at(tenth) / total,
                             100 * tenth->true_positives / roc.positives);
    const size_t count = MIN(roc.count - 1, MOST_POINTS);
    Series *line = plot_add_series(plot, name, SERIES_LINE, ROLE_MODEL, count, call->error);
    free(name);
    for (size_t i = 0; line && i < count; i++) {
        const RocPoint *point = drawn_point(&roc, i, count);
        line->x[i] = taken_at(point) / total;
        line->y[i] = takes_enough(held, &roc, point) && line->x[i] >= 0.01
                         ? roc_precision(point) * total / roc.positives
                         : NAN;
    }
    return line && add_guide(call, plot, "chance", (PlotRange){0, 1}, (PlotRange){1, 1});
}

const PlotKind threshold_plot = {
    .name = "threshold",
    .summary = "precision, recall and cost or f1 at each threshold",
    .classification = true,
    .two_classes = true,
    .draw_held_out = show_threshold,
};

const PlotKind lift_plot = {
    .name = "lift",
    .summary = "how much richer in positives the likeliest rows are",
    .classification = true,
    .two_classes = true,
    .draw_held_out = show_lift,
};
