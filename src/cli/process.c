#include "cli/process.h"

#include "base/text.h"

#include <cblas.h>
#include <gsl/gsl_errno.h>
#include <malloc.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

/* OpenBLAS's pool of work buffers, which its headers leave out. */
void *blas_memory_alloc(int position);
void blas_memory_free(void *buffer);

enum { BLAS_BUFFER = 128 << 20, ROOM_TO_WORK = 32 << 20 };

static cpu_set_t allowed_cores;
static bool cores_hidden;

/* OpenBLAS starts a thread for each core as it loads, which costs more than a small job does, and
 * tasks never use them. It starts none if it finds only one core. */
static void hide_cores(void)
{
    const int current = sched_getcpu();
    if (current >= 0 && sched_getaffinity(0, sizeof allowed_cores, &allowed_cores) == 0) {
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET((size_t)current, &one);
        cores_hidden = sched_setaffinity(0, sizeof one, &one) == 0;
    }
}

__attribute__((section(".preinit_array"),
               used)) static void (*const before_libraries)(void) = hide_cores;

void process_set_up(void)
{
    if (cores_hidden) {
        sched_setaffinity(0, sizeof allowed_cores, &allowed_cores);
    }
    openblas_set_num_threads(1);
    gsl_set_error_handler_off();

    /* A closed pipe or a file size limit is a failed write, with a message. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

#ifdef M_MMAP_THRESHOLD
    /* Each split asks for the same scratch arrays; reusing them saves faulting them in again. */
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
}

static bool has_room_for(size_t bytes)
{
    void *probe = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return probe != MAP_FAILED && munmap(probe, bytes) == 0;
}

/* OpenBLAS maps a buffer whenever more threads are inside it than ever before, and tries for ever
 * if that is refused. It keeps those that it has, so it is made to take them while there is room.
 */
static bool reserve_blas_buffers(size_t count)
{
    if (!has_room_for(count * BLAS_BUFFER + ROOM_TO_WORK)) {
        return false;
    }
    void **buffers = (void **)mem_small(count, sizeof *buffers);
    for (size_t i = 0; i < count; i++) {
        buffers[i] = blas_memory_alloc(0);
    }
    for (size_t i = 0; i < count; i++) {
        blas_memory_free(buffers[i]);
    }
    free((void *)buffers);
    return true;
}

Runner *process_runner(size_t callers, Error *error)
{
    Runner *runner = runner_new(0);
    const double limit = mem_limit();
    if (isinf(limit)) {
        return runner;
    }
#ifdef M_ARENA_MAX
    /* A thread that finds no room for a heap of its own takes a page for every allocation. */
    mallopt(M_ARENA_MAX, 1);
#endif
    /* Threads past the first are not worth more than a quarter of the room. */
    const size_t threads = MIN(runner_threads(runner), 1 + (size_t)limit / 4 / BLAS_BUFFER);
    const size_t buffers = threads - 1 + callers;
    if (!reserve_blas_buffers(buffers)) {
        error_set(error,
                  "not enough memory: linear algebra needs %s more than the program itself, and "
                  "the limit is %s; raise `ulimit -v` or `-d`",
                  number_bytes((double)(buffers * BLAS_BUFFER + ROOM_TO_WORK)).chars,
                  number_bytes(limit).chars);
        runner_free(runner);
        return NULL;
    }
    runner_cap_threads(runner, threads);
    return runner;
}
