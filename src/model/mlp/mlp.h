/* A fitted multi-layer perceptron. */
#pragma once

#include "model/mlp/network.h"
#include "model/type.h"

typedef struct {
    Network network;
    ResponseScale response; /* of a regression */
    size_t variants;
    float *weights;                 /* [variant][weight] */
    size_t epochs_kept, epochs_run; /* of the longest variant */
} Mlp;

bool mlp_network(const Spec *spec, const Design *design, Network *network, Error *error);

/* At most PASS_ROWS design rows as out[row][input]. `scratch` has room for as many doubles. */
void mlp_read_inputs(const Design *design, size_t first, size_t count, double *scratch, float *out);

bool mlp_fit(const FitInput *input, Fitted *fitted, Error *error);
