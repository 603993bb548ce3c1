/* A network in single precision: its outputs, its loss and the loss's gradient. */
#pragma once

#include "model/loss.h"
#include "model/mlp/embedding.h"

enum { HIDDEN_LAYER_LIMIT = 16, PASS_ROWS = 128 };

typedef enum { ACTIVATION_RELU, ACTIVATION_SILU } Activation;

/* The embedding's weights come first. Each layer's are a matrix [input][output], followed by a row
 * of biases. */
typedef struct {
    const Embedding *embedding; /* or NULL */
    Activation activation;
    size_t layers;
    size_t sizes[HIDDEN_LAYER_LIMIT + 2];   /* of the input, then of each layer's output */
    size_t offsets[HIDDEN_LAYER_LIMIT + 2]; /* of each layer's weights; the last is their count */
    bool classes;                           /* log loss of a softmax */
    Loss loss;                              /* otherwise */
} Network;

/* Start from {.sizes = {inputs}}, or from network_embedded(). */
Network network_embedded(const Embedding *embedding);
void network_add_layer(Network *network, size_t size);

/* For each row: the design's cells, or their positions in the embedding. */
static inline size_t network_input_count(const Network *network)
{
    return network->embedding ? network->embedding->feature_count : network->sizes[0];
}

static inline size_t network_weight_count(const Network *network)
{
    return network->offsets[network->layers];
}

/* Uniform, with the variance of Glorot and Bengio (2010). */
void network_initialise(const Network *network, uint64_t seed, float *weights);

/* Room for at most PASS_ROWS rows on their way through. */
typedef struct {
    size_t rows;
    float *inputs;                         /* [row][input], which the caller fills */
    float *values[HIDDEN_LAYER_LIMIT + 2]; /* [row][unit] */
    float *gates[HIDDEN_LAYER_LIMIT + 2];  /* [row][unit]: the derivative of SiLU */
    float *slopes[2];
    float *table;    /* the embedding's */
    double *outputs; /* [row][output]: the value, or probabilities */
    float dropout;   /* the chance that a hidden unit is silenced, drawn from `seed` */
    uint64_t seed;
    const double *row_weights; /* or NULL */
} NetworkPass;

/* The caller checks the arena. */
NetworkPass network_pass(const Network *network, Arena *arena);

void network_forward(const Network *network, const float *weights, NetworkPass *pass);

/* These follow network_forward(), and sum over its rows. The gradient is added to `gradient`. */
double network_loss(const Network *network, const NetworkPass *pass, const double *targets);
void network_backward(const Network *network, const float *weights, const NetworkPass *pass,
                      const double *targets, float *gradient);
