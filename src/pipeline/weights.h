/* Weights and exposures as a fit sees them. */
#pragma once

#include "pipeline/steps/steps.h"

/* Weights that are all whole become the sample's counts, so that every model takes them for copies
 * exactly. Others are scaled to a mean of 1. An exposure leaves only its rates, as the target, and
 * its part in the weights. It changes nothing in unweighted rows. */
bool weights_settle(Rows *rows, Arena *scratch, Error *error);
