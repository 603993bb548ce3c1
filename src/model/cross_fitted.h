/* What a model that is itself fitted on inner folds knows of rows that it did not see. */
#pragma once

#include "base/job.h"
#include "model/inner_split.h"

/* Predictions are [held-out row][width], fold after fold, in the response's units. None owes
 * anything to its own row's target, by way of a fit, of early stopping or of the blend. */
typedef struct {
    double weight;
    double seconds;      /* over all threads */
    double *predictions; /* NULL if it failed */
} CrossFittedMember;

typedef struct {
    InnerFolds folds;
    size_t rows; /* held out, by all the folds */
    size_t member_count;
    CrossFittedMember *members;

    double *predictions;
    void **states; /* [fold]: the part of the model that was not fitted to its held-out rows */
} CrossFitted;

/* Follows such a fit as it goes. */
typedef struct {
    void *self;

    /* The members' job. Stopping it leaves a whole model of those that were finished, if any. */
    Job *job;

    /* Called in order, on any thread. There are no weights and no blend yet. */
    void (*on_member)(void *self, const CrossFitted *so_far);
} FitWatch;
