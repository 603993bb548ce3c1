#include "base/random.h"
#include "command/lab/lab.h"
#include "eval/search.h"
#include "num/sort.h"

#include <math.h>
#include <stdlib.h>

enum { LISTED = 8 };

static const ParamSpec rule_option = {
    .name = "rule",
    .kind = PARAM_CHOICE,
    .initial = "best",
    .words = PARAM_WORDS("best", "1se"),
    .help = "the best score, or the simplest within one standard error"};
static const ParamSpec random_option = {.name = "random",
                                        .kind = PARAM_INTEGER,
                                        .low = 1,
                                        .high = CANDIDATE_LIMIT,
                                        .help = "try only this many combinations, drawn at random"};

typedef struct {
    Call *call;
    SearchSpace space;
    bool usual; /* the space was not given */
    Candidates candidates;
    Search search;
    Study study, outer;
    SplitPlan *own_plan; /* the outer one, where it is not the scheme's */
    Evaluations results;
    size_t winner;
    size_t *winners; /* [outer split] */
    Evaluation *nested;
} Tuning;

static void tuning_free(Tuning *tuning)
{
    evaluation_free(tuning->nested);
    free(tuning->winners);
    evaluations_free(&tuning->results);
    plan_free(tuning->own_plan);
    candidates_free(&tuning->candidates);
    space_free(&tuning->space);
}

static bool read_space(Tuning *tuning)
{
    Call *call = tuning->call;
    SearchSpace *space = &tuning->space;
    const Spec *spec = call->state->spec;
    for (size_t i = 0; i < call->options.count; i++) {
        const Word *word = &call->options.items[i];
        if (command_has_option(call->command, word->name)) {
            continue;
        }
        const ParamSpec *param = spec_param(spec, word->name, call->error);
        for (size_t p = 0; param && p < space->params.count; p++) {
            if (text_equal(space->params.items[p], param->name)) {
                return FAIL(call->error, "%s is given twice; join its values with commas",
                            param->name);
            }
        }
        if (!param ||
            !param_expand(param, word->text, space_add(space, param->name), call->error)) {
            return false;
        }
    }
    tuning->usual = space->params.count == 0;
    if (!tuning->usual) {
        return true;
    }
    const Dataset *data = call_dataset(call);
    return data && space_default(space, spec, data, call->job, call->error);
}

static bool set_up(Tuning *tuning)
{
    Call *call = tuning->call;
    const State *state = call->state;
    const size_t sample =
        call_given(call, "random") ? (size_t)call_option(call, "random")->number : 0;
    if (!spec_check_task(state->spec, state->target.task, call->error) || !read_space(tuning) ||
        !space_candidates(&tuning->space, state->spec, sample,
                          seed_derive(state->options.seed, SIZE_MAX - 2), &tuning->candidates,
                          call->error) ||
        !lab_study(call, &tuning->candidates, &tuning->study)) {
        return false;
    }
    tuning->search = (Search){&tuning->space, &tuning->candidates, state_metric(state),
                              text_equal(call_option(call, "rule")->word, "1se")};
    tuning->outer = tuning->study;
    tuning->outer.intervals = false;
    const Scheme *scheme = plan_scheme(tuning->study.plan);
    const Scheme outer = search_outer_scheme(scheme, tuning->study.data);
    if (!scheme_equal(&outer, scheme)) {
        tuning->outer.plan = tuning->own_plan =
            plan_new(&outer, tuning->study.data, scheme->seed, call->job, call->error);
        report_note(call->report, "the nested estimate uses %zu folds in place of %s", outer.count,
                    scheme_name(scheme->kind));
    }
    return tuning->outer.plan != NULL;
}

static bool run_search(Tuning *tuning)
{
    Call *call = tuning->call;
    const size_t splits = plan_count(tuning->outer.plan);
    const double search_cost = study_cost(&tuning->study);
    const double inner_splits = (double)splits / (double)plan_scheme(tuning->outer.plan)->repeats;
    const double rounds = tuning->candidates.count > 1 ? fmax(inner_splits - 1, 1) : 1;
    const double nested_cost = study_cost(&tuning->outer) * rounds;
    Job searching = JOB_PART(call->job, search_cost / (search_cost + nested_cost));
    Job nesting = JOB_PART(call->job, nested_cost / (search_cost + nested_cost));
    tuning->winners = mem_small(splits, sizeof *tuning->winners);
    if (!call_admit(call, search_cost + nested_cost, "tune")) {
        return false;
    }
    tuning->study.hooks.admit = NULL;
    if (!study_run(&tuning->study, &tuning->results, &searching, call->error) ||
        !search_choose(&tuning->search, &tuning->results, &tuning->winner, call->error)) {
        return false;
    }
    tuning->nested =
        search_nested(&tuning->search, &tuning->outer, tuning->winners, &nesting, call->error);
    return tuning->nested != NULL;
}

