/* New columns from the rows of others. They are not yet finished, and keep the name and type. */
#pragma once

#include "data/dataset.h"

/* Returns the column if `ok`; else releases it. */
Column *column_kept_if(bool ok, Column *column);

/* Every cell is missing. It has the levels of `like`, under the same codes. */
Column *column_blank(const Column *like, size_t rows, Error *error);

/* The sample's rows, in any order, with only the levels that they have. */
Column *column_take(const Column *column, const Sample *rows, Error *error);

/* The rows of `first`, then those of `second`; both have values, or both levels. The levels of
 * `first` keep their codes. */
Column *column_join(const Column *first, const Column *second, Error *error);
