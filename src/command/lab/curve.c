#include "command/lab/lines.h"

#include <math.h>
#include <stdlib.h>

enum { USUAL_POINTS = 24 };

typedef struct {
    Sweep sweep;
    const Dataset *data;
    Evaluations results;
} Curve;

static void free_curve(void *value)
{
    Curve *curve = value;
    sweep_free(&curve->sweep);
    evaluations_free(&curve->results);
    free(curve);
}

typedef struct {
    size_t best, simplest, current; /* points; the count where there is none */
} Marks;

static Marks find_marks(const Call *call, const Curve *curve)
{
    const Sweep *sweep = &curve->sweep;
    const Metric *metric = state_metric(call->state);
    Strings params = {0};
    strings_add(&params, "%s", sweep->param->name);
    Marks marks = {.best = evaluations_best(&curve->results, metric),
                   .simplest =
                       sweep_simplest(&sweep->candidates, &curve->results, metric, &params)};
    strings_free(&params);
    const char *current = spec_value(call->state->spec, sweep->param->name)->text;
    while (marks.current < sweep->values.count &&
           !text_equal(sweep->values.items[marks.current], current)) {
        marks.current++;
    }
    return marks;
}

/* A value between or beyond the points is marked too; no limit at all, at the far end. */
static double current_place(const Call *call, const Curve *curve, const Plot *plot,
                            const Places *places, size_t point)
{
    const char *name = curve->sweep.param->name;
    if (point < places->count) {
        return places->x[point];
    }
    if (plot->labels.count > 0) {
        return NAN;
    }
    const double number = isinf(sweep_richness(call->state->spec, name))
                              ? INFINITY
                              : spec_number(call->state->spec, name);
    const double low = places->x[places->order[0]];
    const double high = places->x[places->order[places->count - 1]];
    return isnan(number) ? NAN : fmin(fmax(number, low), high);
}

static bool draw_curve(Call *call, const Curve *curve, Marks marks, Error *error)
{
    const Metric *metric = state_metric(call->state);
    const char *name = curve->sweep.param->name;
    Plot *plot = report_plot(call->report, "curve", "%s: %s by %s", call->state->spec->type->name,
                             metric->name, name);
    plot_name_axes(plot, name, metric->name);
    Places places = places_of_sweep(&curve->sweep, plot);
    const bool ok = plot_add_scores(plot, &places, &curve->results, metric, error);
    plot_add_mark(plot, "best", places.x[marks.best]);
    if (marks.simplest != marks.best) {
        plot_add_mark(plot, "1se", places.x[marks.simplest]);
    }
    const double current = current_place(call, curve, plot, &places, marks.current);
    if (!isnan(current)) {
        plot_add_mark(plot, "current", current);
    } else {
        report_line(call->report, "The current %s=%s is at no one place on this curve.", name,
                    spec_value(call->state->spec, name)->text);
    }
    places_free(&places);
    return ok;
}

static void list_points(Call *call, const Curve *curve, Marks marks)
{
    const Sweep *sweep = &curve->sweep;
    GridColumn columns[SCORE_COLUMNS + 2] = {
        {.key = "value", .title = sweep->param->name, .show = lab_show(&sweep->values)},
        [SCORE_COLUMNS + 1] = {.title = ""},
    };
    lab_score_columns(call->state, columns + 1);
    Grid *grid = report_grid(call->report, "points", GRID_RECORDS, columns, COUNT_OF(columns));
    for (size_t i = 0; i < sweep->values.count; i++) {
        const Score *score = &curve->results.items[i]->scores[state_metric(call->state)->id];
        Text remarks = {0};
        text_add(&remarks, "%s", i == marks.best ? "best" : i == marks.simplest ? "1se" : "");
        text_add(&remarks, "%s", curve->results.items[i]->failure ? "failed" : "");
        if (i == marks.current) {
            text_add(&remarks, "%scurrent", remarks.length ? ", " : "");
        }
        Value cells[SCORE_COLUMNS + 2] = {lab_value(sweep->candidates.specs[i], sweep->param->name),
                                          [SCORE_COLUMNS + 1] = value_text(text_chars(&remarks))};
        double ends[2];
        lab_score_cells(score, cells + 1, ends);
        grid_add_row(grid, cells);
        strings_add(&grid->actions, "set %s=%s", sweep->param->name, sweep->values.items[i]);
        text_free(&remarks);
    }
}

