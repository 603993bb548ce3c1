/* The searches for a node's best split, against trying every split. */
#include "base/random.h"
#include "model/tree/level_order.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { MOST_ROWS = 6000, MOST_REPEATS = 4, MOST_CLASSES = 7, ROOM = MOST_ROWS + SPLIT_PADDING };

typedef struct {
    size_t count;
    uint32_t rows, min_rows;
    uint32_t keys[ROOM], repeats[ROOM], labels[ROOM];
    double responses[ROOM];
    Tally tallies[ROOM];

    uint64_t items[ROOM], spare[ROOM];
    uint32_t spare_keys[ROOM], spare_labels[ROOM];
    Tally spare_tallies[ROOM];
    uint64_t sorted[ROOM];
} Case;

/* Keys are few or many, and spread evenly or crowded; responses are noise, a step, a trend or
 * heavy-tailed. Keys beyond the count are left from earlier cases, as they are in a fit. */
static void draw_case(Rng *rng, Case *c)
{
    static const uint32_t sizes[] = {4, 20, 80, 400, MOST_ROWS - 2};
    static const uint32_t ranges[] = {2, 7, 100, 3000, 1 << 22};
    const uint32_t range = ranges[rng_below(rng, COUNT_OF(ranges))];
    const double crowding = rng_below(rng, 2) ? 1 : 6;
    const uint32_t shape = rng_below(rng, 4);
    const double step = rng_uniform(rng);
    const uint32_t most_repeats = rng_below(rng, 2) ? 1 : MOST_REPEATS;
    c->count = 2 + rng_below(rng, sizes[rng_below(rng, COUNT_OF(sizes))]);
    c->rows = 0;
    for (size_t i = 0; i < c->count; i++) {
        const double place = rng_uniform(rng);
        const double noise = rng_normal(rng);
        const double shapes[] = {noise, noise + (place > step), noise / 9 + place, exp(2 * noise)};
        c->keys[i] = 5 + (uint32_t)(pow(place, crowding) * range);
        c->responses[i] = round(shapes[shape] * 1000);
        c->repeats[i] = 1 + rng_below(rng, most_repeats);
        c->rows += c->repeats[i];
    }
    c->min_rows = 1 + (rng_below(rng, 2) ? 0 : rng_below(rng, c->rows / 2));
}

