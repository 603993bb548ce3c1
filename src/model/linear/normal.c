#include "model/linear/normal.h"

#include "model/linear/blocks.h"
#include "num/triangular.h"
#include "num/vector.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

/* The least singular value, of columns of length 1, that each method is trusted with. */
static const double GRAM_WEAKEST = 1e-4;
static const double CAREFUL_GRAM_WEAKEST = 1e-2;
static const double ROWS_WEAKEST = 1e-9;

/* The least ratio of eigenvalues for the tridiagonal form. */
static const double FORM_WEAKEST = 1e-9;

/* A Cholesky pivot under this share of its column's squares may be all rounding. */
static const double GRAM_NOISE = 1e-11;

/* The share of a column's length that arithmetic on it may blur. */
static const double ROWS_NOISE = 1e-12;

bool normal_start(LeastSquares *squares, bool careful, NormalEquations *normal, Error *error)
{
    const size_t size = squares->wide ? squares->rows.rows : squares->columns;
    *normal = (NormalEquations){.squares = squares, .careful = careful, .size = size};
    normal->bordered = matrix_zeroed(&squares->arena, size + 1, size + 1);
    normal->system = squares->wide ? matrix_zeroed(&squares->arena, size, size)
                                   : matrix_part(squares->gram, 0, 0, size, size);
    if (!arena_ok(&squares->arena, error)) {
        return false;
    }
    normal->factor = matrix_part(normal->bordered, 0, 0, size, size);
    normal->rhs = squares->wide ? matrix_column(squares->rows, squares->columns) : squares->cross;
    return !squares->wide ||
           matrix_add_square(PRODUCT_A_BT, 1, matrix_left(squares->rows, squares->columns),
                             normal->system, squares->job, error);
}

bool normal_expect_many(NormalEquations *normal, Error *error)
{
    LeastSquares *squares = normal->squares;
    const size_t size = normal->size;
    const Matrix copy = matrix_zeroed(&squares->arena, size, size);
    normal->rotated_rhs = arena_copy(&squares->arena, normal->rhs, size, sizeof(double));
    if (!arena_ok(&squares->arena, error)) {
        return false;
    }
    return matrix_copy_large(normal->system, copy, squares->job, error) &&
           matrix_mirror(copy, squares->job, error) &&
           tridiagonal_reduce(copy.at, size, &squares->arena, &normal->form, squares->job, error) &&
           tridiagonal_rotate(&normal->form, true, matrix_of(normal->rotated_rhs, size, 1),
                              squares->job, error);
}

static bool form_serves(const NormalEquations *normal, double alpha)
{
    const double margin = FORM_WEAKEST * tridiagonal_bound(&normal->form);
    return normal->rotated_rhs && alpha > 0 &&
           !isnan(tridiagonal_inverse_trace(&normal->form, alpha - margin));
}

/* How much of a column's length may be rounding: ours, and that of the numbers as they were
 * written, which counts where a large offset has been taken off. */
static double column_noise(const LeastSquares *squares, size_t j)
{
    const DesignColumn *column = design_column(squares->design, j);
    const double offset = column->kind == DESIGN_NUMBER ? column->shift / column->scale : 0;
    const double size = fabs(squares->means[j] + offset) * sqrt(squares->total);
    return squares->lengths[j] > 0 ? ROWS_NOISE * squares->lengths[j] + DBL_EPSILON * size
                                   : MAX(size, 1);
}

static bool strong_enough(const NormalEquations *normal, double alpha, double least)
{
    const LeastSquares *squares = normal->squares;
    for (size_t j = 0; alpha == 0 && j < squares->columns; j++) {
        if (squares->lengths[j] > 0) {
            least = MAX(least, 4 * column_noise(squares, j) / squares->lengths[j]);
        }
    }
    return triangular_least_singular_value(normal->factor) > least;
}

/* The Gram matrix cannot tell dependent columns from nearly dependent ones, but the rows can: a
 * blend of all the supposed dependences must vanish on each. */
