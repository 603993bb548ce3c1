/* A head seen as a table of some width, for telling rows of data from the lines around them. */
#pragma once

#include "data/read/head.h"

typedef struct {
    const Head *head;
    size_t width;
    bool *has_values; /* [field]: most of its cells are numbers or dates */
    size_t value_columns;
} Shape;

/* The caller frees `has_values`. */
Shape shape_of(const Head *head, size_t width);

static inline bool shape_fits(const Shape *shape, size_t row)
{
    return row < shape->head->row_count && head_row_fits(&shape->head->rows[row], shape->width);
}

/* The row's cells of that kind in the columns of values. */
size_t shape_count(const Shape *shape, size_t row, CellKind kind);

/* The row's words that come again further down their columns. */
size_t shape_recurring(const Shape *shape, size_t row);
