#include "command/recovery/rebuild.h"

#include "command/outline.h"
#include "command/recovery/replay.h"
#include "command/workspace.h"
#include "data/expr.h"

static bool keep_error(void *self, Report *report, Error *error)
{
    (void)error;
    *(Error *)self = report->error;
    return true;
}

/* In a workspace of its own, so that the history gains no steps. */
static State *run_recipe(const State *then, Job *job, Error *error)
{
    Strings lines = {0};
    replay_recipe(then, 0, &lines);
    Workspace *scratch = workspace_new(NULL);
    const Host host = {.self = error, .on_report = keep_error, .discard_files = true};
    State *state = NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < lines.count; i++) {
        ok = workspace_run(scratch, lines.items[i], NULL, &host, job) == ERROR_NONE;
        state_release(state);
        state = workspace_state(scratch);
        ok = ok && (state->table->checksum == then->table->checksum ||
                    FAIL(error, "%s has changed since; `load` it, and set the rest by hand",
                         then->table->name));
    }
    workspace_free(scratch);
    strings_free(&lines);
    if (!ok) {
        state_release(state);
    }
    return ok ? state : NULL;
}

static bool rebuild_tables(State *state, const State *now, Job *job, Error *error)
{
    if (!table_is_outline(state->whole) && !table_is_outline(state->table) &&
        !column_is_outline(state->sealed)) {
        return true;
    }
    const bool at_hand = replay_leads_to(state, now) && replay_leads_to(now, state);
    State *source = at_hand ? state_retain(now) : run_recipe(state, job, error);
    if (!source) {
        return false;
    }
    Table *whole = table_is_outline(state->whole) ? source->whole : state->whole;
    state_take_tables(state, table_retain(whole), table_retain(source->table));
    column_release(state->sealed);
    state->sealed = column_retain(source->sealed);
    state_release(source);
    return true;
}

State *rebuild_state(const State *then, const State *now, Job *job, Error *error)
{
    State *state = state_copy(then);
    bool ok = rebuild_tables(state, now, job, error);
    if (ok && column_is_outline(state->filter)) {
        column_release(state->filter);
        state->filter =
            expr_condition(state->whole, then->filter->name, then->filter->formula, job, error);
        ok = state->filter != NULL;
    }
    if (!ok) {
        state_release(state);
    }
    return ok ? state : NULL;
}
