/* A file's rows in chunks that can be split independently. Where the cuts fall depends on the
 * text alone. */
#pragma once

#include "data/read/input.h"
#include "data/read/layout.h"

typedef struct {
    Buffer text; /* whole rows, whose quotations are sound */
    size_t first_line, line_count;
    bool quoted; /* it has a quotation */
    bool last;   /* it ends with the file's last row that is not blank */
} Chunk;

typedef struct {
    Input *input;
    const FileLayout *layout;
    const Markers *markers;
    Buffer pending; /* read but not yet handed out; starts where a row does */
    size_t line;    /* of its first byte */
    bool finished;
    size_t first_footnote, last_footnote; /* lines that were left out; or 0 */
} Chunker;

/* Fills the chunk, reusing its buffer. Not to be called once `finished`. */
bool chunker_next(Chunker *chunker, Chunk *chunk, Error *error);
