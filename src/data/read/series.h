/* Headers that look like data: years, dates, wavelengths, or the 0,1,2 that pandas writes. */
#pragma once

#include "data/read/shape.h"

/* Whether the row's values form such a series, which the rows below do not. */
bool series_is_header(const Shape *shape, size_t row);
