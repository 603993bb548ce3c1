/* The lasso and the elastic net. Variants are solved from the strongest penalty down, each starting
 * from the one before. */
#include "num/lasso.h"
#include "model/linear/folds.h"
#include "model/linear/glm.h"
#include "model/linear/normal.h"
#include "model/loo/loo.h"
#include "model/loss.h"
#include "num/sort.h"
#include "num/vector.h"

#include <math.h>
#include <string.h>

enum { LEAST_ROOM = 32, MOST_WORKING_SETS = 200 };

static const double AUTO_SHARE = 0.01;
static const double TOLERANCE = 1e-10;

static const ParamSpec alpha_param = {
    .name = "alpha",
    .kind = PARAM_REAL,
    .initial = "auto",
    .low = 0,
    .high = INFINITY,
    .logarithmic = true,
    .words = PARAM_WORDS("auto"),
    .richer = RICHER_LOWER,
    .help = "strength of the penalty; auto is 1% of what zeroes every coefficient",
};

static const ParamSpec l1_ratio_param = {
    .name = "l1_ratio",
    .kind = PARAM_REAL,
    .initial = "0.5",
    .low = 0,
    .high = 1,
    .step = 0.1,
    .help = "share of the penalty that is L1: 1 is the lasso, 0 is ridge",
};

extern const ModelType elasticnet_model;

static double l1_ratio(const Spec *spec)
{
    return spec->type == &elasticnet_model ? spec_number(spec, "l1_ratio") : 1;
}

static NullFit null_fit_of(const LeastSquares *squares)
{
    return (NullFit){.total = squares->total,
                     .steepest = vector_max_abs(squares->cross, squares->columns) * squares->unit /
                                 squares->total,
                     .unit =
                         squares->lengths[squares->columns] / sqrt(squares->total) * squares->unit};
}

/* The least alpha that zeroes every coefficient. None does without L1, so that counts as a little.
 */
static double greatest_alpha(const NullFit *null, const Spec *spec)
{
    return null->steepest / MAX(l1_ratio(spec), 1e-3);
}

static double alpha_of(const NullFit *null, const Spec *spec)
{
    const double alpha = spec_number(spec, "alpha");
    return isnan(alpha) ? AUTO_SHARE * greatest_alpha(null, spec) : alpha;
}

/* The L1 part grows with the target's units and the L2 part does not, so under alpha=auto the
 * second is that for a standardised target, as in glmnet. */
static double l2_of(const NullFit *null, const Spec *spec)
{
    const double l2 = (1 - l1_ratio(spec)) * alpha_of(null, spec);
    return isnan(spec_number(spec, "alpha")) && null->unit > 0 ? l2 / null->unit : l2;
}

static Penalty penalty_of(const Spec *spec, const Design *, const NullFit *null)
{
    return (Penalty){null->total * l1_ratio(spec) * alpha_of(null, spec),
                     null->total * l2_of(null, spec)};
}

typedef struct {
    LeastSquares *squares;
    double l1;        /* that `weights` were last solved for */
    double *weights;  /* [column], like the rest */
    double last_drop; /* of l1, in the step that led there */
    double *earlier;  /* the weights before that step */
    double *penalties, *violation, *rhs, *chosen_weights;
    size_t *chosen;
    bool converged;
} LassoPath;

static bool solve_gram(LassoPath *path, Matrix gram, const double *rhs, double l2, double *weights,
                       Error *error)
{
    const LeastSquares *squares = path->squares;
    const Lasso lasso = {gram, l2, rhs, path->penalties,
                         TOLERANCE * squares->lengths[squares->columns]};
    vector_fill(path->l1, path->penalties, gram.columns);
    return lasso_solve(&lasso, weights, &path->converged, squares->job, error);
}

