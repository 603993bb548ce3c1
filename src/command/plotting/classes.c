/* Plots of a classifier's held-out predictions, pooled over the splits. Beyond two classes, each
 * is taken against the rest. */
#include "command/plotting/draw.h"

#include "num/sort.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_CUTS = 2000, CALIBRATION_BINS = 10 };

/* What calling the rows with at least some score members of the class would give. */
typedef struct {
    double threshold, hits, false_alarms;
} Cutoff;

/* One cut for each distinct score, the highest first, after one that takes no rows. */
typedef struct {
    size_t class;
    Cutoff *cuts;
    size_t count;
    double members, others;
} ClassRanking;

typedef bool AddCurve(Call *call, Plot *plot, const HeldOut *held, const ClassRanking *ranking);

static bool rank_class(const HeldOut *held, ClassRanking *ranking, Arena *arena, Error *error)
{
    double *scores = ARENA_ARRAY(arena, double, held->count);
    uint32_t *order = ARENA_ARRAY(arena, uint32_t, held->count);
    ranking->cuts = ARENA_ARRAY(arena, Cutoff, held->count + 1);
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t i = 0; i < held->count; i++) {
        scores[i] = held_out_scores(held, i)[ranking->class];
    }
    if (!sort_order(scores, held->count, order, error)) {
        return false;
    }
    Cutoff cut = {.threshold = scores[order[held->count - 1]]};
    ranking->cuts[ranking->count++] = cut;
    for (size_t i = held->count; i-- > 0;) {
        const bool member = (size_t)held_out_target(held, order[i]) == ranking->class;
        cut = (Cutoff){scores[order[i]], cut.hits + member, cut.false_alarms + !member};
        if (i == 0 || scores[order[i - 1]] != cut.threshold) {
            ranking->cuts[ranking->count++] = cut;
        }
    }
    ranking->members = cut.hits;
    ranking->others = cut.false_alarms;
    return true;
}

static size_t cuts_drawn(const ClassRanking *ranking)
{
    return MIN(ranking->count, MOST_CUTS);
}

static const Cutoff *drawn_cut(const ClassRanking *ranking, size_t i)
{
    return &ranking->cuts[i * (ranking->count - 1) / (cuts_drawn(ranking) - 1)];
}

static Series *add_scored_line(Call *call, Plot *plot, const HeldOut *held,
                               const ClassRanking *ranking, const char *measure, double score)
{
    const bool several = held->data->class_count > 2;
    char *name =
        text_format("%s %.3f", several ? held->data->classes[ranking->class] : measure, score);
    Series *line =
        add_class_line(call, plot, held->data, name, ranking->class, cuts_drawn(ranking));
    free(name);
    return line;
}

static bool add_roc(Call *call, Plot *plot, const HeldOut *held, const ClassRanking *ranking)
{
    double area = 0;
    for (const Cutoff *cut = ranking->cuts + 1; cut < ranking->cuts + ranking->count; cut++) {
        area += (cut->false_alarms - cut[-1].false_alarms) * (cut->hits + cut[-1].hits) / 2;
    }
    Series *line = add_scored_line(call, plot, held, ranking, "auc",
                                   area / ranking->members / ranking->others);
    for (size_t i = 0; line && i < line->count; i++) {
        line->x[i] = drawn_cut(ranking, i)->false_alarms / ranking->others;
        line->y[i] = drawn_cut(ranking, i)->hits / ranking->members;
    }
    return line != NULL;
}

static double precision_at(const Cutoff *cut)
{
    return cut->hits + cut->false_alarms > 0 ? cut->hits / (cut->hits + cut->false_alarms) : 1;
}

static bool add_precision(Call *call, Plot *plot, const HeldOut *held, const ClassRanking *ranking)
{
    double average = 0;
    for (const Cutoff *cut = ranking->cuts + 1; cut < ranking->cuts + ranking->count; cut++) {
        average += (cut->hits - cut[-1].hits) / ranking->members * precision_at(cut);
    }
    Series *line = add_scored_line(call, plot, held, ranking, "ap", average);
    for (size_t i = 0; line && i < line->count; i++) {
        line->x[i] = drawn_cut(ranking, i)->hits / ranking->members;
        line->y[i] = precision_at(drawn_cut(ranking, i));
    }
    const double share = ranking->members / (double)held->count;
    return line && (held->data->class_count > 2 ||
                    add_guide(call, plot, "chance", (PlotRange){0, 1}, (PlotRange){share, share}));
}

