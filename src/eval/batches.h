/* Held-out rows are summed in batches that are all but independent: whole groups, stretches of
 * time, or random rows. Every interval and test rests on how the batches differ. A row is in the
 * same batch for every model and split, so that differences pair up. */
#pragma once

#include "base/random.h"
#include "eval/study.h"

typedef struct {
    const Dataset *data;
    size_t count;
    double first_time, stretch;
    bool numbered; /* each unit is a batch */

    /* On a large table, only some rows of the first splits are batched. */
    double share;  /* of the rows */
    bool by_unit;  /* they are whole units, so their spread can be scaled to the table's */
    size_t splits; /* 0 where the study needs no batches */
} Batches;

Batches batches_of(const Study *study);

static inline uint64_t batches_unit(const Batches *batches, size_t row)
{
    return batches->data->groups ? (uint64_t)batches->data->groups[row] : row;
}

static inline uint64_t batches_hash(uint64_t unit)
{
    return rng_next(&(Rng){unit});
}

static inline bool batches_take(const Batches *batches, size_t row)
{
    const uint64_t unit = batches->by_unit ? batches_unit(batches, row) : row;
    return batches->share >= 1 || (double)(batches_hash(unit) >> 32) < batches->share * 0x1p32;
}

static inline size_t batch_of(const Batches *batches, size_t row)
{
    if (batches->data->times) {
        const double place = (batches->data->times[row] - batches->first_time) / batches->stretch;
        return MIN((size_t)place, batches->count - 1);
    }
    const uint64_t unit = batches_unit(batches, row);
    return batches->numbered ? unit : batches_hash(unit) % BATCH_LIMIT;
}

/* One split's predictions for the rows that are batched, in order of batch. */
typedef struct {
    size_t size, width;
    Row *rows;
    double *targets, *predictions; /* [row], [row][width] */
    double *weights;               /* [row], or NULL */
    uint32_t starts[BATCH_LIMIT + 1];
    double weight; /* of each row, beside those of other splits */
} BatchedRows;

static inline double batched_weight(const BatchedRows *rows, size_t i)
{
    return rows->weights ? rows->weights[i] : 1;
}

bool batches_gather(const Batches *batches, const Sample *test, const double *predictions,
                    Arena *arena, BatchedRows *batched, Error *error);
