#include "model/tree/responses.h"

#include "model/tree/tally.h"
#include "num/vector.h"

double *read_responses(const Design *design, double *unit, Arena *arena, Error *error)
{
    const size_t rows = design->sample.size;
    double *responses = ARENA_ARRAY(arena, double, rows);
    if (!arena_ok(arena, error)) {
        return NULL;
    }
    design_read_response(design, 0, rows, responses);
    *unit = 1;
    if (design->data->task == TASK_REGRESSION) {
        const double scale = scale_to_bits(vector_max_abs(responses, rows), 0);
        vector_scale(scale, responses, rows);
        *unit = 1 / scale;
    }
    return responses;
}
