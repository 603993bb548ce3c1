/* Limited-memory BFGS (Nocedal, 1980), orthant-wise under L1 (Andrew and Gao, 2007). It starts from
 * the Hessian's diagonal, and from each set's own Hessian where that pays. */
#include "model/linear/descent.h"

#include "num/triangular.h"
#include "num/vector.h"

#include <math.h>

enum {
    MOST_PAIRS = 40,
    LEAST_PAIRS = 3,
    PAIR_CELLS = 1 << 24,
    MOST_HESSIAN_CELLS = 1 << 23,
};

struct Lbfgs {
    Matrix moves, changes;             /* of the parameters and the gradient: a ring of pairs */
    double inner_products[MOST_PAIRS]; /* the product of each pair */
    size_t pairs, next;
    double *variances; /* [1 + column] */
    double *pseudo_gradient, *spare;
    Matrix factors; /* of each set's Hessian, once there are any */
    size_t age;     /* steps since they were worked out */
};

static bool start(Descent *descent, Error *error)
{
    const LinearLoss *loss = descent->loss;
    const size_t cheap = 8 + loss->blocks.rows / 128; /* beside a pass over the rows */
    const size_t room = MAX(MIN(PAIR_CELLS / loss->size, MIN(cheap, MOST_PAIRS)), LEAST_PAIRS);
    const Lbfgs fresh = {.moves = matrix_zeroed(descent->arena, loss->size, room),
                         .changes = matrix_zeroed(descent->arena, loss->size, room),
                         .variances = ARENA_ARRAY(descent->arena, double, loss->width),
                         .pseudo_gradient = ARENA_ARRAY(descent->arena, double, loss->size),
                         .spare = ARENA_ARRAY(descent->arena, double, loss->size)};
    descent->lbfgs = arena_copy(descent->arena, &fresh, 1, sizeof fresh);
    if (!arena_ok(descent->arena, error)) {
        return false;
    }
    fresh.variances[0] = 1;
    for (size_t j = 1; j < loss->width; j++) {
        fresh.variances[j] = pow(design_column(loss->design, j - 1)->sd, 2);
    }
    return true;
}

static bool remember(const Descent *descent, Error *error)
{
    Lbfgs *lbfgs = descent->lbfgs;
    const LinearLoss *loss = descent->loss;
    double *move = matrix_column(lbfgs->moves, lbfgs->next);
    double *change = matrix_column(lbfgs->changes, lbfgs->next);
    double bend = 0;
    for (size_t first = 0; first < loss->size; first += loss->width) {
        if (!job_check(loss->job, error)) {
            return false;
        }
        for (size_t j = first; j < first + loss->width; j++) {
            move[j] = descent->current.parameters[j] - descent->before.parameters[j];
            /* What L1 holds at zero has no say in the Hessian of the rest. */
            change[j] =
                move[j] != 0 ? descent->current.gradient[j] - descent->before.gradient[j] : 0;
        }
        vector_axpy(descent->l2, move + first + 1, change + first + 1, loss->width - 1);
        bend += vector_dot(move + first, change + first, loss->width);
    }
    lbfgs->inner_products[lbfgs->next] = bend;
    lbfgs->next = (lbfgs->next + 1) % lbfgs->moves.columns;
    lbfgs->pairs = bend > 0 ? MIN(lbfgs->pairs + 1, lbfgs->moves.columns) : 0;
    lbfgs->age++;
    return true;
}

static Matrix set_factor(const Lbfgs *lbfgs, size_t set)
{
    const size_t width = lbfgs->factors.rows;
    return matrix_part(lbfgs->factors, 0, set * width, width, width);
}

/* Once the steps have cost a share of what they do, unless those to come would cost much less. */
static bool factors_are_due(const Descent *descent)
{
    const LinearLoss *loss = descent->loss;
    const double width = (double)loss->width;
    const double sets = (double)loss->sets;
    const double rows = (double)loss->blocks.rows;
    const double pass = sets + (loss->kept ? 3 : 8);
    const double cost = 2 + sets * width * (1 + width / (3 * rows)) / (5 * pass);
    const double patience = descent->lbfgs->factors.at ? cost + 10 : descent->sketch ? 0 : cost / 2;
    return descent->l1 == 0 && loss->size * loss->width <= MOST_HESSIAN_CELLS &&
           (double)descent->lbfgs->age >= patience && cost < descent->steps_left + 10;
}

/* Far from the optimum a flat direction may not stay so, and needs damping in step with the
 * gradient, here per standard deviation. */
static double damping(const Descent *descent, size_t set)
{
    const Lbfgs *lbfgs = descent->lbfgs;
    const double *pseudo_gradient = lbfgs->pseudo_gradient + set * descent->loss->width;
    double steepest = 0;
    for (size_t j = 0; j < descent->loss->width; j++) {
        if (lbfgs->variances[j] > 0) {
            steepest = fmax(steepest, fabs(pseudo_gradient[j]) / sqrt(lbfgs->variances[j]));
        }
    }
    return 0.1 * steepest;
}

static bool factor_sets(Descent *descent, Error *error)
{
    const LinearLoss *loss = descent->loss;
    Lbfgs *lbfgs = descent->lbfgs;
    if (!lbfgs->factors.at) {
        lbfgs->factors = matrix_zeroed(descent->arena, loss->width, loss->size);
    }
    if (!arena_ok(descent->arena, error)) {
        return false;
    }
    matrix_clear(lbfgs->factors);
    bool ok = linear_loss_set_hessians(descent_hessian_source(descent), &descent->current,
                                       lbfgs->factors, error);
    for (size_t k = 0; ok && k < loss->sets; k++) {
        const Matrix factor = set_factor(lbfgs, k);
        const double damped = damping(descent, k);
        for (size_t j = 0; j < loss->width; j++) {
            double *diagonal = matrix_column(factor, j) + j;
            *diagonal =
                *diagonal * (1 + 1e-10) + damped * lbfgs->variances[j] + (j > 0 ? descent->l2 : 0);
        }
        ok = cholesky_factor(factor, 1e-12, loss->job, error);
    }
    lbfgs->age = 0;
    lbfgs->pairs = loss->sets == 1 ? 0 : lbfgs->pairs;
    return ok;
}

