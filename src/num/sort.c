#include "num/sort.h"

#include "base/bits.h"
#include "base/memory.h"
#include "base/random.h"
#include "num/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RADIX_BITS = 11, INSERTION_LIMIT = 40 };

#define SIGN_BIT (UINT64_C(1) << 63)

/* Keys and, optionally, the positions that travel with them. */
typedef struct {
    uint64_t *keys;
    uint32_t *positions;
} Items;

/* Integers in the same order as the doubles. */
static uint64_t key_of(double value)
{
    const uint64_t bits = bits_of(value + 0.0); /* -0 becomes 0 */
    const uint64_t flip = (0 - (bits >> 63)) | SIGN_BIT;
    return isnan(value) ? UINT64_MAX : bits ^ flip;
}

static double value_of(uint64_t key)
{
    return double_of(key ^ (((key >> 63) - 1) | SIGN_BIT));
}

static Items items_from(Items items, size_t first)
{
    return (Items){items.keys + first, items.positions ? items.positions + first : NULL};
}

/* `from` and `to` may be the same. */
static void insertion_sort(Items from, Items to, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const uint64_t key = from.keys[i];
        const uint32_t position = from.positions ? from.positions[i] : 0;
        size_t at = i;
        for (; at > 0 && to.keys[at - 1] > key; at--) {
            to.keys[at] = to.keys[at - 1];
            if (to.positions) {
                to.positions[at] = to.positions[at - 1];
            }
        }
        to.keys[at] = key;
        if (to.positions) {
            to.positions[at] = position;
        }
    }
}

/* Deals the items into buckets by the leading bits of their range, and recurses into the large
 * ones; one last insertion sort settles the small. */
static void radix_sort(Items items, Items spare, size_t count)
{
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, items.keys[i]);
        most = MAX(most, items.keys[i]);
    }
    if (least >= most) {
        return;
    }
    const unsigned range_bits = bit_length(most - least);
    const unsigned bits = MIN(MIN(bit_length(count), RADIX_BITS), range_bits);
    const unsigned shift = range_bits - bits;
    const size_t buckets = (size_t)1 << bits;

    uint32_t ends[(1 << RADIX_BITS) + 1];
    memset(ends, 0, (buckets + 1) * sizeof *ends);
    for (size_t i = 0; i < count; i++) {
        ends[((items.keys[i] - least) >> shift) + 1]++;
    }
    for (size_t b = 1; b < buckets; b++) {
        ends[b] += ends[b - 1];
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t at = ends[(items.keys[i] - least) >> shift]++;
        spare.keys[at] = items.keys[i];
        if (items.positions && spare.positions) {
            spare.positions[at] = items.positions[i];
        }
    }
    for (size_t b = 0, first = 0; b < buckets; first = ends[b++]) {
        if (ends[b] - first > INSERTION_LIMIT) {
            radix_sort(items_from(spare, first), items_from(items, first), ends[b] - first);
        }
    }
    insertion_sort(spare, items, count);
}

/* Returns the sorted keys, for the caller to free. `positions` has its spare half given. */
static uint64_t *sort_keys(const double *values, size_t count, uint32_t *positions,
                           uint32_t *spare_positions, Error *error)
{
    uint64_t *keys = mem_array(count, 2 * sizeof *keys, error);
    if (!keys) {
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        keys[i] = key_of(values[i]);
    }
    radix_sort((Items){keys, positions}, (Items){keys + count, spare_positions}, count);
    return keys;
}

bool sort_order(const double *values, size_t count, uint32_t *order, Error *error)
{
    uint32_t *spare = mem_array(count, sizeof *spare, error);
    if (!spare) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        order[i] = (uint32_t)i;
    }
    uint64_t *keys = sort_keys(values, count, order, spare, error);
    const bool ok = keys != NULL;
    free(keys);
    free(spare);
    return ok;
}

