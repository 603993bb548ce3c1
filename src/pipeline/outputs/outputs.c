#include "pipeline/outputs/outputs.h"

#include <math.h>

#define EACH_STAGE(X) X(calibration) X(threshold) X(prediction_set) X(interval) X(back_transform)

#define DECLARE(name) extern const StageType name##_stage;
EACH_STAGE(DECLARE)

#define ADDRESS(name) &name##_stage,
const StageType *const stage_types[] = {EACH_STAGE(ADDRESS) nullptr};

bool param_is_of_stage(const ParamSpec *param)
{
    bool found = false;
    for (const StageType *const *type = stage_types; *type; type++) {
        for (const ParamSpec *const *own = (*type)->params; own && *own; own++) {
            found |= *own == param;
        }
    }
    return found;
}

static const ParamSpec *first_changed(const Spec *spec, const char *except)
{
    for (const ParamSpec *const *param = spec->common; *param; param++) {
        if (param_is_of_stage(*param) && !text_equal((*param)->name, except) &&
            !text_equal(spec_value(spec, (*param)->name)->text, (*param)->initial)) {
            return *param;
        }
    }
    return nullptr;
}

const ParamSpec *outputs_changed_param(const Spec *spec)
{
    return first_changed(spec, nullptr);
}

const ParamSpec *outputs_learned_param(const Spec *spec)
{
    return first_changed(spec, isnan(spec_number(spec, "threshold")) ? nullptr : "threshold");
}

void spec_take_costs(Spec *spec, const Costs *costs)
{
    if (costs_are_set(costs)) {
        const NumberText even = number_rounded(costs_break_even(costs), 3);
        spec_set(spec, "threshold", outputs_give_probabilities(spec) ? even.chars : "cost",
                 &(Error){0});
    }
}

bool outputs_give_probabilities(const Spec *spec)
{
    return spec_gives_probabilities(spec) || !spec_is(spec, "calibrate", "none");
}

bool outputs_give_intervals(const Spec *spec)
{
    return !isnan(spec_number(spec, "interval"));
}

OutputNeeds outputs_needs(const Spec *spec, const Dataset *data)
{
    OutputNeeds needs = {.lenient = true};
    for (const StageType *const *type = stage_types; *type; type++) {
        if ((*type)->acts(spec, data)) {
            needs = (OutputNeeds){MAX(needs.folds, (*type)->folds),
                                  needs.lenient && (*type)->is_lenient};
        }
    }
    return needs;
}

bool outputs_check(const Spec *spec, const Dataset *data, Error *error)
{
    bool ok = true;
    for (const StageType *const *type = stage_types; ok && *type; type++) {
        ok = !(*type)->check || (*type)->check(spec, data, error);
    }
    return ok;
}

static Outputs outputs_new(const Spec *spec, const Dataset *data, size_t variants, Arena *arena)
{
    Outputs outputs = {.items = ARENA_ARRAY(arena, Stage, COUNT_OF(stage_types))};
    for (const StageType *const *type = stage_types; outputs.items && *type; type++) {
        if ((*type)->acts(spec, data)) {
            outputs.items[outputs.count++] =
                (Stage){*type, arena_zeroed(arena, variants, (*type)->state_size)};
        }
    }
    return outputs;
}

static void *state_of(const Stage *stage, size_t variant)
{
    return stage->states + variant * stage->type->state_size;
}

static const void *find_state(const Outputs *outputs, const StageType *type, size_t variant)
{
    for (size_t s = 0; s < outputs->count; s++) {
        if (outputs->items[s].type == type) {
            return state_of(&outputs->items[s], variant);
        }
    }
    return nullptr;
}

static bool apply_stage(const Stage *stage, size_t variant, const Prediction *prediction,
                        Error *error)
{
    return !stage->type->apply || stage->type->apply(state_of(stage, variant), prediction, error);
}

bool outputs_learn(Outputs *outputs, const FitInput *input, const Output *predictions,
                   Fitted *fitted, Error *error)
{
    const Sample *sample = &input->design.sample;
    Dataset source = *input->design.data;
    *outputs = outputs_new(input->specs[0], &source, input->variants, &fitted->arena);
    bool reads_features = false;
    for (size_t s = 0; s < outputs->count; s++) {
        reads_features |= outputs->items[s].type->reads_features;
    }
    source.feature_count = reads_features ? source.feature_count : 0;
    Dataset *own =
        arena_ok(&fitted->arena, error) ? dataset_subset(&source, sample, error) : nullptr;
    bool ok = own != nullptr;
    for (size_t v = 0; ok && v < input->variants; v++) {
        const StageInput each = {
            .spec = input->specs[v],
            .seed = input->seed,
            .rows = {.data = own,
                     .sample = {.counts = sample->counts, .size = sample->size},
                     .scores = predictions->values + v * predictions->stride,
                     .job = &JOB_PART(input->job, 0)},
            .notes = &fitted->notes};
        for (size_t s = 0; ok && s < outputs->count; s++) {
            const Stage *stage = &outputs->items[s];
            ok = job_check(input->job, error) &&
                 stage->type->learn(&each, state_of(stage, v), &fitted->arena, error) &&
                 (s + 1 == outputs->count || apply_stage(stage, v, &each.rows, error));
        }
    }
    dataset_free(own);
    return ok;
}

bool outputs_apply(const Outputs *outputs, size_t variant, const Prediction *prediction,
                   Error *error)
{
    bool ok = true;
    for (size_t s = 0; ok && s < outputs->count; s++) {
        ok = apply_stage(&outputs->items[s], variant, prediction, error);
    }
    return ok;
}

Decision outputs_decide(const Outputs *outputs, size_t variant, const Spec *spec,
                        const Dataset *data)
{
    Decision decision = {.positive = data->positive};
    for (const StageType *const *type = stage_types; data->class_count > 0 && *type; type++) {
        if ((*type)->decide) {
            (*type)->decide(find_state(outputs, *type, variant), spec, data, &decision);
        }
    }
    return decision;
}

void outputs_describe(const Outputs *outputs, const Spec *spec, const Dataset *data, Report *report)
{
    for (const StageType *const *type = stage_types; *type; type++) {
        if ((*type)->describe) {
            (*type)->describe(find_state(outputs, *type, 0), spec, data, report);
        }
    }
}

void outputs_archive(Outputs *outputs, const Spec *spec, const Dataset *data, Archive *archive,
                     Arena *arena)
{
    if (archive->reading) {
        archive_require(archive, outputs_check(spec, data, &(Error){0}));
        *outputs = outputs_new(spec, data, 1, arena);
        archive->out_of_memory |= arena->refused_bytes > 0;
    }
    for (size_t s = 0; s < outputs->count && archive_require(archive, true); s++) {
        outputs->items[s].type->archive(state_of(&outputs->items[s], 0), data, archive, arena);
    }
}
