/* Whether a column of whole numbers holds codes for classes, rather than ratings or counts. */
#pragma once

#include "data/dataset.h"

/* Goes by its name, and by whether rows with neighbouring codes are alike in the other columns.
 * It reads no row but `rows`, and answers no when in doubt. */
bool class_codes_detect(const Table *table, size_t column, const Sample *rows);