static bool solve_chosen(LassoPath *path, size_t count, double l2, Error *error)
{
    const LeastSquares *squares = path->squares;
    Arena arena = {0};
    const Matrix x = matrix_zeroed(&arena, squares->rows.rows, count);
    const Matrix gram = matrix_zeroed(&arena, count, count);
    bool ok = arena_ok(&arena, error);
    for (size_t c = 0; ok && c < count; c++) {
        const size_t j = path->chosen[c];
        memcpy(matrix_column(x, c), matrix_column(squares->rows, j), x.rows * sizeof *x.at);
        path->rhs[c] = squares->cross[j];
        path->chosen_weights[c] = path->weights[j];
    }
    ok = ok && matrix_add_square(PRODUCT_AT_B, 1, x, gram, squares->job, error) &&
         matrix_mirror(gram, squares->job, error) &&
         solve_gram(path, gram, path->rhs, l2, path->chosen_weights, error);
    for (size_t c = 0; ok && c < count; c++) {
        path->weights[path->chosen[c]] = path->chosen_weights[c];
    }
    arena_free(&arena);
    return ok;
}

/* Solves for the columns in use and those nearest to joining them, until no other would join. */
static bool solve_wide(LassoPath *path, double l2, Error *error)
{
    const LeastSquares *squares = path->squares;
    const double slack = 10 * TOLERANCE * squares->lengths[squares->columns];
    for (int round = 0; round < MOST_WORKING_SETS; round++) {
        if (!squares_correlations(squares, path->weights, path->violation, error)) {
            return false;
        }
        size_t used = 0;
        size_t joining = 0;
        for (size_t j = 0; j < squares->columns; j++) {
            const double pull = fabs(path->violation[j]);
            used += path->weights[j] != 0;
            joining += path->weights[j] == 0 && pull > path->l1 + slack * squares->lengths[j];
            path->violation[j] = path->weights[j] != 0 ? INFINITY : pull;
        }
        if (round > 0 && joining == 0) {
            return true;
        }
        const size_t room = LEAST_ROOM + MIN(joining, used / 2);
        const size_t count =
            lasso_working_set(path->violation, squares->columns, room, path->rhs, path->chosen);
        if (!solve_chosen(path, count, l2, error)) {
            return false;
        }
    }
    path->converged = false;
    return true;
}

/* The path is straight until a column joins or leaves it, so going on as before often lands on the
 * solution. A much longer step than the last would magnify its rounding. */
static void step_to(LassoPath *path, double l1)
{
    const double drop = path->l1 - l1;
    double reach = drop > 0 && drop < 2 * path->last_drop ? drop / path->last_drop : 0;
    for (size_t j = 0; j < path->squares->columns; j++) {
        const double to_zero = path->weights[j] / (path->earlier[j] - path->weights[j]);
        reach = to_zero >= 0 && to_zero < reach ? to_zero : reach;
    }
    for (size_t j = 0; j < path->squares->columns; j++) {
        const double weight = path->weights[j];
        path->weights[j] += reach * (weight - path->earlier[j]);
        path->earlier[j] = weight;
    }
    path->l1 = l1;
    path->last_drop = drop;
}

/* A long way down is quicker in steps, each of which lets few columns in. */
static bool descend_to(LassoPath *path, double l1, double l2, Error *error)
{
    const LeastSquares *squares = path->squares;
    const Matrix gram = {squares->gram.at, squares->columns, squares->columns,
                         squares->gram.stride};
    const double lowest_step = 1e-6 * path->l1;
    bool ok = true;
    do {
        const double next = path->l1 / 3;
        step_to(path, next > lowest_step ? MAX(next, l1) : l1);
        ok = squares->wide ? solve_wide(path, l2, error)
                           : solve_gram(path, gram, squares->cross, l2, path->weights, error);
    } while (ok && path->l1 > l1);
    return ok;
}

