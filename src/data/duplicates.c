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
} Candidates;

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

VECTORISED static void hash_column(Candidates *candidates, Feature column)
{
    const Row *rows = candidates->rows;
    uint64_t *hashes = candidates->hashes;
    for (size_t i = 0, count = candidates->count; i < count; i++) {
        Rng mixer = {hashes[i] ^ cell_key(&column, rows[i])};
        hashes[i] = rng_next(&mixer);
    }
}

static void drop_loners(Candidates *candidates)
{
    const size_t count = candidates->count, words = count / ROWS_PER_MARK_WORD + 1;
    memset(candidates->marks, 0, 2 * words * sizeof *candidates->marks);
    for (size_t i = 0; i < count; i++) {
        const uint64_t hash = candidates->hashes[i], bit = UINT64_C(1) << (hash & 63);
        uint64_t *pair = candidates->marks + 2 * (((hash >> 32) * words) >> 32);
        pair[1] |= pair[0] & bit;
        pair[0] |= bit;
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t hash = candidates->hashes[i];
        candidates->rows[kept] = candidates->rows[i];
        candidates->hashes[kept] = hash;
        kept += (candidates->marks[2 * (((hash >> 32) * words) >> 32) + 1] >> (hash & 63)) & 1;
    }
    candidates->count = kept;
}

static void narrow_down(Candidates *candidates, uint64_t salt)
{
    const Dataset *data = candidates->data;
    candidates->count = data->rows;
    for (size_t row = 0; row < data->rows; row++) {
        candidates->rows[row] = (Row)row;
        candidates->hashes[row] = salt;
    }
    for (size_t done = 0, due = FIRST_COLUMNS; done <= data->feature_count && candidates->count;) {
        hash_column(candidates, column_at(data, done++));
        if (done == due || done > data->feature_count) {
            drop_loners(candidates);
            due *= 2;
        }
    }
}

/* Whether rows that share a hash really are the same. */
static bool confirm(Candidates *candidates)
{
    for (size_t i = candidates->count; i-- > 0;) {
        candidates->firsts[candidates->numbers[i]] = candidates->rows[i];
    }
    uint64_t difference = 0;
    for (size_t c = 0; c <= candidates->data->feature_count && candidates->count; c++) {
        const Feature column = column_at(candidates->data, c);
        for (size_t i = 0; i < candidates->count; i++) {
            difference |= cell_key(&column, candidates->rows[i]) ^
                          cell_key(&column, candidates->firsts[candidates->numbers[i]]);
        }
    }
    return difference == 0;
}

static size_t number_rows(const Candidates *candidates, int32_t *numbers)
{
    size_t distinct = 0;
    for (size_t row = 0, i = 0; row < candidates->data->rows; row++) {
        size_t first = row;
        if (i < candidates->count && candidates->rows[i] == row) {
            first = candidates->firsts[candidates->numbers[i++]];
        }
        numbers[row] = first == row ? (int32_t)distinct++ : numbers[first];
    }
    return distinct;
}

bool dataset_duplicates(const Dataset *data, int32_t *numbers, size_t *distinct, Error *error)
{
    Arena arena = {0};
    Candidates candidates = {
        .data = data,
        .rows = ARENA_ARRAY(&arena, Row, data->rows),
        .hashes = ARENA_ARRAY(&arena, uint64_t, data->rows),
        .marks = ARENA_ARRAY(&arena, uint64_t, 2 * (data->rows / ROWS_PER_MARK_WORD + 1)),
        .numbers = ARENA_ARRAY(&arena, int32_t, data->rows),
        .firsts = ARENA_ARRAY(&arena, Row, data->rows)};
    bool ok = arena_ok(&arena, error);
    for (uint64_t attempt = 0; ok; attempt++) {
        narrow_down(&candidates, seed_derive(0, attempt));
        size_t found = 0;
        ok = distinct_keys(candidates.hashes, candidates.count, SIZE_MAX, candidates.numbers,
                           &found, error);
        if (ok && confirm(&candidates)) {
            *distinct = number_rows(&candidates, numbers);
            break;
        }
    }
    arena_free(&arena);
    return ok;
}
