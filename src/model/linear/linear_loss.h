/* The weighted loss of a linear model, with its gradient and Hessian: the log loss for classes, and
 * for numbers one of loss.h. Parameters are laid out as a predictor's: [set][1 + column]. */
#pragma once

#include "model/linear/blocks.h"
#include "model/loss.h"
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
    const Loss *regression; /* NULL for classes; else there is one set, and `classes` is 1 */
    double *responses;      /* for that, as `scale` says */
    ResponseScale scale;
    double floor; /* taken off the loss */
    double *weights;
    double *origins; /* [column]: taken off it, so that the intercept stays apart from the slopes */

    Blocks blocks;
    double *kept; /* every block of a small design, else NULL */
    Matrix sums;  /* a column for each chunk */
} LinearLoss;

/* `classes` is NULL only for the next two. */
bool linear_loss_start(const Design *design, const Classes *classes, Arena *arena, LinearLoss *loss,
                       Job *job, Error *error);

/* The caller keeps `regression`, and may change its width between evaluations. */
bool linear_loss_start_regression(const Design *design, const Loss *regression, Arena *arena,
                                  LinearLoss *loss, Job *job, Error *error);

/* The same loss on one row in so many, with the same total weight, for a first guess. Sets *thin to
 * NULL if that would leave too few. */
bool linear_loss_thin(const LinearLoss *loss, const Classes *classes, Arena *arena,
                      const LinearLoss **thin, Error *error);

/* The loss at some parameters. */
typedef struct {
    double *parameters, *gradient;
    double *intercept_hessians; /* [set]: the Hessian's entry for its intercept */
    double loss;
} Iterate;

Iterate linear_loss_point(const LinearLoss *loss, Arena *arena);

/* Fills in the rest of the point from its parameters. */
bool linear_loss_evaluate(const LinearLoss *loss, Iterate *point, Error *error);

/* Adds to the upper triangle of the Hessian for some of the parameters, given in order. */
bool linear_loss_hessian(const LinearLoss *loss, const Iterate *point, const size_t *members,
                         Matrix hessian, Error *error);

/* Adds to the upper triangles of each set's own Hessian, one beside another. */
bool linear_loss_set_hessians(const LinearLoss *loss, const Iterate *point, Matrix hessians,
                              Error *error);

/* The most that a step would move any row's log odds, or its score. */
bool linear_loss_reach(const LinearLoss *loss, const Iterate *step, double *reach, Error *error);

/* Adding one number to a column's weight in every set changes no probability. This makes each of
 * the first `columns` sum to zero over the sets, which is also where L2 is least. */
void linear_loss_centre(const LinearLoss *loss, size_t columns, double *parameters);
