/* Training a network by Adam (Kingma and Ba, 2015) on shuffled batches, with the decoupled weight
 * decay of Loshchilov and Hutter (2019). */
#pragma once

#include "base/job.h"
#include "model/mlp/network.h"

/* Rows to learn from or be judged on. */
typedef struct {
    const float *inputs;   /* [row][input] */
    const double *targets; /* [row] */
    const double *weights; /* [row]: of each time that it is listed; or NULL */
    uint32_t *rows;        /* which of them, each as often as it counts */
    size_t count;
    double *outputs; /* [row][output]: gets the network's; or NULL */
} Examples;

enum { SHARD_LIMIT = 8 };

/* One thread's part of a batch. */
typedef struct {
    NetworkPass pass;
    float *gradient;
    double loss;
} Shard;

typedef struct {
    const Network *network;
    size_t batch_size;
    double alpha, weight_decay, learning_rate, dropout;
    double averaged_steps; /* about how many the moving average spans; 0 for no average */
    uint64_t seed;
    Job *job;

    /* Set by adam_start(). */
    float *weights;
    float *average;         /* of the weights, to predict with; the same array without one */
    float *means, *squares; /* of the gradient, decaying */
    size_t steps;
    Shard shards[SHARD_LIMIT];
    size_t shard_count;
} Adam;

bool adam_start(Adam *adam, Arena *arena, Error *error);

/* Each gives the mean loss, without the penalty: while it learned, or as the average stands.
 * An epoch shuffles the examples, and advances the job by `share`. */
bool adam_epoch(Adam *adam, const Examples *examples, double share, double *loss, Error *error);
bool adam_judge(Adam *adam, const Examples *examples, double *loss, Error *error);
