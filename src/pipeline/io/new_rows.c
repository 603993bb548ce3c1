#include "pipeline/io/new_rows.h"

#include "base/digits.h"
#include "data/calendar.h"
#include "pipeline/io/lagged.h"
#include "pipeline/io/missing_shift.h"
#include "pipeline/io/new_column.h"

#include <math.h>
#include <stdlib.h>

enum { ROW_UNSEEN = 1, ROW_OUTSIDE = 2, ROW_IMPUTED = 4 };

static Column *make_column(const SchemaMatch *match, const RowBlock *block, const Table *table,
                           size_t c, Conversion *booleans, Job *job, Error *error)
{
    const Column *like = &match->trained->columns[c].like;
    if (like->formula) {
        return expr_looks_back(like->formula) ? lagged_slice(match->lagged, c, block, error)
                                              : new_column_derive(like, table, nullptr, job, error);
    }
    FieldCells cells = {};
    Column *column = field_cells_add(&cells, match, c, block, error)
                         ? new_column_read(&cells, match, c, booleans, error)
                         : nullptr;
    field_cells_free(&cells);
    return column;
}

/* Leaves out the target's own columns if the file lacks any of them. places[c] is where each of
 * the others went. */
static Table *read_table(const SchemaMatch *match, const RowBlock *block, size_t *places,
                         Conversion *booleans, Job *job, Error *error)
{
    const TrainedModel *trained = match->trained;
    Table *table = table_new("", block->rows, trained->column_count);
    table->column_count = 0;
    for (size_t c = 0; c < trained->column_count; c++) {
        if (!schema_reads(match, c)) {
            continue;
        }
        Column *column = make_column(match, block, table, c, &booleans[c], job, error);
        if (!column) {
            table_release(table);
            return NULL;
        }
        places[c] = table->column_count;
        table->columns[table->column_count++] = column;
    }
    return table;
}

/* Each row's position among the index's levels, CODE_MISSING or CODE_UNSEEN. */
static int32_t *match_levels(const Column *column, const LevelIndex *index, Arena *arena,
                             Error *error)
{
    int32_t *known = ARENA_ARRAY(arena, int32_t, column->level_count);
    int32_t *codes = ARENA_ARRAY(arena, int32_t, column->rows);
    if (!arena_ok(arena, error)) {
        return NULL;
    }
    for (size_t level = 0; level < column->level_count; level++) {
        known[level] = level_index_find(index, column->levels[level]);
    }
    for (size_t row = 0; row < column->rows; row++) {
        codes[row] = column->codes[row] < 0 ? CODE_MISSING : known[column->codes[row]];
    }
    return codes;
}

VECTORISED static size_t mark_outside(const double *values, size_t rows, double low, double high,
                                      uint8_t *marks)
{
    size_t count = 0;
#pragma omp simd reduction(+ : count)
    for (size_t row = 0; row < rows; row++) {
        const int outside = (values[row] < low) | (values[row] > high);
        marks[row] |= (uint8_t)(outside * ROW_OUTSIDE);
        count += (size_t)outside;
    }
    return count;
}

static size_t mark_unseen(const int32_t *codes, size_t rows, const uint8_t *seen, uint8_t *marks)
{
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        if (codes[row] == CODE_UNSEEN || (codes[row] >= 0 && !seen[codes[row]])) {
            marks[row] |= ROW_UNSEEN;
            count++;
        }
    }
    return count;
}

static void mark_missing(const Column *column, uint8_t *marks)
{
    for (size_t row = 0; row < column->rows; row++) {
        marks[row] |= column_is_missing(column, row) ? ROW_IMPUTED : 0;
    }
}

