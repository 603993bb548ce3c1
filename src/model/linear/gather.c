#include "model/linear/gather.h"

#include "num/vector.h"

#include <math.h>

static bool is_incomplete(const Design *design, size_t j)
{
    const DesignColumn *column = design_column(design, j);
    return column->kind == DESIGN_NUMBER && design->data->features[column->feature].has_missing;
}

IncompleteColumns incomplete_find(const Design *design, Arena *arena)
{
    IncompleteColumns incomplete = {.columns = ARENA_ARRAY(arena, size_t, design->columns)};
    for (size_t j = 0; incomplete.columns && j < design->columns; j++) {
        if (is_incomplete(design, j)) {
            incomplete.columns[incomplete.count++] = j;
        }
    }
    return incomplete;
}

const double *incomplete_values(const IncompleteColumns *incomplete, const Design *design,
                                size_t index)
{
    return design->data->features[design_column(design, incomplete->columns[index])->feature]
        .values;
}

bool incomplete_reach_products(const Design *design)
{
    bool incomplete = false;
    bool products = false;
    for (size_t j = 0; j < design->columns; j++) {
        incomplete |= is_incomplete(design, j);
        products |= design_column(design, j)->kind == DESIGN_PRODUCT;
    }
    return incomplete && products;
}

Matrix gather_block(const MomentSource *source, const DesignBlock *block)
{
    const Design *design = source->design;
    const Matrix x = {block->scratch, block->rows, moment_source_width(source), block->stride};
    design_read_block(design, block->first, x.rows, x.at, x.stride);
    design_read_response(design, block->first, x.rows, matrix_column(x, design->columns));
    vector_scale(1 / source->unit, matrix_column(x, design->columns), x.rows);
    for (size_t g = 0; g < source->incomplete.count; g++) {
        const double *values = incomplete_values(&source->incomplete, design, g);
        double *column = matrix_column(x, source->incomplete.columns[g]);
        double *indicator = matrix_column(x, design->columns + 1 + g);
        for (size_t i = 0; i < x.rows; i++) {
            const bool missing = isnan(values[sample_row(&design->sample, block->first + i)]);
            indicator[i] = missing;
            column[i] = missing && source->placeholders ? source->placeholders[g] : column[i];
        }
    }
    return x;
}

typedef struct {
    const MomentSource *source;
    Moments *chunks;
} Gathering;

static bool add_block(void *context, const DesignBlock *block, Error *error)
{
    const Gathering *gathering = context;
    const Design *design = gathering->source->design;
    const bool weighted = fit_is_weighted(design->data, &design->sample);
    const Matrix x = gather_block(gathering->source, block);
    double *roots = weighted ? matrix_column(x, x.columns) : NULL;
    for (size_t i = 0; weighted && i < x.rows; i++) {
        roots[i] = sqrt(design_weight(design, block->first + i));
    }
    return moments_add(&gathering->chunks[block->chunk], x, roots, gathering->source->job, error);
}

bool gather_moments(const MomentSource *source, Moments *moments, double progress, Error *error)
{
    const size_t size = moments->scatter.columns;
    const Blocks blocks = blocks_plan(source->design->sample.size, size, 4 * size * size);
    Arena arena = {0};
    Moments *chunks = ARENA_ARRAY(&arena, Moments, blocks.chunks);
    for (size_t c = 0; chunks && c < blocks.chunks; c++) {
        chunks[c] = c == 0 ? *moments : moments_new(&arena, size);
    }
    Gathering gathering = {source, chunks};
    const bool ok =
        arena_ok(&arena, error) && chunks &&
        blocks_visit(&blocks, size + 1, add_block, &gathering, progress, source->job, error);
    if (ok) {
        *moments = chunks[0];
        for (size_t c = 1; c < blocks.chunks; c++) {
            moments_merge(moments, &chunks[c]);
        }
    }
    arena_free(&arena);
    return ok;
}
