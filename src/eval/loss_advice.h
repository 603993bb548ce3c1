/* Whether a count or a skewed amount would be fitted better under the loss that suits it. */
#pragma once

#include "eval/interval.h"

typedef struct {
    LossKind loss;    /* LOSS_SQUARED if there is nothing to advise */
    double skewness;  /* of the target, or of its rate */
    size_t negatives; /* held-out predictions below 0, under squared error */

    /* Of what shows the gain: the study's metric, or else deviance. */
    const Metric *metric;
    double before, after;
    bool reliable; /* otherwise it is only no worse, and the negative predictions decide */
} LossAdvice;

/* Tries that loss on the study's splits. Fails only if it is stopped, or memory runs out. */
bool loss_advise(const Study *study, const Spec *spec, const Metric *metric, LossAdvice *advice,
                 Job *job, Error *error);