static bool confirm_dependence(const NormalEquations *normal, bool *confirmed, Error *error)
{
    const LeastSquares *squares = normal->squares;
    const Dependence *dependence = &normal->dependence;
    const size_t rows = squares->design->sample.size;
    double *blend = mem_zeroed(1 + squares->columns + rows, sizeof *blend, error);
    if (!blend) {
        return false;
    }
    double *slopes = blend + 1;
    double *values = slopes + squares->columns;
    for (size_t d = 0; d < dependence->ties.columns; d++) {
        const size_t j = dependence->order[dependence->rank + d];
        slopes[j] = squares->lengths[j] > 0 ? (2 + sin((double)d)) / squares->lengths[j] : 0;
        for (size_t k = 0; k < dependence->rank; k++) {
            slopes[dependence->order[k]] -= slopes[j] * matrix_column(dependence->ties, d)[k];
        }
    }
    double noise = 0;
    for (size_t j = 0; j < squares->columns; j++) {
        noise = hypot(noise, slopes[j] * column_noise(squares, j));
    }
    blend[0] = -vector_dot(slopes, squares->means, squares->columns);
    const bool ok = noise == 0 || design_multiply(squares->design, blend, 1, values, rows, error);
    *confirmed = sqrt(vector_dot(values, values, rows)) <= noise;
    free(blend);
    return ok;
}

static double penalty_of(const NormalEquations *normal, double alpha, size_t column)
{
    return normal->penalties ? alpha * normal->penalties[column] : alpha;
}

static bool factor_system(NormalEquations *normal, double alpha, Error *error)
{
    LeastSquares *squares = normal->squares;
    if (!matrix_copy_large(normal->system, normal->factor, squares->job, error)) {
        return false;
    }
    for (size_t j = 0; j < normal->size; j++) {
        matrix_column(normal->factor, j)[j] += penalty_of(normal, alpha, j);
    }
    if (!cholesky_factor(normal->factor, GRAM_NOISE, squares->job, error)) {
        return false;
    }
    bool complete = true;
    for (size_t j = 0; j < normal->size; j++) {
        complete &= !triangular_lacks(normal->factor, j);
    }
    const double least = normal->careful && alpha == 0 ? CAREFUL_GRAM_WEAKEST : GRAM_WEAKEST;
    normal->sound =
        (complete || (alpha == 0 && !squares->wide)) && strong_enough(normal, alpha, least);
    if (squares->gram_only && !(complete && normal->sound)) {
        return FAIL(error, "the columns are too nearly dependent to solve without their rows");
    }
    return complete || !normal->sound ||
           (dependence_of_factor(normal->factor, &squares->arena, &normal->dependence, squares->job,
                                 error) &&
            confirm_dependence(normal, &normal->sound, error));
}

typedef struct {
    const LeastSquares *squares;
    Matrix factors; /* of [1 X y], one beside another for each chunk */
} RowPass;

static Matrix chunk_factor(const RowPass *pass, size_t chunk)
{
    const size_t size = pass->factors.rows;
    return matrix_part(pass->factors, 0, chunk * size, size, size);
}

static bool absorb_block(void *context, const DesignBlock *block, Error *error)
{
    const RowPass *pass = context;
    const LeastSquares *squares = pass->squares;
    const Matrix x = {block->scratch, block->rows, squares->columns + 2, block->stride};
    double *response = matrix_column(x, x.columns - 1);
    design_read_block(squares->design, block->first, x.rows, matrix_column(x, 1), x.stride);
    design_read_response(squares->design, block->first, x.rows, response);
    vector_scale(1 / squares->unit, response, x.rows);
    for (size_t i = 0; i < x.rows; i++) {
        x.at[i] = sqrt(design_weight(squares->design, block->first + i));
    }
    for (size_t j = 1; j < x.columns; j++) {
        const bool varies = squares->lengths[j - 1] > 0;
        vector_shift(varies ? -squares->means[j - 1] : -matrix_column(x, j)[0], matrix_column(x, j),
                     x.rows);
        vector_multiply(matrix_column(x, j), x.at, matrix_column(x, j), x.rows);
    }
    return qr_add_rows(chunk_factor(pass, block->chunk), x, squares->job, error);
}

/* The column of ones takes up whatever rounding left of the means. */
static bool factor_tall_rows(NormalEquations *normal, Error *error)
{
    LeastSquares *squares = normal->squares;
    const size_t size = squares->columns + 2;
    const Blocks blocks = blocks_plan(squares->design->sample.size, size, 4 * size * size);
    RowPass pass = {squares, matrix_zeroed(&squares->arena, size, size * blocks.chunks)};
    bool ok = arena_ok(&squares->arena, error) &&
              blocks_visit(&blocks, size, absorb_block, &pass, 0.25, squares->job, error);
    for (size_t c = 1; ok && c < blocks.chunks; c++) {
        ok = qr_add_rows(chunk_factor(&pass, 0), chunk_factor(&pass, c), squares->job, error);
    }
    if (!ok) {
        return false;
    }
    for (size_t j = 1; j < size; j++) {
        squares->means[j - 1] += matrix_column(pass.factors, j)[0] / pass.factors.at[0];
    }
    normal->row_factor = matrix_part(pass.factors, 1, 1, size - 1, size - 1);
    return true;
}

