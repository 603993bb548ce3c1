#include "model/linear/descent.h"

#include "num/vector.h"

#include <math.h>
#include <string.h>

enum { MOST_STEPS = 1500, MOST_TRIALS = 30 };

bool descent_start(const LinearLoss *loss, Arena *arena, Descent *descent, Error *error)
{
    *descent = (Descent){.loss = loss,
                         .arena = arena,
                         .current = linear_loss_point(loss, arena),
                         .before = linear_loss_point(loss, arena),
                         .step = ARENA_ZEROED(arena, double, loss->size)};
    return arena_ok(arena, error);
}

void descent_free(Descent *descent)
{
    newton_free(descent->newton);
    descent->newton = NULL;
}

static double objective(const Descent *descent, const Iterate *point)
{
    const size_t width = descent->loss->width;
    double sum = point->loss;
    for (size_t k = 0; k < descent->loss->sets; k++) {
        const double *slopes = point->parameters + k * width + 1;
        sum += descent->l2 / 2 * vector_dot(slopes, slopes, width - 1);
        for (size_t j = 0; descent->l1 > 0 && j + 1 < width; j++) {
            sum += descent->l1 * fabs(slopes[j]);
        }
    }
    return sum;
}

static void take_step(const Descent *descent, double length, double *parameters)
{
    const double *from = descent->current.parameters;
    memcpy(parameters, from, descent->loss->size * sizeof *from);
    vector_axpy(length, descent->step, parameters, descent->loss->size);
    for (size_t j = 0; descent->keeps_signs && j < descent->loss->size; j++) {
        if (parameters[j] * from[j] < 0 && descent_is_slope(descent, j)) {
            parameters[j] = 0;
        }
    }
}

/* Shortens the step until it gains enough, by fitting a parabola to each failure. */
static bool search_line(Descent *descent, double start, Error *error)
{
    const double rounding = 1e-15 * (start + descent->loss->total);
    double length = 1;
    descent->moved = false;
    for (int trial = 0; !descent->moved && trial < MOST_TRIALS; trial++) {
        Iterate there = descent->before;
        if (!job_check(descent->loss->job, error)) {
            return false;
        }
        take_step(descent, length, there.parameters);
        if (!job_check(descent->loss->job, error) ||
            !linear_loss_evaluate(descent->loss, &there, error)) {
            return false;
        }
        const double rise = objective(descent, &there) - start;
        const double promised = length * descent->gain;
        descent->moved = rise <= rounding - 1e-4 * promised;
        descent->overshot = trial > 0;
        if (descent->moved) {
            descent->before = descent->current;
            descent->current = there;
        }
        length *= fmin(fmax(promised / (2 * (rise + promised)), 0.05), 0.5);
    }
    return true;
}

static bool find_direction(Descent *descent, Error *error)
{
    bool found = false;
    return (descent->lbfgs || newton_direction(descent, &found, error)) &&
           (found || lbfgs_direction(descent, error));
}

/* The share of the objective that is not worth another step. Newton's last digits come cheaply,
 * unless the rows are very many. */
static double tolerance(const Descent *descent, bool roughly)
{
    if (roughly) {
        return 1e-4;
    }
    return descent->lbfgs || descent->sketch ? 1e-11 : 1e-13;
}

bool descent_run(Descent *descent, double l1, double l2, bool roughly, double *parameters,
                 DescentEnd *outcome, Error *error)
{
    const LinearLoss *loss = descent->loss;
    descent->l1 = l1;
    descent->l2 = l2;
    descent->moved = false;
    descent->steps_left = INFINITY;
    if (!descent->evaluated && !linear_loss_evaluate(loss, &descent->current, error)) {
        return false;
    }
    descent->evaluated = true;
    *outcome = DESCENT_UNFINISHED;
    double last_length = 0; /* of a step too small to be worth checking */
    double head_start = 0;
    Job part = JOB_PART(loss->job, descent->progress);
    for (int count = 0; count < MOST_STEPS; count++) {
        const double start = objective(descent, &descent->current);
        const double scale = start + 1e-3 * loss->total;
        if (!loss->regression && l1 == 0 && l2 == 0 && start < MIN(1e-5 * loss->total, 0.01)) {
            *outcome = DESCENT_SEPARATED;
            break;
        }
        if (!find_direction(descent, error)) {
            return false;
        }
        if (fabs(descent->gain) <= tolerance(descent, roughly) * scale) {
            *outcome = DESCENT_CONVERGED;
            last_length = 1;
            break;
        }
        /* The gain falls about geometrically. */
        const double done = log(descent->gain / scale) / log(tolerance(descent, roughly));
        head_start = count == 0 ? done : head_start;
        descent->steps_left =
            done > head_start ? count * (1 - done) / (done - head_start) : INFINITY;
        job_advance(&part, fmax(done - job_progress(&part), 0));
        if (!search_line(descent, start, error)) {
            return false;
        }
        if (!descent->moved) {
            *outcome = fabs(descent->gain) < 1e-7 * scale ? DESCENT_CONVERGED : DESCENT_UNFINISHED;
            break;
        }
    }
    take_step(descent, last_length, parameters);
    job_finish(&part);
    return true;
}
