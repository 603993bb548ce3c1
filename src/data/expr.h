/* Expressions over one row at a time. */
#pragma once

#include "base/job.h"
#include "data/table.h"

/* A finished column holding the expression's value on each row. A condition gives 1 or 0. Its
 * `formula` is the source with names written exactly, safe to put in a command. An error points at
 * its place in `source`. */
Column *expr_column(const Table *table, const char *name, const char *source, Job *job,
                    Error *error);

/* The same for a condition: 1 where it holds, 0 where not, missing where that is unknown. */
Column *expr_condition(const Table *table, const char *name, const char *source, Job *job,
                       Error *error);

/* Sets reads[c] for each column c that the expression names. */
bool expr_inputs(const Table *table, const char *source, bool *reads, Error *error);

/* Appends `name` so that an expression reads it as that column. */
void expr_quote_name(Text *text, const char *name);

/* Visits each name that the expression reads, as it is written. An error points at that name. */
typedef bool NameVisitor(void *context, const char *name, Error *error);
bool expr_visit_names(const char *source, NameVisitor *visit, void *context, Error *error);

/* Adds a note for each text that a valid expression compares with a column that never holds it. */
void expr_warnings(const Table *table, const char *source, Strings *notes);
