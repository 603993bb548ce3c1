/* Keeps a state's two tables in step: `whole`, and `table`, which gives nothing away about the
 * sealed rows. Only a draft may be given to these, as a failure leaves it half changed. */
#pragma once

#include "base/job.h"
#include "command/state.h"

/* Replaces the seal, and the recipe's step for it; NULL for both unseals. */
bool sealing_set(State *state, Column *sealed, const char *step, const Job *job, Error *error);

/* The recipe's step that made the seal, or NULL. */
const char *sealing_step(const State *state);

/* Puts a column of the whole table at `index`, which may be one past the last. Takes over the
 * reference. */
bool sealing_put_column(State *state, size_t index, Column *column, Error *error);
