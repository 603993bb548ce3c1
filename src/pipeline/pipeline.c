/* Fitting a pipeline and predicting with it. */
#include "pipeline/member.h"

#include "model/loss.h"
#include "pipeline/out_of_fold.h"
#include "pipeline/shared.h"
#include "pipeline/weights.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double normal_975 = 1.959963984540054;

const char *pipeline_path_param(const Spec *a, const Spec *b)
{
    if (spec_equal(a, b, NULL)) {
        return NULL;
    }
    for (const Spec *owner = a; owner;) {
        for (const char *const *name = owner->type->path_params; name && *name; name++) {
            if (spec_equal(a, b, *name)) {
                return *name;
            }
        }
        owner = owner->type->most_members == 1 ? owner->members[0] : NULL;
    }
    return NULL;
}

double pipeline_path_cost(const Spec *spec, const char *param, double others, double own)
{
    while (param && !text_is_among(param, spec->type->path_params)) {
        spec = spec->members[0];
    }
    return spec->type->solves_each_variant ? others + own : fmax(others, own);
}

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

static Pipeline *pipeline_new(Spec *spec, const Dataset *data, size_t variants)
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

bool pipeline_has_bounds(const Pipeline *pipeline)
{
    return pipeline->width == 1 &&
           (outputs_give_intervals(pipeline->spec) || pipeline->spec->type->predict_sd);
}

/* The model's own 95% interval, about `means`. */
static bool predict_normal_bounds(const Pipeline *pipeline, const Prediction *means, Error *error)
{
    if (means->data->exposure) {
        return FAIL(error, "under exposure=, only interval= gives intervals; `set interval=0.95`");
    }
    Arena scratch = {0};
    Rows rows = {means->data, means->sample};
    bool ok = steps_transform(&pipeline->steps, &rows, &scratch, means->job, error);
    const Design design = prep_design(pipeline->prep, rows.data, &rows.sample, means->job);
    ok =
        ok && pipeline->spec->type->predict_sd(pipeline->fitted.state, &design, means->high, error);
    for (size_t i = 0; ok && i < means->sample.size; i++) {
        means->low[i] = means->scores[i] - normal_975 * means->high[i];
        means->high[i] = means->scores[i] + normal_975 * means->high[i];
    }
    arena_free(&scratch);
    return ok;
}

bool pipeline_predict_bounds(const Pipeline *pipeline, const Dataset *data, const Sample *sample,
                             const Output *output, const Output bounds[2], Job *job, Error *error)
{
    const Member member = pipeline_as_member(pipeline);
    bool ok =
        member_predict(&member, &(Design){.data = data, .sample = *sample}, output, job, error);
    for (size_t v = 0; ok && v < pipeline->variants; v++) {
        const Prediction prediction = {data,
                                       *sample,
                                       output->values + v * output->stride,
                                       bounds ? bounds[0].values + v * bounds[0].stride : nullptr,
                                       bounds ? bounds[1].values + v * bounds[1].stride : nullptr,
                                       job};
        dataset_expose(data, sample, prediction.scores);
        ok = (!bounds || outputs_give_intervals(pipeline->spec) ||
              predict_normal_bounds(pipeline, &prediction, error)) &&
             outputs_apply(&pipeline->outputs, v, &prediction, error);
    }
    return ok;
}

bool pipeline_predict(const Pipeline *pipeline, const Dataset *data, const Sample *sample,
                      const Output *output, Job *job, Error *error)
{
    return pipeline_predict_bounds(pipeline, data, sample, output, nullptr, job, error);
}

Decision pipeline_decision(const Pipeline *pipeline, const Dataset *data)
{
    return outputs_decide(&pipeline->outputs, 0, pipeline->spec, data);
}

/* The stages learn from the other folds, unless there are none. */
static bool finish_fold(const Spec *spec, const InnerFolds *folds, size_t fold,
                        const double *predictions, const Prediction *finished, Error *error)
{
    const Dataset *data = finished->data;
    Fitted scratch = {0};
    InnerFolds others = {folds->count,
                         arena_copy(&scratch.arena, folds->splits, folds->count, sizeof(Split))};
    double *theirs = ARENA_ARRAY(&scratch.arena, double, data->rows *dataset_width(data));
    bool ok = arena_ok(&scratch.arena, error);
    for (size_t k = 0, used = 0; ok && k < folds->count; k++) {
        const size_t cells = folds->splits[k].test.size * dataset_width(data);
        const bool left_out = k == fold && folds->count > 1;
        memcpy(theirs + used, predictions, cells * sizeof *theirs);
        others.splits[k].test.size *= !left_out;
        used += left_out ? 0 : cells;
        predictions += cells;
    }
    const Sample all = dataset_all(data);
    FitInput input = {.design.data = data, .specs = &spec, .variants = 1, .job = finished->job};
    Output ordered;
    Outputs outputs;
    ok = ok &&
         out_of_fold_order(data, &all, &others, theirs, &scratch.arena, &input.design.sample,
                           &ordered, error) &&
         outputs_learn(&outputs, &input, &ordered, &scratch, error) &&
         outputs_apply(&outputs, 0, finished, error);
    arena_free(&scratch.arena);
    strings_free(&scratch.notes);
    return ok;
}

