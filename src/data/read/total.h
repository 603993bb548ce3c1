/* A last row labelled Total is a summary, not an observation. */
#pragma once

#include "data/read/chunk.h"
#include "data/read/layout.h"

/* A row's label is its first cell that is neither empty nor a whole number, as an index is. */
typedef enum {
    LABEL_NOT_YET,
    LABEL_TOTAL, /* Total, Grand total:, Total (3 rows) or the like */
    LABEL_OTHER,
} RowLabel;

RowLabel total_label(const char *cell);

/* Cuts such a row off the file's last chunk and sets *line to its line, unless rows above it have
 * such a label too. */
bool total_remove(Chunk *chunk, const FileLayout *layout, size_t *line, Error *error);
