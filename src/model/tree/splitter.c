#include "model/tree/splitter.h"

#include "base/random.h"
#include "model/tree/level_order.h"

enum {
    CELLS_BETWEEN_CHECKS = 1 << 16,
    COLUMNS_AHEAD = 4,
    MANY_COLUMNS = 200,
    FEW_ROWS = 32,
};

#define NO_KEY UINT32_MAX

bool splitter_start(Splitter *splitter, size_t capacity, Arena *arena, Error *error)
{
    const Training *training = splitter->grown->training;
    const size_t padded = capacity + SPLIT_PADDING + 1;
    splitter->by_sums = training->class_count <= 2 && !training->entropies;
    splitter->sums = (SumNode){.min_rows = splitter->limits->min_leaf};
    splitter->classes = (ClassNode){
        .repeats = ARENA_ARRAY(arena, uint32_t, capacity),
        .min_rows = splitter->limits->min_leaf,
        .entropies = training->entropies,
    };
    splitter->scratch = (SplitScratch){
        .items = ARENA_ARRAY(arena, uint64_t, padded),
        .spare = ARENA_ARRAY(arena, uint64_t, padded),
        .keys = ARENA_ZEROED(arena, uint32_t, padded),
        .tallies = ARENA_ARRAY(arena, Tally, padded),
    };
    if (splitter->by_sums) {
        splitter->sums.tallies = ARENA_ARRAY(arena, Tally, padded);
        splitter->responses = ARENA_ARRAY(arena, double, capacity);
    } else {
        splitter->classes.labels = ARENA_ZEROED(arena, uint32_t, padded);
        splitter->scratch.labels = ARENA_ARRAY(arena, uint32_t, capacity);
        splitter->classes.totals = ARENA_ARRAY(arena, uint32_t, training->class_count + 1);
        splitter->classes.passed = ARENA_ARRAY(arena, uint32_t, training->class_count);
        splitter->class_places = ARENA_ZEROED(arena, uint32_t, training->class_count);
        splitter->present_classes = ARENA_ARRAY(arena, uint32_t, training->class_count + 1);
    }
    splitter->keys = ARENA_ZEROED(arena, uint32_t, padded);
    splitter->best_keys = ARENA_ZEROED(arena, uint32_t, padded);
    splitter->levels = ARENA_ARRAY(arena, uint32_t, capacity);
    splitter->cells = training->at_random ? ARENA_ARRAY(arena, double, capacity) : nullptr;
    splitter->columns = ARENA_ARRAY(arena, uint32_t, training->column_count);
    splitter->draws = ARENA_ARRAY(arena, uint32_t, training->column_count);
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (uint32_t c = 0; c < training->column_count; c++) {
        splitter->columns[c] = c;
    }
    return true;
}

/* A node's rows, or one for each of its classes. */
typedef struct {
    const uint32_t *rows;
    size_t count;
    const double *responses; /* [row] */
    const uint32_t *repeats; /* [row] */
} RowSet;

/* Gives the node its mean, and returns how far its responses spread. */
ALWAYS_INLINE double read_sums(Splitter *splitter, GrownNode *node, RowSet set)
{
    const GrownTree *grown = splitter->grown;
    const uint32_t *rows = set.rows;
    const size_t count = set.count;
    const double *responses = set.responses;
    const double first = responses[rows[0]];
    double sum = 0;
    double least = first;
    double most = first;
    for (size_t i = 0; i < count; i++) {
        const double response = responses[rows[i]];
        const uint32_t repeats = set.repeats[rows[i]];
        splitter->responses[i] = response;
        splitter->classes.repeats[i] = repeats;
        sum += (response - first) * repeats;
        least = MIN(least, response);
        most = MAX(most, response);
    }
    node->value = grown->training->class_count ? (first * node->rows + sum) / node->rows
                                               : first + sum / node->rows;
    return most - least;
}

/* Each node has a fixed point of its own, so an outlier blurs only the nodes that hold it. In a
 * small node a sum times a count stays exact in a double, so that equal splits tie exactly.
 * Returns what a gain in those units is worth. */
