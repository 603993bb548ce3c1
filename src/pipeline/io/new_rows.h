/* A block of another file as the dataset that a trained model takes. */
#pragma once

#include "data/read/raw_column.h"
#include "pipeline/io/schema.h"

typedef struct {
    Dataset data;
    double *targets;  /* [row], NaN where there is none to score; NULL if the file has no target */
    double *weights;  /* [row], or NULL */
    size_t unexposed; /* rows whose exposure is missing */
    size_t unseen, outside; /* rows with a new level, or with a value beyond the training range */
    size_t *novel;          /* [feature]: cells of either kind */
    size_t new_classes;     /* rows whose target is a class that the model does not know */
    size_t imputed; /* rows that lack a feature which this block lacks far more than training did */
    Conversion *booleans; /* [column]: of numbers that were read as True and False */
    size_t column_count;
    Table *table;
} NewRows;

/* Safe from several threads. Free the rows either way. */
bool new_rows_read(const SchemaMatch *match, const RowBlock *block, NewRows *rows, Job *job,
                   Error *error);
void new_rows_free(NewRows *rows);
