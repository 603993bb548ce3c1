/* Fitting a pipeline, and the questions that take the start of a fit. */
#include "pipeline/member.h"

#include "model/loss.h"
#include "pipeline/out_of_fold.h"
#include "pipeline/shared.h"
#include "pipeline/weights.h"

#include <math.h>
#include <stdlib.h>

/* Learns the steps and the preprocessing, and makes what the type's hooks take. */
static bool begin_fit(const FitRequest *request, Pipeline *pipeline, Arena *scratch,
                      FitInput *input, Error *error)
{
    const Spec *spec = request->specs[0];
    const Dataset *data = request->data;
    Fitted *fitted = &pipeline->fitted;
    const Shared *shared = shared_serves(request->shared, spec) ? request->shared : NULL;
    const size_t split = shared ? request->split : NO_SPLIT;
    *input = (FitInput){
        .specs = request->specs,
        .variants = request->variants,
        .seed = request->seed,
        .shared = shared ? shared->cache : NULL,
        .split = split,
        .details = request->details,
        .transient = request->transient || (split != NO_SPLIT && !request->details),
        .job = request->job,
        .validation = request->validation,
        .watch = request->watch,
        .refit_without = member_predict_left_out,
    };
    if (request->train.size == 0) {
        return FAIL(error, "there are no rows to train on");
    }
    Rows rows = {data, request->train};
    if (!weights_settle(&rows, scratch, error)) {
        return false;
    }
    const StepInput source = {rows.data,     rows.sample,      spec,
                              request->seed, request->details, request->job};
    if (!job_check(request->job, error) || !spec_check_task(spec, data->task, error) ||
        !loss_check(spec, data, &fitted->notes, error) ||
        !steps_fit(&source, &pipeline->steps, &rows, &fitted->arena, scratch, error)) {
        return false;
    }
    const bool known = split != NO_SPLIT && shared->moments;
    const PrepRequest prep = {
        .data = rows.data,
        .sample = rows.sample,
        .spec = spec,
        .seed = request->seed,
        .transient = input->transient,
        .known = known ? shared->moments + split * data->feature_count : NULL,
        .notes = request->details ? &fitted->notes : NULL,
        .job = request->job,
    };
    input->transient &= pipeline->steps.count == 0;
    if (!prep_learn(&prep, &fitted->arena, scratch, &input->design, error)) {
        return false;
    }
    if (!request->validation) {
        return true;
    }
    rows = (Rows){data, request->validation->rows};
    if (!steps_transform(&pipeline->steps, &rows, scratch, request->job, error)) {
        return false;
    }
    const Design held = prep_design(input->design.prep, rows.data, &rows.sample, request->job);
    const Loss loss = spec_loss(spec);
    return validation_start(request->validation, data, &held, &loss, scratch, error);
}

/* Withdraws the facts that preprocessing has made untrue. */
static void settle_facts(const FitRequest *request, const Design *design, Fitted *fitted)
{
    const Spec *spec = request->specs[0];
    if (design->data != request->data || request->data->transform) {
        fitted->squared_errors = NULL;
    }
    if (fitted->out_of_bag && spec->type->encoding != ENCODE_NONE &&
        spec_count(spec, "select", 0) > 0) {
        strings_add(&fitted->notes, "no out-of-bag score, since select saw every row's target; "
                                    "bagging selects within each bag, and kfold within each fold");
        fitted->out_of_bag = NULL;
        fitted->trace = (Trace){0};
    }
}

Pipeline *pipeline_new(Spec *spec, const Dataset *data, size_t variants)
{
    Pipeline *pipeline = mem_small(1, sizeof *pipeline);
    pipeline->spec = spec;
    pipeline->variants = variants;
    pipeline->width = dataset_width(data);
    pipeline->probabilities = data->task == TASK_CLASSIFICATION && spec_gives_probabilities(spec);
    return pipeline;
}

Pipeline *member_fit(const FitRequest *request, Error *error)
{
    Pipeline *pipeline =
        pipeline_new(spec_copy(request->specs[0]), request->data, request->variants);
    Arena scratch = {0};
    FitInput input;
    const bool ok = begin_fit(request, pipeline, &scratch, &input, error) &&
                    pipeline->spec->type->fit(&input, &pipeline->fitted, error);
    if (ok) {
        pipeline->prep = input.design.prep;
        settle_facts(request, &input.design, &pipeline->fitted);
        if (pipeline->fitted.out_of_bag) {
            dataset_expose(request->data, &request->train, pipeline->fitted.out_of_bag);
        }
        job_finish(request->job);
    } else {
        pipeline_free(pipeline);
    }
    arena_free(&scratch);
    return ok ? pipeline : NULL;
}

static bool learn_outputs(Pipeline *pipeline, const FitRequest *request, OutputNeeds needs,
                          Error *error)
{
    Arena scratch = {0};
    FitInput input = {.design.data = request->data,
                      .specs = request->specs,
                      .variants = request->variants,
                      .seed = request->seed,
                      .job = request->job};
    Output predictions;
    const Prediction out_of_bag = {.data = request->data,
                                   .sample = request->train,
                                   .scores = pipeline->fitted.out_of_bag,
                                   .job = request->job};
    const bool ok =
        out_of_fold_predict(pipeline, request, needs, &scratch, &input.design.sample, &predictions,
                            error) &&
        outputs_learn(&pipeline->outputs, &input, &predictions, &pipeline->fitted, error) &&
        (!out_of_bag.scores || outputs_apply(&pipeline->outputs, 0, &out_of_bag, error));
    pipeline->probabilities =
        request->data->class_count > 0 && outputs_give_probabilities(pipeline->spec);
    arena_free(&scratch);
    return ok;
}

