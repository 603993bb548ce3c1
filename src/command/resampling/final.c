#include "command/keeping/replay.h"
#include "command/resampling/scores.h"
#include "command/selection.h"

#include <stdlib.h>

/* Runs outlast undo and a new seal, so neither hides a look. */
static size_t count_looks(const Call *call)
{
    size_t looks = 1;
    for (size_t i = 0; i < workspace_run_count(call->workspace); i++) {
        const Run *run = workspace_run_at(call->workspace, i);
        looks += text_equal(run->report->command, call->command->name) &&
                 replay_same_source(run->state, call->state);
    }
    return looks;
}

static bool split_at_seal(const State *state, Dataset *data, Split *split, Error *error)
{
    Row *train = ARENA_ARRAY(&data->arena, Row, data->rows);
    Row *test = ARENA_ARRAY(&data->arena, Row, data->rows);
    if (!arena_ok(&data->arena, error)) {
        return false;
    }
    *split = (Split){{.rows = train}, {.rows = test}};
    for (size_t row = 0; row < data->rows; row++) {
        if (selection_is_sealed(state, dataset_table_row(data, row))) {
            test[split->test.size++] = (Row)row;
        } else {
            train[split->train.size++] = (Row)row;
        }
    }
    return split->test.size > 0 ||
           FAIL(error, "no sealed row passes the filter and has a target; widen the filter");
}

/* The scheme may have gained its group= or time= after the seal was made. */
static void check_separation(Call *call, const Dataset *data, const Split *split)
{
    bool *trained = mem_small(data->group_count + 1, sizeof *trained);
    size_t latest = sample_row(&split->train, 0);
    for (size_t i = 0; i < split->train.size; i++) {
        const size_t row = sample_row(&split->train, i);
        trained[data->groups ? data->groups[row] : 0] = true;
        latest = data->times && data->times[row] > data->times[latest] ? row : latest;
    }
    size_t tangled = 0;
    for (size_t i = 0; i < split->test.size; i++) {
        const size_t row = sample_row(&split->test, i);
        tangled += data->groups ? trained[data->groups[row]]
                                : data->times && data->times[row] <= data->times[latest];
    }
    if (tangled > 0) {
        report_note(
            call->report,
            "the seal does not follow the scheme: %s sealed rows %s, so this score may flatter",
            number_grouped(tangled).chars,
            data->groups ? "share a group with training rows"
                         : "are no later than some training row");
    }
    free(trained);
}

static void report_final(Call *call, const Study *study, const Split *split,
                         const Evaluation *evaluation, const Evaluation *baseline)
{
    const size_t looks = count_looks(call);
    char *model = spec_text(call->state->spec);
    char *subject =
        text_format("%s on %s sealed rows", model, number_grouped(split->test.size).chars);
    report_field(call->report, "rows", value_integer(split->test.size));
    report_field(call->report, "train_rows", value_integer(split->train.size));
    report_field(call->report, "model", value_text(model));
    report_field(call->report, "looks", value_integer(looks));
    report_score_line(call, subject, evaluation);
    report_scores(call, evaluation, baseline);
    report_against_baseline(call, evaluation, baseline, study->plan);
    report_notes(call->report, &evaluation->notes);
    if (looks == 1) {
        report_line(call->report,
                    "This is the first look at the sealed rows: report these scores.");
    } else {
        report_note(call->report,
                    "this is look %zu at the sealed rows; a model chosen between looks scores too "
                    "well here",
                    looks);
    }
    check_separation(call, study->data, split);
    free(subject);
    free(model);
}

static bool score_sealed(Call *call, Dataset *data)
{
    const State *state = call->state;
    Split split;
    if (!split_at_seal(state, data, &split, call->error)) {
        return false;
    }
    SplitPlan *plan = plan_of_split(&split, 1, data, state->options.seed, call->job, call->error);
    Study study = {.data = data,
                   .plan = plan,
                   .candidates = &(Candidate){.spec = state->spec},
                   .count = 1,
                   .metrics = metrics_of_task(data->task),
                   .training = true,
                   .intervals = true,
                   .portable = true};
    Job idle = JOB_PART(call->job, 0);
    const bool ready = plan && twins_find(data, &study.twins, call->error) &&
                       call_admit(call, study_cost(&study), "final");
    Evaluation *evaluation = ready ? study_run_one(&study, call->job, call->error) : NULL;
    Evaluation *baseline = evaluation ? study_baseline(&study, &idle, call->error) : NULL;
    const bool ok = baseline != NULL;
    if (ok) {
        report_final(call, &study, &split, evaluation, baseline);
    }
    evaluation_free(baseline);
    evaluation_free(evaluation);
    free(study.twins.numbers);
    plan_free(plan);
    return ok;
}

static bool run_final(Call *call)
{
    const State *state = call->state;
    if (!state->sealed) {
        return FAIL(call->error, "no rows are sealed; run `seal 0.2` before choosing a model");
    }
    if (!call_dataset(call) || !spec_check_task(state->spec, state->target.task, call->error)) {
        return false;
    }
    Strings repeated = {0};
    State *unsealed = selection_on_table(state, state->whole);
    Dataset *data = selection_dataset(unsealed, &repeated, call->job, call->error);
    const bool ok = data && score_sealed(call, data);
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
        "them.",
    .needs_table = true,
    .evaluates = true,
    .run = run_final,
};