static void add_candidate_row(const Tuning *tuning, Grid *grid, size_t index, Value *cells)
{
    const Strings *params = &tuning->space.params;
    const Spec *spec = tuning->candidates.specs[index];
    const Score *score = &tuning->results.items[index]->scores[tuning->search.metric->id];
    size_t at = 0;
    for (; at < params->count; at++) {
        cells[at] = lab_value(spec, params->items[at]);
    }
    double ends[2];
    lab_score_cells(score, cells + at, ends);
    at += SCORE_COLUMNS;
    cells[at++] = value_text(tuning->nested && index == tuning->winner ? "chosen" : "");
    cells[at] = value_text(tuning->results.items[index]->failure);
    grid_add_row(grid, cells);
    char *command = lab_set_command(spec, params);
    strings_add(&grid->actions, "%s", command);
    free(command);
}

/* The winner, and then the rest from the best down. */
static bool list_candidates(const Tuning *tuning, Error *error)
{
    GridColumn scores[] = {[SCORE_COLUMNS] = {.title = ""}, {.key = "reason"}};
    lab_score_columns(tuning->call->state, scores);
    /* Beside the corrected figures above, the winner's own would be a second number to believe. */
    for (size_t c = 0; c < SCORE_COLUMNS; c++) {
        const bool expect = text_equal(scores[c].key, "expect");
        scores[c].title = expect ? "held out" : text_equal(scores[c].key, "train") ? "train" : NULL;
    }
    const Metric *metric = tuning->search.metric;
    const Strings *params = &tuning->space.params;
    const size_t count = tuning->results.count;
    const size_t width = params->count + COUNT_OF(scores);
    Arena arena = {0};
    GridColumn *columns = ARENA_ARRAY(&arena, GridColumn, width);
    Value *cells = ARENA_ARRAY(&arena, Value, width);
    double *losses = ARENA_ARRAY(&arena, double, count);
    uint32_t *order = ARENA_ARRAY(&arena, uint32_t, count);
    bool ok = arena_ok(&arena, error);
    for (size_t c = 0; ok && c < width; c++) {
        columns[c] = c < params->count ? (GridColumn){.key = params->items[c],
                                                      .title = params->items[c],
                                                      .show = lab_show(&tuning->space.values[c])}
                                       : scores[c - params->count];
    }
    for (size_t i = 0; ok && i < count; i++) {
        const double loss =
            metric_gain(metric, 0, tuning->results.items[i]->scores[metric->id].expect);
        losses[i] = tuning->nested && i == tuning->winner ? -INFINITY : loss;
    }
    ok = ok && sort_order(losses, count, order, error);
    if (ok) {
        Grid *grid = report_grid(tuning->call->report, "candidates", GRID_RECORDS, columns, width);
        grid->text_rows = LISTED;
        for (size_t i = 0; i < count; i++) {
            add_candidate_row(tuning, grid, order[i], cells);
        }
    }
    arena_free(&arena);
    return ok;
}

static void note_failures(const Tuning *tuning)
{
    size_t failed = 0;
    const char *reason = NULL;
    for (size_t i = tuning->results.count; i-- > 0;) {
        failed += tuning->results.items[i]->failure != NULL;
        reason = tuning->results.items[i]->failure ? tuning->results.items[i]->failure : reason;
    }
    if (failed > 0) {
        report_note(tuning->call->report, "%s of the combinations failed: %s",
                    number_grouped(failed).chars, reason);
    }
}