static bool fill_features(const SchemaMatch *match, const size_t *places, NewRows *rows,
                          Error *error)
{
    Dataset *data = &rows->data;
    Feature *features =
        arena_copy(&data->arena, data->features, data->feature_count, sizeof(Feature));
    uint8_t *marks = ARENA_ZEROED(&data->arena, uint8_t, data->rows);
    rows->novel = ARENA_ZEROED(&data->arena, size_t, data->feature_count);
    if (!arena_ok(&data->arena, error)) {
        return false;
    }
    data->features = features;
    for (size_t f = 0; f < data->feature_count; f++) {
        Feature *feature = &features[f];
        const FeatureDomain *domain = &match->trained->domains[f];
        const Column *column = rows->table->columns[places[feature->column]];
        feature->values = column->values;
        feature->has_missing = column->missing > 0 || !column->values;
        if (missing_has_risen(match->missing_shares[f], column->missing, data->rows)) {
            mark_missing(column, marks);
        }
        if (column->values) {
            rows->novel[f] =
                mark_outside(column->values, data->rows, domain->low, domain->high, marks);
            continue;
        }
        if (feature->is_text) {
            feature->codes = column->codes;
            feature->levels = column->levels;
            feature->level_count = column->level_count;
            continue;
        }
        feature->codes =
            match_levels(column, &match->indexes[feature->column], &data->arena, error);
        if (!feature->codes) {
            return false;
        }
        rows->novel[f] = mark_unseen(feature->codes, data->rows, domain->seen, marks);
    }
    for (size_t row = 0; row < data->rows; row++) {
        rows->unseen += (marks[row] & ROW_UNSEEN) != 0;
        rows->outside += (marks[row] & ROW_OUTSIDE) != 0;
        rows->imputed += (marks[row] & ROW_IMPUTED) != 0;
    }
    return true;
}

/* Classes that are numbers or dates are matched by how they are written. */
static bool fill_classes(const SchemaMatch *match, const Column *target, NewRows *rows,
                         Error *error)
{
    Arena *arena = &rows->data.arena;
    double last_value = NAN;
    int32_t code = CODE_MISSING;
    const int32_t *codes =
        target->codes ? match_levels(target, &match->classes, arena, error) : NULL;
    rows->targets = ARENA_ARRAY(arena, double, target->rows);
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t row = 0; row < target->rows; row++) {
        if (codes) {
            code = codes[row];
        } else if (target->values[row] != last_value) {
            NumberText text;
            last_value = target->values[row];
            if (target->type == COLUMN_DATE) {
                text = calendar_format(last_value);
            } else {
                digits_write(last_value, &text);
            }
            code = isnan(last_value) ? CODE_MISSING : level_index_find(&match->classes, text.chars);
        }
        rows->targets[row] = code < 0 ? (double)NAN : code;
        rows->new_classes += code == CODE_UNSEEN;
    }
    return true;
}

static bool check_not_negative(const Column *column, const RowBlock *block, const char *role,
                               Error *error)
{
    for (size_t row = 0; row < column->rows; row++) {
        if (column->values[row] < 0) {
            return FAIL(error, "on line %zu, the %s '%s' is negative; correct that cell",
                        (size_t)block->lines[row], role, column->name);
        }
    }
    return true;
}

static bool fill_weights(const SchemaMatch *match, const RowBlock *block, const size_t *places,
                         NewRows *rows, Error *error)
{
    const TrainedModel *trained = match->trained;
    bool ok = true;
    if (trained->exposure != NO_COLUMN) {
        const Column *exposure = rows->table->columns[places[trained->exposure]];
        rows->data.exposure = exposure->values;
        rows->unexposed = exposure->missing;
        ok = check_not_negative(exposure, block, "exposure", error);
    }
    if (ok && match->has_weight) {
        const Column *weight = rows->table->columns[places[trained->weight]];
        rows->weights = arena_copy(&rows->data.arena, weight->values, weight->rows, sizeof(double));
        ok = arena_ok(&rows->data.arena, error) &&
             check_not_negative(weight, block, "weight", error);
    }
    return ok;
}

bool new_rows_read(const SchemaMatch *match, const RowBlock *block, NewRows *rows, Job *job,
                   Error *error)
{
    const TrainedModel *trained = match->trained;
    size_t *places = mem_small(trained->column_count, sizeof *places);
    *rows = (NewRows){.data = trained->shape,
                      .booleans = mem_small(trained->column_count, sizeof *rows->booleans),
                      .column_count = trained->column_count};
    rows->table = read_table(match, block, places, rows->booleans, job, error);
    rows->data.rows = block->rows;
    bool ok = rows->table && fill_features(match, places, rows, error) &&
              fill_weights(match, block, places, rows, error);
    if (ok && match->has_target) {
        const Column *target = rows->table->columns[places[trained->target]];
        rows->targets = target->values;
        ok = trained->shape.task == TASK_REGRESSION || fill_classes(match, target, rows, error);
    }
    free(places);
    return ok;
}

void new_rows_free(NewRows *rows)
{
    for (size_t c = 0; c < rows->column_count; c++) {
        free(rows->booleans[c].first_invalid);
    }
    free(rows->booleans);
    table_release(rows->table);
    arena_free(&rows->data.arena);
    *rows = (NewRows){0};
}
