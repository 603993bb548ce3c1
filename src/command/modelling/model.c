/* model and set. */
#include "command/command.h"

#include "pipeline/catalog.h"

#include <stdlib.h>

static void report_model(Call *call)
{
    Text spec = {0};
    spec_format(call->state->spec, &spec);
    report_line(call->report, "model %s", spec.chars);
    report_field(call->report, "spec", value_text(spec.chars));
    text_free(&spec);
}

static void report_parameters(Call *call)
{
    static const GridColumn columns[] = {
        {.key = "name", .title = "parameter"},
        {.key = "value", .title = "value"},
        {.title = "meaning", .drop_order = 1},
    };
    const Spec *spec = call->state->spec;
    Grid *grid = report_grid(call->report, "parameters", GRID_PAIRS, columns, COUNT_OF(columns));
    const ParamSpec *param = NULL;
    for (size_t i = 0; (param = spec_param_at(spec, i)); i++) {
        grid_add_row(grid, (Value[]){value_text(param->name),
                                     value_text(spec_value(spec, param->name)->text),
                                     value_text(param->help)});
    }
}

static bool run_model(Call *call)
{
    if (!*call->rest) {
        report_model(call);
        report_parameters(call);
        return true;
    }
    Spec *spec = spec_parse(call->rest, call->error);
    const bool has_target = call->state->table && call->state->target.column != NO_COLUMN;
    if (!spec || (has_target && !spec_check_task(spec, call->state->target.task, call->error))) {
        spec_free(spec);
        return false;
    }
    State *state = call_edit(call);
    spec_free(state->spec);
    state->spec = spec;
    report_model(call);
    return true;
}

const Command model_command = {
    .name = "model",
    .usage = "[NAME [SPEC...] [PARAM=VALUE...]]",
    .summary = "choose a model, or show the current one",
    .details = "Parameters that are not named take their defaults. An ensemble lists its members "
               "after its name, each in brackets if it has parameters of its own. `help models` "
               "lists the kinds, and `help preprocessing` the parameters that all of them take.\n\n"
               "  model ridge alpha=10 degree=2\n"
               "  model vote logistic (knn n_neighbors=15) tree",
    .most_words = ANY_NUMBER,
    .takes = TAKES_MODELS,
    .open_options = true,
    .sets = true,
    .run = run_model,
};

static bool run_set(Call *call)
{
    if (call->words.count > 0 || call->options.count == 0) {
        return FAIL(call->error, "`set` takes NAME=VALUE with no blanks, as in `set degree=2`; "
                                 "`model` shows the parameters");
    }
    Spec *spec = call_edit(call)->spec;
    for (size_t i = 0; i < call->options.count; i++) {
        const Word *word = &call->options.items[i];
        if (!spec_set(spec, word->name, word->text, call->error)) {
            return false;
        }
    }
    const State *state = call->state;
    if (state->table && state->target.column != NO_COLUMN &&
        !spec_check_common(spec, state->target.task, call->error)) {
        return false;
    }
    report_model(call);
    return true;
}

const Command set_command = {
    .name = "set",
    .usage = "PARAM=VALUE...",
    .summary = "change parameters of the current model",
    .details = "The other parameters keep their values. With bagging, a parameter that only the "
               "member has is set on the member.\n\n"
               "  set max_depth=4 min_samples_leaf=0.05",
    .most_words = ANY_NUMBER,
    .takes = TAKES_PARAMS,
    .open_options = true,
    .sets = true,
    .run = run_set,
};
