#include "eval/own_folds.h"

#include <stdlib.h>

/* One for each fold, with these predictions in the target's units. `model` stands for them all. */
static Prefit *make_prefits(const Pipeline *model, const Spec *spec, const Dataset *data,
                            const CrossFitted *known, const double *predictions, Arena *arena,
                            Error *error)
{
    const size_t width = dataset_width(data);
    Prefit *prefits = ARENA_ARRAY(arena, Prefit, known->folds.count);
    double *finished = ARENA_ARRAY(arena, double, (known->rows * width));
    if (!arena_ok(arena, error) ||
        !pipeline_finish_out_of_fold(spec, data, &known->folds, predictions, finished, error)) {
        return nullptr;
    }
    for (size_t k = 0; k < known->folds.count; k++) {
        prefits[k] = (Prefit){model, finished};
        finished += known->folds.splits[k].test.size * width;
    }
    return prefits;
}

OwnFolds *own_folds_new(const Pipeline *model, const Dataset *data, Job *job, Error *error)
{
    const CrossFitted *known = model->fitted.cross_fitted;
    const InnerFolds *folds = &known->folds;
    OwnFolds *own = mem_small(1, sizeof *own);
    Pipeline *parts = ARENA_ARRAY(&own->arena, Pipeline, folds->count);
    Prefit *prefits =
        make_prefits(model, model->spec, data, known, known->predictions, &own->arena, error);
    /* A fit takes whole weights for counts, but scores take them from the dataset. */
    Split *splits = arena_copy(&own->arena, folds->splits, folds->count, sizeof *splits);
    for (size_t k = 0; splits && k < folds->count; k++) {
        splits[k].train.counts = splits[k].test.counts = nullptr;
    }
    own->plan = prefits && arena_ok(&own->arena, error)
                    ? plan_of_folds(splits, folds->count, data, job, error)
                    : nullptr;
    if (!own->plan) {
        own_folds_free(own);
        return nullptr;
    }
    for (size_t k = 0; k < folds->count; k++) {
        parts[k] = *model;
        parts[k].fitted.state = known->states[k];
        prefits[k].model = &parts[k];
    }
    own->candidate = (Candidate){.spec = model->spec, .prefits = prefits};
    return own;
}

void own_folds_free(OwnFolds *own)
{
    if (own) {
        plan_free(own->plan);
        arena_free(&own->arena);
        free(own);
    }
}

Evaluation *own_folds_score_member(const Study *study, const Spec *spec, const CrossFitted *known,
                                   size_t member, Job *job, Error *error)
{
    const Dataset *data = study->data;
    const Pipeline shape = {
        .variants = 1, .width = dataset_width(data), .probabilities = data->class_count > 0};
    Arena arena = {};
    const Candidate candidate = {.spec = spec,
                                 .prefits = make_prefits(&shape, spec, data, known,
                                                         known->members[member].predictions, &arena,
                                                         error)};
    const Study alone = {.data = data,
                         .plan = study->plan,
                         .candidates = &candidate,
                         .count = 1,
                         .metrics = study->metrics,
                         .intervals = true};
    Evaluation *evaluation = candidate.prefits ? study_run_one(&alone, job, error) : nullptr;
    arena_free(&arena);
    return evaluation;
}
