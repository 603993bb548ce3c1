#include "pipeline/steps/level_means.h"

#include "model/design.h"
#include "num/vector.h"

#include <math.h>
#include <stdlib.h>

/* Where the levels seem not to differ at all. */
constexpr double MOST_STRENGTH = 1000;

typedef struct {
    double count, sum;
} LevelSum;

void level_means_start(const LevelMeans *levels, const Sample *rows, double *table, double *rest)
{
    vector_fill(levels->typical, table, levels->slots);
    for (size_t i = 0; i < rows->size; i++) {
        rest[sample_row(rows, i)] -= levels->typical;
    }
}

/* The strength is the variance within levels over that between them, both from the one-way
 * analysis of variance. */
static void set_prior(LevelMeans *levels, const LevelSum *sums, double squares)
{
    double total = 0, sum = 0, explained = 0, count_squares = 0, present = 0;
    double rarity = 0, rare_sum = 0;
    for (const LevelSum *level = sums; level < sums + levels->slots; level++) {
        if (level->count > 0) {
            present++;
            total += level->count;
            sum += level->sum;
            explained += level->sum * level->sum / level->count;
            count_squares += level->count * level->count;
            rarity += rare_level_weight(level->count);
            rare_sum += rare_level_weight(level->count) * level->sum / level->count;
        }
    }
    const double within = fmax(squares - explained, 0) / (total - present);
    const double between =
        (explained - sum * sum / total - (present - 1) * within) / (total - count_squares / total);
    levels->typical = rare_sum / rarity;
    levels->strength = between > 0 && total > present
                           ? fmin(fmax(within / between, levels->least_strength), MOST_STRENGTH)
                           : MOST_STRENGTH;
}

bool level_means_update(LevelMeans *levels, const Sample *rows, bool sets_prior, double *table,
                        double *rest, Error *error)
{
    LevelSum *sums = mem_zeroed(levels->slots, sizeof *sums, error);
    if (!sums) {
        return false;
    }
    double squares = 0;
    for (size_t i = 0; i < rows->size; i++) {
        const size_t row = sample_row(rows, i), slot = level_slot(levels->codes[row]);
        const double count = fit_weight(levels->data, rows, i);
        rest[row] += table[slot];
        sums[slot].count += count;
        sums[slot].sum += count * rest[row];
        squares += count * rest[row] * rest[row];
    }
    if (sets_prior) {
        set_prior(levels, sums, squares);
    }
    for (size_t slot = 0; slot < levels->slots; slot++) {
        table[slot] = levels->typical + (sums[slot].sum - sums[slot].count * levels->typical) /
                                            (sums[slot].count + levels->strength);
    }
    for (size_t i = 0; i < rows->size; i++) {
        const size_t row = sample_row(rows, i);
        rest[row] -= table[level_slot(levels->codes[row])];
    }
    free(sums);
    return true;
}
