/* With g and h a side's gradient and Hessian, a split gains the sum over its sides of
 * g^2 / (h + l2), less the node's own. */
#include "model/tree/histogram.h"

#include "base/random.h"
#include "model/tree/level_order.h"

/* A side needs this large a Hessian for its Newton step to mean anything. */
#define MIN_HESSIAN 1e-3

/* A level with fewer rows in a node is not ranked, and others' scores shrink as if by so many. */
enum { LEVEL_SUPPORT = 10 };

enum { CHUNK_ROWS = 4096 };

typedef uint64_t WordPair __attribute__((vector_size(16), may_alias));

/* A node's sums. Hessians include l2, once for each side. */
typedef struct {
    double gradient, hessian, rows;
    double min_rows, min_hessian, hessian_unit, l2;
    unsigned count_bits;
} BinnedNode;

double sums_hessian(const Gradients *gradients, BinSums sums)
{
    return gradients->words == 1 ? tally_rows(sums.words[0], gradients->count_bits)
                                 : real_of(sums.words[1]) * gradients->hessian_unit;
}

/* Boosting spends most of its time in these two. Kept apart from their caller, they get the
 * simplest addressing. */
__attribute__((noinline)) static void add_singles(const uint8_t *cells, const Tally *tallies,
                                                  const uint32_t *rows, size_t count,
                                                  Tally (*restrict columns)[BIN_LIMIT])
{
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i++) {
        const size_t row = rows[i];
        const Tally tally = tallies[i];
        __builtin_prefetch(cells + (size_t)rows[i + ROWS_AHEAD] * PANEL_COLUMNS);
#pragma GCC unroll PANEL_COLUMNS
        for (size_t c = 0; c < PANEL_COLUMNS; c++) {
            columns[c][cells[row * PANEL_COLUMNS + c]] += tally;
        }
    }
}

__attribute__((noinline)) static void add_pairs(const uint8_t *cells, const WordPair *pairs,
                                                const uint32_t *rows, size_t count,
                                                WordPair (*restrict columns)[BIN_LIMIT])
{
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i++) {
        const size_t row = rows[i];
        const WordPair pair = pairs[i];
        __builtin_prefetch(cells + (size_t)rows[i + ROWS_AHEAD] * PANEL_COLUMNS);
#pragma GCC unroll PANEL_COLUMNS
        for (size_t c = 0; c < PANEL_COLUMNS; c++) {
            columns[c][cells[row * PANEL_COLUMNS + c]] += pair;
        }
    }
}

ALWAYS_INLINE void accumulate(uint64_t *column, size_t bins, size_t words)
{
    Tally single = 0;
    WordPair pair = {0};
#pragma GCC unroll 4
    for (size_t bin = 0; bin < bins; bin++) {
        if (words == 2) {
            ((WordPair *)column)[bin] = pair += ((WordPair *)column)[bin];
        } else {
            column[bin] = single += column[bin];
        }
    }
}

/* The rows' words are gathered once for all the panels, a chunk at a time. */
ALWAYS_INLINE void add_rows(const Gradients *gradients, size_t words, Panels panels,
                            const uint32_t *rows, size_t count, uint64_t *histogram)
{
    WordPair pairs[CHUNK_ROWS];
    Tally *tallies = (Tally *)pairs;
    for (size_t i = 0; i < count; i++) {
        if (words == 2) {
            pairs[i] = ((const WordPair *)gradients->row_words)[rows[i]];
        } else {
            tallies[i] = gradients->row_words[rows[i]];
        }
    }
    for (size_t first = panels.first * PANEL_COLUMNS; first < panels.end * PANEL_COLUMNS;
         first += PANEL_COLUMNS) {
        const uint8_t *cells = bins_column(gradients->bins, first);
        void *columns = histogram + first * BIN_LIMIT * words;
        if (words == 2) {
            add_pairs(cells, pairs, rows, count, columns);
        } else {
            add_singles(cells, tallies, rows, count, columns);
        }
    }
}

static size_t end_column(const Gradients *gradients, Panels panels)
{
    return MIN(panels.end * PANEL_COLUMNS, gradients->bins->column_count);
}

static size_t used_words(const Gradients *gradients, size_t column)
{
    return gradients->bins->columns[column].count * gradients->words;
}

