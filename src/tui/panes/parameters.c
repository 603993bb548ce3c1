/* The current model's parameters, preprocessing included. */
#include "command/inspect.h"
#include "tui/app.h"
#include "tui/prompt.h"

#include <stdlib.h>
#include <string.h>

enum { TABLE_WIDTH = 36, HELP_WIDTH = 30 };

static size_t count_params(const App *app)
{
    size_t count = 0;
    for (ParamFacts param; inspect_param(app->state, count, &param);) {
        count++;
    }
    return count;
}

static void label_param(const void *list, size_t index, Text *label)
{
    ParamFacts param;
    if (inspect_param(((const App *)list)->state, index, &param)) {
        text_add(label, "%s", param.spec->name);
    }
}

static size_t find_dial(const App *app)
{
    ParamFacts param;
    for (size_t i = 0; inspect_param(app->state, i, &param); i++) {
        if (param.dial) {
            return i;
        }
    }
    return 0;
}

/* The dial's parameter wears the marks of the keys that turn it. */
static void draw_param(const ParamFacts *param, int y, Rect inside, attr_t line)
{
    const bool with_help = inside.width >= TABLE_WIDTH + HELP_WIDTH;
    const int width = with_help ? TABLE_WIDTH : inside.width;
    const int spare = width - (int)(strlen(param->spec->name) + strlen(param->value)) - 1;
    const bool spaced = spare >= 5;
    char *value = text_format(!param->dial ? "%s" : spaced ? "< %s >" : "<%s>", param->value);
    const int margins = spare - (int)(strlen(value) - strlen(param->value));
    const int indent = margins >= 1;
    const int margin = margins >= 2;
    const attr_t look = line | (param->changed ? A_BOLD : 0);
    const int used = draw_right(y, inside.left + width / 3, width - width / 3 - margin, value,
                                look | (param->dial && !line ? draw_accent() : 0));
    draw_text(y, inside.left + indent, width - used - margin - indent - 1, param->spec->name, look);
    if (with_help) {
        draw_text(y, inside.left + width + 1, inside.width - width - 1, param->spec->help, line);
    }
    free(value);
}

static void draw(App *app, Rect inside)
{
    const Cursor *cursor = &app->cursors[PANE_PARAMETERS];
    ParamFacts param;
    for (int row = 0; row < inside.height; row++) {
        const size_t index = cursor->top + (size_t)row;
        const int y = inside.top + row;
        if (inspect_param(app->state, index, &param)) {
            draw_param(&param, y, inside, list_line_look(app, PANE_PARAMETERS, index, y, inside));
        }
    }
}

static bool param_at_cursor(const App *app, ParamFacts *param)
{
    return inspect_param(app->state, app->cursors[PANE_PARAMETERS].at, param);
}

static void explain(const App *app, Text *text)
{
    ParamFacts param;
    if (param_at_cursor(app, &param)) {
        text_add(text, "%s: %s", param.spec->name, param.spec->help);
    }
}

static void step(App *app, int direction)
{
    ParamFacts param;
    if (param_at_cursor(app, &param)) {
        char *command = text_format("step %s %s", param.spec->name, direction > 0 ? "up" : "down");
        app_request(app, command);
        free(command);
    }
}

static void type_value(App *app)
{
    ParamFacts param;
    if (!param_at_cursor(app, &param)) {
        return;
    }
    status_say(&app->status, STYLE_NOTE, "%s is %s now; it takes ", param.spec->name, param.value);
    param_describe(param.spec, &app->status.message);
    char *start = text_format("set %s=", param.spec->name);
    prompt_clear();
    prompt_insert(start);
    free(start);
    app->mode = MODE_VALUE;
}

const Pane parameters_pane = {
    .title = "Parameters",
    .hints = "Left Right:step  Enter:type",
    .draw = draw,
    .count = count_params,
    .home = find_dial,
    .label = label_param,
    .explain = explain,
    .choose = type_value,
    .sideways = step,
};
