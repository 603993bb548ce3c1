/* What the panes of live results have in common: staleness, and saying why there is nothing. */
#include "tui/app.h"

#include <stdlib.h>

enum { LEAST_TITLED_HEIGHT = 10 };

/* A margin on the left and, where it can be spared, on the right. */
static size_t text_width(Rect inside)
{
    return (size_t)MAX(inside.width - (inside.width > 60 ? 2 : 1), 8);
}

Layout result_layout(const App *app, Rect inside)
{
    return (Layout){
        .width = text_width(inside),
        .plot_height =
            (size_t)MAX(MIN(inside.height * 2 / 3, 26), MAX(MIN(inside.height - 2, 14), 6)),
        .braille = app->state->options.braille,
    };
}

static bool is_coming(const App *app)
{
    return !app->live.halted && (app->state->options.live || app->live.once);
}

/* One cause fails many results, and is told once: in the first of these that is in sight. */
static bool is_told_elsewhere(const App *app, Slot slot, const char *message)
{
    static const Slot order[] = {SLOT_PLOT, SLOT_MODEL, SLOT_CURVE, SLOT_SCORES, SLOT_CHECK};
    for (size_t i = 0; order[i] != slot; i++) {
        const Slot other = order[i];
        const bool in_sight =
            other == SLOT_SCORES ? app->scores_in_sight : app->live.wanted[other] != NULL;
        if (in_sight && live_is_fresh(&app->live, other, app->state) &&
            text_equal(app->live.results[other].report->error.message, message)) {
            return true;
        }
    }
    return false;
}

bool result_draw_absence(App *app, Slot slot, Rect inside)
{
    const Report *report = app->live.results[slot].report;
    if (report && report->error.kind == ERROR_NONE) {
        return false;
    }
    const bool being_run =
        app->foreground.worker.busy && !app->ahead &&
        text_equal(app->foreground.running.commands, app->live.wanted[SLOT_SCORES]);
    if (live_is_fresh(&app->live, slot, app->state) && !being_run) {
        const char *message = report->error.message;
        draw_notice(inside, is_told_elsewhere(app, slot, message) ? "" : message, STYLE_NOTE);
    } else if (is_coming(app) || being_run) {
        draw_notice(inside, "working...", STYLE_FAINT);
    } else {
        draw_notice(inside, "The live refresh is off. Enter here works this out.", STYLE_FAINT);
    }
    return true;
}

bool result_mark_stale(const App *app, Slot slot, Rect inside)
{
    const bool stale = !live_is_fresh(&app->live, slot, app->state);
    if (stale) {
        const bool stuck = slot == SLOT_SCORES && !is_coming(app) && !app->foreground.worker.busy;
        draw_badge(inside, stuck ? "stale: H, B or K scores it" : "stale",
                   A_BOLD | draw_style(STYLE_NOTE));
    }
    return stale;
}

/* They have a pane of their own, so the Model tab starts with the model. */
static bool is_scores(const Block *block)
{
    return text_equal(block->key, "metrics");
}

void result_draw_report(App *app, Slot slot, PaneId pane, Rect inside)
{
    Pager *pager = &app->pagers[pane];
    const Layout layout = result_layout(app, inside);
    if (result_draw_absence(app, slot, inside)) {
        pager_free(pager);
        return;
    }
    if (pager_renew(pager, app->live.results[slot].report, &layout)) {
        pager_add_report(pager, pager->source, slot == SLOT_MODEL ? is_scores : NULL);
    }
    pager_draw(pager, inside, app_focused(app) == pane, result_mark_stale(app, slot, inside),
               app->fine_lines);
}

void result_draw_plot(App *app, Slot slot, Rect inside, bool titled)
{
    Pager *pager = titled ? &app->plots[slot] : &app->pagers[PANE_FIT];
    if (result_draw_absence(app, slot, inside)) {
        pager_free(pager);
        return;
    }
    Report *report = app->live.results[slot].report;
    const Plot *plot = report_find_plot(report);
    const Grid *grid = report_find_grid(report, NULL);
    const Layout layout = {.width = text_width(inside),
                           .plot_height = (size_t)inside.height,
                           .braille = app->state->options.braille,
                           .untitled = titled || inside.height < LEAST_TITLED_HEIGHT};
    if (pager_renew(pager, report, &layout)) {
        if (plot && (plot->series_count > 0 || !grid)) {
            render_plot(&pager->page, plot, &layout);
        } else if (grid && titled) {
            render_grid(&pager->page, grid, &layout);
        } else {
            pager_add_report(pager, report, NULL);
        }
    }
    if (titled) {
        draw_title(inside, plot ? plot->title : report->statement, A_BOLD);
    }
    pager_draw(pager, inside, false, result_mark_stale(app, slot, inside), app->fine_lines);
}
