/* A design as libsvm takes it. */
#pragma once

#include "model/svm/vectors.h"
#include "model/type.h"

/* Debian keeps it in a folder. Another build's comes first, since the structs differ by version. */
#if __has_include(<svm.h>)
#include <svm.h>
#else
#include <libsvm/svm.h>
#endif

/* Up to so many rows libsvm is given a table of the kernel, which then takes about as much
 * memory as its own cache may. */
enum { MOST_TABLE_ROWS = 3500 };

typedef struct {
    struct svm_problem examples;
    struct svm_parameter parameter; /* all but C */
    Vectors rows;                   /* the design's */
    uint32_t *sources;              /* [example]: its row */
    double copy_weight;             /* what an example stands for, and so the factor on C */
    bool rounded;                   /* the examples only approximate the rows' weights */
    ResponseScale response;
} SvmProblem;

bool svm_problem_init(const FitInput *input, SvmProblem *problem, Arena *arena, Error *error);

/* What gamma=scale stands for. */
double svm_gamma_scale(const Design *design);
