/* Minimises a loss + l1 |w|_1 + l2 |w|^2 / 2, where w is the slopes. Each direction comes
 * from a dense Hessian where that is affordable, and from the last few steps otherwise. */
#pragma once

#include "model/linear/linear_loss.h"

typedef struct Newton Newton;
typedef struct Lbfgs Lbfgs;

typedef struct {
    const LinearLoss *loss;
    const LinearLoss *sketch; /* of fewer rows, to take the first Hessian from; or NULL */
    size_t hessians;          /* taken so far */
    Arena *arena;
    double l1, l2;
    Iterate current;
    Iterate before; /* the point that the last step left, while `moved` */
    bool evaluated, moved;
    bool sharp;        /* the Hessian changes so fast that none is worth keeping */
    bool overshot;     /* the last step had to be shortened */
    double steps_left; /* at the pace of this run so far */
    double progress;   /* of the job, that each run counts for */

    /* The search direction. */
    double *step;
    double gain;      /* how fast the objective falls at the start of the step */
    bool keeps_signs; /* a slope that the step takes past zero stops there */

    Newton *newton;
    Lbfgs *lbfgs;
} Descent;

static inline bool descent_is_slope(const Descent *descent, size_t parameter)
{
    return parameter % (descent->loss->design->columns + 1) != 0;
}

/* What to take the next Hessian from. Only the gradient decides where the descent ends. */
static inline const LinearLoss *descent_hessian_source(Descent *descent)
{
    return descent->hessians++ == 0 && descent->sketch ? descent->sketch : descent->loss;
}

/* Set here.parameters afterwards. Free it even after a failure. */
bool descent_start(const LinearLoss *loss, Arena *arena, Descent *descent, Error *error);
void descent_free(Descent *descent);

typedef enum { DESCENT_CONVERGED, DESCENT_SEPARATED, DESCENT_UNFINISHED } DescentEnd;

/* Goes on from where it is to the optimum, or only `roughly` there. */
bool descent_run(Descent *descent, double l1, double l2, bool roughly, double *parameters,
                 DescentEnd *outcome, Error *error);

/* The two kinds of direction. The first gives up, unsetting *found, on too many parameters. */
bool newton_direction(Descent *descent, bool *found, Error *error);
void newton_free(Newton *newton); /* NULL is allowed */
bool lbfgs_direction(Descent *descent, Error *error);
