/* Samples of a design's rows, as the number of times that each is used. */
#pragma once

#include "model/design.h"

/* The design's own counts. */
uint32_t *repeats_of(const Design *design, Arena *arena, Error *error);

/* Moves about `fraction` of the rows from `repeats` to `held`, as inner_split() chooses them. */
bool repeats_hold_out(const Design *design, double fraction, uint64_t seed, uint32_t *repeats,
                      uint32_t *held, Error *error);
