#include "data/column_rows.h"

#include "data/distinct.h"
#include "data/read/dictionary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Column *column_kept_if(bool ok, Column *column)
{
    if (!ok) {
        column_release(column);
    }
    return ok ? column : nullptr;
}

Column *column_blank(const Column *like, size_t rows, Error *error)
{
    Column *blank = column_new(like->name, like->type, rows, error);
    for (size_t row = 0; blank && row < rows; row++) {
        if (blank->values) {
            blank->values[row] = NAN;
        } else {
            blank->codes[row] = CODE_MISSING;
        }
    }
    if (!blank || blank->values) {
        return blank;
    }
    blank->levels = mem_array(like->level_count, sizeof *blank->levels, error);
    bool ok = blank->levels != nullptr;
    for (size_t level = 0; ok && level < like->level_count; level++) {
        ok = column_add_level(blank, like->levels[level], error);
    }
    return column_kept_if(ok, blank);
}

static bool take_levels(Column *taken, const Column *column, const Sample *rows, Error *error)
{
    Arena arena = {};
    Distinct used;
    bool ok = distinct_values(column, rows, SIZE_MAX, &arena, &used, error);
    taken->levels = ok ? mem_array(used.count, sizeof *taken->levels, error) : nullptr;
    ok = taken->levels != nullptr;
    for (size_t level = 0; ok && level < used.count; level++) {
        ok = column_add_level(taken, column->levels[column->codes[used.examples[level]]], error);
    }
    if (ok) {
        memcpy(taken->codes, used.codes, rows->size * sizeof *taken->codes);
    }
    arena_free(&arena);
    return ok;
}

Column *column_take(const Column *column, const Sample *rows, Error *error)
{
    Column *taken = column_new(column->name, column->type, rows->size, error);
    for (size_t i = 0; taken && column->values && i < rows->size; i++) {
        taken->values[i] = column->values[sample_row(rows, i)];
    }
    return column_kept_if(taken && (column->values || take_levels(taken, column, rows, error)),
                          taken);
}

static bool append_codes(Column *joined, size_t first_row, const Column *part, Dictionary *known,
                         Error *error)
{
    int32_t *codes = mem_array(part->level_count, sizeof *codes, error);
    bool ok = codes != nullptr;
    for (size_t level = 0; ok && level < part->level_count; level++) {
        const char *text = part->levels[level];
        ok = dictionary_add(known, text, strlen(text), 0, &codes[level], error) &&
             (known->count == joined->level_count || column_add_level(joined, text, error));
    }
    for (size_t row = 0; ok && row < part->rows; row++) {
        joined->codes[first_row + row] =
            part->codes[row] < 0 ? CODE_MISSING : codes[part->codes[row]];
    }
    free(codes);
    return ok;
}

Column *column_join(const Column *first, const Column *second, Error *error)
{
    Column *joined = column_new(first->name, first->type, first->rows + second->rows, error);
    if (!joined) {
        return nullptr;
    }
    if (first->values) {
        memcpy(joined->values, first->values, first->rows * sizeof(double));
        memcpy(joined->values + first->rows, second->values, second->rows * sizeof(double));
        return joined;
    }
    Dictionary known = {};
    joined->levels =
        mem_array(first->level_count + second->level_count, sizeof *joined->levels, error);
    const bool ok = joined->levels && append_codes(joined, 0, first, &known, error) &&
                    append_codes(joined, first->rows, second, &known, error);
    dictionary_free(&known);
    return column_kept_if(ok, joined);
}