VECTORISED static double tally_responses(Splitter *splitter, const GrownNode *node, size_t count,
                                         double spread)
{
    const unsigned count_bits = tally_count_bits(node->rows);
    const unsigned sum_bits = count_bits == TALLY_LEAST_BITS ? 52 - count_bits : 62 - count_bits;
    const double scale = scale_to_bits(spread * node->rows, sum_bits);
    const double centre = rint(node->value * scale) / scale;
    const double *responses = splitter->responses;
    const uint32_t *repeats = splitter->classes.repeats;
    Tally *restrict tallies = splitter->sums.tallies;
    Tally total = 0;
    for (size_t i = 0; i < count; i++) {
        tallies[i] = tally_of((responses[i] - centre) * scale, repeats[i], count_bits);
        total += tallies[i];
    }
    splitter->sums.count = count;
    splitter->sums.total = total;
    splitter->sums.count_bits = count_bits;
    /* The Gini impurity of two classes is twice the variance. */
    return (splitter->grown->training->class_count ? 2 : 1) / scale / scale;
}

/* Numbers the node's classes in order of first appearance, and labels its rows so. Gives the node
 * its value, and returns whether it holds several classes. */
ALWAYS_INLINE bool read_classes(Splitter *splitter, GrownNode *node, RowSet set)
{
    const GrownTree *grown = splitter->grown;
    const uint32_t *rows = set.rows;
    const size_t count = set.count;
    const double *responses = set.responses;
    ClassNode *classes = &splitter->classes;
    uint32_t *restrict places = splitter->class_places;
    uint32_t *restrict present = splitter->present_classes;
    uint32_t *restrict totals = classes->totals;
    uint32_t labels = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t own = (uint32_t)responses[rows[i]];
        const uint32_t is_new = places[own] == 0;
        present[labels] = own;
        totals[labels] = 0;
        labels += is_new;
        places[own] += labels * is_new;
        classes->labels[i] = places[own] - 1;
        classes->repeats[i] = set.repeats[rows[i]];
        totals[classes->labels[i]] += classes->repeats[i];
    }
    uint64_t top = 0; /* of equally common classes, the first */
    for (size_t label = 0; label < labels; label++) {
        top = MAX(top, (uint64_t)totals[label] << 32 | ~present[label]);
        places[present[label]] = 0;
    }
    const ClassRows commonest = {~(uint32_t)top, (uint32_t)(top >> 32)};
    const uint32_t second = commonest.label == 1 ? commonest.rows : node->rows - commonest.rows;
    node->value = grown->training->class_count == 2 ? (double)second / node->rows : commonest.label;
    classes->count = count;
    classes->rows = node->rows;
    classes->label_count = labels;
    return labels > 1;
}

static void read_keys(const uint32_t *all, const uint32_t *rows, size_t count,
                      uint32_t *restrict keys)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        keys[i] = all[rows[i]];
    }
}

static bool keep_keys(Splitter *splitter, bool improved)
{
    if (improved) {
        uint32_t *keys = splitter->keys;
        splitter->keys = splitter->best_keys;
        splitter->best_keys = keys;
    }
    return improved;
}

static bool try_key(Splitter *splitter, uint32_t key, SplitPoint *best)
{
    const uint32_t *keys = splitter->keys;
    return keep_keys(splitter, splitter->by_sums
                                   ? split_sums_at(&splitter->sums, keys, key, best)
                                   : split_classes_at(&splitter->classes, keys, key, best));
}

static bool try_keys(Splitter *splitter, SplitPoint *best)
{
    const uint32_t *keys = splitter->keys;
    return keep_keys(splitter,
                     splitter->by_sums
                         ? split_sums(&splitter->sums, keys, &splitter->scratch, best)
                         : split_classes(&splitter->classes, keys, &splitter->scratch, best));
}

/* With `rng`, only one place in one of the orders is tried. That predicts better than dealing the
 * levels to the sides at random. */
