#include "pipeline/outputs/sigmoid.h"

#include "num/sort.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_STEPS = 50 };

bool class_scores_read(const StageInput *input, size_t class, Arena *arena, ClassScores *rows,
                       Error *error)
{
    const Dataset *data = input->rows.data;
    const size_t count = data->rows;
    *rows = (ClassScores){.count = count,
                          .scores = ARENA_ARRAY(arena, double, count),
                          .weights = ARENA_ARRAY(arena, double, count),
                          .labels = ARENA_ARRAY(arena, double, count)};
    uint32_t *order = ARENA_ARRAY(arena, uint32_t, count);
    if (!arena_ok(arena, error)) {
        return false;
    }
    const double *scores = input->rows.scores + class;
    for (size_t row = 0; row < count; row++) {
        rows->scores[row] = scores[row * data->class_count];
    }
    if (!sort_order(rows->scores, count, order, error)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        rows->scores[i] = scores[order[i] * data->class_count];
        rows->weights[i] = stage_weight(input, order[i]);
        rows->labels[i] = (size_t)data->target[order[i]] == class;
        rows->total += rows->weights[i];
        rows->members += rows->weights[i] * rows->labels[i];
    }
    return true;
}

static double soften(double score, double softening)
{
    return softening > 0 ? log((fmax(score, 0) + softening) / (fmax(1 - score, 0) + softening))
                         : score;
}

double sigmoid_at(const Sigmoid *sigmoid, double score)
{
    return 1 / (1 + exp(-sigmoid->intercept - sigmoid->slope * soften(score, sigmoid->softening)));
}

/* The log loss, with its gradient and Hessian by slope and intercept. */
typedef struct {
    double loss, by_slope, by_intercept, slopes, mixed, intercepts;
} Objective;

/* Platt's targets stop a little short of 0 and 1, so that separable rows have a finite fit. */
static Objective evaluate(const ClassScores *rows, const double *inputs, const Sigmoid *at)
{
    const double unit = rows->total / (double)rows->count;
    const double low = unit / (rows->total - rows->members + 2 * unit),
                 high = 1 - unit / (rows->members + 2 * unit);
    Objective sums = {0};
    for (size_t i = 0; i < rows->count; i++) {
        const double x = inputs[i], margin = at->intercept + at->slope * x,
                     weight = rows->weights[i];
        const double target = rows->labels[i] > 0 ? high : low;
        const double tail = exp(-fabs(margin)), p = (margin > 0 ? 1 : tail) / (1 + tail);
        sums.loss += weight * (log1p(tail) + fmax(margin, 0) - target * margin);
        sums.by_slope += weight * (p - target) * x;
        sums.by_intercept += weight * (p - target);
        sums.slopes += weight * p * (1 - p) * x * x;
        sums.mixed += weight * p * (1 - p) * x;
        sums.intercepts += weight * p * (1 - p);
    }
    return sums;
}

/* Newton's method, halving a step that does not help. The slope stays at 0 or above, since
 * out-of-fold scores that point the wrong way are noise. Returns the loss. */
static double solve(const ClassScores *rows, const double *inputs, Sigmoid *at)
{
    const double unit = rows->total / (double)rows->count;
    at->intercept = log((rows->members + unit) / (rows->total - rows->members + unit));
    Objective now = evaluate(rows, inputs, at);
    double reach = 1;
    for (int step = 0; step < MOST_STEPS && reach > 1e-3; step++) {
        const double determinant = now.slopes * now.intercepts - now.mixed * now.mixed;
        if (!(determinant > 1e-12 * now.slopes * now.intercepts)) {
            break;
        }
        Sigmoid next = *at;
        next.slope -=
            reach * (now.intercepts * now.by_slope - now.mixed * now.by_intercept) / determinant;
        next.intercept -=
            reach * (now.slopes * now.by_intercept - now.mixed * now.by_slope) / determinant;
        const Objective tried =
            next.slope >= 0 ? evaluate(rows, inputs, &next) : (Objective){.loss = INFINITY};
        const bool settled = fabs(now.loss - tried.loss) < 1e-10 * now.loss;
        reach = tried.loss < now.loss ? 1 : reach / 2;
        if (tried.loss < now.loss) {
            *at = next;
            now = tried;
        }
        if (settled) {
            break;
        }
    }
    return now.loss;
}

bool sigmoid_fit(const ClassScores *rows, bool probabilities, Sigmoid *sigmoid, Job *job,
                 Error *error)
{
    static const double softenings[] = {1e-6, 1e-3, 1e-2, 0.1, 1};
    double *inputs = mem_array(rows->count, sizeof *inputs, error);
    double least = INFINITY;
    bool ok = inputs != nullptr;
    for (size_t s = 0; ok && s < (probabilities ? COUNT_OF(softenings) : 1); s++) {
        Sigmoid tried = {.softening = probabilities ? softenings[s] : 0};
        for (size_t i = 0; i < rows->count; i++) {
            inputs[i] = soften(rows->scores[i], tried.softening);
        }
        const double loss = solve(rows, inputs, &tried);
        if (s == 0 || loss < least * (1 - 1e-9)) {
            least = loss;
            *sigmoid = tried;
        }
        ok = job_check(job, error);
    }
    free(inputs);
    return ok;
}
