/* LAPACK's drivers cannot be stopped, so this takes their steps one slice at a time: reduce to a
 * tridiagonal matrix, solve that, and carry its vectors back. */
#include "num/eigen.h"

#include "base/memory.h"
#include "base/tasks.h"
#include "num/vector.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PANEL = 32, SLICE = 128 };

typedef struct {
    double *matrix; /* column-major, lower triangle; ends up holding the reflectors */
    size_t size, wanted;
    double *diagonal, *beside, *tau;
    double *vectors;
    Job *job;
} Eigen;

/* Turns column j's part below the diagonal into a reflector v, and finds the w for which the rest
 * of the matrix becomes A - v w' - w v'. The panel's earlier pairs are still to be subtracted. */
static void reflect_column(const Eigen *eigen, size_t first, size_t j, double *updates)
{
    const int n = (int)eigen->size;
    const int done = (int)(j - first);
    const int rest = n - (int)j - 1;
    double *column = eigen->matrix + j * eigen->size + j;
    const double *vs = eigen->matrix + first * eigen->size + j;
    const double *ws = updates + j;
    cblas_dgemv(CblasColMajor, CblasNoTrans, rest + 1, done, -1, vs, n, ws, n, 1, column, 1);
    cblas_dgemv(CblasColMajor, CblasNoTrans, rest + 1, done, -1, ws, n, vs, n, 1, column, 1);
    eigen->diagonal[j] = column[0];
    if (rest == 0) {
        return;
    }
    double *v = column + 1;
    double *w = updates + (j - first) * eigen->size + j + 1;
    LAPACKE_dlarfg_work(rest, v, v + 1, 1, &eigen->tau[j]);
    eigen->beside[j] = v[0];
    v[0] = 1;

    double overlap[PANEL];
    cblas_dsymv(CblasColMajor, CblasLower, rest, 1, v + n, n, v, 1, 0, w, 1);
    cblas_dgemv(CblasColMajor, CblasTrans, rest, done, 1, ws + 1, n, v, 1, 0, overlap, 1);
    cblas_dgemv(CblasColMajor, CblasNoTrans, rest, done, -1, vs + 1, n, overlap, 1, 1, w, 1);
    cblas_dgemv(CblasColMajor, CblasTrans, rest, done, 1, vs + 1, n, v, 1, 0, overlap, 1);
    cblas_dgemv(CblasColMajor, CblasNoTrans, rest, done, -1, ws + 1, n, overlap, 1, 1, w, 1);
    vector_scale(eigen->tau[j], w, (size_t)rest);
    vector_axpy(-eigen->tau[j] / 2 * vector_dot(w, v, (size_t)rest), v, w, (size_t)rest);
}

static bool tridiagonalise(const Eigen *eigen, double *updates, Error *error)
{
    const size_t n = eigen->size;
    for (size_t first = 0; first < n; first += PANEL) {
        const size_t end = MIN(first + PANEL, n);
        for (size_t j = first; j < end; j++) {
            if (!job_check(eigen->job, error)) {
                return false;
            }
            reflect_column(eigen, first, j, updates);
        }
        if (end < n) {
            cblas_dsyr2k(CblasColMajor, CblasLower, CblasNoTrans, (int)(n - end), PANEL, -1,
                         eigen->matrix + first * n + end, (int)n, updates + end, (int)n, 1,
                         eigen->matrix + end * n + end, (int)n);
        }
    }
    return true;
}

/* The largest eigenvalues of the tridiagonal matrix, least first, and their vectors. `values` has
 * room for all. */
static bool solve_tridiagonal(const Eigen *eigen, double *values, Error *error)
{
    const int n = (int)eigen->size;
    lapack_int *support = mem_small(2 * eigen->size, sizeof *support);
    lapack_int found = 0;
    const lapack_int status = LAPACKE_dstevr(LAPACK_COL_MAJOR, 'V', 'I', n, eigen->diagonal,
                                             eigen->beside, 0, 0, n - (int)eigen->wanted + 1, n, 0,
                                             &found, values, eigen->vectors, n, support);
    free(support);
    return (status == 0 && (size_t)found == eigen->wanted) ||
           FAIL(error, "the columns' values are too extreme to decompose; try scale=standard");
}

static bool carry_back(void *context, size_t index, Error *error)
{
    const Eigen *eigen = context;
    const size_t n = eigen->size;
    const size_t count = MIN(SLICE, eigen->wanted - index * SLICE);
    double *vectors = eigen->vectors + index * SLICE * n;
    double factor[PANEL * PANEL];
    double work[PANEL * SLICE];
    for (size_t end = n - 1; end > 0;) {
        if (!job_check(eigen->job, error)) {
            return false;
        }
        const size_t first = end > PANEL ? end - PANEL : 0;
        const int rows = (int)(n - first - 1);
        const double *reflectors = eigen->matrix + first * n + first + 1;
        LAPACKE_dlarft_work(LAPACK_COL_MAJOR, 'F', 'C', rows, (int)(end - first), reflectors,
                            (int)n, eigen->tau + first, factor, PANEL);
        LAPACKE_dlarfb_work(LAPACK_COL_MAJOR, 'L', 'N', 'F', 'C', rows, (int)count,
                            (int)(end - first), reflectors, (int)n, factor, PANEL,
                            vectors + first + 1, (int)n, work, SLICE);
        end = first;
    }
    for (double *vector = vectors; vector < vectors + count * n; vector += n) {
        vector_scale(copysign(1, vector[cblas_idamax((int)n, vector, 1)]), vector, n);
    }
    return true;
}

bool eigen_symmetric(double *matrix, size_t size, size_t wanted, double *values, double *vectors,
                     Job *job, Error *error)
{
    if (wanted == 0) {
        return true;
    }
    Arena arena = {0};
    Eigen eigen = {.size = size, .wanted = wanted, .vectors = vectors, .job = job};
    eigen.matrix = matrix;
    eigen.diagonal = ARENA_ZEROED(&arena, double, size);
    eigen.beside = ARENA_ZEROED(&arena, double, size);
    eigen.tau = ARENA_ZEROED(&arena, double, size);
    double *rising = ARENA_ARRAY(&arena, double, size);
    double *updates = ARENA_ZEROED(&arena, double, size *PANEL);
    const bool ok = arena_ok(&arena, error) && tridiagonalise(&eigen, updates, error) &&
                    solve_tridiagonal(&eigen, rising, error) &&
                    tasks_run(job, (wanted + SLICE - 1) / SLICE, carry_back, &eigen, error);
    for (size_t k = 0; ok && k < wanted; k++) {
        const size_t mirror = wanted - 1 - k;
        values[k] = rising[mirror];
        if (k < mirror) {
            cblas_dswap((int)size, vectors + k * size, 1, vectors + mirror * size, 1);
        }
    }
    arena_free(&arena);
    return ok;
}
