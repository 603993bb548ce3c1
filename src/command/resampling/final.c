#include "command/recovery/replay.h"
#include "command/resampling/scores.h"
#include "command/sealing.h"
#include "command/selection.h"
#include "data/read/match.h"

#include <math.h>
#include <stdlib.h>

static bool is_look(const Call *call, const Run *run)
{
    return text_equal(run->report->command, call->command->name) &&
           replay_same_source(run->state, call->state);
}

/* Runs outlast undo and a new seal, so neither hides a look. */
static size_t count_looks(const Call *call)
{
    size_t looks = 1 + workspace_inherited(call->workspace, call->state).looks;
    for (size_t i = 0; i < workspace_run_count(call->workspace); i++) {
        looks += is_look(call, workspace_run_at(call->workspace, i));
    }
    return looks;
}

/* Those on this table under another seal, or none. */
static size_t count_runs_on_sealed_rows(const Call *call)
{
    size_t runs = workspace_inherited(call->workspace, call->state).runs;
    for (size_t i = 0; i < workspace_run_count(call->workspace); i++) {
        const State *then = workspace_run_at(call->workspace, i)->state;
        runs += replay_same_source(then, call->state) &&
                !text_equal(sealing_step(then), sealing_step(call->state));
    }
    return runs;
}

/* The first look at the same target on the same rows, or NULL. */
static const Report *first_look(const Call *call)
{
    const State *now = call->state;
    for (size_t i = 0; i < workspace_run_count(call->workspace); i++) {
        const Run *run = workspace_run_at(call->workspace, i);
        const State *then = run->state;
        if (is_look(call, run) && then->target.column == now->target.column &&
            then->target.task == now->target.task && then->target.weight == now->target.weight &&
            text_equal(then->target.positive, now->target.positive) &&
            text_equal(sealing_step(then), sealing_step(now)) &&
            text_equal(then->filter ? then->filter->formula : NULL,
                       now->filter ? now->filter->formula : NULL)) {
            return run->report;
        }
    }
    return NULL;
}

static Score score_in(const Report *look, const Metric *metric)
{
    const Grid *grid = report_find_grid(look, "metrics");
    const Value *expect = grid_find_cell(grid, metric->name, "expect");
    const Value *ci = grid_find_cell(grid, metric->name, "ci");
    const bool known = ci && ci->kind == VALUE_NUMBERS && ci->count == 2;
    expect = expect ? expect : grid_find_cell(grid, metric->name, "test");
    return (Score){.expect = expect && !value_is_null(expect) ? expect->number : NAN,
                   .low = known ? ci->numbers[0] : NAN,
                   .high = known ? ci->numbers[1] : NAN};
}

/* A model that was chosen after a look gets no credit for beating it by what luck could give. */
static void hold_to_first_look(Evaluation *evaluation, const Report *look)
{
    for (size_t m = 0; m < METRIC_LIMIT; m++) {
        const Score first = score_in(look, metrics[m]);
        Score *score = &evaluation->scores[m];
        const bool apart = score->low > first.high || score->high < first.low;
        if (metric_gain(metrics[m], score->expect, first.expect) > 0 && !apart) {
            score->expect = first.expect;
            score->low = fmin(score->low, first.low);
            score->high = fmax(score->high, first.high);
        }
    }
}

/* Keeps the sealed rows that are new as the structure has it. Only a gap, or a structure that was
 * set after sealing, leaves any out. */
static size_t keep_new_rows(const Dataset *data, const Sample *train, Row *test, size_t size)
{
    bool *trained = mem_small(data->group_count + 1, sizeof *trained);
    double latest = -INFINITY;
    double first = INFINITY; /* of the later rows */
    for (size_t i = 0; i < train->size; i++) {
        trained[data->groups ? data->groups[train->rows[i]] : 0] = data->groups != NULL;
        latest = data->times ? fmax(latest, data->times[train->rows[i]]) : latest;
    }
    for (size_t i = 0; data->times && i < size; i++) {
        first = data->times[test[i]] > latest ? fmin(first, data->times[test[i]]) : first;
    }
    size_t kept = 0;
    for (size_t i = 0; i < size; i++) {
        const Row row = test[kept] = test[i];
        kept += data->times ? data->times[row] >= first + (double)data->gap
                            : !trained[data->groups ? data->groups[row] : 0];
    }
    free(trained);
    return kept;
}

