#include "model/tree/loss.h"

#include "base/tasks.h"
#include "model/tree/responses.h"
#include "num/vector.h"

#include <math.h>

enum { CHUNK = 1024 };

ALWAYS_INLINE double weight_of(const BoostLoss *loss, const uint32_t *repeats, size_t row)
{
    return repeats[row] * (loss->weights ? loss->weights[row] : 1);
}

/* Numbers the classes that the design has, and starts each at the logarithm of its share. One
 * that only rows without repeats have counts as half a row. */
static void start_classes(BoostLoss *loss, size_t class_count, const uint32_t *repeats)
{
    double rows[CLASS_LIMIT] = {0};
    uint32_t places[CLASS_LIMIT];
    bool present[CLASS_LIMIT] = {};
    for (size_t i = 0; i < loss->rows; i++) {
        rows[(size_t)loss->responses[i]] += weight_of(loss, repeats, i);
        present[(size_t)loss->responses[i]] = true;
    }
    for (uint32_t label = 0; label < class_count; label++) {
        places[label] = (uint32_t)loss->label_count;
        if (present[label]) {
            loss->starts[loss->label_count] = log(rows[label] > 0 ? rows[label] : 0.5);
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

/* About the first response, which keeps the digits of a target with a large offset. */
static double mean_response(const BoostLoss *loss, const uint32_t *repeats)
{
    double total = 0;
    double sum = 0;
    for (size_t i = 0; i < loss->rows; i++) {
        total += weight_of(loss, repeats, i);
        sum += weight_of(loss, repeats, i) * (loss->responses[i] - loss->responses[0]);
    }
    return loss->responses[0] + sum / total;
}

static bool start_numbers(BoostLoss *loss, const Design *design, const uint32_t *repeats,
                          Arena *arena, Error *error)
{
    if (loss->regression.kind == LOSS_SQUARED) {
        loss->starts[0] = mean_response(loss, repeats);
        return true;
    }
    loss->learning = ARENA_ARRAY(arena, double, loss->rows);
    if (loss->regression.kind == LOSS_HUBER) {
        loss->residuals = ARENA_ARRAY(arena, double, loss->rows);
    }
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t i = 0; i < loss->rows; i++) {
        loss->learning[i] = weight_of(loss, repeats, i);
    }
    if (loss_has_log_link(&loss->regression)) {
        const double mean = loss_standardise(&loss->regression, design, loss->responses).sd;
        loss->unit = mean > 0 ? mean : 1;
    }
    return loss_start(&loss->regression, loss->responses, loss->learning, loss->rows, loss->starts,
                      error);
}

bool boost_loss_start(BoostLoss *loss, const Spec *spec, const Design *design,
                      const uint32_t *repeats, Arena *lasting, Arena *arena, Error *error)
{
    const size_t class_count = design->data->class_count;
    *loss = (BoostLoss){
        .rows = design->sample.size,
        .labels = ARENA_ARRAY(lasting, uint32_t, class_count),
        .sum_count = 1,
        .regression = spec_loss(spec),
        .weights = sample_values(&design->sample, design->data->fit_weights, arena),
        .starts = ARENA_ARRAY(lasting, double, dataset_width(design->data)),
    };
    loss->responses = read_responses(design, &loss->unit, arena, error);
    if (!loss->responses || !arena_ok(lasting, error)) {
        return false;
    }
    if (loss->weights) {
        vector_scale(design->data->fit_scale, loss->weights, loss->rows);
    }
    if (class_count > 0) {
        start_classes(loss, class_count, repeats);
    } else if (!start_numbers(loss, design, repeats, arena, error)) {
        return false;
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
    BoostLoss *loss;
    Job *job;
} Refresh;

VECTORISED static bool normalise_chunk(void *context, size_t chunk, Error *error)
{
    const Refresh *refresh = context;
    const BoostLoss *loss = refresh->loss;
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

bool boost_loss_refresh(BoostLoss *loss, Job *job, Error *error)
{
    if (loss->residuals) {
        for (size_t i = 0; i < loss->rows; i++) {
            loss->residuals[i] = loss->responses[i] - loss->scores[i];
        }
        loss_fit_width(&loss->regression, loss->residuals, loss->learning, loss->rows);
    }
    const size_t chunks = divide_up(loss->rows, CHUNK);
    return !loss->normalisers ||
           tasks_run(job, chunks, normalise_chunk, &(Refresh){loss, job}, error);
}

ALWAYS_INLINE void derive_numbers(const BoostLoss *loss, size_t first, size_t count,
                                  double *residuals, double *hessians)
{
    const double *scores = loss->scores + first;
    const double *responses = loss->responses + first;
    const bool curved = loss_has_log_link(&loss->regression);
    if (loss->regression.kind == LOSS_SQUARED) {
        for (size_t i = 0; i < count; i++) {
            residuals[i] = responses[i] - scores[i];
        }
    }
    for (size_t at = 0; loss->regression.kind != LOSS_SQUARED && at < count; at += CHUNK) {
        const size_t size = MIN(CHUNK, count - at);
        double unused[CHUNK];
        loss_evaluate(&loss->regression, responses + at, scores + at, nullptr, size, residuals + at,
                      curved ? hessians + at : unused);
        vector_scale(-1, residuals + at, size);
    }
    if (hessians && !curved) {
        vector_fill(1, hessians, count);
    }
}

ALWAYS_INLINE void derive_classes(const BoostLoss *loss, size_t sum, size_t first, size_t count,
                                  double *residuals, double *hessians)
{
    const double *scores = loss->scores + sum * loss->rows + first;
    const double *responses = loss->responses + first;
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

VECTORISED void boost_loss_derivatives(const BoostLoss *loss, size_t sum, size_t first,
                                       size_t count, double *residuals, double *hessians)
{
    if (loss->label_count > 0) {
        derive_classes(loss, sum, first, count, residuals, hessians);
    } else {
        derive_numbers(loss, first, count, residuals, hessians);
    }
    if (loss->weights) {
        vector_multiply(residuals, loss->weights + first, residuals, count);
        vector_multiply(hessians, loss->weights + first, hessians, count);
    }
}

/* For two classes the loss is ln(1 + exp(-margin)). */
static void two_class_losses(const BoostLoss *loss, size_t first, size_t count, double *losses)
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

VECTORISED double boost_loss_mean(const BoostLoss *loss, const uint32_t *repeats)
{
    const Loss watched = loss_watched(&loss->regression);
    double total = 0;
    double rows = 0;
    for (size_t first = 0; first < loss->rows; first += CHUNK) {
        const size_t count = MIN(CHUNK, loss->rows - first);
        const double *responses = loss->responses + first;
        const double *scores = loss->scores + first;
        double losses[CHUNK];
        double weights[CHUNK];
        for (size_t i = 0; i < count; i++) {
            weights[i] = weight_of(loss, repeats, first + i);
        }
        rows += vector_sum(weights, count);
        if (loss->label_count == 0 && watched.kind != LOSS_SQUARED) {
            double unused[CHUNK];
            total += loss_evaluate(&watched, responses, scores, weights, count, losses, unused) -
                     loss_floor(&watched, responses, weights, count);
            continue;
        }
        if (loss->label_count == 0) {
            for (size_t i = 0; i < count; i++) {
                losses[i] = (responses[i] - scores[i]) * (responses[i] - scores[i]) / 2;
            }
        } else if (loss->normalisers) {
            for (size_t i = 0; i < count; i++) {
                losses[i] =
                    loss->normalisers[first + i] - scores[(size_t)responses[i] * loss->rows + i];
            }
        } else {
            two_class_losses(loss, first, count, losses);
        }
        total += vector_dot(losses, weights, count);
    }
    return total / rows;
}

double boost_loss_reported(const BoostLoss *loss, double mean)
{
    return loss->label_count > 0 ? mean : loss_reported(&loss->regression, mean, loss->unit);
}

const char *boost_loss_name(const BoostLoss *loss)
{
    return loss->label_count > 0 ? "logloss" : loss_reported_name(&loss->regression);
}
