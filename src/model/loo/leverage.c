/* Let x and y be a row's centred values, c = n / (n - 1), and M the penalised Gram matrix of all
 * the rows. Leaving the row out takes c x x' off M, and its residual becomes
 *
 *     c (y - u'X'y) / (1 - c x'u),  where M u = x.
 *
 * Under scale=standard it also takes c x^2 / (n - 1) off each column's variance, which multiplies
 * the penalty. With E the diagonal of those changes, (M - E) u = x, which a few rounds of
 * substitution solve. Rows that also change imputed values are downdated, and the few
 * that change more are refitted. */
#include "model/loo/loo.h"

#include "model/linear/normal.h"
#include "model/loo/downdate.h"
#include "model/loo/refit.h"
#include "num/triangular.h"
#include "num/vector.h"

enum { MOST_ROUNDS = 24, MOST_REFITS = 1000 };

/* A row whose leverage is nearer than this to 1 is refitted. */
static const double LEAST_REMAINDER = 1e-5;

typedef struct {
    const FitInput *input;
    const Output *output;
    LeastSquares squares;
    NormalEquations normal;
    Downdate downdate;
    double *standardised; /* [column]: 1 or 0; NULL if no penalty follows a variance */
    bool *hard;           /* [row]: to be refitted */

    /* Of the variant in hand. */
    double alpha;
    double *weights, *out;
} Leverage;

static bool follow_scaling(Leverage *leverage, Error *error)
{
    const Spec *spec = leverage->input->specs[0];
    LeastSquares *squares = &leverage->squares;
    if (!spec_is(spec, "scale", "standard")) {
        return refit_mark_extremes(leverage->input, leverage->hard, error);
    }
    double *penalties = ARENA_ARRAY(&squares->arena, double, squares->columns);
    leverage->standardised = ARENA_ARRAY(&squares->arena, double, squares->columns);
    if (!arena_ok(&squares->arena, error)) {
        return false;
    }
    for (size_t j = 0; j < squares->columns; j++) {
        leverage->standardised[j] = design_column(squares->design, j)->kind != DESIGN_INDICATOR;
        penalties[j] = 1 + leverage->standardised[j] / (squares->total - 1);
    }
    leverage->normal.penalties = penalties;
    return true;
}

/* A block's rows, one to a column, with M = R'R. */
typedef struct {
    Matrix x;
    Matrix plain;   /* R^-T x */
    Matrix extra;   /* R^-T E u, so that R u = plain + extra */
    Matrix earlier; /* `extra` of the round before */
    double *fitted; /* u'X'y */
} Substitution;

static bool row_settled(const Substitution *rows, size_t i)
{
    const size_t size = rows->x.rows;
    const double *plain = matrix_column(rows->plain, i);
    const double *change = matrix_column(rows->earlier, i);
    return vector_dot(change, change, size) <= 1e-18 * vector_dot(plain, plain, size);
}

/* One round of substitution. It leaves each row's change in `earlier`. */
static bool substitute(const Leverage *leverage, const Substitution *rows, Error *error)
{
    const size_t size = rows->x.rows;
    const size_t cells = size * rows->x.columns;
    const double n = leverage->squares.total;
    Job *job = leverage->input->job;
    matrix_copy(rows->extra, rows->earlier);
    vector_axpy(1, rows->plain.at, rows->extra.at, cells);
    if (!triangular_solve_all(leverage->normal.factor, SOLVE_R, rows->extra, job, error)) {
        return false;
    }
    vector_multiply(rows->extra.at, rows->x.at, rows->extra.at, cells);
    vector_multiply(rows->extra.at, rows->x.at, rows->extra.at, cells);
    vector_scale(leverage->alpha * n / ((n - 1) * (n - 1)), rows->extra.at, cells);
    for (size_t i = 0; i < rows->x.columns; i++) {
        double *pull = matrix_column(rows->extra, i);
        vector_multiply(pull, leverage->standardised, pull, size);
        rows->fitted[i] = vector_dot(leverage->weights, pull, size);
    }
    const bool ok =
        triangular_solve_all(leverage->normal.factor, SOLVE_RT, rows->extra, job, error);
    vector_axpy(-1, rows->extra.at, rows->earlier.at, cells);
    return ok;
}

static bool settle(const Leverage *leverage, const Substitution *rows, bool *hard, Error *error)
{
    bool settled = false;
    for (int round = 1; !settled && round <= MOST_ROUNDS; round++) {
        if (!substitute(leverage, rows, error)) {
            return false;
        }
        settled = true;
        for (size_t i = 0; i < rows->x.columns; i++) {
            const bool waiting = !hard[i] && !row_settled(rows, i);
            hard[i] |= waiting && round == MOST_ROUNDS;
            settled &= !waiting;
        }
    }
    return true;
}

