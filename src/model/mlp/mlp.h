/* A fitted multi-layer perceptron. */
#pragma once

#include "model/mlp/network.h"
#include "model/type.h"

typedef struct {
    Network network;
    Embedding embedding;    /* of size 0 where there is none */
    ResponseScale response; /* of a regression */
    size_t variants;
    float *weights;                 /* [variant][weight] */
    size_t epochs_kept, epochs_run; /* of the longest variant */
} Mlp;

/* Lays out the network, on the embedding if there is one. */
bool mlp_network(const Spec *spec, const Design *design, Mlp *mlp, Error *error);

/* At most PASS_ROWS design rows as out[row][input]. `scratch` has room for as many doubles. */
void mlp_read_inputs(const Network *network, const Design *design, size_t first, size_t count,
                     double *scratch, float *out);

/* Turns the network's outputs into the response's units. The two may be one array. */
void mlp_to_response(const Mlp *mlp, const double *outputs, size_t rows, double *out);

bool mlp_fit(const FitInput *input, Fitted *fitted, Error *error);
