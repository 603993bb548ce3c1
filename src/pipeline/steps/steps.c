#include "pipeline/steps/steps.h"

#include "base/random.h"
#include "base/tasks.h"
#include "model/prep/prep.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define EACH_STEP(X) X(flag_missing) X(dates) X(splines) X(target_encoding) X(text)

#define DECLARE(name) extern const StepType name##_step;
EACH_STEP(DECLARE)

#define ADDRESS(name) &name##_step,
const StepType *const step_types[] = {EACH_STEP(ADDRESS) nullptr};

enum { STEP_LIMIT = COUNT_OF(step_types) - 1 };

static const uint64_t steps_stream = UINT64_C(0x7374657073);

/* The caller frees them. NULL if the step passes over every feature, as it does for a model that
 * reads none itself. */
static size_t *choose_widths(const StepType *type, const Spec *spec, const Dataset *data)
{
    if (spec->type->encoding == ENCODE_NONE) {
        return nullptr;
    }
    size_t *widths = mem_small(data->feature_count, sizeof *widths);
    type->choose(spec, data, widths);
    for (size_t f = 0; f < data->feature_count; f++) {
        if (widths[f] > 0) {
            return widths;
        }
    }
    free(widths);
    return nullptr;
}

bool steps_may_act(const Spec *spec, const Dataset *data)
{
    bool acts = false;
    for (size_t s = 0; !acts && s < STEP_LIMIT; s++) {
        size_t *widths = choose_widths(step_types[s], spec, data);
        acts = widths != nullptr;
        free(widths);
    }
    return acts;
}

static size_t features_after(const Step *step, size_t features)
{
    for (size_t p = 0; p < step->part_count; p++) {
        features += step->parts[p].width - !step->type->keeps_source;
    }
    return features;
}

static bool has_missing(const Cells *cells, size_t rows)
{
    bool missing = false;
    for (size_t row = 0; row < rows; row++) {
        missing |= cells->values ? isnan(cells->values[row]) != 0 : cells->codes[row] < 0;
    }
    return missing;
}

/* The dataset with each part's columns after its source, or in its place. */
static const Dataset *with_columns(const Step *step, const Dataset *data, Cells *const *cells,
                                   Arena *scratch, Error *error)
{
    Dataset *next = arena_copy(scratch, data, 1, sizeof *data);
    Feature *out = ARENA_ARRAY(scratch, Feature, features_after(step, data->feature_count));
    if (!arena_ok(scratch, error)) {
        return nullptr;
    }
    next->features = out;
    next->feature_count = features_after(step, data->feature_count);
    for (size_t f = 0, p = 0; f < data->feature_count; f++) {
        const bool used = p < step->part_count && step->parts[p].source == f;
        if (!used || step->type->keeps_source) {
            *out++ = data->features[f];
        }
        for (size_t c = 0; used && c < step->parts[p].width; c++, out++) {
            *out = step->parts[p].columns[c];
            out->values = cells[p][c].values;
            out->codes = cells[p][c].codes;
            out->has_missing =
                data->features[f].has_missing || has_missing(&cells[p][c], data->rows);
        }
        p += used;
    }
    return next;
}

static Cells **new_cells(const Step *step, size_t rows, Arena *scratch, Error *error)
{
    double columns = 0;
    for (size_t p = 0; p < step->part_count; p++) {
        columns += (double)step->parts[p].width;
    }
    const double bytes = columns * (double)rows * sizeof(double);
    Cells **cells = ARENA_ARRAY(scratch, Cells *, step->part_count);
    if (!mem_admit(bytes, step->type->name, error)) {
        return nullptr;
    }
    for (size_t p = 0; cells && p < step->part_count; p++) {
        const StepPart *part = &step->parts[p];
        cells[p] = ARENA_ARRAY(scratch, Cells, part->width);
        for (size_t c = 0; cells[p] && c < part->width; c++) {
            cells[p][c] = part->columns[c].levels
                              ? (Cells){.codes = ARENA_ZEROED(scratch, int32_t, rows)}
                              : (Cells){.values = ARENA_ZEROED(scratch, double, rows)};
        }
    }
    return arena_ok(scratch, error) ? cells : nullptr;
}

typedef struct {
    const Step *step;
    const StepInput *input;
    Cells **cells;
} PartWork;

static bool transform_part(void *context, size_t index, Error *error)
{
    const PartWork *work = context;
    const StepPart *part = &work->step->parts[index];
    const Dataset *data = work->input->data;
    return job_check(work->input->job, error) &&
           work->step->type->transform(part->state, &data->features[part->source], data->rows,
                                       work->cells[index], work->input->job, error);
}

/* With `arena`, the rows are those that the step is learning from. */
static const Dataset *run_step(const Step *step, const StepInput *input, Arena *arena,
                               Arena *scratch, Error *error)
{
    PartWork work = {step, input, new_cells(step, input->data->rows, scratch, error)};
    const bool ok =
        work.cells && (arena && step->type->fit_transform
                           ? step->type->fit_transform(input, step->parts, step->part_count,
                                                       work.cells, arena, error)
                           : input->data->rows == 0 || tasks_run(input->job, step->part_count,
                                                                 transform_part, &work, error));
    return ok ? with_columns(step, input->data, work.cells, scratch, error) : nullptr;
}

