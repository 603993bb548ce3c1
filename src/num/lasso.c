/* Coordinate descent (Friedman, Hastie and Tibshirani, 2010) finds which weights are not zero, but
 * crawls where columns are correlated. So whenever it has cost as much as a factoring would,
 * Newton's method solves for those weights exactly. */
#include "num/lasso.h"

#include "num/sort.h"
#include "num/triangle.h"
#include "num/vector.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ROUNDS = 1000 };

typedef struct {
    const Lasso *lasso;
    size_t size;
    double *weights;
    double *pulls;  /* side - (G + ridge I) w */
    double *roots;  /* of the diagonal of G + ridge I */
    double *limits; /* how far each pull may stray from its optimality condition */
    size_t *support;
    double *excess, *step; /* [support] */
    Job *job;
} Descent;

static void move(const Descent *descent, size_t j, double change)
{
    vector_axpy(-change, matrix_column(descent->lasso->gram, j), descent->pulls, descent->size);
    descent->pulls[j] -= descent->lasso->ridge * change;
}

/* Works out the pulls afresh, and returns how many weights are not zero. */
static size_t refresh(const Descent *descent)
{
    const Lasso *lasso = descent->lasso;
    size_t count = 0;
    double terms = 0;
    memcpy(descent->pulls, lasso->side, descent->size * sizeof *descent->pulls);
    for (size_t j = 0; j < descent->size; j++) {
        if (descent->weights[j] != 0) {
            move(descent, j, descent->weights[j]);
            terms += fabs(descent->weights[j]) * descent->roots[j];
            count++;
        }
    }
    for (size_t j = 0; j < descent->size; j++) {
        const double wanted = lasso->tolerance * descent->roots[j];
        const double rounding = 1e-14 * terms * descent->roots[j];
        const double penalty = lasso->penalties[j];
        descent->limits[j] = (penalty > 0 ? MIN(wanted, 1e-4 * penalty) : wanted) + rounding;
    }
    return count;
}

static bool is_optimal(const Descent *descent)
{
    for (size_t j = 0; j < descent->size; j++) {
        const double penalty = descent->lasso->penalties[j];
        const double excess =
            descent->weights[j] == 0
                ? fabs(descent->pulls[j]) - penalty
                : fabs(descent->pulls[j] - copysign(penalty, descent->weights[j]));
        if (excess > descent->limits[j] && descent->roots[j] > 0) {
            return false;
        }
    }
    return true;
}

static void sweep(const Descent *descent)
{
    for (size_t j = 0; j < descent->size; j++) {
        const double curvature = descent->roots[j] * descent->roots[j];
        const double old = descent->weights[j];
        const double pull = descent->pulls[j] + curvature * old;
        const double surplus = fabs(pull) - descent->lasso->penalties[j];
        const bool enters = surplus > (old == 0 ? descent->limits[j] : 0) && curvature > 0;
        descent->weights[j] = enters ? copysign(surplus, pull) / curvature : 0;
        if (descent->weights[j] != old) {
            move(descent, j, descent->weights[j] - old);
        }
    }
}

/* A little damping keeps dependent columns in. The step along their dependence is then very long,
 * and ends where one of them reaches zero. */
static bool factor_support(const Descent *descent, Matrix r, Error *error)
{
    bool complete = false;
    for (int attempt = 0; !complete && attempt < 7; attempt++) {
        const double damping = 1e-14 * pow(100, attempt);
        for (size_t b = 0; b < r.columns; b++) {
            if (!job_check(descent->job, error)) {
                return false;
            }
            const size_t j = descent->support[b];
            for (size_t a = 0; a < b; a++) {
                matrix_column(r, b)[a] =
                    matrix_column(descent->lasso->gram, j)[descent->support[a]];
            }
            matrix_column(r, b)[b] = descent->roots[j] * descent->roots[j] * (1 + damping);
        }
        if (!triangle_factor(r, damping / 4, descent->job, error)) {
            return false;
        }
        complete = true;
        for (size_t b = 0; b < r.columns; b++) {
            complete &= !triangle_lacks(r, b);
        }
    }
    return complete || FAIL(error, "the columns' values are too extreme; use scale=standard");
}

