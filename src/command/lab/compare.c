#include "command/lab/lines.h"
#include "command/resampling/horizon.h"
#include "eval/interval.h"
#include "num/sort.h"

#include <math.h>
#include <stdlib.h>

/* A model that must be fitted more often than this is left out unless it is named. */
enum { USUAL_FITS = 1000 };

typedef struct {
    Call *call;
    Candidates candidates; /* the cheapest first */
    Candidates skipped;
    Strings reasons; /* for each of those */
    Study study;
    SplitPlan *plan;
    StudyHooks inherited;
} Contest;

static void add_once(Candidates *candidates, Spec *spec)
{
    for (size_t i = 0; i < candidates->count; i++) {
        if (spec_equal(candidates->specs[i], spec, NULL)) {
            spec_free(spec);
            return;
        }
    }
    candidates_add(candidates, spec, 0);
}

static Spec *cured_spec(const ModelType *type)
{
    char *text = text_format("%s %s", type->name, type->cure ? type->cure : "");
    Spec *spec = spec_parse(text, &(Error){0});
    free(text);
    return spec;
}

/* Short enough to leave room for the scores. The caller frees it. */
static char *label_of(const Spec *spec)
{
    Spec *cured = spec->type->trace == TRACE_ROUNDS ? cured_spec(spec->type) : NULL;
    if (cured) {
        spec_take_loss(cured, spec);
    }
    const Loss loss = spec_loss(spec);
    const bool squared = loss.kind == LOSS_SQUARED;
    const bool usual = cured && spec_equal(spec, cured, "threshold");
    spec_free(cured);
    return usual ? text_format("%s%s%s, stopped early", spec->type->name,
                               squared ? "" : " loss=", squared ? "" : loss_name(&loss))
                 : spec_label(spec);
}

/* The current model stands for its own kind, unless that has a cure. A cross-fitted kind would
 * take longer than all the rest. Those that can take the current loss do, and all take the costs.
 */
static void add_kinds(const State *state, const Spec *baseline, Candidates *entrants)
{
    add_once(entrants, spec_copy(baseline));
    for (const ModelType *const *type = model_types; *type; type++) {
        const bool current = *type == state->spec->type;
        if (current) {
            add_once(entrants, spec_copy(state->spec));
        }
        if ((!current || (*type)->cure || costs_are_set(&state->target.costs)) &&
            !(*type)->cross_fitted && *type != baseline->type &&
            model_type_suits(*type, state->target.task)) {
            Spec *spec = cured_spec(*type);
            spec_take_loss(spec, state->spec);
            spec_take_costs(spec, &state->target.costs);
            add_once(entrants, spec);
        }
    }
}

static bool list_entrants(Call *call, Candidates *entrants)
{
    for (size_t i = 0; i < call->words.count; i++) {
        Spec *spec = spec_parse(call->words.items[i].text, call->error);
        if (!spec) {
            return false;
        }
        add_once(entrants, spec);
    }
    const Dataset *data = call_dataset(call);
    const SplitPlan *plan = data ? call_plan(call) : NULL;
    if (!plan) {
        return false;
    }
    Spec *baseline = study_baseline_spec(data, plan);
    if (call->words.count == 0) {
        add_kinds(call->state, baseline, entrants);
    }
    bool has_baseline = false;
    for (size_t i = 0; i < entrants->count; i++) {
        has_baseline = has_baseline || spec_is_baseline(entrants->specs[i]);
    }
    if (!has_baseline) {
        candidates_add(entrants, spec_copy(baseline), 0);
    }
    spec_free(baseline);
    return true;
}

static bool suits_size(const Spec *spec, const Dataset *data)
{
    bool suits = spec->type->usual_rows == 0 || data->rows <= spec->type->usual_rows;
    for (size_t m = 0; m < spec->member_count; m++) {
        suits = suits && suits_size(spec->members[m], data);
    }
    return suits;
}

/* By the table's size alone, so that the line-up is the same on any machine. */
static bool is_too_slow(const Contest *contest, const Spec *spec)
{
    const Study *study = &contest->study;
    const bool shortcut = plan_facts(study->plan)->each_row &&
                          isfinite(pipeline_leave_one_out_cost(spec, study->data, 1));
    const bool many_fits =
        plan_count(study->plan) > USUAL_FITS && !shortcut && !spec->type->linear_family;
    return spec->type != contest->call->state->spec->type && !spec_is_baseline(spec) &&
           (many_fits || !suits_size(spec, study->data));
}

