/* What is known of each column on the visible rows. */
#pragma once

#include "command/command.h"
#include "command/selection.h"
#include "data/profile.h"

enum { SMALL_BINS = 8, COMMONEST_KEPT = 3 };
enum { LOWER_QUARTILE, MEDIAN, UPPER_QUARTILE, QUARTILE_COUNT };

typedef struct {
    ColumnSummary extent;
    size_t levels;
    LevelCount commonest[COMMONEST_KEPT];

    /* NaN, or zero counts, in a brief account. */
    double sd, quartiles[QUARTILE_COUNT];
    double histogram[SMALL_BINS];
    double association;
} ColumnFacts;

/* Start from {0}, and free the arena whatever happens. */
typedef struct {
    Sample rows;
    size_t first, count; /* the columns that it covers */
    ColumnUse *uses;     /* [table column] */
    ColumnFacts *facts;  /* [table column - first] */
    Arena arena;
} TableFacts;

/* Of the column `only`, or of all for NO_COLUMN. */
bool table_facts(Call *call, size_t only, bool brief, TableFacts *facts);

/* Adds `rows`, and `columns` as a grid that text does not show. */
void table_facts_record(Call *call, const TableFacts *table, bool brief);
