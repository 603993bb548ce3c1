#include "model/loo/downdate.h"

#include "num/sort.h"
#include "num/triangular.h"
#include "num/vector.h"

#include <stdlib.h>

static bool find_imputer(const Downdate *downdate, const Spec *spec, size_t index, bool *hard,
                         Error *error)
{
    const Design *design = downdate->source.design;
    LooImputer *imputer = &downdate->imputers[index];
    if (!loo_imputer_init(design, spec,
                          incomplete_values(&downdate->source.incomplete, design, index), imputer,
                          error)) {
        return false;
    }
    hard[imputer->last] |= imputer->count == 1;
    return true;
}

/* Without the only row of a level, that level is unseen. */
static bool mark_lone_levels(const Design *design, const Feature *feature, bool *hard, Error *error)
{
    const Sample *sample = &design->sample;
    size_t *counts = mem_zeroed(level_slots(feature), sizeof *counts, error);
    if (!counts) {
        return false;
    }
    for (size_t i = 0; i < sample->size; i++) {
        counts[level_slot(feature->codes[sample_row(sample, i)])]++;
    }
    for (size_t i = 0; i < sample->size; i++) {
        hard[i] |= counts[level_slot(feature->codes[sample_row(sample, i)])] == 1;
    }
    free(counts);
    return true;
}

bool downdate_applies(const Design *design)
{
    return !design->sample.counts && design->sample.size > 2 &&
           !incomplete_reach_products(design) && !design_pools_levels(design) &&
           !squares_is_wide((double)design->sample.size, (double)design->columns);
}

bool downdate_start(const FitInput *input, LeastSquares *squares, bool *hard, bool every_row,
                    Downdate *downdate, Error *error)
{
    const Design *design = &input->design;
    Arena *arena = &squares->arena;
    const IncompleteColumns incomplete = incomplete_find(design, arena);
    *downdate = (Downdate){.source = {design, squares->unit, incomplete, NULL, input->job},
                           .standardised = spec_is(input->specs[0], "scale", "standard"),
                           .imputers = ARENA_ZEROED(arena, LooImputer, incomplete.count),
                           .every_row = every_row,
                           .hard = hard};
    bool ok = arena_ok(arena, error);
    for (size_t g = 0; ok && g < incomplete.count; g++) {
        ok = find_imputer(downdate, input->specs[0], g, hard, error);
    }
    for (size_t f = 0; ok && f < design->data->feature_count; f++) {
        const Feature *feature = &design->data->features[f];
        ok = !feature->codes || mark_lone_levels(design, feature, hard, error);
    }
    downdate->needed = every_row || incomplete.count > 0;
    if (ok && downdate->needed) {
        downdate->moments = moments_new(arena, moment_source_width(&downdate->source));
        ok = arena_ok(arena, error) &&
             gather_moments(&downdate->source, &downdate->moments, 0, error);
    }
    return ok;
}

bool downdate_serves(const Downdate *downdate, const NormalEquations *normal)
{
    return !downdate->needed || !normal->from_rows;
}

/* Returns whether anything but the scales changes. */
static bool find_shifts(const Downdate *downdate, size_t row, double *shifts)
{
    const MomentSource *source = &downdate->source;
    bool changes = false;
    for (size_t g = 0; g < source->incomplete.count; g++) {
        const DesignColumn *column = design_column(source->design, source->incomplete.columns[g]);
        const double value = incomplete_values(&source->incomplete, source->design, g)[row];
        const double imputed = loo_imputed_value(&downdate->imputers[g], column->fill, value);
        shifts[g] = (imputed - column->fill) / column->scale;
        changes |= shifts[g] != 0;
    }
    return changes;
}

/* Adds its shift times its indicator to each incomplete column. */
static void imputer(const MomentSource *source, const Others *others)
{
    const Matrix gram = others->gram;
    const size_t first_indicator = source->design->columns + 1;
    for (size_t g = 0; g < source->incomplete.count; g++) {
        const size_t j = source->incomplete.columns[g];
        others->centred[j] += others->shifts[g] * others->centred[first_indicator + g];
        vector_axpy(others->shifts[g], matrix_column(gram, first_indicator + g),
                    matrix_column(gram, j), gram.rows);
    }
    for (size_t j = 0; j < first_indicator; j++) {
        double *column = matrix_column(gram, j);
        for (size_t g = 0; g < source->incomplete.count; g++) {
            column[source->incomplete.columns[g]] +=
                others->shifts[g] * column[first_indicator + g];
        }
    }
}

