/* Bayesian ridge. The noise and the coefficients' prior are Gaussian, and their precisions are
 * those that make the data most probable, by MacKay's (1992) updates. The mean is then ridge's,
 * with alpha the ratio of the two. */
#include "model/linear/blocks.h"
#include "model/linear/folds.h"
#include "model/linear/normal.h"
#include "model/loo/loo.h"
#include "num/triangular.h"
#include "num/vector.h"

enum { MOST_UPDATES = 1000 };

/* Twice the shape and rate of the precisions' Gamma priors, for a response of variance 1. */
static const double VAGUE = 2e-6;

/* A row x, less the means, has the predictive variance noise^2 + prior^2 |x|^2 + sign |B x|^2.
 * A tall problem has prior 0, sign 1 and B'B the posterior covariance. A wide one has sign -1, and
 * B'B is what the rows take off the prior covariance. */
typedef struct {
    Predictor predictor;
    double alpha, freedom;
    double noise, prior, sign; /* the first two, and B, in units of `unit` */
    double unit;
    double *means;
    Matrix spread; /* B */
} Posterior;

static bool maximise_evidence(NormalEquations *normal, Matrix slopes, Posterior *posterior,
                              Strings *notes, Error *error)
{
    const LeastSquares *squares = normal->squares;
    const double variance = fmax(squares->cross[squares->columns] / squares->total, 1e-100);
    double change = INFINITY;
    posterior->alpha = 1;
    bool settled = false;
    for (int round = 0; round < MOST_UPDATES && !settled; round++) {
        if (!normal_solve(normal, &posterior->alpha, slopes, error) ||
            !normal_degrees_of_freedom(normal, posterior->alpha, &posterior->freedom, error) ||
            !job_check(squares->job, error)) {
            return false;
        }
        double rounding;
        const double misfit = squares_error(squares, slopes.at, &rounding);
        const double freedom = fmin(fmax(posterior->freedom, 0), squares->total - 1);
        const double prior =
            (vector_dot(slopes.at, slopes.at, slopes.rows) + VAGUE * variance) / (freedom + VAGUE);
        const double noise =
            (fmax(misfit, rounding) + VAGUE * variance) / (squares->total - freedom + VAGUE);
        const double earlier = change;
        change = fabs(noise / prior / posterior->alpha - 1);
        /* Small changes that no longer shrink are rounding. */
        settled = change < 1e-9 || (change < 1e-5 && change >= earlier);
        posterior->alpha = noise / prior;
        posterior->noise = sqrt(noise);
    }
    if (change > 1e-3) {
        strings_add(notes, "bayes did not converge; use ridge, and tune its alpha");
    }
    return normal_solve(normal, &posterior->alpha, slopes, error);
}

static bool find_spread(NormalEquations *normal, Posterior *posterior, Arena *arena, Error *error)
{
    const LeastSquares *squares = normal->squares;
    const Matrix spread = posterior->spread = matrix_zeroed(arena, normal->size, squares->columns);
    posterior->means = arena_copy(arena, squares->means, squares->columns, sizeof(double));
    if (!arena_ok(arena, error) || !normal_factor(normal, posterior->alpha, error)) {
        return false;
    }
    posterior->unit = squares->unit;
    posterior->sign = squares->wide ? -1 : 1;
    posterior->prior = squares->wide ? posterior->noise / sqrt(posterior->alpha) : 0;
    for (size_t j = 0; j < spread.columns; j++) {
        if (!job_check(squares->job, error)) {
            return false;
        }
        if (squares->wide) {
            vector_axpy(posterior->prior, matrix_column(squares->rows, j), matrix_column(spread, j),
                        spread.rows);
        } else {
            matrix_column(spread, j)[j] = posterior->noise;
        }
    }
    posterior->alpha /= fit_penalty_scale(squares->design->data); /* as ridge would take it */
    return triangular_solve_all(normal->factor, SOLVE_RT, spread, squares->job, error);
}

static bool solve(const FitInput *input, LeastSquares *squares, Matrix slopes, Fitted *fitted,
                  Error *error)
{
    const Posterior fresh = {.predictor = *(const Predictor *)fitted->state};
    Posterior *posterior = fitted->state = arena_copy(&fitted->arena, &fresh, 1, sizeof fresh);
    NormalEquations normal;
    return arena_ok(&fitted->arena, error) &&
           normal_start(squares, input->details, &normal, error) &&
           normal_expect_many(&normal, error) &&
           maximise_evidence(&normal, slopes, posterior, &fitted->notes, error) &&
           find_spread(&normal, posterior, &fitted->arena, error);
}

static bool fit(const FitInput *input, Fitted *fitted, Error *error)
{
    return squares_fit(input, solve, fitted, error);
}

static bool leave_one_out(const FitInput *input, const Output *output, bool *done, Error *error)
{
    return loo_by_gram(input, solve, output, done, error);
}

