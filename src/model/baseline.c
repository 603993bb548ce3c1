/* The model that ignores the features. */
#include "model/type.h"

#include "model/loss.h"
#include "model/mean.h"
#include "model/naive.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    double *mean; /* or each class's share */
    Naive naive;
} Baseline;

static const ParamSpec forecast_param = {
    .name = "forecast",
    .kind = PARAM_CHOICE,
    .initial = "mean",
    .words = PARAM_WORDS("mean", "naive"),
    .help = "under a time structure, naive takes the best naive forecast"};

static void summarise(const Design *design, double *prediction)
{
    const Sample *sample = &design->sample;
    const double *response = design->data->response;
    const double total = fit_weight_total(design->data, sample);
    if (design->data->task == TASK_CLASSIFICATION) {
        for (size_t i = 0; i < sample->size; i++) {
            prediction[(size_t)response[sample_row(sample, i)]] +=
                fit_weight(design->data, sample, i);
        }
        for (size_t k = 0; k < design->data->class_count; k++) {
            prediction[k] /= total;
        }
        return;
    }
    *prediction = sample_mean(design->data, sample, response);
}

/* Where the scores are of a quantile, that is the constant to beat. */
static bool find_quantile(const Design *design, double *prediction, Error *error)
{
    const size_t rows = design->sample.size;
    const Loss loss = {.kind = LOSS_QUANTILE, .quantile = design->data->pinball_quantile};
    double *responses = mem_array(2 * rows, sizeof *responses, error);
    if (!responses) {
        return false;
    }
    design_read_response(design, 0, rows, responses);
    for (size_t i = 0; i < rows; i++) {
        responses[rows + i] = design_weight(design, i);
    }
    const bool ok = loss_start(&loss, responses, responses + rows, rows, prediction, error);
    free(responses);
    return ok;
}

static bool fit(const FitInput *input, Fitted *fitted, Error *error)
{
    const Design *design = &input->design;
    Baseline *baseline = fitted->state = ARENA_ZEROED(&fitted->arena, Baseline, 1);
    double *mean = ARENA_ZEROED(&fitted->arena, double, dataset_width(design->data));
    if (!arena_ok(&fitted->arena, error)) {
        return false;
    }
    summarise(design, baseline->mean = mean);
    const double quantile = design->data->pinball_quantile;
    if (quantile > 0 && !find_quantile(design, mean, error)) {
        return false;
    }
    /* A naive forecast aims at the middle. */
    if (spec_is(input->specs[0], "forecast", "naive") && (quantile == 0 || quantile == 0.5)) {
        baseline->naive = naive_choose(design->data, &design->sample);
    }
    return job_check(input->job, error);
}

static bool predict(const void *state, const Design *design, const Output *output, Job *job,
                    Error *error)
{
    const Baseline *baseline = state;
    const size_t width = dataset_width(design->data);
    for (size_t i = 0; i < design->sample.size; i++) {
        for (size_t k = 0; k < width; k++) {
            output->values[i * width + k] = baseline->mean[k];
        }
    }
    naive_forecast(&baseline->naive, design->data, &design->sample, output->values);
    return job_check(job, error);
}

static bool leave_one_out(const FitInput *input, const Output *output, bool *done, Error *error)
{
    const Design *design = &input->design;
    const size_t width = dataset_width(design->data);
    const double rows = (double)design->sample.size;
    *done = !design->data->timeline && !design->sample.counts && design->sample.size > 1;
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
    if (archive_structs(bytes, arena, (void *)state, 1, sizeof(Baseline))) {
        Baseline *baseline = *state;
        ARCHIVE_ARRAY(bytes, arena, baseline->mean, dataset_width(design->data));
        archive_require(bytes, baseline->mean != NULL);
    }
}

static double cost(const Spec *spec, const Workload *load)
{
    (void)spec;
    return 2e-9 * load->rows * load->width;
}

static void describe(const void *state, const Design *design, Report *report)
{
    const Dataset *data = design->data;
    const Baseline *baseline = state;
    const double *prediction = baseline->mean;
    if (baseline->naive.count > 0) {
        Text method = {};
        naive_describe(&baseline->naive, &method);
        report_line(report, "forecasts by %s", method.chars);
        text_free(&method);
        return;
    }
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
    .details =
        "Ignores the features. It predicts the mean of the training targets or, for "
        "classes, their shares as probabilities, and so the commonest class. A model that "
        "does not beat it on held-out rows has learned nothing. These are scikit-learn's "
        "DummyRegressor and DummyClassifier. Beside a model with loss=absolute, huber or "
        "quantile, it is the median or that quantile. With an exposure, it is one rate for all "
        "rows.\n\n"
        "Under a time structure, models are held to forecast=naive: the last value, the same "
        "season's, or a recent mean or median, whichever did best on the training rows; or "
        "still the mean, if none clearly beat it. It sees the past only up to the features' "
        "shortest lag or the gap; with neither, up to the end of training. It is a yardstick, "
        "and cannot predict for another file.",
    .params = PARAM_SPECS(&forecast_param),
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
