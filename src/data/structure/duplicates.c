/* Tells rows that were entered twice from rows that agree by chance, as new rows will too. */
#include "base/random.h"
#include "data/structure/signs.h"

enum { FEWEST_COPIED = 4, COLUMNS_LEFT_OUT = 32 };

static const double least_share = 0.01; /* fewer copies move no score */

/* A row's hash is the sum of its cells', so that a column can be taken out again. */
typedef struct {
    const RowSample *sample;
    size_t *columns;
    size_t column_count;
    uint64_t *hashes, *altered;
    int32_t *numbers;
    uint32_t *sizes;
} RowHashes;

static uint64_t cell_hash(const RowHashes *rows, size_t column, size_t i)
{
    const Column *cells = rows->sample->table->columns[rows->columns[column]];
    return seed_derive(column, sample_key(rows->sample, cells, i));
}

/* Rows that are the same as an earlier one. */
static bool count_repeats(const RowHashes *rows, const uint64_t *hashes, size_t *repeats,
                          Error *error)
{
    size_t distinct = 0;
    const bool ok =
        distinct_keys(hashes, rows->sample->size, SIZE_MAX, rows->numbers, &distinct, error);
    *repeats = rows->sample->size - distinct;
    return ok;
}

/* Most tables are settled by their first columns. */
static bool hash_rows(const RowHashes *rows, size_t needed, size_t *repeats, Error *error)
{
    *repeats = SIZE_MAX;
    for (size_t done = 0, due = 2; done < rows->column_count && *repeats >= needed;) {
        for (size_t i = 0; i < rows->sample->size; i++) {
            rows->hashes[i] += cell_hash(rows, done, i);
        }
        if (++done == due || done == rows->column_count) {
            due *= 2;
            if (!count_repeats(rows, rows->hashes, repeats, error)) {
                return false;
            }
        }
    }
    return true;
}

/* How many different rows repeat. One very common row, such as that of a customer who bought
 * nothing, is no copy. */
static size_t count_repeated(const RowHashes *rows, size_t repeats)
{
    size_t repeated = 0;
    size_t largest = 0;
    for (size_t i = 0; i < rows->sample->size; i++) {
        const size_t size = ++rows->sizes[rows->numbers[i]];
        repeated += size == 2;
        largest = MAX(largest, size);
    }
    return 2 * largest <= repeats ? repeated : 0;
}

/* The rows are in random order, so starting each column at its own place shuffles it. */
static bool repeats_if_shuffled(const RowHashes *rows, size_t *repeats, Error *error)
{
    const size_t size = rows->sample->size;
    memset(rows->altered, 0, size * sizeof *rows->altered);
    for (size_t c = 0; c < rows->column_count; c++) {
        const size_t start = seed_derive(size, c) % size;
        for (size_t i = 0; i < size; i++) {
            rows->altered[i] += cell_hash(rows, c, (start + i) % size);
        }
    }
    return count_repeats(rows, rows->altered, repeats, error);
}

/* Correlated columns agree by chance more often than shuffled ones do. But then still more rows
 * agree in all columns but one, which copies do not explain. */
static bool count_near_repeats(const RowHashes *rows, size_t exact, double *near, Error *error)
{
    const size_t tried = MIN(rows->column_count, COLUMNS_LEFT_OUT);
    *near = 0;
    for (size_t t = 0; t < tried; t++) {
        for (size_t i = 0; i < rows->sample->size; i++) {
            rows->altered[i] = rows->hashes[i] - cell_hash(rows, t * rows->column_count / tried, i);
        }
        size_t repeats = 0;
        if (!count_repeats(rows, rows->altered, &repeats, error)) {
            return false;
        }
        *near += (double)((repeats - exact) * rows->column_count) / (double)tried;
    }
    return true;
}

/* A column in which all different rows have different numbers of many digits. Shuffling it leaves
 * the copies' values repeated, so in a narrow table that test is blind. */
static bool find_fine_column(const RowHashes *rows, size_t repeats, bool *found, Error *error)
{
    enum { FEWEST_VALUES = 30 };
    const RowSample *sample = rows->sample;
    for (size_t c = 0; !*found && c < MIN(rows->column_count, COLUMNS_LEFT_OUT); c++) {
        const double *values = sample->table->columns[rows->columns[c]]->values;
        size_t fine = 0;
        for (size_t i = 0; values && i < sample->size; i++) {
            const double thousandths = 1000 * values[sample->rows[i]];
            fine += fabs(thousandths - round(thousandths)) > 1e-4;
            rows->altered[i] = cell_hash(rows, c, i);
        }
        size_t own = 0;
        if (2 * fine > sample->size && !count_repeats(rows, rows->altered, &own, error)) {
            return false;
        }
        *found = 2 * fine > sample->size && own == repeats && sample->size - own >= FEWEST_VALUES;
    }
    return true;
}

static bool judge(const RowHashes *rows, double *share, Error *error)
{
    const RowSample *sample = rows->sample;
    const size_t needed =
        MAX((size_t)ceil(least_share * sample->share * (double)sample->size), FEWEST_COPIED);
    size_t repeats = 0;
    size_t by_chance = 0;
    double near = 0;
    if (!hash_rows(rows, needed, &repeats, error)) {
        return false;
    }
    const size_t repeated = repeats >= needed ? count_repeated(rows, repeats) : 0;
    if (repeated < FEWEST_COPIED) {
        return true;
    }
    const bool ok = repeats_if_shuffled(rows, &by_chance, error) &&
                    count_near_repeats(rows, repeats, &near, error);
    bool copies =
        repeats >= 3 * by_chance + needed && fmax((double)repeated, (double)repeats / 3) > near;
    if (!ok || !find_fine_column(rows, repeats, &copies, error)) {
        return false;
    }
    *share = copies ? fmin((double)repeats / (double)sample->size / sample->share, 1) : 0;
    return true;
}

bool sample_find_duplicates(const RowSample *sample, double *share, Error *error)
{
    const Table *table = sample->table;
    Arena arena = {0};
    RowHashes rows = {.sample = sample,
                      .columns = ARENA_ARRAY(&arena, size_t, table->column_count),
                      .hashes = ARENA_ZEROED(&arena, uint64_t, sample->size),
                      .altered = ARENA_ARRAY(&arena, uint64_t, sample->size),
                      .numbers = ARENA_ARRAY(&arena, int32_t, sample->size),
                      .sizes = ARENA_ZEROED(&arena, uint32_t, sample->size)};
    for (size_t c = 0; rows.columns && c < table->column_count; c++) {
        /* Rows that differ in a title or a comment are different things. */
        const bool worded = text_equal(table->columns[c]->unusable, "free text");
        if (c == sample->target || worded || structure_compares(table->columns[c])) {
            rows.columns[rows.column_count++] = c;
        }
    }
    *share = 0;
    const bool ok = arena_ok(&arena, error) && judge(&rows, share, error);
    arena_free(&arena);
    return ok;
}
