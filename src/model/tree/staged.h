/* A growing boosted model's predictions for its validation rows, a few rounds at a time. */
#pragma once

#include "model/tree/ensemble.h"

typedef struct {
    const FitInput *input;
    size_t step, done; /* rounds */
    double *predictions, *latest;
} StagedPredictions;

bool staged_start(StagedPredictions *staged, const FitInput *input, Arena *arena, Error *error);

/* Call it after every round. At the end of a step it sets *loss, as validation_judge() gives it. */
bool staged_judge(StagedPredictions *staged, const TreeEnsemble *ensemble, size_t rounds,
                  double *loss, Error *error);
