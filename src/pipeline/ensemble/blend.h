/* Weights for the members of a stack, from their out-of-fold predictions. */
#pragma once

#include "pipeline/ensemble/members.h"

typedef struct {
    size_t rows, class_count, member_count;
    const double *predictions[MEMBER_LIMIT]; /* [row][width]; NULL for a member that has none */
    const double *responses;                 /* [row] */
} Blend;

/* The weights, none below 0 and adding up to 1, that give the mean of the predictions the least
 * squared error or log loss. Each row counts as much as row_weights[row]. */
bool blend_weights(const Blend *blend, const double *row_weights, double *weights, Error *error);
