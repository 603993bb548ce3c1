/* Splits inside one fit. A group, and so a row with its noisy copies, stays on one side. */
#pragma once

#include "data/split.h"

/* Holds out about `fraction` of the sample: the latest rows where there are times, else random
 * ones, keeping class shares. Both sides are rows of the dataset, with their counts. */
bool inner_split(const Dataset *data, const Sample *sample, double fraction, uint64_t seed,
                 Arena *arena, Split *split, Error *error);

/* Draws about `draws` rows with replacement. counts[i] is how often the sample's i-th row came. */
bool inner_bag(const Dataset *data, const Sample *sample, size_t draws, uint64_t seed,
               uint32_t *counts, Error *error);
