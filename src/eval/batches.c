#include "eval/batches.h"

#include <math.h>
#include <stdlib.h>

enum {
    STRETCHES = 10,

    /* Rows to batch: for each of a few models, or for all of many together; but more if that is
     * what it takes to have enough of the rarest class, up to so many predicted values. */
    FEW_MODELS = 16,
    USUAL_ROWS = 1 << 17,
    FEWEST_ROWS = 4096,
    RAREST_SHARE = 20,
    MOST_VALUES = 1 << 21,

    /* Later repeats hardly change a row's mean loss. */
    TIMES_A_ROW = 5,
    ROWS_OF_REPEATS = 1 << 16,
};

static size_t rarest_class(const Dataset *data)
{
    size_t *sizes = dataset_class_sizes(data);
    size_t rarest = data->rows;
    for (size_t c = 0; c < data->class_count; c++) {
        rarest = sizes[c] > 0 ? MIN(rarest, sizes[c]) : rarest;
    }
    free(sizes);
    return rarest;
}

static double share_to_batch(const Study *study)
{
    const Dataset *data = study->data;
    const double rows = (double)data->rows;
    const bool few = study->count <= FEW_MODELS || (study->metrics & metrics_keeping_rows());
    const double usual = fmax(USUAL_ROWS / (few ? 1 : (double)study->count), FEWEST_ROWS);
    if (rows <= FEWEST_ROWS) {
        return 1;
    }
    const double wanted = fmax(usual / rows, usual / RAREST_SHARE / (double)rarest_class(data));
    return fmin(fmin(wanted, fmax(MOST_VALUES / (double)dataset_width(data), FEWEST_ROWS) / rows),
                1);
}

Batches batches_of(const Study *study)
{
    const Dataset *data = study->data;
    if (!study->intervals && !(study->metrics & metrics_keeping_rows())) {
        return (Batches){.data = data};
    }
    const PlanFacts *facts = plan_facts(study->plan);
    const size_t units = dataset_units(data);
    const double share = share_to_batch(study);
    const double rows = fmax(TIMES_A_ROW * (double)data->rows, ROWS_OF_REPEATS);
    const size_t round = MAX(plan_folds(study->plan), 1);
    return (Batches){.data = data,
                     .count = data->times ? STRETCHES : MIN(units, BATCH_LIMIT),
                     .first_time = facts->first_time,
                     .stretch = (facts->last_time - facts->first_time + 1) / STRETCHES,
                     .numbered = units <= BATCH_LIMIT,
                     .share = share,
                     .by_unit = !data->times && share * (double)units >= BATCH_LIMIT,
                     .splits = divide_up((size_t)fmin(rows / facts->test_rows, UINT32_MAX), round) *
                               round};
}

bool batches_gather(const Batches *batches, const Sample *test, const double *predictions,
                    Arena *arena, BatchedRows *batched, Error *error)
{
    const size_t width = dataset_width(batches->data);
    uint16_t *homes = ARENA_ARRAY(arena, uint16_t, test->size);
    if (!arena_ok(arena, error)) {
        return false;
    }
    uint32_t next[BATCH_LIMIT + 1] = {0};
    for (size_t i = 0; i < test->size; i++) {
        const size_t row = sample_row(test, i);
        homes[i] = (uint16_t)(batches_take(batches, row) ? batch_of(batches, row) : BATCH_LIMIT);
        next[homes[i]]++;
    }
    *batched = (BatchedRows){.width = width, .weight = 1};
    for (size_t b = 0; b < BATCH_LIMIT; b++) {
        batched->starts[b + 1] = batched->starts[b] + next[b];
        next[b] = batched->starts[b];
    }
    const size_t size = batched->size = batched->starts[BATCH_LIMIT];
    batched->rows = ARENA_ARRAY(arena, Row, size);
    batched->targets = ARENA_ARRAY(arena, double, size);
    batched->predictions = ARENA_ARRAY(arena, double, size *width);
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t i = 0; i < test->size; i++) {
        if (homes[i] < BATCH_LIMIT) {
            const size_t at = next[homes[i]]++;
            batched->rows[at] = (Row)sample_row(test, i);
            batched->targets[at] = batches->data->target[batched->rows[at]];
            for (size_t c = 0; c < width; c++) {
                batched->predictions[at * width + c] = predictions[i * width + c];
            }
        }
    }
    batched->weights = sample_values(&(Sample){.rows = batched->rows, .size = size},
                                     batches->data->weights, arena);
    return arena_ok(arena, error);
}
