/* Generated tables, whose noise-free target is known. */
#pragma once

#include "base/job.h"
#include "base/random.h"
#include "data/table.h"

struct Truth {
    const char *name, *summary;
    size_t inputs; /* the table's first columns; the target, y, follows them */

    /* The noise-free target, or the probability of class 1, at one row's inputs. */
    double (*value)(const double *inputs, double noise);

    /* Fills in one row's inputs, and returns its target. */
    double (*draw)(const Truth *truth, Rng *rng, double noise, double *inputs);
    double low, high; /* of uniform inputs */
    double usual_noise;
};

extern const Truth *const truths[]; /* NULL-ended */

/* A row depends on the seed and its own number alone, so a longer table extends a shorter one. */
Table *truth_generate(Job *job, const Truth *truth, size_t rows, double noise, uint64_t seed,
                      Error *error);