VECTORISED void histogram_count(const Gradients *gradients, Panels panels, const uint32_t *rows,
                                size_t count, uint64_t *histogram)
{
    const size_t stride = BIN_LIMIT * gradients->words;
    for (size_t c = panels.first * PANEL_COLUMNS; c < panels.end * PANEL_COLUMNS; c++) {
        const size_t used = c < gradients->bins->column_count ? used_words(gradients, c)
                                                              : PADDING_BINS * gradients->words;
        memset(histogram + c * stride, 0, used * sizeof *histogram);
    }
    for (size_t done = 0; done < count; done += CHUNK_ROWS) {
        const size_t some = MIN(CHUNK_ROWS, count - done);
        if (gradients->words == 1) {
            add_rows(gradients, 1, panels, rows + done, some, histogram);
        } else {
            add_rows(gradients, 2, panels, rows + done, some, histogram);
        }
    }
}

VECTORISED void histogram_merge(const Gradients *gradients, Panels panels, const uint64_t *other,
                                uint64_t *histogram)
{
    const size_t stride = BIN_LIMIT * gradients->words;
    for (size_t c = panels.first * PANEL_COLUMNS; c < end_column(gradients, panels); c++) {
        const size_t end = c * stride + used_words(gradients, c);
#pragma omp simd
        for (size_t i = c * stride; i < end; i++) {
            histogram[i] += other[i];
        }
    }
}

VECTORISED void histogram_finish(const Gradients *gradients, Panels panels, uint64_t *histogram,
                                 uint64_t *parent)
{
    const size_t stride = BIN_LIMIT * gradients->words;
    for (size_t c = panels.first * PANEL_COLUMNS; c < end_column(gradients, panels); c++) {
        const size_t bins = gradients->bins->columns[c].count;
        if (gradients->words == 1) {
            accumulate(histogram + c * stride, bins, 1);
        } else {
            accumulate(histogram + c * stride, bins, 2);
        }
    }
    for (size_t c = panels.first * PANEL_COLUMNS; parent && c < end_column(gradients, panels);
         c++) {
        const size_t end = c * stride + used_words(gradients, c);
#pragma omp simd
        for (size_t i = c * stride; i < end; i++) {
            parent[i] -= histogram[i];
        }
    }
}

ALWAYS_INLINE BinSums sums_at(const uint64_t *column, size_t bin, size_t words)
{
    return (BinSums){{column[bin * words], words == 2 ? column[bin * words + 1] : 0}};
}

/* The part of a split's gain that varies with the split, times the whole Hessian. */
ALWAYS_INLINE double score_of(const BinnedNode *whole, BinSums side, size_t words)
{
    const double rows = tally_rows(side.words[0], whole->count_bits);
    const double first =
        (words == 1 ? rows : real_of(side.words[1]) * whole->hessian_unit) + whole->l2;
    const double second = whole->hessian - first;
    const double excess =
        tally_sum(side.words[0], whole->count_bits) * whole->hessian - whole->gradient * first;
    const double score = excess * excess / (first * second);
    const bool enough_rows = MIN(rows, whole->rows - rows) >= whole->min_rows;
    const bool enough_hessian = words == 1 || MIN(first, second) >= whole->min_hessian;
    return (enough_rows & enough_hessian) ? score : 0;
}

/* Finds the best of `count` first sides, each less `without`, and returns its place if it beats
 * best->gain. Scores are compared by their bits, whose maximum vectorises where that of doubles
 * does not. */
ALWAYS_INLINE size_t scan(const BinnedNode *whole, const uint64_t *sides, size_t count,
                          size_t words, BinSums without, BinSplit *best)
{
    int64_t scores[BIN_LIMIT];
    int64_t greatest = 0;
    for (size_t i = 0; i < count; i++) {
        scores[i] =
            signed_bits_of(score_of(whole, sums_less(sums_at(sides, i, words), without), words));
        greatest = MAX(greatest, scores[i]);
    }
    if (greatest <= signed_bits_of(best->gain)) {
        return count;
    }
    size_t place = count;
    for (size_t i = 0; i < count; i++) {
        place = MIN(place, i | (0 - (size_t)(scores[i] != greatest)));
    }
    best->gain = double_of((uint64_t)greatest);
    best->first = sums_less(sums_at(sides, place, words), without);
    return place;
}

/* Tries each threshold with the missing cells on the first side, and then on the second. If the
 * node has none, they go to the larger child. Returns whether that beats *best. */
