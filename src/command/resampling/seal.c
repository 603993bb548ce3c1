#include "command/recovery/replay.h"
#include "command/resampling/options.h"
#include "command/resampling/scores.h"
#include "command/sealing.h"
#include "command/selection.h"
#include "data/distinct.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The seal deals groups in the order in which they first come, so that a column's type, which
 * decides how its levels sort, plays no part. */
static bool number_as_they_come(Dataset *rows, Error *error)
{
    uint64_t *keys = ARENA_ARRAY(&rows->arena, uint64_t, rows->rows);
    int32_t *groups = ARENA_ARRAY(&rows->arena, int32_t, rows->rows);
    for (size_t row = 0; keys && row < rows->rows; row++) {
        keys[row] = (uint64_t)rows->groups[row];
    }
    rows->groups = groups;
    return arena_ok(&rows->arena, error) &&
           distinct_keys(keys, rows->rows, SIZE_MAX, groups, &rows->group_count, error);
}

/* It looks at no target and no filter, so that the rows stay the same whatever those become. */
static Column *choose_rows(const Table *table, const Scheme *scheme, Structure structure, Job *job,
                           Error *error)
{
    Dataset rows = {.rows = table->rows};
    Split split;
    structure.gap = 0;
    SplitPlan *plan = structure_apply(&structure, table, NO_COLUMN, &(Sample){.size = table->rows},
                                      &rows, error) &&
                              (!rows.groups || number_as_they_come(&rows, error))
                          ? plan_new(scheme, &rows, scheme->seed, job, error)
                          : NULL;
    Column *sealed = plan && plan_split(plan, 0, &rows.arena, &split, error)
                         ? column_new("sealed", COLUMN_NUMBER, table->rows, error)
                         : NULL;
    for (size_t row = 0, next = 0; sealed && row < table->rows; row++) {
        const bool chosen = next < split.test.size && sample_row(&split.test, next) == row;
        sealed->values[row] = chosen;
        next += chosen;
    }
    plan_free(plan);
    arena_free(&rows.arena);
    if (sealed && !column_finish(sealed, error)) {
        column_release(sealed);
        return NULL;
    }
    return sealed;
}

/* All that decides the rows is written out, so that the recipe's step gives them again. */
static bool read_seal(Call *call, Scheme *scheme)
{
    const State *state = call->state;
    if (!scheme_read(call, SCHEME_HOLDOUT, call->words.count ? call->words.items[0].text : "0.2",
                     scheme)) {
        return false;
    }
    scheme->seed = scheme->has_seed ? scheme->seed : state->options.seed;
    scheme->has_seed = true;
    State *draft = call_edit(call);
    draft->seal_structure = draft->structure;
    if (!structure_read(call, &draft->seal_structure)) {
        return false;
    }
    /* The column may be the target only until `target` names another. */
    draft->structure = draft->seal_structure;
    draft->structure_chosen = (draft->structure_chosen || structure_is_given(call)) &&
                              structure_column(&draft->structure) != draft->target.column;
    return true;
}

static void report_seal(Call *call)
{
    const State *state = call->state;
    size_t sealed = 0;
    for (size_t row = 0; row < state->table->rows; row++) {
        sealed += selection_is_sealed(state, row);
    }
    report_field(call->report, "rows", value_integer(state->table->rows - sealed));
    report_field(call->report, "sealed", value_integer(sealed));
    report_line(call->report, "Sealed %s of %s rows%s; only `final` will see them",
                number_grouped(sealed).chars, number_grouped(state->table->rows).chars,
                state->seal_structure.kind == STRUCTURE_TIME         ? ", the latest"
                : state->seal_structure.kind == STRUCTURE_GROUP      ? ", in whole groups"
                : state->seal_structure.kind == STRUCTURE_DUPLICATES ? ", each with its copies"
                                                                     : "");
    size_t earlier = workspace_inherited(call->workspace, state).runs;
    for (size_t i = 0; i < workspace_run_count(call->workspace); i++) {
        earlier += replay_same_source(workspace_run_at(call->workspace, i)->state, state);
    }
    if (earlier > 0) {
        report_note(call->report,
                    "%zu earlier run%s may have seen these rows, so `final` may be optimistic "
                    "about choices made there",
                    earlier, text_plural(earlier));
    }
}

static bool run_seal(Call *call)
{
    if (call->words.count > 0 && strcasecmp(call->words.items[0].text, "off") == 0) {
        if (!call->state->sealed) {
            return FAIL(call->error, "no rows are sealed; `seal 0.2` sets some aside");
        }
        report_line(call->report, "The sealed rows are back in use");
        return sealing_set(call_edit(call), NULL, NULL, call->job, call->error);
    }
    if (call->state->sealed) {
        return FAIL(call->error, "some rows are sealed already; `final` scores on them, and `seal "
                                 "off` brings them back");
    }
    Scheme scheme;
    Column *sealed = read_seal(call, &scheme)
                         ? choose_rows(call->state->table, &scheme, call->state->structure,
                                       call->job, call->error)
                         : NULL;
    if (!sealed) {
        return false;
    }
    char *holdout = scheme_text(&scheme, call->state);
    char *step = text_format("seal%s", holdout + strlen(scheme_name(scheme.kind)));
    const bool ok = sealing_set(call_edit(call), sealed, step, call->job, call->error);
    if (ok) {
        report_seal(call);
    }
    column_release(sealed);
    free(step);
    free(holdout);
    return ok;
}

const Command seal_command = {
    .name = "seal",
    .usage = "[FRACTION|off]",
    .summary = "set rows aside that only `final` will see",
    .details =
        "Every choice made by looking at scores makes them a little optimistic. So seal "
        "some rows first, 0.2 of the table unless given: no plot, profile or fit sees them "
        "until `final`. They follow the structure: random rows, whole groups, or the latest. They "
        "stay the same whatever the target and filter, and so does an `auto` structure. `seal off` "
        "brings them back, as for a last fit to all rows.\n\n"
        "What `load` has said of the whole file stands, as `final` must read the sealed rows as it "
        "does the rest: each column's type, and whether its numbers are constant, an identifier or "
        "two classes.\n\n"
        "  seal 0.2; compare; tune; final",
    .options = PARAM_SPECS(&seed_option, STRUCTURE_OPTIONS),
    .most_words = 1,
    .needs_table = true,
    .run = run_seal,
};
