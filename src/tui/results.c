/* Takes the workers' mail, and puts each report where the user will look for it. */
#include "command/inspect.h"
#include "tui/app.h"

#include <stdlib.h>

static void forget_choice(char **command)
{
    free(*command);
    *command = NULL;
}

static bool same_source(const State *a, const State *b)
{
    return a->table && b->table && a->recipe.count && b->recipe.count &&
           text_equal(a->recipe.items[0], b->recipe.items[0]);
}

/* Results about other rows are not even shown as stale: they may hold rows that are now sealed. */
static void forget_outdated(App *app, const State *before, const State *now)
{
    const bool new_table = !same_source(before, now);
    const bool new_target = new_table || before->target.column != now->target.column ||
                            before->target.task != now->target.task;
    for (Slot slot = 0; slot < SLOT_COUNT && (new_target || before->sealed != now->sealed);
         slot++) {
        live_forget(&app->live, slot);
    }
    if (new_table && now->table) {
        app->cursors[PANE_FEATURES] = app->cursors[PANE_DATA] = (Cursor){0};
        app->data_column = app->data_left = 0;
    }
    /* The first table keeps a tab that init.fsc chose. */
    if (new_table && now->table && (before->table || app->focus >= PANE_LOG)) {
        app->tab = PANE_FIT;
        app->focus = PANE_FEATURES;
        app->showing_output = false;
    }
    if (new_target) {
        forget_choice(&app->plot_command);
    }
    if (new_target || !inspect_same_kind(before, now)) {
        forget_choice(&app->curve_command);
        app->cursors[PANE_PARAMETERS] = (Cursor){.at = parameters_pane.home(app)};
        app->cursors[PANE_MODELS].at = models_pane.home(app);
    }
    if (new_table || !state_same_evaluation(before, now)) {
        app->live.halted = false;
    }
    if (new_table || !state_same_fit(before, now)) {
        forget_choice(&app->remedy);
    }
}

void results_adopt_state(App *app, const State *state)
{
    State *before = app->state;
    if (before == state) {
        return;
    }
    app->state = state_retain(state);
    free(app->uses);
    app->uses = NULL;
    if (state->table) {
        app->uses = mem_small(state->table->column_count, sizeof *app->uses);
        selection_columns(state, app->uses);
    }
    if (!before || before->options.colour != state->options.colour) {
        const char *no_colour = getenv("NO_COLOR");
        draw_set_colour(state->options.colour && !(no_colour && *no_colour));
    }
    if (!before || before->table != state->table) {
        features_arrange(app);
    }
    forget_outdated(app, before ? before : &(State){0}, state);
    state_release(before);
}

static Shown shown(const Report *report)
{
    return sole_command(report->command)->shown;
}

/* Whether the status line can say all that it has to say. */
static bool is_brief(const Report *report)
{
    size_t lines = 0;
    for (size_t i = 0; i < report->block_count; i++) {
        const Block *block = &report->blocks[i];
        lines += block->kind == BLOCK_FIELD ? 0 : block->kind == BLOCK_LINE ? 1 : 2;
    }
    return lines <= 1;
}

static void take_scores(App *app, const char *command, Report *report, State *state)
{
    Status *status = &app->status;
    const Result now = {report, state, NULL};
    if (status->asked > 0 && state_same_evaluation(state, app->state)) {
        scores_describe_change(&app->live.results[SLOT_SCORES], &now, &status->score);
        status_set_time(status, clock_seconds() - status->asked);
        status->asked = 0;
    }
    live_store(&app->live, SLOT_SCORES, command, report, state);
}

/* The work is now kept, so what a refresh refused as too long may be quick. */
static void retry_failures(App *app)
{
    for (Slot slot = 0; slot < SLOT_COUNT; slot++) {
        const Report *report = app->live.results[slot].report;
        if (report && report->error.kind != ERROR_NONE) {
            live_forget(&app->live, slot);
        }
    }
    app->live.halted = false;
    app->live.once = true;
}

static void take_evaluation(App *app, const Mail *mail)
{
    char *command = scoring_command(mail->state);
    app->status.asked = app->foreground.running.asked;
    take_scores(app, command, mail->report, mail->state);
    app->status.asked = 0;
    free(command);
    retry_failures(app);
}

