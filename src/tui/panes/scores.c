/* Train beside test, the chosen metric first. Zoomed, the whole report. */
#include "command/resampling/scores.h"
#include "command/inspect.h"
#include "tui/app.h"

#include <math.h>
#include <stdlib.h>

static double test_score(const Result *result)
{
    const Grid *grid = result->report ? report_find_grid(result->report, "metrics") : NULL;
    const Value *cell = grid ? grid_find_cell(grid, inspect_metric(result->state), "test") : NULL;
    return cell && cell->kind == VALUE_NUMBER ? cell->number : NAN;
}

/* A change means something only between scores of one kind on the same splits. */
static bool are_comparable(const State *a, const State *b)
{
    return text_equal(inspect_metric(a), inspect_metric(b)) &&
           scheme_equal(&a->scheme, &b->scheme) && a->options.seed == b->options.seed &&
           a->filter == b->filter && !state_same_evaluation(a, b);
}

void scores_describe_change(const Result *before, const Result *now, Text *text)
{
    const double score = test_score(now);
    if (!isfinite(score)) {
        return;
    }
    text_add(text, "test %s %s", inspect_metric(now->state), score_text(score).chars);
    const double change = score - test_score(before);
    if (!isfinite(change) || !are_comparable(before->state, now->state)) {
        return;
    }
    if (fabs(change) <= 1e-9 * fabs(score)) {
        text_add(text, ", as before");
    } else if (fabs(score) < 10 && fabs(score) >= 0.01 && fabs(change) < 10) {
        text_add(text, ", %+.3f on the run before", change);
    } else {
        text_add(text, ", %c%s on the run before", change < 0 ? '-' : '+',
                 score_text(fabs(change)).chars);
    }
}

static void render_briefly(Pager *pager)
{
    const Report *report = pager->source;
    const Grid *grid = report_find_grid(report, "metrics");
    if (grid) {
        render_grid(&pager->page, grid, &pager->layout);
    }
    render_notes(&pager->page, report, &pager->layout);
}

static void draw(App *app, Rect inside)
{
    Pager *pager = &app->pagers[PANE_SCORES];
    const bool focused = action_focused(app) == PANE_SCORES;
    if (focused && inside.width == COLS - 2) {
        result_draw_report(app, SLOT_SCORES, PANE_SCORES, inside);
        return;
    }
    if (result_draw_absence(app, SLOT_SCORES, inside)) {
        pager_free(pager);
        return;
    }
    const Layout layout = {.width = (size_t)inside.width - 1};
    if (pager_renew(pager, app->live.results[SLOT_SCORES].report, &layout)) {
        render_briefly(pager);
    }
    pager->top = focused ? pager->top : 0;
    const bool stale = result_mark_stale(app, SLOT_SCORES, inside);
    const size_t notes = pager->source->notes.count;
    if (!stale && notes > 0 && pager->page.count > (size_t)inside.height) {
        char *badge = text_format("%zu note%s below", notes, text_plural(notes));
        draw_badge(inside, badge, draw_style(STYLE_NOTE));
        free(badge);
    }
    pager_draw(pager, inside, focused, stale, app->fine_lines);
}

static void choose(App *app)
{
    result_run_now(app, SLOT_SCORES);
}

const Pane scores_pane = {
    .title = "Scores",
    .hints = "z:full report",
    .draw = draw,
    .choose = choose,
};
