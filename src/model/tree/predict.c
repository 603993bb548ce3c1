/* The predictor. Rows go through each tree a block at a time, and never one by one: a lone row
 * would wait on memory and mispredict a branch at every step. */
#include "base/tasks.h"
#include "model/loss.h"
#include "model/tree/deep_walk.h"
#include "model/tree/ensemble.h"
#include "num/vector.h"

#include <string.h>

enum {
    SMALL_TREE = 127, /* nodes: its leaves fit the bits of a word */
    TILE = 256,       /* rows that go through a small tree together */
    WALKERS = 2048,   /* and through a large one */
    WALK_STEPS = 4,   /* levels of a large tree between looks for rows that have arrived */
    DEEP = 256,       /* levels, past which rows go on in groups */
    LINE_NODES = 64 / sizeof(Node),
    LINE_CELLS = 64 / sizeof(double),
    FEW_COLUMNS = 48,
    LEAST_BLOCK = 2048,    /* rows */
    BLOCK_CELLS = 1 << 20, /* unless they are this wide */
    TASK_BLOCKS = 8,
    LEAST_TASK = 1 << 14, /* rows times trees */
};

typedef struct {
    const TreeEnsemble *ensemble;
    const Design *design;
    const Output *output;
    size_t sum_count; /* for each row */
    size_t block_rows, task_rows;
    Job *job;
} EnsembleJob;

typedef struct {
    size_t first, count, columns, stride;
    double *cells;    /* [column * stride + row] */
    double *sums;     /* [row][sum] */
    uint32_t *leaves; /* [row] */
} CellBlock;

/* A small tree's leaves have a bit each, from left to right. A row that goes to a split's second
 * child rules out the first child's leaves. */
typedef struct {
    const double *cells;
    Node node;
    uint64_t rules_out;
} SplitTest;

typedef struct {
    SplitTest tests[SMALL_TREE / 2];
    size_t count;
    uint32_t leaves[SMALL_TREE / 2 + 1];
} QuickScorer;

static void start_scorer(const Tree *tree, const CellBlock *block, QuickScorer *scorer)
{
    uint8_t sizes[SMALL_TREE]; /* [node]: its leaves */
    uint8_t places[SMALL_TREE] = {0};
    for (size_t i = tree->node_count; i-- > 0;) {
        const size_t child = tree->nodes[i].child;
        sizes[i] = child ? (uint8_t)(sizes[child] + sizes[child + 1]) : 1;
    }
    scorer->count = 0;
    for (uint32_t i = 0; i < tree->node_count; i++) {
        const Node *node = &tree->nodes[i];
        if (!node->child) {
            scorer->leaves[places[i]] = i;
            continue;
        }
        places[node->child] = places[i];
        places[node->child + 1] = (uint8_t)(places[i] + sizes[node->child]);
        scorer->tests[scorer->count++] =
            (SplitTest){block->cells + node->column * block->stride, *node,
                        ((UINT64_C(1) << sizes[node->child]) - 1) << places[i]};
    }
}

ALWAYS_INLINE void test_numbers(const SplitTest *test, const double *cells, size_t count,
                                uint64_t *ruled_out)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        ruled_out[i] |= cells[i] > test->node.threshold ? test->rules_out : 0;
    }
}

ALWAYS_INLINE void test_numbers_or_missing(const SplitTest *test, const double *cells, size_t count,
                                           uint64_t *ruled_out)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        ruled_out[i] |= cells[i] <= test->node.threshold ? 0 : test->rules_out;
    }
}

ALWAYS_INLINE void test_levels(const SplitTest *test, const double *cells, size_t count,
                               uint64_t *ruled_out)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const uint64_t bit = bits_of(cells[i] + ROUNDER) & MASK_LEVELS;
        ruled_out[i] |= test->rules_out & (0 - (test->node.mask >> bit & 1));
    }
}

/* Tests every split on every row, which for a small tree beats finding out which to
 * test. A row's leaf is the first that is not ruled out (QuickScorer: Lucchese et al., 2015). */
VECTORISED static void sweep(const Tree *tree, const CellBlock *block)
{
    QuickScorer scorer;
    start_scorer(tree, block, &scorer);
    for (size_t first = 0; first < block->count; first += TILE) {
        const size_t count = MIN(TILE, block->count - first);
        uint64_t ruled_out[TILE];
        memset(ruled_out, 0, count * sizeof *ruled_out);
        for (size_t q = 0; q < scorer.count; q++) {
            const SplitTest test = scorer.tests[q];
            const double *cells = test.cells + first;
            if (test.node.on_levels) {
                test_levels(&test, cells, count, ruled_out);
            } else if (test.node.missing_second) {
                test_numbers_or_missing(&test, cells, count, ruled_out);
            } else {
                test_numbers(&test, cells, count, ruled_out);
            }
        }
        for (size_t i = 0; i < count; i++) {
            block->leaves[first + i] = scorer.leaves[__builtin_ctzll(~ruled_out[i])];
        }
    }
}

