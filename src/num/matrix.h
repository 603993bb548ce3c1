/* Views of column-major matrices, and their products. Large products are cut into tiles, so that
 * they use every core and can be stopped. */
#pragma once

#include "base/job.h"
#include "base/memory.h"

typedef struct {
    double *at;
    size_t rows, columns, stride;
} Matrix;

static inline Matrix matrix_of(double *at, size_t rows, size_t columns)
{
    return (Matrix){at, rows, columns, MAX(rows, 1)};
}

static inline Matrix matrix_zeroed(Arena *arena, size_t rows, size_t columns)
{
    return matrix_of(ARENA_ZEROED(arena, double, rows *columns), rows, columns);
}

static inline double *matrix_column(Matrix matrix, size_t column)
{
    return matrix.at + column * matrix.stride;
}

static inline Matrix matrix_part(Matrix matrix, size_t row, size_t column, size_t rows,
                                 size_t columns)
{
    return (Matrix){matrix_column(matrix, column) + row, rows, columns, matrix.stride};
}

static inline Matrix matrix_left(Matrix matrix, size_t columns)
{
    return matrix_part(matrix, 0, 0, matrix.rows, columns);
}

void matrix_copy(Matrix from, Matrix to);
void matrix_clear(Matrix matrix);

/* The same copy, for a matrix so large that it may need stopping. */
bool matrix_copy_large(Matrix from, Matrix to, Job *job, Error *error);

/* Copies the upper triangle to the lower. */
bool matrix_mirror(Matrix matrix, Job *job, Error *error);

/* Which factors are transposed. */
typedef enum { PRODUCT_AB, PRODUCT_AT_B, PRODUCT_A_BT, PRODUCT_AT_BT } Product;

/* out += factor * the product of a and b. */
bool matrix_add_product(Product product, double factor, Matrix a, Matrix b, Matrix out, Job *job,
                        Error *error);

/* The same for a with itself, PRODUCT_AT_B or PRODUCT_A_BT, in the upper triangle only. */
bool matrix_add_square(Product product, double factor, Matrix a, Matrix out, Job *job,
                       Error *error);
