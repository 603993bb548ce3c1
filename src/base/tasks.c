#include "base/tasks.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/sysinfo.h>

enum { THREAD_LIMIT = 120 /* OpenBLAS has buffers for 128 callers */, WORKER_STACK = 8 << 20 };

/* Waking a sleeping thread takes longer than the gap between a fit's inner loops. */
static const double spin_seconds = 100e-6;

typedef struct TaskLoop {
    struct TaskLoop *next;         /* among the runner's open loops, oldest first */
    const struct TaskLoop *parent; /* the loop whose task started this one */
    Job *job;
    TaskFunction *task;
    void *context;
    size_t count;
    atomic_size_t next_index;
    size_t helpers; /* this and the next two are under the runner's lock */
    size_t failed_index;
    Error *error;
} TaskLoop;

typedef struct {
    Runner *runner;
    size_t number;
    pthread_t thread;
} PoolThread;

struct Runner {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_size_t changes;
    atomic_size_t threads;
    size_t most_threads;
    TaskLoop *loops;
    PoolThread workers[THREAD_LIMIT];
    size_t worker_count;
    bool stopping;
    StreamBackEnd *back_end;
    void *back_end_self;
};

static thread_local const TaskLoop *current_loop;

static size_t usable_cores(void)
{
    cpu_set_t cores;
    /* The call fails where the kernel allows for more cores than the set holds. */
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores)
                                                           : (size_t)get_nprocs();
}

static void announce(Runner *runner)
{
    atomic_fetch_add(&runner->changes, 1);
    pthread_cond_broadcast(&runner->changed);
}

static void await_change(Runner *runner)
{
    const size_t seen = atomic_load(&runner->changes);
    pthread_mutex_unlock(&runner->lock);
    const double give_up = clock_seconds() + spin_seconds;
    while (atomic_load(&runner->changes) == seen && clock_seconds() < give_up) {
        sched_yield();
    }
    pthread_mutex_lock(&runner->lock);
    while (atomic_load(&runner->changes) == seen) {
        pthread_cond_wait(&runner->changed, &runner->lock);
    }
}

static void work_through(Runner *runner, TaskLoop *loop)
{
    const TaskLoop *outer = current_loop;
    current_loop = loop;
    Error error;
    for (size_t index; (index = atomic_fetch_add(&loop->next_index, 1)) < loop->count;) {
        if (job_check(loop->job, &error) && loop->task(loop->context, index, &error)) {
            continue;
        }
        atomic_store(&loop->next_index, loop->count);
        pthread_mutex_lock(&runner->lock);
        if (index < loop->failed_index) {
            loop->failed_index = index;
            *loop->error = error;
        }
        pthread_mutex_unlock(&runner->lock);
    }
    current_loop = outer;
}

static bool descends_from(const TaskLoop *loop, const TaskLoop *ancestor)
{
    while (loop && loop != ancestor) {
        loop = loop->parent;
    }
    return loop == ancestor;
}

/* With the lock held, works on an open loop inside `within` (NULL for any), or waits for news.
 * A thread that is waiting for its own loop takes nothing unrelated, which might outlast it. */
static void help_or_wait(Runner *runner, const TaskLoop *within)
{
    for (TaskLoop *loop = runner->loops; loop; loop = loop->next) {
        if (atomic_load(&loop->next_index) < loop->count && descends_from(loop, within)) {
            loop->helpers++;
            pthread_mutex_unlock(&runner->lock);
            work_through(runner, loop);
            pthread_mutex_lock(&runner->lock);
            loop->helpers--;
            announce(runner);
            return;
        }
    }
    await_change(runner);
}

static void *worker_main(void *argument)
{
    const PoolThread *worker = argument;
    Runner *runner = worker->runner;
    pthread_mutex_lock(&runner->lock);
    while (!runner->stopping) {
        if (worker->number < runner_threads(runner)) {
            help_or_wait(runner, NULL);
        } else {
            pthread_cond_wait(&runner->changed, &runner->lock);
        }
    }
    pthread_mutex_unlock(&runner->lock);
    return NULL;
}

typedef struct {
    void *(*function)(void *);
    void *argument;
} ThreadBody;

static locale_t c_locale;

static void make_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", NULL);
}

locale_t thread_use_c_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_c_locale);
    return uselocale(c_locale);
}

/* A handler that tidies up after a stack overflow needs room of its own on each thread. */
static void *run_with_signal_stack(void *context)
{
    const ThreadBody body = *(ThreadBody *)context;
    free(context);
    thread_use_c_locale();
    char room[SIGNAL_STACK];
    stack_t before;
    const bool set = sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, &before) == 0;
    void *result = body.function(body.argument);
    if (set) {
        sigaltstack(&before, NULL);
    }
    return result;
}

