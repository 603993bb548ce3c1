#include "base/tasks.h"
#include "command/internal.h"
#include "command/searches.h"

#include <stdlib.h>
#include <string.h>

enum { UNDO_LIMIT = 1000 };

static Workspace *workspace_at(Runner *runner, State *state)
{
    Workspace *workspace = mem_small(1, sizeof *workspace);
    workspace->runner = runner;
    workspace->root = workspace;
    workspace->state = state;
    pthread_mutex_init(&workspace->lock, NULL);
    return workspace;
}

Workspace *workspace_new(Runner *runner)
{
    Workspace *workspace = workspace_at(runner, state_new());
    workspace->searches = searches_new();
    return workspace;
}

Workspace *workspace_fork(Workspace *parent)
{
    Workspace *fork = workspace_at(parent->runner, workspace_state(parent));
    fork->root = parent->root;
    return fork;
}

static void forget_oldest(Changes *changes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        state_release(changes->items[i].state);
        free(changes->items[i].statement);
    }
    changes->count -= count;
    if (changes->count > 0) {
        memmove(changes->items, changes->items + count, changes->count * sizeof *changes->items);
    } else {
        free(changes->items);
        changes->items = NULL;
    }
}

void workspace_free(Workspace *workspace)
{
    if (!workspace) {
        return;
    }
    if (workspace->searches) {
        searches_free(workspace->searches);
    }
    memos_release(&workspace->memos);
    forget_oldest(&workspace->undo, workspace->undo.count);
    forget_oldest(&workspace->redo, workspace->redo.count);
    for (size_t i = 0; i < workspace->run_count; i++) {
        state_release(workspace->runs[i].state);
        state_release(workspace->runs[i].before);
        report_release(workspace->runs[i].report);
    }
    free(workspace->runs);
    for (size_t i = 0; i < workspace->input_count; i++) {
        free(workspace->inputs[i].path);
    }
    free(workspace->inputs);
    report_release(workspace->last_table);
    report_release(workspace->last_plot);
    strings_free(&workspace->variables.names);
    strings_free(&workspace->variables.values);
    state_release(workspace->state);
    pthread_mutex_destroy(&workspace->lock);
    free(workspace);
}

void workspace_define(Workspace *workspace, const char *name, const char *value)
{
    Variables *variables = &workspace->variables;
    const size_t index = strings_find(&variables->names, name);
    if (index < variables->names.count) {
        free(variables->values.items[index]);
        variables->values.items[index] = mem_string(value);
    } else {
        strings_add(&variables->names, "%s", name);
        strings_add(&variables->values, "%s", value);
    }
}

State *workspace_state(Workspace *workspace)
{
    pthread_mutex_lock(&workspace->lock);
    State *state = state_retain(workspace->state);
    pthread_mutex_unlock(&workspace->lock);
    return state;
}

/* Takes over the change, and files the state that it replaces under the same statement. */
static void apply(Workspace *workspace, Change change, Changes *history)
{
    pthread_mutex_lock(&workspace->lock);
    State *old = workspace->state;
    workspace->state = change.state;
    pthread_mutex_unlock(&workspace->lock);
    if (workspace->runner && old->options.threads != change.state->options.threads) {
        runner_set_threads(workspace->runner, change.state->options.threads);
    }
    workspace->retained_bytes += retention_bytes_replaced(old, change.state);
    *(Change *)PUSH(history->items, history->count) = (Change){old, change.statement};
}

static const char *travel(Workspace *workspace, Changes *from, Changes *to)
{
    if (from->count == 0) {
        return NULL;
    }
    const Change change = from->items[--from->count];
    apply(workspace, change, to);
    return change.statement;
}

const char *workspace_undo(Workspace *workspace)
{
    return travel(workspace, &workspace->undo, &workspace->redo);
}

const char *workspace_redo(Workspace *workspace)
{
    return travel(workspace, &workspace->redo, &workspace->undo);
}

static void keep_latest(Report **latest, Report *report)
{
    report_release(*latest);
    *latest = report_retain(report);
}

static void keep_results(Workspace *workspace, Report *report)
{
    if (report_find_grid(report, NULL)) {
        keep_latest(&workspace->last_table, report);
    }
    if (report_find_plot(report)) {
        keep_latest(&workspace->last_plot, report);
    }
}

static void add_run(Workspace *workspace, const State *before, Report *report)
{
    *(Run *)PUSH(workspace->runs, workspace->run_count) =
        (Run){state_retain(workspace->state), state_retain(before), report_retain(report)};
}

void workspace_restore_run(Workspace *workspace, const State *before, Report *report)
{
    add_run(workspace, before, report);
    keep_results(workspace, report);
}

