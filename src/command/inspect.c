#include "command/inspect.h"

#include "model/type.h"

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

bool inspect_param(const State *state, size_t index, ParamFacts *facts)
{
    const ParamSpec *param = spec_param_at(state->spec, index);
    if (!param) {
        return false;
    }
    const Spec *owner = spec_complexity_owner(state->spec);
    const ParamValue *value = spec_value(state->spec, param->name);
    ParamValue initial = param_initial(param);
    *facts = (ParamFacts){
        .spec = param,
        .value = value->text ? value->text : "none",
        .changed = !text_equal(value->text, initial.text),
        .dial = owner && text_equal(owner->type->complexity, param->name),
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
    spec_format(state->spec, text);
}

const char *inspect_metric(const State *state)
{
    return state_metric(state)->name;
}
