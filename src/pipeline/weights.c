#include "pipeline/weights.h"

#include <math.h>

/* Sums of counts must fit in 32 bits, also in a bag that draws the heavy rows often. */
constexpr double MOST_COPIES = 1 << 28;

static bool are_counts(const double *weights, const Sample *sample)
{
    double total = 0;
    for (size_t i = 0; i < sample->size; i++) {
        const double weight = weights[sample_row(sample, i)];
        if (weight != floor(weight)) {
            return false;
        }
        total += weight * sample_count(sample, i);
    }
    return total <= MOST_COPIES;
}

bool weights_settle(Rows *rows, Arena *scratch, Error *error)
{
    const Dataset *data = rows->data;
    if (!data->fit_weights) {
        return true;
    }
    Sample *sample = &rows->sample;
    const bool whole = data->weights && are_counts(data->weights, sample);
    Dataset *view = arena_copy(scratch, data, 1, sizeof *view);
    uint32_t *counts = ARENA_ARRAY(scratch, uint32_t, whole ? sample->size : 0);
    if (!arena_ok(scratch, error)) {
        return false;
    }
    if (whole) {
        for (size_t i = 0; i < sample->size; i++) {
            counts[i] = sample_count(sample, i) * (uint32_t)data->weights[sample_row(sample, i)];
        }
        sample->counts = counts;
        view->fit_weights = data->exposure;
    }
    if (whole || data->exposure) {
        view->weights = nullptr;
    }
    if (data->exposure) {
        view->target = data->response;
        view->exposure = nullptr;
    }
    view->fit_scale = 1;
    view->fit_scale = (double)sample_total(sample) / fit_weight_total(view, sample);
    rows->data = view;
    return true;
}
