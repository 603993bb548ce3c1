/* runs and use: the evaluations so far, and the way back to each. */
#include "command/recovery/rebuild.h"
#include "command/recovery/replay.h"
#include "command/resampling/scores.h"
#include "command/sealing.h"
#include "command/selection.h"

#include <stdlib.h>

/* A report that names its own model, target and so on may have had them from a model file. */
static Value field_or(const Run *run, const char *key, Value otherwise)
{
    const Value *field = report_find_field(run->report, key);
    return field && !value_is_null(field) ? *field : otherwise;
}

static Value score_of(const Run *run, Value metric, const char *key)
{
    const Grid *grid = report_find_grid(run->report, "metrics");
    const Value *cell = grid ? grid_find_cell(grid, metric.text, key) : NULL;
    return cell ? *cell : value_null();
}

static void add_run(Grid *grid, const Run *run, size_t number, bool several_targets)
{
    const State *state = run->state;
    const bool has_target = state->table && state->target.column != NO_COLUMN;
    const Value command = value_text(run->report->command);
    const Value target =
        field_or(run, "target",
                 value_text(has_target ? state->table->columns[state->target.column]->name : NULL));
    const Value features = field_or(
        run, "features", has_target ? value_integer(selection_feature_count(state)) : value_null());
    const Value metric = field_or(run, "metric", value_text(state_metric(state)->name));
    char *model = spec_text(state->spec);
    grid_add_row(grid, (Value[]){value_integer(number), command, field_or(run, "scheme", command),
                                 target, several_targets ? target : value_null(),
                                 field_or(run, "model", value_text(model)), features,
                                 field_or(run, "rows", value_null()), metric,
                                 score_of(run, metric, "train"), score_of(run, metric, "test"),
                                 score_of(run, metric, "expect"), score_of(run, metric, "novel")});
    strings_add(&grid->actions, "use %zu", number);
    free(model);
}

static bool run_runs(Call *call)
{
    static const GridColumn columns[] = {
        {.key = "run", .title = "run"},
        {.key = "command"},
        {.key = "scheme", .title = "by", .drop_order = 2},
        {.key = "target"},
        {.title = "target", .drop_order = 1},
        {.key = "model", .title = "model"},
        {.key = "features", .title = "features", .drop_order = 3},
        {.key = "rows", .title = "rows", .drop_order = 6},
        {.key = "metric", .title = "metric"},
        {.key = "train", .title = "train", .drop_order = 4},
        {.key = "test", .title = "test", .drop_order = 5},
        {.key = "expect", .title = "expect"},
        {.key = "novel"},
    };
    const size_t count = workspace_run_count(call->workspace);
    if (count == 0) {
        report_line(call->report, "No runs yet; `kfold` makes one");
    } else {
        report_line(call->report, "%zu run%s; `use N` brings back the settings of run N", count,
                    text_plural(count));
    }
    bool several_targets = false;
    for (size_t i = 1; i < count; i++) {
        const State *first = workspace_run_at(call->workspace, 0)->state;
        const State *state = workspace_run_at(call->workspace, i)->state;
        several_targets = several_targets || !replay_same_source(first, state) ||
                          first->target.column != state->target.column;
    }
    Grid *grid = report_grid(call->report, "runs", GRID_RECORDS, columns, COUNT_OF(columns));
    for (size_t i = 0; i < count; i++) {
        add_run(grid, workspace_run_at(call->workspace, i), i + 1, several_targets);
    }
    return true;
}

static bool only_adds_columns(const Table *table, const Table *old)
{
    bool same = table->column_count >= old->column_count;
    for (size_t c = 0; same && c < old->column_count; c++) {
        same = table->columns[c] == old->columns[c];
    }
    return same;
}

/* A script or journal could not make the seal again from a column that is gone, or from times of
 * another type. */
static bool check_seal_columns(const State *then, const State *now, Error *error)
{
    Words words = {0};
    bool ok = !now->sealed || words_split(sealing_step(now), &words, error);
    for (const Word *word = words.items; ok && word < words.items + words.count; word++) {
        size_t index = 0;
        if ((text_equal(word->name, "group") || text_equal(word->name, "time")) &&
            table_find(now->whole, word->text, &index, &(Error){0})) {
            const Column *column = now->whole->columns[index];
            const Column *old =
                index < then->whole->column_count ? then->whole->columns[index] : NULL;
            ok = (old && text_equal(old->formula, column->formula) &&
                  (text_equal(word->name, "group") || old->type == column->type)) ||
                 FAIL(error,
                      "the seal goes by '%s', which has changed since that run; set its model and "
                      "features by hand, or run `seal off` first",
                      column->name);
        }
    }
    words_free(&words);
    return ok;
}

