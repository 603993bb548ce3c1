/* Leave-one-out for the rows whose absence changes a fill, or leaves their level unseen: the row
 * comes off the moments, the change is made to them, and the system is solved afresh. */
#pragma once

#include "model/linear/gather.h"
#include "model/linear/normal.h"

/* How a column's fill depends on the row that is left out. */
typedef struct {
    size_t count;     /* of cells that are not missing */
    double middle[3]; /* in order: those of them that a median of one fewer can use */
} Fill;

/* A category's indicator of its rarer levels. */
typedef struct {
    size_t column;
    const int32_t *codes;
    size_t *counts; /* [code - CODE_UNSEEN] */
} Pool;

typedef struct {
    bool needed;
    Reading reading;
    Moments moments;
    bool by_mean, standardised;
    Fill *fills; /* [gap] */
    Pool *pools;
    size_t pool_count;
    const bool *hard;
} Downdate;

/* Marks as hard the rows that change more than it can follow. It allocates from the problem's
 * arena. */
bool downdate_start(const FitInput *input, Squares *squares, bool *hard, Downdate *downdate,
                    Error *error);

/* Whether it would be exact for the problem as it was last factored. */
bool downdate_serves(const Downdate *downdate, const Normal *normal);

/* Replaces the predictions of the rows that need it. */
bool downdate_predict(const Downdate *downdate, double alpha, double *predictions, double progress,
                      Error *error);