static bool factor_wide_rows(NormalEquations *normal, Error *error)
{
    LeastSquares *squares = normal->squares;
    const size_t size = normal->size;
    const Matrix turned = matrix_zeroed(&squares->arena, 256, size);
    normal->row_factor = matrix_zeroed(&squares->arena, size + 1, size + 1);
    bool ok = arena_ok(&squares->arena, error);
    for (size_t first = 0; ok && first < squares->columns; first += turned.rows) {
        const size_t count = MIN(turned.rows, squares->columns - first);
        for (size_t j = 0; j < count; j++) {
            for (size_t i = 0; i < size; i++) {
                matrix_column(turned, i)[j] = matrix_column(squares->rows, first + j)[i];
            }
        }
        ok = qr_add_rows(matrix_part(normal->row_factor, 0, 0, size, size),
                         matrix_part(turned, 0, 0, count, size), squares->job, error);
    }
    return ok;
}

/* The penalty is so many more rows, the root of alpha times the identity. */
static bool factor_rows(NormalEquations *normal, double alpha, Error *error)
{
    LeastSquares *squares = normal->squares;
    if (!normal->row_factor.at &&
        !(squares->wide ? factor_wide_rows(normal, error) : factor_tall_rows(normal, error))) {
        return false;
    }
    bool ok = matrix_copy_large(normal->row_factor, normal->bordered, squares->job, error);
    if (ok && alpha > 0) {
        Arena arena = {0};
        const Matrix penalty = matrix_zeroed(&arena, normal->size, normal->size + 1);
        ok = arena_ok(&arena, error);
        for (size_t j = 0; ok && j < normal->size; j++) {
            matrix_column(penalty, j)[j] = sqrt(penalty_of(normal, alpha, j));
        }
        ok = ok && qr_add_rows(normal->bordered, penalty, squares->job, error);
        arena_free(&arena);
    }
    normal->sound = ok && strong_enough(normal, alpha, ROWS_WEAKEST);
    return ok;
}

bool normal_factor(NormalEquations *normal, double alpha, Error *error)
{
    normal->dependence = (Dependence){0};
    if (!factor_system(normal, alpha, error)) {
        return false;
    }
    normal->from_rows = !normal->sound;
    if (normal->sound) {
        return true;
    }
    normal->dependence = (Dependence){0};
    return factor_rows(normal, alpha, error);
}

/* Shortest in the design's units, as scikit-learn's are, unless those are so unlike that the
 * smaller columns would be lost in rounding. */
static bool shorten(const NormalEquations *normal, double *weights, Error *error)
{
    const LeastSquares *squares = normal->squares;
    const double longest = vector_max_abs(squares->lengths, squares->columns);
    double *sizes = mem_small(squares->columns + 1, sizeof *sizes);
    double shortest = longest;
    for (size_t j = 0; j < squares->columns; j++) {
        shortest = squares->lengths[j] > 0 ? MIN(shortest, squares->lengths[j]) : shortest;
    }
    for (size_t j = 0; j < squares->columns; j++) {
        sizes[j] = longest > 1e6 * shortest && squares->lengths[j] > 0 ? squares->lengths[j] : 1;
    }
    const bool ok =
        dependence_minimum_norm(&normal->dependence, sizes, weights, squares->job, error);
    free(sizes);
    return ok;
}

/* A wide problem comes here only with an alpha too small to matter. */
static bool solve_by_pivoting(NormalEquations *normal, double *weights, Error *error)
{
    LeastSquares *squares = normal->squares;
    const Matrix source = squares->wide ? squares->rows : normal->bordered;
    Arena arena = {0};
    const Matrix system =
        squares->wide ? matrix_zeroed(&arena, source.rows, source.columns) : source;
    double *noise = ARENA_ARRAY(&arena, double, squares->columns);
    bool ok = arena_ok(&arena, error);
    for (size_t j = 0; ok && j < squares->columns; j++) {
        noise[j] = column_noise(squares, j);
    }
    ok = ok && (!squares->wide || matrix_copy_large(source, system, squares->job, error)) &&
         dependence_solve(system, noise, weights, &squares->arena, &normal->dependence,
                          squares->job, error) &&
         shorten(normal, weights, error);
    if (squares->wide) {
        normal->dependence = (Dependence){0};
    }
    arena_free(&arena);
    return ok;
}