/* Takes some rows down one level at a time, and every few levels drops those that have arrived. */
ALWAYS_INLINE void walk_rows(const Tree *tree, const CellBlock *block, size_t first, size_t count,
                             bool levels, bool missing)
{
    const Node *nodes = tree->nodes;
    const double *cells = block->cells;
    const size_t stride = block->stride;
    Walker walkers[WALKERS];
    for (size_t i = 0; i < count; i++) {
        walkers[i] = (Walker){(uint32_t)(first + i), 0};
    }
    for (size_t depth = 1; count > 0 && depth <= DEEP; depth++) {
        for (size_t i = 0; i < count; i++) {
            const uint32_t at = walkers[i].node;
            const Node *node = &nodes[at];
            const double cell = cells[node->column * stride + walkers[i].row];
            const uint32_t next = node->child + node_test(node, cell, levels, missing);
            walkers[i].node = MAX(next, at); /* a leaf keeps its rows */
        }
        if (depth % WALK_STEPS == 0 && depth > WALK_STEPS) {
            size_t left = 0;
            for (size_t i = 0; i < count; i++) {
                const Walker walker = walkers[i];
                block->leaves[walker.row] = walker.node;
                walkers[left] = walker;
                left += nodes[walker.node].child != 0;
            }
            count = left;
        }
    }
    deep_walk(tree, cells, stride, walkers, count, block->leaves);
}

/* A long block does not stay in the cache, and where columns are few a tree reads most of it. */
ALWAYS_INLINE void fetch_cells(const CellBlock *block, size_t first, size_t count)
{
    if (block->count <= WALKERS || block->columns > FEW_COLUMNS) {
        return;
    }
    for (size_t c = 0; c < block->columns; c++) {
        for (size_t i = 0; i < count; i += LINE_CELLS) {
            __builtin_prefetch(&block->cells[c * block->stride + first + i], 0, 2);
        }
    }
}

VECTORISED static void walk(const Tree *tree, const CellBlock *block)
{
    /* Fetching the top of the tree in order is far quicker than waiting for each node. */
    for (size_t i = 0; i < MIN(tree->node_count, 16 * block->count); i += LINE_NODES) {
        __builtin_prefetch(&tree->nodes[i], 0, 2);
    }
    for (size_t first = 0; first < block->count; first += WALKERS) {
        const size_t count = MIN(WALKERS, block->count - first);
        fetch_cells(block, first, count);
        if (tree->has_missing_second) {
            walk_rows(tree, block, first, count, true, true);
        } else if (tree->has_levels) {
            walk_rows(tree, block, first, count, true, false);
        } else {
            walk_rows(tree, block, first, count, false, false);
        }
    }
}

static void add_tree(const EnsembleJob *prediction, size_t index, const CellBlock *block)
{
    const Tree *tree = &prediction->ensemble->trees[index];
    if (tree->node_count <= SMALL_TREE) {
        sweep(tree, block);
    } else {
        walk(tree, block);
    }
    const size_t width = prediction->sum_count;
    if (!tree->classes) {
        double *restrict sums = block->sums + index % width;
        for (size_t row = 0; row < block->count; row++) {
            sums[row * width] += tree->nodes[block->leaves[row]].value;
        }
        return;
    }
    for (size_t row = 0; row < block->count; row++) {
        const Node *leaf = &tree->nodes[block->leaves[row]];
        const ClassRows *classes = tree->classes + leaf->first;
        double rows = 0;
        for (size_t i = 0; i < leaf->count; i++) {
            rows += classes[i].rows;
        }
        for (size_t i = 0; i < leaf->count; i++) {
            block->sums[row * width + classes[i].label] += classes[i].rows / rows;
        }
    }
}

/* Turns log odds into probabilities. A class that the training rows lacked gets none. */
static void write_odds(const TreeEnsemble *ensemble, const CellBlock *block, size_t width,
                       double *out)
{
    const size_t labels = ensemble->label_count;
    double *shares = block->sums + block->stride * ensemble->sum_count;
    if (labels > 2) {
        memcpy(shares, block->sums, block->count * labels * sizeof *shares);
    }
    for (size_t row = 0; labels <= 2 && row < block->count; row++) {
        shares[row * labels] = 0;
        shares[row * labels + labels - 1] = block->sums[row];
    }
    vector_softmax(shares, block->count, labels);
    vector_fill(0, out, block->count * width);
    for (size_t row = 0; row < block->count; row++) {
        for (size_t i = 0; i < labels; i++) {
            out[row * width + ensemble->labels[i]] = shares[row * labels + i];
        }
    }
}