static double gap_at(const ClassRanking *ranking, const Cutoff *cut)
{
    return fabs(cut->hits / ranking->members - cut->false_alarms / ranking->others);
}

/* Of two classes, the share of each that scores at least so much. Of more, only the gaps. */
static bool add_separation(Call *call, Plot *plot, const HeldOut *held, const ClassRanking *ranking)
{
    const Cutoff *widest = ranking->cuts;
    for (const Cutoff *cut = ranking->cuts; cut < ranking->cuts + ranking->count; cut++) {
        widest = gap_at(ranking, cut) > gap_at(ranking, widest) ? cut : widest;
    }
    if (held->data->class_count > 2) {
        Series *line = add_scored_line(call, plot, held, ranking, "ks", gap_at(ranking, widest));
        for (size_t i = 0; line && i < line->count; i++) {
            line->x[i] = drawn_cut(ranking, i)->threshold;
            line->y[i] = gap_at(ranking, drawn_cut(ranking, i));
        }
        return line != NULL;
    }
    for (size_t class = 0; class < 2; class++) {
        Series *line = plot_add_series(plot, held->data->classes[class], SERIES_LINE, ROLE_GROUP,
                                       cuts_drawn(ranking), call->error);
        if (!line) {
            return false;
        }
        line->group = class;
        for (size_t i = 0; i < line->count; i++) {
            const Cutoff *cut = drawn_cut(ranking, i);
            line->x[i] = cut->threshold;
            line->y[i] = class == ranking->class ? cut->hits / ranking->members
                                                 : cut->false_alarms / ranking->others;
        }
    }
    char *name = text_format("ks %.3f", gap_at(ranking, widest));
    plot_add_mark(plot, name, widest->threshold);
    free(name);
    return true;
}

static bool add_reliability(Call *call, Plot *plot, const HeldOut *held,
                            const ClassRanking *ranking)
{
    struct {
        double rows, members, promised;
    } bins[CALIBRATION_BINS] = {{0}};
    for (const Cutoff *cut = ranking->cuts + 1; cut < ranking->cuts + ranking->count; cut++) {
        const double edge = ceil(cut->threshold * CALIBRATION_BINS - 1e-9); /* closed above */
        const size_t bin = (size_t)fmin(fmax(edge, 1), CALIBRATION_BINS) - 1;
        const double members = cut->hits - cut[-1].hits;
        const double rows = members + cut->false_alarms - cut[-1].false_alarms;
        bins[bin].rows += rows;
        bins[bin].members += members;
        bins[bin].promised += rows * cut->threshold;
    }
    Series *line = add_class_line(call, plot, held->data,
                                  held->data->class_count > 2 ? held->data->classes[ranking->class]
                                                              : "held out",
                                  ranking->class, CALIBRATION_BINS);
    if (!line) {
        return false;
    }
    line->count = 0;
    for (size_t bin = 0; bin < CALIBRATION_BINS; bin++) {
        if (bins[bin].rows > 0) {
            line->x[line->count] = bins[bin].promised / bins[bin].rows;
            line->y[line->count++] = bins[bin].members / bins[bin].rows;
        }
    }
    return true;
}

static bool add_curves(Call *call, Plot *plot, const HeldOut *held, AddCurve *add)
{
    size_t classes[CURVE_CLASS_LIMIT];
    const size_t count = curve_classes(call, held->data, classes);
    plot->y_range = (PlotRange){0, 1};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        Arena arena = {0};
        ClassRanking ranking = {.class = classes[i]};
        ok = job_check(call->job, call->error) && rank_class(held, &ranking, &arena, call->error);
        if (ok && ranking.members > 0 && ranking.others > 0) {
            ok = add(call, plot, held, &ranking);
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
    Plot *plot = report_plot(call->report, "confusion", "Confusion (held out)");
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
        plot->series[actual]->y[predicted_class(held_out_scores(held, i), classes)]++;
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
    .suits_model = spec_gives_probabilities,
    .needs = "a model that gives probabilities; `plot roc` does not",
    .draw_held_out = show_calibration,
};
