#include "data/table.h"

#include "base/memory.h"
#include "base/suggest.h"
#include "base/unicode.h"
#include "data/calendar.h"
#include "data/read/origin.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Slab *slab_new(size_t count, Error *error)
{
    Slab *slab = mem_array(sizeof *slab / sizeof(double) + count, sizeof(double), error);
    if (slab) {
        atomic_init(&slab->references, 1);
    }
    return slab;
}

void slab_release(Slab *slab)
{
    if (slab && atomic_fetch_sub(&slab->references, 1) == 1) {
        free(slab);
    }
}

Column *column_new(const char *name, ColumnType type, size_t rows, Error *error)
{
    Column *column = mem_small(1, sizeof *column);
    atomic_init(&column->references, 1);
    column->name = mem_string(name);
    column->type = type;
    column->rows = rows;
    column->field = NO_COLUMN;
    if (type == COLUMN_NUMBER || type == COLUMN_DATE) {
        column->values = mem_array(rows, sizeof *column->values, error);
    } else {
        column->codes = mem_array(rows, sizeof *column->codes, error);
    }
    if (!column->values && !column->codes) {
        column_release(column);
        return NULL;
    }
    return column;
}

Column *column_retain(Column *column)
{
    if (column) {
        atomic_fetch_add(&column->references, 1);
    }
    return column;
}

void column_release(Column *column)
{
    if (!column || atomic_fetch_sub(&column->references, 1) != 1) {
        return;
    }
    text_pool_free(&column->level_texts);
    free(column->levels);
    free(column->slab ? NULL : column->values);
    slab_release(column->slab);
    free(column->codes);
    free(column->formula);
    free(column->name);
    free(column);
}

bool column_add_level(Column *column, const char *text, Error *error)
{
    char *copy = text_pool_add(&column->level_texts, text, strlen(text), error);
    column->levels[column->level_count] = copy;
    column->level_count += copy != NULL;
    return copy != NULL;
}

const char *column_type_name(ColumnType type)
{
    static const char *const names[] = {"number", "category", "date", "text"};
    return names[type];
}

bool column_is_missing(const Column *column, size_t row)
{
    return column->values ? isnan(column->values[row]) : column->codes[row] < 0;
}

void column_format(const Column *column, size_t row, Text *text)
{
    if (column_is_missing(column, row)) {
        return;
    }
    if (column->type == COLUMN_NUMBER) {
        text_add(text, "%s", number_exact(column->values[row]).chars);
    } else if (column->type == COLUMN_DATE) {
        text_add(text, "%s", calendar_format(column->values[row]).chars);
    } else {
        text_add(text, "%s", column->levels[column->codes[row]]);
    }
}

Table *table_new(const char *name, size_t rows, size_t column_count)
{
    Table *table = mem_small(1, sizeof *table);
    atomic_init(&table->references, 1);
    table->name = mem_string(name);
    table->rows = rows;
    table->column_count = column_count;
    table->columns = mem_small(column_count, sizeof *table->columns);
    return table;
}

Table *table_with_column(const Table *table, size_t index, Column *column)
{
    Table *changed = table_new(table->name, table->rows, MAX(table->column_count, index + 1));
    for (size_t c = 0; c < changed->column_count; c++) {
        changed->columns[c] = c == index ? column : column_retain(table->columns[c]);
    }
    changed->checksum = table->checksum;
    changed->origin = origin_retain(table->origin);
    changed->truth = table->truth;
    changed->noise = table->noise;
    return changed;
}

Table *table_retain(Table *table)
{
    if (table) {
        atomic_fetch_add(&table->references, 1);
    }
    return table;
}

void table_release(Table *table)
{
    if (!table || atomic_fetch_sub(&table->references, 1) != 1) {
        return;
    }
    for (size_t c = 0; c < table->column_count; c++) {
        column_release(table->columns[c]);
    }
    origin_release(table->origin);
    free(table->columns);
    free(table->name);
    free(table);
}

/* How many columns have the name in some letter case; *index is the last of them. */
static size_t find_ignoring_case(const Table *table, const char *name, size_t *index)
{
    char *wanted = unicode_fold(name);
    size_t matches = 0;
    for (size_t c = 0; c < table->column_count; c++) {
        char *folded = unicode_fold(table->columns[c]->name);
        if (strcmp(folded, wanted) == 0) {
            *index = c;
            matches++;
        }
        free(folded);
    }
    free(wanted);
    return matches;
}

bool table_find(const Table *table, const char *name, size_t *index, Error *error)
{
    for (size_t c = 0; c < table->column_count; c++) {
        if (strcmp(table->columns[c]->name, name) == 0) {
            *index = c;
            return true;
        }
    }
    size_t found = 0;
    const size_t matches = find_ignoring_case(table, name, &found);
    if (matches == 1) {
        *index = found;
        return true;
    }
    if (matches > 1) {
        return FAIL(error,
                    "several columns are called '%s' but for letter case; spell one "
                    "exactly, such as '%s'",
                    name, table->columns[found]->name);
    }
    Suggestion suggestion = {.typed = name};
    for (size_t c = 0; c < table->column_count; c++) {
        suggest_offer(&suggestion, table->columns[c]->name);
    }
    suggest_error(&suggestion, "column", "`describe` lists the columns", error);
    return false;
}
