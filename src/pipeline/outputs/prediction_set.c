/* Conformal sets of classes (Sadinle, Lei and Wasserman, 2019): the likeliest class, and all that
 * score enough for the right one to be among them as often as `interval` asks. */
#include "pipeline/cross_fit.h"
#include "pipeline/outputs/conformal.h"
#include "pipeline/outputs/outputs.h"

#include <math.h>
#include <stdlib.h>

static bool acts(const Spec *spec, const Dataset *data)
{
    return data->class_count > 0 && outputs_give_intervals(spec);
}

/* The state is the least score in a set. */
static bool learn(const StageInput *input, void *state, Arena *, Error *error)
{
    const Dataset *data = input->rows.data;
    double *needed = mem_array(data->rows, sizeof *needed, error);
    for (size_t row = 0; needed && row < data->rows; row++) {
        const double *scores = input->rows.scores + row * data->class_count;
        const size_t actual = (size_t)data->target[row];
        needed[row] =
            actual == predicted_class(scores, data->class_count) ? INFINITY : scores[actual];
    }
    double highest = 0;
    const bool ok =
        needed && conformal_quantile(input, needed, -1, 1 - spec_number(input->spec, "interval"),
                                     &highest, error);
    *(double *)state = -highest;
    free(needed);
    return ok;
}

static void decide(const void *state, const Spec *, const Dataset *, Decision *decision)
{
    decision->has_sets = state != nullptr;
    decision->least_in_set = state ? *(const double *)state : 0;
}

static void archive(void *state, const Dataset *, Archive *bytes, Arena *)
{
    archive_double(bytes, state);
}

static void describe(const void *state, const Spec *spec, const Dataset *, Report *report)
{
    if (!state) {
        return;
    }
    const double least = *(const double *)state, percent = 100 * spec_number(spec, "interval");
    if (isinf(least)) {
        report_line(report,
                    "Its likeliest class is right %g%% of the time or more, so a set has no other.",
                    percent);
    } else {
        report_line(report, "A %g%% set has the likeliest class, and any that scores %s or more.",
                    percent, number_rounded(least, 3).chars);
    }
}

const StageType prediction_set_stage = {
    .example = "interval=0.8",
    .state_size = sizeof(double),
    .folds = CROSS_FIT_FOLDS,
    .acts = acts,
    .learn = learn,
    .archive = archive,
    .decide = decide,
    .describe = describe,
};
