/* How much a model's held-out score depends on each feature. */
#pragma once

#include "eval/spread.h"
#include "eval/study.h"

/* Fills losses[feature] with how much worse the metric gets when that feature's held-out values
 * are shuffled, over every split and shuffle. Features with the same leader are shuffled together,
 * and share their figure. The study has one candidate. */
bool importance_by_permutation(const Study *study, const Metric *metric, const size_t *leaders,
                               size_t repeats, Spread *losses, Job *job, Error *error);

/* As many shuffles of each split as are worth their cost. */
size_t importance_repeats(const Study *study);
