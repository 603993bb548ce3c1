#include "model/linear/blocks.h"

#include "base/memory.h"
#include "base/tasks.h"

#include <stdlib.h>

enum {
    BLOCK_CELLS = 32768,
    LEAST_BLOCK_ROWS = 128,
    MOST_BLOCK_ROWS = 1024,
    CHUNK_BLOCKS = 4,
    MOST_CHUNKS = 32,
    SUM_LIMIT = 1 << 20, /* over all chunks; larger sums are shared out by column instead */
};

Blocks blocks_plan(size_t rows, size_t columns, size_t sums)
{
    const size_t fitting = BLOCK_CELLS / (columns + 1) / 16 * 16;
    const size_t full = MIN(MAX(fitting, LEAST_BLOCK_ROWS), MOST_BLOCK_ROWS);
    const size_t block_rows = MAX(MIN(full, rows), 1);
    const size_t chunks = MIN(rows / (CHUNK_BLOCKS * full), SUM_LIMIT / (sums + 1));
    return (Blocks){rows, block_rows, MAX(MIN(chunks, MOST_CHUNKS), 1), block_rows / 8 * 8 + 8};
}

typedef struct {
    const Blocks *blocks;
    size_t scratch_columns;
    BlockVisitor *visit;
    void *context;
    double progress;
    Job *job;
} Visiting;

static bool visit_chunk(void *context, size_t chunk, Error *error)
{
    const Visiting *pass = context;
    const Blocks *blocks = pass->blocks;
    const size_t count = divide_up(blocks->rows, blocks->block_rows);
    DesignBlock block = {.chunk = chunk, .stride = blocks->stride};
    block.scratch = mem_array(pass->scratch_columns * block.stride, sizeof(double), error);
    bool ok = block.scratch != NULL;
    const size_t end = count * (chunk + 1) / blocks->chunks;
    for (size_t b = count * chunk / blocks->chunks; ok && b < end; b++) {
        block.first = b * blocks->block_rows;
        block.rows = MIN(blocks->block_rows, blocks->rows - block.first);
        ok = job_check(pass->job, error) && pass->visit(pass->context, &block, error);
        if (pass->progress > 0) {
            job_advance(pass->job, pass->progress / (double)count);
        }
    }
    free(block.scratch);
    return ok;
}

bool blocks_visit(const Blocks *blocks, size_t scratch_columns, BlockVisitor *visit, void *context,
                  double progress, Job *job, Error *error)
{
    Visiting pass = {blocks, scratch_columns, visit, context, progress, job};
    return tasks_run(job, blocks->chunks, visit_chunk, &pass, error);
}
