#include "num/triangular.h"

#include "base/random.h"
#include "base/tasks.h"
#include "num/blas.h"
#include "num/vector.h"

#include <stdlib.h>
#include <string.h>

enum { SMALL_PANEL = 16, LARGE_PANEL = 96, REFLECTORS = 32, SLICE = 256, ROW_SLICE = 1024 };

static void factor_corner(Matrix corner, const double *floors)
{
    for (size_t j = 0; j < corner.columns; j++) {
        double *column = matrix_column(corner, j);
        double rest = column[j];
        for (size_t i = 0; i < j; i++) {
            const double *earlier = matrix_column(corner, i);
            double entry = column[i];
            for (size_t k = 0; k < i; k++) {
                entry -= earlier[k] * column[k];
            }
            column[i] = entry / earlier[i];
            rest -= column[i] * column[i];
        }
        column[j] = rest > floors[j] ? sqrt(rest) : INFINITY;
    }
}

bool cholesky_factor(Matrix gram, double tolerance, Job *job, Error *error)
{
    const size_t size = gram.columns;
    const size_t panel = size > 4 * LARGE_PANEL ? LARGE_PANEL : SMALL_PANEL;
    double *floors = mem_small(size + 1, sizeof *floors);
    for (size_t j = 0; j < size; j++) {
        floors[j] = tolerance * matrix_column(gram, j)[j];
    }
    bool ok = true;
    for (size_t first = 0; ok && first < size; first += panel) {
        const size_t end = MIN(first + panel, size);
        const Matrix corner = matrix_part(gram, first, first, end - first, end - first);
        factor_corner(corner, floors + first);
        if (end < size) {
            const Matrix beside = matrix_part(gram, first, end, panel, size - end);
            ok = triangular_solve_all(corner, SOLVE_RT, beside, job, error) &&
                 matrix_add_square(PRODUCT_AT_B, -1, beside,
                                   matrix_part(gram, end, end, size - end, size - end), job, error);
        }
    }
    free(floors);
    return ok;
}

/* One panel's reflectors, which lie in its columns of `rows`. */
typedef struct {
    Matrix r, rows;
    size_t first, count;
    double factor[REFLECTORS * REFLECTORS];
} Reflectors;

static bool reflect_slice(void *context, size_t index, Error *error)
{
    (void)error;
    const Reflectors *panel = context;
    const size_t column = panel->first + panel->count + index * SLICE;
    const int count = (int)panel->count;
    double work[REFLECTORS * SLICE];
    BLAS(LAPACKE_dtpmqrt_work(LAPACK_COL_MAJOR, 'L', 'T', (int)panel->rows.rows,
                              (int)MIN(SLICE, panel->r.columns - column), count, 0, count,
                              matrix_column(panel->rows, panel->first), (int)panel->rows.stride,
                              panel->factor, REFLECTORS,
                              matrix_column(panel->r, column) + panel->first, (int)panel->r.stride,
                              matrix_column(panel->rows, column), (int)panel->rows.stride, work));
    return true;
}

bool qr_add_rows(Matrix r, Matrix rows, Job *job, Error *error)
{
    const size_t width = r.columns > 8 * REFLECTORS ? REFLECTORS : REFLECTORS / 4;
    Reflectors panel = {.r = r};
    for (size_t row = 0; row < rows.rows; row += ROW_SLICE) {
        panel.rows = matrix_part(rows, row, 0, MIN(ROW_SLICE, rows.rows - row), rows.columns);
        for (panel.first = 0; panel.first < r.columns; panel.first += width) {
            panel.count = MIN(width, r.columns - panel.first);
            BLAS(LAPACKE_dtpqrt2_work(LAPACK_COL_MAJOR, (int)panel.rows.rows, (int)panel.count, 0,
                                      matrix_column(r, panel.first) + panel.first, (int)r.stride,
                                      matrix_column(panel.rows, panel.first), (int)rows.stride,
                                      panel.factor, REFLECTORS));
            const size_t rest = r.columns - panel.first - panel.count;
            if (!job_check(job, error) ||
                !tasks_run(job, divide_up(rest, SLICE), reflect_slice, &panel, error)) {
                return false;
            }
        }
    }
    return true;
}

