/* Both criteria are functions of each side's sum over the classes of phi(rows), where phi(n) is
 * n^2 for Gini and n log2(n) for entropy. Moving a row across changes one term of each sum, so the
 * number of classes costs nothing. The sums are integers, so equal splits tie exactly. */
#include "model/tree/split_pairwise.h"

/* In a small node a word has room for a count of this many bits, and two sums of products of two
 * such counts. */
enum { ROW_BITS = 12 };

ALWAYS_INLINE int64_t phi(const Entropies *entropies, uint32_t rows)
{
    if (!entropies) {
        return (int64_t)rows * rows;
    }
    return rows < entropies->count ? entropies->terms[rows] : entropy_term(rows);
}

/* Minus the sum of the rows' impurity, but for a constant. */
ALWAYS_INLINE double purity(const Entropies *entropies, int64_t sum, uint32_t rows)
{
    return entropies ? (double)(sum - phi(entropies, rows)) * ENTROPY_UNIT : (double)sum / rows;
}

/* Whether two sides' Gini purity is surely below `bar`, without dividing. */
ALWAYS_INLINE bool falls_short(int64_t before, double rows, int64_t after, double rest, double bar)
{
    return (double)before * rest + (double)after * rows < bar * rows * rest;
}

ALWAYS_INLINE bool scan(const ClassNode node, const Entropies *entropies, const uint64_t *items,
                        SplitPoint *best)
{
    const double leeway = 1 - 1e-12;
    int64_t before = 0;
    int64_t after = 0;
    for (size_t label = 0; label < node.label_count; label++) {
        node.passed[label] = 0;
        after += phi(entropies, node.totals[label]);
    }
    const double whole = purity(entropies, after, node.rows);
    SplitPoint found = *best;
    double bar = (whole + found.gain) * leeway;
    uint32_t rows = 0;
    for (size_t i = 0; i + 1 < node.count; i++) {
        const uint32_t label = node.labels[(uint32_t)items[i]];
        const uint32_t repeats = node.repeats[(uint32_t)items[i]];
        const uint32_t passed = node.passed[label];
        const uint32_t ahead = node.totals[label] - passed;
        before += phi(entropies, passed + repeats) - phi(entropies, passed);
        after += phi(entropies, ahead - repeats) - phi(entropies, ahead);
        node.passed[label] = passed + repeats;
        rows += repeats;

        const uint32_t rest = node.rows - rows;
        if (!entropies && falls_short(before, rows, after, rest, bar)) {
            continue;
        }
        const uint32_t key = (uint32_t)(items[i] >> 32);
        const double parts = purity(entropies, before, rows) + purity(entropies, after, rest);
        const double gain = fabs(parts - whole);
        const bool allowed = (key != items[i + 1] >> 32) & (MIN(rows, rest) >= node.min_rows);
        if (allowed & (gain > found.gain)) {
            found = (SplitPoint){gain, key, rows};
            bar = parts * leeway;
        }
    }
    const bool improved = found.gain > best->gain;
    *best = found;
    return improved;
}

/* For each row, the rows of its class with a lesser key plus those with no greater one. Times its
 * own repeats, that is what it adds to the sum of squares of any side that it is on. */
ALWAYS_INLINE void count_same_class(const ClassNode *node, const int32_t *keys, int32_t *same_class)
{
    const uint32_t *labels = node->labels;
    for (size_t first = 0; first < node->count; first += SPLIT_LANES) {
        int32_t lanes[SPLIT_LANES] = {0};
        for (size_t j = 0; j < node->count; j++) {
            const int32_t repeats = (int32_t)node->repeats[j];
#pragma omp simd
            for (size_t lane = 0; lane < SPLIT_LANES; lane++) {
                const int32_t weight =
                    (keys[j] < keys[first + lane]) + (keys[j] <= keys[first + lane]);
                lanes[lane] += weight * (repeats & -(int32_t)(labels[j] == labels[first + lane]));
            }
        }
        memcpy(same_class + first, lanes, sizeof lanes);
    }
}

/* Gini without a sort or a branch, by comparing every pair of rows. With t and n a class's rows in
 * the node and on the first side, the second side's sum is that of t^2 - 2tn + n^2. */
