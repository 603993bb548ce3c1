/* Expressions over one row at a time, and the rows before it. */
#pragma once

#include "base/job.h"
#include "data/window.h"

/* What lag() and rolling_mean() may use. Each member may be NULL. */
typedef struct {
    Column *time;               /* for a call that names none */
    const Histories *histories; /* of the rows before the table's */
    uint8_t *lacking;           /* [row]: set to 1 where a call finds no value */
} Past;

/* A finished column holding the expression's value on each row. A condition gives 1 or 0. Its
 * `formula` is the source with names written exactly, safe to put in a command. An error points at
 * its place in `source`. Without `past` it cannot look back. */
Column *expr_column(const Table *table, const char *name, const char *source, const Past *past,
                    Job *job, Error *error);

/* The same for a condition: 1 where it holds, 0 where not, missing where that is unknown. */
Column *expr_condition(const Table *table, const char *name, const char *source, Job *job,
                       Error *error);

/* Whether a column's formula, which may be NULL, has a lag or a rolling mean. */
bool expr_looks_back(const char *formula);

/* Sets reads[c] for each column c that the expression names. */
bool expr_inputs(const Table *table, const char *source, bool *reads, Error *error);

/* Appends `name` so that an expression reads it as that column. */
void expr_quote_name(Text *text, const char *name);

/* Visits each name that the expression reads, as it is written. An error points at that name. */
typedef bool NameVisitor(void *context, const char *name, Error *error);
bool expr_visit_names(const char *source, NameVisitor *visit, void *context, Error *error);

/* Adds a note for each text that a valid expression compares with a column that never holds it. */
void expr_warnings(const Table *table, const char *source, Strings *notes);
