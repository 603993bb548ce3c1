/* Predicting with a fitted pipeline. */
#include "pipeline/member.h"

#include "model/prep/prep.h"

static const double normal_975 = 1.959963984540054;

bool pipeline_has_bounds(const Pipeline *pipeline)
{
    return pipeline->width == 1 &&
           (outputs_give_intervals(pipeline->spec) || pipeline->spec->type->predict_sd);
}

/* The model's own 95% interval, about `means`. */
static bool predict_normal_bounds(const Pipeline *pipeline, const Prediction *means, Error *error)
{
    if (means->data->exposure) {
        return FAIL(error, "under exposure=, only interval= gives intervals; `set interval=0.95`");
    }
    Arena scratch = {0};
    Rows rows = {means->data, means->sample};
    bool ok = steps_transform(&pipeline->steps, &rows, &scratch, means->job, error);
    const Design design = prep_design(pipeline->prep, rows.data, &rows.sample, means->job);
    ok =
        ok && pipeline->spec->type->predict_sd(pipeline->fitted.state, &design, means->high, error);
    for (size_t i = 0; ok && i < means->sample.size; i++) {
        means->low[i] = means->scores[i] - normal_975 * means->high[i];
        means->high[i] = means->scores[i] + normal_975 * means->high[i];
    }
    arena_free(&scratch);
    return ok;
}

bool pipeline_predict_bounds(const Pipeline *pipeline, const Dataset *data, const Sample *sample,
                             const Output *output, const Output bounds[2], Job *job, Error *error)
{
    const Member member = pipeline_as_member(pipeline);
    bool ok =
        member_predict(&member, &(Design){.data = data, .sample = *sample}, output, job, error);
    for (size_t v = 0; ok && v < pipeline->variants; v++) {
        const Prediction prediction = {data,
                                       *sample,
                                       output->values + v * output->stride,
                                       bounds ? bounds[0].values + v * bounds[0].stride : nullptr,
                                       bounds ? bounds[1].values + v * bounds[1].stride : nullptr,
                                       job};
        dataset_expose(data, sample, prediction.scores);
        ok = (!bounds || outputs_give_intervals(pipeline->spec) ||
              predict_normal_bounds(pipeline, &prediction, error)) &&
             outputs_apply(&pipeline->outputs, v, &prediction, error);
    }
    return ok;
}

bool pipeline_predict(const Pipeline *pipeline, const Dataset *data, const Sample *sample,
                      const Output *output, Job *job, Error *error)
{
    return pipeline_predict_bounds(pipeline, data, sample, output, nullptr, job, error);
}

Decision pipeline_decision(const Pipeline *pipeline, const Dataset *data)
{
    return outputs_decide(&pipeline->outputs, 0, pipeline->spec, data);
}
