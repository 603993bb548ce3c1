/* What commands work out from the current settings. Each lasts until the command returns, and is
 * NULL, with the call's error set, on failure. */
#pragma once

#include "command/command.h"
#include "eval/evaluation.h"
#include "model/model.h"

const Dataset *call_dataset(Call *call);       /* the rows in use */
const SplitPlan *call_plan(Call *call);        /* the scheme's splits of them */
const Model *call_model(Call *call);           /* fitted to all of them, with details */
const Evaluation *call_evaluation(Call *call); /* on every metric, with held-out predictions */

/* Rough seconds that evaluating the current model would take, on the threads at hand. */
bool call_evaluation_cost(Call *call, double *seconds);
