/* Coordinate descent (Friedman, Hastie and Tibshirani, 2010) finds which weights are not zero, but
 * crawls where columns are correlated. So once it is set to cost more than a factoring would,
 * Newton's method solves for those weights exactly. */
#include "num/lasso.h"

#include "num/sort.h"
#include "num/triangular.h"
#include "num/vector.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ROUNDS = 1000 };

typedef struct {
    const Lasso *lasso;
    size_t size;
    double *weights;
    double *correlations; /* rhs - (G + ridge I) w */
    double *roots;        /* of the diagonal of G + ridge I */
    double *limits;       /* how far each correlation may stray from its optimality condition */
    size_t *support;
    double *excess, *step; /* [support] */
    Job *job;
} LassoSolver;

static void move(const LassoSolver *solver, size_t j, double change)
{
    vector_axpy(-change, matrix_column(solver->lasso->gram, j), solver->correlations, solver->size);
    solver->correlations[j] -= solver->lasso->ridge * change;
}

/* Works out the correlations afresh, and returns how many weights are not zero. */
static size_t refresh(const LassoSolver *solver)
{
    const Lasso *lasso = solver->lasso;
    size_t count = 0;
    double terms = 0;
    memcpy(solver->correlations, lasso->rhs, solver->size * sizeof *solver->correlations);
    for (size_t j = 0; j < solver->size; j++) {
        if (solver->weights[j] != 0) {
            move(solver, j, solver->weights[j]);
            terms += fabs(solver->weights[j]) * solver->roots[j];
            count++;
        }
    }
    for (size_t j = 0; j < solver->size; j++) {
        const double wanted = lasso->tolerance * solver->roots[j];
        const double rounding = 1e-14 * terms * solver->roots[j];
        const double penalty = lasso->penalties[j];
        solver->limits[j] = (penalty > 0 ? MIN(wanted, 1e-4 * penalty) : wanted) + rounding;
    }
    return count;
}

/* The worst violation of an optimality condition, as a multiple of its limit; 1 if there is none.
 */
static double worst_violation(const LassoSolver *solver)
{
    double worst = 1;
    for (size_t j = 0; j < solver->size; j++) {
        const double penalty = solver->lasso->penalties[j];
        const double excess =
            solver->weights[j] == 0
                ? fabs(solver->correlations[j]) - penalty
                : fabs(solver->correlations[j] - copysign(penalty, solver->weights[j]));
        if (excess > worst * solver->limits[j] && solver->roots[j] > 0) {
            worst = excess / solver->limits[j];
        }
    }
    return worst;
}

/* Returns whether every weight kept its sign, or stayed zero. */
static bool sweep(const LassoSolver *solver)
{
    bool signs_held = true;
    for (size_t j = 0; j < solver->size; j++) {
        const double diagonal = solver->roots[j] * solver->roots[j];
        const double old = solver->weights[j];
        const double correlation = solver->correlations[j] + diagonal * old;
        const double surplus = fabs(correlation) - solver->lasso->penalties[j];
        const bool enters = surplus > (old == 0 ? solver->limits[j] : 0) && diagonal > 0;
        solver->weights[j] = enters ? copysign(surplus, correlation) / diagonal : 0;
        if (solver->weights[j] != old) {
            move(solver, j, solver->weights[j] - old);
            signs_held &= solver->weights[j] * old > 0;
        }
    }
    return signs_held;
}

/* A little damping keeps dependent columns in. The step along their dependence is then very long,
 * and ends where one of them reaches zero. */
static bool factor_support(const LassoSolver *solver, Matrix r, Error *error)
{
    bool complete = false;
    for (int attempt = 0; !complete && attempt < 7; attempt++) {
        const double damping = 1e-14 * pow(100, attempt);
        for (size_t b = 0; b < r.columns; b++) {
            if (!job_check(solver->job, error)) {
                return false;
            }
            const size_t j = solver->support[b];
            for (size_t a = 0; a < b; a++) {
                matrix_column(r, b)[a] = matrix_column(solver->lasso->gram, j)[solver->support[a]];
            }
            matrix_column(r, b)[b] = solver->roots[j] * solver->roots[j] * (1 + damping);
        }
        if (!cholesky_factor(r, damping / 4, solver->job, error)) {
            return false;
        }
        complete = true;
        for (size_t b = 0; b < r.columns; b++) {
            complete &= !triangular_lacks(r, b);
        }
    }
    return complete || FAIL(error, "the columns' values are too extreme; use scale=standard");
}

