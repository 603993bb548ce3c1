/* The model fitted to all rows in use. */
#include "tui/app.h"

static void draw(App *app, Rect inside)
{
    result_draw_report(app, SLOT_MODEL, PANE_MODEL, inside);
}

static void choose(App *app)
{
    app_request(app, app->live.wanted[SLOT_MODEL]);
}

const Pane model_pane = {
    .title = "Model",
    .hints = "z:zoom",
    .more_hints = "/:search",
    .draw = draw,
    .choose = choose,
};