static bool line_up(Contest *contest, const Candidates *entrants)
{
    Call *call = contest->call;
    double *costs = mem_small(entrants->count, sizeof *costs);
    uint32_t *order = mem_small(entrants->count, sizeof *order);
    for (size_t i = 0; i < entrants->count; i++) {
        Study alone = contest->study;
        alone.candidates = &entrants->items[i];
        alone.count = 1;
        costs[i] = study_cost(&alone);
    }
    const bool ok = sort_order(costs, entrants->count, order, call->error);
    for (size_t i = 0; ok && i < entrants->count; i++) {
        const Spec *spec = entrants->specs[order[i]];
        Error unsuited = {0};
        if (!spec_check_task(spec, contest->study.data->task, &unsuited)) {
            strings_add(&contest->reasons, "%s", unsuited.message);
        } else if (call->words.count == 0 && is_too_slow(contest, spec)) {
            strings_add(&contest->reasons, "it is slow on a job of this size; name it to run it");
        }
        const bool runs = contest->reasons.count == contest->skipped.count;
        candidates_add(runs ? &contest->candidates : &contest->skipped, spec_copy(spec), 0);
    }
    contest->study.candidates = contest->candidates.items;
    contest->study.count = contest->candidates.count;
    free(order);
    free(costs);
    return ok;
}

typedef struct {
    const Spec *spec;
    const Evaluation *evaluation; /* NULL if it has no scores */
    const char *standing, *reason;
    Score score; /* allowing for the search */
    double auc, p;
    bool close; /* to the best */
    size_t position, searched;
    double merit;
} Placing;

static int compare_placings(const void *a, const void *b)
{
    const Placing *first = a;
    const Placing *second = b;
    if (first->merit != second->merit) {
        return first->merit > second->merit ? -1 : 1;
    }
    return first->position < second->position ? -1 : 1;
}

/* Tests each of the first `scored` against the best, which was picked from them all. */
static void test_placings(const Contest *contest, const Metric *metric, Placing *placings,
                          size_t scored)
{
    const Score **scores = (const Score **)mem_small(scored, sizeof *scores);
    Contrast *contrasts = mem_small(scored, sizeof *contrasts);
    for (size_t i = 0; i < scored; i++) {
        scores[i] = &placings[i].evaluation->scores[metric->id];
        contrasts[i] = contrast_of(scores[0], scores[i], metric, contest->study.plan);
    }
    contrasts_adjust(contrasts, scored, &(Family){scores, scored, scored});
    placings[0].standing = "best";
    bool baseline_beaten = false;
    for (size_t i = 1; i < scored; i++) {
        const double p = placings[i].p = contrasts[i].p;
        const bool worse = p < SIGNIFICANCE;
        placings[i].close = !worse && !baseline_beaten && !isnan(p);
        placings[i].standing = worse             ? "worse"
                               : baseline_beaten ? "erratic"
                               : isnan(p)        ? "untested"
                                                 : "no clear difference";
        baseline_beaten = baseline_beaten || (worse && spec_is_baseline(placings[i].spec));
    }
    free(contrasts);
    free((void *)scores);
}

/* Best first; of equals, the cheaper. */
static Placing *rank_models(const Contest *contest, const Evaluations *results,
                            const Metric *metric, size_t count)
{
    Placing *placings = mem_small(count, sizeof *placings);
    for (size_t i = 0; i < count; i++) {
        Placing *placing = &placings[i];
        *placing = (Placing){
            .standing = "skipped", .auc = NAN, .p = NAN, .position = i, .merit = -INFINITY};
        if (i >= results->count) {
            placing->spec = contest->skipped.specs[i - results->count];
            placing->reason = contest->reasons.items[i - results->count];
            continue;
        }
        const Evaluation *evaluation = results->items[i];
        const double expect = evaluation->scores[metric->id].expect;
        placing->spec = contest->candidates.specs[i];
        placing->reason = evaluation->failure;
        placing->standing = evaluation->failure                 ? "failed"
                            : evaluation->complete              ? "no score"
                            : job_cancelled(contest->call->job) ? "stopped"
                                                                : "pending";
        size_t searched = 0;
        const Evaluation corrected =
            lab_corrected(contest->call, contest->study.data, placing->spec, evaluation, &searched);
        placing->auc = evaluation->complete ? corrected.scores[METRIC_AUC].expect : NAN;
        if (evaluation->complete && isfinite(expect)) {
            placing->evaluation = evaluation;
            placing->score = corrected.scores[metric->id];
            placing->searched = searched;
            placing->merit = metric_gain(metric, expect, 0);
        } else if (evaluation->complete) {
            placing->reason = evaluation->probabilities || metric->task == TASK_REGRESSION
                                  ? "the metric is undefined for its predictions"
                                  : "it gives no probabilities";
        }
    }
    qsort(placings, count, sizeof *placings, compare_placings);
    return placings;
}

