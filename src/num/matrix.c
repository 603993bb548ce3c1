#include "num/matrix.h"

#include "base/tasks.h"
#include "num/blas.h"

#include <string.h>

enum { TILE = 384, DEPTH = 2048, STRIP = 32 };

void matrix_copy(Matrix from, Matrix to)
{
    for (size_t j = 0; j < from.columns; j++) {
        memcpy(matrix_column(to, j), matrix_column(from, j), from.rows * sizeof *from.at);
    }
}

void matrix_clear(Matrix matrix)
{
    for (size_t j = 0; j < matrix.columns; j++) {
        memset(matrix_column(matrix, j), 0, matrix.rows * sizeof *matrix.at);
    }
}

bool matrix_copy_large(Matrix from, Matrix to, Job *job, Error *error)
{
    for (size_t first = 0; first < from.columns; first += STRIP) {
        const size_t count = MIN(STRIP, from.columns - first);
        if (!job_check(job, error)) {
            return false;
        }
        matrix_copy(matrix_part(from, 0, first, from.rows, count),
                    matrix_part(to, 0, first, from.rows, count));
    }
    return true;
}

bool matrix_mirror(Matrix matrix, Job *job, Error *error)
{
    for (size_t first = 0; first < matrix.rows; first += STRIP) {
        if (!job_check(job, error)) {
            return false;
        }
        for (size_t j = first; j < matrix.columns; j++) {
            for (size_t i = first; i < MIN(first + STRIP, j); i++) {
                matrix_column(matrix, i)[j] = matrix_column(matrix, j)[i];
            }
        }
    }
    return true;
}

typedef struct {
    double factor;
    Matrix a, b, out;
    bool turn_a, turn_b, square;
    Job *job;
} Tiles;

/* A tile of a matrix with a single column may be as long as a tile's inner dimension. */
static size_t tile_height(const Tiles *tiles)
{
    const size_t most = tiles->out.columns == 1 && !tiles->turn_a ? DEPTH : TILE;
    return divide_up(tiles->out.rows, divide_up(tiles->out.rows, most));
}

static size_t tile_width(const Tiles *tiles)
{
    return divide_up(tiles->out.columns, divide_up(tiles->out.columns, TILE));
}

static void add_slice(const Tiles *tiles, size_t row, size_t column, size_t inner, int depth)
{
    const int height = (int)MIN(tile_height(tiles), tiles->out.rows - row);
    const int width = (int)MIN(tile_width(tiles), tiles->out.columns - column);
    const CBLAS_TRANSPOSE turn_a = tiles->turn_a ? CblasTrans : CblasNoTrans;
    const CBLAS_TRANSPOSE turn_b = tiles->turn_b ? CblasTrans : CblasNoTrans;
    const double *a =
        tiles->turn_a ? matrix_column(tiles->a, row) + inner : matrix_column(tiles->a, inner) + row;
    const double *b = tiles->turn_b ? matrix_column(tiles->b, inner) + column
                                    : matrix_column(tiles->b, column) + inner;
    double *out = matrix_column(tiles->out, column) + row;
    const int a_stride = (int)tiles->a.stride;
    const int b_stride = (int)tiles->b.stride;
    if (tiles->square && row == column) {
        BLAS(cblas_dsyrk(CblasColMajor, CblasUpper, turn_a, width, depth, tiles->factor, a,
                         a_stride, 1, out, (int)tiles->out.stride));
    } else if (width == 1) {
        BLAS(cblas_dgemv(CblasColMajor, turn_a, tiles->turn_a ? depth : height,
                         tiles->turn_a ? height : depth, tiles->factor, a, a_stride, b,
                         tiles->turn_b ? b_stride : 1, 1, out, 1));
    } else {
        BLAS(cblas_dgemm(CblasColMajor, turn_a, turn_b, height, width, depth, tiles->factor, a,
                         a_stride, b, b_stride, 1, out, (int)tiles->out.stride));
    }
}

static bool add_tile(void *context, size_t index, Error *error)
{
    const Tiles *tiles = context;
    const size_t down = divide_up(tiles->out.rows, tile_height(tiles));
    const size_t row = index % down * tile_height(tiles);
    const size_t column = index / down * tile_width(tiles);
    if (tiles->square && row > column) {
        return true;
    }
    const size_t depth = tiles->turn_a ? tiles->a.rows : tiles->a.columns;
    for (size_t inner = 0; inner < depth; inner += DEPTH) {
        if (!job_check(tiles->job, error)) {
            return false;
        }
        add_slice(tiles, row, column, inner, (int)MIN(DEPTH, depth - inner));
    }
    return true;
}

static bool add_tiles(Tiles *tiles, Product product, Error *error)
{
    if (tiles->out.rows == 0 || tiles->out.columns == 0) {
        return true;
    }
    tiles->turn_a = product == PRODUCT_AT_B || product == PRODUCT_AT_BT;
    tiles->turn_b = product == PRODUCT_A_BT || product == PRODUCT_AT_BT;
    const size_t count = divide_up(tiles->out.rows, tile_height(tiles)) *
                         divide_up(tiles->out.columns, tile_width(tiles));
    return count == 1 ? add_tile(tiles, 0, error)
                      : tasks_run(tiles->job, count, add_tile, tiles, error);
}

bool matrix_add_product(Product product, double factor, Matrix a, Matrix b, Matrix out, Job *job,
                        Error *error)
{
    Tiles tiles = {.factor = factor, .a = a, .b = b, .out = out, .job = job};
    return add_tiles(&tiles, product, error);
}

bool matrix_add_square(Product product, double factor, Matrix a, Matrix out, Job *job, Error *error)
{
    Tiles tiles = {.factor = factor, .a = a, .b = a, .out = out, .square = true, .job = job};
    return add_tiles(&tiles, product, error);
}
