/* The kinds of model that suit the task. */
#include "command/inspect.h"
#include "tui/app.h"

#include <stdlib.h>

enum { NAME_WIDTH = 12, SUMMARY_WIDTH = 40 };

static size_t count_models(const App *app)
{
    size_t count = 0;
    for (ModelFacts model; inspect_model(app->state, count, &model);) {
        count++;
    }
    return count;
}

static void label_model(const void *list, size_t index, Text *label)
{
    ModelFacts model;
    if (inspect_model(((const App *)list)->state, index, &model)) {
        text_add(label, "%s", model.name);
    }
}

static size_t find_current(const App *app)
{
    ModelFacts model;
    size_t index = 0;
    while (inspect_model(app->state, index, &model) && !model.current) {
        index++;
    }
    return index;
}

static void draw(App *app, Rect inside)
{
    const Cursor *cursor = &app->cursors[PANE_MODELS];
    ModelFacts model;
    for (int row = 0; row < inside.height; row++) {
        const size_t index = cursor->top + (size_t)row;
        if (!inspect_model(app->state, index, &model)) {
            return;
        }
        const int y = inside.top + row;
        const attr_t line = list_line_look(app, PANE_MODELS, index, y, inside);
        draw_format(y, inside.left + 1, inside.width - 1, line | (model.current ? A_BOLD : 0),
                    "%c %s", model.current ? '>' : ' ', model.name);
        const int room = inside.width - NAME_WIDTH - 3;
        if (room >= SUMMARY_WIDTH) {
            draw_text(y, inside.left + NAME_WIDTH + 3, room, model.summary, line);
        }
    }
}

static void explain(const App *app, Text *text)
{
    ModelFacts model;
    if (inspect_model(app->state, app->cursors[PANE_MODELS].at, &model)) {
        text_add(text, "%s: %s", model.name, model.summary);
    }
}

static void choose(App *app)
{
    ModelFacts model;
    const size_t index = app->cursors[PANE_MODELS].at;
    if (inspect_model(app->state, index, &model)) {
        char *command = text_format("model %s", model.name);
        app_request(app, command);
        free(command);
    }
}

const Pane models_pane = {
    .title = "Model",
    .hints = "Enter:choose",
    .draw = draw,
    .count = count_models,
    .home = find_current,
    .label = label_model,
    .explain = explain,
    .choose = choose,
};
