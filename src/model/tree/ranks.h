/* Columns as ranks, which is all that a search for splits needs of them. */
#pragma once

#include "model/type.h"

typedef struct {
    uint32_t *keys; /* [design row]: its rank among the distinct values, or its level */
    double *values; /* [key] */
    uint32_t count; /* of keys */
    bool is_levels;
} RankedColumn;

/* The `prepare` hook of all three models: it sorts each column of numbers once. */
bool ranks_prepare(const PrepareInput *input, Arena *arena, const void **shared, Error *error);

/* What one fit ranks its columns from. */
typedef struct {
    const Design *design;
    const struct SortedFeatures *sorted; /* NULL where each column must be sorted afresh */
    uint32_t *places;                    /* [dataset row]: its design row, if it has one */
} Ranker;

bool ranker_start(Ranker *ranker, const Design *design, const void *shared, Arena *arena,
                  Error *error);

/* `ranked` comes with room for a key for each design row, and for rank_capacity() values. */
size_t rank_capacity(const Design *design, size_t column);
bool rank_column(const Ranker *ranker, size_t column, RankedColumn *ranked, Error *error);

/* Rough seconds to rank every column. */
static inline double ranks_cost(const Workload *load)
{
    return load->rows * load->columns * 1.5e-8;
}
