/* A fitted support vector machine. */
#pragma once

#include "model/svm/solver.h"
#include "model/type.h"

typedef struct {
    Supports supports;
    double *vectors; /* [vector][column] */
    double *lengths; /* [vector]: squared */
    double gamma;    /* 0 for the linear kernel */
    ResponseScale response;
    size_t rows, at_bound; /* trained on; support vectors that pay for slack */
} Machine;

/* Design rows as the machine sees them, out[row][column]. Numbers are centred, which changes
 * neither kernel's fit but keeps distances accurate; indicators stay sparse. */
void machine_read_rows(const Design *design, size_t first, size_t count, double *out);

/* Sets `lengths`. */
bool machine_measure(Machine *machine, size_t columns, Arena *arena, Error *error);

/* What gamma=scale stands for. */
double machine_usual_gamma(const Design *design);

bool machine_fit(const FitInput *input, Fitted *fitted, Error *error);
bool machine_predict(const void *state, const Design *design, const Output *output, Job *job,
                     Error *error);
