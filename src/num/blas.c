#include "num/blas.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The serial build has the same soname as the others but no locks, so two callers may be given one
 * work buffer. The OpenMP build keeps a count of threads for each caller. */
bool blas_enter(void)
{
    static thread_local bool one_thread;
    const int build = openblas_get_parallel();
    if (build == OPENBLAS_OPENMP && !one_thread) {
        pthread_mutex_lock(&lock);
        openblas_set_num_threads(1);
        pthread_mutex_unlock(&lock);
        one_thread = true;
    }
    if (build == OPENBLAS_SEQUENTIAL) {
        pthread_mutex_lock(&lock);
    }
    return build == OPENBLAS_SEQUENTIAL;
}

void blas_leave(const bool *locked)
{
    if (*locked) {
        pthread_mutex_unlock(&lock);
    }
}
