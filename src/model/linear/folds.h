/* Work that the least-squares models share under K-fold: each fold's moments are gathered once, and
 * a training set's are the merger of its folds'. */
#pragma once

#include "model/type.h"
#include "num/moments.h"

/* A ModelType's `prepare`. */
bool folds_prepare(const PrepareInput *input, Arena *arena, const void **shared, Error *error);

/* Fills new moments of the design's columns and then the response, divided by `unit`. It leaves
 * them empty where the folds' cannot serve. */
bool folds_merge(const FitInput *input, double unit, Moments *moments, Error *error);

/* A ModelType's `held_out_squares`, where the state is a Predictor. */
bool folds_held_out_squares(const void *state, const Design *design, const void *shared,
                            size_t split, double *sums);
