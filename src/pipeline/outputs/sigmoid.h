/* Platt scaling: a logistic regression of one class on its own score. */
#pragma once

#include "pipeline/outputs/type.h"

/* Rows in rising order of one class's score. */
typedef struct {
    size_t count;
    double *scores, *weights;
    double *labels;        /* 1 for the class, else 0 */
    double total, members; /* sums of weights */
} ClassScores;

bool class_scores_read(const StageInput *input, size_t class, Arena *arena, ClassScores *rows,
                       Error *error);

/* A probability enters as log((p + softening) / (1 - p + softening)), so that a forest's 0 is not
 * taken at its word. A softening of 0 leaves the score as it is. */
typedef struct {
    double softening, slope, intercept;
} Sigmoid;

bool sigmoid_fit(const ClassScores *rows, bool probabilities, Sigmoid *sigmoid, Job *job,
                 Error *error);
double sigmoid_at(const Sigmoid *sigmoid, double score);
