/* What commands work out from the current settings. Each lasts until the command returns, and is
 * NULL, with the call's error set, on failure. */
#pragma once

#include "command/command.h"
#include "eval/study.h"
#include "pipeline/io/trained_model.h"

const Dataset *call_dataset(Call *call);       /* the rows in use */
const SplitPlan *call_plan(Call *call);        /* the scheme's splits of them */
const Pipeline *call_model(Call *call);        /* fitted to all of them, with details */
const Evaluation *call_evaluation(Call *call); /* on every metric, with held-out predictions */

/* call_model() with its schema. It borrows from the call. Free it either way. */
bool call_trained_model(Call *call, TrainedModel *trained);

/* Of a cross-fitted model: a study of it on its own folds, and its evaluation there. */
bool call_own_study(Call *call, Study *study);
const Evaluation *call_own_evaluation(Call *call);

/* Whether those stand in for the scheme's when held-out rows are looked into: where the model has
 * them, and the scheme is the default one. The second gives the evaluation that follows. */
bool state_uses_own_folds(const State *state);
const Evaluation *call_held_out(Call *call);

/* Makes it what call_model() gives for the current settings, and takes it over. */
void call_keep_model(Call *call, Pipeline *model);

bool state_same_splits(const State *a, const State *b);

/* The baseline's scores on the same splits. */
const Evaluation *call_baseline(Call *call);

/* A fit to all rows that is the caller's to free. It has details if there is one spec. */
Pipeline *call_fit(Call *call, const Dataset *data, const Spec *const *specs, size_t count,
                   Job *job);

/* Starts a study of the scheme's splits, with training scores on the chosen metric. It is left to
 * give it candidates. Its hooks' `self` is the call. */
bool call_study(Call *call, Study *study);

/* Comes before work of about so many seconds of one core. A live refresh is refused if that is
 * long, and told to run `starter`; anyone else is warned if it is very long. */
bool call_admit(Call *call, double seconds, const char *starter);
