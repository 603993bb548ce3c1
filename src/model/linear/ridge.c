/* Least squares with a penalty on the squares of the coefficients. */
#include "model/linear/folds.h"
#include "model/linear/glm.h"
#include "model/linear/normal.h"
#include "model/loo/loo.h"
#include "model/loss.h"

#include <math.h>
#include <stdlib.h>

/* From so many alphas on, one tridiagonal form is cheaper than a factor for each. */
enum { MANY_ALPHAS = 8 };

static const ParamSpec alpha_param = {
    .name = "alpha",
    .kind = PARAM_REAL,
    .initial = "1",
    .low = 0,
    .high = INFINITY,
    .logarithmic = true,
    .richer = RICHER_LOWER,
    .help = "strength of the penalty; higher shrinks the coefficients more",
};

static double *read_alphas(const FitInput *input)
{
    double *alphas = mem_small(input->variants, sizeof *alphas);
    for (size_t v = 0; v < input->variants; v++) {
        alphas[v] = spec_number(input->specs[v], "alpha") * fit_penalty_scale(input->design.data);
    }
    return alphas;
}

static bool solve(const FitInput *input, LeastSquares *squares, Matrix slopes, Fitted *fitted,
                  Error *error)
{
    (void)fitted;
    double *alphas = read_alphas(input);
    NormalEquations normal;
    const bool ok = normal_start(squares, input->details, &normal, error) &&
                    (input->variants < MANY_ALPHAS || normal_expect_many(&normal, error)) &&
                    normal_solve(&normal, alphas, slopes, error);
    free(alphas);
    return ok;
}

static Penalty penalty_of(const Spec *spec, const Design *design, const NullFit *)
{
    return (Penalty){.l2 = spec_number(spec, "alpha") * fit_penalty_scale(design->data)};
}

static bool fit(const FitInput *input, Fitted *fitted, Error *error)
{
    return spec_loss(input->specs[0]).kind == LOSS_SQUARED
               ? squares_fit(input, solve, fitted, error)
               : glm_fit(input, penalty_of, nullptr, fitted, error);
}

static bool leave_one_out(const FitInput *input, const Output *output, bool *done, Error *error)
{
    double *alphas = read_alphas(input);
    const bool ok = loo_by_leverage(input, alphas, output, done, error);
    free(alphas);
    return ok;
}

/* Alpha acts against the eigenvalues of X'X, which lie around rows * variance, or around
 * columns * variance where the columns are more. */
static bool range(const FitInput *input, const char *param, double *low, double *high, Error *error)
{
    if (text_equal(param, "alpha")) {
        double curvature = 1;
        if (!glm_curvature(input, &curvature, error)) {
            return false;
        }
        const double rows = (double)sample_total(&input->design.sample);
        const double size = curvature * MAX(rows, (double)input->design.columns) /
                            fit_penalty_scale(input->design.data);
        double least;
        double most;
        predictor_variances(&input->design, &least, &most);
        *low = pow(10, round(log10(1e-6 * size * least)));
        *high = pow(10, round(log10(100 * size * most)));
    }
    return true;
}

static double cost(const Spec *spec, const Workload *load)
{
    return glm_cost_factor(spec) * squares_cost(load);
}

const ModelType ridge_model = {
    .name = "ridge",
    .summary = "least squares that shrinks every coefficient (L2)",
    .details = "Minimises |y - Xw|^2 + alpha |w|^2, as scikit-learn's Ridge does; the intercept "
               "is free. Use it where columns are many or correlated and most of them matter a "
               "little, or to tame a polynomial.\n\n"
               "The penalty applies to the scaled columns, and scale=standard is the default: in "
               "scikit-learn, put a StandardScaler first to get the same numbers.\n\n"
               "Under another loss, the sum of the deviances, or twice that of the absolute or "
               "pinball losses, replaces the squares. alpha is then n times PoissonRegressor's.",
    .regression = true,
    .params = PARAM_SPECS(&alpha_param, LOSS_PARAMS),
    .encoding = ENCODE_INDICATORS,
    .complexity = "alpha",
    .linear_family = true,
    .path_params = PARAM_WORDS("alpha"),
    .fit = fit,
    .predict = predictor_predict,
    .archive = predictor_archive,
    .cost = cost,
    .range = range,
    .prepare = folds_prepare,
    .held_out_squares = folds_held_out_squares,
    .leave_one_out = leave_one_out,
    .leave_one_out_cost = loo_by_leverage_cost,
};
