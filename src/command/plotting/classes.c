/* Plots of a classifier's held-out predictions, pooled over the splits. Beyond two classes, each
 * is taken against the rest. */
#include "command/plotting/draw.h"

#include "eval/roc.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_POINTS = 2000, CALIBRATION_BINS = 10 };

typedef bool AddCurve(Call *call, Plot *plot, const HeldOut *held, const RocCurve *roc);

static size_t points_drawn(const RocCurve *roc)
{
    return MIN(roc->count, MOST_POINTS);
}

static const RocPoint *drawn_point(const RocCurve *roc, size_t i)
{
    return &roc->points[i * (roc->count - 1) / (points_drawn(roc) - 1)];
}

static Series *add_scored_line(Call *call, Plot *plot, const HeldOut *held, const RocCurve *roc,
                               const char *measure, double score)
{
    const bool several = held->data->class_count > 2;
    char *name = text_format("%s %.3f", several ? held->data->classes[roc->class] : measure, score);
    Series *line = add_class_line(call, plot, held->data, name, roc->class, points_drawn(roc));
    free(name);
    return line;
}

static bool add_roc(Call *call, Plot *plot, const HeldOut *held, const RocCurve *roc)
{
    Series *line = add_scored_line(call, plot, held, roc, "auc", roc->auc);
    for (size_t i = 0; line && i < line->count; i++) {
        line->x[i] = drawn_point(roc, i)->false_positives / roc->negatives;
        line->y[i] = drawn_point(roc, i)->true_positives / roc->positives;
    }
    return line != NULL;
}

static bool add_precision(Call *call, Plot *plot, const HeldOut *held, const RocCurve *roc)
{
    Series *line = add_scored_line(call, plot, held, roc, "ap", roc->average_precision);
    for (size_t i = 0; line && i < line->count; i++) {
        line->x[i] = drawn_point(roc, i)->true_positives / roc->positives;
        line->y[i] = roc_precision(drawn_point(roc, i));
    }
    const double share = roc->positives / (roc->positives + roc->negatives);
    return line && (held->data->class_count > 2 ||
                    add_guide(call, plot, "chance", (PlotRange){0, 1}, (PlotRange){share, share}));
}

/* Of two classes, the share of each that scores at least so much. Of more, only the gaps. */
static bool add_separation(Call *call, Plot *plot, const HeldOut *held, const RocCurve *roc)
{
    const RocPoint *widest = roc->widest;
    if (held->data->class_count > 2) {
        Series *line = add_scored_line(call, plot, held, roc, "ks", roc_gap(roc, widest));
        for (size_t i = 0; line && i < line->count; i++) {
            line->x[i] = drawn_point(roc, i)->threshold;
            line->y[i] = roc_gap(roc, drawn_point(roc, i));
        }
        return line != NULL;
    }
    for (size_t class = 0; class < 2; class++) {
        Series *line = plot_add_series(plot, held->data->classes[class], SERIES_LINE, ROLE_GROUP,
                                       points_drawn(roc), call->error);
        if (!line) {
            return false;
        }
        line->group = class;
        for (size_t i = 0; i < line->count; i++) {
            const RocPoint *point = drawn_point(roc, i);
            line->x[i] = point->threshold;
            line->y[i] = class == roc->class ? point->true_positives / roc->positives
                                             : point->false_positives / roc->negatives;
        }
    }
    char *name = text_format("ks %.3f", roc_gap(roc, widest));
    plot_add_mark(plot, name, widest->threshold);
    free(name);
    return true;
}

static bool add_reliability(Call *call, Plot *plot, const HeldOut *held, const RocCurve *roc)
{
    struct {
        double rows, positives, predicted;
    } bins[CALIBRATION_BINS] = {{0}};
    for (const RocPoint *point = roc->points + 1; point < roc->points + roc->count; point++) {
        const double edge = ceil(point->threshold * CALIBRATION_BINS - 1e-9); /* closed above */
        const size_t bin = (size_t)fmin(fmax(edge, 1), CALIBRATION_BINS) - 1;
        const double positives = point->true_positives - point[-1].true_positives;
        const double rows = positives + point->false_positives - point[-1].false_positives;
        bins[bin].rows += rows;
        bins[bin].positives += positives;
        bins[bin].predicted += rows * point->threshold;
    }
    Series *line =
        add_class_line(call, plot, held->data,
                       held->data->class_count > 2 ? held->data->classes[roc->class] : "held out",
                       roc->class, CALIBRATION_BINS);
    if (!line) {
        return false;
    }
    line->count = 0;
    for (size_t bin = 0; bin < CALIBRATION_BINS; bin++) {
        if (bins[bin].rows > 0) {
            line->x[line->count] = bins[bin].predicted / bins[bin].rows;
            line->y[line->count++] = bins[bin].positives / bins[bin].rows;
        }
    }
    return true;
}

