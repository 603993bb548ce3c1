#include "model/svm/vectors.h"

#include "num/blas.h"
#include "num/vector.h"

#include <float.h>

bool vectors_measure(Vectors *vectors, Arena *arena, Error *error)
{
    vectors->lengths = ARENA_ARRAY(arena, double, vectors->count);
    for (size_t i = 0; vectors->lengths && i < vectors->count; i++) {
        const double *vector = vectors->values + i * vectors->columns;
        vectors->lengths[i] = vector_dot(vector, vector, vectors->columns);
    }
    return arena_ok(arena, error);
}

bool vectors_read(const Design *design, size_t first, size_t count, Vectors *vectors, Arena *arena,
                  Error *error)
{
    enum { READ_ROWS = 128 };
    const size_t columns = design->columns;
    *vectors = (Vectors){count, columns, ARENA_ARRAY(arena, double, (count * columns)), NULL};
    for (size_t at = 0; at < count; at += READ_ROWS) {
        if (!arena_ok(arena, error) || !job_check(design->job, error)) {
            return false;
        }
        const size_t rows = MIN(READ_ROWS, count - at);
        double *out = vectors->values + at * columns;
        design_read_rows(design, first + at, rows, out);
        for (size_t c = 0; c < columns; c++) {
            const double centre = vectors_centre(design, c);
            for (size_t i = 0; centre != 0 && i < rows; i++) {
                out[i * columns + c] -= centre;
            }
        }
    }
    return vectors_measure(vectors, arena, error);
}

/* From products to -gamma times squared distances. A distance within `rounding` of the lengths is
 * that of equal rows, however large they are. */
VECTORISED static void to_exponents(double *products, const Vectors *others, double own_length,
                                    double gamma)
{
    const double rounding = (double)(others->columns + 2) * DBL_EPSILON;
    const double *lengths = others->lengths;
    const size_t count = others->count;
#pragma omp simd
    for (size_t j = 0; j < count; j++) {
        const double both = own_length + lengths[j];
        const double distance = both - 2 * products[j];
        products[j] = distance < rounding * both ? 0 : -gamma * distance;
    }
}

void vectors_kernel(Vectors rows, Vectors others, double gamma, double *out)
{
    const int columns = (int)rows.columns;
    BLAS(cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)rows.count, (int)others.count,
                     columns, 1, rows.values, columns, others.values, columns, 0, out,
                     (int)others.count));
    if (gamma != 0) {
        for (size_t i = 0; i < rows.count; i++) {
            to_exponents(out + i * others.count, &others, rows.lengths[i], gamma);
        }
        vector_exp(out, out, rows.count * others.count);
    }
}
