#include "num/eigen.h"

#include "num/tridiagonal.h"
#include "num/vector.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

/* The largest eigenvalues of the tridiagonal matrix, largest first, and their vectors. */
static bool solve_tridiagonal(const Tridiagonal *form, double *values, Matrix vectors, Arena *arena,
                              Error *error)
{
    const int size = (int)form->size;
    const size_t wanted = vectors.columns;
    double *negated = ARENA_ARRAY(arena, double, form->size);
    lapack_int *support = ARENA_ARRAY(arena, lapack_int, 2 * form->size);
    if (!arena_ok(arena, error)) {
        return false;
    }
    /* LAPACK lists the least first. */
    vector_scale(-1, form->diagonal, form->size);
    vector_scale(-1, form->beside, form->size);
    lapack_int found = 0;
    if (LAPACKE_dstevr(LAPACK_COL_MAJOR, 'V', 'I', size, form->diagonal, form->beside, 0, 0, 1,
                       (int)wanted, 0, &found, negated, vectors.at, size, support) != 0 ||
        (size_t)found != wanted) {
        return FAIL(error, "the columns' values are too extreme to decompose; try scale=standard");
    }
    for (size_t k = 0; k < wanted; k++) {
        values[k] = -negated[k];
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
    Tridiagonal form;
    const Matrix found = matrix_of(vectors, size, wanted);
    const bool ok = tridiagonal_reduce(matrix, size, &arena, &form, job, error) &&
                    solve_tridiagonal(&form, values, found, &arena, error) &&
                    tridiagonal_rotate(&form, false, found, job, error);
    for (size_t k = 0; ok && k < wanted; k++) {
        double *vector = matrix_column(found, k);
        vector_scale(copysign(1, vector[cblas_idamax((int)size, vector, 1)]), vector, size);
    }
    arena_free(&arena);
    return ok;
}