static bool split_at_seal(Call *call, Dataset *data, Split *split)
{
    Row *train = ARENA_ARRAY(&data->arena, Row, data->rows);
    Row *test = ARENA_ARRAY(&data->arena, Row, data->rows);
    if (!arena_ok(&data->arena, call->error)) {
        return false;
    }
    size_t sealed = 0;
    *split = (Split){{.rows = train}, {.rows = test}};
    for (size_t row = 0; row < data->rows; row++) {
        if (selection_is_sealed(call->state, dataset_table_row(data, row))) {
            test[sealed++] = (Row)row;
        } else {
            train[split->train.size++] = (Row)row;
        }
    }
    if (sealed == 0) {
        return FAIL(call->error,
                    "no sealed row passes the filter and has a target; widen the filter");
    }
    const size_t kept = split->test.size = keep_new_rows(data, &split->train, test, sealed);
    const char *fault =
        data->times ? "come too soon after some training row" : "share a group with training rows";
    if (kept > 0 && kept < sealed) {
        report_note(call->report, "%s sealed rows are not scored, as they %s",
                    number_grouped(sealed - kept).chars, fault);
    }
    return kept > 0 ||
           FAIL(call->error,
                "all the sealed rows %s; `seal off`, then `seal` again under this structure",
                fault);
}

static void report_final(Call *call, const Study *study, const Split *split, Evaluation *evaluation,
                         const Evaluation *baseline)
{
    const size_t looks = count_looks(call);
    const Report *first = first_look(call);
    const Metric *metric = state_metric(call->state);
    char *model = spec_text(call->state->spec);
    char *name = spec_label(call->state->spec);
    char *subject =
        text_format("%s on %s sealed rows", name, number_grouped(split->test.size).chars);
    report_field(call->report, "rows", value_integer(split->test.size));
    report_field(call->report, "train_rows", value_integer(split->train.size));
    report_field(call->report, "model", value_text(model));
    report_field(call->report, "looks", value_integer(looks));
    if (first) {
        const Score score = score_in(first, metric);
        char *expectation = expectation_text(metric, &score);
        report_field(call->report, "first_look", value_number(score.expect));
        report_line(call->report, "The score to report is the first look's, of %s: %s",
                    report_find_field(first, "model")->text, expectation);
        report_line(call->report, "Look %zu: %s", looks, subject);
        hold_to_first_look(evaluation, first);
        free(expectation);
    } else {
        report_score_line(call, subject, evaluation);
    }
    report_scores(call, study->data, evaluation, baseline);
    report_against_baseline(call, study->data, evaluation, baseline, study->plan);
    report_notes(call->report, &evaluation->notes);
    const size_t earlier = count_runs_on_sealed_rows(call);
    if (looks == 1 && earlier > 0) {
        report_line(call->report,
                    "%zu run%s saw these rows before they were sealed, so this is no clean test of "
                    "what was chosen there.",
                    earlier, text_plural(earlier));
    } else if (looks == 1) {
        report_line(call->report,
                    "This is the first look at the sealed rows: report these scores.");
    } else if (first) {
        report_line(call->report, "A model chosen after a look scores too well here, so expect "
                                  "beats the first look's only where their intervals do not meet.");
    } else {
        report_note(call->report,
                    "this is look %zu at sealed rows of this table; a model chosen between looks "
                    "scores too well here",
                    looks);
    }
    free(subject);
    free(name);
    free(model);
}

/* Numbers a feature's levels as the open rows have them. */
static bool recode(Feature *feature, const Feature *open, Dataset *data, Error *error)
{
    LevelIndex index = {};
    int32_t *places = ARENA_ARRAY(&data->arena, int32_t, feature->level_count);
    int32_t *codes = ARENA_ARRAY(&data->arena, int32_t, data->rows);
    const bool ok = arena_ok(&data->arena, error) &&
                    level_index_fill(&index, open->levels, open->level_count, error);
    for (size_t level = 0; ok && level < feature->level_count; level++) {
        places[level] = level_index_find(&index, feature->levels[level]);
    }
    for (size_t row = 0; ok && row < data->rows; row++) {
        codes[row] = feature->codes[row] < 0 ? feature->codes[row] : places[feature->codes[row]];
    }
    level_index_free(&index);
    feature->codes = codes;
    feature->levels = open->levels;
    feature->level_count = open->level_count;
    return ok;
}

