#include "model/tree/leafwise.h"

#include "base/random.h"
#include "base/tasks.h"
#include "num/sort.h"

enum {
    PARTITION_ROWS =
        1 << 16, /* at most; enough to repay clearing and adding up a partition's histogram */
    SHARED_WORK = 8192, /* rows times panels that are worth sharing with other threads */
    PANELS_TOGETHER = 6,
    SHORT_TABLE = 2048, /* rows */
    WIDE_TABLE = 500,   /* columns */
};

typedef struct BoostNode {
    BinSums sums;
    BinSplit split;
    uint32_t histogram; /* which passes to its larger child */
    uint32_t child, depth;
    NodeDraws draws;
    double value;
} BoostNode;

/* The work on two new leaves, or on the root alone. The histogram of `small` is filled from its
 * rows, and that of `large`, which starts as the parent's, by subtraction. */
typedef struct {
    LeafwiseGrower *grower;
    const BoostNode *parent;       /* NULL for the root */
    BoostNode *small, *large;      /* NULL where they need no histogram */
    size_t tasks;                  /* that share the panels */
    const RowPartition *partition; /* the one being counted, or NULL */
} LeafSearch;

static bool start_partitions(LeafwiseGrower *grower, Arena *arena, Error *error)
{
    const size_t rows = grower->loss->rows;
    const size_t count = grower->partition_count;
    for (size_t b = 0; b < count; b++) {
        RowPartition *partition = &grower->partitions[b];
        partition->first = b * rows / count;
        partition->count = (b + 1) * rows / count - partition->first;
        if (!partition_start(partition, &grower->gradients, 2 * grower->limits->max_leaves, arena,
                             error)) {
            return false;
        }
    }
    return true;
}

/* On a short, wide table, counting a leaf's rows is quicker than fetching its parent's histogram,
 * and the histograms would be many times the size of the table. */
static bool start_histograms(LeafwiseGrower *grower, Arena *arena, Error *error)
{
    const Bins *bins = grower->gradients.bins;
    if (bins->rows <= SHORT_TABLE && bins->column_count >= WIDE_TABLE) {
        return true;
    }
    const size_t size = grower->limits->max_leaves * histogram_size(&grower->gradients);
    if (!mem_admit((double)size * sizeof(uint64_t), "max_leaf_nodes histograms", error)) {
        return false;
    }
    grower->histograms = ARENA_ARRAY(arena, uint64_t, size);
    return true;
}

bool leafwise_start(LeafwiseGrower *grower, const Bins *bins, Arena *arena, Error *error)
{
    const size_t words = boost_loss_has_hessians(grower->loss) ? 2 : 1;
    const size_t leaves = grower->limits->max_leaves;
    grower->gradients = (Gradients){
        .bins = bins,
        .words = words,
        .row_words = ARENA_ARRAY(arena, uint64_t, words * bins->rows),
        .l2 = grower->limits->l2,
        .min_leaf = grower->limits->min_leaf,
        .at_random = grower->limits->at_random,

    };
    if (grower->limits->max_features < bins->column_count) {
        grower->tried = ARENA_ARRAY(arena, bool, 2 * bins->column_count);
    }
    if (grower->loss->regression.quantile > 0) {
        grower->leaf_rows = ARENA_ARRAY(arena, double, 2 * bins->rows);
    }
    grower->partition_count = divide_up(bins->rows, PARTITION_ROWS);
    grower->partitions = ARENA_ZEROED(arena, RowPartition, grower->partition_count);
    grower->nodes = ARENA_ARRAY(arena, BoostNode, 2 * leaves);
    grower->panel_splits = ARENA_ARRAY(arena, BinSplit, 2 * bins->panel_count);
    grower->sources = ARENA_ARRAY(arena, uint32_t, 2 * leaves);
    return start_histograms(grower, arena, error) && arena_ok(arena, error) &&
           start_partitions(grower, arena, error);
}

static bool derive_partition(void *context, size_t index, Error *error)
{
    const LeafwiseGrower *grower = context;
    RowPartition *partition = &grower->partitions[index];
    boost_loss_derivatives(grower->loss, grower->sum, partition->first, partition->count,
                           partition->residuals, partition->hessians);
    partition_begin_tree(partition, grower->rows->repeats);
    return job_check(grower->job, error);
}

static bool quantise_partition(void *context, size_t index, Error *error)
{
    const LeafwiseGrower *grower = context;
    partition_quantise(&grower->partitions[index], grower->rows->repeats, &grower->gradients);
    return job_check(grower->job, error);
}

/* The fixed point is chosen afresh for each tree, from the sum of the gradients' sizes, so that it
 * sharpens as they shrink and one outlier costs the others few bits. */
