/* Rows that a fit is given to stop on, and predictions for them that owe nothing to the stopping:
 * the rows are in two halves, and each half is predicted from the step that suited the other. */
#pragma once

#include "model/loss.h"

typedef struct {
    Sample rows;
    const uint8_t *halves; /* [row]: 0 or 1 */
    double *predictions;   /* [row][width], in the response's units */

    /* Set by validation_start(). */
    Design design;
    double *responses;
    double unit; /* of errors, so that their squares cannot overflow */
    double least[2];
    const double *weights; /* or NULL */
    Loss loss;
} Validation;

/* The rows are of `data`, and `design` has them as the model sees them. Room comes from `arena`. */
bool validation_start(Validation *validation, const Dataset *data, const Design *design,
                      const Loss *loss, Arena *arena, Error *error);

/* Takes one step's predictions[row][width]. Returns their loss on all the rows, up to a factor. */
double validation_judge(Validation *validation, const double *predictions);
