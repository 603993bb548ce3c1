#include "model/loo/refit.h"

#include "base/tasks.h"

#include <stdlib.h>

typedef struct {
    const FitInput *input;
    const Output *output;
    Row *rows;
} Refits;

bool refit_mark_extremes(const FitInput *input, bool *hard, Error *error)
{
    if (!spec_is(input->specs[0], "scale", "minmax")) {
        return true;
    }
    const Design *design = &input->design;
    const size_t rows = design->sample.size;
    double *values = mem_array(rows, sizeof *values, error);
    bool ok = values != NULL;
    for (size_t j = 0; ok && j < design->columns; j++) {
        design_read_column(design, j, 0, rows, values);
        size_t least = 0;
        size_t most = 0;
        for (size_t i = 1; i < rows; i++) {
            least = values[i] < values[least] ? i : least;
            most = values[i] > values[most] ? i : most;
        }
        hard[least] = hard[most] = true;
        ok = job_check(input->job, error);
    }
    free(values);
    return ok;
}

size_t refit_count(const FitInput *input, const bool *hard)
{
    size_t count = 0;
    for (size_t i = 0; i < input->design.sample.size; i++) {
        count += hard[i];
    }
    return count;
}

static bool refit_without(void *context, size_t index, Error *error)
{
    const Refits *refits = context;
    return refits->input->refit_without(refits->input, refits->rows[index], refits->output,
                                        &JOB_PART(refits->input->job, 0), error);
}

bool refit_predict(const FitInput *input, const bool *hard, const Output *output, Error *error)
{
    Refits refits = {input, output, mem_array(refit_count(input, hard) + 1, sizeof(Row), error)};
    size_t count = 0;
    for (size_t i = 0; refits.rows && i < input->design.sample.size; i++) {
        refits.rows[count] = (Row)i;
        count += hard[i];
    }
    const bool ok = refits.rows && tasks_run(input->job, count, refit_without, &refits, error);
    free(refits.rows);
    return ok;
}
