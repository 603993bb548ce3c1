/* Allocation. Whatever grows with the data can fail with a message; bookkeeping cannot. */
#pragma once

#include "base/error.h"

#include <stddef.h>

/* Arrays that grow with the data. Release them with free(). A count of 0 is allowed. */
void *mem_array(size_t count, size_t size, Error *error);
void *mem_zeroed(size_t count, size_t size, Error *error);

/* Makes *array hold at least `needed` items, doubling *capacity. A failure keeps the old array. */
bool mem_reserve(void *array_address, size_t *capacity, size_t needed, size_t size, Error *error);

/* Refuses, saying how much `purpose` needs, if that is more than the process can get. Ask it too
 * before piling up megabytes of bookkeeping. */
bool mem_admit(double bytes, const char *purpose, Error *error);

/* The bytes that `ulimit -v` or `-d` allows; infinite without either. */
double mem_limit(void);

/* Whether that limit leaves room for bookkeeping once so many more bytes are taken. */
bool mem_leaves_headroom(double bytes);

/* Bookkeeping: structs, names, short lists. Zeroed, never NULL. Release with free(). */
void *mem_small(size_t count, size_t size) __attribute__((returns_nonnull));
void *mem_resize_small(void *memory, size_t bytes) __attribute__((returns_nonnull));
char *mem_string(const char *text) __attribute__((returns_nonnull));
char *mem_substring(const char *text, size_t length) __attribute__((returns_nonnull));

/* Adds a zeroed item to a bookkeeping list that was only ever grown this way, and returns it. */
void *mem_push(void *array_address, size_t *count, size_t size) __attribute__((returns_nonnull));
#define PUSH(array, count) mem_push((void *)&(array), &(count), sizeof(typeof(*(array))))

/* Allocations that are freed together. Start from {0}; one thread at a time. Ask for several
 * arrays, then call arena_ok() once before touching any of them. */
typedef struct {
    struct ArenaBlock *blocks;
    double refused_bytes;
} Arena;

void *arena_array(Arena *arena, size_t count, size_t size);
void *arena_zeroed(Arena *arena, size_t count, size_t size);
void *arena_copy(Arena *arena, const void *items, size_t count, size_t size);
void arena_explain(const Arena *arena, Error *error);
void arena_free(Arena *arena);

/* Moves everything in `from` into `arena`. */
void arena_absorb(Arena *arena, Arena *from);

static inline bool arena_ok(const Arena *arena, Error *error)
{
    if (arena->refused_bytes > 0) {
        arena_explain(arena, error);
        return false;
    }
    return true;
}

#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_array(arena, count, sizeof(Type)))
#define ARENA_ZEROED(arena, Type, count) ((Type *)arena_zeroed(arena, count, sizeof(Type)))
