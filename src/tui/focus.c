/* Moves the focus, and brings up the Log for long output. */
#include "tui/app.h"

void focus_pane(App *app, PaneId pane)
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

void focus_output(App *app, size_t log_entry)
{
    if (app->tab != PANE_LOG) {
        app->former_tab = app->tab;
        app->former_focus = app->focus >= PANE_START ? app->covered : app->focus;
        app->showing_output = true;
    }
    app->log.opening = log_entry + 1;
    app->log.at_top = true;
    focus_pane(app, PANE_LOG);
}

void focus_leave_output(App *app)
{
    if (app->showing_output) {
        app->showing_output = false;
        app->tab = app->former_tab;
        app->focus = app->focus == PANE_LOG ? app->former_focus : app->focus;
    }
}
