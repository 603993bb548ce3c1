#include "pipeline/steps/type.h"

ResponseScale step_read_target(const StepInput *input, size_t score, double *out)
{
    Dataset own = *input->data;
    if (own.task == TASK_CLASSIFICATION) {
        for (size_t row = 0; row < own.rows; row++) {
            out[row] = (size_t)own.target[row] == step_score_class(&own, score);
        }
        own.response = out;
    }
    return design_standardise_response(&(Design){.data = &own, .sample = input->sample}, out);
}
