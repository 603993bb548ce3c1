/* The model that ignores the features. */
#include "model/type.h"

#include "model/mean.h"

#include <math.h>

/* The state is one prediction: the mean, or each class's share. */
static void summarise(const Design *design, double *prediction)
{
    const Sample *sample = &design->sample;
    const double *response = design->data->response;
    const double total = (double)sample_total(sample);
    if (design->data->task == TASK_CLASSIFICATION) {
        for (size_t i = 0; i < sample->size; i++) {
            prediction[(size_t)response[sample_row(sample, i)]] += sample_count(sample, i);
        }
        for (size_t k = 0; k < design->data->class_count; k++) {
            prediction[k] /= total;
        }
        return;
    }
    *prediction = sample_mean(sample, response);
}

static bool fit(const FitInput *input, Fitted *fitted, Error *error)
{
    fitted->state = ARENA_ZEROED(&fitted->arena, double, dataset_width(input->design.data));
    if (!arena_ok(&fitted->arena, error)) {
        return false;
    }
    summarise(&input->design, fitted->state);
    return job_check(input->job, error);
}

static bool predict(const void *state, const Design *design, const Output *output, Job *job,
                    Error *error)
{
    const double *prediction = state;
    const size_t width = dataset_width(design->data);
    for (size_t i = 0; i < design->sample.size; i++) {
        for (size_t k = 0; k < width; k++) {
            output->values[i * width + k] = prediction[k];
        }
    }
    return job_check(job, error);
}

static bool leave_one_out(const FitInput *input, const Output *output, bool *done, Error *error)
{
    const Design *design = &input->design;
    const size_t width = dataset_width(design->data);
    const double rows = (double)design->sample.size;
    *done = !design->sample.counts && design->sample.size > 1;
    double all[CLASS_LIMIT] = {0};
    summarise(design, all);
    for (size_t i = 0; *done && i < design->sample.size; i++) {
        const double own = design->data->response[sample_row(&design->sample, i)];
        double *out = output->values + i * width;
        if (design->data->task == TASK_REGRESSION) {
            *out = *all + (*all - own) / (rows - 1);
        }
        for (size_t k = 0; k < design->data->class_count; k++) {
            out[k] = (round(all[k] * rows) - (k == (size_t)own)) / (rows - 1);
        }
    }
    return job_check(input->job, error);
}

static void archive(void **state, const Spec *spec, const Design *design, Archive *bytes,
                    Arena *arena)
{
    (void)spec;
    archive_array(bytes, arena, (void *)state, dataset_width(design->data), sizeof(double));
    archive_require(bytes, *state != NULL);
}

static double cost(const Spec *spec, const Workload *load)
{
    (void)spec;
    return 2e-9 * load->rows * load->width;
}

static void describe(const void *state, const Design *design, Report *report)
{
    const Dataset *data = design->data;
    const double *prediction = state;
    if (data->task == TASK_REGRESSION) {
        report_line(report, "always %s %s, the mean of %s%s", data->transform ? "fits" : "predicts",
                    number_rounded(*prediction, 6).chars, data->transform ? "the log of " : "",
                    data->target_name);
        return;
    }
    static const GridColumn columns[] = {{.key = "name", .title = "class"},
                                         {.key = "share", .title = "share"}};
    Grid *grid = report_grid(report, "classes", GRID_RECORDS, columns, COUNT_OF(columns));
    for (size_t k = 0; k < data->class_count; k++) {
        grid_add_row(grid,
                     (const Value[]){value_text(data->classes[k]), value_number(prediction[k])});
    }
}

const ModelType baseline_model = {
    .name = "baseline",
    .summary = "the training mean, or class shares; the score to beat",
    .details = "Ignores the features. It predicts the mean of the training targets or, for "
               "classes, their shares as probabilities, and so the commonest class. A model that "
               "does not beat it on held-out rows has learned nothing. These are scikit-learn's "
               "DummyRegressor and DummyClassifier.",
    .regression = true,
    .classification = true,
    .encoding = ENCODE_NONE,
    .fit = fit,
    .predict = predict,
    .archive = archive,
    .cost = cost,
    .describe = describe,
    .leave_one_out = leave_one_out,
};
