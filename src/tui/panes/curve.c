/* The validation curve, which the dial moves along. */
#include "tui/app.h"

static void draw(App *app, Rect inside)
{
    if (app->live.wanted[SLOT_CURVE]) {
        result_draw_report(app, SLOT_CURVE, PANE_CURVE, inside);
    } else {
        pager_free(&app->pagers[PANE_CURVE]);
        draw_notice(inside,
                    "This model has no complexity parameter. Choose another model, or name a "
                    "parameter at the prompt: `curve PARAM`",
                    STYLE_FAINT);
    }
}

static void choose(App *app)
{
    app_request(app, app->live.wanted[SLOT_CURVE]);
}

const Pane curve_pane = {
    .title = "Curve",
    .hints = "",
    .draw = draw,
    .choose = choose,
};
