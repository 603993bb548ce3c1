/* Adds up one candidate's trials, in order, into its evaluation. */
#pragma once

#include "eval/trial.h"

typedef struct Accumulator Accumulator;

Accumulator *accumulator_new(const Study *study, const TrialNeeds *needs, Evaluation *evaluation,
                             Job *job, Error *error);
bool accumulator_add(Accumulator *accumulator, const Trial *trial, size_t variant, size_t split,
                     Error *error);

/* Sums up the splits that were recorded, and frees the accumulator. NULL is allowed. */
bool accumulator_finish(Accumulator *accumulator, Error *error);