static bool try_levels(Splitter *splitter, size_t count, Rng *rng, SplitPoint *best)
{
    uint32_t *levels = splitter->levels;
    LevelOrders orders;
    if (splitter->by_sums) {
        order_levels_by_mean(&splitter->sums, levels, &orders);
    } else {
        order_levels_by_shares(&splitter->classes, levels, &orders);
    }
    if (rng && orders.count > 0) {
        read_keys(orders.places[rng_below(rng, (uint32_t)orders.count)], levels, count,
                  splitter->keys);
        return try_key(splitter, rng_below(rng, key_range(splitter->keys, count).most), best);
    }
    bool improved = false;
    for (size_t order = 0; order < orders.count; order++) {
        read_keys(orders.places[order], levels, count, splitter->keys);
        improved |= try_keys(splitter, best);
    }
    return improved;
}

/* Missing cells are tried just below the node's values, and then just above them. Each order
 * includes the split between them and all the rest. */
VECTORISED static bool try_missing_both_ways(Splitter *splitter, size_t count, SplitPoint *best)
{
    const uint32_t *ranks = splitter->levels;
    uint32_t below = UINT32_MAX;
    uint32_t most = 0;
    uint32_t missing = 0;
    for (size_t i = 0; i < count; i++) {
        below = MIN(below, ranks[i] - 1); /* MISSING_RANK wraps around */
        most = MAX(most, ranks[i]);
        missing += ranks[i] == MISSING_RANK;
    }
    const uint32_t stand_ins[] = {missing ? below : NO_KEY, most + 1};
    const size_t orders = missing == count ? 0 : missing > 0 && most > below + 1 ? 2 : 1;
    bool improved = false;
    for (size_t order = 0; order < orders; order++) {
        uint32_t *restrict keys = splitter->keys;
        for (size_t i = 0; i < count; i++) {
            keys[i] = ranks[i] == MISSING_RANK ? stand_ins[order] : ranks[i];
        }
        if (try_keys(splitter, best)) {
            splitter->missing_key = stand_ins[order];
            improved = true;
        }
    }
    return improved;
}

/* The keys that a random threshold gives to the cells. */
enum { KEY_MISSING_FIRST, KEY_BELOW, KEY_ABOVE, KEY_MISSING_SECOND };

ALWAYS_INLINE bool try_threshold(Splitter *splitter, size_t count, double threshold,
                                 uint32_t missing_key, SplitPoint *best)
{
    const double *cells = splitter->cells;
    uint32_t *restrict keys = splitter->keys;
    for (size_t i = 0; i < count; i++) {
        const uint32_t key = KEY_BELOW + (cells[i] > threshold);
        keys[i] = key ^ ((key ^ missing_key) & (0 - (uint32_t)(isnan(cells[i]) != 0)));
    }
    if (!try_key(splitter, KEY_BELOW, best)) {
        return false;
    }
    splitter->threshold = threshold;
    splitter->missing_key = missing_key;
    return true;
}

/* The threshold is uniform over the node's range (Geurts, Ernst and Wehenkel, 2006). */
VECTORISED static bool try_random_threshold(Splitter *splitter, const RankedColumn *column,
                                            const uint32_t *rows, size_t count, Rng *rng,
                                            SplitPoint *best)
{
    const double *values = column->values;
    double *restrict cells = splitter->cells;
    double low = INFINITY;
    double high = -INFINITY;
    size_t missing = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        const double cell = cells[i] = values[rows[i]];
        low = cell < low ? cell : low;
        high = cell > high ? cell : high;
    }
    for (size_t i = 0; column->has_missing && i < count; i++) {
        missing += isnan(cells[i]) != 0;
    }
    bool improved =
        missing > 0 && try_threshold(splitter, count, -INFINITY, KEY_MISSING_FIRST, best);
    if (low < high) {
        const double share = rng_uniform(rng);
        const double drawn = low * (1 - share) + high * share;
        const double threshold = drawn >= low && drawn < high ? drawn : low;
        improved |=
            try_threshold(splitter, count, threshold, missing ? KEY_MISSING_FIRST : NO_KEY, best);
        improved |=
            missing > 0 && try_threshold(splitter, count, threshold, KEY_MISSING_SECOND, best);
    }
    return improved;
}

