#include "command/lab/lines.h"
#include "command/lab/simulation.h"

#include <math.h>
#include <stdlib.h>

enum { USUAL_POINTS = 12 };

static const ParamSpec rounds_option = {.name = "rounds",
                                        .kind = PARAM_INTEGER,
                                        .initial = "50",
                                        .low = 2,
                                        .high = SPLIT_LIMIT,
                                        .help = "how many training sets to draw"};

typedef struct {
    Sweep sweep;
    bool known; /* the truth */
    Simulation simulation;
    SplitPlan *plan;
    Evaluations results;
    Decomposition *parts;
} Analysis;

static bool analyse(Call *call, Analysis *analysis)
{
    const size_t rounds = (size_t)call_option(call, "rounds")->number;
    const Candidates *candidates = &analysis->sweep.candidates;
    const Dataset *data = lab_dataset(call, candidates);
    if (!data) {
        return false;
    }
    const uint32_t seed = call->state->options.seed;
    Study study = {.data = data, .candidates = candidates->items, .count = candidates->count};
    analysis->known = simulation_is_possible(call->state, data);
    if (analysis->known) {
        if (!simulation_open(&analysis->simulation, call->state, data, call->job, call->error)) {
            return false;
        }
        study.data = analysis->simulation.test_points;
        const Split split = {.train = dataset_all(data), .test = dataset_all(study.data)};
        analysis->plan = plan_of_split(&split, rounds, study.data, seed, call->job, call->error);
    } else {
        Scheme scheme = scheme_default(SCHEME_BOOTSTRAP);
        scheme.count = rounds;
        analysis->plan = plan_new(&scheme, data, seed, call->job, call->error);
    }
    study.plan = analysis->plan;
    analysis->parts = mem_small(candidates->count, sizeof *analysis->parts);
    return study.plan && call_admit(call, study_cost(&study), "biasvar") &&
           decompose(&study, analysis->known ? &analysis->simulation.source : NULL, analysis->parts,
                     &analysis->results, call->job, call->error);
}

static double total_error(const Analysis *analysis, size_t point)
{
    return analysis->parts[point].error + analysis->simulation.noise;
}

static const char *rest_name(const Analysis *analysis)
{
    return analysis->known ? "bias\u00b2" : "bias\u00b2 + noise";
}

/* Variance can explode, and would flatten the picture; errors that are mostly bias stay in view. */
static void limit_errors(Plot *plot, const Analysis *analysis, size_t best)
{
    double limit = 4 * total_error(analysis, best);
    double highest = 0;
    for (size_t i = 0; i < analysis->sweep.values.count; i++) {
        const double error = total_error(analysis, i);
        limit =
            2 * analysis->parts[i].variance < analysis->parts[i].rest ? fmax(limit, error) : limit;
        highest = fmax(highest, error);
    }
    if (highest > limit) {
        plot->y_range = (PlotRange){0, limit};
    }
}

static bool draw_parts(Call *call, const Analysis *analysis, size_t best, const char *loss,
                       Error *error)
{
    enum { ERROR, REST, VARIANCE, LINES };
    const char *const names[LINES] = {"error", rest_name(analysis), "variance"};
    const char *param = analysis->sweep.param->name;
    Plot *plot = report_plot(call->report, "biasvar", "%s: bias and variance by %s",
                             call->state->spec->type->name, param);
    plot_name_axes(plot, param, loss);
    Places places = places_of_sweep(&analysis->sweep, plot);
    double *y = mem_small(places.count, sizeof *y);

    limit_errors(plot, analysis, best);
    bool ok = true;
    for (size_t line = 0; ok && line < LINES; line++) {
        for (size_t i = 0; i < places.count; i++) {
            const Decomposition *parts = &analysis->parts[i];
            y[i] = line == ERROR  ? total_error(analysis, i)
                   : line == REST ? parts->rest
                                  : parts->variance;
        }
        Series *series = plot_add_line(plot, names[line], line == ERROR ? ROLE_TEST : ROLE_GROUP,
                                       &places, y, error);
        ok = series != NULL;
        if (ok) {
            series->group = line;
        }
    }
    plot_add_mark(plot, "best", places.x[best]);
    free(y);
    places_free(&places);
    return ok;
}

