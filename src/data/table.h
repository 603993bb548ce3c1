/* Immutable typed columns. Tables and columns are counted references, safe to share between
 * threads; a changed table is a new one that shares the other columns. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "data/text_pool.h"

#include <stdatomic.h>
#include <stdint.h>

typedef uint32_t Row;

#define NO_COLUMN SIZE_MAX

enum { CODE_MISSING = -1, CODE_UNSEEN = -2 };

typedef enum { COLUMN_NUMBER, COLUMN_CATEGORY, COLUMN_DATE, COLUMN_TEXT } ColumnType;

enum { DATE_FORMAT_SIZE = 48, UNIT_SIZE = 24 };

/* How a column's cells were read, so that another file's can be read alike. */
typedef struct {
    char decimal;                 /* ',' for decimal commas; anything else means a point */
    bool fold;                    /* levels that differ in case, width or a final stop are one */
    bool forced;                  /* by `type`: any number of cells may fail to fit */
    char dates[DATE_FORMAT_SIZE]; /* a format for date_read() */
    char unit[UNIT_SIZE];         /* that follows its numbers, or "" */
} CellFormat;

/* One allocation for many columns' values, which the system can then back with huge pages. */
typedef struct {
    atomic_size_t references;
    double values[];
} Slab;

Slab *slab_new(size_t count, Error *error);
void slab_release(Slab *slab); /* NULL is allowed */

typedef struct Column {
    atomic_size_t references;
    char *name;
    ColumnType type;
    size_t rows;
    double *values; /* numbers, and dates as days since 1970; NaN is missing. Else NULL. */
    int32_t *codes; /* categories and text: a position in `levels`, or CODE_MISSING. Else NULL. */
    char **levels;  /* a category's are sorted */
    size_t level_count;
    char *formula; /* the expression of a derived column, else NULL */

    TextPool level_texts; /* where `levels` point */
    Slab *slab;           /* a reference to where `values` lie, unless they come from malloc */
    CellFormat format;
    size_t field; /* its position in the table's file, or NO_COLUMN */
    bool unnamed; /* the file's header left its name blank */

    /* Set by column_finish(). */
    size_t missing;
    const char *unusable; /* why it starts unselected: "constant", "identifier"...; else NULL */
} Column;

/* What a generated table's target would be without noise. */
typedef struct Truth Truth;

/* Where a loaded table came from. */
typedef struct Origin Origin;

typedef struct Table {
    atomic_size_t references;
    char *name; /* as the title bar shows it */
    size_t rows, column_count;
    Column **columns;
    uint32_t checksum;  /* of the bytes that it was read from; 0 if generated */
    Origin *origin;     /* a counted reference; NULL if generated */
    const Truth *truth; /* NULL unless generated */
    double noise;       /* the sd that was added to the truth */
} Table;

/* Has room for `values` or `codes`. Fill it, then call column_finish(). The list of its
 * levels comes from malloc. */
Column *column_new(const char *name, ColumnType type, size_t rows, Error *error);
bool column_finish(Column *column, Error *error);
Column *column_retain(Column *column);
void column_release(Column *column); /* NULL is allowed, here and below */

/* Adds a copy to `levels`, which has room for it. */
bool column_add_level(Column *column, const char *text, Error *error);

const char *column_type_name(ColumnType type);
bool column_is_missing(const Column *column, size_t row);

/* Appends a cell as a user would write it; nothing for a missing one. */
void column_format(const Column *column, size_t row, Text *text);

/* Its `columns` start as NULL; each one put there is a reference that the table takes over. */
Table *table_new(const char *name, size_t rows, size_t column_count);

/* A table with `column` at `index`, which may be column_count. It takes over the reference. */
Table *table_with_column(const Table *table, size_t index, Column *column);
Table *table_retain(Table *table);
void table_release(Table *table);

/* Matches exactly, else ignoring case. The error suggests the nearest name. */
bool table_find(const Table *table, const char *name, size_t *index, Error *error);
