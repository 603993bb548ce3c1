/* Train beside what to expect, the chosen metric first. With the focus, the whole report. */
#include "command/resampling/scores.h"
#include "base/unicode.h"
#include "command/inspect.h"
#include "tui/app.h"

#include <math.h>
#include <stdlib.h>

static double expect_cell(const Grid *grid, const char *metric)
{
    const Value *cell = grid_find_cell(grid, metric, "expect");
    return cell && cell->kind == VALUE_NUMBER ? cell->number : NAN;
}

static double expect_score(const Result *result)
{
    const Grid *grid = result->report ? report_find_grid(result->report, "metrics") : NULL;
    return grid ? expect_cell(grid, inspect_metric(result->state)) : NAN;
}

/* A change means something only between scores of one kind on the same splits. */
static bool are_comparable(const State *a, const State *b)
{
    return state_same_metric(a, b) && scheme_equal(&a->scheme, &b->scheme) &&
           a->options.seed == b->options.seed && structure_equal(&a->structure, &b->structure) &&
           a->filter == b->filter && !state_same_evaluation(a, b);
}

void scores_describe_change(const Result *before, const Result *now, Text *text)
{
    const double score = expect_score(now);
    if (!isfinite(score)) {
        return;
    }
    text_add(text, "expect %s %s", inspect_metric(now->state), score_text(score).chars);
    const double change = score - expect_score(before);
    if (!isfinite(change) || !are_comparable(before->state, now->state)) {
        return;
    }
    if (fabs(change) <= 1e-9 * fabs(score)) {
        text_add(text, ", as before");
    } else if (fabs(score) >= 0.01 && fabs(change) >= 0.001 && fabs(change) < 1) {
        text_add(text, ", %+.3f on the run before", change);
    } else {
        text_add(text, ", %c%s on the run before", change < 0 ? '-' : '+',
                 score_text(fabs(change)).chars);
    }
}

/* Where there is room for few, the chosen metric is joined by those that tell something else. */
static void add_telling_rows(Grid *brief, const Grid *grid, size_t most)
{
    static const char *const telling[] = {"cost", "coverage", "width",    "r2",      "rmse",
                                          "mae",  "auc",      "accuracy", "logloss", "f1"};
    grid_add_row(brief, grid->cells);
    for (size_t t = 0; t < COUNT_OF(telling); t++) {
        for (size_t row = 1; row < grid->rows && brief->rows < most; row++) {
            const Value *cells = &grid->cells[row * grid->column_count];
            if (text_equal(cells[0].text, telling[t]) && isfinite(expect_cell(grid, telling[t]))) {
                grid_add_row(brief, cells);
            }
        }
    }
}

/* The baseline and `novel` keep one from being fooled, so in a narrow pane they go last. */
static void render_brief_grid(Pager *pager, const Grid *grid, size_t rows, bool has_novel)
{
    GridColumn *columns = mem_small(grid->column_count, sizeof *columns);
    const bool crowded = has_novel && pager->layout.width < 64;
    for (size_t c = 0; c < grid->column_count; c++) {
        const bool baseline = text_equal(grid->columns[c].key, "baseline");
        columns[c] = grid->columns[c];
        columns[c].title = baseline && crowded ? "base" : columns[c].title;
        columns[c].title = text_equal(columns[c].key, "test") ? NULL : columns[c].title;
        columns[c].drop_order *= !baseline && !text_equal(columns[c].key, "novel");
    }
    Report *scratch = report_new("", "");
    Grid *brief = report_grid(scratch, NULL, grid->shape, columns, grid->column_count);
    add_telling_rows(brief, grid, rows);
    render_grid(&pager->page, brief, &pager->layout);
    report_release(scratch);
    free(columns);
}

int scores_lines(const App *app)
{
    enum { HEADLINE = 2, NOTE = 3, FEWEST = 8, MOST = 18 };
    const Report *report = app->live.results[SLOT_SCORES].report;
    size_t lines = report ? HEADLINE + NOTE * report->notes.count : 0;
    for (size_t i = 0; report && i < report->block_count; i++) {
        const Grid *grid = report->blocks[i].grid;
        lines += grid ? (grid->text_rows ? grid->text_rows : grid->rows) + 1 : 0;
    }
    return (int)MIN(MAX(lines, FEWEST), MOST);
}

/* What the scores would not tell by themselves, or NULL. The caller frees it. */
static char *caution(const Report *report)
{
    enum { LONGEST_CLASS = 12 };
    const Value *searched = report_find_field(report, "searched");
    if (report_find_field(report, "perfect")) {
        return mem_string("perfect? D looks for a leak");
    }
    const Value *positive = report_find_field(report, "positive");
    const size_t notes = report->notes.count;
    Text text = {0};
    if (positive) {
        char *name = unicode_clip(positive->text, LONGEST_CLASS);
        text_add(&text, "positive: %s", name);
        free(name);
    }
    if (searched && searched->number > 0) {
        text_add(&text, "%sallows for %.0f tries", text.length ? ", " : "", searched->number);
    } else if (notes > 0) {
        text_add(&text, "%s%zu note%s%s", text.length ? ", " : "", notes, text_plural(notes),
                 positive ? "" : ": Tab here to read");
    }
    return text.length ? text_take(&text) : NULL;
}

static void draw(App *app, Rect inside)
{
    Pager *pager = &app->pagers[PANE_SCORES];
    if (app_focused(app) == PANE_SCORES) {
        result_draw_report(app, SLOT_SCORES, PANE_SCORES, inside);
        return;
    }
    if (result_draw_absence(app, SLOT_SCORES, inside)) {
        return;
    }
    Report *report = app->live.results[SLOT_SCORES].report;
    const Grid *grid = report_find_grid(report, "metrics");
    pager_free(pager);
    pager->layout = result_layout(app, inside);
    if (grid && grid->rows > 0) {
        render_brief_grid(pager, grid, (size_t)inside.height - 1, novel_title(app->state));
    }
    const bool stale = result_mark_stale(app, SLOT_SCORES, inside);
    char *badge = stale ? NULL : caution(report);
    if (badge) {
        draw_badge(inside, badge, A_BOLD | draw_style(STYLE_NOTE));
    }
    free(badge);
    pager_draw(pager, inside, false, stale, app->fine_lines);
}

static void choose(App *app)
{
    app_request(app, app->live.wanted[SLOT_SCORES]);
}

const Pane scores_pane = {
    .title = "Scores",
    .hints = "z:zoom",
    .draw = draw,
    .choose = choose,
};
