/* Signs that a column is not the plain measurement that its cells suggest. */
#pragma once

#include "data/table.h"

/* Whether it is a name like "id", "Case No." or "PassengerId". */
bool usable_is_id_name(const char *name);

/* Whether it has one number and blanks. It need not be finished. */
bool usable_is_tick_box(const Column *column);

/* Unselects the columns that count a new table's rows, unless that would leave no feature. */
void usable_mark_row_numbers(Table *table);

/* Whether it starts unselected only for being a date or free text. */
bool usable_is_last_resort(const Column *column);
