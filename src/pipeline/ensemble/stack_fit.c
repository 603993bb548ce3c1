/* Fitting a stack: every member on every inner fold, then the blend. Members are a stream of
 * tasks, so other machines may fit them, and they arrive in order. */
#include "pipeline/ensemble/stack.h"

#include "base/random.h"
#include "base/tasks.h"
#include "num/vector.h"
#include "pipeline/cross_fit.h"
#include "pipeline/ensemble/blend.h"

#include <math.h>
#include <stdlib.h>

/* With a single fold, this share of the rows is held out. */
static const double lone_fold_share = 0.1;

/* Of a table with more cells, one member at a time takes memory enough. */
enum { SIDE_BY_SIDE_CELLS = 1 << 22 };

typedef struct {
    const FitInput *input;
    const Dataset *data;
    Fitted *fitted;
    Job *job; /* the members' */
    MemberSpecs specs;
    double shares[MEMBER_LIMIT]; /* of the job */
    size_t first;                /* the member that the stream starts with */

    CrossFitted *known;
    size_t starts[STACK_FOLD_LIMIT + 1]; /* of each fold, among the held-out rows */
    uint8_t *halves;                     /* [held-out row] */
    Member *fits[MEMBER_LIMIT];          /* [fold], and under time one more: to all the rows */
    Arena fit_arenas[MEMBER_LIMIT];
    Error failure; /* the first member's to fail */
    Arena scratch;
} StackFit;

static size_t fit_count(const StackFit *work)
{
    return work->known->folds.count + (work->data->times != nullptr);
}

static bool make_folds(StackFit *work, Error *error)
{
    const Sample *sample = &work->input->design.sample;
    const size_t wanted = spec_count(work->input->specs[0], "folds", 1);
    const uint64_t seed = seed_derive(work->input->seed, MEMBER_LIMIT);
    InnerFolds *folds = &work->known->folds;
    if (!inner_folds(work->data, sample, MAX(wanted, 2), seed, &work->fitted->arena, folds,
                     error)) {
        return false;
    }
    if (folds->count == 0) {
        return FAIL(error, "a stack holds some rows out, so it needs two or more rows, groups or "
                           "times; choose a single model");
    }
    folds->count = MIN(folds->count, wanted);
    if (wanted == 1 && !inner_split(work->data, sample, lone_fold_share, seed, &work->fitted->arena,
                                    folds->splits, error)) {
        return false;
    }
    for (size_t k = 0; k < folds->count; k++) {
        work->starts[k + 1] = work->known->rows += folds->splits[k].test.size;
    }
    return true;
}

/* Along the structure too. A fold of one row, group or time stays whole. */
static bool halve_folds(StackFit *work, Error *error)
{
    const InnerFolds *folds = &work->known->folds;
    work->halves = ARENA_ZEROED(&work->scratch, uint8_t, work->known->rows);
    bool ok = arena_ok(&work->scratch, error);
    for (size_t k = 0; ok && k < folds->count; k++) {
        const Sample *test = &folds->splits[k].test;
        Arena arena = {};
        InnerFolds parts;
        ok = inner_folds(work->data, test, work->data->times ? 1 : 2, work->input->seed, &arena,
                         &parts, error);
        const Sample half = ok && parts.count > 0 ? parts.splits[0].test : (Sample){};
        for (size_t i = 0, next = 0; next < half.size; i++) {
            next += work->halves[work->starts[k] + i] = sample_row(test, i) == half.rows[next];
        }
        arena_free(&arena);
    }
    return ok;
}

/* One member, while it is being fitted. */
typedef struct {
    const StackFit *stack;
    const Spec *spec;
    uint64_t seed;
    double *predictions;
    Pipeline *fits[STACK_FOLD_LIMIT + 1];
    double seconds[STACK_FOLD_LIMIT + 1];
} MemberFit;

static bool stops_early(const Spec *spec)
{
    return spec->type->trace == TRACE_ROUNDS && spec_is(spec, "early_stopping", "yes");
}

static bool fit_rows(MemberFit *member, size_t index, FitRequest request, Error *error)
{
    const double start = clock_seconds();
    request.data = member->stack->data;
    request.variants = 1;
    request.seed = seed_derive(member->seed, index);
    request.split = NO_SPLIT;
    request.transient = member->stack->input->transient;
    member->fits[index] = member_fit(&request, error);
    member->seconds[index] = clock_seconds() - start;
    return member->fits[index] != nullptr;
}

