/* Logistic regression. Variants are solved from the lowest C up, each starting from the one before.
 */
#include "model/linear/descent.h"
#include "model/linear/predictor.h"
#include "num/sort.h"
#include "num/vector.h"

#include <math.h>
#include <string.h>

#define ABSENT UINT32_MAX

static const ParamSpec c_param = {
    .name = "C",
    .kind = PARAM_REAL,
    .initial = "1",
    .low = 0,
    .high = INFINITY,
    .above_low = true,
    .logarithmic = true,
    .richer = RICHER_HIGHER,
    .help = "weight of the fit against the penalty; lower shrinks more",
};

static const ParamSpec penalty_param = {
    .name = "penalty",
    .kind = PARAM_CHOICE,
    .initial = "l2",
    .words = PARAM_WORDS("l2", "l1", "none"),
    .help = "l2 shrinks every coefficient; l1 sets the weak ones to zero",
};

static const ParamSpec class_weight_param = {
    .name = "class_weight",
    .kind = PARAM_CHOICE,
    .initial = "none",
    .words = PARAM_WORDS("none", "balanced"),
    .help = "balanced gives each class the same total weight",
};

typedef struct {
    const FitInput *input;
    Arena arena;
    Classes classes;
    double *totals; /* [number]: of each class's weights */
    bool sparse, penalised;
} Fit;

static bool count_classes(Fit *fit, Error *error)
{
    const Design *design = &fit->input->design;
    const size_t all = design->data->class_count;
    uint32_t *numbers = ARENA_ARRAY(&fit->arena, uint32_t, all);
    double *weights = ARENA_ARRAY(&fit->arena, double, all);
    double *totals = fit->totals = ARENA_ZEROED(&fit->arena, double, all);
    if (!arena_ok(&fit->arena, error)) {
        return false;
    }
    for (size_t i = 0; i < design->sample.size; i++) {
        totals[(size_t)design->data->response[sample_row(&design->sample, i)]] +=
            design_weight(design, i);
    }
    uint32_t count = 0;
    for (size_t c = 0; c < all; c++) {
        numbers[c] = totals[c] > 0 ? count : ABSENT;
        if (totals[c] > 0) {
            totals[count++] = totals[c];
        }
    }
    const bool balanced = spec_is(fit->input->specs[0], "class_weight", "balanced");
    const double even_share = vector_sum(totals, count) / count;
    for (size_t k = 0; k < count; k++) {
        weights[k] = balanced ? even_share / totals[k] : 1;
        totals[k] *= weights[k];
    }
    fit->classes = (Classes){count, numbers, weights};
    return true;
}

/* Starts from the classes' shares, or from a fit to some of the rows, which then also give the
 * first Hessian. That fit always has a penalty, as fewer rows may be separable. */
static bool first_guess(Fit *fit, Descent *descent, double strength, Error *error)
{
    const LinearLoss *loss = descent->loss;
    const LinearLoss *thin = nullptr;
    if (!linear_loss_thin(loss, &fit->classes, &fit->arena, &thin, error)) {
        return false;
    }
    if (!thin) {
        for (size_t k = 0; k < loss->sets; k++) {
            descent->current.parameters[k * loss->width] =
                log(fit->totals[k + loss->classes - loss->sets] / fit->totals[0]);
        }
        return true;
    }
    Arena arena = {0};
    Descent first = {0};
    DescentEnd outcome;
    const double rough = MAX(strength, 1);
    const bool ok = descent_start(thin, &arena, &first, error) &&
                    first_guess(fit, &first, rough, error) &&
                    descent_run(&first, fit->sparse ? rough : 0, fit->sparse ? 0 : rough, true,
                                descent->current.parameters, &outcome, error);
    descent->sketch = thin;
    descent_free(&first);
    arena_free(&arena);
    return ok;
}

static void rule_out_absent(const Fit *fit, const Predictor *predictor)
{
    const uint32_t *numbers = fit->classes.numbers;
    for (size_t v = 0; v < predictor->variants; v++) {
        for (size_t c = 0; c < fit->input->design.data->class_count; c++) {
            if (numbers[c] == ABSENT) {
                const bool shared_set = predictor->sets == 1;
                predictor_weights(predictor, v, shared_set ? 0 : c)[0] =
                    shared_set && c == 0 ? INFINITY : -INFINITY;
            }
        }
    }
}

static void keep_variant(const Fit *fit, const LinearLoss *loss, double *parameters,
                         const Predictor *predictor, size_t variant)
{
    for (double *set = parameters; set < parameters + loss->size; set += loss->width) {
        set[0] -= vector_dot(set + 1, loss->origins, loss->width - 1);
    }
    linear_loss_centre(loss, fit->sparse ? 1 : loss->width, parameters);
    const size_t unscored = loss->classes - loss->sets;
    for (size_t c = 0; c < fit->input->design.data->class_count; c++) {
        const uint32_t number = fit->classes.numbers[c];
        if (number != ABSENT && number >= unscored) {
            memcpy(predictor_weights(predictor, variant, predictor->sets == 1 ? 0 : c),
                   parameters + (number - unscored) * loss->width, loss->width * sizeof(double));
        }
    }
}

/* Without a penalty, a step that gains nothing yet still moves some row's odds shows that part of
 * the rows can be told apart perfectly. */
