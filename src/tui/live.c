#include "tui/live.h"

#include "tui/foreground.h"

#include <stdlib.h>

/* Results are held back this long at most, so that plots and scores change together. */
#define TOGETHER_SECONDS 0.15

void live_want(Live *live, Slot slot, char *command)
{
    free(live->wanted[slot]);
    live->wanted[slot] = command;
}

static bool same_results(Slot slot, const State *a, const State *b)
{
    if (a == b) {
        return true;
    }
    return state_metric(a) == state_metric(b) &&
           (slot == SLOT_MODEL ? state_same_fit(a, b) : state_same_evaluation(a, b));
}

bool live_is_fresh(const Live *live, Slot slot, const State *state)
{
    const Result *result = &live->results[slot];
    return result->report && text_equal(result->command, live->wanted[slot]) &&
           same_results(slot, result->state, state);
}

static bool is_behind(const Live *live, Slot slot, const State *state)
{
    return live->wanted[slot] && !live_is_fresh(live, slot, state);
}

/* SLOT_COUNT if none is. */
static Slot first_behind(const Live *live, const State *state)
{
    Slot slot = 0;
    while (slot < SLOT_COUNT && !is_behind(live, slot, state)) {
        slot++;
    }
    return slot;
}

bool live_is_behind(const Live *live, const State *state)
{
    return first_behind(live, state) < SLOT_COUNT;
}

const char *live_next_command(const Live *live, const State *state)
{
    const Slot slot = first_behind(live, state);
    return slot < SLOT_COUNT ? live->wanted[slot] : "refreshing";
}

void live_cancel_outdated(Live *live, const State *state)
{
    if (!live->worker.busy || !live->state) {
        return;
    }
    const Slot slot = first_behind(live, state);
    if (!same_results(SLOT_SCORES, live->state, state) ||
        (slot < SLOT_COUNT && !text_equal(live->commands[slot], live->wanted[slot]))) {
        worker_cancel(&live->worker);
    }
}

static Report *run_unattended(Live *live, const char *command)
{
    Report *report = NULL;
    const Host host = {.self = (void *)&report, .on_report = keep_last_report, .unattended = true};
    workspace_run(live->fork, command, NULL, &host, &live->worker.job);
    return report;
}

static void look_ahead(Worker *worker, void *self)
{
    Live *live = self;
    Report *last = NULL;
    size_t tag = 0;
    for (size_t i = 0; i < live->settings.count; i++) {
        report_release(last);
        last = run_unattended(live, live->settings.items[i]);
        if (last && last->error.kind == ERROR_FAILED &&
            sole_command(last->command)->turn == TURN_RETRACE) {
            tag = LOOKED_PAST_JOB;
        }
    }
    worker_send(worker, (Mail){MAIL_STATE, last, workspace_state(live->fork), tag});
}

static void refresh(Worker *worker, void *self)
{
    Live *live = self;
    const double started = clock_seconds();
    Mail held[SLOT_COUNT];
    size_t held_count = 0;
    for (Slot slot = 0; slot < SLOT_COUNT; slot++) {
        const bool runs = live->commands[slot] && !job_cancelled(&worker->job);
        Report *report = runs ? run_unattended(live, live->commands[slot]) : NULL;
        if (report && report->error.kind != ERROR_CANCELLED) {
            held[held_count++] = (Mail){MAIL_REPORT, report, state_retain(live->state), slot};
        } else {
            report_release(report);
        }
        if (slot >= SLOT_MODEL || clock_seconds() - started > TOGETHER_SECONDS) {
            worker_send_all(worker, held, held_count);
            held_count = 0;
        }
    }
}

static void fork_anew(Live *live, Workspace *workspace)
{
    if (live->fork) {
        workspace_free(live->fork);
    }
    live->fork = workspace ? workspace_fork(workspace) : NULL;
}

void live_look_ahead(Live *live, Workspace *workspace, Strings settings)
{
    fork_anew(live, workspace);
    live->settings = settings;
    worker_start(&live->worker, look_ahead, live);
}

void live_refresh(Live *live, Workspace *workspace)
{
    if (workspace) {
        fork_anew(live, workspace);
    }
    live->state = workspace_state(live->fork);
    for (Slot slot = 0; slot < SLOT_COUNT; slot++) {
        const bool runs = is_behind(live, slot, live->state);
        live->commands[slot] = runs ? mem_string(live->wanted[slot]) : NULL;
    }
    worker_start(&live->worker, refresh, live);
}

void live_finish(Live *live)
{
    state_release(live->state);
    strings_free(&live->settings);
    live->state = NULL;
    for (Slot slot = 0; slot < SLOT_COUNT; slot++) {
        free(live->commands[slot]);
        live->commands[slot] = NULL;
    }
}

void live_store(Live *live, Slot slot, const char *command, Report *report, const State *state)
{
    const Result result = {report_retain(report), state_retain(state), mem_string(command)};
    live_forget(live, slot);
    live->results[slot] = result;
}

void result_clear(Result *result)
{
    report_release(result->report);
    state_release(result->state);
    free(result->command);
    *result = (Result){0};
}

void live_forget(Live *live, Slot slot)
{
    result_clear(&live->results[slot]);
}

void live_free(Live *live)
{
    live_finish(live);
    fork_anew(live, NULL);
    for (Slot slot = 0; slot < SLOT_COUNT; slot++) {
        live_forget(live, slot);
        live_want(live, slot, NULL);
    }
}
