#include "num/eigen.h"

#include "base/memory.h"
#include "num/blas.h"
#include "num/vector.h"

#include <math.h>

/* dsyevr's workspace, for each row; the first allows for its blocks. */
enum { WORK = 26 + 64, INTEGER_WORK = 10 };

bool eigen_symmetric(double *matrix, size_t size, size_t wanted, double *values, double *vectors,
                     Job *job, Error *error)
{
    const int n = (int)size;
    Arena arena = {0};
    double *rising = ARENA_ARRAY(&arena, double, (1 + WORK) * size);
    lapack_int *supports = ARENA_ARRAY(&arena, lapack_int, (2 + INTEGER_WORK) * size);
    bool finite = true; /* LAPACK may never return otherwise */
    for (size_t i = 0; i < size; i++) {
        finite &= isfinite(vector_sum(matrix + i * size + i, size - i)) != 0;
    }
    lapack_int found = 0;
    bool ok = arena_ok(&arena, error) && job_check(job, error);
    if (ok && wanted > 0 &&
        (!finite ||
         BLAS(LAPACKE_dsyevr_work(LAPACK_COL_MAJOR, 'V', 'I', 'L', n, matrix, n, 0, 0,
                                  n - (int)wanted + 1, n, 0, &found, rising, vectors, n, supports,
                                  rising + size, WORK * n, supports + 2 * size,
                                  INTEGER_WORK * n)) != 0 ||
         (size_t)found != wanted)) {
        ok = FAIL(error, "the columns' values are too extreme to decompose; try scale=standard");
    }
    for (size_t k = 0; ok && k < wanted; k++) {
        double *vector = vectors + k * size;
        const size_t mirror = wanted - 1 - k;
        values[k] = rising[mirror];
        if (k < mirror) {
            BLAS(cblas_dswap(n, vector, 1, vectors + mirror * size, 1));
        }
        vector_scale(copysign(1, vector[BLAS(cblas_idamax(n, vector, 1))]), vector, size);
    }
    arena_free(&arena);
    return ok && job_check(job, error);
}
