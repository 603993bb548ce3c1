#include "pipeline/out_of_fold.h"

#include "base/random.h"
#include "pipeline/cross_fit.h"
#include "pipeline/member.h"

#include <stdlib.h>
#include <string.h>

/* More predictions than this would teach an output stage little. */
enum { ENOUGH_ROWS = 100000, RIGID_ROWS_PER_COLUMN = 20 };

/* With more, a fold that fails has some other cause than its size. */
enum { FEW_ROWS = 5000 };

static const uint64_t folds_stream = UINT64_C(0x666f6c6473);

/* Such a model fits its own rows hardly better than new ones, so it needs no folds. */
static bool is_rigid(const Spec *spec, const Dataset *data, size_t rows)
{
    return spec_is_baseline(spec) ||
           (spec->type->linear_family &&
            RIGID_ROWS_PER_COLUMN * steps_estimate_columns(spec, data, &(double){0}) <=
                (double)rows);
}

static size_t folds_needed(size_t folds, size_t rows)
{
    return MIN(folds, divide_up(ENOUGH_ROWS * folds, MAX(rows, 1)));
}

double out_of_fold_fits(const Spec *spec, const Dataset *data, size_t rows, OutputNeeds needs)
{
    return needs.folds == 0 || spec->type->cross_fitted ||
                   (needs.lenient && is_rigid(spec, data, rows))
               ? 0
               : (double)folds_needed(needs.folds, rows) * (1 - 1 / (double)needs.folds);
}

typedef struct {
    const FitRequest *request;
    uint32_t *places; /* [row of the data]: among those predicted */
    Output all;
} OutOfFold;

static void place_rows(const OutOfFold *work, size_t variant, const Sample *rows,
                       const double *values)
{
    const size_t width = dataset_width(work->request->data);
    for (size_t i = 0; i < rows->size; i++) {
        const size_t place = work->places[sample_row(rows, i)];
        memcpy(work->all.values + variant * work->all.stride + place * width, values + i * width,
               width * sizeof(double));
    }
}

static bool predict_fold(void *context, size_t fold, const Split *split, Job *job, Error *error)
{
    const OutOfFold *work = context;
    FitRequest request = *work->request;
    request.train = split->train;
    request.seed = seed_derive(request.seed ^ folds_stream, fold);
    request.split = NO_SPLIT;
    request.details = false;
    request.transient = true;
    request.job = job;
    const size_t width = dataset_width(request.data), cells = split->test.size * width;
    Pipeline *pipeline = member_fit(&request, error);
    const Output own = {
        pipeline ? mem_array(request.variants * cells, sizeof(double), error) : nullptr, cells};
    const bool ok = own.values && pipeline_predict(pipeline, request.data, &split->test, &own,
                                                   &JOB_PART(job, 0), error);
    for (size_t v = 0; ok && v < request.variants; v++) {
        place_rows(work, v, &split->test, own.values + v * cells);
    }
    free(own.values);
    pipeline_free(pipeline);
    return ok;
}

/* The rows that the folds hold out. Check the arena before using them. */
static Sample list_held_out(const OutOfFold *work, const InnerFolds *folds, Arena *arena)
{
    const Sample *train = &work->request->train;
    Row *rows = ARENA_ARRAY(arena, Row, train->size);
    uint32_t *counts = ARENA_ARRAY(arena, uint32_t, train->size);
    Sample held = {.rows = rows, .counts = train->counts ? counts : nullptr};
    if (!rows || !counts || !work->places) {
        return held;
    }
    for (const Split *split = folds->splits; split < folds->splits + folds->count; split++) {
        for (size_t i = 0; i < split->test.size; i++) {
            work->places[sample_row(&split->test, i)] = 1;
        }
    }
    for (size_t i = 0; i < train->size; i++) {
        const size_t row = sample_row(train, i);
        if (work->places[row]) {
            work->places[row] = (uint32_t)held.size;
            rows[held.size] = (Row)row;
            counts[held.size++] = sample_count(train, i);
        }
    }
    return held;
}

static bool make_room(OutOfFold *work, const InnerFolds *folds, Arena *arena, Sample *rows,
                      Output *predictions, Error *error)
{
    const FitRequest *request = work->request;
    work->places = ARENA_ZEROED(arena, uint32_t, request->data->rows);
    *rows = list_held_out(work, folds, arena);
    const size_t cells = rows->size * dataset_width(request->data);
    *predictions = work->all =
        (Output){ARENA_ARRAY(arena, double, request->variants *cells), cells};
    return arena_ok(arena, error);
}

static bool predict_folds(const FitRequest *request, const InnerFolds *folds, Arena *arena,
                          Sample *rows, Output *predictions, Error *error)
{
    OutOfFold work = {.request = request};
    return make_room(&work, folds, arena, rows, predictions, error) &&
           cross_fit(folds, predict_fold, &work, request->job, error);
}

bool out_of_fold_order(const Dataset *data, const Sample *train, const InnerFolds *folds,
                       const double *by_fold, Arena *arena, Sample *rows, Output *predictions,
                       Error *error)
{
    OutOfFold work = {.request = &(FitRequest){.data = data, .train = *train, .variants = 1}};
    if (!make_room(&work, folds, arena, rows, predictions, error)) {
        return false;
    }
    for (const Split *split = folds->splits; split < folds->splits + folds->count; split++) {
        place_rows(&work, 0, &split->test, by_fold);
        by_fold += split->test.size * dataset_width(data);
    }
    dataset_expose(data, rows, predictions->values);
    return true;
}

bool out_of_fold_predict(const Pipeline *pipeline, const FitRequest *request, OutputNeeds needs,
                         Arena *arena, Sample *rows, Output *predictions, Error *error)
{
    const Dataset *data = request->data;
    const Sample *train = &request->train;
    const CrossFitted *own = pipeline->fitted.cross_fitted;
    if (own) {
        return out_of_fold_order(data, train, &own->folds, own->predictions, arena, rows,
                                 predictions, error);
    }
    const size_t folds = needs.folds;
    const bool rigid = needs.lenient && is_rigid(pipeline->spec, data, sample_total(train)) &&
                       !steps_are_cross_fitted(&pipeline->steps);
    InnerFolds inner = {0};
    if (!rigid && !inner_folds(data, train, folds, seed_derive(request->seed, folds_stream), arena,
                               &inner, error)) {
        return false;
    }
    if (inner.count == 0 && !needs.lenient) {
        return FAIL(error, "too few rows, groups or times to hold some out inside the fit; go "
                           "without threshold=, calibrate= and interval=");
    }
    if (inner.count > 0) {
        const size_t needed = MIN(inner.count, folds_needed(folds, train->size));
        const InnerFolds latest = {needed, inner.splits + inner.count - needed};
        if (predict_folds(request, &latest, arena, rows, predictions, error)) {
            return true;
        }
        if (!needs.lenient && error->kind == ERROR_FAILED) {
            error_prefix(error, "on an inner fold, ");
        }
        /* A setting may need more rows than a fold has. A path is tried again in parts. */
        if (!needs.lenient || request->variants > 1 || train->size > FEW_ROWS ||
            !job_check(request->job, error)) {
            return false;
        }
    }
    *rows = sample_thinned(train, ENOUGH_ROWS, arena);
    const size_t cells = rows->size * pipeline->width;
    *predictions = (Output){ARENA_ARRAY(arena, double, request->variants *cells), cells};
    return arena_ok(arena, error) &&
           pipeline_predict(pipeline, data, rows, predictions, request->job, error);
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
