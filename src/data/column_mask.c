#include "data/column_mask.h"

#include <math.h>
#include <stdlib.h>

/* The levels keep their order. */
static bool copy_codes(Column *masked, const Column *column, const Sample *shown, Error *error)
{
    int32_t *codes = mem_zeroed(column->level_count, sizeof *codes, error);
    masked->levels = codes ? mem_array(column->level_count, sizeof *masked->levels, error) : NULL;
    if (!masked->levels) {
        free(codes);
        return false;
    }
    for (size_t i = 0; i < shown->size; i++) {
        const int32_t code = masked->codes[i] = column->codes[sample_row(shown, i)];
        if (code >= 0) {
            codes[code] = 1;
        }
    }
    bool ok = true;
    for (size_t level = 0; ok && level < column->level_count; level++) {
        if (codes[level]) {
            codes[level] = (int32_t)masked->level_count;
            ok = column_add_level(masked, column->levels[level], error);
        }
    }
    for (size_t i = 0; i < shown->size; i++) {
        masked->codes[i] = masked->codes[i] < 0 ? CODE_MISSING : codes[masked->codes[i]];
    }
    free(codes);
    return ok;
}

/* Moves the cells from the start of the column to their own rows, and blanks the rest. */
static void spread_cells(Column *column, const Sample *shown)
{
    for (size_t row = column->rows, left = shown->size; row-- > 0;) {
        const bool is_shown = left > 0 && sample_row(shown, left - 1) == row;
        left -= is_shown;
        if (column->values) {
            column->values[row] = is_shown ? column->values[left] : NAN;
        } else {
            column->codes[row] = is_shown ? column->codes[left] : CODE_MISSING;
        }
    }
}

Column *column_masked(Column *column, const Sample *shown, Error *error)
{
    /* Numbers as they were loaded are most of a large table, and loading has told all that they
     * could give away, so they are not copied. */
    const bool as_loaded = column->values && !column->formula && !column->format.forced;
    if (as_loaded || shown->size == column->rows) {
        return column_retain(column);
    }
    Column *masked = column_new(column->name, column->type, column->rows, error);
    if (!masked) {
        return NULL;
    }
    masked->formula = column->formula ? mem_string(column->formula) : NULL;
    masked->format = column->format;
    masked->field = column->field;
    masked->unnamed = column->unnamed;
    masked->rows = shown->size;
    for (size_t i = 0; column->values && i < shown->size; i++) {
        masked->values[i] = column->values[sample_row(shown, i)];
    }
    if ((column->codes && !copy_codes(masked, column, shown, error)) ||
        !column_finish(masked, error)) {
        column_release(masked);
        return NULL;
    }
    masked->rows = column->rows;
    spread_cells(masked, shown);
    return masked;
}