static bool fit_fold(void *context, size_t fold, const Split *split, Job *job, Error *error)
{
    MemberFit *member = context;
    const StackFit *work = member->stack;
    const size_t width = dataset_width(work->data);
    const Output output = {member->predictions + work->starts[fold] * width,
                           split->test.size * width};
    Validation validation = {.rows = split->test,
                             .halves = work->halves + work->starts[fold],
                             .predictions = output.values};
    const FitRequest request = {.train = split->train,
                                .specs = &member->spec,
                                .validation = stops_early(member->spec) ? &validation : nullptr,
                                .job = job};
    if (!fit_rows(member, fold, request, error)) {
        return false;
    }
    const Member fit = pipeline_as_member(member->fits[fold]);
    return request.validation ||
           member_predict(&fit, &(Design){.data = work->data, .sample = split->test}, &output,
                          &JOB_PART(job, 0), error);
}

/* No fold's fit has seen the latest rows, and most have seen few. So the member is fitted once
 * more, for as many rounds as the folds found good, the later folds counting for more. */
static bool fit_all_times(MemberFit *member, Job *job, Error *error)
{
    const InnerFolds *folds = &member->stack->known->folds;
    double rounds = 0;
    double total = 0;
    for (size_t k = 0; k < folds->count; k++) {
        const double weight = (double)folds->splits[k].train.size;
        rounds += weight * (double)member->fits[k]->fitted.iterations;
        total += weight;
    }
    Spec *spec = spec_copy(member->spec);
    const FitRequest request = {.train = member->stack->input->design.sample,
                                .specs = (const Spec *const[]){spec},
                                .job = job};
    const bool ok = (!stops_early(spec) ||
                     (spec_set(spec, "early_stopping", "no", error) &&
                      spec_set(spec, spec->type->complexity,
                               number_exact(fmax(round(rounds / total), 1)).chars, error))) &&
                    fit_rows(member, folds->count, request, error);
    spec_free(spec);
    return ok;
}

static bool fit_member(MemberFit *member, Job *job, Error *error)
{
    const StackFit *work = member->stack;
    const double last_share = work->data->times ? 2 / (double)(fit_count(work) + 1) : 0;
    if (!cross_fit(&work->known->folds, fit_fold, member, &JOB_PART(job, 1 - last_share), error)) {
        return false;
    }
    for (size_t i = 0; i < work->known->rows * dataset_width(work->data); i++) {
        if (!isfinite(member->predictions[i])) {
            return FAIL(error, "some of its predictions are not finite; try other settings");
        }
    }
    return !work->data->times || fit_all_times(member, &JOB_PART(job, last_share), error);
}

static void write_member(const MemberFit *member, Archive *result)
{
    const StackFit *work = member->stack;
    double seconds = vector_sum(member->seconds, fit_count(work));
    archive_double(result, &seconds);
    archive_numbers(result, member->predictions, work->known->rows * dataset_width(work->data),
                    sizeof(double));
    for (size_t k = 0; k < fit_count(work); k++) {
        Member fit = pipeline_as_member(member->fits[k]);
        member_archive(&fit, member->spec, work->data, result, nullptr);
    }
}

/* A member's own failure is a result, so that the rest go on. */
static bool produce(void *context, size_t task, Archive *result, Error *error)
{
    const StackFit *work = context;
    const size_t index = work->first + task;
    MemberFit member = {work, work->specs.specs[index], seed_derive(work->input->seed, index),
                        .predictions = mem_array(work->known->rows * dataset_width(work->data),
                                                 sizeof(double), error)};
    Job job = JOB_PART(work->job, work->shares[index]);
    Error failure = {};
    if (member.predictions) {
        char *message = fit_member(&member, &job, &failure) ? nullptr : failure.message;
        archive_string(result, nullptr, &message);
        if (!message) {
            write_member(&member, result);
        }
    }
    for (size_t k = 0; k < fit_count(work); k++) {
        pipeline_free(member.fits[k]);
    }
    const bool ok =
        member.predictions && (failure.kind != ERROR_CANCELLED || job_check(&job, error));
    job_finish(&job);
    free(member.predictions);
    return ok;
}

static void read_member(StackFit *work, size_t index, Archive *result)
{
    CrossFittedMember *member = &work->known->members[index];
    const size_t values = work->known->rows * dataset_width(work->data);
    Arena *arena = &work->fit_arenas[index];
    member->predictions = ARENA_ARRAY(&work->fitted->arena, double, values);
    work->fits[index] = ARENA_ZEROED(arena, Member, fit_count(work));
    result->out_of_memory |= !member->predictions || !work->fits[index];
    archive_double(result, &member->seconds);
    if (archive_require(result, true)) {
        archive_numbers(result, member->predictions, values, sizeof(double));
    }
    for (size_t k = 0; archive_require(result, true) && k < fit_count(work); k++) {
        member_archive(&work->fits[index][k], work->specs.specs[index], work->data, result, arena);
    }
}