static bool start_root(LeafwiseGrower *grower, Error *error)
{
    if (!tasks_run(grower->job, grower->partition_count, derive_partition, grower, error)) {
        return false;
    }
    double size = 0;
    double hessian = 0;
    for (size_t b = 0; b < grower->partition_count; b++) {
        size += grower->partitions[b].residual_size;
        hessian += grower->partitions[b].hessian_size;
    }
    Gradients *gradients = &grower->gradients;
    gradients->count_bits = tally_count_bits(grower->rows->total);
    gradients->gradient_unit = 1 / scale_to_bits(size, 62 - gradients->count_bits);
    gradients->hessian_unit = 1 / scale_to_bits(fmax((double)grower->rows->total, hessian), 50);
    if (!tasks_run(grower->job, grower->partition_count, quantise_partition, grower, error)) {
        return false;
    }
    BoostNode *root = &grower->nodes[0];
    *root = (BoostNode){0};
    for (size_t b = 0; b < grower->partition_count; b++) {
        root->sums.words[0] += grower->partitions[b].sums.words[0];
        root->sums.words[1] += grower->partitions[b].sums.words[1];
    }
    grower->node_count = 1;
    return true;
}

static uint64_t *histogram_of(const LeafwiseGrower *grower, const BoostNode *node)
{
    return grower->histograms + node->histogram * histogram_size(&grower->gradients);
}

static size_t rows_in(const LeafwiseGrower *grower, const BoostNode *node)
{
    return tally_count(node->sums.words[0], grower->gradients.count_bits);
}

static bool may_split(const LeafwiseGrower *grower, const BoostNode *node)
{
    return node->depth < grower->limits->max_depth &&
           rows_in(grower, node) / 2 >= grower->limits->min_leaf;
}

static void add_partition(const LeafSearch *search, const RowPartition *partition, Panels panels)
{
    const LeafwiseGrower *grower = search->grower;
    const RowRange rows = partition->nodes[search->small - grower->nodes].in_bag;
    histogram_count(
        &grower->gradients, panels, partition->order + rows.begin, rows.end - rows.begin,
        partition->histogram ? partition->histogram : histogram_of(grower, search->small));
}

/* A lone partition is counted here, so that its histogram is scanned while it is in the cache. */
static void make_histograms(const LeafSearch *search, Panels panels)
{
    const LeafwiseGrower *grower = search->grower;
    const Gradients *gradients = &grower->gradients;
    uint64_t *histogram = histogram_of(grower, search->small);
    if (grower->partition_count == 1) {
        add_partition(search, &grower->partitions[0], panels);
    }
    for (size_t b = 1; b < grower->partition_count; b++) {
        histogram_merge(gradients, panels, grower->partitions[b].histogram, histogram);
    }
    histogram_finish(gradients, panels, histogram,
                     search->large ? histogram_of(grower, search->large) : NULL);
}

static BinSplit find_split(const LeafwiseGrower *grower, const BoostNode *node, size_t panel)
{
    if (!node || !may_split(grower, node)) {
        return (BinSplit){0};
    }
    if (grower->histograms) {
        return histogram_split(&grower->gradients, panel, histogram_of(grower, node), node->sums,
                               node->draws);
    }
    const RowPartition *partition = &grower->partitions[0];
    const RowRange rows = partition->nodes[node - grower->nodes].in_bag;
    return histogram_split_rows(&grower->gradients, panel, partition->order + rows.begin,
                                rows.end - rows.begin, node->sums, node->draws);
}

static void find_splits(const LeafSearch *search, Panels panels)
{
    const LeafwiseGrower *grower = search->grower;
    if (grower->histograms) {
        make_histograms(search, panels);
    }
    for (size_t panel = panels.first; panel < panels.end; panel++) {
        grower->panel_splits[2 * panel] = find_split(grower, search->small, panel);
        grower->panel_splits[2 * panel + 1] = find_split(grower, search->large, panel);
    }
}

/* Counts the search's partition if it has one, and otherwise finds the splits. */
static bool visit_panels(void *context, size_t task, Error *error)
{
    const LeafSearch *search = context;
    const size_t panels = search->grower->gradients.bins->panel_count;
    const size_t end = (task + 1) * panels / search->tasks;
    for (size_t first = task * panels / search->tasks; first < end; first += PANELS_TOGETHER) {
        const Panels some = {first, MIN(first + PANELS_TOGETHER, end)};
        if (!job_check(search->grower->job, error)) {
            return false;
        }
        if (search->partition) {
            add_partition(search, search->partition, some);
        } else {
            find_splits(search, some);
        }
    }
    return true;
}

