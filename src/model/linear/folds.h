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
