/* Forward selection with swaps: after each column that is added, one that was chosen is exchanged
 * for one that was not, for as long as that helps (Miller, 2002). */
#pragma once

#include "model/linear/squares.h"

/* Arrays by column have the response last. */
typedef struct {
    const LeastSquares *squares;
    size_t count;
    size_t *chosen;
    Matrix fits;    /* (column, a): its coefficient on chosen[a], when fitted from the chosen */
    Matrix inverse; /* of the chosen columns' Gram matrix */
    double *rests;  /* [column]: the squares that its fit leaves */
    double *cross;  /* [column]: what its fit leaves, times what the response's does */
    double *floors; /* [column]: with a lesser rest, it depends on the chosen */
    double *scratch;
} Stepwise;

/* It allocates from the problem's arena. */
bool stepwise_start(LeastSquares *squares, size_t most, Stepwise *stepwise, Error *error);

/* Chooses one more column, unless none would help. */
bool stepwise_grow(Stepwise *stepwise, Error *error);

/* As a share of the response's squares. */
double stepwise_error(const Stepwise *stepwise);