static void list_parts(Call *call, const Analysis *analysis)
{
    const Sweep *sweep = &analysis->sweep;
    const GridColumn columns[] = {
        {.key = "value", .title = sweep->param->name, .show = lab_show(&sweep->values)},
        {.key = "error", .title = "error"},
        {.key = "variance", .title = "variance"},
        {.key = analysis->known ? "bias2" : "bias2_noise", .title = rest_name(analysis)},
        {.key = "noise", .title = "noise"},
    };
    Grid *grid = report_grid(call->report, "points", GRID_RECORDS, columns,
                             COUNT_OF(columns) - !analysis->known);
    for (size_t i = 0; i < sweep->values.count; i++) {
        grid_add_row(grid, (Value[]){lab_value(sweep->candidates.specs[i], sweep->param->name),
                                     value_number(total_error(analysis, i)),
                                     value_number(analysis->parts[i].variance),
                                     value_number(analysis->parts[i].rest),
                                     value_number(analysis->simulation.noise)});
        strings_add(&grid->actions, "set %s=%s", sweep->param->name, sweep->values.items[i]);
    }
}

static bool report_analysis(Call *call, const Analysis *analysis, Error *error)
{
    const Sweep *sweep = &analysis->sweep;
    const char *loss =
        call->state->target.task == TASK_REGRESSION ? "squared error" : "Brier score";
    size_t best = 0;
    for (size_t i = 0; i < sweep->values.count; i++) {
        best = total_error(analysis, i) < total_error(analysis, best) ||
                       isnan(total_error(analysis, best))
                   ? i
                   : best;
    }
    if (isnan(total_error(analysis, best))) {
        const char *failure = analysis->results.items[0]->failure;
        return FAIL(error, "%s", failure ? failure : "no row was left out twice; use more rounds=");
    }
    report_field(call->report, "parameter", value_text(sweep->param->name));
    report_field(call->report, "best",
                 lab_value(sweep->candidates.specs[best], sweep->param->name));
    report_line(call->report, "Least %s: %s, at %s=%s", loss,
                score_text(total_error(analysis, best)).chars, sweep->param->name,
                sweep_value_shown(sweep, best).chars);
    if (!draw_parts(call, analysis, best, loss, error)) {
        return false;
    }
    list_parts(call, analysis);
    report_line(call->report,
                "Variance is error from the luck of the training rows, and falls with a "
                "simpler model or more rows. Bias is error that the model makes on "
                "average, and falls with a richer one. %s",
                analysis->known ? "No model can remove the noise."
                                : "Without a known truth, noise cannot be told from bias.");
    char *noun = text_format("%s=", sweep->param->name);
    lab_note_gaps(call->report, &analysis->results, noun, &sweep->values);
    free(noun);
    return true;
}

static bool run_biasvar(Call *call)
{
    Analysis analysis = {0};
    const bool ok = sweep_read(call, USUAL_POINTS, &analysis.sweep) && analyse(call, &analysis) &&
                    report_analysis(call, &analysis, call->error);
    if (!ok && call->error->kind == ERROR_CANCELLED && analysis.results.count > 0) {
        report_analysis(call, &analysis, &(Error){0});
    }
    free(analysis.parts);
    evaluations_free(&analysis.results);
    plan_free(analysis.plan);
    simulation_close(&analysis.simulation);
    sweep_free(&analysis.sweep);
    return ok;
}

const Command biasvar_command = {
    .name = "biasvar",
    .usage = "[PARAM [VALUES]]",
    .summary = "split the error into bias, variance and noise",
    .details =
        "Of squared error, or the Brier score for classes, along a parameter as for `curve`. "
        "On a generated table each round draws a fresh training set, and is judged on 4,000 "
        "fresh points whose truth is known. On a loaded or filtered table each round is a "
        "bootstrap replicate, judged on the rows that it left out, and noise cannot be told "
        "from bias.\n\n"
        "  generate sine n=60; biasvar degree 1..9",
    .options = PARAM_SPECS(&rounds_option),
    .most_words = 2,
    .takes = TAKES_PARAMS,
    .needs_table = true,
    .open_options = true,
    .evaluates = true,
    .run = run_biasvar,
};
