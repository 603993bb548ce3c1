/* The moments of a design's columns and response. Under K-fold each fold's are gathered once, and a
 * training set's are the merger of its folds'. */
#pragma once

#include "model/type.h"
#include "num/moments.h"

/* A ModelType's `prepare`. */
bool gather_prepare(const PrepareInput *input, Arena *arena, const void **shared, Error *error);

/* Fills new moments, with the response last and divided by `unit`. */
bool gather_moments(const FitInput *input, double unit, Moments *moments, Error *error);
