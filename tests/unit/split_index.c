/* Trees whose splits peel off a few rows at a time: the index must find what a full search does. */
#include "support/fixture.h"

#include "base/random.h"
#include "model/tree/grow.h"

#include <stdlib.h>

enum { ROWS = 2400, COLUMNS = 5, LEVELS = 3 };

typedef struct {
    uint32_t classes;
    uint32_t run;  /* of rows with one class */
    uint32_t ties; /* rows with one key */
    uint32_t min_leaf;
    uint32_t columns;
    bool entropy, repeated, flawed, missing;
} Pattern;

/* The rows are shuffled. After the column that the classes follow come its mirror, a coarse copy,
 * a category and a constant. */
static Training make_training(Pattern pattern, uint32_t *repeats, Arena *arena)
{
    Training training = {.rows = ROWS,
                         .column_count = pattern.columns,
                         .class_count = pattern.classes,
                         .columns = ARENA_ARRAY(arena, RankedColumn, COLUMNS),
                         .responses = ARENA_ARRAY(arena, double, ROWS),
                         .unit = 1};
    double *values = ARENA_ARRAY(arena, double, ROWS);
    for (size_t c = 0; c < COLUMNS; c++) {
        training.columns[c] = (RankedColumn){
            ARENA_ARRAY(arena, uint32_t, ROWS), {values}, ROWS, c == 3, pattern.missing && c < 3};
    }
    Rng rng = {pattern.classes};
    for (uint32_t row = 0; row < ROWS; row++) {
        const uint32_t place = row * 7 % ROWS;
        const uint32_t key = place / pattern.ties;
        const uint32_t keys[COLUMNS] = {key, ROWS - 1 - key, place / 120, place / 60 % LEVELS, 0};
        for (size_t c = 0; c < COLUMNS; c++) {
            const bool lacks =
                pattern.missing && c < 3 && (place + 400 * c) % 800 < 2 * pattern.classes;
            training.columns[c].keys[row] = lacks ? MISSING_RANK : keys[c];
        }
        const bool flaw = pattern.flawed && rng_below(&rng, 400) == 0;
        training.responses[row] = (place / pattern.run + flaw) % pattern.classes;
        repeats[row] = pattern.repeated ? 1 + (place / pattern.classes + 1) % 2 : 1;
        values[row] = pattern.missing && row == MISSING_RANK ? NAN : (double)row;
    }
    if (pattern.entropy) {
        training.entropies = arena_zeroed(arena, 1, sizeof(Entropies));
    }
    return training;
}

static void check_same(const GrownTree *found, const GrownTree *expected)
{
    assert_int_equal(found->node_count, expected->node_count);
    assert_memory_equal(found->order, expected->order, ROWS * sizeof *found->order);
    uint32_t *partners = mem_small(found->node_count, sizeof *partners);
    for (size_t i = 0; i < found->node_count; i++) {
        const GrownNode *a = &found->nodes[i];
        const GrownNode *b = &expected->nodes[partners[i]];
        assert_true(a->begin == b->begin && a->end == b->end && a->rows == b->rows);
        assert_true(a->value == b->value && a->gain == b->gain && a->margin == b->margin);
        assert_true(a->node.mask == b->node.mask && a->node.column == b->node.column);
        assert_int_equal(a->node.missing_second, b->node.missing_second);
        assert_int_equal(a->node.child == 0, b->node.child == 0);
        for (uint32_t side = 0; a->node.child && side < 2; side++) {
            partners[a->node.child + side] = b->node.child + side;
        }
    }
    free(partners);
}

static bool has_large_deep_node(const GrownTree *grown)
{
    bool found = false;
    for (const GrownNode *node = grown->nodes; node < grown->nodes + grown->node_count; node++) {
        found |= node->depth > 70 && node->end - node->begin > 1100;
    }
    return found;
}

static void the_index_changes_no_node(void **)
{
    static const Pattern patterns[] = {
        {2, 1, 1, 1, 1},
        {2, 1, 1, 1, 5},
        {2, 3, 1, 1, 2},
        {2, 3, 3, 2, 5},
        {2, 3, 2, 1, 3},
        {2, 1, 1, 3, 5},
        {2, 1, 1, 1, 5, .repeated = true},
        {2, 1, 1, 1, 2, .flawed = true},
        {2, 1, 1, 1, 5, .entropy = true},
        {3, 1, 1, 1, 5},
        {3, 2, 1, 1, 5, .entropy = true, .repeated = true},
        {5, 1, 1, 2, 5, .flawed = true},
        {5, 2, 3, 1, 4},
        {2, 1, 1, 1, 1, .missing = true},
        {2, 1, 1, 1, 5, .missing = true},
        {3, 1, 1, 2, 3, .missing = true},
        {20, 1, 1, 1, 5},
        {20, 1, 1, 1, 2, .entropy = true},
    };
    for (size_t p = 0; p < COUNT_OF(patterns); p++) {
        Arena arena = {};
        Error error;
        uint32_t repeats[ROWS];
        const Training training = make_training(patterns[p], repeats, &arena);
        GrownTree trees[2];
        for (size_t i = 0; i < 2; i++) {
            const Limits limits = {SIZE_MAX, 2, patterns[p].min_leaf, patterns[p].columns, i == 1};
            assert_true(
                tree_grow(&trees[i], &training, repeats, &limits, p, &(Job){}, &arena, &error));
        }
        if (!has_large_deep_node(&trees[1])) {
            fail_msg("pattern %zu would never be indexed", p);
        }
        check_same(&trees[0], &trees[1]);
        arena_free(&arena);
    }
}

/* Each row has a leaf of its own, and a new row takes the class of the nearest. */
static void a_deep_tree_predicts_every_row(void **state)
{
    Session *session = *state;
    Text old = {};
    Text new = {};
    text_add(&old, "x,twice,y\n");
    text_add(&new, "x,twice,y\n");
    for (size_t row = 0; row < 6000; row++) {
        const size_t x = row * 7 % 6000;
        text_add(&old, "%zu.5,%zu.5,%c\n", x, 2 * x + 1, "abc"[x % 3]);
        text_add(&new, "%zu.25,%zu,%c\n", x, 2 * x + 1, "abc"[x % 3]);
    }
    session_run(session, "load '%s'; model tree; fit", session_file(session, "old.csv", old.chars));
    assert_int_equal(session_number(session, "leaves"), 6000);
    assert_true(session_number(session, "metrics/accuracy/train") == 1);
    session_run(session, "predict '%s'", session_file(session, "new.csv", new.chars));
    assert_true(session_number(session, "metrics/accuracy/test") == 1);
    text_free(&old);
    text_free(&new);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_index_changes_no_node),
        SESSION_TEST(a_deep_tree_predicts_every_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