/* `expect` is the one that `kfold` will give these settings; the rest is the nested search's. */
static bool report_expectation(const Tuning *tuning, const char *command)
{
    Call *call = tuning->call;
    const Evaluation *own = call_evaluation(call);
    const Evaluation *baseline = own ? call_baseline(call) : NULL;
    const SplitPlan *plan = baseline ? call_plan(call) : NULL;
    const Dataset *data = plan ? call_dataset(call) : NULL;
    if (!data) {
        return false;
    }
    size_t searched = 0;
    const Evaluation corrected = lab_corrected(call, data, call->state->spec, own, &searched);
    Evaluation shown = *tuning->nested;
    for (size_t m = 0; m < METRIC_LIMIT; m++) {
        score_take_expectation(&shown.scores[m], &corrected.scores[m]);
        /* The search measured it at another power or quantile than the winner's own. */
        const Dataset *before = tuning->study.data;
        if ((m == METRIC_DEVIANCE && before->deviance_power != data->deviance_power) ||
            (m == METRIC_PINBALL && before->pinball_quantile != data->pinball_quantile)) {
            shown.scores[m] = corrected.scores[m];
            shown.scores[m].test = shown.scores[m].sd = NAN;
        }
    }
    report_score_line(call, command, &shown);
    report_scores(call, data, &shown, baseline);
    report_against_baseline(call, data, &corrected, baseline, plan);
    report_field(call->report, "searched", value_integer(searched));
    return true;
}

static bool report_winner(const Tuning *tuning)
{
    static const GridColumn columns[] = {{.key = "name"}, {.key = "value"}};
    Report *report = tuning->call->report;
    const Metric *metric = tuning->search.metric;
    const Spec *winner = tuning->candidates.specs[tuning->winner];
    const Strings *params = &tuning->space.params;
    const double own = tuning->results.items[tuning->winner]->scores[metric->id].test;
    const double nested = tuning->nested->scores[metric->id].test;
    report_field(report, "rows", value_integer(tuning->study.data->rows));
    report_field(report, "metric", value_text(metric->name));
    report_field(report, "score", value_number(own));
    report_field(report, "nested", value_number(nested));
    Grid *grid = report_grid(report, "best", GRID_PAIRS, columns, COUNT_OF(columns));
    for (size_t p = 0; p < params->count; p++) {
        grid_add_row(grid,
                     (Value[]){value_text(params->items[p]), lab_value(winner, params->items[p])});
    }
    char *command = lab_set_command(winner, params);
    const bool ok = report_expectation(tuning, command);
    free(command);
    if (tuning->candidates.count > 1) {
        report_line(report,
                    "expect allows for the luck of winning among %s. test is nested: the whole "
                    "search was redone inside each training set.",
                    number_grouped(tuning->candidates.count).chars);
    } else {
        report_line(report, "There was only one setting to choose from.");
    }
    if (tuning->usual && text_equal(params->items[0], "degree")) {
        lab_note_next_degree(tuning->call, winner);
    }
    report_notes(report, &tuning->results.items[tuning->winner]->notes);
    note_failures(tuning);
    return ok;
}

static bool run_tune(Call *call)
{
    Tuning tuning = {.call = call};
    bool ok = set_up(&tuning) && run_search(&tuning);
    if (ok) {
        lab_record(call, &tuning.study, &tuning.results);
        State *state = call_edit(call);
        spec_free(state->spec);
        state->spec = spec_copy(tuning.candidates.specs[tuning.winner]);
        ok = report_winner(&tuning) && list_candidates(&tuning, call->error);
    } else if (call->error->kind == ERROR_CANCELLED && tuning.results.count > 0 &&
               evaluations_best(&tuning.results, tuning.search.metric) < tuning.results.count) {
        report_line(call->report,
                    "Stopped early: nothing was set, and the best of these scores is optimistic.");
        list_candidates(&tuning, &(Error){0});
    }
    tuning_free(&tuning);
    return ok;
}

const Command tune_command = {
    .name = "tune",
    .usage = "[PARAM=VALUES...]",
    .summary = "search for the best parameters, and score the search",
    .details =
        "Tries every combination on the scheme's splits, and sets the winner. Without words "
        "it searches the complexity parameter, and for some models one more. Preprocessing "
        "parameters can be searched too.\n\n"
        "The best of many scores is partly luck, which expect allows for, here and whenever these "
        "settings are scored again. test is a nested score: the whole search is redone inside each "
        "training set, and each winner is scored on rows that its search never saw.\n\n"
        "  tune max_depth=1..12 min_samples_leaf=1,5,20 rule=1se\n"
        "  tune C=0.01..100:9 gamma=0.001..1:7 random=20",
    .options = PARAM_SPECS(&rule_option, &random_option),
    .takes = TAKES_PARAMS,
    .needs_table = true,
    .open_options = true,
    .evaluates = true,
    .run = run_tune,
};