static bool add_curves(Call *call, Plot *plot, const HeldOut *held, AddCurve *add)
{
    size_t classes[CURVE_CLASS_LIMIT];
    const size_t count = curve_classes(call, held->data, classes);
    const Sample rows = {.rows = held->rows, .size = held->count};
    plot->y_range = (PlotRange){0, 1};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        Arena arena = {0};
        RocCurve roc;
        ok = job_check(call->job, call->error) &&
             roc_curve(held->data, &rows, held->evaluation->held_out, classes[i], &roc, &arena,
                       call->error);
        if (ok && roc.positives > 0 && roc.negatives > 0) {
            ok = add(call, plot, held, &roc);
        }
        arena_free(&arena);
    }
    return ok && (plot->series_count > 0 ||
                  FAIL(call->error, "the held-out rows are all of one class; hold out more, as "
                                    "`kfold 5` does"));
}

static bool add_diagonal(Call *call, Plot *plot, const char *name)
{
    return add_guide(call, plot, name, (PlotRange){0, 1}, (PlotRange){0, 1});
}

/* Its title names the one class drawn, or else the measure that the legend gives for each. */
static Plot *start_curves(Call *call, const Dataset *data, const char *kind, const char *subject,
                          const char *each)
{
    if (data->class_count != 2) {
        return report_plot(call->report, kind, "%s%s of each class (held out)", subject, each);
    }
    return report_plot(call->report, kind, "%s for %s=%s (held out)", subject, data->target_name,
                       data->classes[data->positive]);
}

static bool show_roc(Call *call, HeldOut *held, size_t column)
{
    (void)column;
    Plot *plot = start_curves(call, held->data, "roc", "ROC curve", " and auc");
    plot_name_axes(plot, "false positive rate", "true positive rate");
    return add_curves(call, plot, held, add_roc) && add_diagonal(call, plot, "chance");
}

static bool show_pr(Call *call, HeldOut *held, size_t column)
{
    (void)column;
    Plot *plot = start_curves(call, held->data, "pr", "Precision-recall curve", " and ap");
    plot_name_axes(plot, "recall", "precision");
    return add_curves(call, plot, held, add_precision);
}

static bool show_ks(Call *call, HeldOut *held, size_t column)
{
    (void)column;
    Plot *plot = start_curves(call, held->data, "ks", "Separation", " and ks");
    plot_name_axes(plot, "threshold", held->data->class_count > 2 ? "gap" : "share at or above");
    return add_curves(call, plot, held, add_separation);
}

static bool show_calibration(Call *call, HeldOut *held, size_t column)
{
    (void)column;
    Plot *plot = start_curves(call, held->data, "calibration", "Calibration", "");
    plot_name_axes(plot, "predicted probability", "observed share");
    return add_curves(call, plot, held, add_reliability) && add_diagonal(call, plot, "perfect");
}

static bool show_confusion(Call *call, HeldOut *held, size_t column)
{
    (void)column;
    const size_t classes = held->data->class_count;
    Text decisions = {0};
    held_out_describe_decisions(held, &decisions);
    Plot *plot = report_plot(call->report, "confusion", "Confusion (held out%s)%s",
                             held->data->weights ? ", weighted" : "", text_chars(&decisions));
    text_free(&decisions);
    plot_name_axes(plot, "predicted", "actual");
    for (size_t class = 0; class < classes; class++) {
        const char *name = held->data->classes[class];
        strings_add(&plot->labels, "%s", name);
        if (!plot_add_series(plot, name, SERIES_COUNTS, ROLE_TEST, classes, call->error)) {
            return false;
        }
    }
    for (size_t i = 0; i < held->count; i++) {
        const size_t actual = (size_t)held_out_target(held, i);
        plot->series[actual]->y[held_out_class(held, i)] +=
            dataset_weight(held->data, held->rows[i]);
    }
    return true;
}

const PlotKind confusion_plot = {
    .name = "confusion",
    .summary = "held-out rows counted by actual and predicted class",
    .classification = true,
    .draw_held_out = show_confusion,
};

const PlotKind roc_plot = {
    .name = "roc",
    .summary = "true against false positive rate, with the area (auc)",
    .classification = true,
    .draw_held_out = show_roc,
};

const PlotKind pr_plot = {
    .name = "pr",
    .summary = "precision against recall, with the average precision (ap)",
    .classification = true,
    .draw_held_out = show_pr,
};

const PlotKind ks_plot = {
    .name = "ks",
    .summary = "how far apart the classes' scores lie, and the best cut",
    .classification = true,
    .draw_held_out = show_ks,
};

const PlotKind calibration_plot = {
    .name = "calibration",
    .summary = "how often a class comes, against its predicted probability",
    .classification = true,
    .suits_model = outputs_give_probabilities,
    .needs = "a model that gives probabilities; `plot roc` does not",
    .draw_held_out = show_calibration,
};
