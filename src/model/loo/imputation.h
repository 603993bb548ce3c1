/* How the imputed value of a feature's missing cells moves when one row is left out. */
#pragma once

#include "model/design.h"
#include "model/spec.h"

typedef struct {
    bool by_mean;
    size_t count;     /* of cells that are not missing */
    size_t last;      /* the design row of the last of them */
    double middle[3]; /* in order: those of them that a median of one fewer can use */
} LooImputer;

/* `values` are the feature's. Each of the design's rows must count once. */
bool loo_imputer_init(const Design *design, const Spec *spec, const double *values,
                      LooImputer *imputer, Error *error);

/* What `imputed` becomes without a row that holds `value`, unless that is the only cell there is.
 */
double loo_imputed_value(const LooImputer *imputer, double imputed, double value);
