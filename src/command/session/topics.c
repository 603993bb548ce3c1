#include "command/session/topics.h"

#include "base/bundle.h"
#include "command/screen/keys.h"
#include "pipeline/catalog.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static Grid *three_columns(Report *page, const char *key, const char *middle)
{
    const GridColumn columns[] = {
        {.key = "name", .title = ""},
        {.key = middle, .title = ""},
        {.key = "summary", .title = ""},
    };
    return report_grid(page, key, GRID_RECORDS, columns, COUNT_OF(columns));
}

void help_parameters(Report *page, const ParamSpec *const *params)
{
    static const GridColumn columns[] = {
        {.key = "name"},
        {.key = "default"},
        {.title = ""},
        {.key = "help", .title = ""},
    };
    if (!params || !*params) {
        return;
    }
    Grid *grid = report_grid(page, "parameters", GRID_RECORDS, columns, COUNT_OF(columns));
    for (; *params; params++) {
        const ParamSpec *param = *params;
        char *setting = text_format("%s=%s", param->name, param->initial ? param->initial : "");
        Text meaning = {0};
        text_add(&meaning, "%s", param->help);
        if (param->kind != PARAM_SWITCH && param->kind < PARAM_TEXT) {
            text_add(&meaning, " (");
            param_describe(param, &meaning);
            text_add(&meaning, ")");
        }
        grid_add_row(grid, (Value[]){value_text(param->name), value_text(param->initial),
                                     value_text(setting), value_text(meaning.chars)});
        text_free(&meaning);
        free(setting);
    }
}

static void list_models(const State *state, Report *page)
{
    (void)state;
    Grid *grid = three_columns(page, "models", "tasks");
    for (const ModelType *const *type = model_types; *type; type++) {
        const char *tasks = !(*type)->classification ? "numbers"
                            : !(*type)->regression   ? "classes"
                                                     : "both";
        grid_add_row(grid, (Value[]){value_text((*type)->name), value_text(tasks),
                                     value_text((*type)->summary)});
    }
}

static void list_preprocessing(const State *state, Report *page)
{
    (void)state;
    help_parameters(page, common_params());
}

static void list_metrics(const State *state, Report *page)
{
    (void)state;
    Grid *grid = three_columns(page, "metrics", "task");
    for (const Metric *const *metric = metrics; *metric; metric++) {
        const char *task = (*metric)->task == TASK_REGRESSION ? "numbers" : "classes";
        grid_add_row(grid, (Value[]){value_text((*metric)->name), value_text(task),
                                     value_text((*metric)->summary)});
    }
}

/* Takes over both texts. */
static void add_sample(Grid *grid, char *command, char *summary)
{
    grid_add_row(grid, (Value[]){value_text(command), value_text(summary)});
    strings_add(&grid->actions, "%s", command);
    free(summary);
    free(command);
}

static void list_samples(const State *state, Report *page)
{
    (void)state;
    static const GridColumn columns[] = {
        {.key = "command", .title = ""},
        {.key = "summary", .title = ""},
    };
    Grid *grid = report_grid(page, "samples", GRID_RECORDS, columns, COUNT_OF(columns));
    for (const SampleTable *table = sample_tables; table->name; table++) {
        add_sample(grid, text_format("load " BUNDLE_PREFIX "%s", table->name),
                   text_format("%c%s.", toupper(*table->about), table->about + 1));
    }
    for (const BundledFile *file = bundled_samples; file->name; file++) {
        const char *extension = strrchr(file->name, '.');
        /* A lesson's first line is a comment that says what it shows. */
        const char *summary = (const char *)file->bytes + strlen("# ");
        if (text_equal(extension, ".fsc")) {
            add_sample(grid,
                       text_format("source " BUNDLE_PREFIX "%.*s", (int)(extension - file->name),
                                   file->name),
                       mem_substring(summary, strcspn(summary, "\n")));
        }
    }
}

const Topic help_topics[] = {
    {
        .name = "syntax",
        .summary = "how commands are written",
        .details =
            "A command is a name, words and NAME=VALUE options. A newline or ; ends it, # starts "
            "a comment, and \\ at the end of a line continues it. Switches are yes or no. Column "
            "names match exactly, or else ignoring case.\n\n"
            "Quote a word that holds blanks. Inside '...' every character is itself; \"...\" knows "
            "\\\" \\\\ \\$ \\n \\r \\t and \\xHH. $NAME or ${NAME} is replaced by the value given "
            "with `-D NAME=VALUE`, except inside '...'. As in the shell, write \"$NAME\" to keep a "
            "value with blanks as one word. A path may start with ~/ for your home.\n\n"
            "VALUES is a list, a range, or a range with a count. Ranges of alpha, C and the like "
            "are spaced by ratio.\n\n"
            "  1,2,5    1..20    1e-4..100:50\n\n"
            "SPEC is a model's name, or in brackets a model with its parameters.\n\n"
            "  tree    (ridge alpha=10 degree=2)    (bagging (tree max_depth=4))\n\n"
            "EXPR is an expression; `help derive` describes them.",
    },
    {
        .name = "models",
        .summary = "the kinds of model, and the targets that each predicts",
        .list = list_models,
    },
    {
        .name = "preprocessing",
        .summary = "parameters that every model takes",
        .details =
            "Each is learned from the training rows of each split alone, so they can be swept and "
            "tuned like any other parameter. Missing flags, dates, splines, target encoding and "
            "text come first, then the rest in the order listed.\n\n"
            "A category's levels each get an indicator, which is neither scaled nor raised to a "
            "power; trees split on levels directly. Past max_levels it is target-encoded instead: "
            "it becomes its levels' mean target, cross-fitted. A missing cell is a level of its "
            "own. A level or blank that training never saw is taken for a typical rare one.\n\n"
            "calibrate, threshold and interval come after the model, and learn from its "
            "out-of-fold predictions.\n\n"
            "Dates and text start unselected, unless there is nothing else; `features +COL` adds "
            "one. Text becomes a cross-fitted linear score of its words and word pairs, and `fit` "
            "shows the telling ones. fitscope-methods(7) has the details.",
        .list = list_preprocessing,
    },
    {
        .name = "metrics",
        .summary = "the scores",
        .details = "Choose one with `option metric=NAME`. Beyond two classes, precision, recall, "
                   "f1, auc and ks are averaged over each class against the rest.",
        .list = list_metrics,
    },
    {.name = "keys", .summary = "what each key runs", .list = keys_describe},
    {.name = "samples", .summary = "built-in tables and lessons", .list = list_samples},
    {0},
};
