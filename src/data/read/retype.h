/* A column under a type that the user chose. */
#pragma once

#include "base/job.h"
#include "data/expr.h"

/* Starts from the cells as the file wrote them. Whatever `format` leaves open is worked out from
 * the `shown` rows, and the notes tell of those alone. */
Column *retype_column(const Table *table, size_t index, ColumnType type, const CellFormat *format,
                      const Sample *shown, Strings *notes, Job *job, Error *error);

/* The column that `like` describes, worked out again from its formula and with its type. */
Column *retype_derive(const Table *table, const Column *like, const Past *past, Job *job,
                      Error *error);
