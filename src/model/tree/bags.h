/* A forest's bootstrap samples, and its score on the rows that they leave out. */
#pragma once

#include "model/tree/ensemble.h"

/* `repeats` is by design row. This takes the even streams of the input's seed. */
bool bags_draw(const FitInput *input, size_t tree, uint32_t *repeats, Error *error);

/* Refuses, before any tree is grown, if bags_score() will not have room. */
bool bags_admit(const FitInput *input, Error *error);

/* Gives `fitted` its out-of-bag predictions and their trace. `arena` is for scratch. */
bool bags_score(const FitInput *input, const TreeEnsemble *ensemble, Fitted *fitted, Arena *arena,
                Error *error);
