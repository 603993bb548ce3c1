/* Fitting a pipeline and predicting with it. */
#include "pipeline/member.h"

#include "pipeline/shared.h"

#include <math.h>
#include <stdlib.h>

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

/* Learns the preprocessing, into `fitted`, and makes what the type's hooks take. */
static bool begin_fit(const FitRequest *request, Fitted *fitted, Arena *scratch, FitInput *input,
                      Error *error)
{
    const Spec *spec = request->specs[0];
    const Dataset *data = request->data;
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
        .refit_without = member_predict_left_out,
    };
    const bool known = split != NO_SPLIT && shared->moments;
    const PrepRequest prep = {
        .data = data,
        .sample = request->train,
        .spec = spec,
        .seed = request->seed,
        .transient = input->transient,
        .known = known ? shared->moments + split * data->feature_count : NULL,
        .notes = request->details ? &fitted->notes : NULL,
        .job = request->job,
    };
    if (request->train.size == 0) {
        return FAIL(error, "there are no rows to train on");
    }
    return job_check(request->job, error) && spec_check_task(spec, data->task, error) &&
           prep_learn(&prep, &fitted->arena, scratch, &input->design, error);
}

static void to_target_units(double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        values[i] = exp(values[i]);
    }
}

static void output_to_target_units(const Output *output, size_t variants, size_t rows)
{
    for (size_t v = 0; v < variants; v++) {
        to_target_units(output->values + v * output->stride, rows);
    }
}

/* Withdraws the facts that preprocessing has made untrue. */
static void settle_facts(const FitRequest *request, const Design *design, Fitted *fitted)
{
    const Spec *spec = request->specs[0];
    if (design->data != request->data || request->data->log_target) {
        fitted->squared_errors = NULL;
    }
    if (fitted->out_of_bag && spec->type->encoding != ENCODE_NONE &&
        spec_count(spec, "select", 0) > 0) {
        strings_add(&fitted->notes, "no out-of-bag score, since select saw every row's target; "
                                    "bagging selects within each bag, and kfold within each fold");
        fitted->out_of_bag = NULL;
        fitted->trace = (Trace){0};
    }
    if (fitted->out_of_bag && request->data->log_target) {
        to_target_units(fitted->out_of_bag, request->train.size);
    }
}

static Pipeline *pipeline_new(Spec *spec, const Dataset *data, size_t variants)
{
    Pipeline *pipeline = mem_small(1, sizeof *pipeline);
    pipeline->spec = spec;
    pipeline->variants = variants;
    pipeline->width = dataset_width(data);
    pipeline->probabilities = data->task == TASK_CLASSIFICATION && spec_gives_probabilities(spec);
    pipeline->log_target = data->log_target;
    return pipeline;
}