/* Adds to the weights those that solutions of the system stand for. */
static bool add_weights(const LeastSquares *squares, Matrix solutions, Matrix weights, Error *error)
{
    if (squares->wide) {
        return matrix_add_product(PRODUCT_AT_B, 1, matrix_left(squares->rows, squares->columns),
                                  solutions, weights, squares->job, error);
    }
    for (size_t v = 0; v < weights.columns; v++) {
        vector_axpy(1, matrix_column(solutions, v), matrix_column(weights, v), weights.rows);
    }
    return true;
}

static bool solve_by_factor(NormalEquations *normal, double alpha, Matrix weights, Error *error)
{
    if (!normal_factor(normal, alpha, error)) {
        return false;
    }
    if (!normal->sound) {
        return solve_by_pivoting(normal, weights.at, error);
    }
    /* A factor of [X y] has R^-T X'y for its last column already. */
    double *solution = matrix_column(normal->bordered, normal->size);
    if (!normal->from_rows || normal->squares->wide) {
        memcpy(solution, normal->rhs, normal->size * sizeof *solution);
        triangular_solve(normal->factor, SOLVE_RT, solution);
    }
    triangular_solve(normal->factor, SOLVE_R, solution);
    return add_weights(normal->squares, matrix_of(solution, normal->size, 1), weights, error) &&
           (!normal->dependence.order || shorten(normal, weights.at, error));
}

bool normal_solve(NormalEquations *normal, const double *alphas, Matrix weights, Error *error)
{
    Arena arena = {0};
    const Matrix solutions = matrix_zeroed(&arena, normal->size, weights.columns);
    bool ok = arena_ok(&arena, error);
    bool by_form = false;
    matrix_clear(weights);
    for (size_t v = 0; ok && v < weights.columns; v++) {
        if (form_serves(normal, alphas[v])) {
            by_form = true;
            memcpy(matrix_column(solutions, v), normal->rotated_rhs, normal->size * sizeof(double));
            tridiagonal_solve(&normal->form, alphas[v], matrix_column(solutions, v));
        } else {
            ok = solve_by_factor(normal, alphas[v], matrix_part(weights, 0, v, weights.rows, 1),
                                 error);
        }
    }
    if (ok && by_form) {
        ok = tridiagonal_rotate(&normal->form, false, solutions, normal->squares->job, error) &&
             add_weights(normal->squares, solutions, weights, error);
    }
    arena_free(&arena);
    return ok;
}

bool normal_factor_kept(NormalEquations *normal, Error *error)
{
    const Dependence *dependence = &normal->dependence;
    Arena arena = {0};
    const Matrix kept = matrix_zeroed(&arena, normal->size, normal->size);
    bool ok = arena_ok(&arena, error);
    for (size_t k = 0; ok && k < dependence->rank; k++) {
        const size_t j = dependence->order[k];
        matrix_copy(matrix_part(normal->row_factor, 0, j, j + 1, 1),
                    matrix_part(kept, 0, j, j + 1, 1));
    }
    matrix_clear(normal->factor);
    ok = ok && qr_add_rows(normal->factor, kept, normal->squares->job, error);
    for (size_t k = dependence->rank; k < dependence->columns; k++) {
        matrix_column(normal->factor, dependence->order[k])[dependence->order[k]] = INFINITY;
    }
    normal->sound = ok;
    arena_free(&arena);
    return ok;
}

/* It is the system's size, less alpha times the trace of (system + alpha I)^-1. */
bool normal_degrees_of_freedom(NormalEquations *normal, double alpha, double *freedom, Error *error)
{
    const size_t size = normal->size;
    if (form_serves(normal, alpha)) {
        *freedom = (double)size - alpha * tridiagonal_inverse_trace(&normal->form, alpha);
        return true;
    }
    Arena arena = {0};
    const Matrix inverse = matrix_zeroed(&arena, size, size);
    bool ok = arena_ok(&arena, error) && (normal->sound || normal_factor(normal, alpha, error));
    for (size_t j = 0; ok && j < size; j++) {
        matrix_column(inverse, j)[j] = sqrt(alpha);
    }
    ok = ok && triangular_solve_all(normal->factor, SOLVE_RT, inverse, normal->squares->job, error);
    *freedom = ok ? (double)size - vector_dot(inverse.at, inverse.at, size * size) : 0;
    arena_free(&arena);
    return ok;
}
