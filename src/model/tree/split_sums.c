/* Squared error. With s and n the sum and rows on one side, and S and N the node's, a split gains
 * (sN - Sn)^2 / (N n (N - n)).
 *
 * The best split is found exactly, yet hardly anything is sorted. A small node compares every pair
 * of rows in vector lanes. A large one deals its rows into buckets of neighbouring keys, bounds
 * the gain inside each bucket, and looks closer at just those that could hold the winner. */
#include "model/tree/split_pairwise.h"

enum { LEAST_BUCKET_BITS = 5, MOST_BUCKET_BITS = 10, BUCKET_LIMIT = 1 << MOST_BUCKET_BITS };

static_assert((int)BUCKET_LIMIT <= (int)SPLIT_PADDING, "the scratch must hold every bucket");

typedef struct {
    double sum, rows, min_rows;
    unsigned count_bits;
} NodeTotals;

typedef struct {
    uint32_t least_key;
    unsigned shift;
    size_t count;
    Tally signs[2 * BUCKET_LIMIT];  /* of its rows above the mean, then of those below */
    Tally passed[BUCKET_LIMIT + 1]; /* of all earlier buckets */
    double bounds[BUCKET_LIMIT];
} Buckets;

ALWAYS_INLINE double gain_of(const NodeTotals *whole, Tally side)
{
    const double rows = tally_rows(side, whole->count_bits);
    const double rest = whole->rows - rows;
    const double excess = tally_sum(side, whole->count_bits) * whole->rows - whole->sum * rows;
    const double gain = excess * excess / (rows * rest * whole->rows);
    return MIN(rows, rest) >= whole->min_rows ? gain : -1;
}

/* Gains are compared by their bits, whose maximum vectorises where that of doubles does not. */
ALWAYS_INLINE double greatest_gain(const NodeTotals *whole, const Tally *sides, size_t count,
                                   double *gains)
{
    int64_t greatest = signed_bits_of(-1);
    for (size_t i = 0; i < count; i++) {
        gains[i] = gain_of(whole, sides[i]);
        greatest = MAX(greatest, signed_bits_of(gains[i]));
    }
    return double_of((uint64_t)greatest);
}

ALWAYS_INLINE bool split_sorted(const NodeTotals *whole, size_t count, const SplitScratch *scratch,
                                SplitPoint *best)
{
    const uint64_t *items = sort_by_key(scratch->keys, count, scratch);
    const double before = best->gain;
    Tally side = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        side += scratch->tallies[(uint32_t)items[i]];
        const uint32_t key = (uint32_t)(items[i] >> 32);
        const double gain = gain_of(whole, side);
        if ((gain > best->gain) & (key != items[i + 1] >> 32)) {
            *best = (SplitPoint){gain, key, (uint32_t)tally_count(side, whole->count_bits)};
        }
    }
    return best->gain > before;
}

ALWAYS_INLINE void fill_buckets(const SumNode *node, const uint32_t *keys, KeyRange range,
                                uint32_t *restrict slots, Buckets *buckets)
{
    const size_t count = node->count;
    const Tally *tallies = node->tallies;
    const unsigned bits = MIN(MAX(bit_length(count / 4), LEAST_BUCKET_BITS), MOST_BUCKET_BITS);
    const unsigned shift = MAX(bit_length(range.most - range.least), bits) - bits;
    buckets->least_key = range.least;
    buckets->shift = shift;
    buckets->count = (size_t)((range.most - range.least) >> shift) + 1;
    for (size_t i = 0; i < count; i++) {
        slots[i] = ((keys[i] - range.least) >> shift) * 2 + (uint32_t)(tallies[i] >> 63);
    }
    memset(buckets->signs, 0, 2 * buckets->count * sizeof *buckets->signs);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        buckets->signs[slots[i]] += tallies[i];
    }
    Tally passed = buckets->passed[0] = 0;
    for (size_t b = 0; b < buckets->count; b++) {
        passed += buckets->signs[2 * b] + buckets->signs[2 * b + 1];
        buckets->passed[b + 1] = passed;
    }
}

/* However a bucket's rows are ordered, the sum so far is greatest if all those above the mean come
 * first, and least if all those below do. Returns the greatest bound. */
ALWAYS_INLINE double bound_buckets(const NodeTotals *whole, Buckets *buckets)
{
    const unsigned bits = whole->count_bits;
    const double all = whole->rows;
    int64_t greatest = signed_bits_of(-1);
    for (size_t b = 0; b < buckets->count; b++) {
        const Tally start = buckets->passed[b];
        const double high = tally_sum(start + buckets->signs[2 * b], bits);
        const double low = tally_sum(start + buckets->signs[2 * b + 1], bits);
        const double excess = (MAX(high, -low) + fabs(whole->sum) + 1) * all;
        const double fewest = MAX(tally_rows(start, bits) + 1, whole->min_rows);
        const double most = MIN(tally_rows(buckets->passed[b + 1], bits), all - whole->min_rows);
        const double balance = MIN(fewest * (all - fewest), most * (all - most));
        const double bound = excess * excess / (balance * all);
        buckets->bounds[b] = fewest <= most ? bound : -1;
        greatest = MAX(greatest, signed_bits_of(buckets->bounds[b]));
    }
    return double_of((uint64_t)greatest);
}

