#include "command/inspect.h"

#include "pipeline/catalog.h"

#include <stdlib.h>

static const ModelType *suited_type(Task task, size_t index)
{
    for (const ModelType *const *type = model_types; *type; type++) {
        if (model_type_suits(*type, task) && index-- == 0) {
            return *type;
        }
    }
    return NULL;
}

bool inspect_model(const State *state, size_t index, ModelFacts *facts)
{
    const ModelType *type = suited_type(state->target.task, index);
    if (type) {
        *facts = (ModelFacts){type->name, type->summary, type == state->spec->type};
    }
    return type != NULL;
}

static bool is_dial(const Spec *spec, const ParamSpec *param)
{
    const Spec *owner = spec_complexity_owner(spec);
    return owner && text_equal(owner->type->complexity, param->name);
}

/* Preprocessing, from what is most often changed to what is least. */
static const char *const preprocessing_order[] = {
    "threshold", "degree",       "calibrate", "interval",   "splines", "scale",
    "impute",    "flag_missing", "encode",    "max_levels", "dates",   "interactions",
    "select",    "pca",          "augment",   "jitter"};

/* The dial comes first, and the model's other parameters next. One that the task or loss ignores
 * has no rank, and is never listed. */
static size_t rank_of(const State *state, const ParamSpec *param)
{
    if (param->relevance == (state->target.task == TASK_REGRESSION ? FOR_CLASSES : FOR_NUMBERS)) {
        return SIZE_MAX;
    }
    if ((param == &loss_quantile && !spec_is(state->spec, "loss", "quantile")) ||
        (param == &loss_power && !spec_is(state->spec, "loss", "tweedie"))) {
        return SIZE_MAX;
    }
    if (is_dial(state->spec, param)) {
        return 0;
    }
    for (size_t i = 0; i < COUNT_OF(preprocessing_order); i++) {
        if (text_equal(param->name, preprocessing_order[i])) {
            return 2 + i;
        }
    }
    return 1;
}

/* A pane asks once for each row, so each parameter is looked up and ranked only once. */
static const ParamSpec *ranked_param(const State *state, size_t index)
{
    const Spec *spec = state->spec;
    size_t *ranks = NULL;
    size_t count = 0;
    for (const ParamSpec *param; (param = spec_param_at(spec, count));) {
        *(size_t *)PUSH(ranks, count) = rank_of(state, param);
    }
    const ParamSpec *found = NULL;
    for (size_t rank = 0; !found && rank < 2 + COUNT_OF(preprocessing_order); rank++) {
        for (size_t i = 0; !found && i < count; i++) {
            if (ranks[i] == rank && index-- == 0) {
                found = spec_param_at(spec, i);
            }
        }
    }
    free(ranks);
    return found;
}

bool inspect_param(const State *state, size_t index, ParamFacts *facts)
{
    const ParamSpec *param = ranked_param(state, index);
    if (!param) {
        return false;
    }
    const ParamValue *value = spec_value(state->spec, param->name);
    ParamValue initial = param_initial(param);
    *facts = (ParamFacts){
        .spec = param,
        .value = value->text ? value->text : "none",
        .changed = !text_equal(value->text, initial.text),
        .dial = is_dial(state->spec, param),
    };
    param_free(&initial);
    return true;
}

bool inspect_same_kind(const State *a, const State *b)
{
    return a->spec->type == b->spec->type;
}

bool inspect_has_dial(const State *state)
{
    return spec_complexity_owner(state->spec) != NULL;
}

void inspect_spec(const State *state, Text *text)
{
    spec_format_label(state->spec, text);
}

const char *inspect_metric(const State *state)
{
    return state_metric(state)->name;
}
