/* What else `diagnose` looks for. */
#pragma once

#include "command/command.h"
#include "eval/diagnosis.h"
#include "eval/screening.h"

/* Adds the `findings` grid, and a sentence for each. */
bool report_findings(Call *call, const Dataset *data, const Screening *screening,
                     const Diagnosis *diagnosis);
