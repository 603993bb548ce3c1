/* What else `diagnose` looks for. */
#pragma once

#include "command/command.h"
#include "eval/diagnosis.h"

/* Adds the `findings` grid, and a sentence for each. */
bool report_findings(Call *call, const Dataset *data, const Diagnosis *diagnosis);
