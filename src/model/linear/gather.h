/* The moments of a design's columns and response. */
#pragma once

#include "model/design.h"
#include "model/linear/blocks.h"
#include "num/moments.h"

/* The columns that have missing cells. Another fill for one adds a multiple of its mark, a column
 * that is 1 at those cells, so moments that include the marks serve any fills. */
typedef struct {
    size_t count;
    size_t *columns;
} Gaps;

/* Check the arena before using them. */
Gaps gaps_find(const Design *design, Arena *arena);

/* The feature's cells, by row of the dataset. */
const double *gaps_values(const Gaps *gaps, const Design *design, size_t gap);

/* Whether filled cells are multiplied, which marks cannot follow. */
bool gaps_reach_products(const Design *design);

/* A column that is 1 where a category has this level. */
typedef struct {
    const int32_t *codes;
    int32_t code;
} LevelMark;

/* What is read: the design's columns, the response divided by `unit`, a mark for each gap, and
 * any marks of levels. */
typedef struct {
    const Design *design;
    double unit;
    Gaps gaps;
    const double *stand_ins; /* [gap]: fills in place of an unscaled design's own; or NULL */
    Job *job;
    LevelMark *levels;
    size_t level_count;
} Reading;

static inline size_t reading_width(const Reading *reading)
{
    return reading->design->columns + 1 + reading->gaps.count + reading->level_count;
}

/* Reads into the start of the block's scratch. */
Matrix gather_block(const Reading *reading, const DesignBlock *block);

/* Adds the rows to the moments, and advances the job's progress by so much. */
bool gather_moments(const Reading *reading, Moments *moments, double progress, Error *error);
