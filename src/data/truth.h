/* Generated tables, whose noise-free target is known. */
#pragma once

#include "data/table.h"

struct Truth {
    const char *name, *summary;
    size_t inputs; /* the table's first columns; the target, y, follows them */

    /* The noise-free target, or the probability of class 1, at one row's inputs. */
    double (*value)(const double *inputs, double noise);
};

extern const Truth *const truths[]; /* NULL-ended */

Table *truth_generate(const Truth *truth, size_t rows, double noise, uint64_t seed, Error *error);
