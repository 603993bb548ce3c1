#include "data/read/levels.h"

#include "base/memory.h"
#include "data/read/dictionary.h"
#include "data/read/number.h"

#include <stdlib.h>

enum { FEW_LEVELS = 50 };

static void recode(Column *column, const int32_t *new_codes)
{
    for (size_t row = 0; row < column->rows; row++) {
        const int32_t code = column->codes[row];
        column->codes[row] = code < 0 ? code : new_codes[code];
    }
}

void levels_merge(Column *column, int32_t *groups)
{
    size_t kept = 0;
    for (size_t level = 0; level < column->level_count; level++) {
        if (groups[level] == (int32_t)level) {
            column->levels[kept] = column->levels[level];
            groups[level] = (int32_t)kept++;
        } else {
            groups[level] = groups[level] < 0 ? CODE_MISSING : groups[groups[level]];
        }
    }
    if (kept < column->level_count) {
        column->level_count = kept;
        recode(column, groups);
    }
}

bool levels_are_free_text(const Column *column)
{
    size_t filled = 0;
    for (size_t row = 0; row < column->rows; row++) {
        filled += column->codes[row] >= 0;
    }
    const size_t levels = column->level_count;
    return (levels == filled && (levels > FEW_LEVELS || 2 * levels > column->rows)) ||
           (levels > FEW_LEVELS && 2 * levels > column->rows);
}

typedef struct {
    double value; /* 0 unless all are numbers */
    char *text;
    int32_t code;
} RankedLevel;

static int compare_levels(const void *left, const void *right)
{
    const RankedLevel *a = left;
    const RankedLevel *b = right;
    return a->value != b->value ? (a->value > b->value) - (a->value < b->value)
                                : strcmp(a->text, b->text);
}

bool levels_make_category(Column *column, Error *error)
{
    const size_t count = column->level_count;
    Arena arena = {0};
    RankedLevel *levels = ARENA_ARRAY(&arena, RankedLevel, count);
    int32_t *new_codes = ARENA_ARRAY(&arena, int32_t, count);
    const bool ok = arena_ok(&arena, error);
    if (ok) {
        bool all_numbers = true;
        for (size_t i = 0; i < count; i++) {
            levels[i] = (RankedLevel){.text = column->levels[i], .code = (int32_t)i};
            all_numbers = all_numbers && number_read_plain(levels[i].text, '.', &levels[i].value);
        }
        for (size_t i = 0; !all_numbers && i < count; i++) {
            levels[i].value = 0;
        }
        qsort(levels, count, sizeof *levels, compare_levels);
        for (size_t i = 0; i < count; i++) {
            column->levels[i] = levels[i].text;
            new_codes[levels[i].code] = (int32_t)i;
        }
        recode(column, new_codes);
        column->type = COLUMN_CATEGORY;
    }
    arena_free(&arena);
    return ok;
}

/* For each level, the first that folds to the same text. The caller frees the array. */
static int32_t *group_alike(const Column *column, const Job *job, Error *error)
{
    int32_t *groups = mem_array(column->level_count, sizeof *groups, error);
    Dictionary forms = {0};
    for (size_t level = 0; groups && level < column->level_count; level++) {
        char *folded = spelling_folded(column->levels[level]);
        if (!job_check(job, error) ||
            !dictionary_first(&forms, folded, level, &groups[level], error)) {
            free(groups);
            groups = NULL;
        }
        free(folded);
    }
    dictionary_free(&forms);
    return groups;
}

bool levels_find_alike(const Column *column, const char *pair[2], const Job *job, Error *error)
{
    int32_t *groups = group_alike(column, job, error);
    pair[0] = pair[1] = NULL;
    for (size_t level = 0; groups && level < column->level_count && !pair[0]; level++) {
        if (groups[level] != (int32_t)level) {
            pair[0] = column->levels[groups[level]];
            pair[1] = column->levels[level];
        }
    }
    const bool ok = groups != NULL;
    free(groups);
    return ok;
}

bool levels_fold(Column *column, const Job *job, Error *error)
{
    int32_t *groups = group_alike(column, job, error);
    size_t *counts = groups ? mem_zeroed(column->level_count, sizeof *counts, error) : NULL;
    const bool ok = counts != NULL;
    if (ok) {
        for (size_t row = 0; row < column->rows; row++) {
            if (column->codes[row] >= 0) {
                counts[column->codes[row]]++;
            }
        }
        for (size_t level = 0; level < column->level_count; level++) {
            const int32_t first = groups[level];
            if (counts[level] > counts[first]) {
                char *rarer = column->levels[first];
                column->levels[first] = column->levels[level];
                column->levels[level] = rarer;
                counts[first] = counts[level];
            }
        }
        levels_merge(column, groups);
        column->format.fold = true;
    }
    free(counts);
    free(groups);
    return ok;
}
