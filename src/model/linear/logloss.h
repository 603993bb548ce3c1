/* The weighted log loss of a linear classifier, with its gradient and Hessian. Parameters are laid
 * out as a predictor's: [set][1 + column]. */
#pragma once

#include "model/design.h"
#include "model/linear/blocks.h"
#include "num/matrix.h"

/* The classes that have training rows, numbered from 0. */
typedef struct {
    size_t count;
    const uint32_t *numbers; /* [dataset's class] */
    const double *weights;   /* [number] */
} Classes;

typedef struct {
    const Design *design;
    Job *job;
    size_t classes, sets, width, size; /* width is 1 + columns; size is sets * width */
    double total;                      /* of the rows' weights */
    uint32_t *labels;
    double *weights;
    double *origins; /* [column]: taken off it, so that the intercept stays apart from the slopes */

    Blocks blocks;
    double *kept; /* every block of a small design, else NULL */
    Matrix sums;  /* a column for each chunk */
} LogLoss;

bool logloss_start(const Design *design, const Classes *classes, Arena *arena, LogLoss *loss,
                   Job *job, Error *error);

/* The loss at some parameters. */
typedef struct {
    double *parameters, *gradient;
    double *intercept_hessians; /* [set]: the Hessian's entry for its intercept */
    double loss;
} Iterate;

Iterate logloss_point(const LogLoss *loss, Arena *arena);

/* Fills in the rest of the point from its parameters. */
bool logloss_evaluate(const LogLoss *loss, Iterate *point, Error *error);

/* Adds to the upper triangle of the Hessian for some of the parameters, given in order. */
bool logloss_hessian(const LogLoss *loss, const Iterate *point, const size_t *members,
                     Matrix hessian, Error *error);

/* Adds to the upper triangles of each set's own Hessian, one beside another. */
bool logloss_set_hessians(const LogLoss *loss, const Iterate *point, Matrix hessians, Error *error);

/* The most that a step would move any row's log odds. */
bool logloss_reach(const LogLoss *loss, const Iterate *step, double *reach, Error *error);

/* Adding one number to a column's weight in every set changes no probability. This makes each of
 * the first `columns` sum to zero over the sets, which is also where L2 is least. */
void logloss_centre(const LogLoss *loss, size_t columns, double *parameters);
