/* What no state may have, whichever command would bring it about: a lag of the target that is
 * shorter than the gap, or one that shows sealed rows to open ones. */
#pragma once

#include "command/state.h"

bool lag_rules_check_gap(const State *state, Error *error);

/* Checks both rules. Also notes the lags that a change of structure has taken out of the features.
 */
bool lag_rules_check(const State *before, const State *after, Strings *notes, Error *error);