static void keep_result(Result *result, const Mail *mail)
{
    result_clear(result);
    *result = (Result){report_retain(mail->report), state_retain(mail->state), NULL};
}

static void take_comparison(App *app, const Mail *mail)
{
    if (!app->comparing) {
        app->pagers[PANE_COMPARE].top = app->pagers[PANE_COMPARE].chosen = 0;
        focus_pane(app, PANE_COMPARE);
    }
    app->comparing = mail->kind == MAIL_PARTIAL;
    keep_result(&app->comparison, mail);
}

/* A result that has a tab of its own goes there, and from then on follows the settings. */
static void take_into_tab(App *app, const Mail *mail, Slot slot, PaneId tab, char **choice)
{
    if (choice) {
        free(*choice);
        *choice = mem_string(mail->report->statement);
    }
    retry_failures(app);
    live_store(&app->live, slot, choice ? *choice : mail->report->command, mail->report,
               mail->state);
    focus_pane(app, tab);
}

/* Returns whether the report is on show somewhere. */
static bool place_report(App *app, const Mail *mail, bool changed)
{
    const Report *report = mail->report;
    const Command *command = sole_command(report->command);
    const bool by_key = app->foreground.running.source == FROM_KEY;
    if (command->shown == SHOWN_AS_SCORES) {
        take_evaluation(app, mail);
        if (by_key) {
            return false;
        }
    } else if (command->shown == SHOWN_IN_STATUS || is_brief(report) ||
               (changed && command->sets)) {
        if (changed) {
            focus_leave_output(app);
        }
        return false;
    }
    app->first_output = app->outputs++ ? app->first_output : app->log.count - 1;
    if (command->shown == SHOWN_AS_COMPARISON) {
        take_comparison(app, mail);
        if (report_find_grid(report, "metrics")) {
            take_evaluation(app, mail);
        }
    } else if (command->shown == SHOWN_AS_PLOT) {
        take_into_tab(app, mail, SLOT_PLOT, PANE_FIT, &app->plot_command);
    } else if (command->shown == SHOWN_AS_CURVE) {
        take_into_tab(app, mail, SLOT_CURVE, PANE_CURVE, &app->curve_command);
    } else if (command->shown == SHOWN_AS_MODEL) {
        take_into_tab(app, mail, SLOT_MODEL, PANE_MODEL, NULL);
    } else {
        focus_output(app, app->log.count - 1);
    }
    if (app->outputs > 1) {
        focus_output(app, app->first_output);
    }
    return true;
}

/* A job that was stopped may still report what it had finished. */
static void take_failure(App *app, const Mail *mail)
{
    const Report *report = mail->report;
    if (!is_brief(report) && shown(report) == SHOWN_AS_COMPARISON) {
        take_comparison(app, mail);
    } else if (!is_brief(report)) {
        focus_output(app, app->log.count - 1);
    }
    const size_t dropped = app->dropped;
    if (report->error.kind == ERROR_CANCELLED && dropped > 0) {
        text_add(&app->status.message, "; %zu waiting command%s dropped", dropped,
                 text_plural(dropped));
    }
    if (app->foreground.running.source == FROM_STARTUP) {
        foreground_drop_startup(&app->foreground);
    }
}

/* A pane shows a plot without its notes, so the status line has those that are the plot's own. */
static void show_plot_notes(App *app, const Report *plot)
{
    const Report *scores = app->live.results[SLOT_SCORES].report;
    strings_free(&app->status.notes);
    for (size_t i = 0; i < plot->notes.count; i++) {
        const char *note = plot->notes.items[i];
        if (!scores || strings_find(&scores->notes, note) == scores->notes.count) {
            strings_add(&app->status.notes, "%s", note);
        }
    }
}

