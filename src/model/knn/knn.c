/* k nearest neighbours. One search for the largest k serves every smaller one. */
#include "model/knn/neighbours.h"

#include "base/tasks.h"
#include "model/type.h"
#include "num/sort.h"
#include "num/vector.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const ParamSpec n_neighbors = {
    .name = "n_neighbors",
    .kind = PARAM_INTEGER,
    .initial = "5",
    .low = 1,
    .high = 100000,
    .help = "how many of the nearest training rows have a say; more is smoother",
};

static const ParamSpec weights = {
    .name = "weights",
    .kind = PARAM_CHOICE,
    .initial = "uniform",
    .words = PARAM_WORDS("uniform", "distance"),
    .help = "whether neighbours count alike, or by 1 / distance",
};

typedef struct {
    size_t count;
    double *points;    /* [point][column]: the training rows, times `unit` */
    double *responses; /* [point] */
    uint32_t *repeats; /* [point], or NULL */
    double unit;       /* a power of two, so that it changes no comparison */
    bool by_distance;
    size_t variants;
    double *sizes;     /* [variant]: n_neighbors */
    uint32_t *by_size; /* the variants, smallest first */
    NeighbourIndex index;
} Knn;

enum { READ_ROWS = 1024, CHUNK_CELLS = 1 << 22 };

static bool read_points(const Design *design, double unit, size_t first, size_t count, double *out,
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

/* Sets all that follows from the specs and the points. */
static bool complete(Knn *knn, const Spec *const *specs, size_t variants, size_t columns,
                     Arena *arena, Job *job, Error *error)
{
    knn->by_distance = spec_is(specs[0], "weights", "distance");
    knn->variants = variants;
    knn->sizes = ARENA_ARRAY(arena, double, variants);
    knn->by_size = ARENA_ARRAY(arena, uint32_t, variants);
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t v = 0; v < variants; v++) {
        knn->sizes[v] = spec_number(specs[v], "n_neighbors");
    }
    const size_t largest = (size_t)vector_largest_size(knn->sizes, variants);
    const size_t total = sample_total(&(Sample){.counts = knn->repeats, .size = knn->count});
    if (largest > total) {
        return FAIL(error, "n_neighbors=%zu is more than the %zu training row%s; lower it", largest,
                    total, text_plural(total));
    }
    knn->index = (NeighbourIndex){.count = knn->count,
                                  .columns = columns,
                                  .points = knn->points,
                                  .wanted = MIN(largest, knn->count)};
    return sort_order(knn->sizes, variants, knn->by_size, error) &&
           neighbours_build(&knn->index, arena, job, error);
}

static bool fit(const FitInput *input, Fitted *fitted, Error *error)
{
    const Design *design = &input->design;
    const size_t rows = design->sample.size;
    Arena *arena = &fitted->arena;
    Knn *knn = fitted->state = ARENA_ZEROED(arena, Knn, 1);
    if (!arena_ok(arena, error) ||
        !mem_admit(12.0 * (double)rows * (double)design->columns, "knn", error)) {
        return false;
    }
    double spread = 0;
    for (size_t c = 0; c < design->columns; c++) {
        spread = fmax(spread, design_column(design, c)->sd);
    }
    knn->unit = spread > 0 ? ldexp(1, -MAX(ilogb(spread), DBL_MIN_EXP)) : 1;
    knn->count = rows;
    knn->points = ARENA_ARRAY(arena, double, rows * design->columns);
    knn->responses = ARENA_ARRAY(arena, double, rows);
    if (design->sample.counts) {
        knn->repeats = arena_copy(arena, design->sample.counts, rows, sizeof *knn->repeats);
    }
    if (!arena_ok(arena, error)) {
        return false;
    }
    design_read_response(design, 0, rows, knn->responses);
    return read_points(design, knn->unit, 0, rows, knn->points, input->job, error) &&
           complete(knn, input->specs, input->variants, design->columns, arena, input->job, error);
}

/* A run of design rows, in blocks that lie close together. */
typedef struct {
    const Knn *knn;
    const Design *design;
    const Output *output;
    size_t first, count;
    double *queries;
    uint32_t *order;
    Job *job;
} Chunk;

/* Nearer neighbours are added once, for all the variants that include them. */
static void poll_neighbours(const Chunk *chunk, const Neighbour *found, size_t row)
{
    const Knn *knn = chunk->knn;
    const size_t classes = chunk->design->data->class_count;
    const size_t width = dataset_width(chunk->design->data);
    double sums[CLASS_LIMIT];
    memset(sums, 0, width * sizeof *sums);
    double total = 0;
    double taken = 0;
    double used = 0; /* of the repeats of the neighbour at `rank` */
    size_t rank = 0;
    for (size_t i = 0; i < knn->variants; i++) {
        const size_t variant = knn->by_size[i];
        while (taken < knn->sizes[variant] && rank < knn->index.wanted &&
               found[rank].point != NO_POINT) {
            const Neighbour *next = &found[rank];
            const double repeats = knn->repeats ? knn->repeats[next->point] : 1;
            const double copies = MIN(repeats - used, knn->sizes[variant] - taken);
            const bool fades = knn->by_distance && next->distance > found->distance;
            const double weight = fades ? copies * sqrt(found->distance / next->distance) : copies;
            const double response = knn->responses[next->point];
            sums[classes ? (size_t)response : 0] += classes ? weight : weight * response;
            total += weight;
            taken += copies;
            used = used + copies < repeats ? used + copies : 0;
            rank += used == 0;
        }
        double *out = chunk->output->values + variant * chunk->output->stride + row * width;
        for (size_t k = 0; k < width; k++) {
            out[k] = sums[k] / total;
        }
    }
}

