#include "model/tree/grow.h"

#include "base/tasks.h"
#include "model/tree/splitter.h"

#include <float.h>

/* Large nodes are split in rounds, a task each, and every smaller subtree is one task. */
enum { LEAST_SHARED_CELLS = 1 << 15, SUBTREES_PER_THREAD = 4 };

enum { INDEX_EVERY = 64, LEAST_INDEXED_ROWS = 1024, MOST_INDEXED_ROWS = 1 << 28 };

typedef struct {
    GrownTree *grown;
    const Limits *limits;
    uint64_t seed;
    Job *job;
    size_t subtree_rows;
    atomic_uint node_count;
    uint32_t *round, *next_round; /* nodes */
    atomic_size_t next_count;
} Growth;

static uint32_t size_of(const GrownNode *node)
{
    return node->end - node->begin;
}

/* Returns the index of the first. */
static uint32_t add_children(Growth *growth, GrownNode *node, const GrownNode children[static 2])
{
    const uint32_t child = atomic_fetch_add(&growth->node_count, 2);
    node->node.child = child;
    memcpy(&growth->grown->nodes[child], children, 2 * sizeof *children);
    return child;
}

/* An index costs some ten searches of every column, so it is tried only every so many levels. Its
 * sums are exact only below a number of rows. */
static bool deserves_index(const Growth *growth, const GrownNode *parent, const GrownNode *node)
{
    const Training *training = growth->grown->training;
    return node->depth % INDEX_EVERY == 0 && size_of(node) >= LEAST_INDEXED_ROWS &&
           split_peels(parent, node->rows) && node->rows < MOST_INDEXED_ROWS &&
           training->class_count > 0 && !training->at_random && !growth->limits->unindexed &&
           4 * growth->limits->max_features >= training->column_count;
}

static bool grow_from(Growth *growth, Splitter *splitter, uint32_t root, bool whole_subtree,
                      Error *error);

/* Follows *at down for as long as splits only peel rows off, and grows what they peel. The index
 * is given up when half its rows are gone, as its bounds slacken. */
static bool peel(Growth *growth, Splitter *splitter, uint32_t *at, Error *error)
{
    GrownNode *nodes = growth->grown->nodes;
    const uint32_t least_size = size_of(&nodes[*at]) / 2;
    Arena arena = {};
    SplitIndex *index =
        split_index_new(growth->grown, &nodes[*at], &splitter->scratch, growth->job, &arena, error);
    bool ok = index != nullptr;
    for (bool made = true; ok && made && size_of(&nodes[*at]) > least_size;) {
        GrownNode children[2];
        ok = splitter_peel(splitter, index, &nodes[*at], children, &made, error);
        if (ok && made) {
            const uint32_t child = add_children(growth, &nodes[*at], children);
            const bool first_peeled = children[0].rows <= children[1].rows;
            *at = child + first_peeled;
            ok = grow_from(growth, splitter, child + !first_peeled, true, error);
        }
    }
    if (ok) {
        split_index_finish(index, &nodes[*at]);
    }
    arena_free(&arena);
    return ok;
}

/* Taking the smaller child first keeps the stack to the logarithm of the rows. */
static bool grow_from(Growth *growth, Splitter *splitter, uint32_t root, bool whole_subtree,
                      Error *error)
{
    GrownNode *nodes = growth->grown->nodes;
    uint32_t stack[64] = {root};
    for (size_t height = 1; height > 0;) {
        GrownNode *node = &nodes[stack[--height]];
        GrownNode children[2];
        bool made = false;
        if (!splitter_split(splitter, node, children, &made, error)) {
            return false;
        }
        if (!made) {
            continue;
        }
        const uint32_t child = add_children(growth, node, children);
        uint32_t *pending = &stack[height];
        if (whole_subtree) {
            height += 2;
        } else {
            pending = &growth->next_round[atomic_fetch_add(&growth->next_count, 2)];
        }
        const bool second_larger = size_of(&children[1]) > size_of(&children[0]);
        pending[0] = child + second_larger;
        pending[1] = child + !second_larger;
        if (deserves_index(growth, node, &children[second_larger]) &&
            !peel(growth, splitter, &pending[0], error)) {
            return false;
        }
    }
    return true;
}

