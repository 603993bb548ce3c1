/* Numbers such as -999 and -99.99 that stand for missing cells. Taken for measurements, they can
 * give a near-perfect score that means nothing. */
#pragma once

#include "data/table.h"

/* Adds a note that suggests na= for those that a sample of the rows shows. */
void sentinels_note(const Table *table, Strings *notes);