static void name_columns(const StepType *type, const Dataset *data, StepPart *part, Arena *arena)
{
    const Feature *source = &data->features[part->source];
    part->width = type->width(part->state);
    part->columns = ARENA_ARRAY(arena, Feature, part->width);
    Text name = {0};
    for (size_t c = 0; part->columns && c < part->width; c++) {
        Feature *made = &part->columns[c];
        *made = (Feature){.column = source->column, .is_made = true};
        text_clear(&name);
        text_add(&name, "%s", source->name);
        type->name_column(part->state, data, source, c, &name, made);
        made->name = arena_copy(arena, text_chars(&name), name.length + 1, 1);
    }
    text_free(&name);
}

static bool learn_part(void *context, size_t index, Error *error)
{
    const PartWork *work = context;
    const StepPart *part = &work->step->parts[index];
    const StepInput *input = work->input;
    return job_check(input->job, error) &&
           work->step->type->learn(input, &input->data->features[part->source], part->state, error);
}

static bool learn_parts(Step *step, const StepInput *input, const size_t *widths, Arena *arena,
                        Error *error)
{
    const Dataset *data = input->data;
    size_t chosen = 0;
    for (size_t f = 0; f < data->feature_count; f++) {
        chosen += widths[f] > 0;
    }
    step->parts = ARENA_ARRAY(arena, StepPart, chosen);
    for (size_t f = 0; step->parts && f < data->feature_count; f++) {
        if (widths[f] > 0) {
            step->parts[step->part_count++] =
                (StepPart){.source = f, .state = arena_zeroed(arena, 1, step->type->state_size)};
        }
    }
    if (!arena_ok(arena, error) || !tasks_run(input->job, chosen, learn_part,
                                              &(PartWork){.step = step, .input = input}, error)) {
        return false;
    }
    step->part_count = 0;
    for (size_t p = 0; p < chosen; p++) {
        name_columns(step->type, data, &step->parts[p], arena);
        step->parts[step->part_count] = step->parts[p];
        step->part_count += step->parts[p].width > 0;
    }
    return arena_ok(arena, error);
}

/* Makes the sample's rows a dataset of their own. */
static bool set_apart(Rows *rows, Arena *scratch, Error *error)
{
    const Sample in_order = {.counts = rows->sample.counts, .size = rows->sample.size};
    Dataset *own = arena_copy(scratch, rows->data, 1, sizeof *own);
    if (!arena_ok(scratch, error)) {
        return false;
    }
    own->rows = in_order.size;
    if (rows->sample.rows) {
        Dataset *subset = dataset_subset(rows->data, &rows->sample, error);
        if (!subset) {
            return false;
        }
        arena_absorb(scratch, &subset->arena);
        *own = *subset;
        dataset_free(subset);
    }
    *rows = (Rows){own, in_order};
    return true;
}

bool steps_fit(const StepInput *input, Steps *steps, Rows *rows, Arena *arena, Arena *scratch,
               Error *error)
{
    *rows = (Rows){input->data, input->sample};
    *steps = (Steps){0};
    Rows own = *rows;
    bool ok = true;
    for (size_t s = 0; ok && s < STEP_LIMIT; s++) {
        size_t *widths = choose_widths(step_types[s], input->spec, own.data);
        if (!widths) {
            continue;
        }
        if (!steps->items) {
            steps->items = ARENA_ARRAY(arena, Step, STEP_LIMIT);
            ok = arena_ok(arena, error) && set_apart(&own, scratch, error);
        }
        const StepInput each = {own.data,       own.sample,
                                input->spec,    seed_derive(input->seed, steps_stream),
                                input->details, &JOB_PART(input->job, 0)};
        Step step = {.type = step_types[s]};
        ok = ok && learn_parts(&step, &each, widths, arena, error);
        if (ok && step.part_count > 0) {
            steps->items[steps->count++] = step;
            own.data = run_step(&step, &each, arena, scratch, error);
            *rows = own;
            ok = own.data != nullptr;
        }
        free(widths);
    }
    return ok;
}

bool steps_transform(const Steps *steps, Rows *rows, Arena *scratch, Job *job, Error *error)
{
    if (steps->count == 0) {
        return true;
    }
    Dataset features = dataset_blank(rows->data, rows->data->rows);
    features.features = rows->data->features;
    rows->data = &features;
    bool ok = set_apart(rows, scratch, error);
    for (size_t s = 0; ok && s < steps->count; s++) {
        const StepInput input = {.data = rows->data, .job = &JOB_PART(job, 0)};
        rows->data = run_step(&steps->items[s], &input, nullptr, scratch, error);
        ok = rows->data != nullptr;
    }
    rows->data = ok ? rows->data : nullptr;
    return ok;
}

