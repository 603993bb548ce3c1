/* A pass over a design's rows in blocks that fit the cache. Runs of blocks, called chunks, are the
 * tasks: each keeps sums of its own, which the caller adds up in order. */
#pragma once

#include "base/job.h"

#include <stddef.h>

typedef struct {
    size_t rows, block_rows, chunks;
    size_t stride; /* between scratch columns; more than block_rows */
} Blocks;

/* `columns` is the width of a block, and `sums` the count of numbers that each chunk keeps. */
Blocks blocks_plan(size_t rows, size_t columns, size_t sums);

typedef struct {
    size_t chunk, first, rows;
    double *scratch;
    size_t stride;
} DesignBlock;

typedef bool BlockVisitor(void *context, const DesignBlock *block, Error *error);

/* Advances the job's progress by `progress` in all. */
bool blocks_visit(const Blocks *blocks, size_t scratch_columns, BlockVisitor *visit, void *context,
                  double progress, Job *job, Error *error);
