/* What a straight line through some columns explains of a target, so that a step can look at the
 * rest. */
#pragma once

#include "base/job.h"
#include "data/dataset.h"

/* Whether the columns are few enough for that to be quick, and not to fit each row's own noise. */
bool residuals_are_worth_it(const Dataset *data);

/* Writes a ridge regression's fit to values[row], for every row. */
bool residuals_explain(const Dataset *data, const Sample *all, const double *values, double *fit,
                       Job *job, Error *error);