static bool predict_block(void *context, const DesignBlock *block, Error *error)
{
    const Leverage *leverage = context;
    const LeastSquares *squares = &leverage->squares;
    const size_t size = squares->columns;
    const size_t cells = size * block->rows;
    const Substitution rows = {matrix_of(block->scratch, size, block->rows),
                               matrix_of(block->scratch + cells, size, block->rows),
                               matrix_of(block->scratch + 2 * cells, size, block->rows),
                               matrix_of(block->scratch + 3 * cells, size, block->rows),
                               block->scratch + 4 * cells};
    double *out = leverage->out + block->first;
    bool *hard = leverage->hard + block->first;
    design_read_rows(squares->design, block->first, block->rows, rows.x.at);
    design_read_response(squares->design, block->first, block->rows, out);
    for (size_t i = 0; i < block->rows; i++) {
        vector_axpy(-1, squares->means, matrix_column(rows.x, i), size);
        rows.fitted[i] = 0;
    }
    matrix_copy(rows.x, rows.plain);
    matrix_clear(rows.extra);
    if (!triangular_solve_all(leverage->normal.factor, SOLVE_RT, rows.plain, squares->job, error) ||
        (leverage->standardised && leverage->alpha > 0 && !settle(leverage, &rows, hard, error))) {
        return false;
    }
    const double c = squares->total / (squares->total - 1);
    for (size_t i = 0; i < block->rows; i++) {
        const double *plain = matrix_column(rows.plain, i);
        const double remainder = 1 - c * (vector_dot(plain, plain, size) +
                                          vector_dot(plain, matrix_column(rows.extra, i), size));
        const double fitted = squares->means[size] + rows.fitted[i] +
                              vector_dot(leverage->weights, matrix_column(rows.x, i), size);
        hard[i] |= !(remainder > LEAST_REMAINDER);
        out[i] -= c * (out[i] - fitted * squares->unit) / remainder;
    }
    return true;
}

static bool predict_variant(Leverage *leverage, bool *done, Error *error)
{
    const LeastSquares *squares = &leverage->squares;
    const Blocks blocks = blocks_plan(squares->design->sample.size, 2 * squares->columns, 0);
    if (!normal_solve(&leverage->normal, &leverage->alpha,
                      matrix_of(leverage->weights, squares->columns, 1), error)) {
        return false;
    }
    /* Where columns are dependent to within rounding, rounding also decides which of them a refit
     * keeps. With many rows, those that all the rows keep serve as well. */
    NormalEquations *normal = &leverage->normal;
    if (!normal->sound && leverage->alpha == 0 &&
        (blocks.rows > MOST_REFITS || normal->dependence.rank == normal->size) &&
        !normal_factor_kept(normal, error)) {
        return false;
    }
    const double progress = 0.3 / (double)leverage->input->variants;
    *done = normal->sound && downdate_serves(&leverage->downdate, normal);
    return !*done ||
           (blocks_visit(&blocks, 4 * squares->columns + 1, predict_block, leverage,
                         leverage->downdate.needed ? 0 : progress, squares->job, error) &&
            downdate_predict(&leverage->downdate, leverage->alpha, leverage->out, progress, error));
}

static bool predict_all(Leverage *leverage, const double *alphas, bool *done, Error *error)
{
    const FitInput *input = leverage->input;
    const size_t rows = input->design.sample.size;
    Arena *arena = &leverage->squares.arena;
    leverage->hard = ARENA_ZEROED(arena, bool, rows);
    leverage->weights = ARENA_ARRAY(arena, double, input->design.columns);
    if (!arena_ok(arena, error) ||
        !normal_start(&leverage->squares, false, &leverage->normal, error) ||
        !downdate_start(input, &leverage->squares, leverage->hard, false, &leverage->downdate,
                        error) ||
        (vector_sum(alphas, input->variants) > 0 && !follow_scaling(leverage, error))) {
        return false;
    }
    *done = true;
    for (size_t v = 0; *done && v < input->variants; v++) {
        leverage->alpha = alphas[v];
        leverage->out = leverage->output->values + v * leverage->output->stride;
        if (!predict_variant(leverage, done, error)) {
            return false;
        }
    }
    return !*done || refit_predict(input, leverage->hard, leverage->output, error);
}

bool loo_by_leverage(const FitInput *input, const double *alphas, const Output *output, bool *done,
                     Error *error)
{
    *done = false;
    if (!downdate_applies(&input->design)) {
        return true;
    }
    Leverage leverage = {.input = input, .output = output};
    const bool ok = squares_start(input, &leverage.squares, error) &&
                    predict_all(&leverage, alphas, done, error);
    squares_free(&leverage.squares);
    return ok;
}

double loo_by_leverage_cost(const Spec *spec, const Workload *load, double variants)
{
    (void)spec;
    const double solving = 1e-9 * load->rows * load->columns * (10 + load->columns / 8);
    return squares_cost(load) + variants * (solving + downdate_cost(load));
}
