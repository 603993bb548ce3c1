/* What a report says of the baseline under a time structure. */
#pragma once

#include "data/split.h"
#include "report/report.h"

/* Adds `horizon` and `naive`, and a line on both; nothing where the baseline is the plain mean. */
void report_horizon(Report *report, const Dataset *data, const SplitPlan *plan);
