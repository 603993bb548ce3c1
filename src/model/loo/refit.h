/* Leave-one-out for the few rows that are too hard for a shortcut: each is fitted without. */
#pragma once

#include "model/type.h"

/* Under scale=minmax, a row at an end of a column's range may be what sets its scale. */
bool refit_mark_extremes(const FitInput *input, bool *hard, Error *error);

size_t refit_count(const FitInput *input, const bool *hard);

/* Replaces every variant's predictions of the rows that are marked. */
bool refit_predict(const FitInput *input, const bool *hard, const Output *output, Error *error);
