/* Rows that have the same features and target. */
#include "base/random.h"
#include "data/dataset.h"
#include "data/distinct.h"

#include <string.h>

/* Duplicates are found by hashing a few columns at a time. A row whose hash so far is its own has
 * no duplicate and is dropped, so most tables are settled by their first columns. */
typedef struct {
    const Dataset *data;
    Row *rows; /* those that may still have a duplicate, ascending */
    uint64_t *hashes;
    size_t count;
    uint64_t *marks; /* pairs of bit sets: hashes seen, and seen again */
    int32_t *numbers;
    Row *firsts; /* [number]: the first row that has it */
} Suspects;

enum { ROWS_PER_MARK_WORD = 4, FIRST_COLUMNS = 3 };

/* The target is column 0, and the features follow it. */
static Feature column_at(const Dataset *data, size_t column)
{
    return column ? data->features[column - 1] : (Feature){.values = data->target};
}

static inline uint64_t cell_key(const Feature *column, size_t row)
{
    if (column->values) {
        return distinct_key(column->values[row]);
    }
    return column->codes ? (uint64_t)column->codes[row] : 0;
}

VECTORISED static void hash_column(Suspects *suspects, Feature column)
{
    const Row *rows = suspects->rows;
    uint64_t *hashes = suspects->hashes;
    for (size_t i = 0, count = suspects->count; i < count; i++) {
        Rng mixer = {hashes[i] ^ cell_key(&column, rows[i])};
        hashes[i] = rng_next(&mixer);
    }
}

static void drop_loners(Suspects *suspects)
{
    const size_t count = suspects->count, words = count / ROWS_PER_MARK_WORD + 1;
    memset(suspects->marks, 0, 2 * words * sizeof *suspects->marks);
    for (size_t i = 0; i < count; i++) {
        const uint64_t hash = suspects->hashes[i], bit = UINT64_C(1) << (hash & 63);
        uint64_t *pair = suspects->marks + 2 * (((hash >> 32) * words) >> 32);
        pair[1] |= pair[0] & bit;
        pair[0] |= bit;
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t hash = suspects->hashes[i];
        suspects->rows[kept] = suspects->rows[i];
        suspects->hashes[kept] = hash;
        kept += (suspects->marks[2 * (((hash >> 32) * words) >> 32) + 1] >> (hash & 63)) & 1;
    }
    suspects->count = kept;
}

static void narrow_down(Suspects *suspects, uint64_t salt)
{
    const Dataset *data = suspects->data;
    suspects->count = data->rows;
    for (size_t row = 0; row < data->rows; row++) {
        suspects->rows[row] = (Row)row;
        suspects->hashes[row] = salt;
    }
    for (size_t done = 0, due = FIRST_COLUMNS; done <= data->feature_count && suspects->count;) {
        hash_column(suspects, column_at(data, done++));
        if (done == due || done > data->feature_count) {
            drop_loners(suspects);
            due *= 2;
        }
    }
}

/* Whether rows that share a hash really are the same. */
static bool confirm(Suspects *suspects)
{
    for (size_t i = suspects->count; i-- > 0;) {
        suspects->firsts[suspects->numbers[i]] = suspects->rows[i];
    }
    uint64_t difference = 0;
    for (size_t c = 0; c <= suspects->data->feature_count && suspects->count; c++) {
        const Feature column = column_at(suspects->data, c);
        for (size_t i = 0; i < suspects->count; i++) {
            difference |= cell_key(&column, suspects->rows[i]) ^
                          cell_key(&column, suspects->firsts[suspects->numbers[i]]);
        }
    }
    return difference == 0;
}

static size_t number_rows(const Suspects *suspects, int32_t *numbers)
{
    size_t distinct = 0;
    for (size_t row = 0, i = 0; row < suspects->data->rows; row++) {
        size_t first = row;
        if (i < suspects->count && suspects->rows[i] == row) {
            first = suspects->firsts[suspects->numbers[i++]];
        }
        numbers[row] = first == row ? (int32_t)distinct++ : numbers[first];
    }
    return distinct;
}

bool dataset_duplicates(const Dataset *data, int32_t *numbers, size_t *distinct, Error *error)
{
    Arena arena = {0};
    Suspects suspects = {
        .data = data,
        .rows = ARENA_ARRAY(&arena, Row, data->rows),
        .hashes = ARENA_ARRAY(&arena, uint64_t, data->rows),
        .marks = ARENA_ARRAY(&arena, uint64_t, 2 * (data->rows / ROWS_PER_MARK_WORD + 1)),
        .numbers = ARENA_ARRAY(&arena, int32_t, data->rows),
        .firsts = ARENA_ARRAY(&arena, Row, data->rows)};
    bool ok = arena_ok(&arena, error);
    for (uint64_t attempt = 0; ok; attempt++) {
        narrow_down(&suspects, seed_derive(0, attempt));
        size_t found = 0;
        ok = distinct_keys(suspects.hashes, suspects.count, SIZE_MAX, suspects.numbers, &found,
                           error);
        if (ok && confirm(&suspects)) {
            *distinct = number_rows(&suspects, numbers);
            break;
        }
    }
    arena_free(&arena);
    return ok;
}
