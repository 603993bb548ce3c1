/* The levels of a column that is still being made. */
#pragma once

#include "base/job.h"
#include "data/table.h"

/* groups[level] is the level itself, an earlier one that stands for itself, or CODE_MISSING. It is
 * overwritten. */
void levels_merge(Column *column, int32_t *groups);

/* Whether the levels are too many for a category: all distinct, or over 50 and over half the rows.
 */
bool levels_are_free_text(const Column *column);

/* Makes a category of a text column: levels sort by value if all are numbers, else by bytes. */
bool levels_make_category(Column *column, Error *error);

/* Sets pair to two levels that differ only in case, width or a final full stop; or to NULLs. */
bool levels_find_alike(const Column *column, const char *pair[2], const Job *job, Error *error);

/* Merges all such levels, each set under its commonest spelling. */
bool levels_fold(Column *column, const Job *job, Error *error);
