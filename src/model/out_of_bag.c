#include "model/out_of_bag.h"

#include "num/vector.h"

#include <math.h>

bool out_of_bag_start(OutOfBag *average, const Design *design, size_t members, Fitted *fitted,
                      Error *error)
{
    const size_t rows = design->sample.size;
    const size_t cells = rows * dataset_width(design->data);
    Arena *arena = &fitted->arena;
    *average = (OutOfBag){design, fitted, ARENA_ZEROED(arena, uint32_t, rows), 0};
    fitted->out_of_bag = ARENA_ARRAY(arena, double, cells);
    fitted->trace = (Trace){
        .step_name = "n_estimators",
        .loss_name = design->data->task != TASK_REGRESSION ? "error rate"
                     : design->data->transform             ? "mse of the log"
                                                           : "mse",
        .steps = ARENA_ARRAY(arena, double, members),
        .held_out = ARENA_ARRAY(arena, double, members),
    };
    if (!arena_ok(arena, error)) {
        return false;
    }
    vector_fill(NAN, fitted->out_of_bag, cells);
    return true;
}

static double row_loss(const Dataset *data, size_t row, const double *prediction)
{
    if (data->task == TASK_REGRESSION) {
        const double miss = *prediction - data->response[row];
        return miss * miss;
    }
    return predicted_class(prediction, data->class_count) != (size_t)data->target[row];
}

void out_of_bag_add(OutOfBag *average, const uint32_t *counts, const double *predictions)
{
    const Design *design = average->design;
    const size_t width = dataset_width(design->data);
    double loss = 0;
    double weight = 0;
    for (size_t i = 0; i < design->sample.size; i++) {
        double *mean = average->fitted->out_of_bag + i * width;
        if (counts[i] == 0) {
            const uint32_t votes = ++average->votes[i];
            for (size_t k = 0; k < width; k++) {
                const double value = *predictions++;
                mean[k] = votes == 1 ? value : mean[k] + (value - mean[k]) / votes;
            }
        }
        if (average->votes[i] > 0) {
            const double count = design_weight(design, i);
            loss += count * row_loss(design->data, sample_row(&design->sample, i), mean);
            weight += count;
        }
    }
    Trace *trace = &average->fitted->trace;
    trace->steps[average->members] = (double)average->members + 1;
    trace->held_out[average->members] = weight > 0 ? loss / weight : NAN;
    trace->count = ++average->members;
}