/* With `rng`, one split of the column is drawn and no other is tried. */
static bool try_column(Splitter *splitter, const GrownNode *node, size_t index, Rng *rng,
                       SplitPoint *best)
{
    const RankedColumn *column = &splitter->grown->training->columns[index];
    const size_t count = node->end - node->begin;
    const uint32_t *rows = splitter->grown->order + node->begin;
    if (!column->is_levels && rng) {
        return try_random_threshold(splitter, column, rows, count, rng, best);
    }
    if (!column->is_levels && !column->has_missing) {
        read_keys(column->keys, rows, count, splitter->keys);
        return try_keys(splitter, best);
    }
    read_keys(column->keys, rows, count, splitter->levels);
    return column->is_levels ? try_levels(splitter, count, rng, best)
                             : try_missing_both_ways(splitter, count, best);
}

/* Makes a shortlist the rows that a search sees. Returns what a gain is worth. */
static double read_shortlist(Splitter *splitter, SplitIndex *index, const GrownNode *node,
                             ColumnOrder order, double bar)
{
    ClassNode *classes = &splitter->classes;
    const bool is_levels = splitter->grown->training->columns[order.column].is_levels;
    Shortlist list = {.keys = is_levels ? splitter->levels : splitter->keys,
                      .classes = splitter->best_keys,
                      .repeats = classes->repeats};
    split_index_shortlist(index, order, splitter->limits->min_leaf, bar, &list);
    classes->count = list.count;
    if (splitter->by_sums) {
        for (size_t i = 0; i < list.count; i++) {
            splitter->responses[i] = list.classes[i];
        }
        return tally_responses(splitter, node, list.count, 1);
    }
    read_keys(splitter->class_places, list.classes, list.count, classes->labels);
    return 1;
}

/* The splits at either end give a gain to beat, which rules out most of the column. */
static bool try_order(Splitter *splitter, SplitIndex *index, const GrownNode *node,
                      ColumnOrder order, SplitPoint *best)
{
    const double worth = read_shortlist(splitter, index, node, order, -1);
    if (splitter->grown->training->columns[order.column].is_levels) {
        return try_levels(splitter, splitter->classes.count, nullptr, best);
    }
    SplitPoint ends = *best;
    try_keys(splitter, &ends);
    read_shortlist(splitter, index, node, order, MAX(ends.gain, 0) * worth);
    return try_keys(splitter, best);
}

static bool try_indexed(Splitter *splitter, SplitIndex *index, const GrownNode *node, size_t column,
                        SplitPoint *best)
{
    const bool missing = split_index_has_missing(index, column);
    bool improved = false;
    if (try_order(splitter, index, node, (ColumnOrder){column, false}, best)) {
        splitter->missing_key = missing ? MISSING_RANK : NO_KEY;
        improved = true;
    }
    if (missing && try_order(splitter, index, node, (ColumnOrder){column, true}, best)) {
        splitter->missing_key = splitter->grown->training->columns[column].count;
        improved = true;
    }
    return improved;
}

static void swap_columns(uint32_t *columns, size_t a, size_t b)
{
    const uint32_t column = columns[a];
    columns[a] = columns[b];
    columns[b] = column;
}

/* Among many columns each is out of the cache, and a small node has too few misses to overlap. */
ALWAYS_INLINE void fetch_keys(const Splitter *splitter, const GrownNode *node, size_t column)
{
    const GrownTree *grown = splitter->grown;
    const uint32_t *keys = grown->training->columns[column].keys;
    for (size_t i = node->begin; i < node->end; i++) {
        __builtin_prefetch(keys + grown->order[i]);
    }
}

/* Tries columns in random order, so that ties favour none of them, and goes on past
 * `max_features` until one can be split. Any split of two rows is as good as another. */
