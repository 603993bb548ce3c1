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

static size_t *level_count(const Pool *pool, size_t row)
{
    return &pool->counts[pool->codes[row] - CODE_UNSEEN];
}

static bool is_at_risk(const Pool *pool, size_t row)
{
    return pool->at_risk[pool->codes[row] - CODE_UNSEEN];
}

/* Of equally common levels the earlier is kept, and the missing one comes last. */
static bool outranks(int32_t code, size_t count, int32_t other, size_t other_count)
{
    return count != other_count ? count > other_count : (uint32_t)code < (uint32_t)other;
}

/* Finds the rival, and the kept levels that would lose their place to it. */
static void find_risks(MomentSource *source, Pool *pool, const double *pooled, bool *hard)
{
    const Sample *sample = &source->design->sample;
    int32_t rival = 0;
    size_t commonest = 0;
    for (size_t i = 0; i < sample->size; i++) {
        const size_t row = sample_row(sample, i);
        if (pooled[i] != 0 &&
            outranks(pool->codes[row], *level_count(pool, row), rival, commonest)) {
            rival = pool->codes[row];
            commonest = *level_count(pool, row);
        }
    }
    for (size_t i = 0; i < sample->size; i++) {
        const size_t row = sample_row(sample, i);
        const size_t left = *level_count(pool, row) - 1;
        if (pooled[i] == 0 && outranks(rival, commonest, pool->codes[row], left)) {
            hard[i] |= left == 0;
            pool->at_risk[pool->codes[row] - CODE_UNSEEN] = true;
            pool->rival = moment_source_width(source);
        }
    }
    if (pool->rival) {
        source->levels[source->level_count++] = (LevelIndicator){pool->codes, rival};
    }
}

static bool find_pool(MomentSource *source, Pool *pool, Arena *arena, bool *hard, Error *error)
{
    const Design *design = source->design;
    const Feature *feature = &design->data->features[design_column(design, pool->column)->feature];
    const Sample *sample = &design->sample;
    const size_t codes = feature->level_count + (size_t)-CODE_UNSEEN;
    pool->codes = feature->codes;
    pool->counts = ARENA_ZEROED(arena, size_t, codes);
    pool->at_risk = ARENA_ZEROED(arena, bool, codes);
    double *pooled = arena_ok(arena, error) ? mem_array(sample->size, sizeof *pooled, error) : NULL;
    if (!pooled) {
        return false;
    }
    design_read_column(design, pool->column, 0, sample->size, pooled);
    for (size_t i = 0; i < sample->size; i++) {
        ++*level_count(pool, sample_row(sample, i));
    }
    find_risks(source, pool, pooled, hard);
    free(pooled);
    return true;
}

bool downdate_applies(const Design *design)
{
    return !design->sample.counts && design->sample.size > 2 &&
           !incomplete_reach_products(design) &&
           !squares_is_wide((double)design->sample.size, (double)design->columns);
}

bool downdate_start(const FitInput *input, LeastSquares *squares, bool *hard, bool every_row,
                    Downdate *downdate, Error *error)
{
    const Design *design = &input->design;
    Arena *arena = &squares->arena;
    const IncompleteColumns incomplete = incomplete_find(design, arena);
    *downdate =
        (Downdate){.source = {design, squares->unit, incomplete, NULL, input->job,
                              .levels = ARENA_ARRAY(arena, LevelIndicator, design->columns)},
                   .standardised = spec_is(input->specs[0], "scale", "standard"),
                   .imputers = ARENA_ZEROED(arena, LooImputer, incomplete.count),
                   .pools = ARENA_ZEROED(arena, Pool, design->columns),
                   .every_row = every_row,
                   .hard = hard};
    bool ok = arena_ok(arena, error);
    for (size_t g = 0; ok && g < incomplete.count; g++) {
        ok = find_imputer(downdate, input->specs[0], g, hard, error);
    }
    for (size_t j = 0; ok && j < design->columns; j++) {
        const DesignColumn *column = design_column(design, j);
        if (column->kind == DESIGN_INDICATOR && column->level == LEVEL_POOLED) {
            Pool *pool = &downdate->pools[downdate->pool_count++];
            pool->column = j;
            ok = find_pool(&downdate->source, pool, arena, hard, error);
        }
    }
    downdate->needed = every_row || incomplete.count + downdate->pool_count > 0;
    if (ok && downdate->needed) {
        downdate->moments = moments_new(arena, moment_source_width(&downdate->source));
        ok = arena_ok(arena, error) &&
             gather_moments(&downdate->source, &downdate->moments, 0, error);
    }
    return ok;
}

/* An unseen level may break a dependence, and then it matters which of the equal fits is taken. */
bool downdate_serves(const Downdate *downdate, const NormalEquations *normal)
{
    return !downdate->needed ||
           (!normal->from_rows && (downdate->pool_count == 0 || !normal->dependence.order));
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
    for (size_t k = 0; k < downdate->pool_count; k++) {
        changes |=
            *level_count(&downdate->pools[k], row) == 1 || is_at_risk(&downdate->pools[k], row);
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

/* Adds a multiple of one column to another, in the row and in both sides of the Gram matrix. */
static void add_column(const Others *others, double multiple, size_t from, size_t to)
{
    const Matrix gram = others->gram;
    others->centred[to] += multiple * others->centred[from];
    for (size_t i = 0; i < gram.rows; i++) {
        matrix_column(gram, to)[i] += multiple * matrix_column(gram, from)[i];
    }
    for (size_t j = 0; j < gram.columns; j++) {
        matrix_column(gram, j)[to] += multiple * matrix_column(gram, j)[from];
    }
}

/* The row's level joins the pool, and its column goes to the rival. If it is the level that has no
 * column there is no penalty, and the rival in the pool's column spans the same. */
static void promote_rival(const Design *design, const Pool *pool, size_t row, const Others *others)
{
    const size_t feature = design_column(design, pool->column)->feature;
    size_t own = pool->column;
    for (size_t j = pool->column; j-- > 0 && design_column(design, j)->feature == feature;) {
        own = design_column(design, j)->level == pool->codes[row] ? j : own;
    }
    if (own != pool->column) {
        add_column(others, 1, own, pool->column);
        add_column(others, -1, pool->rival, pool->column);
    }
    add_column(others, -1, own, own);
    add_column(others, 1, pool->rival, own);
}

static bool take_out(const Downdate *downdate, const double *cells, size_t stride, size_t row,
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
    for (size_t k = 0; k < downdate->pool_count; k++) {
        if (is_at_risk(&downdate->pools[k], row)) {
            promote_rival(downdate->source.design, &downdate->pools[k], row, others);
        }
    }
    imputer(&downdate->source, others);
    for (size_t k = 0; k < downdate->pool_count; k++) {
        const Pool *pool = &downdate->pools[k];
        others->centred[pool->column] -= *level_count(pool, row) == 1;
    }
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
            ok = take_out(downdate, x.at + i, x.stride, row, &others, error) &&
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
        needed |=
            feature->values ? feature->has_missing : feature->level_count > DESIGN_LEVEL_LIMIT;
    }
    const double size = load->columns;
    return needed ? load->rows * (2e-6 + size * size * (3e-9 + 2e-11 * size)) : 0;
}
