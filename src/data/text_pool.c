#include "data/text_pool.h"

#include <string.h>

enum { FIRST_PAGE = 64, LARGEST_PAGE = 8 << 20 };

char *text_pool_add(TextPool *pool, const char *text, size_t length, Error *error)
{
    if (pool->room <= length) {
        pool->page_size = MIN(MAX(2 * pool->page_size, FIRST_PAGE), LARGEST_PAGE);
        pool->room = MAX(pool->page_size, length + 1);
        pool->next = ARENA_ARRAY(&pool->pages, char, pool->room);
    }
    if (!arena_ok(&pool->pages, error)) {
        return NULL;
    }
    char *copy = memcpy(pool->next, text, length);
    copy[length] = '\0';
    pool->next += length + 1;
    pool->room -= length + 1;
    return copy;
}

void text_pool_free(TextPool *pool)
{
    arena_free(&pool->pages);
    *pool = (TextPool){0};
}
