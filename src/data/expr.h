/* Expressions over one row at a time. */
#pragma once

#include "base/job.h"
#include "data/table.h"

/* A finished column holding the expression's value on each row, with `formula` set. A condition
 * gives 1 or 0. An error points at its place in `source`. */
Column *expr_column(const Table *table, const char *name, const char *source, Job *job,
                    Error *error);

/* Sets reads[c] for each column c that the expression names. */
bool expr_inputs(const Table *table, const char *source, bool *reads, Error *error);