/* Later columns move left, and Givens rotations clear what that puts below the diagonal. */
void triangular_delete_column(Matrix *r, size_t column)
{
    const size_t size = r->columns - 1;
    for (size_t j = column; j < size; j++) {
        memcpy(matrix_column(*r, j), matrix_column(*r, j + 1), (j + 2) * sizeof *r->at);
    }
    for (size_t j = column; j < size; j++) {
        double *top = matrix_column(*r, j) + j;
        const double length = hypot(top[0], top[1]);
        BLAS(cblas_drot((int)(size - j), top, (int)r->stride, top + 1, (int)r->stride,
                        top[0] / length, top[1] / length));
    }
    r->rows = r->columns = size;
}

static void substitute(Matrix r, CBLAS_TRANSPOSE turn, Matrix b)
{
    if (b.columns == 1) {
        BLAS(cblas_dtrsv(CblasColMajor, CblasUpper, turn, CblasNonUnit, (int)r.rows, r.at,
                         (int)r.stride, b.at, 1));
    } else {
        BLAS(cblas_dtrsm(CblasColMajor, CblasLeft, CblasUpper, turn, CblasNonUnit, (int)r.rows,
                         (int)b.columns, 1, r.at, (int)r.stride, b.at, (int)b.stride));
    }
}

static void solve_columns(Matrix r, Solve solve, Matrix b)
{
    if (solve != SOLVE_R) {
        substitute(r, CblasTrans, b);
    }
    if (solve != SOLVE_RT) {
        substitute(r, CblasNoTrans, b);
    }
}

void triangular_solve(Matrix r, Solve solve, double *b)
{
    solve_columns(r, solve, matrix_of(b, r.rows, 1));
}

typedef struct {
    Matrix r, b;
    Solve solve;
    size_t slice;
    Job *job;
} Slices;

static bool solve_slice(void *context, size_t index, Error *error)
{
    const Slices *slices = context;
    const size_t first = index * slices->slice;
    const size_t count = MIN(slices->slice, slices->b.columns - first);
    if (!job_check(slices->job, error)) {
        return false;
    }
    solve_columns(slices->r, slices->solve,
                  matrix_part(slices->b, 0, first, slices->b.rows, count));
    return true;
}

bool triangular_solve_all(Matrix r, Solve solve, Matrix b, Job *job, Error *error)
{
    const size_t affordable = 500000000 / (r.rows * r.rows + 1);
    Slices slices = {r, b, solve, MAX(MIN(affordable, 2 * SLICE), 4), job};
    return tasks_run(job, divide_up(b.columns, slices.slice), solve_slice, &slices, error);
}

/* By inverse iteration. */
double triangular_least_singular_value(Matrix r)
{
    const size_t size = r.columns;
    double *lengths = mem_small(2 * size + 1, sizeof *lengths);
    double *vector = lengths + size;
    Rng rng = {size};
    for (size_t j = 0; j < size; j++) {
        lengths[j] =
            triangular_lacks(r, j) ? 0 : BLAS(cblas_dnrm2((int)j + 1, matrix_column(r, j), 1));
        vector[j] = rng_uniform(&rng) - 0.5;
    }
    double growth = 1;
    for (int round = 0; round < 3 && growth > 0; round++) {
        vector_multiply(vector, lengths, vector, size);
        triangular_solve(r, SOLVE_GRAM, vector);
        vector_multiply(vector, lengths, vector, size);
        growth = sqrt(vector_dot(vector, vector, size));
        vector_scale(1 / growth, vector, size);
    }
    free(lengths);
    return isnan(growth) ? 0 : 1 / sqrt(MAX(growth, 1));
}
