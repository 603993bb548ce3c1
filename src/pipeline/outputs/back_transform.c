/* From a fit to the log of the target, back to its mean. exp() alone gives about the median, which
 * is lower, so it is multiplied by a smearing factor: sum(y) / sum(exp(fit)) (Snowdon, 1991).
 * Duan's factor, the mean of exp(residual), is the same for a true model. But it takes a model's
 * own noise for the target's, and for a full tree more than doubles the total. A quantile
 * of the log is the log of that quantile, and needs no factor. */
#include "pipeline/outputs/type.h"

#include "model/loss.h"

#include <math.h>

typedef struct {
    double factor;
    double offset; /* 1 for log1p */
    double least;  /* prediction */
} Smearing;

static bool acts(const Spec *, const Dataset *data)
{
    return data->transform != TRANSFORM_NONE;
}

/* A fit is held to the responses' range, so that one wild value cannot set the factor. */
static bool learn(const StageInput *input, void *state, Arena *, Error *)
{
    const double *responses = input->rows.data->response;
    double low = INFINITY, high = -INFINITY;
    for (size_t row = 0; row < input->rows.sample.size; row++) {
        low = MIN(low, responses[row]);
        high = MAX(high, responses[row]);
    }
    const double offset = input->rows.data->transform == TRANSFORM_LOG1P;
    const double unit = exp(high);
    double actual = 0, fitted = 0;
    for (size_t row = 0; row < input->rows.sample.size; row++) {
        const double count = stage_weight(input, row);
        actual += count * (input->rows.data->target[row] + offset) / unit;
        fitted += count * exp(fmin(fmax(input->rows.scores[row], low), high) - high);
    }
    const bool of_mean = spec_loss(input->spec).quantile == 0;
    *(Smearing *)state = (Smearing){of_mean && isnormal(actual / fitted) ? actual / fitted : 1,
                                    offset, low >= 0 ? 0 : -offset};
    return true;
}

static void restore(const Smearing *smearing, double factor, double *values, size_t count)
{
    for (size_t i = 0; values && i < count; i++) {
        const double value = factor * exp(values[i]) - smearing->offset;
        values[i] = value < smearing->least ? smearing->least : value;
    }
}

static bool apply(const void *state, const Prediction *prediction, Error *)
{
    const Smearing *smearing = state;
    restore(smearing, smearing->factor, prediction->scores, prediction->sample.size);
    restore(smearing, 1, prediction->low, prediction->sample.size);
    restore(smearing, 1, prediction->high, prediction->sample.size);
    return true;
}

static void archive(void *state, const Dataset *data, Archive *bytes, Arena *)
{
    Smearing *smearing = state;
    smearing->offset = data->transform == TRANSFORM_LOG1P;
    if (archive_since(bytes, 3)) {
        archive_double(bytes, &smearing->factor);
        archive_double(bytes, &smearing->least);
    } else {
        smearing->factor = 1;
    }
}

static void describe(const void *state, const Spec *, const Dataset *data, Report *report)
{
    const Smearing *smearing = state;
    if (!smearing) {
        return;
    }
    const bool plus = smearing->offset > 0;
    report_field(report, "smearing", value_number(smearing->factor));
    report_line(report, "The fit is to log(%s%s). It predicts %s%s * exp(fit)%s.",
                data->target_name, plus ? " + 1" : "", smearing->factor == 1 ? "" : "the mean: ",
                number_rounded(smearing->factor, 4).chars, plus ? " - 1" : "");
}

const StageType back_transform_stage = {
    .example = "",
    .state_size = sizeof(Smearing),
    .folds = 3,
    .is_lenient = true,
    .acts = acts,
    .learn = learn,
    .apply = apply,
    .archive = archive,
    .describe = describe,
};