/* Columns that were derived since are kept, unselected; and so is the seal. */
static bool restore_table(Call *call, const State *then, const State *now)
{
    State *state = call_edit(call);
    const bool grown = now->table && only_adds_columns(now->whole, then->whole);
    if (!grown) {
        state_take_tables(state, table_retain(then->whole), table_retain(then->table));
        strings_free(&state->recipe);
        state->recipe = strings_copy(&then->recipe);
        column_release(state->sealed);
        state->sealed = column_retain(then->sealed);
    }
    for (size_t c = 0; c < state->table->column_count; c++) {
        state->picks[c] = c < then->table->column_count ? then->picks[c] : PICK_OFF;
    }
    return state->sealed == now->sealed || !replay_same_source(then, now) ||
           (check_seal_columns(then, now, call->error) &&
            sealing_set(state, now->sealed, sealing_step(now), call->job, call->error));
}

static bool restore_settings(Call *call, const State *then)
{
    const State *now = call->state;
    State *state = call_edit(call);
    column_release(state->filter);
    state->filter = column_retain(then->filter);
    free(state->target.positive);
    state->target = then->target;
    state->target.positive = then->target.positive ? mem_string(then->target.positive) : NULL;
    spec_free(state->spec);
    state->spec = spec_copy(then->spec);
    state->scheme = then->scheme;
    state->structure = then->structure;
    state->structure_chosen = then->structure_chosen;
    state->seal_structure =
        replay_same_source(then, now) ? now->seal_structure : then->seal_structure;
    state->options.metric = then->options.metric;
    state->options.seed = then->options.seed;
    if (!restore_table(call, then, now)) {
        return false;
    }
    selection_detect(state, &call->report->notes);
    selection_weigh_classes(state);
    return true;
}

static bool run_use(Call *call)
{
    const size_t count = workspace_run_count(call->workspace);
    const ParamSpec number_word = {
        .name = "the run's number", .kind = PARAM_INTEGER, .low = 1, .high = (double)count};
    double number = 0;
    if (count == 0) {
        return FAIL(call->error, "there are no runs yet; `kfold` makes one");
    }
    if (!call_number(call, 0, &number_word, &number)) {
        return false;
    }
    const size_t index = (size_t)number - 1;

    const Run *run = workspace_run_at(call->workspace, index);
    if (!run->state->table || field_or(run, "model_file", value_null()).kind == VALUE_TEXT) {
        return FAIL(call->error,
                    "run %zu used a saved model, so it has no settings; `runs` lists the others",
                    index + 1);
    }
    State *then = rebuild_state(run->state, call->state, call->job, call->error);
    if (!then) {
        error_prefix(call->error,
                     "the table of run %zu was let go to save memory, and cannot be made again: ",
                     index + 1);
        return false;
    }
    const bool restored = restore_settings(call, then);
    const State *state = call->state;
    const bool same_seal = state->sealed == then->sealed;
    state_release(then);
    if (!restored) {
        return false;
    }
    Text settings = {0};
    spec_format(state->spec, &settings);
    char *scheme = scheme_text(&state->scheme, state);
    text_add(&settings, ", %s", scheme);
    free(scheme);
    report_field(call->report, "run", value_integer(index + 1));
    report_line(call->report, "Back to run %zu: %s", index + 1, settings.chars);
    text_free(&settings);
    if (!same_seal) {
        report_note(call->report,
                    "the seal stays as it is now, so scores will differ from that run's");
    }
    return true;
}

const Command runs_command = {
    .name = "runs",
    .summary = "list every evaluation so far",
    .details = "Each with the model that was then current, and its score if it scored just that "
               "one. Settings that did best among several owe some of that to luck, which `expect` "
               "allows for when they are scored again.",
    .run = run_runs,
};

const Command use_command = {
    .name = "use",
    .usage = "N",
    .summary = "go back to the settings of run N",
    .details = "Brings back that run's table, filter, target, features, model, scheme, structure, "
               "metric and "
               "seed. The seal stays as it is now, and columns derived since stay, unselected. "
               "Older runs on large tables do not hold on to them, so the file may be read again, "
               "and must not have changed.",
    .least_words = 1,
    .most_words = 1,
    .run = run_use,
};
