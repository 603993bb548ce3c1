/* Columns cut into bins, a byte for each cell. */
#pragma once

#include "model/tree/ranks.h"

/* A panel is a few columns stored row by row, whose histograms fit the first cache together. */
enum { BIN_LIMIT = 256, PANEL_COLUMNS = 4 };

enum { PADDING_BINS = 32 }; /* in the columns that fill up the last panel */

typedef struct {
    union {
        double *edges;   /* [bin]: the threshold between it and the next */
        double *weights; /* [level], as in RankedColumn */
    };
    uint32_t count;
    bool is_levels;
    bool has_missing; /* which have the first bin to themselves */
} BinnedColumn;

typedef struct {
    size_t rows, column_count, panel_count;
    BinnedColumn *columns;
    uint8_t *cells; /* [panel][design row][column of the panel] */
} Bins;

/* Rows with no repeats get bins too, but have no say in the edges. */
bool bins_make(Bins *bins, const FitInput *input, const uint32_t *repeats, Arena *arena,
               Error *error);

/* Its cells are PANEL_COLUMNS apart. */
static inline uint8_t *bins_column(const Bins *bins, size_t column)
{
    const size_t place = column % PANEL_COLUMNS;
    return bins->cells + (column - place) * bins->rows + place;
}

/* One panel, as if its columns were all. */
static inline Bins bins_panel(const Bins *bins, size_t panel)
{
    const size_t first = panel * PANEL_COLUMNS;
    return (Bins){.rows = bins->rows,
                  .column_count = MIN(bins->column_count - first, PANEL_COLUMNS),
                  .panel_count = 1,
                  .columns = bins->columns + first,
                  .cells = bins_column(bins, first)};
}
