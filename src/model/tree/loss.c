#include "model/tree/loss.h"

#include "base/tasks.h"
#include "model/mean.h"
#include "model/tree/responses.h"
#include "num/vector.h"

#include <math.h>

enum { CHUNK = 1024 };

/* Numbers the classes that the design has, and starts each at the logarithm of its share. One
 * that only rows without repeats have counts as half a row. */
static void start_classes(Loss *loss, size_t class_count, const uint32_t *repeats)
{
    double rows[CLASS_LIMIT] = {0};
    uint32_t places[CLASS_LIMIT];
    for (size_t i = 0; i < loss->rows; i++) {
        double *own = &rows[(size_t)loss->responses[i]];
        *own = MAX(floor(*own) + repeats[i], 0.5);
    }
    for (uint32_t label = 0; label < class_count; label++) {
        places[label] = (uint32_t)loss->label_count;
        if (rows[label] > 0) {
            loss->starts[loss->label_count] = log(rows[label]);
            loss->labels[loss->label_count++] = label;
        }
    }
    for (size_t i = 0; i < loss->rows; i++) {
        loss->responses[i] = places[(size_t)loss->responses[i]];
    }
    if (loss->label_count > 2) {
        loss->sum_count = loss->label_count;
    } else {
        loss->starts[0] = loss->starts[loss->label_count - 1] - loss->starts[0];
    }
}

bool loss_start(Loss *loss, const Design *design, const uint32_t *repeats, Arena *lasting,
                Arena *arena, Error *error)
{
    const size_t class_count = design->data->class_count;
    *loss = (Loss){
        .rows = design->sample.size,
        .labels = ARENA_ARRAY(lasting, uint32_t, class_count),
        .sum_count = 1,
        .starts = ARENA_ARRAY(lasting, double, dataset_width(design->data)),
    };
    loss->responses = read_responses(design, &loss->unit, arena, error);
    if (!loss->responses || !arena_ok(lasting, error)) {
        return false;
    }
    if (class_count > 0) {
        start_classes(loss, class_count, repeats);
    } else {
        const Sample in_bag = {.counts = repeats, .size = loss->rows};
        loss->starts[0] = sample_mean(&in_bag, loss->responses);
    }
    const size_t cells = loss->sum_count * loss->rows;
    if (!mem_admit((double)cells * sizeof(double), "a score for each row and class", error)) {
        return false;
    }
    loss->scores = ARENA_ARRAY(arena, double, cells);
    loss->normalisers = loss->sum_count > 1 ? ARENA_ARRAY(arena, double, loss->rows) : NULL;
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t sum = 0; sum < loss->sum_count; sum++) {
        if (design->job && !job_check(design->job, error)) {
            return false;
        }
        vector_fill(loss->starts[sum], loss->scores + sum * loss->rows, loss->rows);
    }
    return true;
}

typedef struct {
    Loss *loss;
    Job *job;
} Refresh;

VECTORISED static bool normalise_chunk(void *context, size_t chunk, Error *error)
{
    const Refresh *refresh = context;
    const Loss *loss = refresh->loss;
    const size_t first = chunk * CHUNK;
    const size_t count = MIN(CHUNK, loss->rows - first);
    double greatest[CHUNK];
    double terms[CHUNK];
    double *totals = loss->normalisers + first;
    vector_fill(-INFINITY, greatest, count);
    vector_fill(0, totals, count);
    for (size_t sum = 0; sum < loss->sum_count; sum++) {
        const double *scores = loss->scores + sum * loss->rows + first;
        for (size_t i = 0; i < count; i++) {
            greatest[i] = MAX(greatest[i], scores[i]);
        }
    }
    for (size_t sum = 0; sum < loss->sum_count; sum++) {
        const double *scores = loss->scores + sum * loss->rows + first;
        for (size_t i = 0; i < count; i++) {
            terms[i] = scores[i] - greatest[i];
        }
        vector_exp(terms, terms, count);
        vector_axpy(1, terms, totals, count);
    }
    vector_log(totals, totals, count);
    vector_axpy(1, greatest, totals, count);
    return job_check(refresh->job, error);
}

bool loss_refresh(Loss *loss, Job *job, Error *error)
{
    const size_t chunks = divide_up(loss->rows, CHUNK);
    return !loss->normalisers ||
           tasks_run(job, chunks, normalise_chunk, &(Refresh){loss, job}, error);
}

VECTORISED void loss_derivatives(const Loss *loss, size_t sum, size_t first, size_t count,
                                 double *residuals, double *hessians)
{
    const double *scores = loss->scores + sum * loss->rows + first;
    const double *responses = loss->responses + first;
    if (loss->label_count == 0) {
        for (size_t i = 0; i < count; i++) {
            residuals[i] = responses[i] - scores[i];
        }
        return;
    }
    if (loss->normalisers) {
        for (size_t i = 0; i < count; i++) {
            residuals[i] = scores[i] - loss->normalisers[first + i];
        }
        vector_exp(residuals, residuals, count);
    } else {
        vector_sigmoid(scores, residuals, count);
    }
    const double label = loss->normalisers ? (double)sum : 1;
    for (size_t i = 0; i < count; i++) {
        const double probability = residuals[i];
        hessians[i] = MAX(probability * (1 - probability), 0);
        residuals[i] = (responses[i] == label ? 1 : 0) - probability;
    }
}

/* For two classes the loss is ln(1 + exp(-margin)). */
static void two_class_losses(const Loss *loss, size_t first, size_t count, double *losses)
{
    const double *scores = loss->scores + first;
    for (size_t i = 0; i < count; i++) {
        losses[i] = fabs(scores[i]);
    }
    vector_sigmoid(losses, losses, count);
    vector_log(losses, losses, count);
    for (size_t i = 0; i < count; i++) {
        const double margin = (2 * loss->responses[first + i] - 1) * scores[i];
        losses[i] = (fabs(margin) - margin) / 2 - losses[i];
    }
}

VECTORISED double loss_mean(const Loss *loss, const uint32_t *repeats)
{
    double total = 0;
    size_t rows = 0;
    for (size_t first = 0; first < loss->rows; first += CHUNK) {
        const size_t count = MIN(CHUNK, loss->rows - first);
        const double *responses = loss->responses + first;
        const double *scores = loss->scores + first;
        double losses[CHUNK];
        double weights[CHUNK];
        if (loss->label_count == 0) {
            for (size_t i = 0; i < count; i++) {
                losses[i] = (responses[i] - scores[i]) * (responses[i] - scores[i]);
            }
        } else if (loss->normalisers) {
            for (size_t i = 0; i < count; i++) {
                losses[i] =
                    loss->normalisers[first + i] - scores[(size_t)responses[i] * loss->rows + i];
            }
        } else {
            two_class_losses(loss, first, count, losses);
        }
        for (size_t i = 0; i < count; i++) {
            weights[i] = repeats[first + i];
            rows += repeats[first + i];
        }
        total += vector_dot(losses, weights, count);
    }
    return total / (double)rows;
}
