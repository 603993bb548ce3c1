/* One stream across the ranks. On each, lanes compute while the main thread carries messages. A
 * rank with an idle lane asks rank 0 for the next task, so uneven tasks balance. Every task is
 * answered, after a failure with "cancelled", so each rank knows when no more mail can come. */
#include "mpi/cluster.h"

#include <limits.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { TAG_ASK, TAG_TASK, TAG_RESULT };
enum { SHORTEST_NAP = 20000, LONGEST_NAP = 500000 }; /* nanoseconds */

#define NO_TASK UINT64_MAX

/* Follows the result's bytes, or the error's message, in a message. */
typedef struct {
    uint64_t index, outcome;
} Trailer;

typedef struct Parcel {
    struct Parcel *next;
    Archive message;
    MPI_Request *sends; /* one for each rank */
} Parcel;

typedef struct {
    Archive bytes;
    bool ready;
} Arrival;

typedef struct {
    Cluster *cluster;
    const TaskStream *stream;
    Job job;

    pthread_mutex_t lock; /* over this group */
    pthread_cond_t dealt;
    size_t idle_lanes;
    uint64_t next_task; /* on rank 0 the next to deal; elsewhere one in hand, or NO_TASK */
    bool exhausted;
    Parcel *outbox;

    Parcel *in_flight;
    bool asking;
    int ranks_dismissed;
    Arrival *results;
    size_t arrived, consumed;
    Error error;
} Exchange;

static uint64_t take_task(Exchange *exchange)
{
    pthread_mutex_lock(&exchange->lock);
    uint64_t task = NO_TASK;
    if (exchange->cluster->rank == 0) {
        task = exchange->next_task < exchange->stream->count ? exchange->next_task++ : NO_TASK;
    } else {
        exchange->idle_lanes++;
        while (exchange->next_task == NO_TASK && !exchange->exhausted) {
            pthread_cond_wait(&exchange->dealt, &exchange->lock);
        }
        exchange->idle_lanes--;
        task = exchange->next_task;
        exchange->next_task = NO_TASK;
    }
    pthread_mutex_unlock(&exchange->lock);
    return task;
}

static Archive answer(Exchange *exchange, uint64_t index)
{
    const TaskStream *stream = exchange->stream;
    Archive message = {0};
    Error error = {0};
    Trailer trailer = {index, ERROR_NONE};
    bool ok = job_check(&exchange->job, &error) &&
              stream->produce(stream->context, index, &message, &error);
    archive_numbers(&message, &trailer, 2, sizeof index);
    ok = ok && archive_ok(&message, &error) &&
         (message.size <= INT_MAX || FAIL(&error, "a task's result passes MPI's limit of 2 GB"));
    if (!ok) {
        archive_release(&message);
        trailer.outcome = error.kind;
        archive_numbers(&message, error.message, strlen(error.message), 1);
        archive_numbers(&message, &trailer, 2, sizeof index);
    }
    return message;
}

static bool run_lane(void *context, size_t lane, Error *error)
{
    (void)lane;
    (void)error;
    Exchange *exchange = context;
    for (uint64_t task; (task = take_task(exchange)) != NO_TASK;) {
        Parcel *parcel = mem_small(1, sizeof *parcel);
        parcel->message = answer(exchange, task);
        pthread_mutex_lock(&exchange->lock);
        parcel->next = exchange->outbox;
        exchange->outbox = parcel;
        pthread_mutex_unlock(&exchange->lock);
    }
    return true;
}

static void *run_lanes(void *context)
{
    Exchange *exchange = context;
    Job never_cancelled = {.runner = exchange->job.runner};
    Error error;
    tasks_run(&never_cancelled, runner_threads(never_cancelled.runner), run_lane, exchange, &error);
    return NULL;
}

static void note_failure(Exchange *exchange, const Error *error)
{
    if (exchange->error.kind == ERROR_NONE || exchange->error.kind == ERROR_CANCELLED) {
        exchange->error = *error;
    }
    job_cancel(&exchange->job);
}

/* Takes over the message. */
static void file_result(Exchange *exchange, Archive message)
{
    Trailer trailer;
    message.size -= sizeof trailer;
    Archive reader = archive_reader(message.bytes + message.size, sizeof trailer);
    archive_numbers(&reader, &trailer, 2, sizeof trailer.index);
    exchange->arrived++;
    exchange->results[trailer.index] = (Arrival){message, true};
    Error error;
    if (trailer.outcome != ERROR_NONE) {
        error_set(&error, "%.*s", (int)message.size, (const char *)message.bytes);
        error.kind = (ErrorKind)trailer.outcome;
        note_failure(exchange, &error);
    }
    while (exchange->error.kind == ERROR_NONE && exchange->consumed < exchange->stream->count &&
           exchange->results[exchange->consumed].ready) {
        const size_t index = exchange->consumed++;
        if (!task_consume(exchange->stream, index, &exchange->results[index].bytes, &error)) {
            note_failure(exchange, &error);
        }
    }
}

static Archive blank_message(size_t size)
{
    return (Archive){.bytes = mem_resize_small(NULL, size), .size = size, .capacity = size};
}

