/* How much a model's held-out score depends on each feature. */
#pragma once

#include "eval/interval.h"

/* Fills losses[feature] with how much worse the metric gets when that feature's held-out values
 * are shuffled, over every split and shuffle. The study has one candidate. */
bool importance_by_permutation(const Study *study, const Metric *metric, size_t repeats,
                               Spread *losses, Job *job, Error *error);

/* As many shuffles of each split as are worth their cost. */
size_t importance_repeats(const Study *study);
