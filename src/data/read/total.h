/* A last row labelled Total is a summary, not an observation. */
#pragma once

#include "data/read/chunk.h"
#include "data/read/layout.h"

/* Whether a cell reads Total, Grand total or the like. */
bool total_is_label(const char *text);

/* Cuts such a row off the file's last chunk and sets *line to its line, unless rows above it have
 * such a label too. */
bool total_remove(Chunk *chunk, const FileLayout *layout, size_t *line, Error *error);
