/* The rows that `seal` sets aside. */
#pragma once

#include "command/state.h"

/* Whether two states' tables were read or generated alike, and so have the same rows. */
bool state_same_source(const State *a, const State *b);

/* Gives `state` the seal of another with the same source, or none if that has none. */
void seal_copy(State *state, const State *from);
