#include "model/loo/loo.h"

#include "model/loo/downdate.h"
#include "model/loo/refit.h"
#include "num/vector.h"

#include <math.h>

/* Past so many hard rows this is no shortcut, and the caller can say how long refitting takes. */
enum { MOST_REFITS = 1000 };

/* A row that leaves less than this share of a column's squares takes their digits with it. */
static const double LEAST_REMAINDER = 1e-4;

typedef struct {
    const FitInput *input;
    SquaresSolver *solve;
    const Output *output;
    LeastSquares all;
    Design fewer; /* for its columns and its count of rows */
    Downdate downdate;
    bool *hard;
} GramLoo;

static bool keeps_digits(const LeastSquares *all, const Others *others)
{
    for (size_t j = 0; j <= all->columns; j++) {
        const double before = all->lengths[j] * all->lengths[j];
        if (matrix_column(others->gram, j)[j] < LEAST_REMAINDER * before) {
            return false;
        }
    }
    return true;
}

/* Gives the standardised columns a variance of 1 over the other rows. */
static void rescale(const GramLoo *work, const Others *others, double *factors)
{
    const size_t size = work->all.columns + 1;
    vector_fill(1, factors, size);
    for (size_t j = 0; work->downdate.standardised && j + 1 < size; j++) {
        const DesignColumn *column = design_column(&work->fewer, j);
        if (column->kind != DESIGN_INDICATOR && column->sd > 0.5) {
            factors[j] = sqrt((work->all.total - 1) / matrix_column(others->gram, j)[j]);
        }
    }
    for (size_t j = 0; j < size; j++) {
        double *column = matrix_column(others->gram, j);
        vector_multiply(column, factors, column, size);
        vector_scale(factors[j], column, size);
    }
    vector_multiply(others->centred, factors, others->centred, size);
}

static bool pose_problem(const GramLoo *work, const Others *others, LeastSquares *squares,
                         Error *error)
{
    const size_t size = work->all.columns + 1;
    squares->gram = matrix_part(others->gram, 0, 0, size, size);
    squares->cross = matrix_column(squares->gram, size - 1);
    squares->means = work->all.means;
    squares->lengths = ARENA_ARRAY(&squares->arena, double, size);
    if (!arena_ok(&squares->arena, error)) {
        return false;
    }
    rescale(work, others, squares->lengths);
    for (size_t j = 0; j < size; j++) {
        squares->lengths[j] = sqrt(matrix_column(squares->gram, j)[j]);
    }
    return true;
}

static bool solve_others(const GramLoo *work, const Others *others, Error *error)
{
    const size_t columns = work->all.columns;
    FitInput input = *work->input;
    input.job = &JOB_PART(work->input->job, 0);
    LeastSquares squares = {.design = &work->fewer,
                            .job = input.job,
                            .columns = columns,
                            .total = work->all.total - 1,
                            .unit = work->all.unit,
                            .gram_only = true};
    Fitted fitted = {0};
    const Predictor *predictor = predictor_new(&input, &fitted, error);
    const bool ok = predictor && pose_problem(work, others, &squares, error) &&
                    work->solve(&input, &squares, predictor_slopes(predictor), &fitted, error);
    const double response =
        input.design.data->response[sample_row(&input.design.sample, others->row)];
    for (size_t v = 0; ok && v < input.variants; v++) {
        const double *slopes = matrix_column(predictor_slopes(predictor), v);
        const double residual =
            others->centred[columns] - vector_dot(others->centred, slopes, columns);
        work->output->values[v * work->output->stride + others->row] =
            response - residual * squares.unit;
    }
    squares_free(&squares);
    arena_free(&fitted.arena);
    strings_free(&fitted.notes);
    return ok;
}

/* Whatever stops the solver here is left to a refit, which has the rows and can report it. */
static bool predict_row(void *context, const Others *others, Error *error)
{
    const GramLoo *work = context;
    Error ignored = {0};
    work->hard[others->row] =
        !keeps_digits(&work->all, others) || !solve_others(work, others, &ignored);
    return job_check(work->input->job, error);
}

static bool predict_all(GramLoo *work, bool *done, Error *error)
{
    const FitInput *input = work->input;
    work->hard = ARENA_ZEROED(&work->all.arena, bool, input->design.sample.size);
    if (!arena_ok(&work->all.arena, error) || !refit_mark_extremes(input, work->hard, error) ||
        !downdate_start(input, &work->all, work->hard, true, &work->downdate, error) ||
        !downdate_visit(&work->downdate, predict_row, work, 1, error)) {
        return false;
    }
    *done = refit_count(input, work->hard) <= MOST_REFITS;
    return !*done || refit_predict(input, work->hard, work->output, error);
}

bool loo_by_gram(const FitInput *input, SquaresSolver *solve, const Output *output, bool *done,
                 Error *error)
{
    *done = false;
    if (!downdate_applies(&input->design)) {
        return true;
    }
    FitInput unwatched = *input;
    unwatched.job = &JOB_PART(input->job, 0);
    GramLoo work = {.input = input, .solve = solve, .output = output, .fewer = input->design};
    work.fewer.sample.size--;
    const bool ok = squares_start(&unwatched, &work.all, error) && predict_all(&work, done, error);
    squares_free(&work.all);
    return ok;
}

double loo_by_gram_cost(const Spec *spec, const Workload *load, double variants)
{
    Workload each = *load;
    each.rows = MIN(2 * load->columns, load->rows);
    return load->rows * spec->type->cost(spec, &each) * (0.9 + 0.1 * variants);
}
