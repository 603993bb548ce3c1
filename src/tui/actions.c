/* Runs commands for the screen. `view` acts on it at once, and may run another command in turn. */
#include "base/words.h"
#include "tui/app.h"
#include "tui/terminal.h"

#include <stdlib.h>
#include <string.h>

static_assert((int)PANE_HELP == (int)VIEW_HELP, "each pane has the number of its view action");

enum { TAB_COUNT = PANE_LOG - PANE_FIT + 1 };

static void explain(App *app)
{
    const Pane *pane = panes[app_focused(app)];
    if (pane->explain && app->status.asked == 0 && !app->status.echo.length) {
        text_free(&app->status.message);
        app->status.style = STYLE_PLAIN;
        pane->explain(app, &app->status.message);
    }
}

static void go_back(App *app)
{
    if (app->focus >= PANE_START) {
        app->focus = app->covered;
    } else if (app->zoomed) {
        app->zoomed = false;
    } else if (app->showing_output) {
        focus_leave_output(app);
    } else if (app->focus == PANE_DATA && app->row_came_from_log) {
        focus_pane(app, PANE_LOG);
    } else if (app->focus != PANE_FEATURES) {
        focus_pane(app, PANE_FEATURES);
    } else {
        app->tab = PANE_FIT;
    }
}

static void next_pane(App *app, int direction)
{
    const PaneId order[] = {PANE_FEATURES, PANE_MODELS, PANE_PARAMETERS, app->tab, PANE_SCORES};
    const int count = COUNT_OF(order);
    for (int i = 0; i < count; i++) {
        if (order[i] == app->focus) {
            focus_pane(app, order[(i + direction + count) % count]);
            return;
        }
    }
    app->focus = app->covered;
}

/* The focus goes along, so that the keys that move about work in the new tab. */
static void next_tab(App *app, int direction)
{
    const int position = (int)app->tab - PANE_FIT + direction + TAB_COUNT;
    focus_pane(app, (PaneId)(PANE_FIT + position % TAB_COUNT));
    app->showing_output = false;
}

static void run_requested(App *app)
{
    char *command = app->requested;
    app->requested = NULL;
    if (command) {
        action_run_key(app, command);
    }
    free(command);
}

static void move_in_pane(App *app, ViewAction motion)
{
    const PaneId focus = app_focused(app);
    const Pane *pane = panes[focus];
    Cursor *cursor = &app->cursors[focus];
    if (motion != VIEW_LEFT && motion != VIEW_RIGHT && pane->count) {
        cursor->at = cursor_step(cursor->at, pane->count(app), cursor->height, motion);
    } else if ((motion == VIEW_LEFT || motion == VIEW_RIGHT) && pane->sideways) {
        pane->sideways(app, motion == VIEW_LEFT ? -1 : 1);
        run_requested(app);
    } else if (!pane->count) {
        pager_move(&app->pagers[focus], motion);
    }
}

bool action_search(App *app, int direction, bool again)
{
    const PaneId focus = app_focused(app);
    const Pane *pane = panes[focus];
    const char *wanted = text_chars(&app->search);
    bool found;
    if (pane->search) {
        found = pane->search(app, wanted, direction, again);
    } else if (pane->count) {
        size_t *at = &app->cursors[focus].at;
        const size_t count = pane->count(app);
        found = cursor_search(app, pane->label, count, wanted,
                              *at + count + (size_t)(again ? direction : 0), direction, at);
    } else {
        found = pager_search(&app->pagers[focus], wanted, direction, again);
    }
    status_clear(&app->status);
    if (found) {
        explain(app);
    } else {
        status_say(&app->status, STYLE_NOTE, "nothing in %s matches '%s'", pane->title, wanted);
    }
    return found;
}

static void choose(App *app)
{
    const PaneId focus = app_focused(app);
    const char *action = panes[focus]->count ? NULL : pager_action(&app->pagers[focus]);
    if (action) {
        action_run_key(app, action);
    } else if (panes[focus]->choose) {
        panes[focus]->choose(app);
        run_requested(app);
    }
}

static void act_on_column(App *app, ViewAction action)
{
    const Pane *pane = panes[app_focused(app)];
    if (!pane->column && action == VIEW_TOGGLE) {
        if (pane->count) {
            choose(app);
        } else {
            move_in_pane(app, VIEW_PAGE_DOWN);
        }
        return;
    }
    if (!pane->column) {
        status_say(&app->status, STYLE_NOTE, "that key takes a column: move to one in Features");
        return;
    }
    const size_t column = pane->column(app);
    if (action == VIEW_AGAINST) {
        fit_choose_column(app, column);
        return;
    }
    Text command = {0};
    text_add(&command, action == VIEW_TOGGLE ? "toggle " : "target ");
    words_quote(&command, app->state->table->columns[column]->name);
    action_run_key(app, command.chars);
    text_free(&command);
}

static void apply_remedy(App *app)
{
    if (app->remedy) {
        action_run_key(app, app->remedy);
    } else {
        status_say(&app->status, STYLE_NOTE,
                   "no remedy is on offer; D offers one if it finds a gain");
    }
}

/* Returns false for an action of another kind. */
static bool move_focus(App *app, const ViewRequest *request)
{
    switch (request->action) {
    case VIEW_HELP:
        focus_pane(app, app->focus == PANE_HELP ? app->covered : PANE_HELP);
        return true;
    case VIEW_ROW:
        app->wanted_row = request->row + 1;
        app->row_came_from_log = app->tab == PANE_LOG;
        focus_pane(app, PANE_DATA);
        return true;
    case VIEW_NEXT_PANE:
    case VIEW_PREVIOUS_PANE:
        next_pane(app, request->action == VIEW_NEXT_PANE ? 1 : -1);
        return true;
    case VIEW_NEXT_TAB:
    case VIEW_PREVIOUS_TAB:
        next_tab(app, request->action == VIEW_NEXT_TAB ? 1 : -1);
        return true;
    case VIEW_BACK:
        go_back(app);
        return true;
    default:
        if (request->action < VIEW_HELP) {
            focus_pane(app, (PaneId)request->action);
        }
        return request->action < VIEW_HELP;
    }
}

