/* Draws the whole screen from the app's state; curses sends only the cells that changed. */
#include "base/unicode.h"
#include "command/inspect.h"
#include "command/resampling/structure.h"
#include "tui/app.h"
#include "tui/prompt.h"

#include <stdlib.h>

const Pane *const panes[PANE_COUNT] = {
    [PANE_FEATURES] = &features_pane,
    [PANE_MODELS] = &models_pane,
    [PANE_PARAMETERS] = &parameters_pane,
    [PANE_SCORES] = &scores_pane,
    [PANE_FIT] = &fit_pane,
    [PANE_CURVE] = &curve_pane,
    [PANE_COMPARE] = &compare_pane,
    [PANE_MODEL] = &model_pane,
    [PANE_DATA] = &data_pane,
    [PANE_LOG] = &log_pane,
    [PANE_START] = &start_pane,
    [PANE_HELP] = &help_pane,
};

/* How much the title bar says. It takes the first that fits, so that the scheme is never cut. */
typedef enum { TITLE_FULL, TITLE_TERSE, TITLE_BARE } TitleDetail;

enum { ESSENTIAL_PARTS = 4 };

static void add_rows(const App *app, TitleDetail detail, Strings *parts)
{
    const State *state = app->state;
    const Sample *visible = survey_rows(&app->survey, state);
    const NumberText all = number_grouped(state->table->rows);
    if (!visible || visible->size == state->table->rows) {
        strings_add(parts, "%s row%s", all.chars, text_plural(state->table->rows));
    } else if (detail == TITLE_BARE) {
        strings_add(parts, "%s/%s rows", number_grouped(visible->size).chars, all.chars);
    } else {
        strings_add(parts, "%s of %s rows%s", number_grouped(visible->size).chars, all.chars,
                    state->sealed && detail == TITLE_FULL ? " (some sealed)" : "");
    }
}

static Strings title_parts(const App *app, TitleDetail detail)
{
    const State *state = app->state;
    Strings parts = {0};
    if (!state->table) {
        strings_add(&parts, "will this model hold up on new data?");
        return parts;
    }
    char *name = unicode_clip(state->table->name, (size_t)COLS / (detail == TITLE_BARE ? 6 : 4));
    strings_add(&parts, "%s", name);
    free(name);
    add_rows(app, detail, &parts);
    if (state->target.column != NO_COLUMN) {
        name = unicode_clip(state->table->columns[state->target.column]->name, (size_t)COLS / 5);
        const char *task =
            state->target.task == TASK_REGRESSION ? " (regression)" : " (classification)";
        const bool exposed = state->target.exposure != NO_COLUMN;
        const bool weighted = state->target.weight != NO_COLUMN;
        const char *role = exposed    ? (weighted ? " by exposure, weighted" : " by exposure")
                           : weighted ? ", weighted"
                                      : "";
        strings_add(&parts, "%s%s%s%s%s",
                    state->target.transform ? transform_names[state->target.transform] : "",
                    state->target.transform ? " " : "", name, detail == TITLE_BARE ? "" : role,
                    detail == TITLE_FULL ? task : "");
        free(name);
    }
    Text text = {0};
    scheme_format(&state->scheme, state->table, &text);
    if (detail != TITLE_BARE && !state->scheme.has_seed &&
        scheme_is_random(&state->scheme, state->structure.kind == STRUCTURE_TIME) &&
        (detail == TITLE_FULL || state->structure.kind == STRUCTURE_ROWS)) {
        text_add(&text, " seed=%u", (unsigned)state->options.seed);
    }
    if (state->structure.kind != STRUCTURE_ROWS) {
        text_add(&text, " for ");
        structure_describe(state, &text);
    }
    const bool detected =
        !state->structure_chosen && structure_equal(&state->structure, &state->detected.structure);
    if (detected && state->detected.sign && detail != TITLE_BARE) {
        text_add(&text, " (%s)",
                 detail == TITLE_FULL ? state->detected.reason : state->detected.sign);
    }
    strings_add(&parts, "%s", text.chars);
    text_free(&text);
    inspect_spec(state, &text);
    strings_add(&parts, "%s", text.chars);
    text_free(&text);
    return parts;
}

static int essential_width(const Strings *parts)
{
    int width = 0;
    for (size_t i = 0; i < MIN(parts->count, ESSENTIAL_PARTS); i++) {
        width += (int)unicode_width(parts->items[i]) + 2;
    }
    return width;
}

/* The program's name is the first thing to go, and the model, which has panes, the next. */
static void draw_title_bar(const App *app)
{
    enum { NAME_WIDTH = 10 };
    TitleDetail detail = TITLE_FULL;
    Strings parts = title_parts(app, detail);
    while (detail < TITLE_BARE && essential_width(&parts) > COLS + 1) {
        strings_free(&parts);
        parts = title_parts(app, ++detail);
    }
    const int needed = essential_width(&parts);
    int x = 1;
    if (detail == TITLE_FULL && needed + NAME_WIDTH <= COLS + 1) {
        x += draw_text(0, x, COLS - x, "fitscope", A_BOLD | draw_accent()) + 2;
    }
    const int gap = needed + NAME_WIDTH + ESSENTIAL_PARTS < COLS ? 3 : 2;
    for (size_t i = 0; i < parts.count; i++) {
        if (i < ESSENTIAL_PARTS || (int)unicode_width(parts.items[i]) <= COLS - x) {
            x += draw_text(0, x, COLS - x, parts.items[i], i == 2 ? A_BOLD : A_NORMAL) + gap;
        }
    }
    strings_free(&parts);
}

