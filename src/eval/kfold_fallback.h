/* Some schemes cannot say what to expect, and K-fold stands in for them. Leaving out one row or
 * group leaves nothing to rank it against, and under time it looks only one step ahead, while a
 * bootstrap trains on the future. */
#pragma once

#include "eval/study.h"

/* Replaces `expect` and all that goes with it, where the study's own splits cannot give it. */
bool fall_back_to_kfold(const Study *study, Evaluations *results, Job *job, Error *error);