void action_perform(App *app, const ViewRequest *request)
{
    const ViewAction action = request->action;
    if (action >= VIEW_UP && action <= VIEW_LAST) {
        move_in_pane(app, action);
        explain(app);
        return;
    }
    if (move_focus(app, request)) {
        if (action != VIEW_ROW) {
            explain(app);
        }
        return;
    }
    switch (action) {
    case VIEW_NEXT_PLOT:
    case VIEW_PREVIOUS_PLOT:
        fit_choose_kind(app, action == VIEW_NEXT_PLOT ? 1 : -1);
        break;
    case VIEW_SEARCH:
        text_free(&app->search);
        app->mode = MODE_SEARCH;
        break;
    case VIEW_NEXT_MATCH:
    case VIEW_PREVIOUS_MATCH:
        action_search(app, action == VIEW_NEXT_MATCH ? 1 : -1, true);
        break;
    case VIEW_CHOOSE:
        choose(app);
        break;
    case VIEW_TOGGLE:
    case VIEW_TARGET:
    case VIEW_AGAINST:
        act_on_column(app, action);
        break;
    case VIEW_SORT:
        features_sort_next(app);
        break;
    case VIEW_APPLY:
        apply_remedy(app);
        break;
    case VIEW_GLYPHS:
        action_run_key(app, app->state->options.braille ? "option glyphs=ascii"
                                                        : "option glyphs=braille");
        break;
    case VIEW_ZOOM:
        app->zoomed = !app->zoomed;
        break;
    case VIEW_PROMPT:
        app->mode = MODE_PROMPT;
        break;
    default:
        terminal_fit_size();
        break;
    }
}

static void perform_view(App *app, const Report *report, const ViewRequest *request)
{
    /* The score that a change is about to bring matters more than an echo of a movement. */
    if (app->status.asked == 0) {
        status_clear(&app->status);
        text_add(&app->status.aside, "%s", report->statement);
    }
    action_perform(app, request);
}

static bool show_at_once(void *self, Report *report, Error *error)
{
    (void)error;
    App *app = self;
    ViewRequest request;
    if (view_request(report, &request)) {
        perform_view(app, report, &request);
        return true;
    }
    status_show_report(&app->status, report, false);
    if (report->error.kind == ERROR_NONE) {
        text_free(&app->status.message);
        log_add(app, report);
        focus_output(app, app->log.count - 1);
    }
    return true;
}

static void run_at_once(App *app, const char *command)
{
    Workspace *scratch = workspace_fork(app->workspace);
    Job job = {0};
    workspace_run(scratch, command, NULL, &(Host){.self = app, .on_report = show_at_once}, &job);
    workspace_free(scratch);
}

static bool long_job_runs(const App *app)
{
    return app_slow_worker(app) == &app->foreground.worker;
}

/* The panes draw on a fork, so the workspace has to be told what `export plot` would mean. Behind
 * another command, that command's plot is meant. */
static Report *plot_on_show(const App *app)
{
    Report *report = app->tab == PANE_FIT       ? app->live.results[SLOT_PLOT].report
                     : app->tab == PANE_CURVE   ? app->live.results[SLOT_CURVE].report
                     : app->tab == PANE_COMPARE ? app->comparison.report
                                                : NULL;
    const bool alone = !app->foreground.worker.busy && app->foreground.waiting_count == 0;
    return alone && report && report_find_plot(report) ? report : NULL;
}

/* A command that has to wait says so, or it would seem to have been ignored. */
static void submit(App *app, const char *command, Source source)
{
    const bool shown_ahead = source == FROM_KEY && sole_command(command)->sets;
    foreground_submit(&app->foreground, command, source, plot_on_show(app));
    app->look_ahead |= shown_ahead;
    status_clear(&app->status);
    text_add(&app->status.echo, "%s", command);
    if (!shown_ahead && long_job_runs(app)) {
        text_add(&app->status.aside, "waits its turn");
    }
}

/* The key of the scheme that is set runs it as it is. */
static char *scheme_for_key(const App *app, const char *command)
{
    const State *state = app->state;
    return state->table && text_equal(command, scheme_name(state->scheme.kind))
               ? scoring_command(state)
               : mem_string(command);
}

void action_run_key(App *app, const char *command)
{
    const Turn turn = sole_command(command)->turn;
    if (turn == TURN_AT_ONCE) {
        run_at_once(app, command);
    } else if (turn == TURN_QUIT) {
        question_stop_job(app, QUESTION_QUIT);
    } else {
        char *full = scheme_for_key(app, command);
        submit(app, full, FROM_KEY);
        free(full);
    }
}

void action_run_line(App *app, const char *line)
{
    const Turn turn = long_job_runs(app) ? sole_command(line)->turn : TURN_WAIT;
    if (turn == TURN_AT_ONCE) {
        run_at_once(app, line);
    } else if (turn == TURN_QUIT) {
        question_ask_to_stop(app, QUESTION_QUIT);
    } else if (line[strspn(line, " \t")] != '\0') {
        submit(app, line, FROM_PROMPT);
    }
    if (app->mode == MODE_VALUE) {
        app->mode = MODE_PANES;
    }
}