Pipeline *pipeline_fit(const FitRequest *request, Error *error)
{
    const Spec *spec = request->specs[0];
    if (!spec_check_task(spec, request->data->task, error) ||
        !outputs_check(spec, request->data, error)) {
        return nullptr;
    }
    const OutputNeeds needs = outputs_needs(spec, request->data);
    if (needs.folds == 0) {
        return member_fit(request, error);
    }
    const double share = spec->type->cross_fitted ? 1 : 1 / (double)needs.folds;
    FitRequest own = *request;
    own.job = &JOB_PART(request->job, share);
    Pipeline *pipeline = member_fit(&own, error);
    own.job = &JOB_PART(request->job, 1 - share);
    if (pipeline && !learn_outputs(pipeline, &own, needs, error)) {
        pipeline_free(pipeline);
        return nullptr;
    }
    job_finish(request->job);
    return pipeline;
}

void pipeline_free(Pipeline *pipeline)
{
    if (pipeline) {
        spec_free(pipeline->spec);
        arena_free(&pipeline->fitted.arena);
        strings_free(&pipeline->fitted.notes);
        free(pipeline);
    }
}

bool pipeline_held_out_squares(const Pipeline *pipeline, const FitRequest *request,
                               const Sample *test, double *sums)
{
    const ModelType *type = pipeline->spec->type;
    const Shared *shared = request->shared;
    if (!type->held_out_squares || spec_loss(pipeline->spec).kind != LOSS_SQUARED ||
        pipeline->outputs.count > 0 || request->split == NO_SPLIT ||
        !shared_serves(shared, pipeline->spec) || !shared->cache) {
        return false;
    }
    const Design design = prep_design(pipeline->prep, request->data, test, NULL);
    return type->held_out_squares(pipeline->fitted.state, &design, shared->cache, request->split,
                                  sums);
}

bool pipeline_may_take_shortcut(const Spec *spec, const Dataset *data)
{
    return spec->type->leave_one_out && !data->fit_weights &&
           spec_loss(spec).kind == LOSS_SQUARED &&
           !(spec_is_baseline(spec) && data->pinball_quantile > 0) && prep_keeps_shape(spec) &&
           !steps_may_act(spec, data) && outputs_needs(spec, data).folds == 0;
}

bool pipeline_leave_one_out(const FitRequest *request, const Output *output, bool *done,
                            Error *error)
{
    const Spec *spec = request->specs[0];
    *done = false;
    if (!pipeline_may_take_shortcut(spec, request->data)) {
        return true;
    }
    FitRequest transient = *request;
    transient.transient = true;
    Pipeline scratch = {0};
    FitInput input;
    const bool ok = begin_fit(&transient, &scratch, &scratch.fitted.arena, &input, error) &&
                    spec->type->leave_one_out(&input, output, done, error);
    arena_free(&scratch.fitted.arena);
    strings_free(&scratch.fitted.notes);
    return ok;
}

static bool type_range(const Spec *spec, const Dataset *data, const char *param, double *low,
                       double *high, Job *job, Error *error)
{
    const FitRequest request = {.data = data,
                                .train = dataset_all(data),
                                .specs = &spec,
                                .variants = 1,
                                .split = NO_SPLIT,
                                .transient = true,
                                .job = &JOB_PART(job, 0)};
    Pipeline scratch = {0};
    FitInput input;
    const bool ok = begin_fit(&request, &scratch, &scratch.fitted.arena, &input, error) &&
                    spec->type->range(&input, param, low, high, error);
    arena_free(&scratch.fitted.arena);
    strings_free(&scratch.fitted.notes);
    return ok;
}

/* Around the present value, for a parameter that its type has no view on. */
static void nearby_range(const ParamSpec *param, double value, double *low, double *high)
{
    const double step = param->step > 0 ? param->step : 1;
    const double reach = param->kind == PARAM_REAL ? 100 : 10;
    const double centre = value > 0 ? value : step;
    *low = param->logarithmic ? centre / reach : param->low + (param->above_low ? step : 0);
    *high = param->logarithmic ? centre * reach : fmax(2 * centre, *low + 20 * step);
    *low = fmax(param->kind == PARAM_REAL ? *low : ceil(*low), param->low);
    *high = fmin(*high, param->high - (param->below_high ? step : 0));
}

bool pipeline_range(const Spec *spec, const Dataset *data, const char *param, double *low,
                    double *high, Job *job, Error *error)
{
    const ParamSpec *found = spec_param(spec, param, error);
    if (!found) {
        return false;
    }
    if (!param_is_numeric(found)) {
        return FAIL(error, "%s is not a number, so it has no range; list its values", found->name);
    }
    *low = *high = NAN;
    if (spec->type->range && !type_range(spec, data, found->name, low, high, job, error)) {
        return false;
    }
    if (isnan(*low)) {
        Arena scratch = {0};
        const Dataset shape = steps_estimate(spec, data, &scratch, &(double){0});
        prep_range(spec, &shape, found->name, low, high);
        arena_free(&scratch);
    }
    if (isnan(*low)) {
        nearby_range(found, spec_number(spec, found->name), low, high);
    }
    return true;
}
