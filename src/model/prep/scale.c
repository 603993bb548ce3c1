/* Means, standard deviations and ranges of terms, and the scales that follow from them. */
#include "model/prep/steps.h"

#include "base/tasks.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* A sample as a run of rows with weights. Rows outside the sample weigh 0 and are never used. */
typedef struct {
    RowRun run;
    double *weights;
    double total;
} Weighted;

static bool weigh(const Dataset *data, const Sample *sample, Arena *arena, Weighted *rows,
                  Error *error)
{
    const RowRun own = sample_run(sample, 0, sample->size);
    rows->run = run_widened(&own);
    rows->weights = ARENA_ZEROED(arena, double, rows->run.count);
    rows->total = fit_weight_total(data, sample);
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t i = 0; i < sample->size; i++) {
        const size_t at = rows->run.rows ? i : sample_row(sample, i) - rows->run.first;
        rows->weights[at] = fit_weight(data, sample, i);
    }
    return true;
}

static const double *read_values(const Design *design, const Term *term, const RowRun *run,
                                 double *buffer)
{
    const double *values = term_in_place(design, term, run);
    if (values) {
        return values;
    }
    term_read_raw(design, term, run, 0, buffer);
    return buffer;
}

typedef struct {
    double first, second; /* of (value - pivot) * unit, and of its square */
} PowerSums;

VECTORISED static PowerSums sum_block(const double *values, const double *weights, size_t count,
                                      double pivot, double unit)
{
    double first = 0;
    double second = 0;
#pragma omp simd reduction(+ : first, second)
    for (size_t i = 0; i < count; i++) {
        const double offset = (values[i] - pivot) * unit;
        const double used = weights[i] > 0 ? offset : 0;
        first += weights[i] * used;
        second += weights[i] * used * used;
    }
    return (PowerSums){first, second};
}

static PowerSums mean_powers(const Design *design, const Term *term, const Weighted *rows,
                             double pivot, double unit)
{
    double buffer[TERM_BLOCK];
    PowerSums sums = {0};
    for (size_t at = 0; at < rows->run.count; at += TERM_BLOCK) {
        const RowRun run = run_part(&rows->run, at, TERM_BLOCK);
        const PowerSums block = sum_block(read_values(design, term, &run, buffer),
                                          rows->weights + at, run.count, pivot, unit);
        sums.first += block.first;
        sums.second += block.second;
    }
    return (PowerSums){sums.first / rows->total, sums.second / rows->total};
}

typedef struct {
    double low, high;
} Range;

VECTORISED static Range widen_range(Range range, const double *values, const double *weights,
                                    size_t count)
{
    double low = range.low;
    double high = range.high;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < count; i++) {
        const double value = values[i];
        const double used = weights[i] > 0 ? value : range.low;
        low = RUNNING_MIN(used, low);
        high = RUNNING_MAX(used, high);
    }
    return (Range){low, high};
}

static double first_value(const Design *design, const Term *term, const Weighted *rows)
{
    const RowRun run = run_part(&rows->run, 0, 1);
    double value;
    term_read_raw(design, term, &run, 0, &value);
    return value;
}

static Range find_range(const Design *design, const Term *term, const Weighted *rows)
{
    double buffer[TERM_BLOCK];
    const double first = first_value(design, term, rows);
    Range range = {first, first};
    for (size_t at = 0; at < rows->run.count; at += TERM_BLOCK) {
        const RowRun run = run_part(&rows->run, at, TERM_BLOCK);
        range = widen_range(range, read_values(design, term, &run, buffer), rows->weights + at,
                            run.count);
    }
    return range;
}

/* One pass about the first value is usually enough. Squares that overflow or vanish are summed
 * again in another unit, and sums that cancel again about the mean. */
static TermMoments find_moments(const Design *design, const Term *term, const Weighted *rows)
{
    double pivot = first_value(design, term, rows);
    double unit = 1;
    PowerSums sums = mean_powers(design, term, rows, pivot, unit);
    if (!(sums.second > 1e-200 && sums.second < 1e200)) {
        const Range range = find_range(design, term, rows);
        const double width = range.high - range.low;
        if (width == 0 || !isfinite(width)) {
            return (TermMoments){rows->total, pivot, isnan(sums.second) ? NAN : width};
        }
        unit = ldexp(1, -MAX(ilogb(width), DBL_MIN_EXP));
        sums = mean_powers(design, term, rows, pivot, unit);
    }
    if (sums.first * sums.first > 0.99 * sums.second) {
        pivot += sums.first / unit;
        sums = mean_powers(design, term, rows, pivot, unit);
    }
    const double variance = sums.second - sums.first * sums.first;
    return (TermMoments){rows->total, pivot + sums.first / unit,
                         variance < 0 ? 0 : sqrt(variance) / unit};
}

typedef struct {
    const Design *design;
    Scaling scaling;
    const TermMoments *known;
    Term *terms;
    Weighted rows;
} Scales;

static bool is_measured(const Term *term)
{
    return term->column.kind == DESIGN_NUMBER || term->column.kind == DESIGN_PRODUCT;
}

static bool is_known(const Scales *work, const Term *term)
{
    return work->known && term->column.kind == DESIGN_NUMBER &&
           work->known[term->column.feature].weight > 0;
}

static bool refuse_overflow(const Design *design, const Term *term, Error *error)
{
    Text name = {0};
    term_name(term, design->data, &name);
    error_set(error, "the values of %s are too large to compute with; %s`derive` a smaller column",
              text_chars(&name), term->degree > 1 ? "lower degree, or " : "");
    text_free(&name);
    return false;
}