/* Lists the rows of the buckets whose bound reaches `bar`, and one stand-in for each range of
 * other buckets. The scratch's keys start as each row's slot. Returns the length of the list. */
ALWAYS_INLINE size_t shortlist(const SumNode *node, const uint32_t *keys, const Buckets *buckets,
                               double bar, const SplitScratch *scratch)
{
    uint8_t open[BUCKET_LIMIT + 1];
    for (size_t b = 0; b < buckets->count; b++) {
        open[b] = buckets->bounds[b] >= bar;
    }
    uint32_t *restrict listed = scratch->keys;
    const size_t rows = node->count;
    size_t count = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < rows; i++) {
        const uint32_t bucket = listed[i] / 2;
        listed[count] = (uint32_t)i;
        count += open[bucket];
    }
    for (size_t i = 0; i < count; i++) {
        scratch->tallies[i] = node->tallies[listed[i]];
        listed[i] = keys[listed[i]];
    }
    for (size_t from = 0; from < buckets->count;) {
        const uint8_t *next = memchr(open + from, 1, buckets->count - from);
        if (!next) {
            break;
        }
        const size_t bucket = (size_t)(next - open);
        listed[count] = buckets->least_key + (uint32_t)(bucket << buckets->shift) - 1;
        scratch->tallies[count] = buckets->passed[bucket] - buckets->passed[from];
        count += bucket > from;
        from = bucket + 1;
    }
    return count;
}

VECTORISED static bool split_few(const NodeTotals *whole, const uint32_t *keys,
                                 const Tally *tallies, size_t count, SplitPoint *best)
{
    Tally sides[PAIRWISE_LIMIT];
    double gains[PAIRWISE_LIMIT];
    const size_t padded = sum_up_to_keys(keys, tallies, count, sides);
    const double greatest = greatest_gain(whole, sides, padded, gains);
    return choose_split(keys, sides, whole->count_bits, gains, padded, greatest, best);
}

VECTORISED static bool split_many(const NodeTotals *whole, const SumNode *node,
                                  const uint32_t *keys, const SplitScratch *scratch,
                                  SplitPoint *best)
{
    const KeyRange range = key_range(keys, node->count);
    if (range.least == range.most) {
        return false;
    }
    Buckets buckets;
    double gains[BUCKET_LIMIT];
    fill_buckets(node, keys, range, scratch->keys, &buckets);
    if (buckets.shift > 0) {
        const double bound = bound_buckets(whole, &buckets);
        if (bound < 0 || bound <= best->gain) {
            return false;
        }
    }
    const Tally *ends = buckets.passed + 1;
    const double reached = greatest_gain(whole, ends, buckets.count, gains);
    if (buckets.shift == 0) {
        for (uint32_t b = 0; b < buckets.count; b++) {
            scratch->keys[b] = range.least + b;
        }
        return choose_split(scratch->keys, ends, whole->count_bits, gains, buckets.count, reached,
                            best);
    }
    const double bar = MAX(MAX(reached, best->gain), 0);
    size_t count = shortlist(node, keys, &buckets, bar, scratch);
    /* The rows after the last open bucket need a stand-in too, to end the list. */
    scratch->keys[count] = range.most + 1;
    scratch->tallies[count++] = 0;
    return count <= PAIRWISE_LIMIT ? split_few(whole, scratch->keys, scratch->tallies, count, best)
                                   : split_sorted(whole, count, scratch, best);
}

ALWAYS_INLINE NodeTotals totals_of(const SumNode *node)
{
    return (NodeTotals){
        .sum = tally_sum(node->total, node->count_bits),
        .rows = tally_rows(node->total, node->count_bits),
        .min_rows = node->min_rows,
        .count_bits = node->count_bits,
    };
}

VECTORISED bool split_sums_at(const SumNode *node, const uint32_t *keys, uint32_t key,
                              SplitPoint *best)
{
    Tally side = 0;
    for (size_t i = 0; i < node->count; i++) {
        side += node->tallies[i] & (0 - (Tally)(keys[i] <= key));
    }
    const NodeTotals whole = totals_of(node);
    const double gain = gain_of(&whole, side);
    if (!(gain > best->gain)) {
        return false;
    }
    *best = (SplitPoint){gain, key, (uint32_t)tally_count(side, node->count_bits)};
    return true;
}

bool split_sums(const SumNode *node, const uint32_t *keys, const SplitScratch *scratch,
                SplitPoint *best)
{
    const NodeTotals whole = totals_of(node);
    return node->count <= PAIRWISE_LIMIT ? split_few(&whole, keys, node->tallies, node->count, best)
                                         : split_many(&whole, node, keys, scratch, best);
}
