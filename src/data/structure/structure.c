#include "data/structure.h"

#include "base/words.h"
#include "data/distinct.h"
#include "num/sort.h"

const char *structure_kind_name(StructureKind kind)
{
    static const char *const names[] = {[STRUCTURE_ROWS] = "rows",
                                        [STRUCTURE_DUPLICATES] = "duplicates",
                                        [STRUCTURE_GROUP] = "group",
                                        [STRUCTURE_TIME] = "time"};
    return names[kind];
}

bool structure_equal(const Structure *a, const Structure *b)
{
    return a->kind == b->kind && a->column == b->column && a->gap == b->gap;
}

size_t structure_column(const Structure *structure)
{
    const bool named = structure->kind == STRUCTURE_GROUP || structure->kind == STRUCTURE_TIME;
    return named ? structure->column : NO_COLUMN;
}

void structure_format(const Structure *structure, const Table *table, Text *text)
{
    if (structure->kind == STRUCTURE_DUPLICATES) {
        text_add(text, " group=duplicates");
    } else if (structure->kind != STRUCTURE_ROWS) {
        text_add(text, " %s=", structure_kind_name(structure->kind));
        words_quote(text, table->columns[structure->column]->name);
    }
    if (structure->gap > 0) {
        text_add(text, " gap=%zu", structure->gap);
    }
}

static bool group_by_level(const Column *column, const Sample *rows, Dataset *data, Error *error)
{
    Distinct levels;
    if (!distinct_values(column, rows, SIZE_MAX, &data->arena, &levels, error)) {
        return false;
    }
    data->groups = levels.codes;
    data->group_count = levels.count;
    for (size_t i = 0; i < rows->size; i++) {
        if (levels.codes[i] == CODE_MISSING) {
            levels.codes[i] = (int32_t)levels.count;
            data->group_count = levels.count + 1;
        }
    }
    return true;
}

/* Copies are found among all the table's rows, which saves gathering those in use. */
static bool group_copies(const Table *table, size_t target, const Sample *rows, Dataset *data,
                         Error *error)
{
    Arena arena = {0};
    Feature *features = ARENA_ARRAY(&arena, Feature, table->column_count);
    int32_t *numbers = ARENA_ARRAY(&arena, int32_t, table->rows);
    uint64_t *keys = ARENA_ARRAY(&arena, uint64_t, rows->size);
    int32_t *groups = ARENA_ARRAY(&data->arena, int32_t, rows->size);
    Dataset whole = {.rows = table->rows, .features = features};
    for (size_t c = 0; features && c < table->column_count; c++) {
        const Column *column = table->columns[c];
        if (c == target || structure_compares(column)) {
            features[whole.feature_count++] =
                (Feature){.values = column->values, .codes = column->codes};
        }
    }
    bool ok = arena_ok(&arena, error) && arena_ok(&data->arena, error) &&
              dataset_duplicates(&whole, numbers, &data->group_count, error);
    for (size_t i = 0; ok && i < rows->size; i++) {
        keys[i] = (uint64_t)numbers[sample_row(rows, i)];
    }
    ok = ok && distinct_keys(keys, rows->size, SIZE_MAX, groups, &data->group_count, error);
    data->groups = groups;
    arena_free(&arena);
    return ok;
}

static bool rank_times(const Column *column, const Sample *rows, Dataset *data, Error *error)
{
    Arena arena = {0};
    double *times = sample_values(rows, column->values, &arena);
    uint32_t *order = ARENA_ARRAY(&arena, uint32_t, rows->size);
    double *ranks = ARENA_ARRAY(&data->arena, double, rows->size);
    bool ok = arena_ok(&arena, error) && arena_ok(&data->arena, error);
    for (size_t i = 0; ok && i < rows->size; i++) {
        times[i] = isnan(times[i]) ? -INFINITY : times[i];
    }
    ok = ok && sort_order(times, rows->size, order, error);
    for (size_t i = 0, first = 0; ok && i < rows->size; i++) {
        first = times[order[i]] == times[order[first]] ? first : i;
        ranks[order[i]] = (double)first;
    }
    data->times = ranks;
    arena_free(&arena);
    return ok;
}

bool structure_apply(const Structure *structure, const Table *table, size_t target,
                     const Sample *rows, Dataset *data, Error *error)
{
    if (structure->kind == STRUCTURE_ROWS) {
        return true;
    }
    if (structure->kind == STRUCTURE_DUPLICATES) {
        return group_copies(table, target, rows, data, error);
    }
    const Column *column = table->columns[structure->column];
    if (structure->kind == STRUCTURE_GROUP) {
        return group_by_level(column, rows, data, error);
    }
    data->gap = structure->gap;
    return column->values
               ? rank_times(column, rows, data, error)
               : FAIL(error,
                      "time= needs dates or numbers, but '%s' holds text; convert it with `type`",
                      column->name);
}
