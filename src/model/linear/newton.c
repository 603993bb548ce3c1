/* Newton's method, in its proximal form under L1 (Lee, Sun and Saunders, 2014), where it works on
 * the parameters that are not zero or about to leave it. A Hessian costs several gradients, so
 * BFGS updates keep one going while it serves. */
#include "model/linear/descent.h"

#include "num/lasso.h"
#include "num/triangular.h"
#include "num/vector.h"

#include <stdlib.h>
#include <string.h>

enum { ALWAYS_DENSE = 160, MOST_DENSE = 600, MOST_DENSE_L1 = 1600, LEAST_ROOM = 24 };

/* Adding one number to every class's intercept changes nothing, nor do collinear slopes. */
static const double DAMPING = 1e-12;

struct Newton {
    size_t *members; /* the parameters that the Hessian is for, in order */
    double *vectors; /* four of the parameters' size */
    Matrix hessian;  /* of the loss alone */
    Matrix system;   /* with the penalty and damping */
    size_t age;      /* steps since the Hessian was worked out */
    double last_gain;
};

void newton_free(Newton *newton)
{
    if (newton) {
        free(newton->hessian.at);
    }
}

static bool is_affordable(const Descent *descent)
{
    const double size = (double)descent->loss->size;
    const double rows = (double)descent->loss->blocks.rows;
    if (descent->l1 > 0) {
        return descent->loss->sets < MOST_DENSE_L1 / 4;
    }
    return size <= ALWAYS_DENSE || (size <= MOST_DENSE && rows * size * size < 1e9);
}

/* How many of the parameters that are outside the Hessian would leave zero. */
static size_t count_waiting(const Descent *descent)
{
    const Newton *newton = descent->newton;
    size_t waiting = 0;
    for (size_t j = 0, m = 0; j < descent->loss->size; j++) {
        const bool member = m < newton->hessian.columns && newton->members[m] == j;
        m += member;
        waiting += !member && fabs(descent->current.gradient[j]) > descent->l1 * (1 + 1e-8);
    }
    return waiting;
}

static size_t choose_members(const Descent *descent, size_t waiting)
{
    const Newton *newton = descent->newton;
    const size_t size = descent->loss->size;
    double *violation = newton->vectors;
    size_t used = 0;
    for (size_t j = 0; j < size; j++) {
        const bool needed = descent->l1 == 0 || size <= ALWAYS_DENSE ||
                            descent->current.parameters[j] != 0 || !descent_is_slope(descent, j);
        violation[j] = needed ? INFINITY : fabs(descent->current.gradient[j]);
        used += needed;
    }
    /* More room pays where rows are many, and each Hessian dear. */
    const size_t most = MAX(used / 2, MIN(descent->loss->blocks.rows / 16, MOST_DENSE));
    return lasso_working_set(violation, size, LEAST_ROOM + MIN(waiting, most), violation + size,
                             newton->members);
}

static bool refresh(Descent *descent, size_t count, Error *error)
{
    Newton *newton = descent->newton;
    free(newton->hessian.at);
    newton->hessian = matrix_of(mem_zeroed(2 * count * count, sizeof(double), error), count, count);
    if (!newton->hessian.at ||
        !linear_loss_hessian(descent_hessian_source(descent), &descent->current, newton->members,
                             newton->hessian, error) ||
        !matrix_mirror(newton->hessian, descent->loss->job, error)) {
        return false;
    }
    newton->system = matrix_of(newton->hessian.at + count * count, count, count);
    newton->age = 0;
    newton->last_gain = INFINITY;
    return true;
}

/* Makes the Hessian agree with how the gradient changed over the last step. */
static void update(const Descent *descent)
{
    Newton *newton = descent->newton;
    const size_t count = newton->hessian.columns;
    double *move = newton->vectors;
    double *change = move + count;
    double *expected = change + count;
    for (size_t m = 0; m < count; m++) {
        const size_t j = newton->members[m];
        move[m] = descent->current.parameters[j] - descent->before.parameters[j];
        change[m] = descent->current.gradient[j] - descent->before.gradient[j];
    }
    for (size_t m = 0; m < count; m++) {
        expected[m] = vector_dot(matrix_column(newton->hessian, m), move, count);
    }
    const double found = vector_dot(move, change, count);
    const double assumed = vector_dot(move, expected, count);
    for (size_t m = 0; assumed > 0 && found > 1e-3 * assumed && m < count; m++) {
        vector_axpy(change[m] / found, change, matrix_column(newton->hessian, m), count);
        vector_axpy(-expected[m] / assumed, expected, matrix_column(newton->hessian, m), count);
    }
    newton->age++;
}

