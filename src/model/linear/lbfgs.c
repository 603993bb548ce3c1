/* Limited-memory BFGS (Nocedal, 1980), orthant-wise under L1 (Andrew and Gao, 2007). It starts from
 * the Hessian's diagonal, and from each set's own Hessian once the steps have cost as much. */
#include "model/linear/descent.h"

#include "num/triangle.h"
#include "num/vector.h"

#include <string.h>

enum {
    MOST_PAIRS = 40,
    LEAST_PAIRS = 3,
    PAIR_CELLS = 1 << 24,
    MOST_HESSIAN_CELLS = 1 << 23,
};

struct Lbfgs {
    Matrix moves, changes; /* of the parameters and the gradient: a ring of pairs */
    size_t pairs, next;
    double *variances; /* [1 + column] */
    double *uphill, *spare;
    Matrix factors; /* of each set's Hessian, once there are any */
    size_t age;     /* steps since they were worked out */
};

static bool start(Descent *descent, Error *error)
{
    const LogLoss *loss = descent->loss;
    const size_t cheap = 8 + loss->blocks.rows / 128; /* beside a pass over the rows */
    const size_t room = MAX(MIN(PAIR_CELLS / loss->size, MIN(cheap, MOST_PAIRS)), LEAST_PAIRS);
    const Lbfgs fresh = {.moves = matrix_zeroed(descent->arena, loss->size, room),
                         .changes = matrix_zeroed(descent->arena, loss->size, room),
                         .variances = ARENA_ARRAY(descent->arena, double, loss->width),
                         .uphill = ARENA_ARRAY(descent->arena, double, loss->size),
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

static void add_l2(const Descent *descent, const double *parameters, double *gradient)
{
    const size_t width = descent->loss->width;
    for (size_t first = 1; first < descent->loss->size; first += width) {
        vector_axpy(descent->l2, parameters + first, gradient + first, width - 1);
    }
}

static void remember(const Descent *descent)
{
    Lbfgs *lbfgs = descent->lbfgs;
    const size_t size = descent->loss->size;
    double *move = matrix_column(lbfgs->moves, lbfgs->next);
    double *change = matrix_column(lbfgs->changes, lbfgs->next);
    for (size_t j = 0; j < size; j++) {
        move[j] = descent->here.parameters[j] - descent->before.parameters[j];
        /* What L1 holds at zero has no say in the curvature of the rest. */
        change[j] = move[j] != 0 ? descent->here.gradient[j] - descent->before.gradient[j] : 0;
    }
    add_l2(descent, move, change);
    if (vector_dot(move, change, size) > 0) {
        lbfgs->next = (lbfgs->next + 1) % lbfgs->moves.columns;
        lbfgs->pairs = MIN(lbfgs->pairs + 1, lbfgs->moves.columns);
    } else {
        lbfgs->pairs = 0;
    }
}

static Matrix set_factor(const Lbfgs *lbfgs, size_t set)
{
    const size_t width = lbfgs->factors.rows;
    return matrix_part(lbfgs->factors, 0, set * width, width, width);
}

static bool factors_are_due(const Descent *descent)
{
    const LogLoss *loss = descent->loss;
    const double width = (double)loss->width;
    const double sets = (double)loss->sets;
    const double rows = (double)loss->blocks.rows;
    const double cost = 2 + sets * width * (1 + width / (3 * rows)) / (5 * (sets + 8));
    const double patience = descent->lbfgs->factors.at ? cost + 10 : cost / 2;
    return descent->l1 == 0 && loss->size * loss->width <= MOST_HESSIAN_CELLS &&
           (double)descent->lbfgs->age >= patience;
}

/* Far from the optimum a flat direction may not stay so, and needs damping in step with the
 * gradient, here per standard deviation. */
static double damping(const Descent *descent, size_t set)
{
    const Lbfgs *lbfgs = descent->lbfgs;
    const double *uphill = lbfgs->uphill + set * descent->loss->width;
    double steepest = 0;
    for (size_t j = 0; j < descent->loss->width; j++) {
        if (lbfgs->variances[j] > 0) {
            steepest = fmax(steepest, fabs(uphill[j]) / sqrt(lbfgs->variances[j]));
        }
    }
    return 0.1 * steepest;
}

static bool factor_sets(const Descent *descent, Error *error)
{
    const LogLoss *loss = descent->loss;
    Lbfgs *lbfgs = descent->lbfgs;
    if (!lbfgs->factors.at) {
        lbfgs->factors = matrix_zeroed(descent->arena, loss->width, loss->size);
    }
    if (!arena_ok(descent->arena, error)) {
        return false;
    }
    matrix_clear(lbfgs->factors);
    bool ok = logloss_set_hessians(loss, &descent->here, lbfgs->factors, error);
    for (size_t k = 0; ok && k < loss->sets; k++) {
        const Matrix factor = set_factor(lbfgs, k);
        const double damped = damping(descent, k);
        for (size_t j = 0; j < loss->width; j++) {
            double *diagonal = matrix_column(factor, j) + j;
            *diagonal =
                *diagonal * (1 + 1e-10) + damped * lbfgs->variances[j] + (j > 0 ? descent->l2 : 0);
        }
        ok = triangle_factor(factor, 1e-12, loss->job, error);
    }
    lbfgs->age = 0;
    lbfgs->pairs = loss->sets == 1 ? 0 : lbfgs->pairs;
    return ok;
}

/* Multiplies by the first guess at the inverse Hessian. */
static void precondition(const Descent *descent, double *vector)
{
    const LogLoss *loss = descent->loss;
    const Lbfgs *lbfgs = descent->lbfgs;
    for (size_t k = 0; k < loss->sets; k++) {
        double *part = vector + k * loss->width;
        if (lbfgs->factors.at) {
            triangle_solve(set_factor(lbfgs, k), SOLVE_GRAM, part);
            continue;
        }
        const double intercept = part[0] / descent->here.curvatures[k];
        for (size_t j = 0; j < loss->width; j++) {
            const double curvature =
                descent->here.curvatures[k] * lbfgs->variances[j] + descent->l2;
            part[j] = curvature > 0 ? part[j] / curvature : 0;
        }
        part[0] = intercept;
    }
    if (descent->l1 == 0) {
        logloss_centre(loss, loss->width, vector);
    }
}

/* The steepest way up; at the corners of L1, the least steep slope that they allow. */
static void find_uphill(const Descent *descent)
{
    double *uphill = descent->lbfgs->uphill;
    memcpy(uphill, descent->here.gradient, descent->loss->size * sizeof *uphill);
    add_l2(descent, descent->here.parameters, uphill);
    for (size_t j = 0; descent->l1 > 0 && j < descent->loss->size; j++) {
        const double parameter = descent->here.parameters[j];
        if (descent_is_slope(descent, j)) {
            uphill[j] = parameter != 0
                            ? uphill[j] + copysign(descent->l1, parameter)
                            : copysign(fmax(fabs(uphill[j]) - descent->l1, 0), uphill[j]);
        }
    }
}

static bool apply_pairs(const Descent *descent, double *step, Error *error)
{
    const Lbfgs *lbfgs = descent->lbfgs;
    const size_t size = descent->loss->size;
    const size_t room = lbfgs->moves.columns;
    double shares[MOST_PAIRS] = {0};
    double bends[MOST_PAIRS] = {0};
    for (size_t back = 0; back < lbfgs->pairs; back++) {
        const size_t at = (lbfgs->next + room - 1 - back) % room;
        bends[back] =
            vector_dot(matrix_column(lbfgs->moves, at), matrix_column(lbfgs->changes, at), size);
        shares[back] = vector_dot(matrix_column(lbfgs->moves, at), step, size) / bends[back];
        vector_axpy(-shares[back], matrix_column(lbfgs->changes, at), step, size);
        if (!job_check(descent->loss->job, error)) {
            return false;
        }
    }
    precondition(descent, step);
    if (lbfgs->pairs > 0) {
        const double *latest = matrix_column(lbfgs->changes, (lbfgs->next + room - 1) % room);
        memcpy(lbfgs->spare, latest, size * sizeof *latest);
        precondition(descent, lbfgs->spare);
        vector_scale(bends[0] / vector_dot(latest, lbfgs->spare, size), step, size);
    }
    for (size_t back = lbfgs->pairs; back-- > 0;) {
        const size_t at = (lbfgs->next + room - 1 - back) % room;
        const double taken =
            vector_dot(matrix_column(lbfgs->changes, at), step, size) / bends[back];
        vector_axpy(shares[back] - taken, matrix_column(lbfgs->moves, at), step, size);
        if (!job_check(descent->loss->job, error)) {
            return false;
        }
    }
    return true;
}

bool lbfgs_steer(Descent *descent, Error *error)
{
    if (!descent->lbfgs && !start(descent, error)) {
        return false;
    }
    Lbfgs *lbfgs = descent->lbfgs;
    const size_t size = descent->loss->size;
    if (descent->moved) {
        remember(descent);
        lbfgs->age++;
    } else {
        lbfgs->pairs = 0;
    }
    find_uphill(descent);
    if (factors_are_due(descent) && !factor_sets(descent, error)) {
        return false;
    }
    memcpy(descent->step, lbfgs->uphill, size * sizeof *descent->step);
    vector_scale(-1, descent->step, size);
    if (!apply_pairs(descent, descent->step, error)) {
        return false;
    }
    descent->keeps_signs = descent->l1 > 0;
    for (size_t j = 0; descent->keeps_signs && j < size; j++) {
        if (descent->here.parameters[j] == 0 && descent->step[j] * lbfgs->uphill[j] >= 0) {
            descent->step[j] = 0;
        }
    }
    descent->gain = -vector_dot(descent->step, lbfgs->uphill, size);
    return true;
}
