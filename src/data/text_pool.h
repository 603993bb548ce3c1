/* Strings that stay where they are and are freed together. A column may have millions, which one
 * allocation each would make slow to read and to let go. */
#pragma once

#include "base/memory.h"

/* Start from {0}. */
typedef struct {
    Arena pages;
    char *next;
    size_t room, page_size;
} TextPool;

/* The copy ends with a NUL. */
char *text_pool_add(TextPool *pool, const char *text, size_t length, Error *error);
void text_pool_free(TextPool *pool);
