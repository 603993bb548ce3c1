/* LAPACK's reduction cannot be stopped, so this takes its steps one column at a time. */
#include "num/tridiagonal.h"

#include "base/tasks.h"
#include "num/blas.h"
#include "num/vector.h"

#include <math.h>
#include <stdlib.h>

enum { PANEL = 32, SLICE = 128, STRIP = 512 };

/* Turns column j's part below the diagonal into a reflector v, and finds the w for which the rest
 * of the matrix becomes A - v w' - w v'. The panel's earlier pairs are still to be subtracted. */
static void reflect_column(const Tridiagonal *form, size_t first, size_t j, double *updates)
{
    const int n = (int)form->size;
    const int done = (int)(j - first);
    const int rest = n - (int)j - 1;
    double *column = form->reflectors + j * form->size + j;
    const double *vs = form->reflectors + first * form->size + j;
    const double *ws = updates + j;
    BLAS(cblas_dgemv(CblasColMajor, CblasNoTrans, rest + 1, done, -1, vs, n, ws, n, 1, column, 1));
    BLAS(cblas_dgemv(CblasColMajor, CblasNoTrans, rest + 1, done, -1, ws, n, vs, n, 1, column, 1));
    form->diagonal[j] = column[0];
    if (rest == 0) {
        return;
    }
    double *v = column + 1;
    double *w = updates + (j - first) * form->size + j + 1;
    BLAS(LAPACKE_dlarfg_work(rest, v, v + 1, 1, &form->tau[j]));
    form->off_diagonal[j] = v[0];
    v[0] = 1;

    double overlap[PANEL];
    BLAS(cblas_dsymv(CblasColMajor, CblasLower, rest, 1, v + n, n, v, 1, 0, w, 1));
    BLAS(cblas_dgemv(CblasColMajor, CblasTrans, rest, done, 1, ws + 1, n, v, 1, 0, overlap, 1));
    BLAS(cblas_dgemv(CblasColMajor, CblasNoTrans, rest, done, -1, vs + 1, n, overlap, 1, 1, w, 1));
    BLAS(cblas_dgemv(CblasColMajor, CblasTrans, rest, done, 1, vs + 1, n, v, 1, 0, overlap, 1));
    BLAS(cblas_dgemv(CblasColMajor, CblasNoTrans, rest, done, -1, ws + 1, n, overlap, 1, 1, w, 1));
    vector_scale(form->tau[j], w, (size_t)rest);
    vector_axpy(-form->tau[j] / 2 * vector_dot(w, v, (size_t)rest), v, w, (size_t)rest);
}

/* Takes v w' + w v' off the lower triangle to the right of the panel v, in strips. */
static bool update_rest(Matrix v, const double *w, Job *job, Error *error)
{
    const int n = (int)v.stride;
    for (size_t first = 0; first < v.rows; first += STRIP) {
        const size_t end = MIN(first + STRIP, v.rows);
        const int width = (int)(end - first);
        const int below = (int)(v.rows - end);
        double *strip = matrix_column(v, PANEL + first);
        if (!job_check(job, error)) {
            return false;
        }
        BLAS(cblas_dsyr2k(CblasColMajor, CblasLower, CblasNoTrans, width, PANEL, -1, v.at + first,
                          n, w + first, n, 1, strip + first, n));
        BLAS(cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, below, width, PANEL, -1,
                         v.at + end, n, w + first, n, 1, strip + end, n));
        BLAS(cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, below, width, PANEL, -1, w + end,
                         n, v.at + first, n, 1, strip + end, n));
    }
    return true;
}

bool tridiagonal_reduce(double *matrix, size_t size, Arena *arena, Tridiagonal *form, Job *job,
                        Error *error)
{
    *form = (Tridiagonal){.size = size,
                          .diagonal = ARENA_ZEROED(arena, double, size),
                          .off_diagonal = ARENA_ZEROED(arena, double, size),
                          .reflectors = matrix,
                          .tau = ARENA_ZEROED(arena, double, size)};
    double *updates = ARENA_ZEROED(arena, double, size *PANEL);
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t first = 0; first < size; first += PANEL) {
        const size_t end = MIN(first + PANEL, size);
        for (size_t j = first; j < end; j++) {
            if (!job_check(job, error)) {
                return false;
            }
            reflect_column(form, first, j, updates);
        }
        const Matrix v = matrix_part(matrix_of(matrix, size, size), end, first, size - end, PANEL);
        if (end < size && !update_rest(v, updates + end, job, error)) {
            return false;
        }
    }
    return true;
}

