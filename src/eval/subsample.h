/* Smaller training sets. */
#pragma once

#include "data/dataset.h"

/* About `share` of the sample's rows, and at least two: the latest where there are times, else
 * random ones, group by group. For one seed, a smaller share is part of a larger one. */
bool subsample(const Dataset *data, const Sample *sample, double share, uint64_t seed, Arena *arena,
               Sample *part, Error *error);