static bool draw_bars(Report *report, const Placing *placings, size_t count, const Metric *metric,
                      Error *error)
{
    Plot *plot = report_plot(report, "compare", "%s by model", metric->name);
    plot_name_axes(plot, metric->name, "");
    Series *train = plot_add_series(plot, "train", SERIES_BARS, ROLE_TRAIN, count, error);
    Series *test =
        train ? plot_add_series(plot, "expect", SERIES_BARS, ROLE_TEST, count, error) : NULL;
    if (!test || !plot_add_band(plot, test, error)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const Score *score = &placings[i].score;
        char *label = label_of(placings[i].spec);
        strings_add(&plot->labels, "%s", label);
        free(label);
        train->y[i] = score->train;
        test->y[i] = score->expect;
        test->low[i] = score->low;
        test->high[i] = score->high;
    }
    plot_limit_scores(plot, train, test, metric);
    return true;
}

static void list_models(Report *report, const State *state, const Placing *placings, size_t count)
{
    enum { FIRST_SCORE = 3, AUC = FIRST_SCORE + SCORE_COLUMNS };
    const bool with_auc = state->rare_class && state_metric(state)->id != METRIC_AUC;
    GridColumn columns[] = {
        {.key = "name"},
        {.key = "spec"},
        {.title = "model"},
        [AUC] = {.key = with_auc ? "auc" : NULL, .title = with_auc ? "auc" : NULL},
        {.key = "seconds"},
        {.title = "time", .drop_order = 6},
        {.key = "p", .title = "p", .drop_order = 5},
        {.key = "standing", .title = ""},
        {.key = "reason"},
    };
    lab_score_columns(state, columns + FIRST_SCORE);
    Grid *grid = report_grid(report, "models", GRID_RECORDS, columns, COUNT_OF(columns));
    Evaluation *blank = evaluation_new();
    for (size_t i = 0; i < count; i++) {
        const Placing *placing = &placings[i];
        const Evaluation *evaluation = placing->evaluation ? placing->evaluation : blank;
        const NumberText time = number_duration(evaluation->seconds);
        char *spec = spec_text(placing->spec);
        char *label = label_of(placing->spec);
        Value cells[] = {value_text(placing->spec->type->name),
                         value_text(spec),
                         value_text(label),
                         [AUC] = value_number(placing->auc),
                         value_number(placing->evaluation ? evaluation->seconds : NAN),
                         value_text(placing->evaluation ? time.chars : NULL),
                         value_number(placing->p),
                         value_text(placing->standing),
                         value_text(placing->reason)};
        double ends[2];
        lab_score_cells(placing->evaluation ? &placing->score : blank->scores, cells + FIRST_SCORE,
                        ends);
        grid_add_row(grid, cells);
        strings_add(&grid->actions, "model %s", spec);
        if (placing->reason) {
            report_line(report, "%s (%s): %s", label, placing->standing, placing->reason);
        }
        for (size_t n = 0; n < evaluation->notes.count; n++) {
            report_note(report, "%s: %s", label, evaluation->notes.items[n]);
        }
        free(label);
        free(spec);
    }
    evaluation_free(blank);
}

static void say_who_won(Report *report, const Placing *placings, size_t scored,
                        const Metric *metric)
{
    Text rivals = {0};
    size_t close = 0;
    size_t last = 0;
    for (size_t i = 1; i < scored; i++) {
        close += placings[i].close;
        last = placings[i].close ? i : last;
    }
    if (close == 1) {
        char *rival = label_of(placings[last].spec);
        text_add(&rivals, "; no detectable difference from %s", rival);
        free(rival);
    } else if (close > 1) {
        text_add(&rivals, "; no detectable difference from %zu others", close);
    } else if (scored > 1 && !isnan(placings[1].p)) {
        text_add(&rivals, "; clearly ahead of the rest");
    }
    char *best = label_of(placings[0].spec);
    report_line(report, "Best: %s, expect %s %s%s", best, metric->name,
                score_text(placings[0].score.expect).chars, text_chars(&rivals));
    free(best);
    text_free(&rivals);
}

