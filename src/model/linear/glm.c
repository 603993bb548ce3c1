/* Variants are solved from the strongest penalty down, each starting from the one before. */
#include "model/linear/glm.h"

#include "model/linear/descent.h"
#include "model/linear/predictor.h"
#include "num/sort.h"
#include "num/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NARROWINGS = 14, MOST_RESCALINGS = 100, MANY_ROWS = 5000, MANY_COLUMNS = 160 };

/* The loss, the penalty and the parameters are for the standardised response. */
typedef struct {
    const FitInput *input;
    Arena arena;
    Loss regression;
    LinearLoss loss;
    const LinearLoss *sketch;
    Penalty penalty;
    double *parameters;
    double reached; /* the loss at them */
    bool converged, unbounded;
} Glm;

static bool start(Glm *glm, Error *error)
{
    const FitInput *input = glm->input;
    glm->regression = spec_loss(input->specs[0]);
    glm->parameters = ARENA_ZEROED(&glm->arena, double, input->design.columns + 1);
    glm->converged = true;
    LinearLoss *loss = &glm->loss;
    return linear_loss_start_regression(&input->design, &glm->regression, &glm->arena, loss,
                                        input->job, error) &&
           loss_start(&glm->regression, loss->responses, loss->weights, loss->blocks.rows,
                      glm->parameters, error);
}

static double score_unit(const Glm *glm)
{
    return loss_has_log_link(&glm->regression) ? 1 : glm->loss.scale.sd;
}

static double loss_unit(const Glm *glm)
{
    return pow(glm->loss.scale.sd, loss_degree(&glm->regression));
}

/* Sets huber's width from the residuals of the present parameters. */
static bool rescale(Glm *glm, Error *error)
{
    const LinearLoss *loss = &glm->loss;
    const size_t rows = loss->blocks.rows;
    Arena arena = {};
    double *residuals = ARENA_ARRAY(&arena, double, rows);
    double *weights = arena_copy(&arena, glm->parameters, loss->width, sizeof *weights);
    bool ok = arena_ok(&arena, error);
    if (ok) {
        weights[0] -= vector_dot(weights + 1, loss->origins, loss->width - 1);
        ok = design_multiply(loss->design, weights, 1, residuals, rows, error);
    }
    if (ok) {
        vector_axpy(-1, loss->responses, residuals, rows);
        loss_fit_width(&glm->regression, residuals, loss->weights, rows);
    }
    arena_free(&arena);
    return ok;
}

static bool measure_null(Glm *glm, NullFit *null, Error *error)
{
    Iterate point = linear_loss_point(&glm->loss, &glm->arena);
    point.parameters = glm->parameters;
    if (!arena_ok(&glm->arena, error) ||
        (glm->regression.kind == LOSS_HUBER && !rescale(glm, error)) ||
        !linear_loss_evaluate(&glm->loss, &point, error)) {
        return false;
    }
    const double steepest = vector_max_abs(point.gradient + 1, glm->loss.width - 1);
    *null =
        (NullFit){glm->loss.total,
                  steepest > 0 ? steepest / glm->loss.total * loss_unit(glm) / score_unit(glm) : 0,
                  score_unit(glm)};
    return true;
}

/* Moves the parameters to the optimum of the loss as it now is. */
static bool descend(Glm *glm, const LinearLoss *loss, Penalty penalty, bool roughly, Error *error)
{
    Arena arena = {};
    Descent descent;
    DescentEnd outcome = DESCENT_UNFINISHED;
    bool ok = descent_start(loss, &arena, &descent, error);
    if (ok) {
        memcpy(descent.current.parameters, glm->parameters, loss->size * sizeof(double));
        descent.sketch = glm->sketch;
        descent.sharp = !loss_has_log_link(&glm->regression);
        ok = descent_run(&descent, penalty.l1, penalty.l2, roughly, glm->parameters, &outcome,
                         error);
    }
    glm->reached = descent.current.loss;
    glm->converged = outcome == DESCENT_CONVERGED;
    double reach = 0;
    if (ok && glm->converged && glm->input->details && !descent.sharp && penalty.l1 == 0 &&
        penalty.l2 == 0) {
        ok = linear_loss_reach(loss, &(Iterate){.parameters = descent.step}, &reach, error);
    }
    glm->unbounded = reach > 0.1;
    descent_free(&descent);
    arena_free(&arena);
    return ok;
}

/* From a fit to some of the rows, which then also give the first Hessian. That fit always has a
 * penalty, as fewer rows may leave a level with only zeros. */
static bool guess_from_few(Glm *glm, Error *error)
{
    const LinearLoss *thin = nullptr;
    const Penalty penalty = {glm->penalty.l1, fmax(glm->penalty.l2, 1)};
    const bool ok = linear_loss_thin(&glm->loss, nullptr, &glm->arena, &thin, error) &&
                    (!thin || descend(glm, thin, penalty, true, error));
    glm->sketch = thin;
    return ok;
}

/* The corner is rounded off less and less, as along an interior point method's central path, until
 * that is slight beside the residuals. With many rows, or many columns, their noise hides it
 * sooner.
 */
static bool solve_quantile(Glm *glm, Error *error)
{
    const LinearLoss *loss = &glm->loss;
    const double slight = loss->blocks.rows > MANY_ROWS || loss->width > MANY_COLUMNS ? 2e-3 : 1e-5;
    glm->regression.width = 0.5;
    for (int turn = 0; turn < MOST_NARROWINGS; turn++) {
        if (!descend(glm, loss, glm->penalty, false, error)) {
            return false;
        }
        if (glm->regression.width <= fmax(slight * glm->reached / loss->total, 1e-8)) {
            break;
        }
        glm->regression.width /= 6;
    }
    return true;
}

