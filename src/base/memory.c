#include "base/memory.h"

#include "base/system_memory.h"
#include "base/text.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    PAGE = 4096,
    HUGE_PAGES_FROM = 4 << 20,
    ASK_SYSTEM_FROM = 64 << 20, /* below this, asking what is free costs more than it tells */
};

static void refuse(double bytes, const char *purpose, Error *error)
{
    error_set(error,
              "not enough memory: %s needs %s; use fewer rows or columns, or a smaller model",
              purpose, number_bytes(bytes).chars);
}

bool mem_admit(double bytes, const char *purpose, Error *error)
{
    if ((bytes >= ASK_SYSTEM_FROM &&
         bytes > fmin(system_memory_available(""), (double)PTRDIFF_MAX / 2)) ||
        !mem_leaves_headroom(bytes)) {
        refuse(bytes, purpose, error);
        return false;
    }
    return true;
}

/* Faulting a large array in page by page can cost more than filling it. */
static void prefer_huge_pages(void *memory, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    if (bytes >= HUGE_PAGES_FROM) {
        const size_t lead = (uintptr_t)memory % PAGE;
        madvise((char *)memory - lead, bytes + lead, MADV_HUGEPAGE);
    }
#endif
}

static void *allocate(void *old, size_t count, size_t size, bool zeroed, Error *error)
{
    const double wanted = (double)count * (double)size;
    if (!mem_admit(wanted, "this step", error)) {
        return NULL;
    }
    const size_t bytes = MAX(count * size, 1);
    void *memory = zeroed ? calloc(bytes, 1) : realloc(old, bytes);
    if (!memory) {
        refuse(wanted, "this step", error);
        return NULL;
    }
    prefer_huge_pages(memory, bytes);
    return memory;
}

void *mem_array(size_t count, size_t size, Error *error)
{
    return allocate(NULL, count, size, false, error);
}

void *mem_zeroed(size_t count, size_t size, Error *error)
{
    return allocate(NULL, count, size, true, error);
}

bool mem_reserve(void *array_address, size_t *capacity, size_t needed, size_t size, Error *error)
{
    if (needed <= *capacity) {
        return true;
    }
    void *array = NULL;
    memcpy(&array, array_address, sizeof array);
    const size_t larger = MAX(needed, 2 * *capacity);
    array = allocate(array, larger, size, false, error);
    if (!array) {
        return false;
    }
    memcpy(array_address, &array, sizeof array);
    *capacity = larger;
    return true;
}

struct ArenaBlock {
    struct ArenaBlock *next;
    max_align_t items[];
};

enum { ALIGN_FROM = 1024 };

static void *arena_take(Arena *arena, size_t count, size_t size, bool zeroed)
{
    const double wanted = (double)count * (double)size;
    /* Long arrays start on a cache line, where vector loads are cheapest. */
    const size_t padding = wanted >= ALIGN_FROM ? CACHE_LINE : 0;
    Error error;
    struct ArenaBlock *block = NULL;
    if (wanted < (double)PTRDIFF_MAX / 2) {
        block = allocate(NULL, sizeof *block + padding + count * size, 1, zeroed, &error);
    }
    if (!block) {
        arena->refused_bytes += wanted + 1;
        return NULL;
    }
    block->next = arena->blocks;
    arena->blocks = block;
    char *items = (char *)block->items;
    return padding ? items + padding - (uintptr_t)items % CACHE_LINE : items;
}

void *arena_array(Arena *arena, size_t count, size_t size)
{
    return arena_take(arena, count, size, false);
}

void *arena_zeroed(Arena *arena, size_t count, size_t size)
{
    return arena_take(arena, count, size, true);
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = arena_array(arena, count, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

void arena_explain(const Arena *arena, Error *error)
{
    refuse(arena->refused_bytes, "this step", error);
}

void arena_absorb(Arena *arena, Arena *from)
{
    struct ArenaBlock **end = &from->blocks;
    while (*end) {
        end = &(*end)->next;
    }
    *end = arena->blocks;
    arena->blocks = from->blocks;
    arena->refused_bytes += from->refused_bytes;
    *from = (Arena){0};
}

void arena_free(Arena *arena)
{
    struct ArenaBlock *block = arena->blocks;
    *arena = (Arena){0};
    while (block) {
        struct ArenaBlock *next = block->next;
        free(block);
        block = next;
    }
}
