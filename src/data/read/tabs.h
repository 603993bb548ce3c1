/* Tabs that were doubled by hand, to line columns up. */
#pragma once

#include "data/read/chunk.h"

/* Where a row has too many fields, but just `width` that are not empty, blanks out the extra tabs.
 * Returns the first such line, or 0. */
size_t tabs_undouble(Chunk *chunk, size_t width);
