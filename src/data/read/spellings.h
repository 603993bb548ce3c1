/* The distinct texts of a column, numbered in order of appearance. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    char *text;   /* from malloc; a caller that takes it over leaves NULL */
    size_t count; /* of the times that it was added */
    size_t line;  /* of the first */
} Spelling;

/* Start from {0}. */
typedef struct {
    Spelling *items;
    size_t count, capacity;
    struct SpellingSlot *slots;
    size_t slot_count;
} Spellings;

bool spellings_add(Spellings *spellings, const char *text, size_t length, size_t line,
                   int32_t *code, Error *error);

/* Adds the text at `position` in some list, and gives the first position that had the same. */
bool spellings_first(Spellings *spellings, const char *text, size_t position, int32_t *first,
                     Error *error);

/* The text's number, or -1. Safe from several threads. */
int32_t spellings_find(const Spellings *spellings, const char *text, size_t length);
void spellings_free(Spellings *spellings);

/* Each returns a string that the caller frees. */
char *spelling_normal(const char *text); /* composed, and with plain spaces */
char *spelling_folded(const char *text); /* without case, width or a final full stop */
