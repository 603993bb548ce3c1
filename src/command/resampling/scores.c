#include "command/resampling/scores.h"

#include "command/resampling/horizon.h"
#include "eval/interval.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

NumberText score_text(double score)
{
    NumberText text = {"undefined"};
    if (fabs(score) < 1 && (fabs(score) >= 0.01 || score == 0)) {
        (void)snprintf(text.chars, sizeof text.chars, "%.3f", score);
    } else if (isfinite(score)) {
        text = number_rounded(score, fabs(score) < 1 ? 2 : 4);
    }
    return text;
}

char *scheme_text(const Scheme *scheme, const State *state)
{
    Text text = {0};
    scheme_format(scheme, state->table, &text);
    if (scheme->column == NO_COLUMN) {
        structure_format(&state->structure, state->table, &text);
    }
    return text_take(&text);
}

Value value_interval(double low, double high, double ends[2])
{
    ends[0] = low;
    ends[1] = high;
    return isfinite(low) && isfinite(high) ? value_numbers(ends, 2) : value_null();
}

enum { TURN_CHOSEN, TURN_BESIDE, TURN_USUAL, TURN_UNSHOWN, TURN_LIMIT };

static int turn_of(const State *state, const Metric *metric)
{
    const Metric *chosen = state_metric(state);
    if (metric == chosen) {
        return TURN_CHOSEN;
    }
    if ((state->rare_class && metric->id == METRIC_AUC) ||
        (metric->id == METRIC_COST && costs_are_set(&state->target.costs)) ||
        (metric->basis == FROM_BOUNDS && outputs_give_intervals(state->spec)) ||
        (chosen->id == METRIC_DEVIANCE && metric->id == METRIC_BIAS)) {
        return TURN_BESIDE;
    }
    const bool bears = state->rare_class && metric->id == METRIC_AVERAGE_PRECISION;
    return !metric->specialised || bears ? TURN_USUAL : TURN_UNSHOWN;
}

const Metric *metric_in_turn(const State *state, size_t index)
{
    for (int turn = 0; turn < TURN_LIMIT; turn++) {
        for (size_t m = 0; metrics[m]; m++) {
            if (metric_suits(metrics[m], state->target.task) &&
                turn_of(state, metrics[m]) == turn && index-- == 0) {
                return metrics[m];
            }
        }
    }
    return nullptr;
}

size_t metrics_shown(const State *state)
{
    size_t count = 0;
    while (metric_in_turn(state, count) &&
           turn_of(state, metric_in_turn(state, count)) != TURN_UNSHOWN) {
        count++;
    }
    return count;
}

const char *novel_title(const State *state)
{
    return state->detected.copies && state->structure.kind != STRUCTURE_DUPLICATES ? "novel" : NULL;
}

void report_duplicates(Report *report, const State *state, const Evaluation *evaluation)
{
    const size_t rows = evaluation->duplicate_rows;
    if (rows > 0 && novel_title(state)) {
        report_note(report,
                    "%s held-out row%s had a copy in training, and novel is the test score on "
                    "the others; `structure duplicates` keeps copies together",
                    number_grouped(rows).chars, text_plural(rows));
    }
}

void report_search(Report *report, size_t searched)
{
    report_field(report, "searched", value_integer(searched));
    if (searched > 0) {
        report_line(report,
                    "expect allows for luck, as these settings led the %s tried on these rows.",
                    number_grouped(searched).chars);
    }
}

void report_positive(Report *report, const Dataset *data)
{
    if (data->class_count == 2) {
        report_field(report, "positive", value_text(data->classes[data->positive]));
        report_line(report, "The positive class is %s.", data->classes[data->positive]);
    }
}

