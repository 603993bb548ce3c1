/* libsvm, run in a child process: it cannot be stopped otherwise, prints, and does not check its
 * allocations. */
#pragma once

#include "model/svm/problem.h"

/* Support vectors are grouped by class. Classes i < j are told apart by those of i with their
 * coefficient j - 1, and those of j with their coefficient i, less that pair's offset; a positive
 * sum means i. A regression has one group, coefficient and offset. */
typedef struct {
    size_t groups, count;
    uint32_t *labels, *sizes; /* [group] */
    uint32_t *sources;        /* [vector]: its example in the problem */
    double *coefficients;     /* [coefficient][vector] */
    double *offsets;          /* [pair] */
    bool converged;           /* as did the others of its batch */
} SupportVectors;

static inline size_t supports_coefficients(size_t groups)
{
    return groups > 1 ? groups - 1 : 1;
}

static inline size_t supports_pairs(size_t groups)
{
    return groups > 1 ? groups * (groups - 1) / 2 : 1;
}

enum { SOLVER_BATCH = 5 };

typedef struct {
    const SvmProblem *problem;
    size_t width; /* the most classes that there can be */
    size_t count;
    double c_values[SOLVER_BATCH];
} SolverRequest;

/* Solves the problem at each C, from scratch. */
bool svm_solve(const SolverRequest *request, SupportVectors *supports, Arena *arena, Job *job,
               Error *error);