ALWAYS_INLINE bool split_numbers(const BinnedNode *whole, const BinnedColumn *binned,
                                 const uint64_t *column, size_t words, BinSplit *best)
{
    const BinSums missing = sums_at(column, 0, words);
    const bool meets_missing =
        binned->has_missing && tally_count(missing.words[0], whole->count_bits) > 0;
    const size_t bin = scan(whole, column, binned->count, words, (BinSums){}, best);
    if (bin < binned->count) {
        best->bin = (uint32_t)bin;
        best->missing_second =
            binned->has_missing && !meets_missing &&
            2 * tally_rows(best->first.words[0], whole->count_bits) < whole->rows;
    }
    /* From the last bin with rows on, the split of missing from present would come again. */
    size_t end = meets_missing ? binned->count : 0;
    while (end > 0 && tally_rows(column[(end - 1) * words], whole->count_bits) == whole->rows) {
        end--;
    }
    const size_t other = end > 0 ? scan(whole, column, end, words, missing, best) : end;
    if (other < end) {
        best->bin = (uint32_t)other;
        best->missing_second = true;
    }
    return bin < binned->count || other < end;
}

/* The first bin that ends after so many rows, or more. */
static size_t bin_reaching(const BinnedNode *whole, const uint64_t *column, size_t count,
                           size_t words, double rows)
{
    size_t low = 0;
    for (; count > 1; count -= count / 2) {
        low += tally_rows(column[(low + count / 2 - 1) * words], whole->count_bits) < rows
                   ? count / 2
                   : 0;
    }
    return low;
}

static bool try_bin(const BinnedNode *whole, BinSums first, size_t words, size_t bin,
                    bool missing_second, BinSplit *best)
{
    const double score = score_of(whole, first, words);
    if (!(score > best->gain)) {
        return false;
    }
    *best = (BinSplit){
        .gain = score, .first = first, .bin = (uint32_t)bin, .missing_second = missing_second};
    return true;
}

/* As split_numbers(), but with one threshold, drawn from those that leave enough rows. */
static bool split_at_random(const BinnedNode *whole, const BinnedColumn *binned,
                            const uint64_t *column, size_t words, Rng *rng, BinSplit *best)
{
    const BinSums missing = binned->has_missing ? sums_at(column, 0, words) : (BinSums){};
    const double absent = tally_rows(missing.words[0], whole->count_bits);
    bool improved = absent > 0 && try_bin(whole, missing, words, 0, false, best);
    const size_t low =
        bin_reaching(whole, column, binned->count, words, MAX(absent + 1, whole->min_rows));
    const size_t high =
        bin_reaching(whole, column, binned->count, words, whole->rows - whole->min_rows + 1);
    if (low >= high) {
        return improved;
    }
    const size_t bin = low + rng_below(rng, (uint32_t)(high - low));
    const BinSums first = sums_at(column, bin, words);
    const bool second_larger = 2 * tally_rows(first.words[0], whole->count_bits) < whole->rows;
    improved |= try_bin(whole, first, words, bin,
                        binned->has_missing && absent == 0 && second_larger, best);
    improved |= absent > 0 && try_bin(whole, sums_less(first, missing), words, bin, true, best);
    return improved;
}

static BinSums bin_sums(const uint64_t *column, size_t bin, size_t words)
{
    return sums_less(sums_at(column, bin, words),
                     bin ? sums_at(column, bin - 1, words) : (BinSums){});
}

/* Orders the levels by their Newton steps, and tries taking some from either end of that order.
 * Rare levels stay with the rest. Returns whether that beats *best. */
