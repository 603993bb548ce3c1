#include "model/mlp/adam.h"

#include "base/random.h"
#include "base/tasks.h"

#include <math.h>
#include <string.h>

static const float mean_decay = 0.9F;
static const float square_decay = 0.999F;

bool adam_start(Adam *adam, Arena *arena, Error *error)
{
    enum { LEAST_SHARD_ROWS = 100, LEAST_SHARD_WORK = 400000 };
    const size_t count = network_weight_count(adam->network);
    const size_t worthwhile =
        MIN(adam->batch_size / LEAST_SHARD_ROWS, adam->batch_size * count / LEAST_SHARD_WORK);
    adam->shard_count = MIN(MAX(worthwhile, 1), SHARD_LIMIT);
    adam->weights = ARENA_ARRAY(arena, float, count);
    adam->average = adam->averaged_steps > 0 ? ARENA_ZEROED(arena, float, count) : adam->weights;
    adam->means = ARENA_ZEROED(arena, float, count);
    adam->squares = ARENA_ZEROED(arena, float, count);
    for (size_t s = 0; s < adam->shard_count; s++) {
        adam->shards[s] = (Shard){.pass = network_pass(adam->network, arena),
                                  .gradient = ARENA_ARRAY(arena, float, count)};
    }
    if (!arena_ok(arena, error)) {
        return false;
    }
    network_initialise(adam->network, adam->seed, adam->weights);
    return true;
}

typedef struct {
    Adam *adam;
    const Examples *examples;
    size_t first, count;
    bool learning;
} AdamBatch;

static bool run_shard(void *context, size_t index, Error *error)
{
    const AdamBatch *batch = context;
    Adam *adam = batch->adam;
    const Network *network = adam->network;
    const Examples *examples = batch->examples;
    const size_t inputs = network_input_count(network);
    const size_t width = network->sizes[network->layers];
    const size_t first = batch->first + batch->count * index / adam->shard_count;
    const size_t end = batch->first + batch->count * (index + 1) / adam->shard_count;
    Shard *shard = &adam->shards[index];
    NetworkPass pass = shard->pass;
    pass.dropout = batch->learning ? (float)adam->dropout : 0;
    if (batch->learning) {
        memset(shard->gradient, 0, network_weight_count(network) * sizeof(float));
    }
    double loss = 0;
    for (size_t at = first; at < end; at += PASS_ROWS) {
        if (!job_check(adam->job, error)) {
            return false;
        }
        pass.rows = MIN(PASS_ROWS, end - at);
        pass.seed = seed_derive(seed_derive(adam->seed, adam->steps), at);
        double targets[PASS_ROWS];
        double row_weights[PASS_ROWS];
        pass.row_weights = examples->weights ? row_weights : nullptr;
        for (size_t i = 0; i < pass.rows; i++) {
            const size_t row = examples->rows[at + i];
            memcpy(pass.inputs + i * inputs, examples->inputs + row * inputs,
                   inputs * sizeof(float));
            targets[i] = examples->targets[row];
            row_weights[i] = examples->weights ? examples->weights[row] : 1;
        }
        network_forward(network, batch->learning ? adam->weights : adam->average, &pass);
        for (size_t i = 0; examples->outputs && i < pass.rows; i++) {
            memcpy(examples->outputs + examples->rows[at + i] * width, pass.outputs + i * width,
                   width * sizeof(double));
        }
        loss += network_loss(network, &pass, targets);
        if (batch->learning) {
            network_backward(network, adam->weights, &pass, targets, shard->gradient);
        }
    }
    shard->loss = loss;
    return true;
}

static bool run_batch(AdamBatch *batch, double *loss, Error *error)
{
    Adam *adam = batch->adam;
    if (!tasks_run(adam->job, adam->shard_count, run_shard, batch, error)) {
        return false;
    }
    for (size_t s = 0; s < adam->shard_count; s++) {
        *loss += adam->shards[s].loss / (double)batch->examples->count;
    }
    return true;
}

/* What belongs to a dead unit decays for ever, and denormal numbers are very slow. */
ALWAYS_INLINE float flushed(float value, float least)
{
    return fabsf(value) < least ? 0 : value;
}

VECTORISED static void update(const Adam *adam, size_t first, size_t end, float penalty, float kept,
                              float share, float rate)
{
    float *weights = adam->weights;
    float *means = adam->means;
    float *squares = adam->squares;
    float *gradient = adam->shards[0].gradient;
    for (size_t s = 1; s < adam->shard_count; s++) {
        const float *more = adam->shards[s].gradient;
#pragma omp simd
        for (size_t i = first; i < end; i++) {
            gradient[i] += more[i];
        }
    }
#pragma omp simd
    for (size_t i = first; i < end; i++) {
        const float slope = flushed((gradient[i] + penalty * weights[i]) * share, 1e-15F);
        means[i] = flushed(mean_decay * means[i] + (1 - mean_decay) * slope, 1e-20F);
        squares[i] =
            flushed(square_decay * squares[i] + (1 - square_decay) * slope * slope, 1e-34F);
        weights[i] =
            flushed(kept * weights[i] - rate * means[i] / (sqrtf(squares[i]) + 1e-8F), 1e-10F);
    }
}

/* It spans at most half the steps so far, so that the random start is soon forgotten. */
VECTORISED static void update_average(const Adam *adam)
{
    const float *weights = adam->weights;
    float *average = adam->average;
    const float share = (float)(1 / fmax(fmin(adam->averaged_steps, (double)adam->steps / 2), 1));
    const size_t count = network_weight_count(adam->network);
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        average[i] = flushed(average[i] + share * (weights[i] - average[i]), 1e-10F);
    }
}

/* As in scikit-learn, the penalty is alpha / 2 times the squared weights for each batch, and
 * spares the biases. */
static void take_step(Adam *adam, size_t rows)
{
    const Network *network = adam->network;
    const double steps = (double)++adam->steps;
    const float rate = (float)(adam->learning_rate * sqrt(1 - pow(square_decay, steps)) /
                               (1 - pow(mean_decay, steps)));
    const float share = 1 / (float)rows;
    const float kept = (float)fmax(1 - adam->learning_rate * adam->weight_decay, 0);
    update(adam, 0, network->offsets[0], (float)adam->alpha, kept, share, rate);
    for (size_t layer = 0; layer < network->layers; layer++) {
        const size_t end = network->offsets[layer + 1];
        const size_t biases = end - network->sizes[layer + 1];
        update(adam, network->offsets[layer], biases, (float)adam->alpha, kept, share, rate);
        update(adam, biases, end, 0, 1, share, rate);
    }
    if (adam->average != adam->weights) {
        update_average(adam);
    }
}

bool adam_epoch(Adam *adam, const Examples *examples, double share, double *loss, Error *error)
{
    Rng rng = {seed_derive(~adam->seed, adam->steps)};
    rng_shuffle(&rng, examples->rows, examples->count);
    *loss = 0;
    for (size_t first = 0; first < examples->count; first += adam->batch_size) {
        AdamBatch batch = {adam, examples, first, MIN(adam->batch_size, examples->count - first),
                           true};
        if (!run_batch(&batch, loss, error)) {
            return false;
        }
        take_step(adam, batch.count);
        job_advance(adam->job, share * (double)batch.count / (double)examples->count);
    }
    return true;
}

bool adam_judge(Adam *adam, const Examples *examples, double *loss, Error *error)
{
    *loss = 0;
    return run_batch(&(AdamBatch){adam, examples, 0, examples->count, false}, loss, error);
}
