#include "pipeline/outputs/outputs.h"

#define EACH_STAGE(X) X(back_transform)

#define DECLARE(name) extern const StageType name##_stage;
EACH_STAGE(DECLARE)

#define ADDRESS(name) &name##_stage,
const StageType *const stage_types[] = {EACH_STAGE(ADDRESS) nullptr};

size_t outputs_folds(const Spec *spec, const Dataset *data)
{
    size_t folds = 0;
    for (const StageType *const *type = stage_types; *type; type++) {
        folds = (*type)->acts(spec, data) ? MAX(folds, (*type)->folds) : folds;
    }
    return folds;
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

bool outputs_learn(Outputs *outputs, const Spec *const *specs, size_t variants, const Dataset *data,
                   const Sample *sample, const Output *predictions, Arena *arena, Error *error)
{
    Dataset featureless = *data;
    featureless.feature_count = 0;
    *outputs = outputs_new(specs[0], data, variants, arena);
    Dataset *own = arena_ok(arena, error) ? dataset_subset(&featureless, sample, error) : nullptr;
    bool ok = own != nullptr;
    for (size_t v = 0; ok && v < variants; v++) {
        const StageInput input = {specs[v],
                                  own,
                                  {.counts = sample->counts, .size = sample->size},
                                  {sample->size, dataset_width(data),
                                   predictions->values + v * predictions->stride, nullptr,
                                   nullptr}};
        for (size_t s = 0; ok && s < outputs->count; s++) {
            const Stage *stage = &outputs->items[s];
            ok = stage->type->learn(&input, state_of(stage, v), arena, error);
            if (ok && s + 1 < outputs->count) {
                stage->type->apply(state_of(stage, v), &input.prediction);
            }
        }
    }
    dataset_free(own);
    return ok;
}

void outputs_apply(const Outputs *outputs, size_t variant, const Prediction *prediction)
{
    for (size_t s = 0; s < outputs->count; s++) {
        outputs->items[s].type->apply(state_of(&outputs->items[s], variant), prediction);
    }
}

void outputs_describe(const Outputs *outputs, const Dataset *data, Report *report)
{
    for (size_t s = 0; s < outputs->count; s++) {
        outputs->items[s].type->describe(state_of(&outputs->items[s], 0), data, report);
    }
}

void outputs_archive(Outputs *outputs, const Spec *spec, const Dataset *data, Archive *archive,
                     Arena *arena)
{
    if (archive->reading) {
        *outputs = outputs_new(spec, data, 1, arena);
        archive->out_of_memory |= arena->refused_bytes > 0;
    }
    for (size_t s = 0; s < outputs->count && archive_require(archive, true); s++) {
        outputs->items[s].type->archive(state_of(&outputs->items[s], 0), data, archive, arena);
    }
}
