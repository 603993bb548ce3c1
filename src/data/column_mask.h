/* A column that gives nothing away about the rows that are hidden. */
#pragma once

#include "data/dataset.h"

/* A column as long as `column`, whose levels, count of missing cells and usability are those of the
 * `shown` rows alone. Its other cells must not be read. It may be a new reference to `column`. */
Column *column_masked(Column *column, const Sample *shown, Error *error);
