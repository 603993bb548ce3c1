/* Streams on this machine's threads: results wait until those before them have been consumed. */
#include "base/tasks.h"

#include <stdlib.h>

/* Tasks run in batches, so that results cannot pile up behind a slow task or consumer. */
enum { BATCH_PER_THREAD = 32 };

typedef struct {
    Archive result;
    bool ready;
} PendingResult;

typedef struct {
    const TaskStream *stream;
    pthread_mutex_t lock;
    PendingResult *slots;
    size_t first; /* of the batch */
    size_t consumed;
    bool consuming; /* stays set after a failure, so that nothing more is consumed */
} Queue;

bool task_consume(const TaskStream *stream, size_t index, Archive *result, Error *error)
{
    Archive reader = archive_reader(result->bytes, result->size);
    const bool ok = stream->consume(stream->context, index, &reader, error);
    archive_release(result);
    return ok && archive_ok(&reader, error);
}

static bool produce_then_consume(void *context, size_t place, Error *error)
{
    Queue *queue = context;
    const size_t index = queue->first + place;
    const TaskStream *stream = queue->stream;
    Archive *result = &queue->slots[index].result;
    if (!stream->produce(stream->context, index, result, error) || !archive_ok(result, error)) {
        return false;
    }
    bool ok = true;
    pthread_mutex_lock(&queue->lock);
    queue->slots[index].ready = true;
    while (!queue->consuming && queue->consumed < stream->count &&
           queue->slots[queue->consumed].ready) {
        const size_t next = queue->consumed++;
        queue->consuming = true;
        pthread_mutex_unlock(&queue->lock);
        ok = task_consume(stream, next, &queue->slots[next].result, error);
        pthread_mutex_lock(&queue->lock);
        queue->consuming = !ok;
    }
    pthread_mutex_unlock(&queue->lock);
    return ok;
}

bool tasks_stream_locally(Job *job, const TaskStream *stream, Error *error)
{
    Queue queue = {.stream = stream, .lock = PTHREAD_MUTEX_INITIALIZER};
    queue.slots = mem_zeroed(stream->count, sizeof *queue.slots, error);
    if (!queue.slots) {
        return false;
    }
    const size_t batch = BATCH_PER_THREAD * runner_threads(job ? job->runner : NULL);
    bool ok = true;
    for (; ok && queue.first < stream->count; queue.first += batch) {
        ok = tasks_run(job, MIN(batch, stream->count - queue.first), produce_then_consume, &queue,
                       error);
    }
    for (size_t i = queue.consumed; i < stream->count; i++) {
        archive_release(&queue.slots[i].result);
    }
    free(queue.slots);
    pthread_mutex_destroy(&queue.lock);
    return ok;
}
