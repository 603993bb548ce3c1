/* The last comparison of models. Its rows appear as they finish. */
#include "command/inspect.h"
#include "tui/app.h"

/* Choosing another model does not outdate it; other rows, features or splits do. */
static bool is_stale(const State *then, const State *now)
{
    return !state_same_data(then, now) || !scheme_equal(&then->scheme, &now->scheme) ||
           then->options.seed != now->options.seed ||
           !text_equal(inspect_metric(then), inspect_metric(now));
}

/* The rows to choose from come first, so that they stay in place as the plot grows. */
static bool is_plot(const Block *block)
{
    return block->kind == BLOCK_PLOT;
}

static void draw(App *app, Rect inside)
{
    Pager *pager = &app->pagers[PANE_COMPARE];
    const Result *comparison = &app->comparison;
    if (!comparison->report) {
        draw_notice(inside, "C compares every kind of model on the same splits.", STYLE_FAINT);
        return;
    }
    const Layout layout = result_layout(app, inside);
    if (pager_renew(pager, comparison->report, &layout)) {
        pager_add_report(pager, comparison->report, is_plot);
    }
    const bool stale = is_stale(comparison->state, app->state);
    if (stale) {
        draw_badge(inside, "stale", A_BOLD | draw_style(STYLE_NOTE));
    }
    pager_draw(pager, inside, app_focused(app) == PANE_COMPARE, stale, app->fine_lines);
}

static void choose(App *app)
{
    if (!app->comparison.report) {
        app_request(app, "compare");
    }
}

const Pane compare_pane = {
    .title = "Compare",
    .hints = "Enter:adopt the model",
    .draw = draw,
    .choose = choose,
};
