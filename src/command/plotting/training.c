/* Plots of how training went: scores by split, and loss by round or by ensemble size. */
#include "command/plotting/draw.h"

#include <math.h>

enum { MOST_SCORE_BARS = 12 };

static bool draw_scores(Call *call, const size_t columns[2])
{
    (void)columns;
    const Evaluation *evaluation = call_held_out(call);
    if (!evaluation) {
        return false;
    }
    const Metric *metric = state_metric(call->state);
    const Score *score = &evaluation->scores[metric->id];
    const size_t count = evaluation->split_count;
    const PlotRange tested = range_of(score->test_splits, score->test_splits ? count : 0);
    if (tested.low > tested.high) {
        return FAIL(call->error,
                    "%s is undefined on every split; choose another with `option metric=`, or "
                    "larger test sets with `kfold 5`",
                    metric->name);
    }
    const bool bars = count <= MOST_SCORE_BARS;
    const SeriesShape shape = bars ? SERIES_BARS : SERIES_LINE;
    Plot *plot =
        report_plot(call->report, "scores", "Train and test %s on each split", metric->name);
    plot_name_axes(plot, bars ? "" : "split", metric->name);
    Series *train = plot_add_series(plot, "train", shape, ROLE_TRAIN, count, call->error);
    Series *test = add_copy(call, plot, "test", shape, ROLE_TEST, NULL, score->test_splits, count);
    if (!train || !test) {
        return false;
    }
    for (size_t split = 0; split < count; split++) {
        train->x[split] = test->x[split] = (double)split + 1;
        train->y[split] = score->train_splits ? score->train_splits[split] : NAN;
        if (bars) {
            strings_add(&plot->labels, "split %zu", split + 1);
        }
    }
    if (!metric->lower_is_better && tested.low < -1) {
        plot->y_range = (PlotRange){-1, 1};
    }
    return true;
}

static bool trains_in_rounds(const Spec *spec)
{
    return spec->type->trace == TRACE_ROUNDS;
}

static bool is_bagged(const Spec *spec)
{
    return spec->type->trace == TRACE_OUT_OF_BAG;
}

static bool add_trace(Call *call, Plot *plot, const Trace *trace, const char *held_out_name)
{
    if (trace->count == 0) {
        return FAIL(call->error, "this fit recorded no loss; try `plot scores`");
    }
    plot_name_axes(plot, trace->step_name, trace->loss_name);
    return (!trace->train || add_copy(call, plot, "train", SERIES_LINE, ROLE_TRAIN, trace->steps,
                                      trace->train, trace->count)) &&
           (!trace->held_out || add_copy(call, plot, held_out_name, SERIES_LINE, ROLE_TEST,
                                         trace->steps, trace->held_out, trace->count));
}

/* A fit that sets validation rows aside as early stopping would, but runs to the end. */
static Pipeline *fit_with_validation(Call *call, const Dataset *data)
{
    Spec *spec = spec_copy(call->state->spec);
    const double patience = fmin(spec_param(spec, "patience", call->error)->high, 1e9);
    Pipeline *model = NULL;
    if (spec_set(spec, "early_stopping", "yes", call->error) &&
        spec_set(spec, "patience", number_exact(patience).chars, call->error) &&
        call_admit(call, pipeline_cost(spec, data, data->rows), "plot loss")) {
        model = call_fit(call, data, (const Spec *const[]){spec}, 1, call->job);
    }
    spec_free(spec);
    return model;
}

static bool draw_loss(Call *call, const size_t columns[2])
{
    (void)columns;
    const Dataset *data = call_dataset(call);
    if (!data) {
        return false;
    }
    const bool stops = spec_is(call->state->spec, "early_stopping", "yes");
    job_begin(call->job, "fitting");
    Pipeline *trial = stops ? NULL : fit_with_validation(call, data);
    const Pipeline *model = stops ? call_model(call) : trial;
    if (!model) {
        return false;
    }
    Plot *plot = report_plot(call->report, "loss", "Training and validation loss");
    plot_add_mark(plot, stops ? "stopped" : "best", (double)model->fitted.iterations);
    if (!stops) {
        report_note(call->report, "early stopping is off, so this is a trial fit that kept some "
                                  "rows for validation; `set early_stopping=yes` turns it on");
    }
    const bool ok = add_trace(call, plot, &model->fitted.trace, "validation");
    pipeline_free(trial);
    return ok;
}

static bool draw_oob(Call *call, const size_t columns[2])
{
    (void)columns;
    const Pipeline *model = call_model(call);
    return model &&
           add_trace(call, report_plot(call->report, "oob", "Out-of-bag error by ensemble size"),
                     &model->fitted.trace, "out of bag");
}

const PlotKind scores_plot = {
    .name = "scores",
    .summary = "train beside test for each split",
    .regression = true,
    .classification = true,
    .draw = draw_scores,
};

const PlotKind loss_plot = {
    .name = "loss",
    .summary = "training and validation loss by round or epoch",
    .regression = true,
    .classification = true,
    .suits_model = trains_in_rounds,
    .needs = "a model that trains in rounds; try `model boost` or `model mlp`",
    .draw = draw_loss,
};

const PlotKind oob_plot = {
    .name = "oob",
    .summary = "out-of-bag error by ensemble size",
    .regression = true,
    .classification = true,
    .suits_model = is_bagged,
    .needs = "a bagged model; try `model forest` or `model bagging`",
    .draw = draw_oob,
};
