/* Rows as the machine sees them, and the kernel between many of them at once. */
#pragma once

#include "base/memory.h"
#include "model/design.h"

typedef struct {
    size_t count, columns;
    double *values;  /* [vector][column] */
    double *lengths; /* [vector]: squared */
} Vectors;

/* At most `most` of them, from `first` on. */
static inline Vectors vectors_part(Vectors all, size_t first, size_t most)
{
    return (Vectors){MIN(most, all.count - first), all.columns, all.values + first * all.columns,
                     all.lengths + first};
}

/* Numbers are centred, which changes neither kernel's fit but keeps distances accurate; indicators
 * stay sparse. */
static inline double vectors_centre(const Design *design, size_t column)
{
    const DesignColumn *own = design_column(design, column);
    return own->kind == DESIGN_INDICATOR ? 0 : own->mean;
}

bool vectors_read(const Design *design, size_t first, size_t count, Vectors *vectors, Arena *arena,
                  Error *error);

/* Sets `lengths`. */
bool vectors_measure(Vectors *vectors, Arena *arena, Error *error);

/* out[row][other]: the rbf kernel or, where gamma is 0, the linear one. */
void vectors_kernel(Vectors rows, Vectors others, double gamma, double *out);
