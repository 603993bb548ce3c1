/* The rows that `seal` sets aside. */
#pragma once

#include "command/state.h"

/* Gives `state` the seal of another with the same source, or none if that has none. */
void seal_copy(State *state, const State *from);