static bool consume(void *context, size_t task, Archive *result, Error *error)
{
    StackFit *work = context;
    const size_t index = work->first + task;
    char *message = nullptr;
    archive_string(result, &work->scratch, &message);
    if (message) {
        const char *name = work->specs.specs[index]->type->name;
        strings_add(&work->fitted->notes, "the stack goes without %s: %s", name, message);
        if (work->failure.kind == ERROR_NONE) {
            error_set(&work->failure, "%s: %s", name, message);
        }
    } else {
        read_member(work, index, result);
    }
    if (!archive_ok(result, error)) {
        return false;
    }
    work->known->member_count = index + 1;
    job_reach(work->job, vector_sum(work->shares, index + 1));
    const FitWatch *watch = work->input->watch;
    if (watch) {
        watch->on_member(watch->self, work->known);
    }
    return true;
}

static bool fit_members(StackFit *work, Error *error)
{
    const size_t count = work->specs.count;
    const size_t rows = work->input->design.sample.size;
    for (size_t m = 0; m < count; m++) {
        work->shares[m] = pipeline_cost(work->specs.specs[m], work->data, rows);
    }
    /* Cheap members are seldom as cheap as their estimates. */
    vector_shift(0.1 * vector_sum(work->shares, count) / (double)count, work->shares, count);
    vector_scale(1 / vector_sum(work->shares, count), work->shares, count);
    const size_t at_once = rows * work->data->feature_count > SIDE_BY_SIDE_CELLS ? 1 : count;
    bool ok = true;
    for (; ok && work->first < count; work->first += at_once) {
        ok = tasks_stream(work->job, &(TaskStream){at_once, produce, consume, work}, error);
    }
    bool any = false;
    for (size_t m = 0; m < work->known->member_count; m++) {
        any = any || work->fits[m];
    }
    if (ok && !any) {
        *error = work->failure;
    }
    return any && (ok || (work->input->watch && error->kind == ERROR_CANCELLED));
}

/* The held-out rows as the blend sees them. They are in parts, each of which is predicted with
 * weights from other parts: the folds, or the halves of a single one. */
typedef struct {
    Blend blend;
    double *row_weights;
    uint8_t *parts;
    size_t part_count;
    bool forward;                    /* a part's weights come from earlier ones */
    double (*weights)[MEMBER_LIMIT]; /* [part], and last those from all the rows */
    double *blended;
} Blending;

static bool start_blending(StackFit *work, Blending *blending, Error *error)
{
    const CrossFitted *known = work->known;
    const size_t folds = known->folds.count;
    const size_t values = known->rows * dataset_width(work->data);
    double *responses = ARENA_ARRAY(&work->scratch, double, known->rows);
    *blending = (Blending){
        .blend = {known->rows, work->data->class_count, known->member_count,
                  .responses = responses},
        .row_weights = ARENA_ARRAY(&work->scratch, double, known->rows),
        .parts = folds > 1 ? ARENA_ARRAY(&work->scratch, uint8_t, known->rows) : work->halves,
        .part_count = MAX(folds, 2),
        .forward = work->data->times != nullptr,
        .weights = arena_zeroed(&work->scratch, folds + 2, sizeof *blending->weights),
        .blended = ARENA_ZEROED(&work->fitted->arena, double, values),
    };
    if (!arena_ok(&work->scratch, error) || !arena_ok(&work->fitted->arena, error)) {
        return false;
    }
    for (size_t m = 0; m < known->member_count; m++) {
        blending->blend.predictions[m] = known->members[m].predictions;
    }
    for (size_t k = 0, row = 0; k < folds; k++) {
        const Split *split = &known->folds.splits[k];
        /* The more of the past a fold trains on, the more it is like the final fit. */
        const double weight = blending->forward ? (double)split->train.size : 1;
        for (size_t i = 0; i < split->test.size; i++, row++) {
            responses[row] = work->data->response[sample_row(&split->test, i)];
            blending->row_weights[row] = weight * fit_weight(work->data, &split->test, i);
            blending->parts[row] = folds > 1 ? (uint8_t)k : blending->parts[row];
        }
    }
    return true;
}

/* The earliest part has no past, and takes its weights from the next. */
static bool informs(const Blending *blending, size_t source, size_t part)
{
    return !blending->forward ? source != part : part == 0 ? source == 1 : source < part;
}