Dataset steps_estimate(const Spec *spec, const Dataset *data, Arena *scratch, double *seconds)
{
    static const double no_values[1];
    Dataset shape = *data;
    *seconds = 0;
    for (size_t s = 0; s < STEP_LIMIT; s++) {
        size_t *widths = choose_widths(step_types[s], spec, &shape);
        size_t count = shape.feature_count;
        for (size_t f = 0; widths && f < shape.feature_count; f++) {
            count += widths[f];
            *seconds += widths[f] > 0 ? step_types[s]->cell_seconds : 0;
        }
        Feature *out = widths ? ARENA_ARRAY(scratch, Feature, count) : nullptr;
        count = 0;
        for (size_t f = 0; out && f < shape.feature_count; f++) {
            if (widths[f] == 0 || step_types[s]->keeps_source) {
                out[count++] = shape.features[f];
            }
            for (size_t c = 0; c < widths[f]; c++) {
                out[count++] = (Feature){.values = no_values, .is_made = true};
            }
        }
        shape.features = out ? out : shape.features;
        shape.feature_count = out ? count : shape.feature_count;
        free(widths);
    }
    return shape;
}

double steps_estimate_columns(const Spec *spec, const Dataset *data, double *step_seconds)
{
    Arena scratch = {0};
    const Dataset shape = steps_estimate(spec, data, &scratch, step_seconds);
    const double columns = prep_estimate_terms(spec, &shape);
    arena_free(&scratch);
    return columns;
}

bool steps_are_cross_fitted(const Steps *steps)
{
    bool any = false;
    for (size_t s = 0; s < steps->count; s++) {
        any |= steps->items[s].type->fit_transform != nullptr;
    }
    return any;
}

void steps_sum_by_source(const Steps *steps, size_t features, double *values)
{
    if (steps->count == 0) {
        return;
    }
    const Step *step = steps->items;
    steps_sum_by_source(&(Steps){steps->items + 1, steps->count - 1},
                        features_after(step, features), values);
    for (size_t f = 0, p = 0, at = 0; f < features; f++) {
        const bool used = p < step->part_count && step->parts[p].source == f;
        const size_t end = at + (used ? step->parts[p++].width + step->type->keeps_source : 1);
        double sum = 0;
        while (at < end) {
            sum += values[at++];
        }
        values[f] = sum;
    }
}

bool steps_describe(const Steps *steps, const Dataset *data, Report *report, Error *error)
{
    Arena scratch = {0};
    Rows shape = {.data = data};
    bool ok = true;
    for (Step *step = steps->items; ok && step != steps->items + steps->count; step++) {
        if (step->type->describe) {
            step->type->describe(step->parts, step->part_count, shape.data, report);
        }
        ok = steps_transform(&(Steps){step, 1}, &shape, &scratch, &(Job){0}, error);
    }
    arena_free(&scratch);
    return ok;
}

static void archive_type(Step *step, Archive *archive, Arena *scratch)
{
    char *name = archive->reading ? nullptr : mem_string(step->type->name);
    archive_string(archive, scratch, &name);
    for (size_t s = 0; archive->reading && s < STEP_LIMIT; s++) {
        step->type = text_equal(name, step_types[s]->name) ? step_types[s] : step->type;
    }
    if (!archive->reading) {
        free(name);
    }
}

static bool archive_step(Step *step, const Dataset *data, Archive *archive, Arena *arena)
{
    archive_size(archive, &step->part_count);
    if (!archive_require(archive, step->type != nullptr) ||
        !archive_structs(archive, arena, (void *)&step->parts, step->part_count,
                         sizeof *step->parts)) {
        return false;
    }
    for (size_t p = 0; p < step->part_count; p++) {
        StepPart *part = &step->parts[p];
        archive_size(archive, &part->source);
        if (!archive_require(archive, part->source < data->feature_count &&
                                          (p == 0 || part->source > part[-1].source)) ||
            !archive_structs(archive, arena, (void *)&part->state, 1, step->type->state_size)) {
            return false;
        }
        step->type->archive(part->state, data, &data->features[part->source], archive, arena);
        if (archive->reading && archive_require(archive, true)) {
            name_columns(step->type, data, part, arena);
            archive->out_of_memory |= arena->refused_bytes > 0;
        }
        archive_require(archive, part->width > 0);
    }
    return archive_require(archive, true);
}

void steps_archive(Steps *steps, const Dataset *data, Archive *archive, Arena *arena)
{
    if (!archive_since(archive, 3)) {
        return;
    }
    Arena scratch = {0};
    Rows shape = {.data = data};
    archive_size(archive, &steps->count);
    bool ok = archive_require(archive, steps->count <= STEP_LIMIT) &&
              archive_structs(archive, arena, (void *)&steps->items, steps->count, sizeof(Step));
    for (size_t s = 0; ok && s < steps->count; s++) {
        Step *step = &steps->items[s];
        archive_type(step, archive, &scratch);
        ok = archive_step(step, shape.data, archive, arena);
        if (ok && !steps_transform(&(Steps){step, 1}, &shape, &scratch, &(Job){0}, &(Error){0})) {
            archive->out_of_memory = true;
            ok = false;
        }
    }
    arena_free(&scratch);
}
