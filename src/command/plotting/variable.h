/* A column of the rows in use as an axis of a plot, and the choice of columns when none is named.
 */
#pragma once

#include "command/derived.h"
#include "eval/partial_dependence.h"

/* A category's values are places: 0, 1, 2... for the levels that occur in the rows in use, then
 * one for the rarest together, and one for missing cells. */
typedef struct {
    const char *name;
    size_t column, feature;
    const double *values; /* [dataset row] */
    size_t missing;       /* values that are NaN */
    PlotRange range;
    bool dates;
    Strings labels; /* [place] */
    int32_t *codes; /* [place]: the level that stands for it */
    Arena arena;
} Variable;

/* Fills {0}. Free it whether or not this succeeds. */
bool variable_read(Call *call, const Dataset *data, size_t column, Variable *variable);
void variable_free(Variable *variable);

static inline bool variable_has_levels(const Variable *variable)
{
    return variable->labels.count > 0;
}

static inline FeatureRange variable_range(const Variable *variable)
{
    return (FeatureRange){variable->feature, variable->range.low, variable->range.high,
                          variable->labels.count, variable->codes};
}

/* These name the axis and its ticks. */
void variable_on_x(const Variable *variable, Plot *plot);
void variable_on_y(const Variable *variable, Plot *plot);

/* Replaces NO_COLUMN among the first `count` with the features most associated with the target,
 * as far as there are any but text. */
bool choose_columns(Call *call, size_t *columns, size_t count);

/* The dataset's features, the most associated first. NULL on failure. */
const size_t *ranked_features(Call *call);