bool pipeline_finish_out_of_fold(const Spec *spec, const Dataset *data, const InnerFolds *folds,
                                 const double *predictions, double *out, Error *error)
{
    const bool staged = outputs_needs(spec, data).folds > 0;
    bool ok = true;
    for (size_t k = 0, first = 0; ok && k < folds->count; k++) {
        const Prediction finished = {
            .data = data, .sample = folds->splits[k].test, .scores = out + first, .job = &(Job){0}};
        const size_t cells = finished.sample.size * dataset_width(data);
        memcpy(out + first, predictions + first, cells * sizeof *out);
        dataset_expose(data, &finished.sample, out + first);
        ok = !staged || finish_fold(spec, folds, k, predictions, &finished, error);
        first += cells;
    }
    return ok;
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

static bool may_take_shortcut(const Spec *spec, const Dataset *data)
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
    if (!may_take_shortcut(spec, request->data)) {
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

static double estimate_columns(const Spec *spec, const Dataset *data, double *step_seconds)
{
    Arena scratch = {0};
    const Dataset shape = steps_estimate(spec, data, &scratch, step_seconds);
    const double columns = prep_estimate_terms(spec, &shape);
    arena_free(&scratch);
    return columns;
}

double pipeline_columns(const Spec *spec, const Dataset *data)
{
    return estimate_columns(spec, data, &(double){0});
}

double member_cost(const Spec *spec, const Dataset *data, size_t rows)
{
    Workload load = {(double)rows, (double)data->feature_count, (double)dataset_width(data), data};
    if (spec->type->encoding == ENCODE_NONE) {
        return spec->type->cost(spec, &load);
    }
    double seconds;
    load.columns = fmin(estimate_columns(spec, data, &seconds), DESIGN_COLUMN_LIMIT);
    seconds *= load.rows;
    load.rows *= 1 + spec_number(spec, "augment");
    seconds += 2e-9 * load.rows * load.columns * spec_number(spec, "degree");
    load.columns = fmin(load.columns, spec_number(spec, "select")); /* fmin passes over NaN */
    if (spec_count(spec, "pca", 0) > 0) {
        const double side = fmin(load.rows, load.columns);
        const double kept = fmin(side, spec_number(spec, "pca"));
        seconds += load.rows * load.columns * (5e-11 * side + 1e-9 * kept) + 2e-10 * pow(side, 3);
        load.columns = kept;
    }
    return seconds + spec->type->cost(spec, &load);
}

double pipeline_cost(const Spec *spec, const Dataset *data, size_t rows)
{
    return member_cost(spec, data, rows) *
           (1 + out_of_fold_fits(spec, data, rows, outputs_needs(spec, data)));
}

double pipeline_leave_one_out_cost(const Spec *spec, const Dataset *data, size_t variants)
{
    if (!may_take_shortcut(spec, data)) {
        return INFINITY;
    }
    const Workload load = {(double)data->rows, prep_estimate_terms(spec, data),
                           (double)dataset_width(data), data};
    return spec->type->leave_one_out_cost
               ? spec->type->leave_one_out_cost(spec, &load, (double)variants)
               : pipeline_cost(spec, data, data->rows);
}

static Spec *read_spec(const Dataset *data, Archive *archive)
{
    Arena arena = {0};
    char *text = NULL;
    archive_string(archive, &arena, &text);
    Error error;
    Spec *spec = text ? spec_parse(text, &error) : NULL;
    arena_free(&arena);
    if (!archive_require(archive, spec && spec_check_task(spec, data->task, &error))) {
        spec_free(spec);
        return NULL;
    }
    return spec;
}

static Pipeline *read_model(const Dataset *data, Archive *archive)
{
    Spec *spec = read_spec(data, archive);
    if (!spec) {
        return NULL;
    }
    Pipeline *pipeline = pipeline_new(spec, data, 1);
    Member member = {0};
    if (!archive_since(archive, 3)) {
        archive_bool(archive, &(bool){0}); /* whether the target was logged, which `data` says */
    }
    member_archive(&member, spec, data, archive, &pipeline->fitted.arena);
    outputs_archive(&pipeline->outputs, spec, data, archive, &pipeline->fitted.arena);
    pipeline->probabilities = data->class_count > 0 && outputs_give_probabilities(spec);
    pipeline->steps = member.steps;
    pipeline->prep = member.prep;
    pipeline->fitted.state = member.state;
    if (!archive_require(archive, true)) {
        pipeline_free(pipeline);
        return NULL;
    }
    return pipeline;
}

void pipeline_archive(Pipeline **pipeline, const Dataset *data, Archive *archive)
{
    if (archive->reading) {
        *pipeline = read_model(data, archive);
        return;
    }
    char *text = spec_text((*pipeline)->spec);
    archive_string(archive, NULL, &text);
    free(text);
    Member member = pipeline_as_member(*pipeline);
    member_archive(&member, (*pipeline)->spec, data, archive, NULL);
    outputs_archive(&(*pipeline)->outputs, (*pipeline)->spec, data, archive, NULL);
}