static bool predict_block(void *context, size_t block, Error *error)
{
    const Chunk *chunk = context;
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
        poll_neighbours(chunk, found + q * index->wanted, chunk->first + order[q]);
    }
    free(found);
    job_advance(chunk->job, (double)count / (double)chunk->design->sample.size);
    return ok;
}

static bool predict_chunk(Chunk *chunk, double *places, Error *error)
{
    const Knn *knn = chunk->knn;
    if (!read_points(chunk->design, knn->unit, chunk->first, chunk->count, chunk->queries,
                     chunk->job, error)) {
        return false;
    }
    for (size_t i = 0; i < chunk->count; i++) {
        places[i] = (double)neighbours_place(&knn->index, chunk->queries + i * knn->index.columns);
    }
    return sort_order(places, chunk->count, chunk->order, error) &&
           tasks_run(chunk->job, (chunk->count + QUERY_BLOCK - 1) / QUERY_BLOCK, predict_block,
                     chunk, error);
}

static bool predict(const void *state, const Design *design, const Output *output, Job *job,
                    Error *error)
{
    const size_t rows = design->sample.size;
    const size_t step = MIN(rows, CHUNK_CELLS / MAX(design->columns, 16));
    Arena arena = {0};
    Chunk chunk = {.knn = state, .design = design, .output = output, .job = job};
    chunk.queries = ARENA_ARRAY(&arena, double, step * design->columns);
    chunk.order = ARENA_ARRAY(&arena, uint32_t, step);
    double *places = ARENA_ARRAY(&arena, double, step);
    bool ok = arena_ok(&arena, error);
    for (; ok && chunk.first < rows; chunk.first += step) {
        chunk.count = MIN(step, rows - chunk.first);
        ok = predict_chunk(&chunk, places, error);
    }
    arena_free(&arena);
    return ok;
}

static bool is_sound(const Knn *knn, const Design *design)
{
    const double classes = (double)design->data->class_count;
    bool sound = knn->count > 0 && knn->points && knn->responses;
    for (size_t i = 0; sound && i < knn->count; i++) {
        sound = (classes == 0 || (knn->responses[i] >= 0 && knn->responses[i] < classes)) &&
                (!knn->repeats || knn->repeats[i] > 0);
    }
    for (size_t i = 0; sound && i < knn->count * design->columns; i++) {
        sound = !isnan(knn->points[i]);
    }
    return sound;
}

/* The index is quick to rebuild, so only the rows are stored. */
static void archive(void **state, const Spec *spec, const Design *design, Archive *bytes,
                    Arena *arena)
{
    if (!archive_structs(bytes, arena, (void *)state, 1, sizeof(Knn))) {
        return;
    }
    Knn *knn = *state;
    archive_size(bytes, &knn->count);
    archive_double(bytes, &knn->unit);
    archive_require(bytes, knn->count < NO_POINT);
    ARCHIVE_ARRAY(bytes, arena, knn->responses, knn->count);
    ARCHIVE_ARRAY(bytes, arena, knn->repeats, knn->count);
    ARCHIVE_ARRAY(bytes, arena, knn->points, knn->count * design->columns);
    Error error;
    if (bytes->reading && archive_require(bytes, is_sound(knn, design))) {
        archive_require(bytes, complete(knn, &spec, 1, design->columns, arena, &(Job){0}, &error));
    }
}

static double cost(const Spec *spec, const Workload *load)
{
    const double k = spec_number(spec, "n_neighbors");
    const double visited = fmin(load->rows, (TILE_POINTS + k) * pow(1.6, load->columns));
    const double heap = 4e-8 * k * log2(k + 2);
    return load->rows * (visited * (load->columns + 8) * 2e-11 + heap + 5e-8 * load->columns);
}

static bool range(const FitInput *input, const char *param, double *low, double *high, Error *error)
{
    if (strcmp(param, n_neighbors.name) == 0) {
        const double rows = (double)input->design.sample.size;
        *low = 1;
        *high = fmax(1, floor(fmin(fmin(rows / 3, 5 * sqrt(rows)), 300)));
    }
    return job_check(input->job, error);
}

static void describe(const void *state, const Design *design, Report *report)
{
    const Knn *knn = state;
    const size_t k = (size_t)knn->sizes[0];
    report_line(report, "keeps %s rows of %zu column%s, and predicts the %s of the nearest %zu%s",
                number_grouped(knn->count).chars, design->columns, text_plural(design->columns),
                design->data->class_count ? "class shares" : "mean", k,
                knn->by_distance ? ", weighted by 1 / distance" : "");
    if (k == 1 || knn->by_distance) {
        report_line(report, "each training row is its own nearest neighbour, so only held-out "
                            "scores mean anything");
    }
}

const ModelType knn_model = {
    .name = "knn",
    .summary = "the mean, or the vote, of the nearest training rows",
    .details =
        "Finds the n_neighbors training rows nearest by Euclidean distance, exactly, and predicts "
        "their mean or their class shares. Of equally near rows the earlier in the file wins. "
        "With weights=distance, rows at distance 0 decide alone.\n\n"
        "Use it with a few columns that all matter. Every column counts alike, so irrelevant ones "
        "hurt: try select or pca.\n\n"
        "Unlike in scikit-learn, columns are standardised unless scale=none.",
    .regression = true,
    .classification = true,
    .params = PARAM_SPECS(&n_neighbors, &weights),
    .encoding = ENCODE_INDICATORS,
    .complexity = "n_neighbors",
    .richer_is_lower = true,
    .path_params = PARAM_WORDS("n_neighbors"),
    .fit = fit,
    .predict = predict,
    .archive = archive,
    .cost = cost,
    .describe = describe,
    .range = range,
};
