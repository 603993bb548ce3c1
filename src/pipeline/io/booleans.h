/* True and False in one file are 1 and 0 in another. */
#pragma once

#include "data/read/match.h"
#include "data/read/raw_column.h"

/* If every level is a truth value, lets the index find it under its other spellings too. */
bool booleans_add_aliases(LevelIndex *index, char *const *levels, size_t count, Error *error);

/* Whether the levels are truth values, no two of them the same. */
bool booleans_are(char *const *levels, size_t count);

/* Respells True as 1 and False as 0. */
void booleans_to_digits(RawColumn *raw);
