/* The plots: one of the user's choice, a check on held-out rows, and with room the curve. */
#include "base/words.h"
#include "command/inspect.h"
#include "command/plotting/kinds.h"
#include "tui/app.h"

#include <stdlib.h>
#include <string.h>

enum { SPLIT_HEIGHT = 12, CURVE_HEIGHT = 22, CURVE_WIDTH = 84 };

static const char *default_kind(const State *state, Slot slot)
{
    if (state->target.task == TASK_REGRESSION) {
        return slot == SLOT_PLOT ? "fit" : "residuals";
    }
    return slot == SLOT_PLOT ? "boundary" : "confusion";
}

static size_t count_kinds(void)
{
    size_t count = 0;
    while (plot_kinds[count]) {
        count++;
    }
    return count;
}

/* The position of the kind that "KIND COL..." names, or else the number of kinds. */
static size_t find_kind(const char *words)
{
    words += strspn(words, " \t");
    char *name = mem_substring(words, strcspn(words, " \t"));
    size_t index = 0;
    while (plot_kinds[index] && !text_equal(plot_kinds[index]->name, name)) {
        index++;
    }
    free(name);
    return index;
}

static const char *after_name(const char *command)
{
    command += strspn(command, " \t");
    return command + strcspn(command, " \t");
}

static bool suits(size_t index, const State *state)
{
    return plot_kinds[index] && plot_kind_suits(plot_kinds[index], state);
}

/* The user's choice waits while the model has nothing to show for it. */
static char *main_command(const App *app)
{
    const State *state = app->state;
    const PlotKind *chosen =
        app->plot_command ? plot_kinds[find_kind(after_name(app->plot_command))] : NULL;
    if (app->plot_command &&
        (!chosen || !chosen->suits_model || chosen->suits_model(state->spec))) {
        return mem_string(app->plot_command);
    }
    size_t index = find_kind(default_kind(state, SLOT_PLOT));
    for (size_t i = 0; !suits(index, state) && plot_kinds[i]; i++) {
        index = suits(i, state) ? i : index;
    }
    return text_format("plot %s", plot_kinds[index] ? plot_kinds[index]->name : "fit");
}

char *fit_plot_command(const App *app, Slot slot)
{
    return slot == SLOT_PLOT ? main_command(app)
                             : text_format("plot %s", default_kind(app->state, slot));
}

static bool main_is_check(const App *app)
{
    char *main = fit_plot_command(app, SLOT_PLOT);
    char *check = fit_plot_command(app, SLOT_CHECK);
    const bool same = text_equal(main, check);
    free(main);
    free(check);
    return same;
}

/* On a small screen, a plot that the user asked for has the whole tab. */
FitAreas fit_arrange(const App *app, Rect inside)
{
    FitAreas fit = {.areas[SLOT_PLOT] = inside};
    const bool roomy = inside.height >= CURVE_HEIGHT;
    if (app->zoomed || inside.height < SPLIT_HEIGHT || (app->plot_command && !roomy) ||
        main_is_check(app)) {
        return fit;
    }
    const int lower = roomy ? inside.height * 2 / 5 : (inside.height + 1) / 3;
    fit.areas[SLOT_PLOT].height -= lower + 1;
    Rect *check = &fit.areas[SLOT_CHECK];
    *check = (Rect){inside.top + inside.height - lower, inside.left, lower, inside.width};
    if (roomy && inside.width >= CURVE_WIDTH && inspect_has_dial(app->state)) {
        check->width = inside.width / 2;
        fit.areas[SLOT_CURVE] = (Rect){check->top, check->left + check->width + 1, lower,
                                       inside.width - check->width - 1};
    }
    return fit;
}

static void draw(App *app, Rect inside)
{
    const FitAreas fit = fit_arrange(app, inside);
    for (Slot slot = SLOT_CHECK; slot < SLOT_COUNT; slot++) {
        if (fit.areas[slot].width > 0) {
            draw_split(fit.areas[slot], slot == SLOT_CURVE, app->fine_lines);
        }
    }
    for (Slot slot = 0; slot < SLOT_COUNT; slot++) {
        if (fit.areas[slot].width > 0) {
            result_draw_plot(app, slot, fit.areas[slot], slot != SLOT_PLOT);
        }
    }
}

/* Takes over the command; NULL brings back the usual plots. */
static void choose_command(App *app, char *command)
{
    free(app->plot_command);
    app->plot_command = command;
    app->live.halted = false;
    app->live.once = true;
    char *shown = main_command(app);
    status_clear(&app->status);
    text_add(&app->status.echo, "%s", shown);
    const PlotKind *kind = plot_kinds[find_kind(after_name(shown))];
    text_add(&app->status.aside, "%s", kind ? kind->summary : "");
    free(shown);
    if (app->tab != PANE_FIT || layout_arrange(app).panes[PANE_FIT].width == 0) {
        const bool side_stays =
            app->focus < PANE_SCORES && layout_arrange(app).panes[app->tab].width;
        const PaneId focus = side_stays ? app->focus : PANE_FIT;
        focus_pane(app, PANE_FIT);
        app->focus = focus;
    }
}

void fit_choose_kind(App *app, int direction)
{
    const size_t count = count_kinds();
    if (!app->state->table || count == 0) {
        return;
    }
    char *shown = main_command(app);
    size_t index = find_kind(after_name(shown));
    free(shown);
    for (size_t tried = 0; tried == 0 || (tried < count && !suits(index, app->state)); tried++) {
        index = (index + count + (size_t)direction) % count;
    }
    const char *name = plot_kinds[index]->name;
    const bool usual = text_equal(name, default_kind(app->state, SLOT_PLOT));
    choose_command(app, usual ? NULL : text_format("plot %s", name));
}

void fit_choose_column(App *app, size_t column)
{
    const State *state = app->state;
    Text command = {0};
    if (column == state->target.column) {
        choose_command(app, NULL);
        return;
    }
    text_add(&command, app->uses[column].selected ? "plot fit " : "plot scatter ");
    words_quote(&command, state->table->columns[column]->name);
    if (!app->uses[column].selected && state->target.column != NO_COLUMN) {
        text_add(&command, " ");
        words_quote(&command, state->table->columns[state->target.column]->name);
    }
    choose_command(app, text_take(&command));
}

static void choose(App *app)
{
    app_request(app, app->live.wanted[SLOT_PLOT]);
}

const Pane fit_pane = {
    .title = "Fit",
    .hints = "p:next plot  z:zoom",
    .more_hints = "b:braille",
    .draw = draw,
    .choose = choose,
    .sideways = fit_choose_kind,
};
