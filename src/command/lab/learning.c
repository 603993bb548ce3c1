#include "command/lab/lines.h"
#include "eval/interval.h"

#include <math.h>
#include <stdlib.h>

static const ParamSpec fractions_word = {
    .name = "a fraction of the training rows", .kind = PARAM_REAL, .high = 1, .above_low = true};

typedef struct {
    Strings values;
    Candidates candidates;
    Evaluations results;
    Study study;
} Learning;

static double score_at(const Call *call, const Learning *learning, size_t point)
{
    return learning->results.items[point]->scores[state_metric(call->state)->id].expect;
}

/* The scored point whose fraction is nearest to `wanted`, and below `limit`; or the count. */
static size_t nearest_point(const Call *call, const Learning *learning, double wanted, double limit)
{
    size_t nearest = learning->results.count;
    double distance = INFINITY;
    for (size_t i = 0; i < learning->results.count; i++) {
        const double share = learning->candidates.items[i].share;
        if (isfinite(score_at(call, learning, i)) && share < limit &&
            fabs(share - wanted) < distance) {
            distance = fabs(share - wanted);
            nearest = i;
        }
    }
    return nearest;
}

static NumberText rows_at(const Learning *learning, size_t point)
{
    return number_grouped((size_t)llround(learning->results.items[point]->train_rows));
}

/* What the last doubling of the rows brought is the best guide to what the next would. */
static void say_whether_rows_help(Call *call, const Learning *learning, size_t most)
{
    const Metric *metric = state_metric(call->state);
    const double share = learning->candidates.items[most].share;
    const size_t half = nearest_point(call, learning, share / 2, share);
    if (half == learning->results.count) {
        report_line(call->report, "It takes two fractions to tell whether more rows would help.");
        return;
    }
    const Evaluation *full = learning->results.items[most];
    const Contrast contrast =
        contrast_of(&full->scores[metric->id], &learning->results.items[half]->scores[metric->id],
                    metric, learning->study.plan);
    const bool matters = more_rows_matter(contrast, metric, full->scores[metric->id].expect);
    const bool reliable = matters && contrast_is_gain(&contrast);
    const bool likely = matters && contrast.gain > full->scores[metric->id].standard_error;
    report_field(call->report, "more_rows", value_text(reliable ? "yes" : likely ? "maybe" : "no"));
    report_line(call->report, "%s: from %s to %s rows, %s went from %s to %s.",
                reliable ? "More rows would help"
                : likely ? "More rows might help, though chance could explain the trend"
                         : "More rows are unlikely to help this model much",
                rows_at(learning, half).chars, rows_at(learning, most).chars, metric->name,
                score_text(score_at(call, learning, half)).chars,
                score_text(score_at(call, learning, most)).chars);
}

static bool draw_learning(Call *call, const Learning *learning, Error *error)
{
    const Metric *metric = state_metric(call->state);
    const size_t count = learning->results.count;
    double *rows = mem_small(count, sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        rows[i] =
            learning->candidates.items[i].share * plan_facts(learning->study.plan)->train_rows;
    }
    Plot *plot = report_plot(call->report, "learning", "%s: %s by training rows",
                             call->state->spec->type->name, metric->name);
    plot_name_axes(plot, "training rows", metric->name);
    Places places = places_of_numbers(rows, count);
    const bool ok = plot_add_scores(plot, &places, &learning->results, metric, error);
    places_free(&places);
    free(rows);
    return ok;
}

static bool report_learning(Call *call, const Learning *learning, Error *error)
{
    GridColumn columns[2 + SCORE_COLUMNS] = {
        {.key = "value", .title = "fraction", .show = lab_show(&learning->values)},
        {.key = "rows", .title = "rows"},
    };
    lab_score_columns(call->state, columns + 2);
    const Metric *metric = state_metric(call->state);
    const Evaluations *results = &learning->results;
    size_t best = 0;
    if (!evaluations_require_best(results, metric, &best, error)) {
        return false;
    }
    const size_t most = nearest_point(call, learning, 1, INFINITY);
    report_field(call->report, "parameter", value_text("fraction"));
    report_field(call->report, "metric", value_text(metric->name));
    report_field(call->report, "best", value_number(learning->candidates.items[best].share));
    say_whether_rows_help(call, learning, most);
    if (!draw_learning(call, learning, error)) {
        return false;
    }
    Grid *grid = report_grid(call->report, "points", GRID_RECORDS, columns, COUNT_OF(columns));
    for (size_t i = 0; i < results->count; i++) {
        const Score *score = &results->items[i]->scores[metric->id];
        const size_t rows = (size_t)llround(results->items[i]->train_rows);
        Value cells[2 + SCORE_COLUMNS] = {value_number(learning->candidates.items[i].share),
                                          rows > 0 ? value_integer(rows) : value_null()};
        double ends[2];
        lab_score_cells(score, cells + 2, ends);
        grid_add_row(grid, cells);
    }
    lab_notes(call, results->items[most]);
    lab_note_gaps(call->report, results, "the fraction ", &learning->values);
    return true;
}

static bool run_learning(Call *call)
{
    const Spec *spec = call->state->spec;
    const char *values =
        call->words.count > 0 ? call->words.items[0].text : "0.1,0.2,0.35,0.5,0.75,1";
    Learning learning = {0};
    bool ok = spec_check_task(spec, call->state->target.task, call->error) &&
              param_expand(&fractions_word, values, &learning.values, call->error) &&
              candidates_admit(learning.values.count, spec, call->error);
    for (size_t i = 0; ok && i < learning.values.count; i++) {
        candidates_add(&learning.candidates, spec_copy(spec),
                       strtod(learning.values.items[i], NULL));
    }
    ok = ok && lab_study(call, &learning.candidates, &learning.study) &&
         study_run(&learning.study, &learning.results, call->job, call->error) &&
         report_learning(call, &learning, call->error);
    if (!ok && call->error->kind == ERROR_CANCELLED && learning.results.count > 0) {
        report_learning(call, &learning, &(Error){0});
    }
    evaluations_free(&learning.results);
    candidates_free(&learning.candidates);
    strings_free(&learning.values);
    return ok;
}

const Command learning_command = {
    .name = "learning",
    .usage = "[VALUES]",
    .summary = "scores by training size, to see if more rows would help",
    .details = "The learning curve. VALUES are fractions of each training set of the scheme; the "
               "held-out rows stay the same. A fraction is random rows or groups, or under time "
               "the latest rows. If `expect` is still climbing at the right, "
               "more rows would help; if it has levelled off, try a richer model or better "
               "features.\n\n"
               "  learning 0.1..1:10",
    .most_words = 1,
    .needs_table = true,
    .evaluates = true,
    .run = run_learning,
};