static bool grow_task(void *context, size_t index, Error *error)
{
    Growth *growth = context;
    const uint32_t root = growth->round[index];
    Splitter splitter = {
        .grown = growth->grown, .limits = growth->limits, .seed = growth->seed, .job = growth->job};
    const uint32_t size = size_of(&growth->grown->nodes[root]);
    const bool whole_subtree = size <= growth->subtree_rows;
    Arena arena = {0};
    const bool ok = job_check(growth->job, error) &&
                    splitter_start(&splitter, size, &arena, error) &&
                    grow_from(growth, &splitter, root, whole_subtree, error);
    if (ok && whole_subtree) {
        job_advance(growth->job, (double)size / size_of(growth->grown->nodes));
    }
    arena_free(&arena);
    return ok;
}

/* Each lookup misses the cache. Here they overlap, as they could not while growing. */
static void place_thresholds(GrownTree *grown)
{
    for (size_t i = 0; i < grown->node_count; i++) {
        GrownNode *node = &grown->nodes[i];
        if (node->node.child && !node->node.on_levels) {
            const double *values = grown->training->columns[node->node.column].values;
            const double low = values[node->node.ranks[0]];
            node->node.threshold = threshold_between(low, values[node->node.ranks[1]]);
            node->margin =
                (float)(isinf(node->node.threshold) ? 0 : MIN(node->node.threshold - low, FLT_MAX));
        }
    }
}

static GrownNode gather_root(GrownTree *grown)
{
    GrownNode root = {0};
    for (uint32_t row = 0; row < grown->training->rows; row++) {
        grown->order[root.end] = row;
        root.end += grown->repeats[row] > 0;
        root.rows += grown->repeats[row];
    }
    return root;
}

bool tree_grow(GrownTree *grown, const Training *training, const uint32_t *repeats,
               const Limits *limits, uint64_t seed, Job *job, Arena *arena, Error *error)
{
    *grown = (GrownTree){.training = training,
                         .repeats = repeats,
                         .order = ARENA_ARRAY(arena, uint32_t, training->rows)};
    if (!arena_ok(arena, error)) {
        return false;
    }
    const GrownNode root = gather_root(grown);
    if (root.end == 0) {
        return FAIL(error, "no rows are left to grow a tree on; use more rows");
    }
    const size_t threads = runner_threads(job->runner);
    const size_t shares = threads > 1 ? threads * SUBTREES_PER_THREAD : 1;
    const size_t widest_round = 2 * shares; /* no more nodes than `shares` are large */
    Growth growth = {
        .grown = grown,
        .limits = limits,
        .seed = seed,
        .job = job,
        .subtree_rows = MAX(root.end / shares, LEAST_SHARED_CELLS / MAX(limits->max_features, 1)),
        .node_count = 1,
        .round = ARENA_ZEROED(arena, uint32_t, widest_round),
        .next_round = ARENA_ARRAY(arena, uint32_t, widest_round),
    };
    const size_t most_leaves = MIN(root.end, MAX(root.rows / limits->min_leaf, 1));
    grown->nodes = ARENA_ARRAY(arena, GrownNode, 2 * most_leaves);
    if (!arena_ok(arena, error)) {
        return false;
    }
    grown->nodes[0] = root;
    for (size_t count = 1; count > 0; count = atomic_exchange(&growth.next_count, 0)) {
        if (!tasks_run(job, count, grow_task, &growth, error)) {
            return false;
        }
        uint32_t *done = growth.round;
        growth.round = growth.next_round;
        growth.next_round = done;
    }
    grown->node_count = growth.node_count;
    if (!training->at_random) {
        place_thresholds(grown);
    }
    return true;
}