/* The parameters and the scale take turns. */
static bool solve_huber(Glm *glm, Error *error)
{
    bool settled = false;
    for (int turn = 0; turn < MOST_RESCALINGS && !settled; turn++) {
        const double before = glm->regression.width;
        if (!descend(glm, &glm->loss, glm->penalty, false, error) || !rescale(glm, error)) {
            return false;
        }
        /* A width that vanishes at once would leave Newton's method no curvature to go by. */
        glm->regression.width = fmax(glm->regression.width, fmax(before / 6, 1e-8));
        settled = fabs(glm->regression.width - before) <= 1e-6 * before;
    }
    return true;
}

static bool solve(Glm *glm, bool first, Error *error)
{
    if (glm->regression.kind == LOSS_HUBER) {
        return solve_huber(glm, error);
    }
    if (!loss_has_log_link(&glm->regression)) {
        return solve_quantile(glm, error);
    }
    return (!first || guess_from_few(glm, error)) &&
           descend(glm, &glm->loss, glm->penalty, false, error);
}

static void keep_variant(const Glm *glm, double *weights)
{
    const LinearLoss *loss = &glm->loss;
    memcpy(weights, glm->parameters, loss->width * sizeof *weights);
    weights[0] -= vector_dot(weights + 1, loss->origins, loss->width - 1);
    vector_scale(score_unit(glm), weights, loss->width);
    weights[0] += loss_has_log_link(&glm->regression) && loss->scale.sd > 0 ? log(loss->scale.sd)
                                                                            : loss->scale.mean;
}

static void note_outcome(const Glm *glm, Strings *notes)
{
    const FitInput *input = glm->input;
    const bool penalised = glm->penalty.l1 > 0 || glm->penalty.l2 > 0;
    if (!penalised && input->design.columns >= input->design.sample.size) {
        strings_add(notes, "too few rows for so many columns, which can then fit any target "
                           "exactly; use ridge or lasso");
    } else if (!glm->converged) {
        strings_add(notes, "%s did not converge; %s", input->specs[0]->type->name,
                    penalised ? "raise alpha, or use scale=standard" : "use ridge");
    } else if (glm->unbounded) {
        strings_add(notes, "the columns single out some rows whose targets are all 0, so a "
                           "coefficient falls without bound and its size means nothing; use ridge");
    }
}

static bool solve_all(Glm *glm, PenaltyRule *rule, const NullFit *null, Fitted *fitted,
                      Error *error)
{
    const FitInput *input = glm->input;
    Penalty *penalties = ARENA_ZEROED(&glm->arena, Penalty, input->variants);
    double *strengths = ARENA_ZEROED(&glm->arena, double, input->variants);
    uint32_t *order = ARENA_ARRAY(&glm->arena, uint32_t, input->variants);
    if (!arena_ok(&glm->arena, error)) {
        return false;
    }
    const bool varies = glm->loss.scale.sd > 0;
    for (size_t v = 0; rule && varies && v < input->variants; v++) {
        const Penalty own = rule(input->specs[v], &input->design, null);
        const double factor = score_unit(glm) / loss_unit(glm);
        penalties[v] =
            (Penalty){fmin(own.l1 * factor, 1e100), fmin(own.l2 * factor * score_unit(glm), 1e100)};
        strengths[v] = -penalties[v].l1 - penalties[v].l2;
    }
    if (!sort_order(strengths, input->variants, order, error)) {
        return false;
    }
    for (size_t k = 0; k < input->variants; k++) {
        glm->penalty = penalties[order[k]];
        if (varies && !solve(glm, k == 0, error)) {
            return false;
        }
        keep_variant(glm, predictor_weights(fitted->state, order[k], 0));
        note_outcome(glm, &fitted->notes);
        job_advance(input->job, 1 / (double)input->variants);
    }
    return true;
}

bool glm_fit(const FitInput *input, PenaltyRule *rule, NullFit *null, Fitted *fitted, Error *error)
{
    Glm glm = {.input = input};
    NullFit own = {};
    const bool ok =
        predictor_new(input, fitted, error) && start(&glm, error) &&
        ((!rule && glm.regression.kind != LOSS_HUBER) || measure_null(&glm, &own, error)) &&
        solve_all(&glm, rule, &own, fitted, error);
    if (null) {
        *null = own;
    }
    arena_free(&glm.arena);
    return ok;
}

bool glm_null_fit(const FitInput *input, NullFit *null, Error *error)
{
    Glm glm = {.input = input};
    const bool ok = start(&glm, error) && measure_null(&glm, null, error);
    arena_free(&glm.arena);
    return ok;
}

bool glm_curvature(const FitInput *input, double *curvature, Error *error)
{
    const Loss loss = spec_loss(input->specs[0]);
    double *responses = mem_array(input->design.sample.size, sizeof *responses, error);
    if (!responses) {
        return false;
    }
    const double unit = loss_standardise(&loss, &input->design, responses).sd;
    *curvature = unit > 0 ? pow(unit, loss_degree(&loss) - (loss_has_log_link(&loss) ? 0 : 2)) : 1;
    free(responses);
    return true;
}

double glm_cost_factor(const Spec *spec)
{
    const Loss loss = spec_loss(spec);
    return loss.kind == LOSS_SQUARED ? 1 : loss_has_log_link(&loss) ? 4 : 40;
}
