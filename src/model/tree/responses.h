/* The responses, in a unit that suits fixed-point sums. */
#pragma once

#include "model/design.h"

/* Reads the responses and divides them by a power of two, *unit, that brings them near 1, so that
 * their squares and sums neither overflow nor vanish. Classes stay as they are. */
double *read_responses(const Design *design, double *unit, Arena *arena, Error *error);
