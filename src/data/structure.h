/* What will be new about new data, and so what every split must keep apart. */
#pragma once

#include "data/dataset.h"

typedef enum {
    STRUCTURE_ROWS,
    STRUCTURE_DUPLICATES,
    STRUCTURE_GROUP,
    STRUCTURE_TIME
} StructureKind;

/* A plain value. {0} is independent rows. */
typedef struct {
    StructureKind kind;
    size_t column; /* of a group or time; else 0 */
    size_t gap;    /* under time, rows left out before each test set */
} Structure;

const char *structure_kind_name(StructureKind kind);
bool structure_equal(const Structure *a, const Structure *b);
size_t structure_column(const Structure *structure); /* or NO_COLUMN */

/* Appends " group=site" or " time=day gap=7"; nothing for independent rows. */
void structure_format(const Structure *structure, const Table *table, Text *text);

/* Whether a column counts in telling copies from different rows, and subjects from each other. */
bool structure_compares(const Column *column);

/* Gives a dataset of these rows of the table its groups, or its times and gap. Rows without a
 * level are one group, and rows without a time are the earliest. Copies agree in `target`, which
 * may be NO_COLUMN, and in every column that counts, whether it is a feature or not. */
bool structure_apply(const Structure *structure, const Table *table, size_t target,
                     const Sample *rows, Dataset *data, Error *error);

/* What a table looks like, for one target. A plain value. */
typedef struct {
    Structure structure;
    Structure alternative;     /* another that the table could have; else rows */
    const char *reason, *sign; /* static: a few words, and one or two; the second may be NULL */
    bool copies;               /* it has them, whatever the structure */
} Detection;

/* It looks at a sample of the rows. */
bool structure_detect(const Table *table, const Sample *rows, size_t target, Task task,
                      Detection *detection, Error *error);
