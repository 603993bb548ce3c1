/* A pane describes itself. It is either a list with a cursor, or a page of rendered lines. */
#pragma once

#include "tui/cursor.h"
#include "tui/draw.h"

typedef struct App App;

/* In the order of the `view` actions that show them. */
typedef enum {
    PANE_FEATURES,
    PANE_MODELS,
    PANE_PARAMETERS,
    PANE_SCORES,
    PANE_FIT, /* the first tab */
    PANE_CURVE,
    PANE_COMPARE,
    PANE_MODEL,
    PANE_DATA,
    PANE_LOG, /* the last */
    PANE_START,
    PANE_HELP,
    PANE_COUNT
} PaneId;

typedef struct {
    const char *title;
    const char *hints; /* its own keys, for the bottom line */
    void (*draw)(App *app, Rect inside);

    /* The rest may be NULL. */

    const char *more_hints; /* shown where there is room */

    /* A list has both. Moving and searching are then done for it. */
    size_t (*count)(const App *app);
    Labeller *label;   /* its `list` is the App */
    int heading_lines; /* above the list */

    size_t (*home)(const App *app); /* where the cursor rests while the focus is elsewhere */

    void (*explain)(const App *app, Text *text); /* the line under the cursor, for the status */
    void (*choose)(App *app);
    void (*sideways)(App *app, int direction);
    bool (*search)(App *app, const char *wanted, int direction, bool again);
    size_t (*column)(const App *app); /* of the table, under the cursor */
} Pane;

extern const Pane features_pane, models_pane, parameters_pane, scores_pane, fit_pane, curve_pane,
    compare_pane, model_pane, data_pane, log_pane, start_pane, help_pane;

extern const Pane *const panes[PANE_COUNT];

static inline bool pane_is_tab(PaneId pane)
{
    return pane >= PANE_FIT && pane <= PANE_LOG;
}
