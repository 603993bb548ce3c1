/* Makes again the tables and the filter that a past run has let go of. */
#pragma once

#include "base/job.h"
#include "command/state.h"

/* `then` with all its cells, as a new reference; NULL if its file is gone or has changed. It
 * borrows the tables of `now` where they are the same. */
State *rebuild_state(const State *then, const State *now, Job *job, Error *error);
