/* As the weights w add up to 1, the squared error is w'Gw, where G is the Gram matrix of the
 * members' residuals. So is Newton's approximation to the log loss, if a member's residual is
 * p / q - 2, where it gives the row's class the probability p and the present blend gives it q. */
#include "pipeline/ensemble/blend.h"

#include "num/vector.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NEWTON_STEPS = 12, EXCHANGES = 2000 };

/* A full step could take all the probability from some row. */
static const double damping = 0.6;

/* Less is not worth the member's time and room. */
static const double least_weight = 0.01;

typedef struct {
    const Blend *blend;
    const double *row_weights;
    size_t count;                 /* of the members that have predictions */
    size_t members[MEMBER_LIMIT]; /* which they are */
    double *residuals;            /* [member][row] */
    double gram[MEMBER_LIMIT][MEMBER_LIMIT];
} Blender;

static void find_residuals(Blender *blender, const double *weights)
{
    const Blend *blend = blender->blend;
    const size_t classes = blend->class_count;
    for (size_t row = 0; row < blend->rows; row++) {
        const double response = blend->responses[row];
        const size_t cell = classes > 0 ? row * classes + (size_t)response : row;
        double blended = 0;
        for (size_t m = 0; m < blender->count; m++) {
            blended += weights[m] * (blend->predictions[blender->members[m]][cell] + DBL_EPSILON);
        }
        const double root = sqrt(blender->row_weights[row]);
        for (size_t m = 0; m < blender->count; m++) {
            const double own = blend->predictions[blender->members[m]][cell];
            blender->residuals[m * blend->rows + row] =
                root * (classes > 0 ? (own + DBL_EPSILON) / blended - 2 : own - response);
        }
    }
}

static void find_gram(Blender *blender)
{
    const size_t rows = blender->blend->rows;
    const double largest = vector_max_abs(blender->residuals, blender->count * rows);
    vector_scale(isnormal(largest) ? 1 / largest : 0, blender->residuals, blender->count * rows);
    for (size_t a = 0; a < blender->count; a++) {
        for (size_t b = 0; b <= a; b++) {
            blender->gram[a][b] = blender->gram[b][a] =
                vector_dot(blender->residuals + a * rows, blender->residuals + b * rows, rows);
        }
    }
}

/* Each exchange moves weight between the two members where that lowers w'Gw most. */
static void minimise(const Blender *blender, double *weights)
{
    const size_t count = blender->count;
    for (size_t exchange = 0; exchange < EXCHANGES; exchange++) {
        double slopes[MEMBER_LIMIT];
        for (size_t m = 0; m < count; m++) {
            slopes[m] = vector_dot(blender->gram[m], weights, count);
        }
        double best_fall = 1e-9 * vector_dot(slopes, weights, count);
        double amount = 0;
        size_t giver = 0;
        size_t taker = 0;
        for (size_t a = 0; a < count; a++) {
            for (size_t b = 0; b < count; b++) {
                const double slope = slopes[a] - slopes[b];
                const double curvature =
                    fmax(blender->gram[a][a] + blender->gram[b][b] - 2 * blender->gram[a][b], 0);
                const double moved = slope > 0 ? fmin(slope / curvature, weights[a]) : 0;
                const double fall = moved * (2 * slope - moved * curvature);
                if (fall > best_fall) {
                    best_fall = fall;
                    amount = moved;
                    giver = a;
                    taker = b;
                }
            }
        }
        if (amount == 0) {
            return;
        }
        weights[giver] -= amount;
        weights[taker] += amount;
    }
}

static void solve(Blender *blender, double *weights)
{
    const bool classes = blender->blend->class_count > 0;
    const double share = classes ? damping : 1;
    vector_fill(1 / (double)blender->count, weights, blender->count);
    for (size_t step = 0; step < (classes ? NEWTON_STEPS : 1); step++) {
        double next[MEMBER_LIMIT] = {};
        memcpy(next, weights, blender->count * sizeof *next);
        find_residuals(blender, weights);
        find_gram(blender);
        minimise(blender, next);
        vector_scale(1 - share, weights, blender->count);
        vector_axpy(share, next, weights, blender->count);
    }
}

bool blend_weights(const Blend *blend, const double *row_weights, double *weights, Error *error)
{
    Blender blender = {.blend = blend, .row_weights = row_weights};
    for (size_t m = 0; m < blend->member_count; m++) {
        blender.members[blender.count] = m;
        blender.count += blend->predictions[m] != nullptr;
    }
    blender.residuals = mem_array(blender.count * blend->rows, sizeof(double), error);
    if (!blender.residuals) {
        return false;
    }
    double found[MEMBER_LIMIT];
    solve(&blender, found);
    free(blender.residuals);
    vector_fill(0, weights, blend->member_count);
    for (size_t m = 0; m < blender.count; m++) {
        weights[blender.members[m]] = found[m] < least_weight ? 0 : found[m];
    }
    vector_scale(1 / vector_sum(weights, blend->member_count), weights, blend->member_count);
    return true;
}
