/* Evaluations in reports. */
#pragma once

#include "command/derived.h"

/* A score in a sentence, with the digits that tables give it. */
NumberText score_text(double score);

/* The scheme as its command, with the state's structure. The caller frees it. */
char *scheme_text(const Scheme *scheme, const State *state);

/* An interval as a cell, which borrows `ends`. */
Value value_interval(double low, double high, double ends[2]);

/* The index-th metric of the state's task, the chosen one first; NULL past the last. */
const Metric *metric_in_turn(const State *state, size_t index);
size_t metrics_shown(const State *state); /* how many of them text shows */

/* Adds the `metrics` grid, and names the positive class. */
void report_scores(Call *call, const Dataset *data, const Evaluation *evaluation,
                   const Evaluation *baseline);
void report_positive(Report *report, const Dataset *data);

/* The title of a `novel` column: NULL, unless the table has copies that the splits divide. The
 * second explains that column. */
const char *novel_title(const State *state);
void report_duplicates(Report *report, const State *state, const Evaluation *evaluation);

/* Says that `expect` allows for a search among so many settings, unless that is 0. */
void report_search(Report *report, size_t searched);

/* Adds "SUBJECT: expect r2 0.350 (0.301 .. 0.392)". */
void report_score_line(Call *call, const char *subject, const Evaluation *evaluation);

/* "expect r2 0.350 (0.301 .. 0.392)". The caller frees it. */
char *expectation_text(const Metric *metric, const Score *score);

/* Says so if the model is not reliably better than the baseline. */
void report_against_baseline(Call *call, const Dataset *data, const Evaluation *evaluation,
                             const Evaluation *baseline, const SplitPlan *plan);
