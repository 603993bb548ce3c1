/* What the `view` command does to the screen. */
#include "base/words.h"
#include "tui/app.h"
#include "tui/terminal.h"

static_assert((int)PANE_HELP == (int)VIEW_HELP, "each pane has the number of its view action");

enum { TAB_COUNT = PANE_LOG - PANE_FIT + 1 };

PaneId action_focused(const App *app)
{
    const bool needs_table = app->focus != PANE_LOG && app->focus != PANE_HELP;
    return needs_table && !app->state->table ? PANE_START : app->focus;
}

void action_focus(App *app, PaneId pane)
{
    if (pane >= PANE_START && app->focus < PANE_START) {
        app->covered = app->focus;
    }
    if (pane == PANE_START) {
        start_list(app);
    } else if (pane == PANE_HELP) {
        pager_free(&app->pagers[pane]); /* the bindings may have changed */
    }
    if (pane != app->focus && panes[app->focus]->home) {
        app->cursors[app->focus].at = panes[app->focus]->home(app);
    }
    if (pane_is_tab(pane)) {
        app->showing_output &= pane == PANE_LOG;
        app->row_came_from_log &= pane == PANE_DATA;
        app->live.halted &= pane == app->tab || pane == PANE_LOG || pane == PANE_COMPARE;
        app->tab = pane;
    }
    app->focus = pane;
}

void action_show_output(App *app, size_t log_entry)
{
    if (app->tab != PANE_LOG) {
        app->former_tab = app->tab;
        app->former_focus = app->focus >= PANE_START ? app->covered : app->focus;
        app->showing_output = true;
    }
    app->log.opening = log_entry + 1;
    app->log.at_top = true;
    action_focus(app, PANE_LOG);
}

void action_leave_output(App *app)
{
    if (app->showing_output) {
        app->showing_output = false;
        app->tab = app->former_tab;
        app->focus = app->focus == PANE_LOG ? app->former_focus : app->focus;
    }
}

static void explain(App *app)
{
    const Pane *pane = panes[action_focused(app)];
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
        action_leave_output(app);
    } else if (app->focus == PANE_DATA && app->row_came_from_log) {
        action_focus(app, PANE_LOG);
    } else if (app->focus != PANE_FEATURES) {
        action_focus(app, PANE_FEATURES);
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
            action_focus(app, order[(i + direction + count) % count]);
            return;
        }
    }
    app->focus = app->covered;
}

/* The focus goes along, so that the keys that move about work in the new tab. */
static void next_tab(App *app, int direction)
{
    const int position = (int)app->tab - PANE_FIT + direction + TAB_COUNT;
    action_focus(app, (PaneId)(PANE_FIT + position % TAB_COUNT));
    app->showing_output = false;
}

static void move_in_pane(App *app, ViewAction motion)
{
    const PaneId focus = action_focused(app);
    const Pane *pane = panes[focus];
    Cursor *cursor = &app->cursors[focus];
    if (motion != VIEW_LEFT && motion != VIEW_RIGHT && pane->count) {
        cursor->at = cursor_step(cursor->at, pane->count(app), cursor->height, motion);
    } else if ((motion == VIEW_LEFT || motion == VIEW_RIGHT) && pane->sideways) {
        pane->sideways(app, motion == VIEW_LEFT ? -1 : 1);
    } else if (!pane->count) {
        pager_move(&app->pagers[focus], motion);
    }
}

bool action_search(App *app, int direction, bool again)
{
    const PaneId focus = action_focused(app);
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
    const PaneId focus = action_focused(app);
    const char *action = panes[focus]->count ? NULL : pager_action(&app->pagers[focus]);
    if (action) {
        dispatch_command(app, action);
    } else if (panes[focus]->choose) {
        panes[focus]->choose(app);
    }
}

static void act_on_column(App *app, ViewAction action)
{
    const Pane *pane = panes[action_focused(app)];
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
    dispatch_command(app, command.chars);
    text_free(&command);
}

static void apply_remedy(App *app)
{
    if (app->remedy) {
        dispatch_command(app, app->remedy);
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
        action_focus(app, app->focus == PANE_HELP ? app->covered : PANE_HELP);
        return true;
    case VIEW_ROW:
        app->wanted_row = request->row + 1;
        app->row_came_from_log = app->tab == PANE_LOG;
        action_focus(app, PANE_DATA);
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
            action_focus(app, (PaneId)request->action);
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
        dispatch_command(app, app->state->options.braille ? "option glyphs=ascii"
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
