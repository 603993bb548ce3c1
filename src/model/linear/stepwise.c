#include "model/linear/stepwise.h"

#include "num/vector.h"

#include <math.h>
#include <string.h>

#define NONE SIZE_MAX

enum { MOST_SWAPS = 32 };

static const double DEPENDENT = 1e-8;

/* A smaller gain, as a share of the response's squares, is a tie. */
static const double MARGIN = 1e-11;

bool stepwise_start(LeastSquares *squares, size_t most, Stepwise *stepwise, Error *error)
{
    const size_t size = squares->columns + 1;
    Arena *arena = &squares->arena;
    *stepwise = (Stepwise){.squares = squares,
                           .chosen = ARENA_ARRAY(arena, size_t, most),
                           .fits = matrix_zeroed(arena, size, most),
                           .inverse = matrix_zeroed(arena, most, most),
                           .rests = ARENA_ARRAY(arena, double, size),
                           .cross = arena_copy(arena, squares->cross, size, sizeof(double)),
                           .floors = ARENA_ARRAY(arena, double, size),
                           .scratch = ARENA_ARRAY(arena, double, 2 * size)};
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t j = 0; j < size; j++) {
        stepwise->rests[j] = squares->lengths[j] * squares->lengths[j];
        stepwise->floors[j] = DEPENDENT * stepwise->rests[j];
    }
    return true;
}

/* Adds factor * part part' to the Gram matrix of what the fits leave. */
static void change_rests(const Stepwise *stepwise, double factor, const double *part)
{
    const size_t size = stepwise->fits.rows;
    for (size_t j = 0; j < size; j++) {
        stepwise->rests[j] += factor * part[j] * part[j];
    }
    vector_axpy(factor * part[size - 1], part, stepwise->cross, size);
}

static bool add(Stepwise *stepwise, size_t column, Error *error)
{
    const size_t size = stepwise->fits.rows;
    const size_t count = stepwise->count;
    double *fit = matrix_column(stepwise->fits, count);
    double *products = stepwise->scratch;
    double *shares = products + size;
    if (!squares_products(stepwise->squares, column, products, error)) {
        return false;
    }
    memcpy(fit, products, size * sizeof *fit);
    for (size_t a = 0; a < count; a++) {
        vector_axpy(-products[stepwise->chosen[a]], matrix_column(stepwise->fits, a), fit, size);
        shares[a] = matrix_column(stepwise->fits, a)[column];
        matrix_column(stepwise->inverse, a)[count] = 0;
    }
    const double rest = MAX(fit[column], stepwise->floors[column]);
    vector_scale(1 / rest, fit, size);
    change_rests(stepwise, -rest, fit);
    shares[count] = -1;
    vector_fill(0, matrix_column(stepwise->inverse, count), count + 1);
    for (size_t a = 0; a <= count; a++) {
        vector_axpy(shares[a] / rest, shares, matrix_column(stepwise->inverse, a), count + 1);
        if (a < count) {
            vector_axpy(-shares[a], fit, matrix_column(stepwise->fits, a), size);
        }
    }
    stepwise->floors[column] = INFINITY;
    stepwise->chosen[stepwise->count++] = column;
    return true;
}

/* The last of the chosen takes its place. */
static void drop(Stepwise *stepwise, size_t place)
{
    const size_t size = stepwise->fits.rows;
    const size_t count = stepwise->count--;
    const size_t column = stepwise->chosen[place];
    double *fit = matrix_column(stepwise->fits, place);
    double *ties = matrix_column(stepwise->inverse, place);
    const double rest = 1 / ties[place];
    change_rests(stepwise, rest, fit);
    for (size_t a = 0; a < count; a++) {
        if (a != place) {
            double *other = matrix_column(stepwise->inverse, a);
            vector_axpy(-ties[a] * rest, fit, matrix_column(stepwise->fits, a), size);
            vector_axpy(-ties[a] * rest, ties, other, count);
            other[place] = other[count - 1];
        }
    }
    memmove(fit, matrix_column(stepwise->fits, count - 1), size * sizeof *fit);
    memmove(ties, matrix_column(stepwise->inverse, count - 1), count * sizeof *ties);
    stepwise->chosen[place] = stepwise->chosen[count - 1];
    stepwise->floors[column] = DEPENDENT * pow(stepwise->squares->lengths[column], 2);
}

typedef struct {
    size_t place, column;
    double gain;
} Move;

/* Improves on `best` with the column that would gain most, were chosen[place] dropped first. */
VECTORISED static void consider(const Stepwise *stepwise, size_t place, Move *best)
{
    const size_t last = stepwise->fits.rows - 1;
    const double margin = MARGIN * stepwise->squares->cross[last];
    const double *fit = matrix_column(stepwise->fits, place == NONE ? 0 : place);
    const double rest = place == NONE ? 0 : 1 / matrix_column(stepwise->inverse, place)[place];
    const double pull = rest * fit[last];
    double *gains = stepwise->scratch;
#pragma omp simd
    for (size_t j = 0; j < last; j++) {
        const double own = stepwise->rests[j] + rest * fit[j] * fit[j];
        const double cross = stepwise->cross[j] + pull * fit[j];
        const double gain = cross * cross / own;
        gains[j] = own > stepwise->floors[j] ? gain : 0;
    }
    const double loss = pull * fit[last];
    if (vector_max_abs(gains, last) - loss <= best->gain + margin) {
        return;
    }
    for (size_t j = 0; j < last; j++) {
        if (gains[j] - loss > best->gain + margin) {
            *best = (Move){place, j, gains[j] - loss};
        }
    }
}

bool stepwise_grow(Stepwise *stepwise, Error *error)
{
    Move move = {NONE, NONE, 0};
    consider(stepwise, NONE, &move);
    for (int swaps = 0; move.column != NONE && swaps <= MOST_SWAPS; swaps++) {
        if (move.place != NONE) {
            drop(stepwise, move.place);
        }
        if (!add(stepwise, move.column, error)) {
            return false;
        }
        move = (Move){NONE, NONE, 0};
        for (size_t place = 0; place < stepwise->count; place++) {
            consider(stepwise, place, &move);
        }
        if (!job_check(stepwise->squares->job, error)) {
            return false;
        }
    }
    return true;
}

double stepwise_error(const Stepwise *stepwise)
{
    const size_t last = stepwise->squares->columns;
    return stepwise->rests[last] / stepwise->squares->cross[last];
}