VECTORISED static bool split_few_by_gini(const ClassNode *node, const uint32_t *keys,
                                         SplitPoint *best)
{
    const int32_t *signed_keys = (const int32_t *)keys;
    int32_t same_class[PAIRWISE_LIMIT];
    uint64_t
        words[PAIRWISE_LIMIT]; /* each row's repeats, and its parts of the sums of n^2 and tn */
    count_same_class(node, signed_keys, same_class);
    uint32_t squares = 0;
    for (size_t i = 0; i < node->count; i++) {
        const uint64_t total = node->totals[node->labels[i]];
        /* NOLINTNEXTLINE(clang-analyzer-core.Undefined*): every row has its count */
        words[i] =
            node->repeats[i] * (1 | (uint64_t)same_class[i] << ROW_BITS | total << 3 * ROW_BITS);
        squares += node->repeats[i] * (uint32_t)total;
    }
    Tally sides[PAIRWISE_LIMIT];
    const size_t padded = sum_up_to_keys(keys, words, node->count, sides);
    const double all = node->rows;
    const double min_rows = node->min_rows;
    const double whole = squares / all;
    double gains[PAIRWISE_LIMIT];
    int64_t greatest = signed_bits_of(-1);
    for (size_t i = 0; i < padded; i++) {
        const double rows = tally_rows(sides[i], ROW_BITS);
        const double before = tally_rows(sides[i] >> ROW_BITS, 2 * ROW_BITS);
        const double after = squares - 2 * real_of(sides[i] >> 3 * ROW_BITS) + before;
        const double gain = fabs(before / rows + after / (all - rows) - whole);
        gains[i] = MIN(rows, all - rows) >= min_rows ? gain : -1;
        greatest = MAX(greatest, signed_bits_of(gains[i]));
    }
    return choose_split(keys, sides, ROW_BITS, gains, padded, double_of((uint64_t)greatest), best);
}

/* Where keys are few, the rows with the same key and class become one. That also sorts them. */
ALWAYS_INLINE ClassNode merge_rows(const ClassNode *node, const uint32_t *keys, KeyRange range,
                                   const SplitScratch *scratch)
{
    const size_t labels = node->label_count;
    const size_t rows = node->count;
    uint32_t *restrict cells = scratch->keys; /* [key][label] */
    memset(cells, 0, (range.most - range.least + 1) * labels * sizeof *cells);
    for (size_t i = 0; i < rows; i++) {
        cells[(keys[i] - range.least) * labels + node->labels[i]] += node->repeats[i];
    }
    ClassNode merged = *node;
    merged.labels = scratch->labels;
    merged.repeats = cells;
    merged.count = 0;
    for (uint64_t key = range.least, cell = 0; key <= range.most; key++) {
        for (uint32_t label = 0; label < labels; label++, cell++) {
            merged.labels[cell] = label;
            scratch->items[merged.count] = key << 32 | cell;
            merged.count += cells[cell] > 0;
        }
    }
    return merged;
}

VECTORISED static bool split_in_order(const ClassNode *node, const uint32_t *keys,
                                      const SplitScratch *scratch, SplitPoint *best)
{
    const KeyRange range = key_range(keys, node->count);
    if (range.least == range.most) {
        return false;
    }
    const bool merges = (range.most - range.least + 1) * node->label_count <= node->count;
    const ClassNode rows = merges ? merge_rows(node, keys, range, scratch) : *node;
    const uint64_t *items = merges ? scratch->items : sort_by_key(keys, node->count, scratch);
    return rows.entropies ? scan(rows, rows.entropies, items, best) : scan(rows, NULL, items, best);
}

bool split_classes_at(const ClassNode *node, const uint32_t *keys, uint32_t key, SplitPoint *best)
{
    uint32_t *restrict passed = node->passed;
    memset(passed, 0, node->label_count * sizeof *passed);
    for (size_t i = 0; i < node->count; i++) {
        passed[node->labels[i]] += node->repeats[i] & (0 - (uint32_t)(keys[i] <= key));
    }
    const Entropies *entropies = node->entropies;
    int64_t before = 0;
    int64_t after = 0;
    int64_t whole = 0;
    uint32_t rows = 0;
    for (size_t label = 0; label < node->label_count; label++) {
        before += phi(entropies, passed[label]);
        after += phi(entropies, node->totals[label] - passed[label]);
        whole += phi(entropies, node->totals[label]);
        rows += passed[label];
    }
    const uint32_t rest = node->rows - rows;
    if (MIN(rows, rest) < node->min_rows) {
        return false;
    }
    const double gain = fabs(purity(entropies, before, rows) + purity(entropies, after, rest) -
                             purity(entropies, whole, node->rows));
    if (gain <= best->gain) {
        return false;
    }
    *best = (SplitPoint){gain, key, rows};
    return true;
}

bool split_classes(const ClassNode *node, const uint32_t *keys, const SplitScratch *scratch,
                   SplitPoint *best)
{
    const bool few = node->count <= PAIRWISE_LIMIT && node->rows < 1 << ROW_BITS;
    return few && !node->entropies ? split_few_by_gini(node, keys, best)
                                   : split_in_order(node, keys, scratch, best);
}
