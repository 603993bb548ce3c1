/* What every part of the screen asks of its state. */
#include "tui/app.h"

#include <stdlib.h>

#define SLOW_SECONDS 0.25

PaneId app_focused(const App *app)
{
    const bool needs_table = app->focus != PANE_LOG && app->focus != PANE_HELP;
    return needs_table && !app->state->table ? PANE_START : app->focus;
}

const Worker *app_slow_worker(const App *app)
{
    const Worker *const workers[] = {&app->foreground.worker, &app->live.worker};
    for (size_t i = 0; i < COUNT_OF(workers) && !app->question; i++) {
        if (workers[i]->busy && clock_seconds() - workers[i]->started > SLOW_SECONDS) {
            return workers[i];
        }
    }
    return NULL;
}

void app_request(App *app, const char *command)
{
    free(app->requested);
    app->requested = command ? mem_string(command) : NULL;
}

char *scoring_command(const State *state)
{
    Text text = {0};
    scheme_format(&state->scheme, state->table, &text);
    return text_take(&text);
}

attr_t list_line_look(const App *app, PaneId pane, size_t index, int y, Rect inside)
{
    if (app_focused(app) != pane || index != app->cursors[pane].at || app->mode == MODE_PROMPT) {
        return A_NORMAL;
    }
    draw_fill(y, inside.left, inside.width, A_REVERSE);
    return A_REVERSE;
}
