#include "command/resampling/scores.h"
#include "eval/pass.h"
#include "num/vector.h"

#include <math.h>
#include <stdlib.h>

/* On the rows that some member's bag left out. */
static bool score_out_of_bag(const Pipeline *model, const Dataset *data, double *scores,
                             Error *error)
{
    const double *predictions = model->fitted.out_of_bag;
    vector_fill(NAN, scores, METRIC_LIMIT);
    if (!predictions) {
        return true;
    }
    uint8_t *in_every_bag = mem_array(data->rows, sizeof *in_every_bag, error);
    if (!in_every_bag) {
        return false;
    }
    for (size_t row = 0; row < data->rows; row++) {
        in_every_bag[row] = (bool)isnan(predictions[row * model->width]);
    }
    const Sample all = dataset_all(data);
    const Scoring scoring = scoring_of(data, metrics_of_task(data->task), model->probabilities);
    Scorer *scorer = scorer_new(&scoring);
    const bool ok = scorer_add_rows(scorer, data, &all,
                                    &(Predicted){.scores = predictions,
                                                 .decision = pipeline_decision(model, data)},
                                    in_every_bag, error) &&
                    scorer_finish(scorer, scores, error);
    scorer_free(scorer);
    free(in_every_bag);
    return ok;
}

static void report_fit(Call *call, size_t rows, const double *train, const double *out_of_bag)
{
    static const GridColumn columns[] = {
        {.key = "metric", .title = ""},
        {.key = "train", .title = "train"},
        {.key = "oob", .title = "out of bag"},
    };
    const Metric *chosen = state_metric(call->state);
    char *model = spec_text(call->state->spec);
    report_field(call->report, "rows", value_integer(rows));
    report_field(call->report, "model", value_text(model));
    char *name = spec_label(call->state->spec);
    report_line(call->report, "%s, fitted to %s rows: train %s %s", name,
                number_grouped(rows).chars, chosen->name, score_text(train[chosen->id]).chars);
    free(name);
    free(model);

    Grid *grid = report_grid(call->report, "metrics", GRID_KEYED, columns, out_of_bag ? 3 : 2);
    grid->text_rows = metrics_shown(call->state);
    for (size_t i = 0; metric_in_turn(call->state, i); i++) {
        const Metric *metric = metric_in_turn(call->state, i);
        grid_add_row(grid, (Value[]){value_text(metric->name), value_number(train[metric->id]),
                                     value_number(out_of_bag ? out_of_bag[metric->id] : NAN)});
    }
}

static bool run_fit(Call *call)
{
    const Dataset *data = call_dataset(call);
    /* Ranking needs every score, and that is better refused before a long fit than after. */
    const bool fits = data && (data->class_count <= 2 ||
                               mem_admit((double)(data->rows * data->class_count) * sizeof(double),
                                         "a score for each row and class", call->error));
    const Pipeline *model = fits ? call_model(call) : nullptr;
    if (!model) {
        return false;
    }
    ScoreRow train;
    ScoreRow out_of_bag;
    const Pass pass = {.model = model,
                       .data = data,
                       .sample = dataset_all(data),
                       .wanted = metrics_of_task(data->task),
                       .scores = &train};
    job_begin(call->job, "scoring");
    if (!pass_run(&pass, call->job, call->error) ||
        !score_out_of_bag(model, data, out_of_bag, call->error)) {
        return false;
    }
    report_fit(call, data->rows, train, model->fitted.out_of_bag ? out_of_bag : NULL);
    return pipeline_describe(model, data, call->report, call->error);
}

const Command fit_command = {
    .name = "fit",
    .summary = "fit the model to all rows in use, and show it",
    .details = "Shows the coefficients in the columns' own units, the tree, or whatever the model "
               "has. Training scores are optimistic: `kfold` says how it does on new data. Forests "
               "and bagging also get out-of-bag scores.",
    .needs_table = true,
    .shown = SHOWN_AS_MODEL,
    .run = run_fit,
};
