/* How derived columns depend on others. Each function is one pass over the table. */
#pragma once

#include "data/table.h"

/* Also marks every column that a marked one is derived from, however indirectly. */
bool lineage_mark_sources(const Table *table, bool *marked, Error *error);

/* Adds to each derived column's flags those of every column that it is derived from. */
bool lineage_pass_flags(const Table *table, uint8_t *flags, Error *error);
