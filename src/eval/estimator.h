/* Turns one model's held-out predictions into `expect`: each metric once, over all the splits'
 * rows, with each batch's part in it. */
#pragma once

#include "eval/batches.h"

typedef struct Estimator Estimator;

Estimator *estimator_new(const Study *study, const Batches *batches, bool probabilities,
                         Error *error);
void estimator_free(Estimator *estimator); /* NULL is allowed */

/* Stands for all the splits of leave-one-out at once. */
#define EVERY_SPLIT SIZE_MAX

/* Takes the totals of all the rows that a split held out, and the predictions for those of `test`,
 * which has at least the batched ones. */
bool estimator_add(Estimator *estimator, size_t split, size_t train_rows, const ScoreTotals *totals,
                   const Sample *test, const Predicted *predicted, Error *error);

/* Sets each score's `expect` and, if the study asks for it, what interval.h needs and gives. The
 * training scores must be there already. */
bool estimator_finish(Estimator *estimator, Evaluation *evaluation, Error *error);