static bool note_outcome(const Fit *fit, const Descent *descent, DescentEnd outcome, Strings *notes,
                         Error *error)
{
    double reach = 0;
    if (outcome == DESCENT_CONVERGED && !fit->penalised &&
        !linear_loss_reach(descent->loss, &(Iterate){.parameters = descent->step}, &reach, error)) {
        return false;
    }
    if (outcome == DESCENT_UNFINISHED) {
        strings_add(notes, "logistic did not converge; %s",
                    fit->penalised ? "lower C, or use scale=standard" : "set penalty=l2");
    } else if (outcome == DESCENT_SEPARATED || reach > 0.1) {
        strings_add(notes,
                    "%s are perfectly separable, so without a penalty the coefficients grow "
                    "without bound and their size means nothing; set penalty=l2",
                    outcome == DESCENT_SEPARATED ? "the classes" : "some rows");
    }
    return true;
}

static bool solve(Fit *fit, Descent *descent, Fitted *fitted, Error *error)
{
    const FitInput *input = fit->input;
    const LinearLoss *loss = descent->loss;
    double *strengths = ARENA_ARRAY(&fit->arena, double, input->variants);
    uint32_t *order = ARENA_ARRAY(&fit->arena, uint32_t, input->variants);
    double *parameters = ARENA_ARRAY(&fit->arena, double, loss->size);
    if (!arena_ok(&fit->arena, error)) {
        return false;
    }
    for (size_t v = 0; v < input->variants; v++) {
        strengths[v] =
            fit->penalised
                ? fmin(fit_penalty_scale(input->design.data) / spec_number(input->specs[v], "C"),
                       1e300)
                : 0;
    }
    if (!sort_order(strengths, input->variants, order, error) ||
        !first_guess(fit, descent, strengths[order[input->variants - 1]], error)) {
        return false;
    }
    descent->progress = 1 / (double)input->variants;
    for (size_t k = input->variants; k-- > 0;) {
        const double strength = strengths[order[k]];
        DescentEnd outcome;
        if (!descent_run(descent, fit->sparse ? strength : 0, fit->sparse ? 0 : strength, false,
                         parameters, &outcome, error) ||
            !note_outcome(fit, descent, outcome, &fitted->notes, error)) {
            return false;
        }
        keep_variant(fit, loss, parameters, fitted->state, order[k]);
    }
    return true;
}

static bool fit_logistic(const FitInput *input, Fitted *fitted, Error *error)
{
    Fit fit = {.input = input,
               .sparse = spec_is(input->specs[0], "penalty", "l1"),
               .penalised = !spec_is(input->specs[0], "penalty", "none")};
    const Predictor *predictor = predictor_new(input, fitted, error);
    LinearLoss loss;
    Descent descent = {0};
    bool ok = predictor && count_classes(&fit, error);
    if (ok) {
        rule_out_absent(&fit, predictor);
        ok = fit.classes.count < 2 || (linear_loss_start(&input->design, &fit.classes, &fit.arena,
                                                         &loss, input->job, error) &&
                                       descent_start(&loss, &fit.arena, &descent, error) &&
                                       solve(&fit, &descent, fitted, error));
    }
    descent_free(&descent);
    arena_free(&fit.arena);
    return ok;
}

/* 1 / C acts against a Hessian of about rows * variance under L2, and under L1 against a gradient
 * of at most rows * sd / 2. */
static bool range(const FitInput *input, const char *param, double *low, double *high, Error *error)
{
    (void)error;
    if (text_equal(param, "C")) {
        const double rows =
            (double)sample_total(&input->design.sample) / fit_penalty_scale(input->design.data);
        const bool sparse = spec_is(input->specs[0], "penalty", "l1");
        double least;
        double most;
        predictor_variances(&input->design, &least, &most);
        *low = pow(10, round(-log10(rows * (sparse ? sqrt(most) : 30 * most))));
        *high = pow(10, round(-log10(rows * (sparse ? 1e-5 * sqrt(least) : 1e-6 * least))));
    }
    return true;
}

/* Some tens of passes, and a Hessian or two where those are used. Without a penalty, classes that
 * can only just be separated take every step that is allowed. */
static double cost(const Spec *spec, const Workload *load)
{
    const double sets = load->width > 2 ? load->width : 1;
    const double size = sets * (load->columns + 1);
    const double pass = load->rows * (1e-9 * load->columns + 1e-10 * size + 5e-9 * load->width);
    const bool crawls =
        spec_is(spec, "penalty", "none") && load->columns < load->rows && load->rows < size;
    const double passes = size <= 160 ? 12 : crawls ? 3000 : 60;
    const double dense =
        MIN(size, spec_is(spec, "penalty", "l1") ? MIN(1600, 2 * load->rows) : 160);
    return 5e-5 + passes * (pass + 2e-8 * size) + 6e-11 * dense * dense * (load->rows + 10 * dense);
}

const ModelType logistic_model = {
    .name = "logistic",
    .summary = "class probabilities from a weighted sum of the columns",
    .details =
        "Minimises C times the sum of the rows' log losses, plus |w|^2 / 2 (l2) or |w|_1 (l1), as "
        "scikit-learn's LogisticRegression does; the intercept is free. Beyond two classes it is "
        "multinomial, with coefficients for each class. Start here for classes: it is quick, its "
        "probabilities are usually well calibrated, and a coefficient is a change in the log odds "
        "of the positive class.\n\n"
        "It converges much more tightly than scikit-learn's default tolerance asks, and says so if "
        "it cannot. With penalty=none, classes that a plane separates have no best fit, and a note "
        "says so. A class without training rows gets probability 0.",
    .classification = true,
    .params = PARAM_SPECS(&c_param, &penalty_param, &class_weight_param),
    .encoding = ENCODE_INDICATORS,
    .complexity = "C",
    .linear_family = true,
    .path_params = PARAM_WORDS("C"),
    .fit = fit_logistic,
    .predict = predictor_predict,
    .archive = predictor_archive,
    .cost = cost,
    .range = range,
};
