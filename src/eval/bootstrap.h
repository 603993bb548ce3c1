/* What a bootstrap adds to a study: corrections for optimism, and intervals for coefficients. */
#pragma once

#include "eval/study.h"

/* Runs a study of one candidate, of which `whole` is the fit to all rows. Its hooks are not
 * called. */
Evaluation *bootstrap_run(const Study *study, const Pipeline *whole, Job *job, Error *error);
