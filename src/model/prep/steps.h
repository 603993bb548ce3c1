/* The steps of preprocessing, and the reading of terms that they share. */
#pragma once

#include "model/prep/prep.h"
#include "model/type.h"

enum { TERM_BLOCK = 512, WIDENING_LIMIT = 3 };

/* Dataset rows rows[0] to rows[count-1] or, without `rows`, `count` of them from `first`. */
typedef struct {
    const Row *rows;
    size_t first, count;
} RowRun;

static inline RowRun sample_run(const Sample *sample, size_t first, size_t count)
{
    return (RowRun){sample->rows ? sample->rows + first : NULL, first, count};
}

static inline RowRun run_part(const RowRun *run, size_t offset, size_t most)
{
    return (RowRun){run->rows ? run->rows + offset : NULL, run->first + offset,
                    MIN(most, run->count - offset)};
}

/* The unbroken run that covers `run`, if at most WIDENING_LIMIT times as long, since reading that
 * beats picking out rows; else `run`. */
RowRun run_widened(const RowRun *run);

/* The term's raw values less `shift`, for at most TERM_BLOCK rows. */
void term_read_raw(const Design *design, const Term *term, const RowRun *run, double shift,
                   double *out);

/* Where the raw values already lie side by side in the dataset; else NULL. */
const double *term_in_place(const Design *design, const Term *term, const RowRun *run);

/* A category's slot in each row, or -1. */
void read_slots(const Design *design, size_t feature, const RowRun *run, int16_t *out);

/* How many of the first terms, at most `most`, are indicators of one category. */
size_t count_indicators(const Term *terms, size_t most);

/* The code that a slot stands for, or LEVEL_POOLED. */
int32_t encoder_level(const Encoder *encoder, size_t slot);

/* Each step completes `prep`. */
bool learn_encoders(const PrepRequest *request, Encoding encoding, Prep *prep, Arena *arena,
                    Error *error);
bool learn_products(const PrepRequest *request, Prep *prep, Arena *arena, Error *error);

/* How many products of degree 2 and more so many numeric columns have. */
double count_products(size_t numbers, size_t most_degree, bool mixed);

typedef enum { SCALE_STANDARD, SCALE_MINMAX, SCALE_NONE } Scaling;

/* Sets each term's shift, scale, mean and sd. `known` is as in PrepRequest. */
bool learn_scales(const Design *design, Scaling scaling, const TermMoments *known, Prep *prep,
                  Error *error);

/* Replaces the design's rows. Its terms must be unscaled, and know their sd. */
bool augment_rows(Design *design, size_t copies, double jitter, uint64_t seed, Arena *arena,
                  Error *error);

bool learn_selection(const Design *design, size_t keep, Prep *prep, Error *error);
bool learn_components(const Design *design, size_t keep, Prep *prep, Arena *arena, Error *error);
