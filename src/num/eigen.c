/* LAPACK's drivers cannot be stopped, so this goes in steps: reduce to a tridiagonal matrix, bisect
 * for a few eigenvalues at a time, find each vector by inverse iteration, and rotate them back. */
#include "num/eigen.h"

#include "base/random.h"
#include "num/blas.h"
#include "num/tridiagonal.h"
#include "num/vector.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { SLICE = 16, ITERATIONS = 3 };

/* Both are shares of the largest eigenvalue. Nearer eigenvalues than CLOSE need their vectors made
 * orthogonal; shifting by OFFSET more than an eigenvalue treats its equals alike. */
static const double CLOSE = 1e-5;
static const double OFFSET = 16 * DBL_EPSILON;

static const char *const TOO_EXTREME =
    "the columns' values are too extreme to decompose; try scale=standard";

typedef struct {
    Tridiagonal form; /* scaled so that no eigenvalue exceeds 1 */
    double *values;
    Matrix vectors;
    double *work;      /* 5 for each row */
    lapack_int *marks; /* likewise */
} Eigen;

static bool find_values(const Eigen *eigen, size_t first, size_t count, Error *error)
{
    const size_t size = eigen->form.size;
    const int last = (int)(size - first);
    double *rising = eigen->work;
    lapack_int found = 0;
    lapack_int blocks = 0;
    if (BLAS(LAPACKE_dstebz_work('I', 'E', (int)size, 0, 0, last - (int)count + 1, last, 0,
                                 eigen->form.diagonal, eigen->form.off_diagonal, &found, &blocks,
                                 rising, eigen->marks, eigen->marks + size, rising + size,
                                 eigen->marks + 2 * size)) != 0 ||
        (size_t)found != count) {
        return FAIL(error, "%s", TOO_EXTREME);
    }
    for (size_t k = 0; k < count; k++) {
        eigen->values[first + k] = rising[count - 1 - k];
    }
    return true;
}

/* False if the shift is exactly an eigenvalue. */
static bool solve_shifted(const Eigen *eigen, double shift, double *vector)
{
    const size_t size = eigen->form.size;
    double *diagonal = memcpy(eigen->work, eigen->form.diagonal, size * sizeof *vector);
    double *below = memcpy(diagonal + size, eigen->form.off_diagonal, size * sizeof *vector);
    double *above = memcpy(below + size, eigen->form.off_diagonal, size * sizeof *vector);
    vector_shift(-shift, diagonal, size);
    return BLAS(LAPACKE_dgtsv_work(LAPACK_COL_MAJOR, (int)size, 1, below, diagonal, above, vector,
                                   (int)size)) == 0;
}

static void find_vector(const Eigen *eigen, size_t k)
{
    const size_t size = eigen->form.size;
    double *vector = matrix_column(eigen->vectors, k);
    Rng rng = {k};
    for (size_t i = 0; i < size; i++) {
        vector[i] = rng_uniform(&rng) - 0.5;
    }
    double shift = eigen->values[k] + OFFSET;
    for (int round = 0; round < ITERATIONS; round++) {
        while (!solve_shifted(eigen, shift, vector)) {
            shift += OFFSET;
        }
        for (size_t other = k; other-- > 0 && eigen->values[other] - eigen->values[k] < CLOSE;) {
            const double *earlier = matrix_column(eigen->vectors, other);
            vector_axpy(-vector_dot(earlier, vector, size), earlier, vector, size);
        }
        vector_scale(1 / sqrt(vector_dot(vector, vector, size)), vector, size);
    }
}

static bool solve_tridiagonal(const Eigen *eigen, Job *job, Error *error)
{
    const Tridiagonal *form = &eigen->form;
    const size_t wanted = eigen->vectors.columns;
    const double bound = fmax(tridiagonal_bound(form), DBL_MIN);
    vector_scale(1 / bound, form->diagonal, form->size);
    vector_scale(1 / bound, form->off_diagonal, form->size);
    if (!isfinite(vector_sum(form->diagonal, form->size) +
                  vector_sum(form->off_diagonal, form->size))) {
        return FAIL(error, "%s", TOO_EXTREME);
    }
    for (size_t k = 0; k < wanted; k++) {
        if (!job_check(job, error) ||
            (k % SLICE == 0 && !find_values(eigen, k, MIN(SLICE, wanted - k), error))) {
            return false;
        }
        /* Rounding may leave equal values out of order between slices. */
        eigen->values[k] = k > 0 ? fmin(eigen->values[k], eigen->values[k - 1]) : eigen->values[k];
        find_vector(eigen, k);
    }
    vector_scale(bound, eigen->values, wanted);
    return true;
}

bool eigen_symmetric(double *matrix, size_t size, size_t wanted, double *values, double *vectors,
                     Job *job, Error *error)
{
    Arena arena = {0};
    Eigen eigen = {.vectors = matrix_of(vectors, size, wanted),
                   .work = ARENA_ARRAY(&arena, double, 5 * size),
                   .marks = ARENA_ARRAY(&arena, lapack_int, 5 * size)};
    eigen.values = values;
    const bool ok = tridiagonal_reduce(matrix, size, &arena, &eigen.form, job, error) &&
                    solve_tridiagonal(&eigen, job, error) &&
                    tridiagonal_rotate(&eigen.form, false, eigen.vectors, job, error);
    for (size_t k = 0; ok && k < wanted; k++) {
        double *vector = matrix_column(eigen.vectors, k);
        vector_scale(copysign(1, vector[BLAS(cblas_idamax((int)size, vector, 1))]), vector, size);
    }
    arena_free(&arena);
    return ok;
}
