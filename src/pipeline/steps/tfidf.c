#include "pipeline/steps/tfidf.h"

#include "base/bits.h"
#include "base/tasks.h"
#include "pipeline/steps/tokens.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_BITS = 12, MOST_BITS = 24, TASK_ROWS = 1024 };

/* Past so many terms, those of a single text are dropped. */
enum { ROOMY_VOCABULARY = 1 << 17 };

static size_t word_count(const Vocabulary *vocabulary)
{
    return (size_t)1 << (vocabulary->bits - 6);
}

static bool has_bit(const uint64_t *set, uint32_t bucket)
{
    return set[bucket / 64] >> bucket % 64 & 1;
}

ALWAYS_INLINE uint32_t term_of(const Vocabulary *vocabulary, uint32_t bucket)
{
    const uint64_t lower = vocabulary->used[bucket / 64] & ((UINT64_C(1) << bucket % 64) - 1);
    return has_bit(vocabulary->used, bucket) ? vocabulary->before[bucket / 64] + bit_count(lower)
                                             : NO_TERM;
}

uint32_t vocabulary_term(const Vocabulary *vocabulary, uint64_t hash)
{
    return term_of(vocabulary, (uint32_t)(hash >> (64 - vocabulary->bits)));
}

/* Each task's rows, with their distinct buckets. `starts` counts from the task's own list. */
typedef struct {
    const Feature *text;
    size_t rows;
    uint32_t bits;
    size_t *ends;       /* [row] */
    uint32_t **buckets; /* [task], from malloc */
    Job *job;
} Hashing;

/* Keeps the first of each bucket, by an open-addressed set of at least twice their number. */
static size_t drop_repeats(uint32_t *buckets, size_t count, uint32_t *set, size_t size)
{
    memset(set, 0xff, size * sizeof *set);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t bucket = buckets[i];
        size_t at = bucket & (size - 1);
        while (set[at] != bucket && set[at] != NO_TERM) {
            at = (at + 1) & (size - 1);
        }
        buckets[kept] = bucket;
        kept += set[at] == NO_TERM;
        set[at] = bucket;
    }
    return kept;
}

static bool hash_rows(void *context, size_t index, Error *error)
{
    const Hashing *work = context;
    uint32_t **buckets = &work->buckets[index], *set = nullptr;
    size_t count = 0, capacity = 0, set_capacity = 0;
    bool ok = true;
    for (size_t row = index * TASK_ROWS; ok && row < MIN((index + 1) * TASK_ROWS, work->rows);
         row++) {
        const size_t first = count;
        Tokens tokens = tokens_start(text_at(work->text, row));
        for (Token token; ok && tokens_next(&tokens, &token);) {
            ok = count < capacity ||
                 mem_reserve(buckets, &capacity, count + 1, sizeof **buckets, error);
            if (ok) {
                (*buckets)[count++] = (uint32_t)(token.hash >> (64 - work->bits));
            }
        }
        tokens_free(&tokens);
        const size_t size = (size_t)4 << bit_length(count - first);
        ok = ok && mem_reserve(&set, &set_capacity, size, sizeof *set, error) &&
             job_check(work->job, error);
        if (ok && count > first) {
            count = first + drop_repeats(*buckets + first, count - first, set, size);
        }
        work->ends[row] = count;
    }
    free(set);
    return ok;
}

/* Leaves buckets in place of terms, and no scales. */
static bool hash_texts(const Feature *text, size_t rows, uint32_t bits, Documents *documents,
                       Arena *scratch, Job *job, Error *error)
{
    const size_t tasks = divide_up(rows, TASK_ROWS);
    size_t *starts = ARENA_ZEROED(scratch, size_t, rows + 1);
    *documents = (Documents){.starts = starts, .scales = ARENA_ARRAY(scratch, double, rows)};
    Hashing work = {text, rows, bits, nullptr, ARENA_ZEROED(scratch, uint32_t *, tasks), job};
    if (!arena_ok(scratch, error)) {
        return false;
    }
    work.ends = starts + 1;
    bool ok = tasks_run(job, tasks, hash_rows, &work, error);
    for (size_t row = 0; ok && row < rows; row++) {
        work.ends[row] += starts[row - row % TASK_ROWS];
    }
    documents->terms = ok ? ARENA_ARRAY(scratch, uint32_t, starts[rows]) : nullptr;
    ok = ok && arena_ok(scratch, error);
    for (size_t t = 0; t < tasks; t++) {
        const size_t first = starts[t * TASK_ROWS], end = starts[MIN((t + 1) * TASK_ROWS, rows)];
        if (ok && end > first) {
            memcpy(documents->terms + first, work.buckets[t], (end - first) * sizeof(uint32_t));
        }
        free(work.buckets[t]);
    }
    return ok;
}

VECTORISED static void find_terms(const Vocabulary *vocabulary, uint32_t *buckets, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        buckets[i] = term_of(vocabulary, buckets[i]);
    }
}

static double idf_of(size_t rows, double texts)
{
    return 1 + log((1 + (double)rows) / (1 + texts));
}

