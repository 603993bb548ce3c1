/* One of a trained model's columns, made from another file's cells. */
#pragma once

#include "data/expr.h"
#include "data/read/raw_column.h"
#include "pipeline/io/schema.h"

/* A column's cells from one block or many. Start from {0}. */
typedef struct {
    size_t rows, capacity;
    double *values; /* if its field is read as numbers or dates */
    RawColumn raw;  /* else */
} FieldCells;

bool field_cells_add(FieldCells *cells, const SchemaMatch *match, size_t column,
                     const RowBlock *block, Error *error);
void field_cells_free(FieldCells *cells);

/* Empties the cells. `booleans` tells of numbers that were read as True and False. */
Column *new_column_read(FieldCells *cells, const SchemaMatch *match, size_t column,
                        Conversion *booleans, Error *error);

/* `table` has the columns that the formula of `like` reads. `past` may be NULL. */
Column *new_column_derive(const Column *like, const Table *table, const Past *past, Job *job,
                          Error *error);