typedef struct {
    const Posterior *posterior;
    const Design *design;
    double *sds;
    Job *job;
} PredictiveSds;

static bool spread_block(void *context, const DesignBlock *block, Error *error)
{
    const PredictiveSds *work = context;
    const Posterior *posterior = work->posterior;
    const Matrix x = matrix_of(block->scratch, work->design->columns, block->rows);
    const Matrix images = matrix_of(matrix_column(x, x.columns), posterior->spread.rows, x.columns);
    design_read_rows(work->design, block->first, block->rows, x.at);
    for (size_t i = 0; i < block->rows; i++) {
        vector_axpy(-1, posterior->means, matrix_column(x, i), x.rows);
    }
    matrix_clear(images);
    if (!matrix_add_product(PRODUCT_AB, 1, posterior->spread, x, images, work->job, error)) {
        return false;
    }
    for (size_t i = 0; i < block->rows; i++) {
        const double *row = matrix_column(x, i);
        const double *image = matrix_column(images, i);
        const double doubt = posterior->prior * posterior->prior * vector_dot(row, row, x.rows) +
                             posterior->sign * vector_dot(image, image, images.rows);
        work->sds[block->first + i] =
            posterior->unit * sqrt(posterior->noise * posterior->noise + fmax(doubt, 0));
    }
    return true;
}

static bool predict_sd(const void *state, const Design *design, double *sds, Error *error)
{
    Job alone = {0};
    PredictiveSds work = {state, design, NULL, design->job ? design->job : &alone};
    work.sds = sds;
    const size_t columns = design->columns + work.posterior->spread.rows;
    const Blocks blocks = blocks_plan(design->sample.size, columns, 0);
    return blocks_visit(&blocks, columns, spread_block, &work, 0, work.job, error);
}

static void archive_posterior(void **state, const Spec *spec, const Design *design,
                              Archive *archive, Arena *arena)
{
    (void)spec;
    if (!archive_structs(archive, arena, (void *)state, 1, sizeof(Posterior))) {
        return;
    }
    Posterior *posterior = *state;
    predictor_archive_in_place(&posterior->predictor, design, archive, arena);
    double *numbers[] = {&posterior->alpha, &posterior->freedom, &posterior->noise,
                         &posterior->prior, &posterior->sign,    &posterior->unit};
    for (size_t k = 0; k < COUNT_OF(numbers); k++) {
        archive_double(archive, numbers[k]);
    }
    size_t rows = posterior->spread.rows;
    archive_size(archive, &rows);
    if (!archive_require(archive, rows <= design->columns)) {
        return;
    }
    ARCHIVE_ARRAY(archive, arena, posterior->means, design->columns);
    ARCHIVE_ARRAY(archive, arena, posterior->spread.at, rows * design->columns);
    if (archive_require(archive, posterior->means && posterior->spread.at) && archive->reading) {
        posterior->spread = matrix_of(posterior->spread.at, rows, design->columns);
    }
}

static void describe(const void *state, const Design *design, Report *report)
{
    const Posterior *posterior = state;
    const double noise = posterior->noise * posterior->unit;
    report_field(report, "alpha", value_number(posterior->alpha));
    report_field(report, "noise", value_number(noise));
    report_line(report,
                "The evidence favours ridge's alpha=%s, which leaves %s of %zu coefficients' worth "
                "of freedom, and noise of sd %s%s.",
                number_rounded(posterior->alpha, 3).chars,
                number_rounded(posterior->freedom, 3).chars, design->columns,
                number_rounded(noise, 3).chars, design->data->transform ? " in the log" : "");
}

static double cost(const Spec *spec, const Workload *load)
{
    (void)spec;
    const double size = MIN(load->rows, load->columns);
    return squares_cost(load) + size * load->columns * (5e-8 + 2e-10 * size);
}

const ModelType bayes_model = {
    .name = "bayes",
    .summary = "ridge that sets its own penalty, with predictive intervals",
    .details =
        "Ridge with Gaussian noise and a Gaussian prior on the coefficients, whose variances are "
        "those that make the training rows most probable, as in scikit-learn's BayesianRidge. Use "
        "it for a ridge with nothing to tune, or to have predict give each row a 95% interval. The "
        "intervals assume noise of one size everywhere.\n\n"
        "Its starting point and its vague priors on the two variances are relative to the "
        "target's variance, so the fit does not depend on the target's units; scikit-learn's are "
        "absolute.",
    .regression = true,
    .encoding = ENCODE_INDICATORS,
    .complexity = "degree",
    .linear_family = true,
    .fit = fit,
    .predict = predictor_predict,
    .archive = archive_posterior,
    .cost = cost,
    .describe = describe,
    .predict_sd = predict_sd,
    .prepare = folds_prepare,
    .leave_one_out = leave_one_out,
    .leave_one_out_cost = loo_by_gram_cost,
};
