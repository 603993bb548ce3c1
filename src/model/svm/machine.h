/* Fitted support vector machines: one for each variant, which differ in C. */
#pragma once

#include "model/svm/solver.h"

typedef struct {
    SupportVectors supports;
    Vectors vectors;
    size_t at_bound; /* support vectors whose coefficient is C */
} Machine;

typedef struct {
    size_t variants;
    Machine *machines;
    double gamma; /* 0 for the linear kernel */
    ResponseScale response;
    size_t rows; /* trained on */
} Svm;

bool machine_fit(const FitInput *input, Fitted *fitted, Error *error);
bool machine_predict(const void *state, const Design *design, const Output *output, Job *job,
                     Error *error);
