/* The distinct texts of a column, numbered in order of appearance. */
#pragma once

#include "data/text_pool.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    char *text;
    size_t line; /* where it first came */
    uint32_t length;
    uint32_t count; /* of the times that it was added */
} DictionaryEntry;

/* Start from {0}. */
typedef struct {
    DictionaryEntry *items;
    size_t count, capacity;
    struct DictionarySlot *slots;
    size_t slot_count;
    TextPool texts;
} Dictionary;

bool dictionary_add(Dictionary *dictionary, const char *text, size_t length, size_t line,
                    int32_t *code, Error *error);

typedef struct {
    const char *text;
    size_t length, line;
} CellText;

enum { DICTIONARY_RUN = 32 };

/* Faster, for up to DICTIONARY_RUN cells. An empty one is not added, and its code is -1. */
bool dictionary_add_cells(Dictionary *dictionary, const CellText *cells, size_t count,
                          int32_t *codes, Error *error);

/* Adds the text at `position` in some list, and gives the first position that had the same. */
bool dictionary_first(Dictionary *dictionary, const char *text, size_t position, int32_t *first,
                      Error *error);

/* The text's number, or -1. Safe from several threads. */
int32_t dictionary_find(const Dictionary *dictionary, const char *text, size_t length);
void dictionary_free(Dictionary *dictionary);

/* Each returns a string that the caller frees. */
char *spelling_normal(const char *text); /* composed, and with plain spaces */
char *spelling_folded(const char *text); /* without case, width or a final full stop */

/* A quick test that spelling_normal() would change nothing; it passes most text that is so. */
bool spelling_is_plain(const char *text, size_t length);