/* Goes towards the optimum for the present signs. Returns the position of the weight that reached
 * zero on the way, or the support's size if none did. */
static size_t step_within_signs(const Descent *descent, Matrix r)
{
    memcpy(descent->step, descent->excess, r.columns * sizeof *descent->step);
    triangle_solve(r, SOLVE_GRAM, descent->step);
    size_t blocking = r.columns;
    double length = 1;
    for (size_t a = 0; a < r.columns; a++) {
        const size_t j = descent->support[a];
        const double reach = -descent->weights[j] / descent->step[a];
        if (descent->lasso->penalties[j] > 0 && reach >= 0 && reach < length) {
            length = reach;
            blocking = a;
        }
    }
    for (size_t a = 0; a < r.columns; a++) {
        double *weight = &descent->weights[descent->support[a]];
        *weight = a == blocking ? 0 : *weight + length * descent->step[a];
    }
    vector_scale(1 - length, descent->excess, r.columns);
    return blocking;
}

static bool solve_support(const Descent *descent, Error *error)
{
    size_t count = 0;
    for (size_t j = 0; j < descent->size; j++) {
        if (descent->weights[j] != 0) {
            descent->excess[count] =
                descent->pulls[j] - copysign(descent->lasso->penalties[j], descent->weights[j]);
            descent->support[count++] = j;
        }
    }
    Matrix r = matrix_of(mem_array(count * count, sizeof(double), error), count, count);
    bool ok = r.at && factor_support(descent, r, error);
    while (ok) {
        const size_t gone = step_within_signs(descent, r);
        if (gone == r.columns) {
            break;
        }
        triangle_remove(&r, gone);
        for (size_t a = gone; a < r.columns; a++) {
            descent->support[a] = descent->support[a + 1];
            descent->excess[a] = descent->excess[a + 1];
        }
        ok = job_check(descent->job, error);
    }
    free(r.at);
    return ok;
}

static bool descend(const Descent *descent, bool *converged, Error *error)
{
    for (int round = 0; round < MOST_ROUNDS; round++) {
        const size_t count = refresh(descent);
        const size_t sweeps = 2 + count * count / (8 * descent->size + 1);
        *converged = is_optimal(descent);
        for (size_t k = 0; !*converged && k < sweeps; k++) {
            if (!job_check(descent->job, error)) {
                return false;
            }
            sweep(descent);
            *converged = is_optimal(descent);
        }
        if (*converged) {
            break;
        }
        if (!solve_support(descent, error)) {
            return false;
        }
    }
    return true;
}

bool lasso_solve(const Lasso *lasso, double *weights, bool *converged, Job *job, Error *error)
{
    const size_t size = lasso->gram.columns;
    double *vectors = mem_small(5 * size + 1, sizeof *vectors);
    Descent descent = {.lasso = lasso,
                       .size = size,
                       .pulls = vectors,
                       .roots = vectors + size,
                       .limits = vectors + 2 * size,
                       .support = mem_small(size + 1, sizeof(size_t)),
                       .excess = vectors + 3 * size,
                       .step = vectors + 4 * size,
                       .job = job};
    descent.weights = weights;
    for (size_t j = 0; j < size; j++) {
        descent.roots[j] = sqrt(matrix_column(lasso->gram, j)[j] + lasso->ridge);
    }
    const bool ok = descend(&descent, converged, error);
    free(descent.support);
    free(vectors);
    return ok;
}

size_t lasso_choose(const double *urgency, size_t size, size_t room, double *scratch,
                    size_t *chosen)
{
    size_t waiting = 0;
    for (size_t j = 0; j < size; j++) {
        scratch[waiting] = -urgency[j];
        waiting += urgency[j] > 0 && !isinf(urgency[j]);
    }
    const double bar = waiting > room ? -select_kth(scratch, waiting, room - 1) : 0;
    size_t count = 0;
    for (size_t j = 0; j < size; j++) {
        if (urgency[j] > 0 && urgency[j] >= bar) {
            chosen[count++] = j;
        }
    }
    return count;
}