static bool report_curve(Call *call, const Curve *curve, Error *error)
{
    const Sweep *sweep = &curve->sweep;
    const Metric *metric = state_metric(call->state);
    const char *name = sweep->param->name;
    size_t winner = 0;
    if (!evaluations_require_best(&curve->results, metric, &winner, error)) {
        return false;
    }
    const Marks marks = find_marks(call, curve);
    const Evaluation *best = curve->results.items[marks.best];
    report_field(call->report, "parameter", value_text(name));
    report_field(call->report, "metric", value_text(metric->name));
    report_field(call->report, "best", lab_value(sweep->candidates.specs[marks.best], name));
    report_field(call->report, "one_se", lab_value(sweep->candidates.specs[marks.simplest], name));
    size_t searched = 0;
    const Evaluation corrected =
        lab_corrected(call, curve->data, sweep->candidates.specs[marks.best], best, &searched);
    const double expect = corrected.scores[metric->id].expect;
    report_field(call->report, "expect", value_number(expect));
    report_field(call->report, "searched", value_integer(searched));
    report_line(call->report, "Best: %s=%s, expect %s %s%s", name,
                sweep_value_shown(sweep, marks.best).chars, metric->name, score_text(expect).chars,
                searched ? " allowing for the choice" : "");
    if (!draw_curve(call, curve, marks, error)) {
        return false;
    }
    list_points(call, curve, marks);
    if (sweep->usual && text_equal(name, "degree")) {
        lab_note_next_degree(call, sweep->candidates.specs[marks.best]);
    }
    if (marks.simplest != marks.best) {
        report_line(call->report,
                    "%s=%s (1se) is the simplest within one standard error of the best, and the "
                    "safer choice.",
                    name, sweep_value_shown(sweep, marks.simplest).chars);
    }
    char *noun = text_format("%s=", name);
    lab_notes(call, best);
    lab_note_gaps(call->report, &curve->results, noun, &sweep->values);
    free(noun);
    return true;
}

/* One that is stopped still reports the points that it has. */
static void *make_curve(Call *call, Strings *notes)
{
    (void)notes;
    Curve *curve = mem_small(1, sizeof *curve);
    Study study;
    if (sweep_read(call, USUAL_POINTS, &curve->sweep) &&
        lab_study(call, &curve->sweep.candidates, &study)) {
        curve->data = study.data;
        if (study_run(&study, &curve->results, call->job, call->error)) {
            lab_record(call, &study, &curve->results);
            return curve;
        }
        if (call->error->kind == ERROR_CANCELLED) {
            report_curve(call, curve, &(Error){0});
        }
    }
    free_curve(curve);
    return NULL;
}

/* The usual curve does not depend on where the dial stands. */
static bool same_usual_curve(const State *a, const State *b)
{
    return state_same_splits(a, b) && state_metric(a) == state_metric(b) &&
           spec_equal(a->spec, b->spec, sweep_complexity(a->spec));
}

static bool run_curve(Call *call)
{
    static const MemoKind usual = {same_usual_curve, make_curve, free_curve};
    Curve *own = *call->rest ? make_curve(call, NULL) : NULL;
    const Curve *curve = *call->rest ? own : call_memo(call, &usual);
    const bool ok = curve && report_curve(call, curve, call->error);
    if (own) {
        free_curve(own);
    }
    return ok;
}

const Command curve_command = {
    .name = "curve",
    .usage = "[PARAM [VALUES]]",
    .summary = "training and held-out scores along one parameter",
    .details =
        "The validation curve, on the scheme's splits. Without words it follows the model's "
        "complexity parameter over a range that suits the data. Where both scores are poor "
        "the model underfits; where `expect` falls as the training score rises, it overfits. The "
        "band is one standard error.\n\n"
        "The marks are the best value, the simplest within one standard error of it (1se), and the "
        "current one. The best of many scores is a little lucky, which the headline allows for.\n\n"
        "  curve max_depth 1..12\n"
        "  curve alpha 1e-4..100:50",
    .most_words = 2,
    .takes = TAKES_PARAMS,
    .needs_table = true,
    .open_options = true,
    .evaluates = true,
    .shown = SHOWN_AS_CURVE,
    .run = run_curve,
};
