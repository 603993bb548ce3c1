/* Out-of-fold values inside one fit: whatever is learned from the target and then used on the same
 * rows is learned here, from other rows. */
#pragma once

#include "base/job.h"
#include "model/inner_split.h"

enum { CROSS_FIT_FOLDS = 5 };

/* Learns from split->train and predicts split->test, whose rows no other fold holds out. */
typedef bool FoldFit(void *context, size_t fold, const Split *split, Job *job, Error *error);

/* Runs the folds of inner_folds() side by side. The job's progress runs from 0 to 1 over them. */
bool cross_fit(const InnerFolds *folds, FoldFit *fit, void *context, Job *job, Error *error);
