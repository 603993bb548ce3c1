/* libsvm, run in a child process: it cannot be stopped otherwise, prints, and does not check its
 * allocations. */
#pragma once

#include "base/job.h"
#include "base/memory.h"

#include <libsvm/svm.h>

/* Support vectors are grouped by class. Classes i < j are told apart by those of i with their
 * coefficient j - 1, and those of j with their coefficient i, less that pair's offset; a positive
 * sum means i. A regression has one group, coefficient and offset. */
typedef struct {
    size_t groups, count;
    uint32_t *labels, *sizes; /* [group] */
    uint32_t *sources;        /* [vector]: its row of the problem */
    double *coefficients;     /* [coefficient][vector] */
    double *offsets;          /* [pair] */
    bool converged;
} Supports;

static inline size_t supports_coefficients(size_t groups)
{
    return groups > 1 ? groups - 1 : 1;
}

static inline size_t supports_pairs(size_t groups)
{
    return groups > 1 ? groups * (groups - 1) / 2 : 1;
}

/* `width` is the most classes that there can be. */
bool supports_find(const struct svm_problem *problem, const struct svm_parameter *parameter,
                   size_t width, Supports *supports, Arena *arena, Job *job, Error *error);
