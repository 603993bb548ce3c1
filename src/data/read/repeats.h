/* Files that were joined end to end have their header again further down. */
#pragma once

#include "data/read/chunk.h"
#include "data/read/layout.h"

typedef struct {
    size_t count, first_line;
} HeaderRepeats;

/* Turns each row that is written just as the header is into a blank one. */
HeaderRepeats repeats_blank_out(Chunk *chunk, const FileLayout *layout);