static bool report_contest(Report *report, const Contest *contest, const Evaluations *results,
                           Error *error)
{
    const Metric *metric = state_metric(contest->call->state);
    const size_t count = results->count + contest->skipped.count;
    Placing *placings = rank_models(contest, results, metric, count);
    size_t scored = 0;
    while (scored < count && placings[scored].evaluation) {
        scored++;
    }
    bool ok = true;
    report_field(report, "metric", value_text(metric->name));
    if (scored > 0) {
        test_placings(contest, metric, placings, scored);
        say_who_won(report, placings, scored, metric);
        ok = draw_bars(report, placings, scored, metric, error);
        report_duplicates(report, contest->call->state, placings[0].evaluation);
    }
    list_models(report, contest->call->state, placings, count);
    report_search(report, placings[0].searched);
    for (size_t i = 0; i < scored; i++) {
        if (spec_is_baseline(placings[i].spec) && spec_is_naive(placings[i].spec)) {
            report_horizon(report, contest->study.data, contest->study.plan);
            break;
        }
    }
    if (contest->study.metrics & metrics_needing_variety()) {
        report_positive(report, contest->study.data);
    }
    free(placings);
    return ok;
}

static bool admit(void *self, double seconds, Error *error)
{
    const StudyHooks *hooks = &((const Contest *)self)->inherited;
    return hooks->admit(hooks->self, seconds, error);
}

static void show_so_far(void *self, const Evaluations *results)
{
    const Contest *contest = self;
    const Report *whole = contest->call->report;
    Report *partial = report_new(whole->command, whole->statement);
    report_contest(partial, contest, results, &(Error){0});
    strings_free(&partial->notes);
    call_show_partial(contest->call, partial);
}

static bool run_compare(Call *call)
{
    Contest contest = {.call = call};
    Candidates entrants = {0};
    Evaluations results = {0};
    bool ok = list_entrants(call, &entrants) && lab_study(call, &entrants, &contest.study);
    contest.plan = ok ? study_repeat(&contest.study, call->job, call->error) : NULL;
    ok = contest.plan && line_up(&contest, &entrants);
    contest.study.metrics |= call->state->rare_class ? METRIC_BIT(METRIC_AUC) : 0;
    contest.inherited = contest.study.hooks;
    contest.study.hooks =
        (StudyHooks){.self = &contest, .admit = admit, .on_finished = show_so_far};
    ok = ok && study_run(&contest.study, &results, call->job, call->error);
    if (ok) {
        lab_record(call, &contest.study, &results);
        ok = report_contest(call->report, &contest, &results, call->error);
    }
    if (!ok && call->error->kind == ERROR_CANCELLED && results.count > 0) {
        report_contest(call->report, &contest, &results, &(Error){0});
    }
    evaluations_free(&results);
    plan_free(contest.plan);
    candidates_free(&entrants);
    candidates_free(&contest.candidates);
    candidates_free(&contest.skipped);
    strings_free(&contest.reasons);
    return ok;
}

const Command compare_command = {
    .name = "compare",
    .usage = "[SPEC...]",
    .summary = "score several models on the same splits",
    .details =
        "Without words: the current model, and every kind that suits the task, but for stack "
        "and any that is slow on so large a table. A tree enters pruned, and boost and mlp "
        "stop early, since their defaults overfit. The baseline is always in. A model "
        "that fails or is skipped keeps its row, with the reason.\n\n"
        "On a small table the splits are repeated. The winner's expect allows for its luck "
        "in winning. p is that of a paired test against the best, adjusted for the number "
        "of models. Below 0.05 a model is marked worse. "
        "Otherwise these rows show no detectable difference, and the simpler or faster "
        "model will do. One that scores below a beaten baseline, but too unevenly to test, "
        "is marked erratic.\n\n"
        "  compare ridge (tree max_depth=4) forest",
    .most_words = ANY_NUMBER,
    .takes = TAKES_MODELS,
    .needs_table = true,
    .evaluates = true,
    .shown = SHOWN_AS_COMPARISON,
    .run = run_compare,
};
