/* Some schemes cannot say what to expect, and K-fold stands in for them. Leaving out one row or
 * group leaves nothing to rank it against, and under time it looks only one step ahead, while a
 * bootstrap trains on the future. */
#pragma once

#include "eval/study.h"

/* Where the study's own splits cannot give `expect`, fills in the study that can, and returns its
 * plan for the caller to free. Else NULL. */
SplitPlan *kfold_fallback_plan(const Study *study, const Evaluations *results, Study *folded,
                               Job *job);

/* Replaces `expect` and all that goes with it; and the signal, if those are `all` the metrics. */
void kfold_fallback_merge(Evaluation *evaluation, Evaluation *folded, MetricSet wanted, bool all);
