/* Ordinary least squares, or another loss without a penalty. */
#include "model/linear/folds.h"
#include "model/linear/glm.h"
#include "model/linear/normal.h"
#include "model/loo/loo.h"
#include "model/loss.h"

#include <math.h>
#include <stdlib.h>

/* Names, in the design's order, the columns that take part in some dependence. */
static void note_collinear(const LeastSquares *squares, const Dependence *dependence,
                           Strings *notes)
{
    const size_t *order = dependence->order;
    bool *involved = mem_small(squares->columns + 1, sizeof *involved);
    for (size_t d = 0; d < dependence->ties.columns; d++) {
        const double length = squares->lengths[order[dependence->rank + d]];
        involved[order[dependence->rank + d]] = length > 0;
        for (size_t k = 0; length > 0 && k < dependence->rank; k++) {
            const double part = matrix_column(dependence->ties, d)[k] * squares->lengths[order[k]];
            involved[order[k]] |= fabs(part) > 1e-6 * length;
        }
    }
    size_t count = 0;
    for (size_t j = 0; j < squares->columns; j++) {
        count += involved[j];
    }
    Text names = {0};
    for (size_t j = 0, listed = 0; j < squares->columns; j++) {
        if (involved[j]) {
            Text name = {0};
            design_name_column(squares->design, j, &name);
            text_add_listed(&names, text_chars(&name), listed++, count);
            text_free(&name);
        }
    }
    if (count > 1) {
        strings_add(notes,
                    "collinear columns (%s): many coefficients fit equally well, and these are the "
                    "smallest; drop a feature or use ridge",
                    text_chars(&names));
    }
    text_free(&names);
    free(involved);
}

static bool solve(const FitInput *input, LeastSquares *squares, Matrix slopes, Fitted *fitted,
                  Error *error)
{
    NormalEquations normal;
    const double no_penalty = 0;
    if (!normal_start(squares, input->details, &normal, error) ||
        !normal_solve(&normal, &no_penalty, slopes, error)) {
        return false;
    }
    if (squares->columns >= input->design.sample.size) {
        strings_add(&fitted->notes, "too few rows for so many columns, which are then collinear "
                                    "and can fit any target exactly; use ridge or lasso");
    } else if (input->details) {
        note_collinear(squares, &normal.dependence, &fitted->notes);
    }
    return true;
}

static bool fit(const FitInput *input, Fitted *fitted, Error *error)
{
    return spec_loss(input->specs[0]).kind == LOSS_SQUARED
               ? squares_fit(input, solve, fitted, error)
               : glm_fit(input, nullptr, nullptr, fitted, error);
}

static bool leave_one_out(const FitInput *input, const Output *output, bool *done, Error *error)
{
    const double no_penalty = 0;
    return loo_by_leverage(input, &no_penalty, output, done, error);
}

static double cost(const Spec *spec, const Workload *load)
{
    return glm_cost_factor(spec) * squares_cost(load);
}

const ModelType linear_model = {
    .name = "linear",
    .summary = "least squares",
    .details =
        "Minimises the sum of squared residuals, with an intercept. Start here: it is quick, and "
        "its coefficients can be read. Raise degree to follow a curve; with many columns for the "
        "rows, use ridge or lasso.\n\n"
        "Ill-conditioned columns are solved by QR. Where columns are collinear, or outnumber the "
        "rows, it gives the smallest coefficients that fit, and fit names the columns. A "
        "category's first level has no indicator, so the others' coefficients are differences "
        "from it.\n\n"
        "With loss=poisson, gamma or tweedie it is a generalised linear model: the prediction is "
        "exp() of the sum, so a coefficient is the log of a factor. With absolute, quantile or "
        "huber it is scikit-learn's QuantileRegressor or HuberRegressor, without a penalty.",
    .regression = true,
    .params = PARAM_SPECS(LOSS_PARAMS),
    .encoding = ENCODE_INDICATORS_BUT_FIRST,
    .complexity = "degree",
    .linear_family = true,
    .fit = fit,
    .predict = predictor_predict,
    .archive = predictor_archive,
    .cost = cost,
    .prepare = folds_prepare,
    .leave_one_out = leave_one_out,
    .leave_one_out_cost = loo_by_leverage_cost,
};
