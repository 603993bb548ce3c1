/* Leave-one-out for the rows whose absence changes an imputed value: the
 * row comes off the moments, the change is made to them, and the system is solved afresh. */
#pragma once

#include "model/linear/gather.h"
#include "model/linear/normal.h"
#include "model/loo/imputation.h"

typedef struct {
    bool needed, every_row;
    MomentSource source;
    Moments moments;
    bool standardised;
    LooImputer *imputers; /* [incomplete column] */
    const bool *hard;
} Downdate;

/* Whether a row can be taken off this design's moments at all. */
bool downdate_applies(const Design *design);

/* Marks as hard the rows that change more than it can follow. Unless it is for `every_row`, it
 * passes over those that change only the scales. It allocates from the problem's arena. */
bool downdate_start(const FitInput *input, LeastSquares *squares, bool *hard, bool every_row,
                    Downdate *downdate, Error *error);

/* What leaving out one row leaves, in the scales of all the rows. A visitor may overwrite it. */
typedef struct {
    size_t row;      /* of the design */
    Matrix gram;     /* of the other rows: [X y], then the indicators */
    double *centred; /* the row, less the others' means */
    double *shifts;  /* [incomplete column]: how far each imputed value moves */
} Others;

typedef bool OthersVisitor(void *context, const Others *others, Error *error);

/* From several threads, for each row that needs it and is not hard. */
bool downdate_visit(const Downdate *downdate, OthersVisitor *visit, void *context, double progress,
                    Error *error);

/* Whether it would be exact for the problem as it was last factored. */
bool downdate_serves(const Downdate *downdate, const NormalEquations *normal);

/* Replaces the predictions of the rows that need it. */
bool downdate_predict(const Downdate *downdate, double alpha, double *predictions, double progress,
                      Error *error);

/* Rough seconds for that. */
double downdate_cost(const Workload *load);
