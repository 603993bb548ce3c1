/* Coordinate descent (Friedman, Hastie and Tibshirani, 2010) finds which weights are not zero, but
 * crawls where columns are correlated. So once it is set to cost more than a factoring would,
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
} Solving;

static void move(const Solving *solving, size_t j, double change)
{
    vector_axpy(-change, matrix_column(solving->lasso->gram, j), solving->pulls, solving->size);
    solving->pulls[j] -= solving->lasso->ridge * change;
}

/* Works out the pulls afresh, and returns how many weights are not zero. */
static size_t refresh(const Solving *solving)
{
    const Lasso *lasso = solving->lasso;
    size_t count = 0;
    double terms = 0;
    memcpy(solving->pulls, lasso->side, solving->size * sizeof *solving->pulls);
    for (size_t j = 0; j < solving->size; j++) {
        if (solving->weights[j] != 0) {
            move(solving, j, solving->weights[j]);
            terms += fabs(solving->weights[j]) * solving->roots[j];
            count++;
        }
    }
    for (size_t j = 0; j < solving->size; j++) {
        const double wanted = lasso->tolerance * solving->roots[j];
        const double rounding = 1e-14 * terms * solving->roots[j];
        const double penalty = lasso->penalties[j];
        solving->limits[j] = (penalty > 0 ? MIN(wanted, 1e-4 * penalty) : wanted) + rounding;
    }
    return count;
}

/* The worst breach of an optimality condition, as a multiple of its limit; 1 if there is none. */
static double worst_breach(const Solving *solving)
{
    double worst = 1;
    for (size_t j = 0; j < solving->size; j++) {
        const double penalty = solving->lasso->penalties[j];
        const double excess =
            solving->weights[j] == 0
                ? fabs(solving->pulls[j]) - penalty
                : fabs(solving->pulls[j] - copysign(penalty, solving->weights[j]));
        if (excess > worst * solving->limits[j] && solving->roots[j] > 0) {
            worst = excess / solving->limits[j];
        }
    }
    return worst;
}

/* Returns whether every weight kept its sign, or stayed zero. */
static bool sweep(const Solving *solving)
{
    bool signs_held = true;
    for (size_t j = 0; j < solving->size; j++) {
        const double curvature = solving->roots[j] * solving->roots[j];
        const double old = solving->weights[j];
        const double pull = solving->pulls[j] + curvature * old;
        const double surplus = fabs(pull) - solving->lasso->penalties[j];
        const bool enters = surplus > (old == 0 ? solving->limits[j] : 0) && curvature > 0;
        solving->weights[j] = enters ? copysign(surplus, pull) / curvature : 0;
        if (solving->weights[j] != old) {
            move(solving, j, solving->weights[j] - old);
            signs_held &= solving->weights[j] * old > 0;
        }
    }
    return signs_held;
}

/* A little damping keeps dependent columns in. The step along their dependence is then very long,
 * and ends where one of them reaches zero. */
static bool factor_support(const Solving *solving, Matrix r, Error *error)
{
    bool complete = false;
    for (int attempt = 0; !complete && attempt < 7; attempt++) {
        const double damping = 1e-14 * pow(100, attempt);
        for (size_t b = 0; b < r.columns; b++) {
            if (!job_check(solving->job, error)) {
                return false;
            }
            const size_t j = solving->support[b];
            for (size_t a = 0; a < b; a++) {
                matrix_column(r, b)[a] =
                    matrix_column(solving->lasso->gram, j)[solving->support[a]];
            }
            matrix_column(r, b)[b] = solving->roots[j] * solving->roots[j] * (1 + damping);
        }
        if (!triangle_factor(r, damping / 4, solving->job, error)) {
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
static size_t step_within_signs(const Solving *solving, Matrix r)
{
    memcpy(solving->step, solving->excess, r.columns * sizeof *solving->step);
    triangle_solve(r, SOLVE_GRAM, solving->step);
    size_t blocking = r.columns;
    double length = 1;
    for (size_t a = 0; a < r.columns; a++) {
        const size_t j = solving->support[a];
        const double reach = -solving->weights[j] / solving->step[a];
        if (solving->lasso->penalties[j] > 0 && reach >= 0 && reach < length) {
            length = reach;
            blocking = a;
        }
    }
    for (size_t a = 0; a < r.columns; a++) {
        double *weight = &solving->weights[solving->support[a]];
        *weight = a == blocking ? 0 : *weight + length * solving->step[a];
    }
    vector_scale(1 - length, solving->excess, r.columns);
    return blocking;
}

static bool solve_support(const Solving *solving, Error *error)
{
    size_t count = 0;
    for (size_t j = 0; j < solving->size; j++) {
        if (solving->weights[j] != 0) {
            solving->excess[count] =
                solving->pulls[j] - copysign(solving->lasso->penalties[j], solving->weights[j]);
            solving->support[count++] = j;
        }
    }
    Matrix r = matrix_of(mem_array(count * count, sizeof(double), error), count, count);
    bool ok = r.at && factor_support(solving, r, error);
    while (ok) {
        const size_t gone = step_within_signs(solving, r);
        if (gone == r.columns) {
            break;
        }
        triangle_remove(&r, gone);
        for (size_t a = gone; a < r.columns; a++) {
            solving->support[a] = solving->support[a + 1];
            solving->excess[a] = solving->excess[a + 1];
        }
        ok = job_check(solving->job, error);
    }
    free(r.at);
    return ok;
}

static bool descend(const Solving *solving, bool *converged, Error *error)
{
    for (int round = 0; round < MOST_ROUNDS; round++) {
        const size_t count = refresh(solving);
        const size_t sweeps = 2 + count * count / (8 * solving->size + 1);
        double breach = worst_breach(solving);
        bool hopeful = true;
        for (size_t k = 0; breach > 1 && hopeful && k < sweeps; k++) {
            if (!job_check(solving->job, error)) {
                return false;
            }
            const double before = breach;
            const bool signs_held = sweep(solving);
            breach = worst_breach(solving);
            hopeful = !signs_held || log(breach) < log(before / breach) * (double)(sweeps - k);
        }
        *converged = breach <= 1;
        if (*converged) {
            break;
        }
        if (!solve_support(solving, error)) {
            return false;
        }
    }
    return true;
}

bool lasso_solve(const Lasso *lasso, double *weights, bool *converged, Job *job, Error *error)
{
    const size_t size = lasso->gram.columns;
    double *vectors = mem_small(5 * size + 1, sizeof *vectors);
    Solving solving = {.lasso = lasso,
                       .size = size,
                       .pulls = vectors,
                       .roots = vectors + size,
                       .limits = vectors + 2 * size,
                       .support = mem_small(size + 1, sizeof(size_t)),
                       .excess = vectors + 3 * size,
                       .step = vectors + 4 * size,
                       .job = job};
    solving.weights = weights;
    for (size_t j = 0; j < size; j++) {
        solving.roots[j] = sqrt(matrix_column(lasso->gram, j)[j] + lasso->ridge);
    }
    const bool ok = descend(&solving, converged, error);
    free(solving.support);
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
