/* Allocations that cannot fail, and the headroom that is kept for them. Errors are made of these,
 * so nothing here reports one. */
#include "base/memory.h"

#include <math.h>
#include <pthread.h>
#include <stdckdint.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* Under a limit, arrays must leave HEADROOM for what cannot fail: bookkeeping, the libraries' own
 * allocations and the stack. Small ones leave half, so that small commands go on working after a
 * large one has filled the rest. A thread looks whenever it has asked for PROBE_EVERY more. */
enum { HEADROOM = 16 << 20, PROBE_PIECE = 1 << 18, PROBE_EVERY = 1 << 19 };

static thread_local double asked_since_probe;
static pthread_mutex_t probing = PTHREAD_MUTEX_INITIALIZER;

double mem_limit(void)
{
    struct rlimit space = {RLIM_INFINITY, RLIM_INFINITY};
    struct rlimit data = space;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    const rlim_t limit = MIN(space.rlim_cur, data.rlim_cur);
    return limit == RLIM_INFINITY ? INFINITY : (double)limit;
}

/* Only malloc knows how much of what the process holds is free again. The headroom may lie in
 * pieces. */
static bool malloc_would_give(size_t bytes, size_t headroom)
{
    void *volatile probes[1 + HEADROOM / PROBE_PIECE];
    size_t count = 0;
    bool given = true;
    pthread_mutex_lock(&probing);
    for (; given && count <= headroom / PROBE_PIECE; count++) {
        probes[count] = malloc(count == 0 ? MAX(bytes, 1) : PROBE_PIECE);
        given = probes[count] != NULL;
    }
    while (count > 0) {
        free(probes[--count]);
    }
    pthread_mutex_unlock(&probing);
    return given;
}

bool mem_leaves_headroom(double bytes)
{
    asked_since_probe += bytes;
    if (asked_since_probe < PROBE_EVERY) {
        return true;
    }
    const size_t headroom = bytes < PROBE_PIECE ? HEADROOM / 2 : HEADROOM;
    const bool room = isinf(mem_limit()) || malloc_would_give((size_t)bytes, headroom);
    asked_since_probe = room ? 0 : PROBE_EVERY;
    return room;
}

void *mem_small(size_t count, size_t size)
{
    size_t bytes;
    bytes = ckd_mul(&bytes, MAX(count, 1), size) ? SIZE_MAX / 2 : bytes;
    return memset(mem_resize_small(NULL, bytes), 0, bytes);
}

void *mem_resize_small(void *memory, size_t bytes)
{
    asked_since_probe += (double)bytes;
    void *resized = realloc(memory, MAX(bytes, 1));
    if (!resized) {
        pthread_mutex_lock(&probing); /* another thread's probe may have held the headroom */
        resized = realloc(memory, MAX(bytes, 1));
        pthread_mutex_unlock(&probing);
    }
    if (!resized) {
        /* With not even a few bytes left there is no way to build an error report. */
        fputs("fitscope: out of memory\n", stderr);
        abort();
    }
    return resized;
}

char *mem_string(const char *text)
{
    return mem_substring(text, strlen(text));
}

char *mem_substring(const char *text, size_t length)
{
    length = strnlen(text, length);
    return memcpy(mem_small(length + 1, 1), text, length);
}

void *mem_push(void *array_address, size_t *count, size_t size)
{
    char *array = NULL;
    memcpy(&array, array_address, sizeof array);
    /* The capacity is the next power of two, so it need not be stored. */
    if ((*count & (*count - 1)) == 0) {
        array = mem_resize_small(array, MAX(2 * *count, 1) * size);
        memcpy(array_address, &array, sizeof array);
    }
    return memset(array + (*count)++ * size, 0, size);
}
