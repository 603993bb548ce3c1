/* Evaluations in reports. */
#pragma once

#include "command/derived.h"

/* A score in a sentence, with the digits that tables give it. */
NumberText score_text(double score);

/* The scheme as its command. The caller frees it. */
char *scheme_text(const Scheme *scheme, const Table *table);

/* An interval as a cell, which borrows `ends`. The second, for people to read, is cut to the scores
 * that the metric can take. */
Value value_interval(double low, double high, double ends[2]);
Value value_possible_interval(const Metric *metric, const Score *score, double ends[2]);

/* The index-th metric of the state's task, the chosen one first; NULL past the last. */
const Metric *metric_in_turn(const State *state, size_t index);

/* Adds the `metrics` grid, with notes on pooled scores and twins. `baseline` may be NULL. */
void report_scores(Call *call, const Evaluation *evaluation, const Evaluation *baseline);

/* Explains the `novel` column, if there is one. */
void report_twins(Report *report, const Evaluation *evaluation);

/* Adds "SUBJECT: test r2 0.350, train 0.361". */
void report_score_line(Call *call, const char *subject, const Evaluation *evaluation);

/* Says so if the model is not reliably better than the baseline. */
void report_against_baseline(Call *call, const Evaluation *evaluation, const Evaluation *baseline,
                             const SplitPlan *plan);