static int compare_items(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* A side's sum of responses, and its rows by class. */
typedef struct {
    double rows, sum, classes[MOST_CLASSES];
} Side;

typedef enum { SQUARED_ERROR, GINI, ENTROPY } Criterion;

/* Squared error leaves out the sum of squares, which no split changes. */
static double impurity(const Side *side, Criterion criterion)
{
    if (criterion == SQUARED_ERROR) {
        return -side->sum * side->sum / side->rows;
    }
    double total = 0;
    for (size_t k = 0; k < MOST_CLASSES; k++) {
        const double share = side->classes[k] / side->rows;
        if (share > 0) {
            total += side->classes[k] * (criterion == GINI ? 1 - share : -log2(share));
        }
    }
    return total;
}

static void add_row(Side *side, const Case *c, size_t row, double sign)
{
    side->rows += sign * c->repeats[row];
    side->sum += sign * c->repeats[row] * c->responses[row];
    side->classes[c->labels[row]] += sign * c->repeats[row];
}

/* The split must gain what it claims, and no other may gain more. */
static void check_split(Case *c, Criterion criterion, const SplitPoint *split)
{
    Side before = {0};
    Side after = {0};
    for (size_t i = 0; i < c->count; i++) {
        c->sorted[i] = (uint64_t)c->keys[i] << 32 | i;
        add_row(&after, c, i, 1);
    }
    qsort(c->sorted, c->count, sizeof *c->sorted, compare_items);
    const double whole = impurity(&after, criterion);
    const double tolerance = 1e-6 + 1e-9 * fabs(split->gain);
    bool found = false;
    for (size_t i = 0; i + 1 < c->count; i++) {
        const uint64_t key = c->sorted[i] >> 32;
        const uint64_t next = c->sorted[i + 1] >> 32;
        add_row(&before, c, (uint32_t)c->sorted[i], 1);
        add_row(&after, c, (uint32_t)c->sorted[i], -1);
        if (key == next || MIN(before.rows, after.rows) < c->min_rows) {
            continue;
        }
        const double gain = whole - impurity(&before, criterion) - impurity(&after, criterion);
        assert_true(gain <= split->gain + tolerance);
        if (key <= split->key && split->key < next) {
            assert_true(gain >= split->gain - tolerance);
            assert_int_equal(split->rows, (uint32_t)before.rows);
            found = true;
        }
    }
    assert_int_equal(found, split->gain >= 0);
}

static void squared_error_finds_the_best_split(void **state)
{
    Case *c = *state;
    const SplitScratch scratch = {c->items, c->spare, c->spare_keys, c->spare_labels,
                                  c->spare_tallies};
    Rng rng = {1};
    for (size_t trial = 0; trial < 1500; trial++) {
        draw_case(&rng, c);
        SumNode node = {c->tallies, c->count, 0, tally_count_bits(c->rows), c->min_rows};
        double mean = 0;
        for (size_t i = 0; i < c->count; i++) {
            mean += c->responses[i] * c->repeats[i] / c->rows;
        }
        for (size_t i = 0; i < c->count; i++) {
            c->responses[i] -= round(mean);
            c->tallies[i] = tally_of(c->responses[i], c->repeats[i], node.count_bits);
            node.total += c->tallies[i];
        }
        SplitPoint split = {.gain = -1};
        const bool found = split_sums(&node, c->keys, &scratch, &split);
        check_split(c, SQUARED_ERROR, &split);

        /* Another column's gain changes nothing if it is less, and stands if it is as great. */
        SplitPoint lesser = {.gain = nextafter(split.gain, -1)};
        assert_int_equal(split_sums(&node, c->keys, &scratch, &lesser), found);
        assert_int_equal(lesser.rows, split.rows);
        assert_false(split_sums(&node, c->keys, &scratch, &split));
    }
}

static void gini_and_entropy_find_the_best_split(void **state)
{
    Case *c = *state;
    const SplitScratch scratch = {c->items, c->spare, c->spare_keys, c->spare_labels,
                                  c->spare_tallies};
    /* Short, so that larger nodes pass its end, as a bag of whole groups can. */
    const size_t tabulated = MOST_ROWS / 2;
    Entropies *entropies = calloc(1, sizeof *entropies + tabulated * sizeof(int64_t));
    assert_non_null(entropies);
    entropies->count = tabulated;
    for (size_t n = 0; n < tabulated; n++) {
        entropies->terms[n] = entropy_term(n);
    }
    Rng rng = {2};
    for (size_t trial = 0; trial < 500; trial++) {
        draw_case(&rng, c);
        const uint32_t classes = 2 + rng_below(&rng, MOST_CLASSES - 1);
        uint32_t totals[MOST_CLASSES] = {0};
        uint32_t passed[MOST_CLASSES];
        for (size_t i = 0; i < c->count; i++) {
            c->labels[i] = (uint32_t)fmod(fabs(c->responses[i]) / 300, classes);
            totals[c->labels[i]] += c->repeats[i];
        }
        const ClassNode node = {c->labels, c->repeats,  c->count,
                                totals,    passed,      classes,
                                c->rows,   c->min_rows, trial % 2 ? entropies : NULL};
        SplitPoint split = {.gain = -1};
        split_classes(&node, c->keys, &scratch, &split);
        check_split(c, trial % 2 ? ENTROPY : GINI, &split);
    }
    free(entropies);
}

static void levels_sort_stably(void **state)
{
    (void)state;
    Rng rng = {3};
    for (uint32_t count = 0; count <= MASK_LEVELS; count++) {
        double scores[LEVEL_ROOM];
        uint32_t places[LEVEL_ROOM];
        for (size_t i = 0; i < LEVEL_ROOM; i++) {
            scores[i] = rng_below(&rng, 9) - 4.0;
        }
        place_levels(scores, count, places);
        for (size_t i = 0; i < count; i++) {
            assert_true(places[i] < count);
            for (size_t earlier = 0; earlier < i; earlier++) {
                assert_true(scores[earlier] <= scores[i] ? places[earlier] < places[i]
                                                         : places[earlier] > places[i]);
            }
        }
    }
}

/* Five classes, of which the first is the rarest, on the levels 3, 7 and 62. */
static void levels_are_ordered_by_the_commonest_classes(void **state)
{
    (void)state;
    uint32_t levels[] = {7, 3, 62, 62, 7, 3};
    const ClassNode node = {.labels = (uint32_t[]){0, 1, 2, 3, 4, 4},
                            .repeats = (uint32_t[]){1, 2, 3, 9, 3, 1},
                            .count = COUNT_OF(levels),
                            .totals = (uint32_t[]){1, 2, 3, 9, 4},
                            .label_count = 5};
    static const uint32_t renumbered[] = {1, 0, 2, 2, 1, 0};
    static const uint32_t places[][3] = {{0, 1, 2}, {1, 2, 0}, {0, 1, 2}, {2, 0, 1}};
    LevelOrders orders;
    order_levels_by_shares(&node, levels, &orders);
    assert_memory_equal(levels, renumbered, sizeof levels);
    assert_int_equal(orders.count, COUNT_OF(places));
    for (size_t order = 0; order < orders.count; order++) {
        assert_memory_equal(orders.places[order], places[order], sizeof places[order]);
    }
}

static int make_case(void **state)
{
    *state = calloc(1, sizeof(Case));
    return *state == NULL;
}

static int free_case(void **state)
{
    free(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(squared_error_finds_the_best_split),
        cmocka_unit_test(gini_and_entropy_find_the_best_split),
        cmocka_unit_test(levels_sort_stably),
        cmocka_unit_test(levels_are_ordered_by_the_commonest_classes),
    };
    return cmocka_run_group_tests(tests, make_case, free_case);
}