static void draw_tab_names(PaneId shown, Rect inside, bool focused)
{
    const attr_t look = focused ? A_REVERSE | A_BOLD : A_BOLD;
    if (inside.width < 46) {
        draw_title(inside, panes[shown]->title, look);
        return;
    }
    int x = inside.left + 1;
    for (PaneId tab = PANE_FIT; tab <= PANE_LOG; tab++) {
        x += draw_format(inside.top - 1, x, inside.width, tab == shown ? look : A_NORMAL,
                         tab == shown ? "[%s]" : " %s ", panes[tab]->title);
    }
}

static Rect list_area(PaneId pane, Rect inside)
{
    const int heading = panes[pane]->heading_lines;
    return (Rect){inside.top + heading, inside.left, inside.height - heading, inside.width};
}

static void draw_panes(App *app, const Arrangement *arrangement)
{
    const PaneId focus = app_focused(app);
    for (PaneId pane = 0; pane < PANE_COUNT; pane++) {
        if (arrangement->panes[pane].width > 0) {
            draw_box(arrangement->panes[pane], app->fine_lines);
        }
    }
    for (PaneId pane = 0; pane < PANE_COUNT; pane++) {
        const Rect inside = arrangement->panes[pane];
        const bool focused = pane == focus && app->mode != MODE_PROMPT;
        if (inside.width == 0) {
            continue;
        }
        if (focused) {
            draw_focus(inside, app->fine_lines);
        }
        if (pane_is_tab(pane) && app->state->table) {
            draw_tab_names(pane, inside, focused);
        } else {
            draw_title(inside, panes[pane]->title, focused ? A_REVERSE | A_BOLD : A_BOLD);
        }
        if (panes[pane]->count) {
            cursor_fit(&app->cursors[pane], panes[pane]->count(app),
                       list_area(pane, inside).height);
        }
        panes[pane]->draw(app, inside);
    }
    for (PaneId pane = 0; pane < PANE_COUNT; pane++) {
        if (arrangement->panes[pane].width > 0 && panes[pane]->count) {
            draw_scrollbar(list_area(pane, arrangement->panes[pane]), app->cursors[pane].top,
                           panes[pane]->count(app), pane == focus, app->fine_lines);
        }
    }
}

/* In columns above the prompt, over whatever is there. */
static void draw_matches(const PromptView *view, int bottom, bool fine)
{
    const Strings *matches = view->matches;
    int widest = 0;
    for (size_t i = 0; i < matches->count; i++) {
        widest = MAX(widest, MIN((int)unicode_width(matches->items[i]) + 2, COLS - 3));
    }
    if (widest <= 2 || bottom < 6) {
        return;
    }
    const size_t across = (size_t)((COLS - 3) / widest);
    const size_t rows = MIN(divide_up(matches->count, across), (size_t)bottom / 2);
    const Rect inside = {bottom - 1 - (int)rows, 1, (int)rows, COLS - 2};
    for (int y = inside.top - 1; y < bottom; y++) {
        draw_fill(y, 0, COLS, A_NORMAL);
    }
    draw_box(inside, fine);
    for (size_t i = 0; i < MIN(matches->count, rows * across); i++) {
        draw_text(inside.top + (int)(i % rows), 2 + (int)(i / rows) * widest, widest - 2,
                  matches->items[i], A_NORMAL);
    }
    const size_t hidden = matches->count - MIN(matches->count, rows * across) + view->unlisted;
    if (hidden > 0) {
        char *more = text_format("%s more; type on to narrow them", number_grouped(hidden).chars);
        draw_badge(inside, more, A_BOLD);
        free(more);
    }
}

/* Scrolls sideways to keep the cursor in view, and returns the cursor's place. */
static int draw_entry(int y, const char *label, const char *line, size_t point, attr_t look)
{
    const int x = draw_text(y, 0, MAX(COLS - 12, 1), label, look);
    const int width = MAX(COLS - x - 1, 1);
    char *before = mem_substring(line, point);
    const int cells = (int)unicode_width(before);
    free(before);
    const int skip = cells < width ? 0 : cells - width * 3 / 4;
    draw_scrolled(y, x, width, line, (size_t)skip, A_NORMAL);
    return x + cells - skip;
}

/* Returns where the terminal's cursor goes, or -1 to hide it. */
static int draw_prompt(const App *app, int y)
{
    if (app->question) {
        const int x = draw_text(y, 0, COLS - 8, app->question, A_BOLD);
        return x + draw_text(y, x, COLS - x, " (y/n) ", A_BOLD);
    }
    if (app->mode == MODE_SEARCH) {
        return draw_entry(y, "/", text_chars(&app->search), app->search.length, A_BOLD);
    }
    const PromptView view = prompt_view();
    const bool active = app->mode != MODE_PANES;
    const int x = draw_entry(y, view.label, view.line, view.point, active ? A_BOLD : A_DIM);
    draw_matches(&view, y, app->fine_lines);
    return active ? x : -1;
}

void frame_draw(App *app)
{
    const Arrangement arrangement = layout_arrange(app);
    app->scores_in_sight = arrangement.panes[PANE_SCORES].width > 0;
    erase();
    draw_title_bar(app);
    draw_panes(app, &arrangement);
    status_draw(&app->status, arrangement.status);

    const Worker *slow = app_slow_worker(app);
    if (slow && arrangement.hint_line >= 0) {
        const bool asked = slow == &app->foreground.worker;
        progress_draw(&app->pace, slow,
                      asked ? app->foreground.running.commands
                            : live_next_command(&app->live, app->state),
                      app->foreground.waiting_count, arrangement.hint_line, COLS);
    } else if (arrangement.hint_line >= 0) {
        hints_draw(app, arrangement.hint_line);
    }
    const int cursor = draw_prompt(app, arrangement.prompt_line);
    move(arrangement.prompt_line, MAX(MIN(cursor, COLS - 1), 0));
    refresh();
    curs_set(cursor >= 0);
}
