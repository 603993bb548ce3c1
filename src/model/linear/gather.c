#include "model/linear/gather.h"

#include "num/vector.h"

#include <math.h>

static bool has_gaps(const Design *design, size_t j)
{
    const DesignColumn *column = design_column(design, j);
    return column->kind == DESIGN_NUMBER && design->data->features[column->feature].has_missing;
}

Gaps gaps_find(const Design *design, Arena *arena)
{
    Gaps gaps = {.columns = ARENA_ARRAY(arena, size_t, design->columns)};
    for (size_t j = 0; gaps.columns && j < design->columns; j++) {
        if (has_gaps(design, j)) {
            gaps.columns[gaps.count++] = j;
        }
    }
    return gaps;
}

const double *gaps_values(const Gaps *gaps, const Design *design, size_t gap)
{
    return design->data->features[design_column(design, gaps->columns[gap])->feature].values;
}

bool gaps_reach_products(const Design *design)
{
    bool gaps = false;
    bool products = false;
    for (size_t j = 0; j < design->columns; j++) {
        gaps |= has_gaps(design, j);
        products |= design_column(design, j)->kind == DESIGN_PRODUCT;
    }
    return gaps && products;
}

Matrix gather_block(const Reading *reading, const DesignBlock *block)
{
    const Design *design = reading->design;
    const Matrix x = {block->scratch, block->rows, reading_width(reading), block->stride};
    design_read_block(design, block->first, x.rows, x.at, x.stride);
    design_read_response(design, block->first, x.rows, matrix_column(x, design->columns));
    vector_scale(1 / reading->unit, matrix_column(x, design->columns), x.rows);
    for (size_t g = 0; g < reading->gaps.count; g++) {
        const double *values = gaps_values(&reading->gaps, design, g);
        double *column = matrix_column(x, reading->gaps.columns[g]);
        double *mark = matrix_column(x, design->columns + 1 + g);
        for (size_t i = 0; i < x.rows; i++) {
            const bool missing = isnan(values[sample_row(&design->sample, block->first + i)]);
            mark[i] = missing;
            column[i] = missing && reading->stand_ins ? reading->stand_ins[g] : column[i];
        }
    }
    for (size_t k = 0; k < reading->level_count; k++) {
        const LevelMark *level = &reading->levels[k];
        double *mark = matrix_column(x, x.columns - reading->level_count + k);
        for (size_t i = 0; i < x.rows; i++) {
            mark[i] = level->codes[sample_row(&design->sample, block->first + i)] == level->code;
        }
    }
    return x;
}

typedef struct {
    const Reading *reading;
    Moments *chunks;
} Gathering;

static bool add_block(void *context, const DesignBlock *block, Error *error)
{
    const Gathering *gathering = context;
    const uint32_t *counts = gathering->reading->design->sample.counts;
    const Matrix x = gather_block(gathering->reading, block);
    double *roots = counts ? matrix_column(x, x.columns) : NULL;
    for (size_t i = 0; counts && i < x.rows; i++) {
        roots[i] = sqrt(counts[block->first + i]);
    }
    return moments_add(&gathering->chunks[block->chunk], x, roots, gathering->reading->job, error);
}

bool gather_moments(const Reading *reading, Moments *moments, double progress, Error *error)
{
    const size_t size = moments->scatter.columns;
    const Blocks blocks = blocks_plan(reading->design->sample.size, size, 4 * size * size);
    Arena arena = {0};
    Moments *chunks = ARENA_ARRAY(&arena, Moments, blocks.chunks);
    for (size_t c = 0; chunks && c < blocks.chunks; c++) {
        chunks[c] = c == 0 ? *moments : moments_new(&arena, size);
    }
    Gathering gathering = {reading, chunks};
    const bool ok =
        arena_ok(&arena, error) && chunks &&
        blocks_visit(&blocks, size + 1, add_block, &gathering, progress, reading->job, error);
    if (ok) {
        *moments = chunks[0];
        for (size_t c = 1; c < blocks.chunks; c++) {
            moments_merge(moments, &chunks[c]);
        }
    }
    arena_free(&arena);
    return ok;
}
