#include "model/mlp/network.h"

#include "base/random.h"
#include "num/blas.h"
#include "num/vector.h"

#include <math.h>
#include <string.h>

Network network_embedded(const Embedding *embedding)
{
    return (Network){.embedding = embedding,
                     .sizes = {embedding->feature_count * embedding->size},
                     .offsets = {embedding_weight_count(embedding)}};
}

void network_add_layer(Network *network, size_t size)
{
    const size_t layer = network->layers++;
    network->sizes[layer + 1] = size;
    network->offsets[layer + 1] = network->offsets[layer] + (network->sizes[layer] + 1) * size;
}

void network_initialise(const Network *network, uint64_t seed, float *weights)
{
    Rng rng = {seed};
    if (network->embedding) {
        embedding_initialise(network->embedding, rng_next(&rng), weights);
    }
    for (size_t layer = 0; layer < network->layers; layer++) {
        const double bound = sqrt(6 / (double)(network->sizes[layer] + network->sizes[layer + 1]));
        for (size_t i = network->offsets[layer]; i < network->offsets[layer + 1]; i++) {
            weights[i] = (float)(bound * (2 * rng_uniform(&rng) - 1));
        }
    }
}

NetworkPass network_pass(const Network *network, Arena *arena)
{
    NetworkPass pass = {0};
    size_t widest = 0;
    for (size_t i = 0; i <= network->layers; i++) {
        pass.values[i] = ARENA_ARRAY(arena, float, network->sizes[i] * PASS_ROWS);
        if (network->activation == ACTIVATION_SILU && i > 0) {
            pass.gates[i] = ARENA_ARRAY(arena, float, network->sizes[i] * PASS_ROWS);
        }
        widest = i > 0 || network->embedding ? MAX(widest, network->sizes[i]) : 0;
    }
    pass.inputs = pass.values[0];
    if (network->embedding) {
        pass.inputs = ARENA_ARRAY(arena, float, network_input_count(network) * PASS_ROWS);
        pass.table = ARENA_ARRAY(arena, float, network->offsets[0] + network->embedding->size);
    }
    pass.slopes[0] = ARENA_ARRAY(arena, float, (widest * PASS_ROWS));
    pass.slopes[1] = ARENA_ARRAY(arena, float, (widest * PASS_ROWS));
    pass.outputs = ARENA_ARRAY(arena, double, network->sizes[network->layers] * PASS_ROWS);
    return pass;
}

VECTORISED static void apply_relu(float *values, const float *biases, size_t rows, size_t size)
{
    for (float *row = values; row < values + rows * size; row += size) {
#pragma omp simd
        for (size_t j = 0; j < size; j++) {
            const float sum = row[j] + biases[j];
            row[j] = sum < 0 ? 0 : sum;
        }
    }
}

/* 2^x to within 4e-6 of itself, for |x| up to 30. */
ALWAYS_INLINE float power_of_two(float x)
{
    const int32_t whole = (int32_t)(x + 127.5F); /* as an exponent is stored */
    const float part = x - (float)(whole - 127);
    const uint32_t bits = (uint32_t)whole << 23;
    float power;
    memcpy(&power, &bits, sizeof power);
    return power * (1 + part * (0.69312105F +
                                part * (0.24022349F + part * (0.05592198F + part * 0.00966637F))));
}

/* x * sigmoid(x), and its derivative. */
VECTORISED static void apply_silu(float *values, float *gates, const float *biases, size_t rows,
                                  size_t size)
{
    for (size_t first = 0; first < rows * size; first += size) {
#pragma omp simd
        for (size_t j = 0; j < size; j++) {
            const float sum = values[first + j] + biases[j];
            const float exponent = RUNNING_MIN(RUNNING_MAX(-1.44269504F * sum, -30.0F), 30.0F);
            const float sigmoid = 1 / (1 + power_of_two(exponent));
            values[first + j] = sum * sigmoid;
            gates[first + j] = sigmoid * (1 + sum * (1 - sigmoid));
        }
    }
}

/* The rest grow to make up for the silenced units. The draws are a hash of the position, which
 * unlike a stream can be taken many at a time. */
VECTORISED static void drop_out(float *values, uint32_t count, float chance, uint32_t seed)
{
    const uint32_t cut = (uint32_t)(chance * 0x1p31F);
    const float gain = 1 / (1 - chance);
#pragma omp simd
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bits = seed + i * 0x9e3779b9U;
        bits = (bits ^ (bits >> 16)) * 0x85ebca6bU;
        bits = (bits ^ (bits >> 13)) * 0xc2b2ae35U;
        values[i] = bits >> 1 < cut ? 0 : values[i] * gain;
    }
}

