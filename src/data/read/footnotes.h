/* Source lines and footnotes below a table. */
#pragma once

#include "data/read/shape.h"

/* The first of the head's last rows that are such notes; else the number of rows. A row that is
 * merely short is not one, so that a file that was cut off is still refused. */
size_t footnotes_find(const Shape *shape);
