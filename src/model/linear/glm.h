/* Linear models under any loss but squared error: generalised linear models, and quantile and
 * robust regression. */
#pragma once

#include "model/type.h"

/* Of the model without slopes, for a penalty to be measured against. */
typedef struct {
    double total;    /* of the rows' weights */
    double steepest; /* the largest gradient of the mean loss by a slope */
    double unit;     /* of a score: the response's sd, or 1 under a log link */
} NullFit;

/* l1 |w|_1 + l2 |w|^2 / 2, beside the sum of the rows' losses. */
typedef struct {
    double l1, l2;
} Penalty;

typedef Penalty PenaltyRule(const Spec *spec, const Design *design, const NullFit *null);

/* `rule` is NULL for no penalty. `null` gets what the rule was given, unless it is NULL too. */
bool glm_fit(const FitInput *input, PenaltyRule *rule, NullFit *null, Fitted *fitted, Error *error);

bool glm_null_fit(const FitInput *input, NullFit *null, Error *error);

/* About how large a row's Hessian is: 1 for squared error. */
bool glm_curvature(const FitInput *input, double *curvature, Error *error);

/* How many times as long a fit takes as least squares does. */
double glm_cost_factor(const Spec *spec);
