#include "model/linear/squares.h"

#include "model/linear/folds.h"
#include "model/linear/gather.h"
#include "num/vector.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static double response_unit(const Design *design)
{
    double largest = DBL_MIN;
    for (size_t i = 0; i < design->sample.size; i++) {
        const double size = fabs(design->data->response[sample_row(&design->sample, i)]);
        largest = MAX(size, largest);
    }
    return ldexp(1, ilogb(largest));
}

static bool start_tall(const FitInput *input, LeastSquares *squares, Error *error)
{
    const size_t size = squares->columns + 1;
    const double bytes = 3.0 * sizeof(double) * (double)(size * size);
    if (bytes > 1e8 && !mem_admit(bytes, "least squares on so many columns", error)) {
        return false;
    }
    Moments moments = moments_new(&squares->arena, size);
    const MomentSource source = {
        .design = squares->design, .unit = squares->unit, .job = input->job};
    if (!arena_ok(&squares->arena, error) || !folds_merge(input, squares->unit, &moments, error) ||
        (moments.total == 0 && !gather_moments(&source, &moments, 0.7, error)) ||
        !matrix_mirror(moments.scatter, input->job, error)) {
        return false;
    }
    squares->gram = moments.scatter;
    for (size_t j = 0; j < size; j++) {
        squares->means[j] = moments.origin[j] + moments.mean[j];
        squares->lengths[j] = sqrt(MAX(matrix_column(squares->gram, j)[j], 0));
        squares->cross[j] = matrix_column(squares->gram, size - 1)[j];
    }
    return true;
}

/* Centred columns are orthogonal to the roots of the weights, so the reflection that turns those
 * onto the last row leaves that row zero. */
static bool start_wide(LeastSquares *squares, Error *error)
{
    const Design *design = squares->design;
    const size_t count = design->sample.size;
    const size_t last = squares->columns;
    Matrix rows = matrix_zeroed(&squares->arena, count, last + 1);
    double *roots = ARENA_ARRAY(&squares->arena, double, count);
    if (!arena_ok(&squares->arena, error)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        roots[i] = sqrt(design_weight(design, i));
    }
    design_read_response(design, 0, count, matrix_column(rows, last));
    vector_scale(1 / squares->unit, matrix_column(rows, last), count);
    rows.rows--;
    for (size_t j = last + 1; j-- > 0;) {
        double *column = matrix_column(rows, j);
        if (!job_check(squares->job, error)) {
            return false;
        }
        if (j < last) {
            design_read_column(design, j, 0, count, column);
        }
        const double origin = column[0];
        squares->means[j] = origin + moments_centre(column, roots, count, origin, squares->total);
        const double reflected = column[rows.rows] / (sqrt(squares->total) + roots[rows.rows]);
        vector_axpy(-reflected, roots, column, rows.rows);
        squares->lengths[j] = sqrt(vector_dot(column, column, rows.rows));
        squares->cross[j] = vector_dot(column, matrix_column(rows, last), rows.rows);
    }
    squares->rows = rows;
    return true;
}

bool squares_start(const FitInput *input, LeastSquares *squares, Error *error)
{
    const Design *design = &input->design;
    *squares = (LeastSquares){.design = design,
                              .job = input->job,
                              .columns = design->columns,
                              .total = (double)sample_total(&design->sample),
                              .unit = response_unit(design)};
    squares->wide = squares_is_wide((double)design->sample.size, (double)design->columns);
    squares->means = ARENA_ARRAY(&squares->arena, double, design->columns + 1);
    squares->lengths = ARENA_ARRAY(&squares->arena, double, design->columns + 1);
    squares->cross = ARENA_ARRAY(&squares->arena, double, design->columns + 1);
    if (!arena_ok(&squares->arena, error) ||
        !(squares->wide ? start_wide(squares, error) : start_tall(input, squares, error))) {
        return false;
    }
    return vector_sum(squares->lengths, design->columns + 1) < 1e150 ||
           FAIL(error, "the columns' values are too large to square; use scale=standard");
}

void squares_free(LeastSquares *squares)
{
    arena_free(&squares->arena);
}