/* `rows` is the work in each panel. */
static bool share_panels(LeafSearch search, size_t rows, size_t most_tasks, Error *error)
{
    const size_t panels = search.grower->gradients.bins->panel_count;
    search.tasks = (rows + BIN_LIMIT) * panels >= SHARED_WORK ? MIN(panels, most_tasks) : 1;
    return tasks_run(search.grower->job, search.tasks, visit_panels, &search, error);
}

static bool visit_partition(void *context, size_t index, Error *error)
{
    LeafSearch search = *(const LeafSearch *)context;
    const LeafwiseGrower *grower = search.grower;
    RowPartition *partition = &grower->partitions[index];
    if (search.parent) {
        partition_split(partition, grower->gradients.bins, &search.parent->split,
                        (size_t)(search.parent - grower->nodes), search.parent->child);
    }
    if (!search.small || grower->partition_count == 1) {
        return job_check(grower->job, error);
    }
    search.partition = partition;
    /* Few partitions would leave threads idle, so their panels are shared too. */
    const size_t shares =
        divide_up(2 * runner_threads(grower->job->runner), grower->partition_count);
    return share_panels(search, rows_in(grower, search.small) / grower->partition_count, shares,
                        error);
}

/* Knuth's selection sampling picks max_features columns. */
static NodeDraws draw_for(const LeafwiseGrower *grower, const BoostNode *node, size_t side)
{
    const size_t columns = grower->gradients.bins->column_count;
    Rng rng = {seed_derive(grower->seed, (uint64_t)(node - grower->nodes))};
    bool *tried = grower->tried ? grower->tried + side * columns : nullptr;
    for (size_t c = 0, wanted = grower->limits->max_features; tried && c < columns; c++) {
        tried[c] = rng_below(&rng, (uint32_t)(columns - c)) < wanted;
        wanted -= tried[c];
    }
    return (NodeDraws){tried, rng_next(&rng)};
}

/* Divides the parent's rows, and finds the best splits of the new leaves. */
static bool search_leaves(LeafSearch *search, Error *error)
{
    LeafwiseGrower *grower = search->grower;
    BoostNode *pair[] = {search->small, search->large};
    if (pair[0]) {
        pair[0]->histogram = grower->histograms_used++;
    }
    if (!tasks_run(grower->job, grower->partition_count, visit_partition, search, error)) {
        return false;
    }
    if (!pair[0]) {
        return true;
    }
    for (size_t side = 0; side < 2 && pair[side]; side++) {
        pair[side]->draws = draw_for(grower, pair[side], side);
    }
    const size_t partitions = grower->partition_count;
    const size_t work = partitions == 1 ? rows_in(grower, pair[0]) : partitions * BIN_LIMIT / 2;
    if (!share_panels(*search, work, runner_threads(grower->job->runner), error)) {
        return false;
    }
    for (size_t side = 0; side < 2 && pair[side]; side++) {
        for (size_t panel = 0; panel < grower->gradients.bins->panel_count; panel++) {
            const BinSplit *split = &grower->panel_splits[2 * panel + side];
            if (split->gain > pair[side]->split.gain) {
                pair[side]->split = *split;
            }
        }
    }
    return true;
}

static bool split_leaf(LeafwiseGrower *grower, BoostNode *leaf, Error *error)
{
    const BinSums first = leaf->split.first;
    BoostNode *children = &grower->nodes[grower->node_count];
    leaf->child = (uint32_t)grower->node_count;
    grower->node_count += 2;
    children[0] = (BoostNode){.sums = first, .depth = leaf->depth + 1};
    children[1] = (BoostNode){.sums = sums_less(leaf->sums, first), .depth = leaf->depth + 1};
    LeafSearch search = {.grower = grower, .parent = leaf};
    if (grower->node_count + 1 < 2 * grower->limits->max_leaves &&
        (may_split(grower, &children[0]) || may_split(grower, &children[1]))) {
        const bool first_larger = rows_in(grower, &children[0]) > rows_in(grower, &children[1]);
        search.small = &children[first_larger];
        search.large = &children[!first_larger];
        search.large->histogram = leaf->histogram;
    }
    return search_leaves(&search, error);
}

static BoostNode *best_leaf(const LeafwiseGrower *grower)
{
    BoostNode *best = NULL;
    double gain = 0;
    for (size_t i = 0; i < grower->node_count; i++) {
        BoostNode *node = &grower->nodes[i];
        if (!node->child && node->split.gain > gain) {
            best = node;
            gain = node->split.gain;
        }
    }
    return best;
}

static double newton_step(const LeafwiseGrower *grower, const BoostNode *node)
{
    const BoostLimits *limits = grower->limits;
    const Gradients *gradients = &grower->gradients;
    const double hessian = sums_hessian(gradients, node->sums) + limits->l2;
    const double residual =
        tally_sum(node->sums.words[0], gradients->count_bits) * gradients->gradient_unit;
    const double step = hessian > 0 ? residual / hessian : 0;
    return MIN(MAX(step, -limits->max_step), limits->max_step) * limits->learning_rate;
}