ALWAYS_INLINE bool search_columns(Splitter *splitter, SplitIndex *index, GrownNode *node,
                                  SplitPoint *best, Error *error)
{
    const size_t columns = splitter->grown->training->column_count;
    const size_t count = node->end - node->begin;
    const size_t wanted = count == 2 ? 1 : splitter->limits->max_features;
    Rng rng = {seed_derive(splitter->seed, (uint64_t)node->earlier << 32 | node->depth)};
    const bool at_random = splitter->grown->training->at_random;
    const size_t ahead =
        !at_random && columns >= MANY_COLUMNS && count <= FEW_ROWS ? COLUMNS_AHEAD : 0;
    size_t drawn = 0;
    for (size_t tried = 0; tried < columns && (tried < wanted || best->gain < 0); tried++) {
        for (; drawn <= tried || drawn < MIN(wanted, tried + ahead); drawn++) {
            splitter->draws[drawn] = rng_below(&rng, (uint32_t)(columns - drawn));
            swap_columns(splitter->columns, drawn, drawn + splitter->draws[drawn]);
            if (ahead) {
                fetch_keys(splitter, node, splitter->columns[drawn]);
            }
        }
        const uint32_t column = splitter->columns[tried];
        if (index ? try_indexed(splitter, index, node, column, best)
                  : try_column(splitter, node, column, at_random ? &rng : nullptr, best)) {
            node->node.column = (uint16_t)column;
        }
        splitter->unchecked += count;
        if (splitter->unchecked >= CELLS_BETWEEN_CHECKS) {
            splitter->unchecked = 0;
            if (!job_check(splitter->job, error)) {
                return false;
            }
        }
    }
    while (drawn-- > 0) {
        swap_columns(splitter->columns, drawn, drawn + splitter->draws[drawn]);
    }
    return true;
}

/* Moves the rows at or below the split to the front, or the others if `flipped`, keeping their
 * order. Returns how many went there. */
static uint32_t partition_rows(Splitter *splitter, uint32_t *rows, size_t count, uint32_t key,
                               bool flipped)
{
    const uint32_t *keys = splitter->best_keys;
    uint32_t *restrict behind = splitter->keys;
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t row = rows[i];
        rows[front] = row;
        behind[i - front] = row;
        front += (keys[i] <= key) ^ flipped;
    }
    memcpy(rows + front, behind, (count - front) * sizeof *rows);
    return (uint32_t)front;
}

VECTORISED static void find_neighbours(GrownNode *node, const uint32_t *keys, uint32_t split)
{
    const size_t count = node->end - node->begin;
    /* Distances from the split wrap around for the keys on its other side. */
    uint32_t below = UINT32_MAX;
    uint32_t above = UINT32_MAX;
    for (size_t i = 0; i < count; i++) {
        below = MIN(below, split - keys[i]);
        above = MIN(above, keys[i] - split - 1);
    }
    node->node.ranks[0] = split - below;
    node->node.ranks[1] = split + 1 + above;
}

/* The first has `front` distinct rows, and `first_rows` with their repeats. */
static void start_children(const GrownNode *node, uint32_t front, uint32_t first_rows,
                           GrownNode *children)
{
    children[0] = (GrownNode){.begin = node->begin,
                              .end = node->begin + front,
                              .rows = first_rows,
                              .earlier = node->earlier,
                              .depth = node->depth + 1};
    children[1] = (GrownNode){.begin = node->begin + front,
                              .end = node->end,
                              .rows = node->rows - first_rows,
                              .earlier = node->earlier + first_rows,
                              .depth = node->depth + 1};
}

/* Completes a split that has its ranks or threshold. If it met no missing cell, they go to the
 * larger child. */
static void route_missing(const Splitter *splitter, GrownNode *node, const SplitPoint *split)
{
    const RankedColumn *column = &splitter->grown->training->columns[node->node.column];
    if (!column->has_missing) {
        return;
    }
    const uint32_t key = splitter->missing_key;
    uint32_t *ranks = node->node.ranks;
    node->node.missing_second =
        key == NO_KEY ? split->rows < node->rows - split->rows : key > split->key;
    for (size_t side = 0; column->keys && side < 2; side++) {
        ranks[side] = ranks[side] == key ? MISSING_RANK : ranks[side];
    }
}

static uint64_t levels_of(const RankedColumn *column, const uint32_t *rows, size_t count)
{
    uint64_t levels = 0;
    for (size_t i = 0; i < count; i++) {
        levels |= UINT64_C(1) << column->keys[rows[i]];
    }
    return levels;
}