void report_scores(Call *call, const Dataset *data, const Evaluation *evaluation,
                   const Evaluation *baseline)
{
    const GridColumn columns[] = {
        {.key = "metric", .title = ""},
        {.key = "train", .title = "train"},
        {.key = "test", .title = "test", .drop_order = 6},
        {.key = "sd"},
        {.key = "expect", .title = "expect"},
        {.key = "ci", .title = "95% interval", .show = SHOW_INTERVAL, .drop_order = 1},
        {.key = "novel", .title = novel_title(call->state), .drop_order = 2},
        {.key = "baseline", .title = "baseline", .drop_order = 3},
        {.key = "pooled"},
        {.key = "splits"},
        {.key = "b632", .title = ".632", .drop_order = 7},
        {.key = "b632plus", .title = ".632+", .drop_order = 4},
    };
    const bool bootstrap = evaluation->coefficient_intervals != NULL;
    Grid *grid = report_grid(call->report, "metrics", GRID_KEYED, columns,
                             COUNT_OF(columns) - (bootstrap ? 0 : 2));
    grid->text_rows = metrics_shown(call->state);
    for (size_t i = 0; metric_in_turn(call->state, i); i++) {
        const Metric *metric = metric_in_turn(call->state, i);
        const Score *score = &evaluation->scores[metric->id];
        double ends[2];
        const Value cells[] = {
            value_text(metric->name),
            value_number(score->train),
            value_number(score->test),
            value_number(score->sd),
            value_number(score->expect),
            value_interval(score->low, score->high, ends),
            value_number(score->novel),
            value_number(baseline->scores[metric->id].expect),
            value_bool(score->pooled),
            evaluation->split_count <= SPLIT_LIMIT
                ? value_numbers(score->test_splits, evaluation->split_count)
                : value_null(),
            value_number(score->b632),
            value_number(score->b632plus),
        };
        grid_add_row(grid, cells);
    }
    const Score *lead = &evaluation->scores[state_metric(call->state)->id];
    if (isfinite(lead->expect) && isnan(lead->low)) {
        report_note(call->report,
                    "there is no interval, as only one row, group or time was held out");
    }
    if (data->times && data->task == TASK_REGRESSION) {
        report_line(call->report, "expect's r2 is against the mean of the past; test's is against "
                                  "each period's own mean, which no forecast knows.");
    }
    report_positive(call->report, data);
    report_duplicates(call->report, call->state, evaluation);
}

char *expectation_text(const Metric *metric, const Score *score)
{
    Text text = {0};
    text_add(&text, "expect %s %s", metric->name, score_text(score->expect).chars);
    if (isfinite(score->low) && isfinite(score->high)) {
        text_add(&text, " (%s .. %s)", score_text(score->low).chars, score_text(score->high).chars);
    }
    return text_take(&text);
}

void report_score_line(Call *call, const char *subject, const Evaluation *evaluation)
{
    const Metric *metric = state_metric(call->state);
    char *expectation = expectation_text(metric, &evaluation->scores[metric->id]);
    report_line(call->report, "%s: %s", subject, expectation);
    free(expectation);
}

/* Real data all but never allows it, unless a feature is the target in disguise. */
static bool is_too_good(const State *state, const Evaluation *evaluation,
                        const Evaluation *baseline)
{
    enum { FEWEST_ROWS = 100 };
    const int metric = state->target.task == TASK_REGRESSION ? METRIC_R2 : METRIC_ACCURACY;
    /* On a smooth series, a naive forecast is all but perfect too. */
    const double room = metric == METRIC_R2 ? 1 - fmax(baseline->scores[metric].expect, 0) : 1;
    return !state->table->truth && state->table->rows >= FEWEST_ROWS &&
           evaluation->scores[metric].expect >= 1 - 0.0005 * room;
}

void report_against_baseline(Call *call, const Dataset *data, const Evaluation *evaluation,
                             const Evaluation *baseline, const SplitPlan *plan)
{
    const Metric *metric = state_metric(call->state);
    const Score *score = &evaluation->scores[metric->id];
    const Contrast contrast = contrast_of(score, &baseline->scores[metric->id], metric, plan);
    const bool doubtful = isfinite(contrast.gain) && !contrast_is_lead(&contrast);
    report_horizon(call->report, data, plan);
    if (doubtful && !spec_is_baseline(call->state->spec)) {
        report_line(call->report,
                    "That is not reliably better than the baseline, which ignores the features.");
    } else if (is_too_good(call->state, evaluation, baseline)) {
        report_field(call->report, "perfect", value_bool(true));
        report_line(call->report, "A perfect score often means that the features give the target "
                                  "away; `diagnose` looks for that.");
    }
}
