#include "cli/process.h"

#include <cblas.h>
#include <gsl/gsl_errno.h>
#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>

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
