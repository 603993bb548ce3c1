#include "pipeline/io/new_column.h"

#include "data/column_rows.h"
#include "data/read/collect.h"
#include "data/read/levels.h"
#include "data/read/retype.h"
#include "pipeline/io/booleans.h"

#include <stdlib.h>
#include <string.h>

static bool is_read_as_text(const SchemaMatch *match, size_t column)
{
    const size_t field = match->fields[column];
    return field != NO_COLUMN && match->reader->plan.fields[field].as == READ_TEXT;
}

bool field_cells_add(FieldCells *cells, const SchemaMatch *match, size_t column,
                     const RowBlock *block, Error *error)
{
    const size_t field = match->fields[column], first = cells->rows;
    cells->rows += block->rows;
    if (field == NO_COLUMN) {
        return true;
    }
    if (is_read_as_text(match, column)) {
        return collect_texts(&cells->raw, block, field, error);
    }
    if (!mem_reserve(&cells->values, &cells->capacity, cells->rows, sizeof(double), error)) {
        return false;
    }
    memcpy(cells->values + first, block_field(block, field), block->rows * sizeof(double));
    return true;
}

void field_cells_free(FieldCells *cells)
{
    free(cells->values);
    raw_column_free(&cells->raw);
    *cells = (FieldCells){};
}

/* Respells each level as the trained one that it matches, for formulas that compare with it. The
 * trained levels outlive the column. */
static bool respell_levels(Column *column, const Column *like, const LevelIndex *index,
                           Error *error)
{
    int32_t *groups = mem_array(column->level_count, sizeof *groups, error);
    Dictionary canonical = {0};
    bool ok = groups != NULL;
    for (size_t level = 0; ok && level < column->level_count; level++) {
        char **text = &column->levels[level];
        const int32_t known = level_index_find(index, *text);
        *text = known >= 0 ? like->levels[known] : *text;
        ok = dictionary_first(&canonical, *text, level, &groups[level], error);
    }
    if (ok) {
        levels_merge(column, groups);
    }
    dictionary_free(&canonical);
    free(groups);
    return ok && (like->type != COLUMN_CATEGORY || levels_make_category(column, error));
}

static Column *convert(FieldCells *cells, const SchemaMatch *match, size_t c, Conversion *booleans,
                       Error *error)
{
    const Column *like = &match->trained->columns[c].like;
    const Markers *markers = &match->reader->markers;
    if (!is_read_as_text(match, c)) {
        Column *column = column_new(like->name, like->type, 0, error);
        if (column) {
            free(column->values);
            column->values = cells->values;
            column->rows = cells->rows;
            cells->values = nullptr;
        }
        return column;
    }
    if (like->type == COLUMN_NUMBER) {
        booleans_to_digits(&cells->raw);
        return raw_column_to_values(&cells->raw, like->name, like->type, &like->format, markers,
                                    booleans, error);
    }
    const LevelIndex *index = &match->indexes[c];
    const bool keeps_na = dictionary_find(&index->exact, "NA", 2) >= 0;
    Column *column = raw_column_to_text(&cells->raw, like->name, markers, keeps_na, error);
    return column_kept_if(column && respell_levels(column, like, index, error), column);
}

Column *new_column_read(FieldCells *cells, const SchemaMatch *match, size_t column,
                        Conversion *booleans, Error *error)
{
    const Column *like = &match->trained->columns[column].like;
    Column *read = match->fields[column] == NO_COLUMN
                       ? column_blank(like, cells->rows, error)
                       : convert(cells, match, column, booleans, error);
    field_cells_free(cells);
    return column_kept_if(read && column_finish(read, error), read);
}

Column *new_column_derive(const Column *like, const Table *table, const Past *past, Job *job,
                          Error *error)
{
    Column *column = retype_derive(table, like, past, job, error);
    const bool has_values = like->type == COLUMN_NUMBER || like->type == COLUMN_DATE;
    return column_kept_if(
        column && (!column->values != has_values ||
                   FAIL(error, "the formula of '%s' no longer gives a %s; save the model again",
                        like->name, column_type_name(like->type))),
        column);
}
