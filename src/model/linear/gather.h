/* The moments of a design's columns and response. */
#pragma once

#include "model/design.h"
#include "model/linear/blocks.h"
#include "num/moments.h"

/* The columns that have missing cells. Another imputed value for one adds a multiple of its
 * missing indicator, so moments that include the indicators serve any imputation. */
typedef struct {
    size_t count;
    size_t *columns;
} IncompleteColumns;

/* Check the arena before using them. */
IncompleteColumns incomplete_find(const Design *design, Arena *arena);

/* The feature's cells, by row of the dataset. */
const double *incomplete_values(const IncompleteColumns *incomplete, const Design *design,
                                size_t index);

/* Whether imputed cells are multiplied, which indicators cannot follow. */
bool incomplete_reach_products(const Design *design);

/* What is read: the design's columns, the response divided by `unit`, and the missing indicators.
 */
typedef struct {
    const Design *design;
    double unit;
    IncompleteColumns incomplete;
    const double *placeholders; /* [incomplete column]: values in place of an unscaled design's own;
                                   or NULL */
    Job *job;
} MomentSource;

static inline size_t moment_source_width(const MomentSource *source)
{
    return source->design->columns + 1 + source->incomplete.count;
}

/* Reads into the start of the block's scratch. */
Matrix gather_block(const MomentSource *source, const DesignBlock *block);

/* Adds the rows to the moments, and advances the job's progress by so much. */
bool gather_moments(const MomentSource *source, Moments *moments, double progress, Error *error);
