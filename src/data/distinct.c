#include "data/distinct.h"

#include <stdlib.h>

/* Open addressing, at most half full. A slot holds 1 + the position where its key first came. */
typedef struct {
    uint32_t *slots;
    unsigned bits;
} KeySet;

static uint32_t *find_slot(const KeySet *set, const uint64_t *keys, uint64_t key)
{
    const size_t mask = ((size_t)1 << set->bits) - 1;
    size_t at = (size_t)(((key ^ (key >> 32)) * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - set->bits));
    while (set->slots[at] && keys[set->slots[at] - 1] != key) {
        at = (at + 1) & mask;
    }
    return &set->slots[at];
}

static bool grow(KeySet *set, const uint64_t *keys, Error *error)
{
    KeySet larger = {.bits = set->slots ? set->bits + 2 : 8};
    larger.slots = mem_zeroed((size_t)1 << larger.bits, sizeof *larger.slots, error);
    if (!larger.slots) {
        return false;
    }
    for (size_t at = 0; set->slots && at < (size_t)1 << set->bits; at++) {
        if (set->slots[at]) {
            *find_slot(&larger, keys, keys[set->slots[at] - 1]) = set->slots[at];
        }
    }
    free(set->slots);
    *set = larger;
    return true;
}

bool distinct_keys(const uint64_t *keys, size_t count, size_t limit, int32_t *numbers,
                   size_t *distinct, Error *error)
{
    KeySet set = {0};
    size_t found = 0;
    bool ok = grow(&set, keys, error);
    for (size_t i = 0; ok && i < count && found <= limit; i++) {
        uint32_t *slot = find_slot(&set, keys, keys[i]);
        if (*slot) {
            numbers[i] = numbers[*slot - 1];
        } else {
            *slot = (uint32_t)i + 1;
            numbers[i] = (int32_t)found++;
            ok = 2 * found < (size_t)1 << set.bits || grow(&set, keys, error);
        }
    }
    free(set.slots);
    *distinct = found;
    return ok;
}

uint64_t distinct_cell_key(const Column *column, size_t row)
{
    return column->values ? distinct_key(column->values[row]) : (uint64_t)column->codes[row];
}

typedef struct {
    double rank;      /* a number, or a category's code */
    const char *text; /* of a text column, whose codes are in no order */
    Row row;
    int32_t number;
} Example;

static int compare_examples(const void *left, const void *right)
{
    const Example *a = left, *b = right;
    return a->text ? strcmp(a->text, b->text) : (a->rank > b->rank) - (a->rank < b->rank);
}

/* Turns the `found` numbers by first appearance into places in sort order. */
static bool sort_values(const Column *column, const Sample *rows, size_t found, Arena *scratch,
                        Distinct *values, Error *error)
{
    Example *examples = ARENA_ARRAY(scratch, Example, found);
    int32_t *places = ARENA_ARRAY(scratch, int32_t, found);
    if (!arena_ok(scratch, error)) {
        return false;
    }
    size_t count = 0;
    for (size_t i = 0, next = 0; next < found; i++) {
        if ((size_t)values->codes[i] != next) {
            continue;
        }
        const size_t row = sample_row(rows, i);
        places[next] = CODE_MISSING;
        if (!column_is_missing(column, row)) {
            examples[count++] = (Example){
                .rank = column->values ? column->values[row] : column->codes[row],
                .text = column->type == COLUMN_TEXT ? column->levels[column->codes[row]] : NULL,
                .row = (Row)row,
                .number = (int32_t)next};
        }
        next++;
    }
    qsort(examples, count, sizeof *examples, compare_examples);
    for (size_t place = 0; place < count; place++) {
        places[examples[place].number] = (int32_t)place;
        values->examples[place] = examples[place].row;
    }
    for (size_t i = 0; i < rows->size; i++) {
        values->codes[i] = places[values->codes[i]];
    }
    values->count = count;
    return true;
}

bool distinct_values(const Column *column, const Sample *rows, size_t limit, Arena *arena,
                     Distinct *values, Error *error)
{
    const size_t most = MIN(limit, rows->size) + 1; /* a missing cell has a key too */
    Arena scratch = {0};
    uint64_t *keys = ARENA_ARRAY(&scratch, uint64_t, rows->size);
    *values = (Distinct){.codes = ARENA_ARRAY(arena, int32_t, rows->size)};
    bool ok = arena_ok(&scratch, error) && arena_ok(arena, error);
    for (size_t i = 0; ok && i < rows->size; i++) {
        keys[i] = distinct_cell_key(column, sample_row(rows, i));
    }
    ok = ok && distinct_keys(keys, rows->size, most, values->codes, &values->count, error);
    if (ok && values->count <= most) {
        values->examples = ARENA_ARRAY(arena, Row, values->count);
        ok = arena_ok(arena, error) &&
             sort_values(column, rows, values->count, &scratch, values, error);
    }
    arena_free(&scratch);
    return ok;
}

char **distinct_names(const Distinct *values, const Column *column, Arena *arena, Error *error)
{
    char **names = ARENA_ARRAY(arena, char *, values->count);
    for (size_t value = 0; names && value < values->count; value++) {
        Text name = {0};
        column_format(column, values->examples[value], &name);
        names[value] = arena_copy(arena, text_chars(&name), name.length + 1, 1);
        text_free(&name);
    }
    return arena_ok(arena, error) ? names : NULL;
}

bool distinct_is_pair(const Column *column)
{
    uint64_t seen[2] = {0};
    size_t count = 0;
    for (size_t row = 0; row < column->rows; row++) {
        const uint64_t key = distinct_cell_key(column, row);
        if ((count > 0 && key == seen[0]) || (count > 1 && key == seen[1]) ||
            column_is_missing(column, row)) {
            continue;
        }
        if (count == 2) {
            return false;
        }
        seen[count++] = key;
    }
    return count == 2;
}