bool thread_start(pthread_t *thread, void *(*function)(void *), void *argument)
{
    sigset_t asynchronous;
    sigset_t before;
    sigfillset(&asynchronous);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        sigdelset(&asynchronous, faults[i]);
    }
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WORKER_STACK);
    pthread_sigmask(SIG_BLOCK, &asynchronous, &before);
    ThreadBody *body = mem_small(1, sizeof *body);
    *body = (ThreadBody){function, argument};
    const bool started = pthread_create(thread, &attributes, run_with_signal_stack, body) == 0;
    if (!started) {
        free(body);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

/* Workers start when first needed. If the system refuses one, the others do its share. */
static void start_workers(Runner *runner, size_t tasks)
{
    const size_t wanted = MIN(runner_threads(runner) - 1, runner->worker_count + tasks - 1);
    while (runner->worker_count < wanted) {
        PoolThread *worker = &runner->workers[runner->worker_count];
        *worker = (PoolThread){.runner = runner, .number = runner->worker_count + 1};
        if (!thread_start(&worker->thread, worker_main, worker)) {
            return;
        }
        runner->worker_count++;
    }
}

static TaskLoop **link_to(Runner *runner, const TaskLoop *loop)
{
    TaskLoop **link = &runner->loops;
    while (*link != loop) {
        link = &(*link)->next;
    }
    return link;
}

static bool run_alone(const TaskLoop *loop)
{
    current_loop = loop;
    bool ok = true;
    for (size_t index = 0; ok && index < loop->count; index++) {
        ok = job_check(loop->job, loop->error) && loop->task(loop->context, index, loop->error);
    }
    current_loop = loop->parent;
    return ok;
}

bool tasks_run(Job *job, size_t count, TaskFunction *task, void *context, Error *error)
{
    TaskLoop loop = {.parent = current_loop,
                     .job = job,
                     .task = task,
                     .context = context,
                     .count = count,
                     .failed_index = count,
                     .error = error};
    Runner *runner = job ? job->runner : NULL;
    if (count < 2 || !runner || runner_threads(runner) == 1) {
        return run_alone(&loop);
    }
    pthread_mutex_lock(&runner->lock);
    start_workers(runner, count);
    *link_to(runner, NULL) = &loop;
    announce(runner);
    pthread_mutex_unlock(&runner->lock);

    work_through(runner, &loop);

    pthread_mutex_lock(&runner->lock);
    *link_to(runner, &loop) = loop.next;
    while (loop.helpers > 0) {
        help_or_wait(runner, &loop);
    }
    pthread_mutex_unlock(&runner->lock);
    return loop.failed_index == count;
}

typedef struct {
    Job *job;
    const TaskStream *stream;
} HandOver;

static bool hand_to_back_end(void *context, size_t index, Error *error)
{
    (void)index;
    const HandOver *hand_over = context;
    const Runner *runner = hand_over->job->runner;
    return runner->back_end(runner->back_end_self, hand_over->job, hand_over->stream, error);
}

Runner *runner_new(size_t threads)
{
    Runner *runner = mem_small(1, sizeof *runner);
    pthread_mutex_init(&runner->lock, NULL);
    pthread_cond_init(&runner->changed, NULL);
    runner->most_threads = THREAD_LIMIT;
    runner_set_threads(runner, threads);
    return runner;
}

void runner_set_threads(Runner *runner, size_t threads)
{
    threads = threads ? threads : usable_cores();
    atomic_store(&runner->threads, MIN(threads, runner->most_threads));
}

void runner_cap_threads(Runner *runner, size_t most)
{
    runner->most_threads = MIN(most, THREAD_LIMIT);
    runner_set_threads(runner, runner_threads(runner));
}

size_t runner_threads(const Runner *runner)
{
    return runner ? atomic_load(&runner->threads) : 1;
}

void runner_set_back_end(Runner *runner, StreamBackEnd *back_end, void *self)
{
    runner->back_end = back_end;
    runner->back_end_self = self;
}

void runner_free(Runner *runner)
{
    if (!runner) {
        return;
    }
    pthread_mutex_lock(&runner->lock);
    runner->stopping = true;
    announce(runner);
    pthread_mutex_unlock(&runner->lock);
    for (size_t i = 0; i < runner->worker_count; i++) {
        pthread_join(runner->workers[i].thread, NULL);
    }
    pthread_cond_destroy(&runner->changed);
    pthread_mutex_destroy(&runner->lock);
    free(runner);
}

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

static bool stream_locally(Job *job, const TaskStream *stream, Error *error)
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

bool tasks_stream(Job *job, const TaskStream *stream, Error *error)
{
    if (job && job->runner && job->runner->back_end && !current_loop && stream->count > 1) {
        /* As a task, so that the streams inside it are not outermost. */
        return tasks_run(job, 1, hand_to_back_end, &(HandOver){job, stream}, error);
    }
    return stream_locally(job, stream, error);
}