static void take_report(App *app, const Mail *mail)
{
    Report *report = mail->report;
    const Request *request = &app->foreground.running;
    ViewRequest view;
    if (view_request(report, &view)) {
        action_perform(app, &view);
        return;
    }
    const bool changed = app->ahead || mail->state != app->state;
    const bool rescored = !app->ahead && same_source(app->state, mail->state) &&
                          !state_same_evaluation(app->state, mail->state);
    if (!app->ahead) {
        results_adopt_state(app, mail->state);
    }
    log_add(app, report);
    Strings earlier =
        request->source == FROM_STARTUP ? strings_copy(&app->status.notes) : (Strings){0};
    status_show_report(&app->status, report, true);
    strings_merge(&app->status.notes, &earlier);
    strings_free(&earlier);
    if (report->error.kind != ERROR_NONE) {
        take_failure(app, mail);
        return;
    }
    if (report->action) {
        free(app->remedy);
        app->remedy = mem_string(report->action);
    }
    if (place_report(app, mail, changed)) {
        strings_free(&app->status.notes);
        text_free(&app->status.message);
        if (shown(report) == SHOWN_AS_PLOT) {
            show_plot_notes(app, report);
        }
    } else if (rescored && !app->status.score.length && app->state->options.live) {
        app->status.asked = request->asked;
    }
    if (app->status.score.length) {
        text_free(&app->status.message);
    }
}

static void take_foreground(App *app, const Mail *mail)
{
    if (mail->kind == MAIL_REPORT) {
        take_report(app, mail);
    } else if (mail->kind == MAIL_PARTIAL && mail->report->block_count == 0) {
        strings_merge(&app->status.notes, &mail->report->notes);
    } else if (mail->kind == MAIL_PARTIAL && shown(mail->report) == SHOWN_AS_COMPARISON) {
        take_comparison(app, mail);
    } else if (mail->kind == MAIL_QUESTION && !job_cancelled(&app->foreground.worker.job)) {
        free(app->question);
        app->question = mem_string(report_headline(mail->report));
        app->question_kind = QUESTION_COMMAND;
    } else if (mail->kind == MAIL_DONE) {
        app->outputs = app->dropped = 0;
        app->keyed = app->comparing = app->retracing = false;
        app->quitting |= workspace_quitting(app->workspace);
        question_job_ended(app);
    }
}

static void take_look_ahead(App *app, const Mail *mail)
{
    const Report *report = mail->report;
    results_adopt_state(app, mail->state);
    app->retracing |= mail->tag == LOOKED_PAST_JOB;
    if (report && !app->look_ahead && !app->retracing) {
        status_show_report(&app->status, report, true);
        app->status.asked = report->error.kind == ERROR_NONE ? app->live.worker.started : 0;
    }
}

static void take_live(App *app, const Mail *mail)
{
    Live *live = &app->live;
    if (mail->kind == MAIL_DONE) {
        live_finish(live);
    } else if (mail->kind == MAIL_STATE && app->ahead) {
        take_look_ahead(app, mail);
    } else if (mail->kind == MAIL_REPORT && same_source(mail->state, app->state) &&
               mail->state->sealed == app->state->sealed) {
        const Slot slot = (Slot)mail->tag;
        if (slot == SLOT_SCORES) {
            take_scores(app, live->commands[slot], mail->report, mail->state);
        } else if (!live_is_fresh(live, slot, app->state)) {
            live_store(live, slot, live->commands[slot], mail->report, mail->state);
            if (slot == SLOT_PLOT && text_equal(live->commands[slot], app->status.echo.chars)) {
                show_plot_notes(app, mail->report);
            }
        }
    }
}

static void take_survey(App *app, const Mail *mail)
{
    if (mail->kind == MAIL_DONE && app->feature_sort == SORT_ASSOCIATION &&
        !job_cancelled(&app->survey.worker.job)) {
        features_arrange(app);
    }
}

static bool take_all(App *app, Worker *worker, void (*take)(App *, const Mail *))
{
    bool any = false;
    for (Mail mail; worker_take(worker, &mail); any = true) {
        take(app, &mail);
        mail_release(&mail);
    }
    return any;
}

bool results_collect(App *app)
{
    const bool asked = take_all(app, &app->foreground.worker, take_foreground);
    const bool live = take_all(app, &app->live.worker, take_live);
    const bool survey = take_all(app, &app->survey.worker, take_survey);
    return asked || live || survey;
}