static bool scale_term(void *context, size_t index, Error *error)
{
    const Scales *work = context;
    Term *term = &work->terms[index];
    DesignColumn *column = &term->column;
    if (!is_measured(term)) {
        return true;
    }
    const TermMoments moments = is_known(work, term)
                                    ? work->known[column->feature]
                                    : find_moments(work->design, term, &work->rows);
    if (!isfinite(moments.mean) || !isfinite(moments.sd)) {
        return refuse_overflow(work->design, term, error);
    }
    if (work->scaling == SCALE_STANDARD) {
        column->shift = moments.mean;
        column->scale = moments.sd;
    } else if (work->scaling == SCALE_MINMAX) {
        const Range range = find_range(work->design, term, &work->rows);
        column->shift = range.low;
        column->scale = range.high - range.low;
    }
    /* Differences in the last bit are rounding, and must not be blown up. */
    if (work->scaling != SCALE_NONE && moments.sd <= DBL_EPSILON / 2 * fabs(moments.mean)) {
        column->scale = moments.sd == 0 ? 1 : fmax(1, fabs(moments.mean));
    }
    column->mean = (moments.mean - column->shift) / column->scale;
    column->sd = moments.sd / column->scale;
    return job_check(work->design->job, error);
}

bool learn_scales(const Design *design, Scaling scaling, const TermMoments *known, Prep *prep,
                  Error *error)
{
    Scales work = {.design = design, .scaling = scaling, .known = known, .terms = prep->terms};
    bool reads_rows = scaling == SCALE_MINMAX;
    for (size_t t = 0; t < prep->term_count; t++) {
        reads_rows |= is_measured(&prep->terms[t]) && !is_known(&work, &prep->terms[t]);
    }
    Arena arena = {0};
    const bool ok =
        (!reads_rows || weigh(design->data, &design->sample, &arena, &work.rows, error)) &&
        tasks_run(design->job, prep->term_count, scale_term, &work, error);
    arena_free(&arena);
    return ok;
}

/* The moments of all parts but `left_out`, pooled. */
static TermMoments pool_moments(const TermMoments *parts, size_t count, size_t left_out)
{
    const double pivot = parts[left_out == 0].mean;
    TermMoments all = {0};
    double unit = 0;
    for (size_t i = 0; i < count; i++) {
        if (i != left_out) {
            all.weight += parts[i].weight;
            unit = fmax(unit, fmax(parts[i].sd, fabs(parts[i].mean - pivot)));
        }
    }
    double offset = 0;
    for (size_t i = 0; i < count; i++) {
        offset += i == left_out ? 0 : parts[i].weight / all.weight * (parts[i].mean - pivot);
    }
    double variance = 0;
    for (size_t i = 0; unit > 0 && i < count; i++) {
        const double within = parts[i].sd / unit;
        const double between = (parts[i].mean - pivot - offset) / unit;
        variance += i == left_out ? 0 : parts[i].weight * (within * within + between * between);
    }
    all.mean = pivot + offset;
    all.sd = sqrt(variance / all.weight) * unit;
    /* The parts' rounded means say too little about a narrow spread far from zero. */
    all.weight = all.sd == 0 || all.sd > 1e-3 * fabs(all.mean) ? all.weight : 0;
    return all;
}

enum { LEAST_FOLDS = 4, MOST_FOLDS = 64, MOST_SPLITS = 1024 };

typedef struct {
    Design design;
    size_t folds;
    Weighted rows[MOST_FOLDS];
    TermMoments *moments;
} FoldMoments;

static bool measure_folds(void *context, size_t feature, Error *error)
{
    const FoldMoments *work = context;
    const Dataset *data = work->design.data;
    if (data->features[feature].codes || data->features[feature].has_missing) {
        return true;
    }
    const Term term = {.column = {.kind = DESIGN_NUMBER, .feature = feature}};
    TermMoments parts[MOST_FOLDS] = {0};
    for (size_t k = 0; k < work->folds; k++) {
        parts[k] = find_moments(&work->design, &term, &work->rows[k]);
    }
    for (size_t k = 0; k < work->folds; k++) {
        work->moments[k * data->feature_count + feature] = pool_moments(parts, work->folds, k);
    }
    return job_check(work->design.job, error);
}

bool prep_share_moments(const Dataset *data, const SplitPlan *plan, Job *job, Arena *arena,
                        const TermMoments **moments, Error *error)
{
    FoldMoments work = {.design = {.data = data, .job = job}, .folds = plan ? plan_folds(plan) : 0};
    *moments = NULL;
    if (work.folds < LEAST_FOLDS || work.folds > MOST_FOLDS || plan_count(plan) > MOST_SPLITS) {
        return true;
    }
    TermMoments *all = ARENA_ZEROED(arena, TermMoments, plan_count(plan) * data->feature_count);
    bool ok = arena_ok(arena, error);
    for (size_t first = 0; ok && first < plan_count(plan); first += work.folds) {
        Arena scratch = {0};
        for (size_t k = 0; ok && k < work.folds; k++) {
            Split split;
            ok = plan_split(plan, first + k, &scratch, &split, error) &&
                 weigh(data, &split.test, &scratch, &work.rows[k], error);
        }
        work.moments = all + first * data->feature_count;
        ok = ok && tasks_run(job, data->feature_count, measure_folds, &work, error);
        arena_free(&scratch);
    }
    *moments = all;
    return ok;
}