/* Multiplies by the first guess at the inverse Hessian. */
static void precondition(const Descent *descent, double *vector)
{
    const LinearLoss *loss = descent->loss;
    const Lbfgs *lbfgs = descent->lbfgs;
    for (size_t k = 0; k < loss->sets; k++) {
        double *part = vector + k * loss->width;
        if (lbfgs->factors.at) {
            triangular_solve(set_factor(lbfgs, k), SOLVE_GRAM, part);
            continue;
        }
        const double intercept = part[0] / descent->current.intercept_hessians[k];
        for (size_t j = 0; j < loss->width; j++) {
            const double hessian =
                descent->current.intercept_hessians[k] * lbfgs->variances[j] + descent->l2;
            part[j] = hessian > 0 ? part[j] / hessian : 0;
        }
        part[0] = intercept;
    }
    if (descent->l1 == 0) {
        linear_loss_centre(loss, loss->width, vector);
    }
}

/* The pseudo-gradient, which at the corners of L1 is the least slope that they allow. The step
 * starts as its opposite. */
static bool find_pseudo_gradient(const Descent *descent, Error *error)
{
    const LinearLoss *loss = descent->loss;
    double *pseudo_gradient = descent->lbfgs->pseudo_gradient;
    for (size_t first = 0; first < loss->size; first += loss->width) {
        if (!job_check(loss->job, error)) {
            return false;
        }
        pseudo_gradient[first] = descent->current.gradient[first];
        descent->step[first] = -pseudo_gradient[first];
        for (size_t j = first + 1; j < first + loss->width; j++) {
            const double parameter = descent->current.parameters[j];
            const double smooth = descent->current.gradient[j] + descent->l2 * parameter;
            const double surplus = MAX(fabs(smooth) - descent->l1, 0);
            pseudo_gradient[j] = parameter != 0 ? smooth + copysign(descent->l1, parameter)
                                                : copysign(surplus, smooth);
            descent->step[j] = -pseudo_gradient[j];
        }
    }
    return true;
}

/* Scales the first guess to agree with the latest pair. */
static bool find_scale(const Descent *descent, size_t latest, double *scale, Error *error)
{
    const LinearLoss *loss = descent->loss;
    const Lbfgs *lbfgs = descent->lbfgs;
    double *change = matrix_column(lbfgs->changes, latest);
    if (!matrix_copy_large(matrix_of(change, loss->width, loss->sets),
                           matrix_of(lbfgs->spare, loss->width, loss->sets), loss->job, error)) {
        return false;
    }
    precondition(descent, lbfgs->spare);
    *scale = lbfgs->inner_products[latest] / vector_dot(change, lbfgs->spare, loss->size);
    return job_check(loss->job, error);
}

/* Multiplies the step by the inverse Hessian that the pairs imply. */
static bool apply_pairs(const Descent *descent, Error *error)
{
    const Lbfgs *lbfgs = descent->lbfgs;
    const size_t size = descent->loss->size;
    const size_t room = lbfgs->moves.columns;
    const size_t latest = lbfgs->next + room - 1;
    double *step = descent->step;
    double shares[MOST_PAIRS] = {0};
    for (size_t back = 0; back < lbfgs->pairs; back++) {
        const size_t at = (latest - back) % room;
        shares[at] =
            vector_dot(matrix_column(lbfgs->moves, at), step, size) / lbfgs->inner_products[at];
        vector_axpy(-shares[at], matrix_column(lbfgs->changes, at), step, size);
        if (!job_check(descent->loss->job, error)) {
            return false;
        }
    }
    precondition(descent, step);
    double scale = 1;
    if (lbfgs->pairs > 0 && !find_scale(descent, latest % room, &scale, error)) {
        return false;
    }
    vector_scale(scale, step, size);
    for (size_t back = lbfgs->pairs; back-- > 0;) {
        const size_t at = (latest - back) % room;
        const double taken = vector_dot(matrix_column(lbfgs->changes, at), step, size);
        vector_axpy(shares[at] - taken / lbfgs->inner_products[at], matrix_column(lbfgs->moves, at),
                    step, size);
        if (!job_check(descent->loss->job, error)) {
            return false;
        }
    }
    return job_check(descent->loss->job, error);
}

bool lbfgs_direction(Descent *descent, Error *error)
{
    if (!descent->lbfgs && !start(descent, error)) {
        return false;
    }
    Lbfgs *lbfgs = descent->lbfgs;
    const size_t size = descent->loss->size;
    lbfgs->pairs = descent->moved ? lbfgs->pairs : 0;
    if ((descent->moved && !remember(descent, error)) || !find_pseudo_gradient(descent, error) ||
        (factors_are_due(descent) && !factor_sets(descent, error)) ||
        !apply_pairs(descent, error)) {
        return false;
    }
    descent->keeps_signs = descent->l1 > 0;
    for (size_t j = 0; descent->keeps_signs && j < size; j++) {
        if (descent->current.parameters[j] == 0 &&
            descent->step[j] * lbfgs->pseudo_gradient[j] >= 0) {
            descent->step[j] = 0;
        }
    }
    descent->gain = -vector_dot(descent->step, lbfgs->pseudo_gradient, size);
    return true;
}