/* A cross-fitted model is dear, so the fit to the open rows serves, unless the sealed rows bring a
 * class of their own. The dataset's features become ones that it can take. */
static bool take_open_fit(Call *call, Dataset *data, Prefit *prefit)
{
    const Dataset *open = call_dataset(call);
    if (!open || !call->state->spec->type->cross_fitted || open->class_count != data->class_count) {
        return open != NULL;
    }
    Feature *features =
        arena_copy(&data->arena, data->features, data->feature_count, sizeof *features);
    bool ok = arena_ok(&data->arena, call->error);
    for (size_t f = 0; ok && f < data->feature_count; f++) {
        ok = !features[f].codes || open->features[f].is_text ||
             recode(&features[f], &open->features[f], data, call->error);
    }
    data->features = features;
    prefit->model = ok ? call_model(call) : NULL;
    return prefit->model != NULL;
}

static bool score_sealed(Call *call, Dataset *data)
{
    const State *state = call->state;
    Split split;
    if (!split_at_seal(call, data, &split)) {
        return false;
    }
    SplitPlan *plan = plan_of_split(&split, 1, data, state->options.seed, call->job, call->error);
    Prefit prefit = {};
    Candidate candidate = {.spec = state->spec};
    Study study = {.data = data,
                   .plan = plan,
                   .candidates = &candidate,
                   .count = 1,
                   .metrics = metrics_of_task(data->task),
                   .training = true,
                   .intervals = true,
                   .portable = true};
    Job idle = JOB_PART(call->job, 0);
    bool ready = plan && duplicates_find(data, &study.duplicates, call->error) &&
                 take_open_fit(call, data, &prefit);
    candidate.prefits = prefit.model ? &prefit : NULL;
    ready = ready && call_admit(call, study_cost(&study), "final");
    Evaluation *evaluation = ready ? study_run_one(&study, call->job, call->error) : NULL;
    Evaluation *baseline = evaluation ? study_baseline(&study, &idle, call->error) : NULL;
    const bool ok = baseline != NULL;
    if (ok) {
        report_final(call, &study, &split, evaluation, baseline);
    }
    evaluation_free(baseline);
    evaluation_free(evaluation);
    free(study.duplicates.numbers);
    plan_free(plan);
    return ok;
}

static bool run_final(Call *call)
{
    const State *state = call->state;
    if (!state->sealed) {
        return FAIL(call->error, "no rows are sealed; run `seal 0.2` before choosing a model");
    }
    const Dataset *open = call_dataset(call);
    if (!open || !spec_check_task(state->spec, state->target.task, call->error)) {
        return false;
    }
    Strings repeated = {0};
    State *unsealed = selection_on_table(state, state->whole);
    if (open->class_count == 2 && !unsealed->target.positive) {
        unsealed->target.positive = mem_string(open->classes[open->positive]);
    }
    Dataset *data = selection_dataset(unsealed, &repeated, call->job, call->error);
    /* Rows that were sealed together err together, whatever the structure has become. */
    const bool ok = data &&
                    (state->structure.kind != STRUCTURE_ROWS ||
                     structure_apply(&state->seal_structure, unsealed->table, state->target.column,
                                     &(Sample){.rows = data->table_rows, .size = data->rows}, data,
                                     call->error)) &&
                    score_sealed(call, data);
    dataset_free(data);
    state_release(unsealed);
    strings_free(&repeated);
    return ok;
}

const Command final_command = {
    .name = "final",
    .summary = "score the model on the sealed rows, and count the look",
    .details =
        "Fits the current model to all rows in use, and scores it on the sealed rows that "
        "pass the filter. Run it once, when every choice has been made. Each further look "
        "wears the seal out, so looks are counted, and neither `undo` nor a new seal forgets "
        "them. The first look stays the one to report.",
    .needs_table = true,
    .evaluates = true,
    .run = run_final,
};