static bool path_start(LeastSquares *squares, LassoPath *path, Error *error)
{
    const size_t size = squares->columns + 1;
    *path = (LassoPath){.squares = squares,
                        .l1 = vector_max_abs(squares->cross, squares->columns),
                        .weights = ARENA_ZEROED(&squares->arena, double, size),
                        .earlier = ARENA_ZEROED(&squares->arena, double, size),
                        .penalties = ARENA_ARRAY(&squares->arena, double, size),
                        .violation = ARENA_ARRAY(&squares->arena, double, size),
                        .rhs = ARENA_ARRAY(&squares->arena, double, size),
                        .chosen_weights = ARENA_ARRAY(&squares->arena, double, size),
                        .chosen = ARENA_ARRAY(&squares->arena, size_t, size),
                        .converged = true};
    return arena_ok(&squares->arena, error);
}

/* The L2 part halves a coefficient once it equals its column's variance. Unlike the L1 part, it
 * does not grow with the target's units, so an alpha that suits one may be far too much of the
 * other. */
static double halving_alpha(const Design *design, const Spec *spec)
{
    double least;
    double most;
    predictor_variances(design, &least, &most);
    return l1_ratio(spec) < 1 ? least / (1 - l1_ratio(spec)) : INFINITY;
}

static void note_automatic(const FitInput *input, const NullFit *null, Strings *notes)
{
    const Spec *spec = input->specs[0];
    if (!input->details || !isnan(spec_number(spec, "alpha"))) {
        return;
    }
    const double l1 = l1_ratio(spec) * alpha_of(null, spec), l2 = l2_of(null, spec);
    if (l2 > 0) {
        strings_add(notes, "alpha=auto acts as alpha=%s l1_ratio=%s on these rows",
                    number_rounded(l1 + l2, 4).chars,
                    number_rounded(l1 / (l1 + l2), (int)fmin(15, 4 + log10(1 + l1 / l2))).chars);
    } else {
        strings_add(notes, "alpha=auto is %s on these rows", number_rounded(l1, 4).chars);
    }
}

static bool solve(const FitInput *input, LeastSquares *squares, Matrix slopes, Fitted *fitted,
                  Error *error)
{
    double *l1s = ARENA_ARRAY(&squares->arena, double, input->variants);
    uint32_t *order = ARENA_ARRAY(&squares->arena, uint32_t, input->variants);
    const NullFit null = null_fit_of(squares);
    LassoPath path;
    if (!path_start(squares, &path, error)) {
        return false;
    }
    for (size_t v = 0; v < input->variants; v++) {
        const Spec *spec = input->specs[v];
        l1s[v] = squares->total * l1_ratio(spec) * (alpha_of(&null, spec) / squares->unit);
    }
    NormalEquations normal = {0};
    bool converged = true;
    bool ok = sort_order(l1s, input->variants, order, error);
    for (size_t k = input->variants; ok && k-- > 0;) {
        const size_t v = order[k];
        const Spec *spec = input->specs[v];
        const double l2 = squares->total * l2_of(&null, spec);
        const Matrix out = matrix_part(slopes, 0, v, slopes.rows, 1);
        if (l1s[v] > 0) {
            ok = descend_to(&path, l1s[v], l2, error);
            matrix_copy(matrix_of(path.weights, slopes.rows, 1), out);
            converged &= path.converged;
        } else {
            ok = (normal.squares || normal_start(squares, input->details, &normal, error)) &&
                 normal_solve(&normal, &l2, out, error);
        }
        job_advance(input->job, 0.3 / (double)input->variants);
    }
    note_automatic(input, &null, &fitted->notes);
    if (!converged) {
        strings_add(&fitted->notes, "%s did not converge; raise alpha",
                    input->specs[0]->type->name);
    }
    return ok;
}

static bool fit(const FitInput *input, Fitted *fitted, Error *error)
{
    if (spec_loss(input->specs[0]).kind == LOSS_SQUARED) {
        return squares_fit(input, solve, fitted, error);
    }
    NullFit null;
    const bool ok = glm_fit(input, penalty_of, &null, fitted, error);
    if (ok) {
        note_automatic(input, &null, &fitted->notes);
    }
    return ok;
}

