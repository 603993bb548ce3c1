/* From design rows to their neighbours, and from those to predictions. */
#include "model/knn/knn.h"

#include "base/tasks.h"
#include "num/sort.h"
#include "num/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { READ_ROWS = 1024, CHUNK_CELLS = 1 << 22 };

bool knn_read_points(const Design *design, double unit, size_t first, size_t count, double *out,
                     Job *job, Error *error)
{
    const size_t step = MAX(1, MIN(READ_ROWS, CHUNK_CELLS / design->columns));
    for (size_t at = 0; at < count; at += step) {
        const size_t rows = MIN(step, count - at);
        design_read_rows(design, first + at, rows, out + at * design->columns);
        vector_scale(unit, out + at * design->columns, rows * design->columns);
        if (!job_check(job, error)) {
            return false;
        }
    }
    return true;
}

/* A run of design rows, in blocks that lie close together. */
typedef struct {
    const Knn *knn;
    const Design *design;
    NeighbourTaker *take;
    void *context;
    size_t first, count;
    double *queries;
    uint32_t *order;
    Job *job;
} QueryChunk;

/* Nearer neighbours are added once, for all the variants that include them. */
void knn_vote(const Knn *knn, const Neighbour *found, size_t count, size_t classes,
              const Output *output, size_t row)
{
    const size_t width = MAX(classes, 1);
    double sums[CLASS_LIMIT];
    memset(sums, 0, width * sizeof *sums);
    double total = 0;
    double taken = 0;
    double used = 0; /* of the repeats of the neighbour at `rank` */
    size_t rank = 0;
    for (size_t i = 0; i < knn->variants; i++) {
        const size_t variant = knn->by_size[i];
        while (taken < knn->sizes[variant] && rank < count && found[rank].point != NO_POINT) {
            const Neighbour *next = &found[rank];
            const double repeats = knn->repeats ? knn->repeats[next->point] : 1;
            const double copies = MIN(repeats - used, knn->sizes[variant] - taken);
            const bool fades = knn->by_distance && next->distance > found->distance;
            const double say = knn->weights ? copies * knn->weights[next->point] : copies;
            const double weight = fades ? say * sqrt(found->distance / next->distance) : say;
            const double response = knn->responses[next->point];
            sums[classes ? (size_t)response : 0] += classes ? weight : weight * response;
            total += weight;
            taken += copies;
            used = used + copies < repeats ? used + copies : 0;
            rank += used == 0;
        }
        double *out = output->values + variant * output->stride + row * width;
        for (size_t k = 0; k < width; k++) {
            out[k] = sums[k] / total;
        }
    }
}

static bool search_block(void *context, size_t block, Error *error)
{
    const QueryChunk *chunk = context;
    const NeighbourIndex *index = &chunk->knn->index;
    const uint32_t *order = chunk->order + block * QUERY_BLOCK;
    const size_t count = MIN(QUERY_BLOCK, chunk->count - block * QUERY_BLOCK);
    const double *queries[QUERY_BLOCK];
    for (size_t q = 0; q < count; q++) {
        queries[q] = chunk->queries + order[q] * index->columns;
    }
    Neighbour *found = mem_array(count * index->wanted, sizeof *found, error);
    const bool ok = found && neighbours_find(index, queries, count, found, chunk->job, error);
    for (size_t q = 0; ok && q < count; q++) {
        chunk->take(chunk->context, chunk->first + order[q], found + q * index->wanted);
    }
    free(found);
    job_advance(chunk->job, (double)count / (double)chunk->design->sample.size);
    return ok;
}

static bool search_chunk(QueryChunk *chunk, double *places, Error *error)
{
    const Knn *knn = chunk->knn;
    if (!knn_read_points(chunk->design, knn->unit, chunk->first, chunk->count, chunk->queries,
                         chunk->job, error)) {
        return false;
    }
    for (size_t i = 0; i < chunk->count; i++) {
        places[i] = (double)neighbours_place(&knn->index, chunk->queries + i * knn->index.columns);
    }
    return sort_order(places, chunk->count, chunk->order, error) &&
           tasks_run(chunk->job, divide_up(chunk->count, QUERY_BLOCK), search_block, chunk, error);
}

bool knn_search(const Knn *knn, const Design *design, NeighbourTaker *take, void *context, Job *job,
                Error *error)
{
    const size_t rows = design->sample.size;
    const size_t step = MIN(rows, CHUNK_CELLS / MAX(design->columns, 16));
    Arena arena = {0};
    QueryChunk chunk = {.knn = knn, .design = design, .take = take, .context = context, .job = job};
    chunk.queries = ARENA_ARRAY(&arena, double, step * design->columns);
    chunk.order = ARENA_ARRAY(&arena, uint32_t, step);
    double *places = ARENA_ARRAY(&arena, double, step);
    bool ok = arena_ok(&arena, error);
    for (; ok && chunk.first < rows; chunk.first += step) {
        chunk.count = MIN(step, rows - chunk.first);
        ok = search_chunk(&chunk, places, error);
    }
    arena_free(&arena);
    return ok;
}

typedef struct {
    const Knn *knn;
    size_t classes;
    const Output *output;
} Vote;

static void poll_row(void *context, size_t row, Neighbour *found)
{
    const Vote *vote = context;
    knn_vote(vote->knn, found, vote->knn->index.wanted, vote->classes, vote->output, row);
}

bool knn_predict(const void *state, const Design *design, const Output *output, Job *job,
                 Error *error)
{
    Vote vote = {state, design->data->class_count, output};
    return knn_search(state, design, poll_row, &vote, job, error);
}