static void write_variant(const EnsembleJob *prediction, size_t variant, const CellBlock *block)
{
    const TreeEnsemble *ensemble = prediction->ensemble;
    const size_t width = dataset_width(prediction->design->data);
    const Output *output = prediction->output;
    double *out = output->values + variant * output->stride + block->first * width;
    const double trees = ensemble->combine == COMBINE_MEAN ? (double)ensemble->ends[variant] : 1;
    if (ensemble->label_count > 0) {
        write_odds(ensemble, block, width, out);
    } else if (ensemble->log_link) {
        memcpy(out, block->sums, block->count * sizeof *out);
        loss_exponentiate(out, block->count);
        vector_scale(ensemble->unit, out, block->count);
    } else if (width == 2) {
        for (size_t row = 0; row < block->count; row++) {
            out[2 * row] = (trees - block->sums[row]) / trees;
            out[2 * row + 1] = block->sums[row] / trees;
        }
    } else {
        for (size_t i = 0; i < block->count * width; i++) {
            out[i] = block->sums[i] / trees * ensemble->unit;
        }
    }
}

static void start_sums(const EnsembleJob *prediction, const CellBlock *block)
{
    const double *starts = prediction->ensemble->starts;
    const size_t width = prediction->sum_count;
    if (!starts || width == 1) {
        vector_fill(starts ? starts[0] : 0, block->sums, block->count * width);
        return;
    }
    for (size_t row = 0; row < block->count; row++) {
        memcpy(block->sums + row * width, starts, width * sizeof *starts);
    }
}

static bool predict_block(const EnsembleJob *prediction, const CellBlock *block, Error *error)
{
    const TreeEnsemble *ensemble = prediction->ensemble;
    design_read_block(prediction->design, block->first, block->count, block->cells, block->stride);
    start_sums(prediction, block);
    for (size_t done = 0;;) {
        size_t next = SIZE_MAX;
        for (size_t v = 0; v < ensemble->variants; v++) {
            if (ensemble->ends[v] == done) {
                write_variant(prediction, v, block);
            }
            next = ensemble->ends[v] > done ? MIN(next, ensemble->ends[v]) : next;
        }
        if (next == SIZE_MAX) {
            return true;
        }
        if (ensemble->combine == COMBINE_NONE && done > 0) {
            start_sums(prediction, block);
        }
        for (; done < next; done++) {
            if (!job_check(prediction->job, error)) {
                return false;
            }
            add_tree(prediction, done, block);
        }
    }
}

static bool predict_task(void *context, size_t index, Error *error)
{
    const EnsembleJob *prediction = context;
    const size_t rows = prediction->block_rows;
    const size_t start = index * prediction->task_rows;
    const size_t end = MIN(start + prediction->task_rows, prediction->design->sample.size);
    /* A stride that is no power of two keeps the columns out of each other's cache sets. */
    const size_t stride = rows + 8;
    Arena arena = {0};
    CellBlock block = {
        .columns = prediction->design->columns,
        .stride = stride,
        .cells = ARENA_ZEROED(&arena, double, MAX(prediction->design->columns, 1) * stride),
        .sums = ARENA_ARRAY(&arena, double,
                            (prediction->sum_count + prediction->ensemble->label_count) * stride),
        .leaves = ARENA_ARRAY(&arena, uint32_t, rows),
    };
    bool ok = arena_ok(&arena, error);
    for (block.first = start; ok && block.first < end; block.first += rows) {
        block.count = MIN(rows, end - block.first);
        ok = predict_block(prediction, &block, error);
    }
    arena_free(&arena);
    return ok;
}

/* A block should stay in the cache as the trees pass by, yet have enough rows to repay fetching
 * each tree. No prediction depends on these sizes. */
static void plan_blocks(EnsembleJob *prediction)
{
    const TreeEnsemble *ensemble = prediction->ensemble;
    const Design *design = prediction->design;
    size_t wanted = LEAST_BLOCK;
    for (size_t t = 0; ensemble->tree_count > 1 && t < ensemble->tree_count; t++) {
        wanted = MAX(wanted, ensemble->trees[t].node_count);
    }
    wanted = MIN(wanted, BLOCK_CELLS / (design->columns + dataset_width(design->data)));
    const size_t rows = MAX(design->sample.size, 1);
    const size_t threads =
        MIN(runner_threads(prediction->job->runner), rows * ensemble->tree_count / LEAST_TASK + 1);
    const size_t blocks_each = divide_up(rows, wanted * threads);
    prediction->block_rows = divide_up(rows, blocks_each * threads * 16) * 16;
    prediction->task_rows = prediction->block_rows * MIN(divide_up(blocks_each, 4), TASK_BLOCKS);
}

bool tree_ensemble_predict(const void *state, const Design *design, const Output *output, Job *job,
                           Error *error)
{
    const TreeEnsemble *ensemble = state;
    const size_t width = dataset_width(design->data);
    EnsembleJob prediction = {ensemble, design, output, width == 2 ? 1 : width, .job = job};
    if (ensemble->combine == COMBINE_SUM) {
        prediction.sum_count = ensemble->sum_count;
    }
    plan_blocks(&prediction);
    const size_t tasks = divide_up(design->sample.size, prediction.task_rows);
    return tasks_run(job, tasks, predict_task, &prediction, error);
}
