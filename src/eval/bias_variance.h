/* Squared error, or the Brier score, as the sum of bias squared, variance and noise. */
#pragma once

#include "eval/study.h"

typedef struct {
    double error, variance;
    double rest; /* bias squared; and the noise too, where the truth is not known */
} Decomposition;

/* Where fresh training sets come from, and what the target would be without noise. */
typedef struct {
    void *self;
    Dataset *(*draw)(void *self, size_t round, Job *job, Error *error);
    const double *truths; /* [dataset row]: the mean, or the probability of the second class */
} Population;

/* Fills parts[candidate] from how each held-out row's predictions vary over the study's splits.
 * With a population, its draws are trained on and the error leaves the noise out. A candidate that
 * fails gets NaN, and its reason in `results`. */
bool decompose(const Study *study, const Population *population, Decomposition *parts,
               Evaluations *results, Job *job, Error *error);
