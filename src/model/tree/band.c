#include "model/tree/band.h"

bool band_start(Band *band, const Gradients *gradients, size_t most_nodes, Arena *arena,
                Error *error)
{
    band->order = ARENA_ZEROED(arena, uint32_t, band->count + ROWS_AHEAD);
    band->spare = ARENA_ARRAY(arena, uint32_t, band->count);
    band->nodes = ARENA_ARRAY(arena, NodeRows, most_nodes);
    band->histogram = band->first ? ARENA_ARRAY(arena, uint64_t, histogram_size(gradients)) : NULL;
    band->residuals = ARENA_ARRAY(arena, double, band->count);
    band->curvatures = gradients->words == 2 ? ARENA_ARRAY(arena, double, band->count) : NULL;
    return arena_ok(arena, error);
}

VECTORISED void band_begin_tree(Band *band, const uint32_t *repeats)
{
    const uint32_t first = (uint32_t)band->first;
    const uint32_t count = (uint32_t)band->count;
    const uint32_t *own = repeats + first;
    const double *residuals = band->residuals;
    uint32_t *restrict order = band->order;
    double size = 0;
    uint32_t learners = 0;
#pragma omp simd reduction(+ : size, learners)
    for (uint32_t i = 0; i < count; i++) {
        size += fabs(residuals[i]) * real_of(own[i]);
        learners += own[i] > 0;
        order[i] = first + i;
    }
    for (uint32_t i = 0, front = 0; learners < count && i < count; i++) {
        const uint32_t learns = own[i] > 0;
        order[learns * front + (1 - learns) * (learners + i - front)] = first + i;
        front += learns;
    }
    band->residual_size = size;
    band->nodes[0] = (NodeRows){{0, learners}, {learners, count}};
}

VECTORISED void band_fix_gradients(Band *band, const uint32_t *repeats, const Gradients *gradients)
{
    const size_t count = band->count;
    const double *residuals = band->residuals;
    const double *curvatures = band->curvatures;
    const uint32_t *own = repeats + band->first;
    uint64_t *restrict words = gradients->row_words + band->first * gradients->words;
    const unsigned bits = gradients->count_bits;
    const double scale = 1 / gradients->gradient_unit;
    const double curvature_scale = 1 / gradients->curvature_unit;
    Tally total = 0;
    uint64_t curvature = 0;
    for (size_t i = 0; !curvatures && i < count; i++) {
        words[i] = tally_of(own[i] ? residuals[i] * scale : 0, own[i], bits);
        total += words[i];
    }
    for (size_t i = 0; curvatures && i < count; i++) {
        words[2 * i] = tally_of(own[i] ? residuals[i] * scale : 0, own[i], bits);
        words[2 * i + 1] = integer_of(rounded(curvatures[i] * curvature_scale) * real_of(own[i]));
        total += words[2 * i];
        curvature += words[2 * i + 1];
    }
    band->sums = (BinSums){{total, curvature}};
}

/* Moves the first side's rows to the front, keeping their order, and returns where they end. */
ALWAYS_INLINE uint32_t partition(Band *band, Stretch stretch, const uint8_t *cells,
                                 const BinSplit *split, bool on_levels)
{
    const uint64_t mask = split->mask;
    const uint32_t last_bin = split->bin;
    uint32_t *rows = band->order + stretch.begin;
    uint32_t *restrict behind = band->spare;
    const size_t count = stretch.end - stretch.begin;
    size_t front = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        const uint32_t row = rows[i];
        const uint32_t bin = cells[(size_t)row * PANEL_COLUMNS];
        rows[front] = row;
        behind[i - front] = row;
        front += on_levels ? ~mask >> bin & 1 : (size_t)(bin <= last_bin);
    }
    memcpy(rows + front, behind, (count - front) * sizeof *rows);
    return stretch.begin + (uint32_t)front;
}

static uint32_t divide(Band *band, Stretch stretch, const Bins *bins, const BinSplit *split)
{
    const uint8_t *cells = bins_column(bins, split->column);
    return bins->columns[split->column].is_levels ? partition(band, stretch, cells, split, true)
                                                  : partition(band, stretch, cells, split, false);
}

void band_split(Band *band, const Bins *bins, const BinSplit *split, size_t node, size_t child)
{
    const NodeRows whole = band->nodes[node];
    NodeRows *sides = &band->nodes[child];
    sides[0] = sides[1] = whole;
    sides[0].learners.end = sides[1].learners.begin = divide(band, whole.learners, bins, split);
    sides[0].others.end = sides[1].others.begin = divide(band, whole.others, bins, split);
}

void band_add_value(const Band *band, size_t node, double value, double *scores)
{
    const Stretch stretches[] = {band->nodes[node].learners, band->nodes[node].others};
    for (size_t s = 0; s < COUNT_OF(stretches); s++) {
        for (size_t i = stretches[s].begin; i < stretches[s].end; i++) {
            scores[band->order[i]] += value;
        }
    }
}