static bool send_result(Exchange *exchange)
{
    const Cluster *cluster = exchange->cluster;
    pthread_mutex_lock(&exchange->lock);
    Parcel *parcel = exchange->outbox;
    exchange->outbox = parcel ? parcel->next : NULL;
    pthread_mutex_unlock(&exchange->lock);
    if (!parcel) {
        return false;
    }
    parcel->sends = mem_small((size_t)cluster->size, sizeof(MPI_Request));
    for (int rank = 0; rank < cluster->size; rank++) {
        MPI_Isend(parcel->message.bytes, (int)parcel->message.size, MPI_BYTE, rank, TAG_RESULT,
                  MPI_COMM_WORLD, &parcel->sends[rank]);
    }
    parcel->next = exchange->in_flight;
    exchange->in_flight = parcel;
    return true;
}

static void free_delivered(Exchange *exchange)
{
    for (Parcel **link = &exchange->in_flight; *link;) {
        Parcel *parcel = *link;
        int delivered = 0;
        MPI_Testall(exchange->cluster->size, parcel->sends, &delivered, MPI_STATUSES_IGNORE);
        if (!delivered) {
            link = &parcel->next;
            continue;
        }
        *link = parcel->next;
        archive_release(&parcel->message);
        free(parcel->sends);
        free(parcel);
    }
}

static bool ask_for_task(Exchange *exchange)
{
    pthread_mutex_lock(&exchange->lock);
    const bool wanted = exchange->idle_lanes > 0 && exchange->next_task == NO_TASK &&
                        !exchange->exhausted && !exchange->asking;
    pthread_mutex_unlock(&exchange->lock);
    if (wanted) {
        MPI_Send(NULL, 0, MPI_BYTE, 0, TAG_ASK, MPI_COMM_WORLD);
        exchange->asking = true;
    }
    return wanted;
}

static bool receive(Exchange *exchange)
{
    int waiting = 0;
    int size = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &waiting, &status);
    if (!waiting) {
        return false;
    }
    MPI_Get_count(&status, MPI_BYTE, &size);
    Archive message = blank_message((size_t)size);
    MPI_Recv(message.bytes, size, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    if (status.MPI_TAG == TAG_RESULT) {
        file_result(exchange, message);
        return true;
    }
    if (status.MPI_TAG == TAG_ASK) {
        const uint64_t task = take_task(exchange);
        MPI_Send(&task, sizeof task, MPI_BYTE, status.MPI_SOURCE, TAG_TASK, MPI_COMM_WORLD);
        exchange->ranks_dismissed += task == NO_TASK;
    } else {
        pthread_mutex_lock(&exchange->lock);
        memcpy(&exchange->next_task, message.bytes, sizeof exchange->next_task);
        exchange->exhausted = exchange->next_task == NO_TASK;
        exchange->asking = false;
        pthread_cond_broadcast(&exchange->dealt);
        pthread_mutex_unlock(&exchange->lock);
    }
    archive_release(&message);
    return true;
}

static bool finished(const Exchange *exchange)
{
    const Cluster *cluster = exchange->cluster;
    const bool dealing_over =
        cluster->rank == 0 ? exchange->ranks_dismissed == cluster->size - 1 : exchange->exhausted;
    return dealing_over && exchange->arrived == exchange->stream->count && !exchange->in_flight;
}

/* MPI's own waits spin, which would take a core from the lanes. */
static void carry_messages(Exchange *exchange)
{
    for (long nap = SHORTEST_NAP; !finished(exchange);) {
        const bool busy = ask_for_task(exchange) || send_result(exchange) || receive(exchange);
        free_delivered(exchange);
        if (!busy) {
            nanosleep(&(struct timespec){.tv_nsec = nap}, NULL);
        }
        nap = busy ? SHORTEST_NAP : MIN(nap + nap / 4, LONGEST_NAP);
    }
}

bool cluster_stream(void *self, Job *job, const TaskStream *stream, Error *error)
{
    Cluster *cluster = self;
    if (cluster->parted) {
        return FAIL(error, "the ranks are no longer in step");
    }
    if (!cluster_meet(cluster, &(Position){.point = MEET_STREAM, .work = stream->count}, error)) {
        return false;
    }
    Exchange exchange = {.cluster = cluster,
                         .stream = stream,
                         .job = JOB_PART(job, 0),
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .dealt = PTHREAD_COND_INITIALIZER,
                         .next_task = cluster->rank == 0 ? 0 : NO_TASK,
                         .results = mem_small(stream->count, sizeof(Arrival))};
    pthread_t lanes;
    if (!thread_start(&lanes, run_lanes, &exchange)) {
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    carry_messages(&exchange);
    pthread_join(lanes, NULL);
    for (size_t i = exchange.consumed; i < stream->count; i++) {
        archive_release(&exchange.results[i].bytes);
    }
    free(exchange.results);
    if (exchange.error.kind != ERROR_NONE) {
        *error = exchange.error;
    }
    return exchange.error.kind == ERROR_NONE;
}
