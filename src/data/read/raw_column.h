/* A column as it was written, and the typed columns that can be made of it. */
#pragma once

#include "base/memory.h"
#include "data/read/dictionary.h"
#include "data/read/missing.h"
#include "data/table.h"

/* Start from {0}. */
typedef struct {
    Dictionary dictionary;
    int32_t *codes; /* [row]: an entry, or CODE_MISSING for an empty cell */
    size_t rows, capacity;
} RawColumn;

/* Up to DICTIONARY_RUN cells. */
bool raw_column_add(RawColumn *raw, const CellText *cells, size_t count, Error *error);
void raw_column_free(RawColumn *raw);

/* As column_format() writes it. Its lines are 0. */
bool raw_column_from_column(RawColumn *raw, const Column *column, Error *error);

/* What became of the cells that were to be numbers or dates. */
typedef struct {
    size_t invalid;      /* those that were not, and are now missing */
    char *first_invalid; /* the caller frees it */
    size_t first_invalid_line;
    unsigned notation;
} Conversion;

/* These make columns that still need column_finish(). */
Column *raw_column_to_values(const RawColumn *raw, const char *name, ColumnType type,
                             const CellFormat *format, const Markers *markers,
                             Conversion *conversion, Error *error);

/* A text column, for which it takes the codes and dictionary out of `raw`. */
Column *raw_column_to_text(RawColumn *raw, const char *name, const Markers *markers, bool keeps_na,
                           Error *error);

/* Whether NA is a level: Namibia, or North America, among other codes of two capitals. */
bool raw_column_keeps_na(const RawColumn *raw, const Markers *markers);
