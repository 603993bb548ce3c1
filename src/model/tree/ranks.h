/* Columns as ranks, which is all that a search for splits needs of them. */
#pragma once

#include "model/type.h"

/* In a column with missing cells this is their key, whose value is NaN. */
enum { MISSING_RANK = 0 };

/* A column of numbers may be left unranked, with no `keys` and a value for each design row. */
typedef struct {
    uint32_t *keys; /* [design row]: its rank among the distinct values, or its level */
    union {
        double *values;  /* [key] */
        double *weights; /* [level]: its say in where an unseen level goes */
    };
    uint32_t count; /* of keys */
    bool is_levels, has_missing;
} RankedColumn;

/* A row's cell, as the design has it. */
static inline double ranked_cell(const RankedColumn *column, size_t row)
{
    return column->is_levels ? column->keys[row]
                             : column->values[column->keys ? column->keys[row] : row];
}

/* The mask of a split's second side. An unseen level joins the side of the greater weight. */
uint64_t mask_with_unseen(const double *weights, uint64_t first, uint64_t second);

/* A `prepare` hook that sorts each column of numbers once. */
bool ranks_prepare(const PrepareInput *input, Arena *arena, const void **shared, Error *error);

/* What one fit ranks its columns from. */
typedef struct {
    const Design *design;
    const struct SortedFeatures *sorted; /* NULL where each column must be sorted afresh */
    uint32_t *places;                    /* [dataset row]: its design row, if it has one */
} Ranker;

bool ranker_start(Ranker *ranker, const Design *design, const void *shared, Arena *arena,
                  Error *error);

/* `ranked` comes with room for rank_capacity() values and, unless it is to be left unranked, for a
 * key for each design row. */
size_t rank_capacity(const Design *design, size_t column);
bool rank_column(const Ranker *ranker, size_t column, RankedColumn *ranked, Error *error);

/* Rough seconds to rank every column. */
static inline double ranks_cost(const Workload *load)
{
    return load->rows * load->columns * 1.5e-8;
}