void network_forward(const Network *network, const float *weights, NetworkPass *pass)
{
    if (network->embedding) {
        embedding_forward(network->embedding, weights, pass->inputs, pass->rows, pass->table,
                          pass->values[0]);
    }
    for (size_t layer = 0; layer < network->layers; layer++) {
        const size_t inputs = network->sizes[layer];
        const size_t size = network->sizes[layer + 1];
        const float *matrix = weights + network->offsets[layer];
        const float *biases = matrix + inputs * size;
        float *values = pass->values[layer + 1];
        /* OpenBLAS is slower to clear it. */
        memset(values, 0, pass->rows * size * sizeof *values);
        BLAS(cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)pass->rows, (int)size,
                         (int)inputs, 1, pass->values[layer], (int)inputs, matrix, (int)size, 1,
                         values, (int)size));
        if (layer + 1 < network->layers) {
            if (network->activation == ACTIVATION_SILU) {
                apply_silu(values, pass->gates[layer + 1], biases, pass->rows, size);
            } else {
                apply_relu(values, biases, pass->rows, size);
            }
            if (pass->dropout > 0) {
                drop_out(values, (uint32_t)(pass->rows * size), pass->dropout,
                         (uint32_t)seed_derive(pass->seed, layer));
            }
            continue;
        }
        for (size_t i = 0; i < pass->rows; i++) {
            for (size_t j = 0; j < size; j++) {
                pass->outputs[i * size + j] = values[i * size + j] + biases[j];
            }
        }
        if (network->classes) {
            vector_softmax(pass->outputs, pass->rows, size);
        }
    }
}

double network_loss(const Network *network, const NetworkPass *pass, const double *targets)
{
    const size_t size = network->sizes[network->layers];
    double terms[PASS_ROWS] = {0};
    if (!network->classes) {
        double unused[PASS_ROWS];
        return loss_evaluate(&network->loss, targets, pass->outputs, pass->row_weights, pass->rows,
                             terms, unused) -
               loss_floor(&network->loss, targets, pass->row_weights, pass->rows);
    }
    for (size_t i = 0; i < pass->rows; i++) {
        terms[i] = pass->outputs[i * size + (size_t)targets[i]] + 1e-300;
    }
    if (isnan(vector_sum(terms, pass->rows))) {
        return NAN;
    }
    vector_log(terms, terms, pass->rows);
    return pass->row_weights ? -vector_dot(terms, pass->row_weights, pass->rows)
                             : -vector_sum(terms, pass->rows);
}

VECTORISED static void add_rows(const float *slopes, size_t rows, size_t size, float *sums)
{
    for (const float *row = slopes; row < slopes + rows * size; row += size) {
#pragma omp simd
        for (size_t j = 0; j < size; j++) {
            sums[j] += row[j];
        }
    }
}

/* A unit that is off, or was silenced, has the value 0. `gates` is NULL for ReLU. */
VECTORISED static void keep_active(float *slopes, const float *values, const float *gates,
                                   size_t count, float gain)
{
    if (gates) {
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            slopes[i] *= gates[i];
        }
    }
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const float slope = slopes[i] * gain;
        slopes[i] = values[i] != 0 ? slope : 0;
    }
}

void network_backward(const Network *network, const float *weights, const NetworkPass *pass,
                      const double *targets, float *gradient)
{
    const int rows = (int)pass->rows;
    const size_t outputs = network->sizes[network->layers];
    float *slopes = pass->slopes[network->layers % 2];
    double derivatives[2][PASS_ROWS];
    if (!network->classes) {
        loss_evaluate(&network->loss, targets, pass->outputs, nullptr, pass->rows, derivatives[0],
                      derivatives[1]);
    }
    for (size_t i = 0; i < pass->rows; i++) {
        for (size_t j = 0; j < outputs; j++) {
            const double own = network->classes
                                   ? pass->outputs[i * outputs + j] - ((double)j == targets[i])
                                   : derivatives[0][i];
            const double slope = pass->row_weights ? own * pass->row_weights[i] : own;
            /* A sure prediction's slope would be denormal further down, and slow. */
            slopes[i * outputs + j] = fabs(slope) < 1e-12 ? 0 : (float)slope;
        }
    }
    for (size_t layer = network->layers; layer-- > 0;) {
        const size_t inputs = network->sizes[layer];
        const size_t size = network->sizes[layer + 1];
        float *own = gradient + network->offsets[layer];
        BLAS(cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, (int)inputs, (int)size, rows, 1,
                         pass->values[layer], (int)inputs, slopes, (int)size, 1, own, (int)size));
        add_rows(slopes, pass->rows, size, own + inputs * size);
        if (layer > 0 || network->embedding) {
            float *below = pass->slopes[layer % 2];
            memset(below, 0, pass->rows * inputs * sizeof *below);
            BLAS(cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, rows, (int)inputs, (int)size,
                             1, slopes, (int)size, weights + network->offsets[layer], (int)size, 1,
                             below, (int)inputs));
            slopes = below;
        }
        if (layer > 0) {
            keep_active(slopes, pass->values[layer], pass->gates[layer], pass->rows * inputs,
                        1 / (1 - pass->dropout));
        }
    }
    if (network->embedding) {
        embedding_backward(network->embedding, pass->inputs, slopes, pass->rows, pass->table,
                           gradient);
    }
}