/* Goes towards the optimum for the present signs. Returns the position of the weight that reached
 * zero on the way, or the support's size if none did. */
static size_t step_within_signs(const LassoSolver *solver, Matrix r)
{
    memcpy(solver->step, solver->excess, r.columns * sizeof *solver->step);
    triangular_solve(r, SOLVE_GRAM, solver->step);
    size_t blocking = r.columns;
    double length = 1;
    for (size_t a = 0; a < r.columns; a++) {
        const size_t j = solver->support[a];
        const double reach = -solver->weights[j] / solver->step[a];
        if (solver->lasso->penalties[j] > 0 && reach >= 0 && reach < length) {
            length = reach;
            blocking = a;
        }
    }
    for (size_t a = 0; a < r.columns; a++) {
        double *weight = &solver->weights[solver->support[a]];
        *weight = a == blocking ? 0 : *weight + length * solver->step[a];
    }
    vector_scale(1 - length, solver->excess, r.columns);
    return blocking;
}

static bool solve_support(const LassoSolver *solver, Error *error)
{
    size_t count = 0;
    for (size_t j = 0; j < solver->size; j++) {
        if (solver->weights[j] != 0) {
            solver->excess[count] =
                solver->correlations[j] - copysign(solver->lasso->penalties[j], solver->weights[j]);
            solver->support[count++] = j;
        }
    }
    Matrix r = matrix_of(mem_array(count * count, sizeof(double), error), count, count);
    bool ok = r.at && factor_support(solver, r, error);
    while (ok) {
        const size_t gone = step_within_signs(solver, r);
        if (gone == r.columns) {
            break;
        }
        triangular_delete_column(&r, gone);
        for (size_t a = gone; a < r.columns; a++) {
            solver->support[a] = solver->support[a + 1];
            solver->excess[a] = solver->excess[a + 1];
        }
        ok = job_check(solver->job, error);
    }
    free(r.at);
    return ok;
}

static bool descend(const LassoSolver *solver, bool *converged, Error *error)
{
    for (int round = 0; round < MOST_ROUNDS; round++) {
        const size_t count = refresh(solver);
        const size_t sweeps = 2 + count * count / (8 * solver->size + 1);
        double violation = worst_violation(solver);
        bool hopeful = true;
        for (size_t k = 0; violation > 1 && hopeful && k < sweeps; k++) {
            if (!job_check(solver->job, error)) {
                return false;
            }
            const double before = violation;
            const bool signs_held = sweep(solver);
            violation = worst_violation(solver);
            hopeful =
                !signs_held || log(violation) < log(before / violation) * (double)(sweeps - k);
        }
        *converged = violation <= 1;
        if (*converged) {
            break;
        }
        if (!solve_support(solver, error)) {
            return false;
        }
    }
    return true;
}

bool lasso_solve(const Lasso *lasso, double *weights, bool *converged, Job *job, Error *error)
{
    const size_t size = lasso->gram.columns;
    double *vectors = mem_small(5 * size + 1, sizeof *vectors);
    LassoSolver solver = {.lasso = lasso,
                          .size = size,
                          .correlations = vectors,
                          .roots = vectors + size,
                          .limits = vectors + 2 * size,
                          .support = mem_small(size + 1, sizeof(size_t)),
                          .excess = vectors + 3 * size,
                          .step = vectors + 4 * size,
                          .job = job};
    solver.weights = weights;
    for (size_t j = 0; j < size; j++) {
        solver.roots[j] = sqrt(matrix_column(lasso->gram, j)[j] + lasso->ridge);
    }
    const bool ok = descend(&solver, converged, error);
    free(solver.support);
    free(vectors);
    return ok;
}

size_t lasso_working_set(const double *violation, size_t size, size_t room, double *scratch,
                         size_t *chosen)
{
    size_t waiting = 0;
    for (size_t j = 0; j < size; j++) {
        scratch[waiting] = -violation[j];
        waiting += violation[j] > 0 && !isinf(violation[j]);
    }
    const double bar = waiting > room ? -select_kth(scratch, waiting, room - 1) : 0;
    size_t count = 0;
    for (size_t j = 0; j < size; j++) {
        if (violation[j] > 0 && violation[j] >= bar) {
            chosen[count++] = j;
        }
    }
    return count;
}
