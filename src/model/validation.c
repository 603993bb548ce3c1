#include "model/validation.h"

#include "num/deviance.h"
#include "num/vector.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { CHUNK = 512 };

bool validation_start(Validation *validation, const Dataset *data, const Design *design,
                      const Loss *loss, Arena *arena, Error *error)
{
    const size_t rows = design->sample.size;
    const double *responses = validation->responses =
        sample_values(&validation->rows, data->response, arena);
    validation->weights = sample_values(&validation->rows, data->fit_weights, arena);
    validation->loss = loss_watched(loss);
    if (!arena_ok(arena, error)) {
        return false;
    }
    const double largest = vector_max_abs(responses, rows);
    validation->design = *design;
    validation->unit = isnormal(largest) ? largest : 1;
    validation->least[0] = validation->least[1] = NAN;
    return true;
}

static void row_losses(const Validation *validation, const double *predictions, size_t first,
                       size_t count, double *losses)
{
    const size_t classes = validation->design.data->class_count;
    const double *responses = validation->responses + first;
    const Loss *loss = &validation->loss;
    if (loss_has_log_link(loss)) {
        unit_deviances(loss->power, responses, predictions + first, count, losses);
        return;
    }
    if (classes == 0) {
        for (size_t i = 0; i < count; i++) {
            const double miss = (predictions[first + i] - responses[i]) / validation->unit;
            losses[i] = loss->quantile > 0 ? miss * ((miss > 0) - loss->quantile) : miss * miss;
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        losses[i] = fmax(predictions[(first + i) * classes + (size_t)responses[i]], DBL_EPSILON);
    }
    vector_log(losses, losses, count);
    vector_scale(-1, losses, count);
}

double validation_judge(Validation *validation, const double *predictions)
{
    const size_t rows = validation->rows.size;
    const size_t width = dataset_width(validation->design.data);
    double sums[2] = {};
    for (size_t first = 0; first < rows; first += CHUNK) {
        const size_t count = MIN(CHUNK, rows - first);
        double losses[CHUNK];
        row_losses(validation, predictions, first, count, losses);
        for (size_t i = 0; i < count; i++) {
            sums[validation->halves[first + i]] +=
                losses[i] * sample_count(&validation->rows, first + i) *
                (validation->weights ? validation->weights[first + i] : 1);
        }
    }
    /* A half with no rows has no say, so the other keeps the latest step. */
    bool lower[2];
    for (size_t half = 0; half < 2; half++) {
        lower[half] = !(sums[half] > validation->least[half]);
        validation->least[half] = fmin(validation->least[half], sums[half]);
    }
    for (size_t i = 0; (lower[0] || lower[1]) && i < rows; i++) {
        if (lower[!validation->halves[i]]) {
            memcpy(validation->predictions + i * width, predictions + i * width,
                   width * sizeof *predictions);
        }
    }
    return sums[0] + sums[1];
}
