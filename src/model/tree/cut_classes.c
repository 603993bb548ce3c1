/* Both criteria are functions of each side's sum over the classes of phi(rows), where phi(n) is
 * n^2 for Gini and n log2(n) for entropy. Moving a row across changes one term of each sum, so the
 * number of classes costs nothing. The sums are integers, so equal splits tie exactly. */
#include "model/tree/cut.h"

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
                        Cut *best)
{
    const double leeway = 1 - 1e-12;
    int64_t before = 0;
    int64_t after = 0;
    for (size_t label = 0; label < node.label_count; label++) {
        node.passed[label] = 0;
        after += phi(entropies, node.totals[label]);
    }
    const double whole = purity(entropies, after, node.rows);
    Cut found = *best;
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
        const bool allowed = (key != items[i + 1] >> 32) & (MIN(rows, rest) >= node.least_rows);
        if (allowed & (gain > found.gain)) {
            found = (Cut){gain, key, rows};
            bar = parts * leeway;
        }
    }
    const bool improved = found.gain > best->gain;
    *best = found;
    return improved;
}

bool cut_classes(const ClassNode *node, const uint32_t *keys, const CutScratch *scratch, Cut *best)
{
    const uint64_t *items = sort_by_key(keys, node->count, scratch);
    return node->entropies ? scan(*node, node->entropies, items, best)
                           : scan(*node, NULL, items, best);
}