static bool step_smooth(Descent *descent, double *step, Error *error)
{
    const Newton *newton = descent->newton;
    const size_t count = newton->system.columns;
    double *downhill = step + count;
    for (size_t j = 0; j < count; j++) {
        const double l2 = descent_is_slope(descent, j) ? descent->l2 : 0;
        matrix_column(newton->system, j)[j] += l2;
        step[j] = downhill[j] = -descent->current.gradient[j] - l2 * descent->current.parameters[j];
    }
    if (!cholesky_factor(newton->system, DAMPING / 4, descent->loss->job, error)) {
        return false;
    }
    triangular_solve(newton->system, SOLVE_GRAM, step);
    descent->gain = vector_dot(step, downhill, count);
    return true;
}

/* The quadratic model plus the penalty is a lasso in the new parameters. */
static bool step_sparse(Descent *descent, double *step, Error *error)
{
    const Newton *newton = descent->newton;
    const size_t count = newton->system.columns;
    double *old = step + count;
    double *rhs = old + count;
    double *penalties = rhs + count;
    for (size_t m = 0; m < count; m++) {
        step[m] = old[m] = descent->current.parameters[newton->members[m]];
        penalties[m] = descent_is_slope(descent, newton->members[m]) ? descent->l1 : 0;
    }
    for (size_t m = 0; m < count; m++) {
        rhs[m] = vector_dot(matrix_column(newton->system, m), old, count) -
                 descent->current.gradient[newton->members[m]];
        matrix_column(newton->system, m)[m] += penalties[m] > 0 ? descent->l2 : 0;
    }
    const Lasso lasso = {newton->system, 0, rhs, penalties, 1e-9};
    bool converged;
    if (!lasso_solve(&lasso, step, &converged, descent->loss->job, error)) {
        return false;
    }
    descent->gain = 0;
    for (size_t m = 0; m < count; m++) {
        const double pull = penalties[m] > 0 ? descent->l2 * old[m] : 0;
        descent->gain -=
            (descent->current.gradient[newton->members[m]] + pull) * (step[m] - old[m]) +
            penalties[m] * (fabs(step[m]) - fabs(old[m]));
        step[m] -= old[m];
    }
    return true;
}

static bool find_step(Descent *descent, Error *error)
{
    const Newton *newton = descent->newton;
    double *step = newton->vectors;
    matrix_copy(newton->hessian, newton->system);
    for (size_t m = 0; m < newton->system.columns; m++) {
        matrix_column(newton->system, m)[m] *= 1 + DAMPING;
    }
    if (!(descent->l1 > 0 ? step_sparse(descent, step, error)
                          : step_smooth(descent, step, error))) {
        return false;
    }
    vector_fill(0, descent->step, descent->loss->size);
    for (size_t m = 0; m < newton->system.columns; m++) {
        descent->step[newton->members[m]] = step[m];
    }
    return true;
}

/* Once steps gain slowly, and have cost what a new Hessian would. */
static bool is_stale(const Descent *descent)
{
    const Newton *newton = descent->newton;
    const LinearLoss *loss = descent->loss;
    const double count = (double)newton->hessian.columns;
    const double pass = (double)loss->width * (double)(loss->sets + 8) +
                        count * count * count / (12 * (double)loss->blocks.rows);
    const double cost = 1 + count * count / (5 * pass);
    return descent->moved && (double)newton->age >= cost &&
           !(descent->gain < 0.05 * newton->last_gain);
}

bool newton_direction(Descent *descent, bool *found, Error *error)
{
    if (!descent->newton) {
        if (!is_affordable(descent)) {
            return true;
        }
        const Newton fresh = {.members = ARENA_ARRAY(descent->arena, size_t, descent->loss->size),
                              .vectors =
                                  ARENA_ARRAY(descent->arena, double, 4 * descent->loss->size)};
        descent->newton = arena_copy(descent->arena, &fresh, 1, sizeof fresh);
        if (!arena_ok(descent->arena, error)) {
            return false;
        }
    }
    Newton *newton = descent->newton;
    const size_t waiting = count_waiting(descent);
    /* The sketch's rows may lack a rare level, and a step along it is then far too long. */
    const bool sketch_misled = descent->sketch && descent->hessians == 1 && descent->overshot;
    bool renew = !newton->hessian.at || waiting > 0 || sketch_misled || descent->sharp;
    if (!renew) {
        if (descent->moved) {
            update(descent);
        }
        if (!find_step(descent, error)) {
            return false;
        }
        renew = is_stale(descent) || descent->gain < 0;
    }
    if (renew) {
        const size_t count = choose_members(descent, waiting);
        if (count > MOST_DENSE_L1) {
            return true;
        }
        if (!refresh(descent, count, error) || !find_step(descent, error)) {
            return false;
        }
    }
    newton->last_gain = descent->gain;
    *found = true;
    return true;
}
