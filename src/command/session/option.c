#include "command/command.h"

static const ParamSpec metric_option = {.name = "metric",
                                        .kind = PARAM_TEXT,
                                        .initial = "auto",
                                        .help = "the score that leads tables and picks winners: "
                                                "r2, accuracy, or with a rare class logloss"};
static const ParamSpec seed_option = {
    .name = "seed",
    .kind = PARAM_INTEGER,
    .initial = "0",
    .high = UINT32_MAX,
    .help = "drives splits and models, where a command names no seed of its own"};
static const ParamSpec threads_option = {
    .name = "threads",
    .kind = PARAM_INTEGER,
    .initial = "auto",
    .low = 1,
    .high = 4096,
    .words = PARAM_WORDS("auto"),
    .help = "cores to use, all unless set; results do not depend on it"};
static const ParamSpec glyphs_option = {.name = "glyphs",
                                        .kind = PARAM_CHOICE,
                                        .initial = "ascii",
                                        .words = PARAM_WORDS("ascii", "braille"),
                                        .help = "what plots are drawn with"};
static const ParamSpec colour_option = {.name = "color",
                                        .kind = PARAM_SWITCH,
                                        .initial = "yes",
                                        .help = "use colour on a terminal, unless NO_COLOR is set"};
static const ParamSpec width_option = {.name = "width",
                                       .kind = PARAM_INTEGER,
                                       .initial = "auto",
                                       .low = 20,
                                       .high = 1000,
                                       .words = PARAM_WORDS("auto"),
                                       .help =
                                           "columns of printed text: the terminal's, or else 80"};
static const ParamSpec height_option = {.name = "height",
                                        .kind = PARAM_INTEGER,
                                        .initial = "auto",
                                        .low = 5,
                                        .high = 500,
                                        .words = PARAM_WORDS("auto"),
                                        .help = "lines of a printed plot: 18 unless set"};
static const ParamSpec live_option = {.name = "live",
                                      .kind = PARAM_SWITCH,
                                      .initial = "yes",
                                      .help = "refit and redraw the panes after every change"};

static bool set_metric(Call *call, Options *options)
{
    const char *name = call_option(call, "metric")->text;
    if (text_equal(name, "auto")) {
        options->metric = NULL;
        return true;
    }
    options->metric = metric_find(name, call->error);
    const State *state = call->state;
    if (options->metric && state->table && !metric_suits(options->metric, state->target.task)) {
        return FAIL(call->error,
                    "%s scores %s, which this target is not; `help metrics` lists the rest", name,
                    options->metric->task == TASK_REGRESSION ? "a number" : "a class");
    }
    return options->metric != NULL;
}

static void take_count(const Call *call, const char *name, size_t *count)
{
    if (call_given(call, name)) {
        *count = param_amount(call_option(call, name), 0);
    }
}

/* Yes, or the second of two choices. */
static void take_switch(const Call *call, const char *name, bool *on)
{
    if (call_given(call, name)) {
        *on = call_option(call, name)->number == 1;
    }
}

static void show_count(Grid *grid, const char *name, size_t count)
{
    grid_add_row(grid,
                 (Value[]){value_text(name), count ? value_integer(count) : value_text("auto")});
}

static void show_word(Grid *grid, const char *name, const char *word)
{
    grid_add_row(grid, (Value[]){value_text(name), value_text(word)});
}

static void show_options(Call *call)
{
    static const GridColumn columns[] = {{.key = "name", .title = "option"},
                                         {.key = "value", .title = "value"}};
    const Options *options = &call->state->options;
    Grid *grid = report_grid(call->report, "options", GRID_PAIRS, columns, COUNT_OF(columns));
    show_word(grid, "metric", state_metric(call->state)->name);
    grid_add_row(grid, (Value[]){value_text("seed"), value_integer(options->seed)});
    show_count(grid, "threads", options->threads);
    show_word(grid, "glyphs", options->braille ? "braille" : "ascii");
    show_word(grid, "color", options->colour ? "yes" : "no");
    show_count(grid, "width", options->width);
    show_count(grid, "height", options->height);
    show_word(grid, "live", options->live ? "yes" : "no");
}

static bool run_option(Call *call)
{
    if (call->options.count == 0) {
        show_options(call);
        return true;
    }
    Options *options = &call_edit(call)->options;
    if (call_given(call, "seed")) {
        options->seed = (uint32_t)call_option(call, "seed")->number;
    }
    take_count(call, "threads", &options->threads);
    take_count(call, "width", &options->width);
    take_count(call, "height", &options->height);
    take_switch(call, "glyphs", &options->braille);
    take_switch(call, "color", &options->colour);
    take_switch(call, "live", &options->live);
    return !call_given(call, "metric") || set_metric(call, options);
}

const Command option_command = {
    .name = "option",
    .summary = "change settings of the session, or show them",
    .details = "Options that are not named keep their values.\n\n"
               "  option metric=rmse seed=7",
    .options = PARAM_SPECS(&metric_option, &seed_option, &threads_option, &glyphs_option,
                           &colour_option, &width_option, &height_option, &live_option),
    .sets = true,
    .run = run_option,
};
