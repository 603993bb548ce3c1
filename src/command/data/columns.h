/* The account of a table's columns that load, generate and describe share. */
#pragma once

#include "command/command.h"

/* Adds `rows` and the `columns` grid for the call's current state. If `brief`, it costs one pass
 * over the table, and text shows only the target and the columns that are left out. */
bool columns_report(Call *call, bool brief);

/* Adds "target: price (regression on its log); 7 features". */
void columns_report_target(Call *call);

/* Follows a guess at the task: says so if it took numbers for classes, and how to overrule it. */
void columns_report_codes(Call *call);

/* Adds a line that lists the columns left out for a reason, or only those that would leak. */
void columns_report_left_out(Call *call, bool only_leaks);
