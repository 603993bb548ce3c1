/* Whether held-out predictions follow the target more closely than chance would have them. */
#pragma once

#include "eval/batches.h"

/* With y and p measured from their means, a model gains 2 sum(y p) - sum(p p) in squared error.
 * Start from {0}, with `probabilities` set. */
typedef struct Signal {
    bool probabilities;
    double products[BATCH_LIMIT], squares; /* sum(y p) by batch, and sum(p p) */
    double target_squares;
    double shuffled_variance; /* of sum(y p), if the rows of each split were permuted */
} Signal;

bool signal_add(Signal *signal, const Batches *batches, const BatchedRows *rows, Arena *arena,
                Error *error);

typedef struct {
    double p;       /* of the best gain among the evaluations, if the features told nothing */
    double ceiling; /* the most of the target's variance that they could yet explain */
} SignalTest;

SignalTest signal_test(const Evaluations *evaluations, const Study *study);
