/* A source that passes bytes on and sums them. Saved scripts hold the sum, so it cannot change. */
#pragma once

#include "data/read/source.h"

Source *checksum_open(Source *inner);

/* Of the bytes so far; never 0. */
uint32_t checksum_value(const Source *source);
