/* What the `view` command asks of the screen. Its report carries the request. */
#pragma once

#include "report/report.h"

typedef enum {
    VIEW_FEATURES,
    VIEW_MODELS,
    VIEW_PARAMETERS,
    VIEW_SCORES,
    VIEW_FIT,
    VIEW_CURVE,
    VIEW_COMPARE,
    VIEW_MODEL,
    VIEW_DATA,
    VIEW_LOG,
    VIEW_START,
    VIEW_HELP,
    VIEW_ROW,
    VIEW_NEXT_PANE,
    VIEW_PREVIOUS_PANE,
    VIEW_NEXT_TAB,
    VIEW_PREVIOUS_TAB,
    VIEW_NEXT_PLOT,
    VIEW_PREVIOUS_PLOT,
    VIEW_UP,
    VIEW_DOWN,
    VIEW_LEFT,
    VIEW_RIGHT,
    VIEW_PAGE_UP,
    VIEW_PAGE_DOWN,
    VIEW_FIRST,
    VIEW_LAST,
    VIEW_SEARCH,
    VIEW_NEXT_MATCH,
    VIEW_PREVIOUS_MATCH,
    VIEW_CHOOSE,
    VIEW_TOGGLE,
    VIEW_TARGET,
    VIEW_AGAINST,
    VIEW_SORT,
    VIEW_APPLY,
    VIEW_GLYPHS,
    VIEW_ZOOM,
    VIEW_PROMPT,
    VIEW_BACK,
    VIEW_REDRAW,
    VIEW_ACTION_COUNT
} ViewAction;

typedef struct {
    ViewAction action;
    size_t row; /* of VIEW_ROW: in the table, from 0 */
} ViewRequest;

/* False unless the report is that of a `view` that succeeded. */
bool view_request(const Report *report, ViewRequest *request);
