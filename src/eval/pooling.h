/* Pooled auc ranks the predictions of different fits against each other. Leaving a row out turns
 * its fit against that row's class, so leave-one-out understates auc: the baseline's is 0. */
#pragma once

#include "eval/study.h"

/* For a study by leave-one-out, measures each `pooling_bias` on stratified folds, which are ranked
 * one at a time, and stretches the intervals up to theirs. Other studies are left as they are. */
bool allow_for_pooling(const Study *study, Evaluations *results, Job *job, Error *error);