/* out = [X y]'vector, of a wide problem. */
static bool correlate(const LeastSquares *squares, double *vector, double *out, Error *error)
{
    const Matrix products = matrix_of(out, squares->columns + 1, 1);
    matrix_clear(products);
    return matrix_add_product(PRODUCT_AT_B, 1, squares->rows,
                              matrix_of(vector, squares->rows.rows, 1), products, squares->job,
                              error);
}

bool squares_products(const LeastSquares *squares, size_t column, double *out, Error *error)
{
    if (squares->wide) {
        return correlate(squares, matrix_column(squares->rows, column), out, error);
    }
    memcpy(out, matrix_column(squares->gram, column), squares->gram.rows * sizeof *out);
    return true;
}

/* The last column of what the problem keeps, less the others times their weights: the residuals of
 * a wide problem, and their correlations for a tall one. The caller frees it. */
static double *take_off(const LeastSquares *squares, const double *weights)
{
    const Matrix kept = squares->wide ? squares->rows : squares->gram;
    double *rest = mem_small(kept.rows + 1, sizeof *rest);
    memcpy(rest, matrix_column(kept, squares->columns), kept.rows * sizeof *rest);
    for (size_t j = 0; j < squares->columns; j++) {
        if (weights[j] != 0) {
            vector_axpy(-weights[j], matrix_column(kept, j), rest, kept.rows);
        }
    }
    return rest;
}

bool squares_correlations(const LeastSquares *squares, const double *weights, double *out,
                          Error *error)
{
    double *rest = take_off(squares, weights);
    const bool ok = !squares->wide || correlate(squares, rest, out, error);
    if (!squares->wide) {
        memcpy(out, rest, squares->gram.rows * sizeof *out);
    }
    free(rest);
    return ok;
}

double squares_error(const LeastSquares *squares, const double *weights, double *rounding)
{
    const size_t last = squares->columns;
    double *rest = take_off(squares, weights);
    const double sum = squares->wide ? vector_dot(rest, rest, squares->rows.rows)
                                     : rest[last] - vector_dot(rest, weights, last);
    free(rest);
    double terms = squares->cross[last];
    for (size_t j = 0; j < last; j++) {
        terms += (weights[j] * squares->lengths[j]) * (weights[j] * squares->lengths[j]);
    }
    *rounding = 4 * DBL_EPSILON * (squares->wide ? sqrt(terms * sum) + DBL_EPSILON * terms : terms);
    return sum;
}

static bool finish(const LeastSquares *squares, const Predictor *predictor, Fitted *fitted,
                   Error *error)
{
    const size_t last = squares->columns;
    double *errors = ARENA_ARRAY(&fitted->arena, double, predictor->variants);
    if (!arena_ok(&fitted->arena, error)) {
        return false;
    }
    bool accurate = true;
    for (size_t v = 0; v < predictor->variants; v++) {
        double *weights = predictor_weights(predictor, v, 0);
        if (!job_check(squares->job, error)) {
            return false;
        }
        if (accurate) {
            double rounding;
            const double sum = squares_error(squares, weights + 1, &rounding);
            errors[v] = sum * squares->unit * squares->unit;
            accurate = sum * 1e-10 > rounding && isnormal(errors[v]);
        }
        weights[0] = squares->means[last] - vector_dot(squares->means, weights + 1, last);
        vector_scale(squares->unit, weights, last + 1);
    }
    fitted->squared_errors = accurate ? errors : NULL;
    return true;
}

bool squares_fit(const FitInput *input, SquaresSolver *solve, Fitted *fitted, Error *error)
{
    const Predictor *predictor = predictor_new(input, fitted, error);
    if (!predictor) {
        return false;
    }
    LeastSquares squares;
    const bool ok = squares_start(input, &squares, error) &&
                    solve(input, &squares, predictor_slopes(predictor), fitted, error) &&
                    finish(&squares, predictor, fitted, error);
    squares_free(&squares);
    return ok;
}

double squares_cost(const Workload *load)
{
    const double cells = load->rows * load->columns;
    const double size = MIN(load->rows, load->columns);
    return 2e-5 + 3e-9 * cells + 2.5e-11 * size * (cells + size * size / 3);
}