/* The pinball loss has no curvature for a Newton step, but its best step is known (Friedman, 2001).
 */
static double quantile_step(const LeafwiseGrower *grower, const BoostNode *node)
{
    const BoostLoss *loss = grower->loss;
    double *residuals = grower->leaf_rows;
    double *weights = residuals + loss->rows;
    size_t count = 0;
    for (size_t b = 0; b < grower->partition_count; b++) {
        const RowPartition *partition = &grower->partitions[b];
        const RowRange range = partition->nodes[node - grower->nodes].in_bag;
        for (size_t i = range.begin; i < range.end; i++) {
            const size_t row = partition->order[i];
            residuals[count] = loss->responses[row] - loss->scores[row];
            weights[count++] = loss->learning[row];
        }
    }
    return count > 0
               ? grower->limits->learning_rate *
                     select_weighted_quantile(residuals, weights, count, loss->regression.quantile)
               : 0;
}

/* A parent's counts only towards path_smooth. */
static double step_of(const LeafwiseGrower *grower, const BoostNode *node)
{
    if (!grower->leaf_rows) {
        return newton_step(grower, node);
    }
    return node->child && grower->limits->path_smooth == 0 ? 0 : quantile_step(grower, node);
}

/* Parents come before their children. */
static void set_values(const LeafwiseGrower *grower)
{
    BoostNode *nodes = grower->nodes;
    nodes[0].value = step_of(grower, nodes);
    for (size_t i = 0; i < grower->node_count; i++) {
        for (size_t side = 0; nodes[i].child && side < 2; side++) {
            BoostNode *child = &nodes[nodes[i].child + side];
            const double rows = (double)rows_in(grower, child);
            const double own = rows / (rows + grower->limits->path_smooth);
            child->value = own * step_of(grower, child) + (1 - own) * nodes[i].value;
        }
    }
}

static bool score_partition(void *context, size_t index, Error *error)
{
    const LeafwiseGrower *grower = context;
    double *scores = grower->loss->scores + grower->sum * grower->loss->rows;
    for (size_t i = 0; i < grower->node_count; i++) {
        const BoostNode *node = &grower->nodes[i];
        if (!node->child) {
            partition_add_value(&grower->partitions[index], i, node->value, scores);
        }
    }
    return job_check(grower->job, error);
}

static void make_tree(const LeafwiseGrower *grower, Tree *tree, double *importances)
{
    const double unit = grower->gradients.gradient_unit;
    uint32_t *sources = grower->sources;
    uint32_t count = 1;
    sources[0] = 0;
    for (size_t i = 0; i < count; i++) {
        const BoostNode *source = &grower->nodes[sources[i]];
        if (!source->child) {
            tree->nodes[i] = (Node){.value = source->value};
            continue;
        }
        const BinSplit *split = &source->split;
        const BinnedColumn *column = &grower->gradients.bins->columns[split->column];
        const Node node = {
            .mask = column->is_levels ? mask_with_unseen(column->weights,
                                                         split->present & ~split->mask, split->mask)
                                      : bits_of(column->edges[split->bin]),
            .child = count,
            .column = (uint16_t)split->column,
            .on_levels = column->is_levels,
            .missing_second = split->missing_second,
        };
        tree_set_split(tree, i, node);
        sources[count++] = source->child;
        sources[count++] = source->child + 1;
        if (importances) {
            importances[split->column] += split->gain * unit * unit;
        }
    }
}

bool leafwise_grow(LeafwiseGrower *grower, size_t sum, uint64_t seed, Tree *tree,
                   double *importances, Error *error)
{
    const size_t leaves = grower->limits->max_leaves;
    grower->sum = sum;
    grower->seed = seed;
    grower->histograms_used = 0;
    LeafSearch root = {.grower = grower, .small = &grower->nodes[0]};
    if (!start_root(grower, error) ||
        (may_split(grower, root.small) && !search_leaves(&root, error))) {
        return false;
    }
    while (grower->node_count + 1 < 2 * leaves) {
        BoostNode *leaf = best_leaf(grower);
        if (!leaf) {
            break;
        }
        if (!split_leaf(grower, leaf, error)) {
            return false;
        }
    }
    *tree = (Tree){.nodes = ARENA_ARRAY(&grower->trees, Node, grower->node_count),
                   .node_count = grower->node_count};
    if (!arena_ok(&grower->trees, error)) {
        return false;
    }
    set_values(grower);
    make_tree(grower, tree, importances);
    return tasks_run(grower->job, grower->partition_count, score_partition, grower, error);
}