Pipeline *pipeline_fit(const FitRequest *request, Error *error)
{
    Pipeline *pipeline =
        pipeline_new(spec_copy(request->specs[0]), request->data, request->variants);
    Arena scratch = {0};
    FitInput input;
    const bool ok = begin_fit(request, &pipeline->fitted, &scratch, &input, error) &&
                    pipeline->spec->type->fit(&input, &pipeline->fitted, error);
    if (ok) {
        pipeline->prep = input.design.prep;
        settle_facts(request, &input.design, &pipeline->fitted);
        job_finish(request->job);
    } else {
        pipeline_free(pipeline);
    }
    arena_free(&scratch);
    return ok ? pipeline : NULL;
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

bool pipeline_predict(const Pipeline *pipeline, const Dataset *data, const Sample *sample,
                      const Output *output, Job *job, Error *error)
{
    const Member member = pipeline_as_member(pipeline);
    if (!member_predict(&member, &(Design){.data = data, .sample = *sample}, output, job, error)) {
        return false;
    }
    if (pipeline->log_target) {
        output_to_target_units(output, pipeline->variants, sample->size);
    }
    return true;
}

bool pipeline_predict_interval(const Pipeline *pipeline, const Dataset *data, const Sample *sample,
                               double *low, double *high, Job *job, Error *error)
{
    const Member member = pipeline_as_member(pipeline);
    const Design design = prep_design(pipeline->prep, data, sample, job);
    if (!member.type->predict_sd || pipeline->variants != 1) {
        return FAIL(error, "%s gives no predictive intervals; bayes does", member.type->name);
    }
    if (!member_predict(&member, &design, &(Output){low, sample->size}, job, error) ||
        !member.type->predict_sd(member.state, &design, high, error)) {
        return false;
    }
    for (size_t i = 0; i < sample->size; i++) {
        const double reach = normal_975 * high[i];
        high[i] = low[i] + reach;
        low[i] -= reach;
    }
    if (pipeline->log_target) {
        to_target_units(low, sample->size);
        to_target_units(high, sample->size);
    }
    return true;
}

bool pipeline_held_out_squares(const Pipeline *pipeline, const FitRequest *request,
                               const Sample *test, double *sums)
{
    const ModelType *type = pipeline->spec->type;
    const Shared *shared = request->shared;
    if (!type->held_out_squares || pipeline->log_target || request->split == NO_SPLIT ||
        !shared_serves(shared, pipeline->spec) || !shared->cache) {
        return false;
    }
    const Design design = prep_design(pipeline->prep, request->data, test, NULL);
    return type->held_out_squares(pipeline->fitted.state, &design, shared->cache, request->split,
                                  sums);
}

bool pipeline_leave_one_out(const FitRequest *request, const Output *output, bool *done,
                            Error *error)
{
    const Spec *spec = request->specs[0];
    *done = false;
    if (!spec->type->leave_one_out || !prep_keeps_shape(spec)) {
        return true;
    }
    FitRequest transient = *request;
    transient.transient = true;
    Fitted scratch = {0};
    FitInput input;
    const bool ok = begin_fit(&transient, &scratch, &scratch.arena, &input, error) &&
                    spec->type->leave_one_out(&input, output, done, error);
    if (ok && *done && request->data->log_target) {
        output_to_target_units(output, request->variants, request->train.size);
    }
    arena_free(&scratch.arena);
    strings_free(&scratch.notes);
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
    Fitted scratch = {0};
    FitInput input;
    const bool ok = begin_fit(&request, &scratch, &scratch.arena, &input, error) &&
                    spec->type->range(&input, param, low, high, error);
    arena_free(&scratch.arena);
    strings_free(&scratch.notes);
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
        prep_range(spec, data, found->name, low, high);
    }
    if (isnan(*low)) {
        nearby_range(found, spec_number(spec, found->name), low, high);
    }
    return true;
}

double pipeline_columns(const Spec *spec, const Dataset *data)
{
    return prep_estimate_terms(spec, data);
}

double pipeline_cost(const Spec *spec, const Dataset *data, size_t rows)
{
    Workload load = {(double)rows, (double)data->feature_count, (double)dataset_width(data), data};
    if (spec->type->encoding == ENCODE_NONE) {
        return spec->type->cost(spec, &load);
    }
    load.rows *= 1 + spec_number(spec, "augment");
    load.columns = fmin(prep_estimate_terms(spec, data), DESIGN_COLUMN_LIMIT);
    double seconds = 2e-9 * load.rows * load.columns * spec_number(spec, "degree");
    load.columns = fmin(load.columns, spec_number(spec, "select")); /* fmin passes over NaN */
    if (spec_count(spec, "pca", 0) > 0) {
        const double side = fmin(load.rows, load.columns);
        const double kept = fmin(side, spec_number(spec, "pca"));
        seconds += load.rows * load.columns * (5e-11 * side + 1e-9 * kept) + 2e-10 * pow(side, 3);
        load.columns = kept;
    }
    return seconds + spec->type->cost(spec, &load);
}

double pipeline_leave_one_out_cost(const Spec *spec, const Dataset *data, size_t variants)
{
    if (!spec->type->leave_one_out || !prep_keeps_shape(spec)) {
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
    archive_bool(archive, &pipeline->log_target);
    member_archive(&member, spec, data, archive, &pipeline->fitted.arena);
    pipeline->prep = member.prep;
    pipeline->fitted.state = member.state;
    if (!archive_require(archive, !pipeline->log_target || data->task == TASK_REGRESSION)) {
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
    archive_bool(archive, &(*pipeline)->log_target);
    member_archive(&member, (*pipeline)->spec, data, archive, NULL);
}