bool sort_doubles(double *values, size_t count, Error *error)
{
    uint64_t *keys = sort_keys(values, count, NULL, NULL, error);
    if (!keys) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        values[i] = value_of(keys[i]);
    }
    free(keys);
    return true;
}

/* Moves the values below `bound` (or equal to it, if `inclusive`) to the front of first..end-1,
 * without branching on them. Returns where they end, and adds their weights to *weight. */
ALWAYS_INLINE size_t partition(double *values, double *weights, size_t first, size_t end,
                               double bound, bool inclusive, double *weight)
{
    size_t front = first;
    double moved = 0;
    for (size_t i = first; i < end; i++) {
        const double value = values[i];
        const bool moves = inclusive ? value <= bound : value < bound;
        values[i] = values[front];
        values[front] = value;
        if (weights) {
            const double own = weights[i];
            weights[i] = weights[front];
            weights[front] = own;
            moved += moves * own;
        }
        front += moves;
    }
    *weight += weights ? moved : (double)(front - first);
    return front;
}

static double draw_pivot(const double *values, size_t count, Rng *rng)
{
    const double a = values[rng_below(rng, (uint32_t)count)];
    const double b = values[rng_below(rng, (uint32_t)count)];
    const double c = values[rng_below(rng, (uint32_t)count)];
    return MAX(MIN(a, b), MIN(MAX(a, b), c));
}

/* The least value with more than `rank` of weight at or below it. */
ALWAYS_INLINE double select_rank(double *values, double *weights, size_t count, double rank)
{
    Rng rng = {count};
    size_t first = 0;
    size_t end = count;
    double passed = 0; /* the weight before `first` */
    while (end - first > 1) {
        const double pivot = draw_pivot(values + first, end - first, &rng);
        double weight = passed;
        size_t cut = partition(values, weights, first, end, pivot, false, &weight);
        if (cut == first) {
            cut = partition(values, weights, first, end, pivot, true, &weight);
            if (rank < weight || cut == first || cut == end) {
                return pivot;
            }
        }
        if (rank < weight) {
            end = cut;
        } else {
            first = cut;
            passed = weight;
        }
    }
    return values[first];
}

double select_kth(double *values, size_t count, size_t k)
{
    return select_rank(values, NULL, count, (double)k);
}

static double interpolate(double low, double high, double part)
{
    if (part == 0 || low == high) {
        return low;
    }
    return isfinite(high - low) ? low + (high - low) * part : low * (1 - part) + high * part;
}

double sorted_quantile(const double *sorted, size_t count, double fraction)
{
    if (count == 0) {
        return NAN;
    }
    const double place = fraction * (double)(count - 1);
    const size_t below = (size_t)place;
    return interpolate(sorted[below], sorted[MIN(below + 1, count - 1)], place - (double)below);
}

double select_quantile(double *values, size_t count, double fraction)
{
    if (count == 0) {
        return NAN;
    }
    const double place = fraction * (double)(count - 1);
    const size_t below = (size_t)place;
    const double low = select_kth(values, count, below);
    double high = values[count - 1];
    for (size_t i = below + 1; i < count; i++) {
        high = MIN(high, values[i]);
    }
    return interpolate(low, high, place - (double)below);
}

double select_median(double *values, size_t count)
{
    return select_quantile(values, count, 0.5);
}

double select_weighted_quantile(double *values, double *weights, size_t count, double fraction)
{
    if (count == 0) {
        return NAN;
    }
    const double total = weights ? vector_sum(weights, count) : (double)count;
    const double rounding = 1e-12 * total;
    const double low = select_rank(values, weights, count, fraction * total - rounding);
    const double high = select_rank(values, weights, count, fraction * total + rounding);
    return interpolate(low, high, 0.5);
}

double select_weighted_median(double *values, double *weights, size_t count)
{
    return weights ? select_weighted_quantile(values, weights, count, 0.5)
                   : select_median(values, count);
}
