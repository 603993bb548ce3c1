/* States that have let go of large columns. An outline of a column keeps its name, type and formula
 * but no cells, which is enough to list a run and to write it as commands. */
#pragma once

#include "command/state.h"

/* Each returns a new reference. */
Column *outline_column(const Column *column);
Table *outline_table(const Table *table);

static inline bool column_is_outline(const Column *column)
{
    return column && !column->values && !column->codes;
}

static inline bool table_is_outline(const Table *table)
{
    return table && table->column_count > 0 && column_is_outline(table->columns[0]);
}

static inline bool state_is_outline(const State *state)
{
    return table_is_outline(state->whole) || table_is_outline(state->table) ||
           column_is_outline(state->filter) || column_is_outline(state->sealed);
}