/* An unknown token is dropped, but counts in the length as the rarest in training did. */
static void normalise(const Vocabulary *vocabulary, const Documents *documents, size_t rows)
{
    size_t kept = 0;
    for (size_t row = 0, at = 0; row < rows; row++) {
        double squares = 0;
        for (; at < documents->starts[row + 1]; at++) {
            const uint32_t term = documents->terms[kept] = documents->terms[at];
            const double idf = term == NO_TERM ? vocabulary->rarest : vocabulary->idf[term];
            squares += idf * idf;
            kept += term != NO_TERM;
        }
        documents->starts[row + 1] = kept;
        documents->scales[row] = squares > 0 ? 1 / sqrt(squares) : 0;
    }
}

static size_t count_buckets(const uint64_t *set, size_t words, uint32_t *before)
{
    size_t count = 0;
    for (size_t w = 0; w < words; w++) {
        before[w] = (uint32_t)count;
        count += bit_count(set[w]);
    }
    return count;
}

static bool choose_terms(Vocabulary *vocabulary, const uint32_t *buckets, size_t count,
                         Arena *arena, Arena *scratch, Error *error)
{
    const size_t words = word_count(vocabulary);
    uint64_t *once = vocabulary->used = ARENA_ZEROED(arena, uint64_t, words);
    uint64_t *twice = ARENA_ZEROED(scratch, uint64_t, words);
    vocabulary->before = ARENA_ARRAY(arena, uint32_t, words);
    if (!arena_ok(arena, error) || !arena_ok(scratch, error)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const uint64_t bit = UINT64_C(1) << buckets[i] % 64;
        twice[buckets[i] / 64] |= once[buckets[i] / 64] & bit;
        once[buckets[i] / 64] |= bit;
    }
    if (count_buckets(once, words, vocabulary->before) > ROOMY_VOCABULARY) {
        memcpy(once, twice, words * sizeof *once);
    }
    vocabulary->size = count_buckets(once, words, vocabulary->before);
    vocabulary->idf = ARENA_ZEROED(arena, float, vocabulary->size);
    return arena_ok(arena, error);
}

bool tfidf_learn(const Feature *text, size_t rows, Vocabulary *vocabulary, Documents *documents,
                 Arena *arena, Arena *scratch, Job *job, Error *error)
{
    size_t bytes = 0;
    for (size_t row = 0; row < rows && bytes >> MOST_BITS == 0; row++) {
        bytes += strlen(text_at(text, row));
    }
    *vocabulary = (Vocabulary){.bits = MIN(MAX(bit_length(bytes) + 3, LEAST_BITS), MOST_BITS)};
    if (!hash_texts(text, rows, vocabulary->bits, documents, scratch, job, error) ||
        !choose_terms(vocabulary, documents->terms, documents->starts[rows], arena, scratch,
                      error)) {
        return false;
    }
    find_terms(vocabulary, documents->terms, documents->starts[rows]);
    double fewest = (double)rows;
    for (size_t i = 0; i < documents->starts[rows]; i++) {
        if (documents->terms[i] != NO_TERM) {
            vocabulary->idf[documents->terms[i]]++;
        } else {
            fewest = 1;
        }
    }
    for (size_t term = 0; term < vocabulary->size; term++) {
        fewest = MIN(fewest, vocabulary->idf[term]);
        vocabulary->idf[term] = (float)idf_of(rows, vocabulary->idf[term]);
    }
    vocabulary->rarest = idf_of(rows, fewest);
    normalise(vocabulary, documents, rows);
    return job_check(job, error);
}

bool tfidf_transform(const Vocabulary *vocabulary, const Feature *text, size_t rows,
                     Documents *documents, Arena *scratch, Job *job, Error *error)
{
    if (!hash_texts(text, rows, vocabulary->bits, documents, scratch, job, error)) {
        return false;
    }
    find_terms(vocabulary, documents->terms, documents->starts[rows]);
    normalise(vocabulary, documents, rows);
    return true;
}

void vocabulary_archive(Vocabulary *vocabulary, Archive *archive, Arena *arena)
{
    archive_u32(archive, &vocabulary->bits);
    archive_double(archive, &vocabulary->rarest);
    if (!archive_require(archive,
                         vocabulary->bits >= LEAST_BITS && vocabulary->bits <= MOST_BITS)) {
        return;
    }
    const size_t words = word_count(vocabulary);
    ARCHIVE_ARRAY(archive, arena, vocabulary->used, words);
    if (archive_require(archive, vocabulary->used != nullptr) && archive->reading &&
        vocabulary->used) {
        vocabulary->before = ARENA_ARRAY(arena, uint32_t, words);
        archive->out_of_memory |= !vocabulary->before;
        vocabulary->size =
            vocabulary->before ? count_buckets(vocabulary->used, words, vocabulary->before) : 0;
    }
    ARCHIVE_ARRAY(archive, arena, vocabulary->idf, vocabulary->size);
    archive_require(archive, vocabulary->idf != nullptr);
}
