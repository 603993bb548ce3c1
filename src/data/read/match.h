/* Finds the trained level that another file's cell stands for. */
#pragma once

#include "data/read/dictionary.h"
#include "data/table.h"

/* Start from {0}. */
typedef struct {
    Dictionary exact;
    Dictionary loose; /* each one's `line` is its level; of several alike, the first */
} LevelIndex;

/* The levels are distinct. */
bool level_index_fill(LevelIndex *index, char *const *levels, size_t count, Error *error);
void level_index_free(LevelIndex *index);

/* The level written so; else one that differs in case, width or a final full stop, or is the same
 * number; else CODE_UNSEEN. Safe from several threads. */
int32_t level_index_find(const LevelIndex *index, const char *text);