typedef struct {
    const Tridiagonal *form;
    bool transposed;
    Matrix vectors;
    Job *job;
} Rotation;

/* Applies reflectors first to first+count-1: together, unless there is only one vector. */
static void reflect_vectors(const Rotation *rotation, size_t first, size_t count, Matrix vectors)
{
    const Tridiagonal *form = rotation->form;
    const size_t n = form->size;
    if (vectors.columns == 1) {
        for (size_t k = 0; k < count; k++) {
            const size_t j = first + (rotation->transposed ? k : count - 1 - k);
            const double *v = form->reflectors + j * n + j + 1;
            double *x = vectors.at + j + 1;
            vector_axpy(-form->tau[j] * vector_dot(v, x, n - j - 1), v, x, n - j - 1);
        }
        return;
    }
    double factor[PANEL * PANEL];
    double work[PANEL * SLICE];
    const int rows = (int)(n - first - 1);
    const double *reflectors = form->reflectors + first * n + first + 1;
    BLAS(LAPACKE_dlarft_work(LAPACK_COL_MAJOR, 'F', 'C', rows, (int)count, reflectors, (int)n,
                             form->tau + first, factor, PANEL));
    BLAS(LAPACKE_dlarfb_work(LAPACK_COL_MAJOR, 'L', rotation->transposed ? 'T' : 'N', 'F', 'C',
                             rows, (int)vectors.columns, (int)count, reflectors, (int)n, factor,
                             PANEL, vectors.at + first + 1, (int)vectors.stride, work, SLICE));
}

static bool rotate_slice(void *context, size_t index, Error *error)
{
    const Rotation *rotation = context;
    const size_t n = rotation->form->size;
    const Matrix vectors = matrix_part(rotation->vectors, 0, index * SLICE, n,
                                       MIN(SLICE, rotation->vectors.columns - index * SLICE));
    const size_t panels = (n + PANEL - 2) / PANEL;
    for (size_t k = 0; k < panels; k++) {
        if (!job_check(rotation->job, error)) {
            return false;
        }
        const size_t first = (rotation->transposed ? k : panels - 1 - k) * PANEL;
        reflect_vectors(rotation, first, MIN(PANEL, n - 1 - first), vectors);
    }
    return true;
}

bool tridiagonal_rotate(const Tridiagonal *form, bool transposed, Matrix vectors, Job *job,
                        Error *error)
{
    Rotation rotation = {form, transposed, vectors, job};
    return tasks_run(job, divide_up(vectors.columns, SLICE), rotate_slice, &rotation, error);
}

double tridiagonal_bound(const Tridiagonal *form)
{
    return vector_max_abs(form->diagonal, form->size) +
           2 * vector_max_abs(form->off_diagonal, form->size);
}

/* The trace is the derivative by the shift of the log determinant, the sum of the log pivots. */
double tridiagonal_inverse_trace(const Tridiagonal *form, double shift)
{
    double trace = 0;
    double ratio = 0;
    double slope = 0;
    for (size_t i = 0; i < form->size; i++) {
        const double pivot =
            form->diagonal[i] + shift - (i ? ratio * form->off_diagonal[i - 1] : 0);
        if (!(pivot > 0)) {
            return NAN;
        }
        slope = 1 + ratio * ratio * slope;
        trace += slope / pivot;
        ratio = form->off_diagonal[i] / pivot;
    }
    return trace;
}

void tridiagonal_solve(const Tridiagonal *form, double shift, double *b)
{
    double *copy = mem_small(2 * form->size + 1, sizeof *copy);
    for (size_t i = 0; i < form->size; i++) {
        copy[i] = form->diagonal[i] + shift;
        copy[form->size + i] = form->off_diagonal[i];
    }
    BLAS(LAPACKE_dptsv_work(LAPACK_COL_MAJOR, (int)form->size, 1, copy, copy + form->size, b,
                            (int)MAX(form->size, 1)));
    free(copy);
}
