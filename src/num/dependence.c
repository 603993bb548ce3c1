#include "num/dependence.h"

#include "num/blas.h"
#include "num/triangular.h"
#include "num/vector.h"

#include <string.h>

bool dependence_of_factor(Matrix r, Arena *arena, Dependence *dependence, Job *job, Error *error)
{
    size_t rank = 0;
    for (size_t j = 0; j < r.columns; j++) {
        rank += !triangular_lacks(r, j);
    }
    size_t *order = ARENA_ARRAY(arena, size_t, r.columns);
    const Matrix ties = matrix_zeroed(arena, r.columns, r.columns - rank);
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t j = 0, kept = 0; j < r.columns; j++) {
        if (triangular_lacks(r, j)) {
            order[rank + j - kept] = j;
            memcpy(matrix_column(ties, j - kept), matrix_column(r, j), j * sizeof *r.at);
        } else {
            order[kept++] = j;
        }
    }
    if (!triangular_solve_all(r, SOLVE_R, ties, job, error)) {
        return false;
    }
    for (size_t d = 0; d < ties.columns; d++) {
        for (size_t k = 0; k < rank; k++) {
            matrix_column(ties, d)[k] = matrix_column(ties, d)[order[k]];
        }
    }
    *dependence = (Dependence){r.columns, rank, order, matrix_part(ties, 0, 0, rank, ties.columns)};
    return true;
}

/* Clears column k below the diagonal, and updates the later columns' remaining sums of squares. */
static void reflect(Matrix system, size_t k, double *squares)
{
    const size_t length = system.rows - k;
    double *v = matrix_column(system, k) + k;
    double tau = 0;
    BLAS(LAPACKE_dlarfg_work((int)length, v, v + 1, 1, &tau));
    const double diagonal = v[0];
    v[0] = 1;
    for (size_t j = k + 1; j < system.columns; j++) {
        double *column = matrix_column(system, j) + k;
        vector_axpy(-tau * vector_dot(v, column, length), v, column, length);
        squares[j] = vector_dot(column + 1, column + 1, length - 1);
    }
    v[0] = diagonal;
}

/* The columns are in units of their noise. */
static bool pivot_and_reflect(Matrix system, double *squares, Dependence *dependence, Job *job,
                              Error *error)
{
    size_t *order = dependence->order;
    for (size_t k = 0; k < MIN(system.rows, dependence->columns); k++) {
        size_t best = k;
        for (size_t j = k + 1; j < dependence->columns; j++) {
            /* Of columns that are all but equal, the first is kept. */
            best = squares[j] > squares[best] * 1.01 ? j : best;
        }
        if (!(squares[best] > 1)) {
            break;
        }
        if (!job_check(job, error)) {
            return false;
        }
        BLAS(cblas_dswap((int)system.rows, matrix_column(system, k), 1, matrix_column(system, best),
                         1));
        const size_t chosen = order[best];
        order[best] = order[k];
        order[k] = chosen;
        reflect(system, k, squares);
        dependence->rank++;
    }
    return true;
}

bool dependence_solve(Matrix system, const double *noise, double *weights, Arena *arena,
                      Dependence *dependence, Job *job, Error *error)
{
    const size_t columns = system.columns - 1;
    size_t *order = ARENA_ARRAY(arena, size_t, columns);
    double *squares = ARENA_ARRAY(arena, double, system.columns);
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t j = 0; j < columns; j++) {
        double *column = matrix_column(system, j);
        vector_scale(1 / noise[j], column, system.rows);
        squares[j] = vector_dot(column, column, system.rows);
        order[j] = j;
        weights[j] = 0;
    }
    *dependence = (Dependence){.columns = columns, .order = order};
    if (!pivot_and_reflect(system, squares, dependence, job, error)) {
        return false;
    }
    const size_t rank = dependence->rank;
    const Matrix rest = matrix_part(system, 0, rank, rank, system.columns - rank);
    if (!triangular_solve_all(matrix_part(system, 0, 0, rank, rank), SOLVE_R, rest, job, error)) {
        return false;
    }
    dependence->ties = matrix_left(rest, columns - rank);
    for (size_t d = 0; d < columns - rank; d++) {
        for (size_t k = 0; k < rank; k++) {
            matrix_column(rest, d)[k] *= noise[order[rank + d]] / noise[order[k]];
        }
    }
    for (size_t k = 0; k < rank; k++) {
        weights[order[k]] = matrix_column(system, columns)[k] / noise[order[k]];
    }
    return true;
}

/* The t that makes |w - B t|^2 + |t|^2 least, from the smaller of (I + B'B) t = B'w and
 * (I + BB') s = w, t = B's. Whatever its error, the weights (w - B t, t) keep the fit. */
static bool share_out(Matrix ties, Matrix kept, Matrix shares, Arena *arena, Job *job, Error *error)
{
    const bool few = ties.columns <= ties.rows;
    const size_t size = MIN(ties.rows, ties.columns);
    const Matrix system = matrix_zeroed(arena, size, size);
    const Matrix s = matrix_of(arena_copy(arena, kept.at, kept.rows, sizeof(double)), kept.rows, 1);
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t j = 0; j < size; j++) {
        matrix_column(system, j)[j] = 1;
    }
    return matrix_add_square(few ? PRODUCT_AT_B : PRODUCT_A_BT, 1, ties, system, job, error) &&
           cholesky_factor(system, 1e-15, job, error) &&
           (few || triangular_solve_all(system, SOLVE_GRAM, s, job, error)) &&
           matrix_add_product(PRODUCT_AT_B, 1, ties, s, shares, job, error) &&
           (!few || triangular_solve_all(system, SOLVE_GRAM, shares, job, error)) &&
           matrix_add_product(PRODUCT_AB, -1, ties, shares, kept, job, error);
}

bool dependence_minimum_norm(const Dependence *dependence, const double *sizes, double *weights,
                             Job *job, Error *error)
{
    const size_t rank = dependence->rank;
    const size_t spare = dependence->columns - rank;
    const size_t *order = dependence->order;
    Arena arena = {0};
    const Matrix ties = matrix_zeroed(&arena, rank, spare);
    double *sized = ARENA_ZEROED(&arena, double, dependence->columns);
    bool ok = arena_ok(&arena, error);
    for (size_t k = 0; ok && k < rank; k++) {
        sized[k] = weights[order[k]] * sizes[order[k]];
    }
    for (size_t d = 0; ok && d < spare; d++) {
        for (size_t k = 0; k < rank; k++) {
            matrix_column(ties, d)[k] =
                matrix_column(dependence->ties, d)[k] * sizes[order[k]] / sizes[order[rank + d]];
        }
    }
    ok = ok && share_out(ties, matrix_of(sized, rank, 1), matrix_of(sized + rank, spare, 1), &arena,
                         job, error);
    for (size_t k = 0; ok && k < dependence->columns; k++) {
        weights[order[k]] = sized[k] / sizes[order[k]];
    }
    arena_free(&arena);
    return ok;
}