static bool split_levels(const Gradients *gradients, const BinnedNode *whole, BinSums all,
                         const uint64_t *column, size_t levels, Rng *rng, BinSplit *best)
{
    const size_t words = gradients->words;
    const double prior = LEVEL_SUPPORT * whole->hessian / whole->rows;
    double steps[LEVEL_ROOM] = {0};
    uint32_t supported[MASK_LEVELS];
    size_t count = 0;
    uint64_t present = 0;
    for (uint32_t level = 0; level < levels; level++) {
        const BinSums sums = bin_sums(column, level, words);
        const uint64_t rows = tally_count(sums.words[0], whole->count_bits);
        present |= (uint64_t)(rows > 0) << level;
        if (rows >= MIN(LEVEL_SUPPORT, gradients->min_leaf)) {
            const double gradient = tally_sum(sums.words[0], whole->count_bits);
            steps[count] = gradient / (sums_hessian(gradients, sums) + prior);
            supported[count++] = level;
        }
    }
    uint32_t places[LEVEL_ROOM];
    uint32_t ranked[MASK_LEVELS];
    place_levels(steps, count, places);
    for (size_t i = 0; i < count; i++) {
        ranked[places[i]] = supported[i];
    }
    const size_t drawn = gradients->at_random ? rng_below(rng, (uint32_t)MAX(count, 2) - 1) : 0;
    bool improved = false;
    for (size_t downwards = 0; downwards < 2; downwards++) {
        BinSums rest = all;
        uint64_t taken = 0;
        for (size_t i = 0; i < count; i++) {
            const uint32_t level = ranked[downwards ? count - 1 - i : i];
            rest = sums_less(rest, bin_sums(column, level, words));
            taken |= UINT64_C(1) << level;
            const double score =
                gradients->at_random && i != drawn ? 0 : score_of(whole, rest, words);
            if (score > best->gain) {
                const bool most = 2 * tally_rows(rest.words[0], whole->count_bits) < whole->rows;
                *best = (BinSplit){.gain = score,
                                   .first = most ? sums_less(all, rest) : rest,
                                   .mask = most ? present & ~taken : taken,
                                   .present = present};
                improved = true;
            }
        }
    }
    return improved;
}

VECTORISED BinSplit histogram_split(const Gradients *gradients, size_t panel,
                                    const uint64_t *histogram, BinSums all, NodeDraws draws)
{
    const Bins *bins = gradients->bins;
    const size_t words = gradients->words;
    const double l2 = gradients->l2;
    const BinnedNode whole = {
        .gradient = tally_sum(all.words[0], gradients->count_bits),
        .hessian = sums_hessian(gradients, all) + 2 * l2,
        .rows = tally_rows(all.words[0], gradients->count_bits),
        .min_rows = gradients->min_leaf,
        .min_hessian = MIN_HESSIAN + l2,
        .hessian_unit = gradients->hessian_unit,
        .l2 = l2,
        .count_bits = gradients->count_bits,
    };
    BinSplit best = {0};
    if (whole.hessian < whole.min_hessian) {
        return best;
    }
    const size_t end = MIN((panel + 1) * PANEL_COLUMNS, bins->column_count);
    for (size_t c = panel * PANEL_COLUMNS; c < end; c++) {
        const uint64_t *column = histogram + c * BIN_LIMIT * words;
        const BinnedColumn *binned = &bins->columns[c];
        if (draws.tried && !draws.tried[c]) {
            continue;
        }
        Rng rng = {draws.seed + c};
        bool improved;
        if (binned->is_levels) {
            improved = split_levels(gradients, &whole, all, column, binned->count, &rng, &best);
        } else if (gradients->at_random) {
            improved = split_at_random(&whole, binned, column, words, &rng, &best);
        } else {
            improved = words == 1 ? split_numbers(&whole, binned, column, 1, &best)
                                  : split_numbers(&whole, binned, column, 2, &best);
        }
        if (improved) {
            best.column = (uint32_t)c;
        }
    }
    if (best.gain > 0) {
        const double penalty = whole.gradient * whole.gradient * l2 / (whole.hessian - l2);
        best.gain = MAX(best.gain - penalty, 0) / whole.hessian;
    }
    return best;
}

BinSplit histogram_split_rows(const Gradients *gradients, size_t panel, const uint32_t *rows,
                              size_t count, BinSums all, NodeDraws draws)
{
    const Bins bins = bins_panel(gradients->bins, panel);
    Gradients alone = *gradients;
    alone.bins = &bins;
    alignas(CACHE_LINE) uint64_t histogram[PANEL_COLUMNS * BIN_LIMIT * COUNT_OF(all.words)];
    histogram_count(&alone, (Panels){0, 1}, rows, count, histogram);
    histogram_finish(&alone, (Panels){0, 1}, histogram, NULL);
    const size_t first = panel * PANEL_COLUMNS;
    const NodeDraws own = {draws.tried ? draws.tried + first : nullptr, draws.seed + first};
    BinSplit split = histogram_split(&alone, 0, histogram, all, own);
    split.column += (uint32_t)first;
    return split;
}