static void take_effect(Workspace *workspace, const Call *call, const State *before)
{
    Report *report = call->report;
    const State *draft = call->hidden->draft;
    if (draft && !state_equal(draft, workspace->state)) {
        forget_oldest(&workspace->redo, workspace->redo.count);
        forget_oldest(&workspace->undo, workspace->undo.count == UNDO_LIMIT);
        apply(workspace, (Change){state_retain(draft), mem_string(report->statement)},
              &workspace->undo);
        forget_oldest(&workspace->undo, retention_trim(workspace));
    }
    if (call->command->evaluates) {
        add_run(workspace, before, report);
    }
    keep_results(workspace, report);
    if (workspace->observer) {
        workspace->observer(workspace->observer_self, workspace, report);
    }
}

/* Where a statement came from, for its error. */
typedef struct {
    const char *origin;
    size_t line;
} Place;

static ErrorKind run_statement(Workspace *workspace, const char *typed, Place place,
                               const Host *host, Job *job)
{
    const double start = clock_seconds();
    Error error = {0};
    char *statement = script_expand(typed, &workspace->variables, &error);
    char *name = mem_substring(typed, strcspn(typed, " \t"));
    Report *report = report_new(name, statement ? statement : typed);
    free(name);

    State *before = state_retain(workspace->state);
    struct CallPrivate hidden = {.host = host};
    Call call = {.state = before,
                 .report = report,
                 .job = job,
                 .error = &error,
                 .workspace = workspace,
                 .hidden = &hidden};
    const bool ok = statement && call_execute(&call, statement) && report_complete(report, &error);
    report->seconds = clock_seconds() - start;
    job_finish(job);
    if (ok) {
        take_effect(workspace, &call, before);
    } else {
        if (place.origin) {
            error_prefix(&error, "%s:%zu: ", place.origin, place.line);
        }
        report->error = error;
    }
    call_finish(&call);
    state_release(before);
    free(statement);

    ErrorKind outcome = report->error.kind;
    if (host->on_report && !hidden.reported && !host->on_report(host->self, report, &error)) {
        outcome = outcome == ERROR_NONE ? ERROR_FAILED : outcome;
    }
    report_release(report);
    return outcome;
}

static bool target_is_next(ScriptCursor cursor)
{
    char *next = script_next(&cursor);
    const bool found = next && text_starts_with(next, "target ");
    free(next);
    return found;
}

ErrorKind workspace_run(Workspace *workspace, const char *commands, const char *origin,
                        const Host *host, Job *job)
{
    ScriptCursor cursor = {.at = commands};
    ErrorKind outcome = ERROR_NONE;
    workspace->depth++;
    for (char *statement; outcome == ERROR_NONE && !workspace_quitting(workspace) &&
                          (statement = script_next(&cursor));) {
        Host own = *host;
        own.target_follows = target_is_next(cursor);
        outcome = run_statement(workspace, statement, (Place){origin, cursor.line}, &own, job);
        free(statement);
    }
    workspace->depth--;
    return outcome;
}

void workspace_quit(Workspace *workspace)
{
    atomic_store(&workspace->quitting, true);
}

bool workspace_quitting(const Workspace *workspace)
{
    return atomic_load(&workspace->quitting);
}

void workspace_observe(Workspace *workspace, WorkspaceObserver *observer, void *self)
{
    workspace->observer = observer;
    workspace->observer_self = self;
}

void *workspace_observer(const Workspace *workspace)
{
    return workspace->observer_self;
}

void workspace_inherit(Workspace *workspace, InheritedRuns inherited)
{
    workspace->inherited = inherited;
}

InheritedRuns workspace_inherited(const Workspace *workspace, const State *state)
{
    const bool same = workspace->inherited.checksum == state->table->checksum;
    return same ? workspace->inherited : (InheritedRuns){0};
}

size_t workspace_run_count(const Workspace *workspace)
{
    return workspace->run_count;
}

const Run *workspace_run_at(const Workspace *workspace, size_t index)
{
    return &workspace->runs[index];
}

const Report *workspace_last_table(const Workspace *workspace)
{
    return workspace->last_table;
}

void workspace_set_last_plot(Workspace *workspace, Report *report)
{
    keep_latest(&workspace->last_plot, report);
}

const Report *workspace_last_plot(const Workspace *workspace)
{
    return workspace->last_plot;
}

bool call_run_commands(Call *call, const char *commands, const char *origin)
{
    if (call->workspace->depth > NESTING_LIMIT) {
        return FAIL(call->error, "command files nest more than %d deep; does one source itself?",
                    NESTING_LIMIT);
    }
    call->error->kind =
        workspace_run(call->workspace, commands, origin, call->hidden->host, call->job);
    call->hidden->reported = call->error->kind != ERROR_NONE;
    return !call->hidden->reported;
}
