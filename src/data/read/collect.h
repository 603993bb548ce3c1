/* Joins a reader's blocks into whole columns. */
#pragma once

#include "data/read/raw_column.h"
#include "data/read/reader.h"

/* One field's cells, as its plan read them. Start from {0}. */
typedef struct {
    RawColumn raw;  /* if read as text */
    Column *column; /* if read as numbers or dates; not yet finished */
    size_t capacity;
    Conversion conversion;
    bool other_mark;
} Collected;

/* Runs the reader. Fills collected[field] for each field that its plan reads. */
bool collect_fields(Reader *reader, Collected *collected, size_t *rows, Job *job, Error *error);
void collected_free(Collected *collected);

/* Reads the file again for some of its fields, as text; wanted[field] says which. It is an error if
 * the file no longer has that checksum. */
bool collect_raw(Origin *origin, uint32_t checksum, const bool *wanted, size_t width,
                 Collected *collected, Job *job, Error *error);

/* Adds a block's cells of a field that was read as text. */
bool collect_texts(RawColumn *raw, const RowBlock *block, size_t field, Error *error);

/* Adds what became of a block's cells of a field that was read as numbers or dates. */
void collect_tally(Conversion *conversion, const RowBlock *block, size_t field);
