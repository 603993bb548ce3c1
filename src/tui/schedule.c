/* Decides what the workers do next.
 *
 * The user's commands run in order, so a key that changes a setting may find a long job ahead of
 * it. The job is not lost and the key does not wait: the change is also made on a fork, and the
 * panes show and refresh that fork until the workspace catches up. The fork's history starts at
 * the job, so an undo that fails there reaches back past the job, and has to stop it. */
#include "command/inspect.h"
#include "tui/app.h"

#define BRIEF_SECONDS 0.03

bool schedule_is_brief(const App *app)
{
    const Worker *worker = &app->foreground.worker;
    return worker->busy && clock_seconds() - worker->started < BRIEF_SECONDS;
}

bool schedule_is_starting_up(const App *app)
{
    return app->foreground.worker.busy && app->foreground.running.source == FROM_STARTUP;
}

static char *curve_command(const App *app)
{
    if (app->curve_command) {
        return mem_string(app->curve_command);
    }
    return inspect_has_dial(app->state) ? mem_string("curve") : NULL;
}

/* Only what is in sight is worked out, and the scores, which the status line needs. */
static void choose_wanted(App *app)
{
    const Arrangement arrangement = layout_arrange(app);
    const Rect *areas = arrangement.panes;
    const bool has_table = app->state->table != NULL;
    const FitAreas fit = areas[PANE_FIT].width ? fit_arrange(app, areas[PANE_FIT]) : (FitAreas){0};
    const bool curve = areas[PANE_CURVE].width || fit.areas[SLOT_CURVE].width;
    Live *live = &app->live;
    live_want(live, SLOT_SCORES, has_table ? scoring_command(app->state) : NULL);
    live_want(live, SLOT_PLOT,
              fit.areas[SLOT_PLOT].width ? fit_plot_command(app, SLOT_PLOT) : NULL);
    live_want(live, SLOT_CHECK,
              fit.areas[SLOT_CHECK].width ? fit_plot_command(app, SLOT_CHECK) : NULL);
    live_want(live, SLOT_MODEL, areas[PANE_MODEL].width ? mem_string("fit") : NULL);
    live_want(live, SLOT_CURVE, curve ? curve_command(app) : NULL);
}

static void advance_foreground(App *app)
{
    Foreground *foreground = &app->foreground;
    if (foreground->worker.busy || app->quitting) {
        return;
    }
    Strings pending = foreground_pending_settings(foreground);
    if (app->ahead && pending.count == 0) {
        app->ahead = false;
        State *state = workspace_state(app->workspace);
        results_adopt_state(app, state);
        state_release(state);
    }
    app->look_ahead = pending.count > 0;
    strings_free(&pending);
    foreground_advance(foreground);
}

static void look_ahead(App *app)
{
    Strings pending = foreground_pending_settings(&app->foreground);
    if (pending.count > 0 && !app->live.worker.busy) {
        app->ahead = true;
        app->look_ahead = false;
        live_look_ahead(&app->live, app->workspace, pending);
        return;
    }
    if (pending.count > 0 && app->live.state) {
        worker_cancel(&app->live.worker);
    }
    app->look_ahead = pending.count > 0;
    strings_free(&pending);
}

bool schedule_make_way(App *app)
{
    if (!app->retracing || app_slow_worker(app) != &app->foreground.worker) {
        return false;
    }
    app->retracing = false;
    question_stop_job(app, QUESTION_RETRACE);
    return true;
}

void schedule_work(App *app)
{
    const Foreground *foreground = &app->foreground;
    Live *live = &app->live;
    advance_foreground(app);
    choose_wanted(app);
    live_cancel_outdated(live, app->state);
    if (!schedule_is_brief(app)) {
        survey_follow(&app->survey, app->state);
    }
    /* Beside a running command, whose result may change everything, only keys bring a refresh. */
    if (foreground->worker.busy && (schedule_is_brief(app) || !(app->keyed || app->look_ahead) ||
                                    sole_command(foreground->running.commands)->sets)) {
        return;
    }
    if (app->look_ahead) {
        look_ahead(app);
    } else if (!live_is_behind(live, app->state)) {
        live->once = false;
        app->status.asked = 0;
    } else if (!live->worker.busy && !live->halted && (app->state->options.live || live->once)) {
        live_refresh(live, app->ahead ? NULL : app->workspace);
    }
}