static void make_split(Splitter *splitter, GrownNode *node, const SplitPoint *split,
                       GrownNode *children)
{
    const RankedColumn *column = &splitter->grown->training->columns[node->node.column];
    uint32_t *rows = splitter->grown->order + node->begin;
    const size_t count = node->end - node->begin;
    const bool flipped = column->is_levels && split->rows < node->rows - split->rows;
    const uint32_t front = partition_rows(splitter, rows, count, split->key, flipped);
    node->node.on_levels = column->is_levels;
    if (column->is_levels) {
        node->node.mask = mask_with_unseen(column->weights, levels_of(column, rows, front),
                                           levels_of(column, rows + front, count - front));
    } else if (column->keys) {
        find_neighbours(node, splitter->best_keys, split->key);
    } else {
        node->node.threshold = splitter->threshold;
    }
    route_missing(splitter, node, split);
    start_children(node, front, flipped ? node->rows - split->rows : split->rows, children);
}

static bool may_split(const Limits *limits, const GrownNode *node)
{
    return node->depth < limits->max_depth && node->rows >= limits->min_split &&
           node->rows / 2 >= limits->min_leaf;
}

bool splitter_split(Splitter *splitter, GrownNode *node, GrownNode *children, bool *made,
                    Error *error)
{
    const GrownTree *grown = splitter->grown;
    const RowSet set = {grown->order + node->begin, node->end - node->begin,
                        grown->training->responses, grown->repeats};
    const double spread = splitter->by_sums ? read_sums(splitter, node, set) : 0;
    const bool mixed = splitter->by_sums ? spread > 0 : read_classes(splitter, node, set);
    *made = false;
    if (!mixed || !may_split(splitter->limits, node)) {
        return true;
    }
    const double worth = splitter->by_sums ? tally_responses(splitter, node, set.count, spread) : 1;
    SplitPoint best = {.gain = -1};
    if (!search_columns(splitter, nullptr, node, &best, error)) {
        return false;
    }
    if (best.gain >= 0) {
        node->gain = best.gain * worth;
        make_split(splitter, node, &best, children);
        *made = true;
    }
    return true;
}

/* Reads the node as one row a class, and returns what a gain is worth; 0 if it has one class. */
static double read_indexed(Splitter *splitter, SplitIndex *index, GrownNode *node)
{
    uint32_t rows[CLASS_LIMIT];
    double responses[CLASS_LIMIT];
    Shortlist list = {splitter->keys, splitter->best_keys, splitter->levels, 0};
    split_index_classes(index, &splitter->scratch, &list);
    if (list.count < 2) {
        return 0;
    }
    for (uint32_t i = 0; i < list.count; i++) {
        rows[i] = i;
        responses[i] = list.classes[i];
    }
    const RowSet set = {rows, list.count, responses, list.repeats};
    if (splitter->by_sums) {
        return tally_responses(splitter, node, set.count, read_sums(splitter, node, set));
    }
    read_classes(splitter, node, set);
    return 1;
}

/* While the columns are searched, `class_places` has each class's label. */
static void place_classes(Splitter *splitter, bool searching)
{
    for (uint32_t label = 0; label < splitter->classes.label_count; label++) {
        splitter->class_places[splitter->present_classes[label]] = searching ? label : 0;
    }
}

bool splitter_peel(Splitter *splitter, SplitIndex *index, GrownNode *node, GrownNode *children,
                   bool *made, Error *error)
{
    const double worth = read_indexed(splitter, index, node);
    *made = false;
    if (worth == 0 || !may_split(splitter->limits, node)) {
        return true;
    }
    SplitPoint best = {.gain = -1};
    place_classes(splitter, true);
    const bool ok = search_columns(splitter, index, node, &best, error);
    place_classes(splitter, false);
    if (ok && best.gain >= 0 && split_peels(node, best.rows) &&
        !splitter->grown->training->columns[node->node.column].is_levels) {
        node->gain = best.gain * worth;
        const bool missing_last =
            splitter->missing_key != NO_KEY && splitter->missing_key != MISSING_RANK;
        const uint32_t front =
            split_index_peel(index, node, missing_last, best.rows, &splitter->scratch);
        route_missing(splitter, node, &best);
        start_children(node, front, best.rows, children);
        *made = true;
    }
    return ok;
}