static bool weigh_part(void *context, size_t part, Error *error)
{
    const Blending *blending = context;
    const size_t rows = blending->blend.rows;
    double *row_weights = mem_array(rows, sizeof *row_weights, error);
    for (size_t row = 0; row_weights && row < rows; row++) {
        row_weights[row] =
            informs(blending, blending->parts[row], part) ? blending->row_weights[row] : 0;
    }
    const bool ok =
        row_weights && blend_weights(&blending->blend, row_weights, blending->weights[part], error);
    free(row_weights);
    return ok;
}

static bool blend_out_of_fold(Blending *blending, Job *job, Error *error)
{
    const Blend *blend = &blending->blend;
    const size_t width = MAX(blend->class_count, 1);
    if (!tasks_run(job, blending->part_count, weigh_part, blending, error)) {
        return false;
    }
    for (size_t row = 0; row < blend->rows; row++) {
        for (size_t m = 0; m < blend->member_count; m++) {
            const double weight = blending->weights[blending->parts[row]][m];
            for (size_t i = row * width; weight > 0 && i < (row + 1) * width; i++) {
                blending->blended[i] += weight * blend->predictions[m][i];
            }
        }
    }
    return true;
}

/* Gives the members that have some weight `count` of their fits, from the first-th on. */
static void take_fits(const StackFit *work, size_t first, size_t count, Stack *stack)
{
    for (size_t m = 0; m < stack->count; m++) {
        if (stack->weights[m] > 0) {
            stack->members[m] = (MemberFits){count, work->fits[m] + first};
        }
    }
}

static bool record_folds(StackFit *work, const Stack *stack, Blending *blending, Error *error)
{
    CrossFitted *known = work->known;
    Stack *parts = ARENA_ARRAY(&work->fitted->arena, Stack, known->folds.count);
    known->states = ARENA_ARRAY(&work->fitted->arena, void *, known->folds.count);
    if (!arena_ok(&work->fitted->arena, error)) {
        return false;
    }
    for (size_t k = 0; k < known->folds.count; k++) {
        parts[k] = *stack;
        take_fits(work, k, 1, &parts[k]);
        known->states[k] = &parts[k];
    }
    for (size_t m = 0; m < stack->count; m++) {
        known->members[m].weight = stack->weights[m];
    }
    known->predictions = blending->blended;
    work->fitted->cross_fitted = known;
    return blend_out_of_fold(blending, work->input->job, error);
}

static bool blend_members(StackFit *work, Error *error)
{
    Arena *arena = &work->fitted->arena;
    Stack *stack = work->fitted->state = ARENA_ZEROED(arena, Stack, 1);
    Blending blending;
    if (!arena_ok(arena, error) || !start_blending(work, &blending, error) ||
        !blend_weights(&blending.blend, blending.row_weights, stack->weights, error)) {
        return false;
    }
    stack->count = work->known->member_count;
    for (size_t m = 0; m < stack->count; m++) {
        stack->names[m] = member_name(work->specs.specs[m], arena);
        if (stack->weights[m] > 0) {
            arena_absorb(arena, &work->fit_arenas[m]);
        }
    }
    const size_t folds = work->known->folds.count;
    take_fits(work, work->data->times ? folds : 0, work->data->times ? 1 : folds, stack);
    return arena_ok(arena, error) && record_folds(work, stack, &blending, error);
}

static bool check_members(const StackFit *work, Error *error)
{
    for (size_t m = 0; work->data->class_count > 0 && m < work->specs.count; m++) {
        if (!spec_gives_probabilities(work->specs.specs[m])) {
            return FAIL(error, "a stack blends probabilities, and %s gives none; leave it out",
                        work->specs.specs[m]->type->name);
        }
    }
    return true;
}

bool stack_fit(const FitInput *input, Fitted *fitted, Error *error)
{
    const Dataset *data = input->design.data;
    StackFit work = {.input = input,
                     .data = data,
                     .fitted = fitted,
                     .job = input->watch ? input->watch->job : input->job,
                     .specs = stack_member_specs(input->specs[0], data->task)};
    work.known = ARENA_ZEROED(&fitted->arena, CrossFitted, 1);
    CrossFittedMember *members = ARENA_ZEROED(&fitted->arena, CrossFittedMember, work.specs.count);
    bool ok = arena_ok(&fitted->arena, error) && check_members(&work, error);
    if (ok) {
        work.known->members = members;
        ok = make_folds(&work, error) && halve_folds(&work, error) && fit_members(&work, error) &&
             blend_members(&work, error);
    }
    for (size_t m = 0; m < work.specs.count; m++) {
        arena_free(&work.fit_arenas[m]);
    }
    member_specs_free(&work.specs);
    arena_free(&work.scratch);
    return ok;
}