static bool take_out(const Downdate *downdate, const double *cells, size_t stride,
                     const Others *others, Error *error)
{
    const Moments *all = &downdate->moments;
    const double c = all->total / (all->total - 1);
    matrix_copy(all->scatter, others->gram);
    for (size_t j = 0; j < others->gram.columns; j++) {
        others->centred[j] = c * (cells[j * stride] - all->origin[j] - all->mean[j]);
        vector_axpy(-others->centred[j] / c, others->centred, matrix_column(others->gram, j),
                    j + 1);
    }
    if (!matrix_mirror(others->gram, downdate->source.job, error)) {
        return false;
    }
    imputer(&downdate->source, others);
    return true;
}

typedef struct {
    const Downdate *downdate;
    OthersVisitor *visit;
    void *context;
} Visit;

static bool visit_block(void *context, const DesignBlock *block, Error *error)
{
    const Visit *visit = context;
    const Downdate *downdate = visit->downdate;
    const Matrix x = gather_block(&downdate->source, block);
    Arena arena = {0};
    Others others = {.gram = matrix_zeroed(&arena, x.columns, x.columns),
                     .centred = ARENA_ARRAY(&arena, double, x.columns),
                     .shifts = ARENA_ARRAY(&arena, double, downdate->source.incomplete.count)};
    bool ok = arena_ok(&arena, error);
    for (size_t i = 0; ok && i < block->rows; i++) {
        others.row = block->first + i;
        const size_t row = sample_row(&downdate->source.design->sample, others.row);
        if (!downdate->hard[others.row] &&
            (find_shifts(downdate, row, others.shifts) || downdate->every_row)) {
            ok = take_out(downdate, x.at + i, x.stride, &others, error) &&
                 visit->visit(visit->context, &others, error);
        }
    }
    arena_free(&arena);
    return ok;
}

bool downdate_visit(const Downdate *downdate, OthersVisitor *visit, void *context, double progress,
                    Error *error)
{
    const size_t size = downdate->moments.scatter.columns;
    const Blocks blocks = blocks_plan(downdate->source.design->sample.size, size * size, 0);
    return !downdate->needed ||
           blocks_visit(&blocks, size, visit_block, &(Visit){downdate, visit, context}, progress,
                        downdate->source.job, error);
}

typedef struct {
    const Downdate *downdate;
    double alpha;
    double *predictions;
} Omission;

/* The residual is y - x'w = y - (R^-T x)'(R^-T X'y), and factoring [X y] gives the second part. */
static bool predict_row(void *context, const Others *others, Error *error)
{
    const Omission *omission = context;
    const Downdate *downdate = omission->downdate;
    const Design *design = downdate->source.design;
    const size_t size = design->columns;
    for (size_t j = 0; j < size; j++) {
        double *diagonal = matrix_column(others->gram, j) + j;
        const bool scaled =
            downdate->standardised && design_column(design, j)->kind != DESIGN_INDICATOR;
        *diagonal += omission->alpha * (scaled ? *diagonal / (downdate->moments.total - 1) : 1);
    }
    if (!cholesky_factor(matrix_part(others->gram, 0, 0, size + 1, size + 1), 1e-11,
                         downdate->source.job, error)) {
        return false;
    }
    triangular_solve(matrix_part(others->gram, 0, 0, size, size), SOLVE_RT, others->centred);
    const double residual = others->centred[size] -
                            vector_dot(others->centred, matrix_column(others->gram, size), size);
    omission->predictions[others->row] =
        design->data->response[sample_row(&design->sample, others->row)] -
        residual * downdate->source.unit;
    return true;
}

bool downdate_predict(const Downdate *downdate, double alpha, double *predictions, double progress,
                      Error *error)
{
    Omission omission = {downdate, alpha, NULL};
    omission.predictions = predictions;
    return downdate_visit(downdate, predict_row, &omission, progress, error);
}

double downdate_cost(const Workload *load)
{
    bool needed = false;
    for (size_t f = 0; f < load->data->feature_count; f++) {
        const Feature *feature = &load->data->features[f];
        needed |= feature->values && feature->has_missing;
    }
    const double size = load->columns;
    return needed ? load->rows * (2e-6 + size * size * (3e-9 + 2e-11 * size)) : 0;
}
