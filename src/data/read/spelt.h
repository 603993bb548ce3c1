/* A column as it was spelt, and the typed columns that can be made of it. */
#pragma once

#include "base/memory.h"
#include "data/read/missing.h"
#include "data/read/spellings.h"
#include "data/table.h"

/* Start from {0}. */
typedef struct {
    Spellings spellings;
    int32_t *codes; /* [row]: a spelling, or CODE_MISSING for an empty cell */
    size_t rows, capacity;
} Spelt;

/* Up to SPELLINGS_RUN cells. */
bool spelt_add(Spelt *spelt, const CellText *cells, size_t count, Error *error);
void spelt_free(Spelt *spelt);

/* As column_format() writes it. Its lines are 0. */
bool spelt_from_column(Spelt *spelt, const Column *column, Error *error);

/* What became of the cells that were to be numbers or dates. */
typedef struct {
    size_t odd;      /* those that were not, and are now missing */
    char *first_odd; /* the caller frees it */
    size_t first_odd_line;
    unsigned dress;
} Conversion;

/* These make columns that still need column_finish(). */
Column *spelt_to_values(const Spelt *spelt, const char *name, ColumnType type,
                        const CellFormat *format, const Markers *markers, Conversion *conversion,
                        Error *error);

/* A text column, for which it takes the codes and spellings out of `spelt`. */
Column *spelt_to_text(Spelt *spelt, const char *name, const Markers *markers, bool keeps_na,
                      Error *error);

/* Whether NA is a level: Namibia, or North America, among other codes of two capitals. */
bool spelt_keeps_na(const Spelt *spelt, const Markers *markers);