static bool leave_one_out(const FitInput *input, const Output *output, bool *done, Error *error)
{
    return loo_by_gram(input, solve, output, done, error);
}

static bool range(const FitInput *input, const char *param, double *low, double *high, Error *error)
{
    if (!text_equal(param, "alpha")) {
        return true;
    }
    LeastSquares squares = {};
    NullFit null = {};
    double curvature = 1;
    const bool squared = spec_loss(input->specs[0]).kind == LOSS_SQUARED;
    const bool ok =
        squared ? squares_start(input, &squares, error)
                : glm_null_fit(input, &null, error) && glm_curvature(input, &curvature, error);
    if (ok) {
        null = squared ? null_fit_of(&squares) : null;
        const double greatest = greatest_alpha(&null, input->specs[0]);
        *high = greatest > 0 ? greatest : 1;
        *low = fmin(*high, 10 * curvature * halving_alpha(&input->design, input->specs[0])) *
               (squares.wide ? 1e-3 : 1e-4);
    }
    squares_free(&squares);
    return ok;
}

/* Some tens of factorings of the columns in use, and of passes over a wide table. */
static double cost(const Spec *spec, const Workload *load)
{
    const double used = MIN(load->rows, load->columns);
    return glm_cost_factor(spec) *
           (squares_cost(load) + used * (2e-8 * load->columns + 3e-10 * used * used));
}

const ModelType lasso_model = {
    .name = "lasso",
    .summary = "least squares that sets weak coefficients to zero (L1)",
    .details = "Minimises |y - Xw|^2 / (2n) + alpha |w|_1, as scikit-learn's Lasso does; the "
               "intercept is free. Use it where few of many columns matter. Of columns that are "
               "much alike it tends to keep one; elasticnet keeps them together.\n\n"
               "The default alpha=auto is 1% of the least alpha that zeroes every coefficient, "
               "worked out from each training set, so it suits any target's units; "
               "scikit-learn's default is 1. It converges much more tightly than scikit-learn's "
               "default tolerance asks.\n\n"
               "Under another loss the first term is half the mean deviance, as in glmnet, or the "
               "mean pinball loss, as in QuantileRegressor.",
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
    .leave_one_out = leave_one_out,
    .leave_one_out_cost = loo_by_gram_cost,
    .held_out_squares = folds_held_out_squares,
};

const ModelType elasticnet_model = {
    .name = "elasticnet",
    .summary = "least squares with both the lasso's penalty and ridge's",
    .details = "Minimises |y - Xw|^2 / (2n) + alpha r |w|_1 + alpha (1 - r) |w|^2 / 2, where r is "
               "l1_ratio, as scikit-learn's ElasticNet does. Use it where few columns matter and "
               "they come in correlated groups.\n\n"
               "The default alpha=auto is as for lasso, with both penalties worked out for a "
               "standardised target, so it suits any units; scikit-learn's is 1. With a number for "
               "alpha the two penalties grow differently with the target's units: for a target in "
               "the thousands, try l1_ratio=0.99.",
    .regression = true,
    .params = PARAM_SPECS(&alpha_param, &l1_ratio_param, LOSS_PARAMS),
    .encoding = ENCODE_INDICATORS,
    .complexity = "alpha",
    .companion = "l1_ratio",
    .companion_values = "0.2,0.5,0.9",
    .linear_family = true,
    .path_params = PARAM_WORDS("alpha", "l1_ratio"),
    .fit = fit,
    .predict = predictor_predict,
    .archive = predictor_archive,
    .cost = cost,
    .range = range,
    .prepare = folds_prepare,
    .leave_one_out = leave_one_out,
    .leave_one_out_cost = loo_by_gram_cost,
    .held_out_squares = folds_held_out_squares,
};
