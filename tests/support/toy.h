/* Small generated datasets, and fits to them, for testing models without the commands. */
#pragma once

#include "pipeline/pipeline.h"
#include "support/session.h"

typedef struct {
    size_t rows, numbers;
    size_t classes; /* 0 for regression */
    size_t levels;  /* of one more feature, a category; 0 for none */
    double missing; /* the share of cells */
    double noise;   /* beside a signal whose sd is about 2 */
    uint64_t seed;
    bool every_kind; /* the first number is a date, and a text feature comes last */
    bool logged;     /* the target is exp() of the response */
    bool positive;   /* a numeric target is above 0 */
} ToyShape;

/* A dataset whose cells a test may change. The first three numbers and the category matter. */
typedef struct {
    Dataset data;
    Feature *features;
    double **values; /* [number] */
    int32_t *codes, *texts;
    double *target, *response; /* the same, unless the target is logged */
} Toy;

Toy toy_new(ToyShape shape);
void toy_free(Toy *toy);

/* These fail the test on any error. */
Spec *toy_spec(const char *format, ...) PRINTF_LIKE(1, 2);
Pipeline *toy_fit(const Spec *const *specs, size_t variants, FitRequest request);

/* [variant][row][width], for every row of the data. The caller frees it. */
double *toy_predict(const Pipeline *model, const Dataset *data, Runner *runner);

/* R squared or accuracy of such predictions, over the rows from `first` on. */
double toy_score(const Dataset *data, const double *predictions, size_t first);
