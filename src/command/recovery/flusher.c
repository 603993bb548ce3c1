#include "command/recovery/flusher.h"

#include "base/tasks.h"
#include "base/text.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

struct Flusher {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t asked;
    Strings waiting;
    bool stopping;
};

/* A failure is not told: the kernel still holds the file, so only a power cut could lose it. */
static void flush(const char *path)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        (void)fsync(descriptor);
        close(descriptor);
    }
}

static void *flush_until_stopped(void *argument)
{
    Flusher *flusher = argument;
    for (bool stopping = false; !stopping;) {
        pthread_mutex_lock(&flusher->lock);
        while (flusher->waiting.count == 0 && !flusher->stopping) {
            pthread_cond_wait(&flusher->asked, &flusher->lock);
        }
        Strings paths = flusher->waiting;
        flusher->waiting = (Strings){0};
        stopping = flusher->stopping;
        pthread_mutex_unlock(&flusher->lock);
        for (size_t i = 0; i < paths.count; i++) {
            flush(paths.items[i]);
        }
        strings_free(&paths);
    }
    return NULL;
}

Flusher *flusher_start(void)
{
    Flusher *flusher = mem_small(1, sizeof *flusher);
    *flusher = (Flusher){.lock = PTHREAD_MUTEX_INITIALIZER, .asked = PTHREAD_COND_INITIALIZER};
    if (!thread_start(&flusher->thread, flush_until_stopped, flusher)) {
        free(flusher);
        return NULL;
    }
    return flusher;
}

void flusher_add(Flusher *flusher, const char *path)
{
    if (!flusher) {
        return;
    }
    pthread_mutex_lock(&flusher->lock);
    if (strings_find(&flusher->waiting, path) == flusher->waiting.count) {
        strings_add(&flusher->waiting, "%s", path);
    }
    pthread_cond_signal(&flusher->asked);
    pthread_mutex_unlock(&flusher->lock);
}

void flusher_stop(Flusher *flusher)
{
    if (!flusher) {
        return;
    }
    pthread_mutex_lock(&flusher->lock);
    flusher->stopping = true;
    pthread_cond_signal(&flusher->asked);
    pthread_mutex_unlock(&flusher->lock);
    pthread_join(flusher->thread, NULL);
    free(flusher);
}
