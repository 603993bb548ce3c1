#include "command/resampling/scores.h"

#include "eval/interval.h"

#include <math.h>
#include <stdio.h>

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

char *scheme_text(const Scheme *scheme, const Table *table)
{
    Text text = {0};
    scheme_format(scheme, table, &text);
    return text_take(&text);
}

Value value_interval(double low, double high, double ends[2])
{
    ends[0] = low;
    ends[1] = high;
    return isfinite(low) && isfinite(high) ? value_numbers(ends, 2) : value_null();
}

Value value_possible_interval(const Metric *metric, const Score *score, double ends[2])
{
    return value_interval(metric_clamp(metric, score->low), metric_clamp(metric, score->high),
                          ends);
}

const Metric *metric_in_turn(const State *state, size_t index)
{
    const Metric *chosen = state_metric(state);
    for (size_t m = 0, turn = 0; index > 0 && metrics[m]; m++) {
        if (metrics[m]->task == chosen->task && metrics[m] != chosen && ++turn == index) {
            return metrics[m];
        }
    }
    return index == 0 ? chosen : NULL;
}

void report_twins(Report *report, const Evaluation *evaluation)
{
    const size_t rows = evaluation->twin_rows;
    if (rows > 0) {
        report_note(report,
                    "%s held-out row%s had an identical row in training, and novel is the score on "
                    "the others; if they are copies, resample with `group=duplicates`",
                    number_grouped(rows).chars, text_plural(rows));
    }
}

static void note_pooled(Call *call, const Evaluation *evaluation)
{
    Text names = {0};
    bool all = true;
    for (size_t m = 0; metrics[m]; m++) {
        const Score *score = &evaluation->scores[m];
        all = all && (score->pooled || isnan(score->test));
        if (score->pooled) {
            text_add(&names, "%s%s", names.length ? ", " : "", metrics[m]->name);
        }
    }
    if (names.length > 0 && all) {
        report_note(call->report, "test scores are pooled: computed once from all held-out rows");
    } else if (names.length > 0) {
        report_note(call->report,
                    "pooled, as undefined on some split, and so computed once from all held-out "
                    "rows: %s",
                    names.chars);
    }
    text_free(&names);
}

void report_scores(Call *call, const Evaluation *evaluation, const Evaluation *baseline)
{
    static const GridColumn columns[] = {
        {.key = "metric", .title = ""},
        {.key = "train", .title = "train"},
        {.key = "test", .title = "test"},
        {.key = "sd", .title = "sd", .drop_order = 6},
        {.key = "ci", .show = SHOW_INTERVAL},
        {.title = "95% interval", .show = SHOW_INTERVAL, .drop_order = 1},
        {.key = "novel", .title = "novel", .drop_order = 2},
        {.key = "baseline", .title = "baseline", .drop_order = 3},
        {.key = "pooled"},
        {.key = "splits"},
        {.key = "b632", .title = ".632", .drop_order = 5},
        {.key = "b632plus", .title = ".632+", .drop_order = 4},
    };
    const bool bootstrap = evaluation->coefficient_intervals != NULL;
    Grid *grid = report_grid(call->report, "metrics", GRID_KEYED, columns,
                             COUNT_OF(columns) - (bootstrap ? 0 : 2));
    for (size_t i = 0; metric_in_turn(call->state, i); i++) {
        const Metric *metric = metric_in_turn(call->state, i);
        const Score *score = &evaluation->scores[metric->id];
        double ends[2];
        double possible[2];
        const Value cells[] = {
            value_text(metric->name),
            value_number(score->train),
            value_number(score->test),
            value_number(score->sd),
            value_interval(score->low, score->high, ends),
            value_possible_interval(metric, score, possible),
            value_number(score->novel),
            value_number(baseline ? baseline->scores[metric->id].test : NAN),
            value_bool(score->pooled),
            evaluation->split_count <= SPLIT_LIMIT
                ? value_numbers(score->test_splits, evaluation->split_count)
                : value_null(),
            value_number(score->b632),
            value_number(score->b632plus),
        };
        grid_add_row(grid, cells);
    }
    note_pooled(call, evaluation);
    report_twins(call->report, evaluation);
}

void report_score_line(Call *call, const char *subject, const Evaluation *evaluation)
{
    const Metric *metric = state_metric(call->state);
    const Score *score = &evaluation->scores[metric->id];
    report_line(call->report, "%s: test %s %s, train %s", subject, metric->name,
                score_text(score->test).chars, score_text(score->train).chars);
}

/* Real data all but never allows it, unless a feature is the target in disguise. */
static bool is_too_good(const State *state, const Evaluation *evaluation)
{
    enum { FEWEST_ROWS = 100 };
    const int metric = state->target.task == TASK_REGRESSION ? METRIC_R2 : METRIC_ACCURACY;
    return !state->table->truth && state->table->rows >= FEWEST_ROWS &&
           evaluation->scores[metric].test >= 0.9995;
}

void report_against_baseline(Call *call, const Evaluation *evaluation, const Evaluation *baseline,
                             const SplitPlan *plan)
{
    const Metric *metric = state_metric(call->state);
    const Score *score = &evaluation->scores[metric->id];
    const Contrast contrast = contrast_of(evaluation, baseline, metric, plan);
    const Score *blind = &baseline->scores[metric->id];
    const double worst = metric->lower_is_better ? score->high : score->low;
    const bool doubtful = isnan(contrast.p)
                              ? metric_gain(metric, worst, blind->test + blind->pooling_bias) <= 0
                              : !contrast_is_gain(&contrast);
    if (doubtful && !spec_is_baseline(call->state->spec)) {
        report_line(call->report,
                    "That is not reliably better than the baseline, which ignores the features.");
    } else if (is_too_good(call->state, evaluation)) {
        report_field(call->report, "perfect", value_bool(true));
        report_line(call->report, "A perfect score often means that the features give the target "
                                  "away; `diagnose` looks for that.");
    }
}
