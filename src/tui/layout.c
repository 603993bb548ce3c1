/* Where each pane goes. Neighbours share a border. */
#include "tui/app.h"

enum { FULL_WIDTH = 80, FULL_HEIGHT = 24, STATUS_LINES = 4, LEAST_LIST_HEIGHT = 3 };

static int count_in(const App *app, PaneId pane)
{
    return (int)MIN(panes[pane]->count(app), 1000);
}

/* The three lists take turns at the free lines, the features twice as often, until each has all
 * that it can use. The list with the focus goes first. */
static void arrange_lists(const App *app, Rect side, Arrangement *arrangement)
{
    static const PaneId turns[] = {PANE_FEATURES, PANE_PARAMETERS, PANE_FEATURES, PANE_MODELS};
    int heights[] = {LEAST_LIST_HEIGHT, LEAST_LIST_HEIGHT, LEAST_LIST_HEIGHT};
    int spare = side.height - 2 - 3 * LEAST_LIST_HEIGHT;
    if (app->focus == PANE_MODELS || app->focus == PANE_PARAMETERS) {
        const int more = MIN(count_in(app, app->focus) - LEAST_LIST_HEIGHT, spare);
        heights[app->focus] += MAX(more, 0);
        spare -= MAX(more, 0);
    }
    for (int turn = 0; turn < 4 * side.height && spare > 0; turn++) {
        const PaneId pane = turns[turn % 4];
        if (heights[pane] < count_in(app, pane)) {
            heights[pane]++;
            spare--;
        }
    }
    heights[PANE_PARAMETERS] += spare;
    int top = side.top;
    for (PaneId pane = PANE_FEATURES; pane <= PANE_PARAMETERS; pane++) {
        arrangement->panes[pane] = (Rect){top, side.left, heights[pane], side.width};
        top += heights[pane] + 1;
    }
}

/* Tabs of long output need the room more than the scores do. */
static int scores_height(const App *app, int room)
{
    const bool long_output = app->tab == PANE_COMPARE || app->tab >= PANE_DATA;
    if (app->focus == PANE_SCORES) {
        return MIN(room - 5, scores_lines(app));
    }
    if (long_output && room < 30) {
        return 0;
    }
    return MAX(MIN(room / 7, app->state->target.task == TASK_REGRESSION ? 4 : 5), 3);
}

static void arrange_all(const App *app, Rect inside, Arrangement *arrangement)
{
    const int side_width = MIN(22 + (inside.width - (FULL_WIDTH - 2)) * 3 / 10, 42);
    arrange_lists(app, (Rect){inside.top, inside.left, inside.height, side_width}, arrangement);

    Rect rest = {inside.top, inside.left + side_width + 1, inside.height,
                 inside.width - side_width - 1};
    const int scores = scores_height(app, rest.height);
    if (scores > 0) {
        rest.height -= scores + 1;
        arrangement->panes[PANE_SCORES] =
            (Rect){rest.top + rest.height + 1, rest.left, scores, rest.width};
    }
    arrangement->panes[app->tab] = rest;
}

Arrangement layout_arrange(const App *app)
{
    Arrangement arrangement = {.hint_line = LINES >= 8 ? LINES - 1 : -1};
    arrangement.prompt_line = LINES - 1 - (arrangement.hint_line >= 0);
    const int most =
        app->status.style == STYLE_ERROR || LINES > 30 ? STATUS_LINES : STATUS_LINES - 1;
    const int status_lines = status_height(&app->status, COLS, LINES >= 16 ? most : 1);
    arrangement.status = (Rect){arrangement.prompt_line - status_lines, 0, status_lines, COLS};

    const Rect inside = {2, 1, arrangement.status.top - 3, COLS - 2};
    const PaneId focus = app_focused(app);
    if (inside.height < 1 || inside.width < 8) {
        return arrangement;
    }
    if (app->zoomed || !app->state->table || focus >= PANE_START || COLS < FULL_WIDTH ||
        LINES < FULL_HEIGHT) {
        arrangement.panes[focus] = inside;
    } else {
        arrange_all(app, inside, &arrangement);
    }
    return arrangement;
}
