/* Texts as sparse TF-IDF vectors of unit length. A token counts once in a text, and weighs
 * idf = 1 + log((1 + texts) / (1 + texts that have it)). */
#pragma once

#include "base/archive.h"
#include "base/job.h"
#include "data/dataset.h"

#define NO_TERM UINT32_MAX

/* The hash buckets that the training texts used. A bucket's term is how many of them precede it. */
typedef struct {
    uint32_t bits; /* of a bucket's number */
    size_t size;
    double rarest;    /* the highest idf of any token */
    uint64_t *used;   /* a bit for each bucket */
    uint32_t *before; /* [word of `used`]: the terms before it */
    float *idf;       /* [term] */
} Vocabulary;

/* Row r's vector has idf[term] * scales[r] at each of terms[starts[r]] to terms[starts[r+1] - 1].
 */
typedef struct {
    size_t *starts;
    uint32_t *terms;
    double *scales;
} Documents;

bool tfidf_learn(const Feature *text, size_t rows, Vocabulary *vocabulary, Documents *documents,
                 Arena *arena, Arena *scratch, Job *job, Error *error);
bool tfidf_transform(const Vocabulary *vocabulary, const Feature *text, size_t rows,
                     Documents *documents, Arena *scratch, Job *job, Error *error);

uint32_t vocabulary_term(const Vocabulary *vocabulary, uint64_t hash); /* or NO_TERM */
void vocabulary_archive(Vocabulary *vocabulary, Archive *archive, Arena *arena);

static inline const char *text_at(const Feature *text, size_t row)
{
    return text->codes[row] < 0 ? "" : text->levels[text->codes[row]];
}
