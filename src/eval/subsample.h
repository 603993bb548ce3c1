/* Smaller samples of the rows. */
#pragma once

#include "data/dataset.h"

/* About `share` of the sample's rows, and at least two: the latest where there are times, else
 * random ones, group by group. For one seed, a smaller share is part of a larger one. */
bool subsample(const Dataset *data, const Sample *sample, double share, uint64_t seed, Arena *arena,
               Sample *part, Error *error);

/* At most `most` rows spread over the dataset, always the same ones. Check the arena after. */
Sample subsample_evenly(const Dataset *data, size_t most, Arena *arena);
