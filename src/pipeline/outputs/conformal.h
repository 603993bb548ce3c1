/* The quantile of out-of-fold scores that a new row's score exceeds with a given chance. */
#pragma once

#include "pipeline/outputs/type.h"

/* Of scores[row] times `sign`. It fails where the rows are too few for so small a chance. */
bool conformal_quantile(const StageInput *input, const double *scores, double sign, double chance,
                        double *quantile, Error *error);
