/* A column of the rows in use as an axis of a plot, and the choice of columns when none is named.
 */
#pragma once

#include "command/derived.h"

#define NO_FEATURE SIZE_MAX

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

/* These name the axis and its ticks. */
void variable_on_x(const Variable *variable, Plot *plot);
void variable_on_y(const Variable *variable, Plot *plot);

/* Replaces NO_COLUMN among the first `count` with the features most associated with the target,
 * as far as there are any. */
bool choose_columns(Call *call, size_t *columns, size_t count);

/* The dataset's features, the most associated first. NULL on failure. */
const size_t *ranked_features(Call *call);

/* At most `most` rows spread over the dataset, always the same ones. Check the arena after. */
Sample spread_rows(const Dataset *data, size_t most, Arena *arena);
