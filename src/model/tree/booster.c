#include "model/tree/booster.h"

#include "base/tasks.h"

enum {
    BAND_ROWS = 1 << 16, /* at most; enough to repay clearing and adding up a band's histogram */
    SHARED_WORK = 8192,  /* rows times panels that are worth sharing with other threads */
    PANELS_TOGETHER = 6,
    SHORT_TABLE = 2048, /* rows */
    WIDE_TABLE = 500,   /* columns */
};

typedef struct BoostNode {
    BinSums sums;
    BinSplit split;
    uint32_t histogram; /* which passes to its larger child */
    uint32_t child, depth;
} BoostNode;

/* The work on two new leaves, or on the root alone. The histogram of `small` is filled from its
 * rows, and that of `large`, which starts as the parent's, by subtraction. */
typedef struct {
    Booster *booster;
    const BoostNode *parent;  /* NULL for the root */
    BoostNode *small, *large; /* NULL where they need no histogram */
    size_t tasks;             /* that share the panels */
    const Band *band;         /* the one being counted, or NULL */
} LeafSearch;

static bool start_bands(Booster *booster, Arena *arena, Error *error)
{
    const size_t rows = booster->loss->rows;
    const size_t count = booster->band_count;
    for (size_t b = 0; b < count; b++) {
        Band *band = &booster->bands[b];
        band->first = b * rows / count;
        band->count = (b + 1) * rows / count - band->first;
        if (!band_start(band, &booster->gradients, 2 * booster->limits->max_leaves, arena, error)) {
            return false;
        }
    }
    return true;
}

/* On a short, wide table, counting a leaf's rows is quicker than fetching its parent's histogram,
 * and the histograms would be many times the size of the table. */
static bool start_histograms(Booster *booster, Arena *arena, Error *error)
{
    const Bins *bins = booster->gradients.bins;
    if (bins->rows <= SHORT_TABLE && bins->column_count >= WIDE_TABLE) {
        return true;
    }
    const size_t size = booster->limits->max_leaves * histogram_size(&booster->gradients);
    if (!mem_admit((double)size * sizeof(uint64_t), "max_leaf_nodes histograms", error)) {
        return false;
    }
    booster->histograms = ARENA_ARRAY(arena, uint64_t, size);
    return true;
}

bool booster_start(Booster *booster, const Bins *bins, Arena *arena, Error *error)
{
    const size_t words = booster->loss->label_count > 0 ? 2 : 1;
    const size_t leaves = booster->limits->max_leaves;
    booster->gradients = (Gradients){
        .bins = bins,
        .words = words,
        .row_words = ARENA_ARRAY(arena, uint64_t, words * bins->rows),
        .l2 = booster->limits->l2,
        .least_leaf = booster->limits->least_leaf,
    };
    booster->band_count = divide_up(bins->rows, BAND_ROWS);
    booster->bands = ARENA_ZEROED(arena, Band, booster->band_count);
    booster->nodes = ARENA_ARRAY(arena, BoostNode, 2 * leaves);
    booster->panel_splits = ARENA_ARRAY(arena, BinSplit, 2 * bins->panel_count);
    booster->sources = ARENA_ARRAY(arena, uint32_t, 2 * leaves);
    return start_histograms(booster, arena, error) && arena_ok(arena, error) &&
           start_bands(booster, arena, error);
}

static bool derive_band(void *context, size_t index, Error *error)
{
    const Booster *booster = context;
    Band *band = &booster->bands[index];
    loss_derivatives(booster->loss, booster->sum, band->first, band->count, band->residuals,
                     band->curvatures);
    band_begin_tree(band, booster->rows->repeats);
    return job_check(booster->job, error);
}

static bool fix_band(void *context, size_t index, Error *error)
{
    const Booster *booster = context;
    band_fix_gradients(&booster->bands[index], booster->rows->repeats, &booster->gradients);
    return job_check(booster->job, error);
}

/* The fixed point is chosen afresh for each tree, from the sum of the gradients' sizes, so that it
 * sharpens as they shrink and one outlier costs the others few bits. */
static bool start_root(Booster *booster, Error *error)
{
    if (!tasks_run(booster->job, booster->band_count, derive_band, booster, error)) {
        return false;
    }
    double size = 0;
    for (size_t b = 0; b < booster->band_count; b++) {
        size += booster->bands[b].residual_size;
    }
    Gradients *gradients = &booster->gradients;
    gradients->count_bits = tally_count_bits(booster->rows->total);
    gradients->gradient_unit = 1 / scale_to_bits(size, 62 - gradients->count_bits);
    gradients->curvature_unit = 1 / scale_to_bits((double)booster->rows->total, 50);
    if (!tasks_run(booster->job, booster->band_count, fix_band, booster, error)) {
        return false;
    }
    BoostNode *root = &booster->nodes[0];
    *root = (BoostNode){0};
    for (size_t b = 0; b < booster->band_count; b++) {
        root->sums.words[0] += booster->bands[b].sums.words[0];
        root->sums.words[1] += booster->bands[b].sums.words[1];
    }
    booster->node_count = 1;
    return true;
}

static uint64_t *histogram_of(const Booster *booster, const BoostNode *node)
{
    return booster->histograms + node->histogram * histogram_size(&booster->gradients);
}

static size_t rows_in(const Booster *booster, const BoostNode *node)
{
    return tally_count(node->sums.words[0], booster->gradients.count_bits);
}

static bool may_split(const Booster *booster, const BoostNode *node)
{
    return node->depth < booster->limits->max_depth &&
           rows_in(booster, node) / 2 >= booster->limits->least_leaf;
}

static void add_band(const LeafSearch *search, const Band *band, Panels panels)
{
    const Booster *booster = search->booster;
    const Stretch rows = band->nodes[search->small - booster->nodes].learners;
    histogram_count(&booster->gradients, panels, band->order + rows.begin, rows.end - rows.begin,
                    band->histogram ? band->histogram : histogram_of(booster, search->small));
}

/* A lone band is counted here, so that its histogram is scanned while it is in the cache. */
static void make_histograms(const LeafSearch *search, Panels panels)
{
    const Booster *booster = search->booster;
    const Gradients *gradients = &booster->gradients;
    uint64_t *histogram = histogram_of(booster, search->small);
    if (booster->band_count == 1) {
        add_band(search, &booster->bands[0], panels);
    }
    for (size_t b = 1; b < booster->band_count; b++) {
        histogram_merge(gradients, panels, booster->bands[b].histogram, histogram);
    }
    histogram_finish(gradients, panels, histogram,
                     search->large ? histogram_of(booster, search->large) : NULL);
}

static BinSplit find_split(const Booster *booster, const BoostNode *node, size_t panel)
{
    if (!node || !may_split(booster, node)) {
        return (BinSplit){0};
    }
    if (booster->histograms) {
        return histogram_split(&booster->gradients, panel, histogram_of(booster, node), node->sums);
    }
    const Band *band = &booster->bands[0];
    const Stretch rows = band->nodes[node - booster->nodes].learners;
    return histogram_split_rows(&booster->gradients, panel, band->order + rows.begin,
                                rows.end - rows.begin, node->sums);
}

static void find_splits(const LeafSearch *search, Panels panels)
{
    const Booster *booster = search->booster;
    if (booster->histograms) {
        make_histograms(search, panels);
    }
    for (size_t panel = panels.first; panel < panels.end; panel++) {
        booster->panel_splits[2 * panel] = find_split(booster, search->small, panel);
        booster->panel_splits[2 * panel + 1] = find_split(booster, search->large, panel);
    }
}

/* Counts the search's band if it has one, and otherwise finds the splits. */
static bool visit_panels(void *context, size_t task, Error *error)
{
    const LeafSearch *search = context;
    const size_t panels = search->booster->gradients.bins->panel_count;
    const size_t end = (task + 1) * panels / search->tasks;
    for (size_t first = task * panels / search->tasks; first < end; first += PANELS_TOGETHER) {
        const Panels some = {first, MIN(first + PANELS_TOGETHER, end)};
        if (!job_check(search->booster->job, error)) {
            return false;
        }
        if (search->band) {
            add_band(search, search->band, some);
        } else {
            find_splits(search, some);
        }
    }
    return true;
}

/* `rows` is the work in each panel. */
static bool share_panels(LeafSearch search, size_t rows, size_t most_tasks, Error *error)
{
    const size_t panels = search.booster->gradients.bins->panel_count;
    search.tasks = (rows + BIN_LIMIT) * panels >= SHARED_WORK ? MIN(panels, most_tasks) : 1;
    return tasks_run(search.booster->job, search.tasks, visit_panels, &search, error);
}

static bool visit_band(void *context, size_t index, Error *error)
{
    LeafSearch search = *(const LeafSearch *)context;
    const Booster *booster = search.booster;
    Band *band = &booster->bands[index];
    if (search.parent) {
        band_split(band, booster->gradients.bins, &search.parent->split,
                   (size_t)(search.parent - booster->nodes), search.parent->child);
    }
    if (!search.small || booster->band_count == 1) {
        return job_check(booster->job, error);
    }
    search.band = band;
    /* Few bands would leave threads idle, so their panels are shared too. */
    const size_t shares = divide_up(2 * runner_threads(booster->job->runner), booster->band_count);
    return share_panels(search, rows_in(booster, search.small) / booster->band_count, shares,
                        error);
}

/* Divides the parent's rows, and finds the best splits of the new leaves. */
static bool search_leaves(LeafSearch *search, Error *error)
{
    Booster *booster = search->booster;
    BoostNode *pair[] = {search->small, search->large};
    if (pair[0]) {
        pair[0]->histogram = booster->histograms_used++;
    }
    if (!tasks_run(booster->job, booster->band_count, visit_band, search, error)) {
        return false;
    }
    if (!pair[0]) {
        return true;
    }
    const size_t bands = booster->band_count;
    const size_t work = bands == 1 ? rows_in(booster, pair[0]) : bands * BIN_LIMIT / 2;
    if (!share_panels(*search, work, runner_threads(booster->job->runner), error)) {
        return false;
    }
    for (size_t side = 0; side < 2 && pair[side]; side++) {
        for (size_t panel = 0; panel < booster->gradients.bins->panel_count; panel++) {
            const BinSplit *split = &booster->panel_splits[2 * panel + side];
            if (split->gain > pair[side]->split.gain) {
                pair[side]->split = *split;
            }
        }
    }
    return true;
}

static bool split_leaf(Booster *booster, BoostNode *leaf, Error *error)
{
    const BinSums first = leaf->split.first;
    BoostNode *children = &booster->nodes[booster->node_count];
    leaf->child = (uint32_t)booster->node_count;
    booster->node_count += 2;
    children[0] = (BoostNode){.sums = first, .depth = leaf->depth + 1};
    children[1] = (BoostNode){.sums = sums_less(leaf->sums, first), .depth = leaf->depth + 1};
    LeafSearch search = {.booster = booster, .parent = leaf};
    if (booster->node_count + 1 < 2 * booster->limits->max_leaves &&
        (may_split(booster, &children[0]) || may_split(booster, &children[1]))) {
        const bool first_larger = rows_in(booster, &children[0]) > rows_in(booster, &children[1]);
        search.small = &children[first_larger];
        search.large = &children[!first_larger];
        search.large->histogram = leaf->histogram;
    }
    return search_leaves(&search, error);
}

static BoostNode *best_leaf(const Booster *booster)
{
    BoostNode *best = NULL;
    double gain = 0;
    for (size_t i = 0; i < booster->node_count; i++) {
        BoostNode *node = &booster->nodes[i];
        if (!node->child && node->split.gain > gain) {
            best = node;
            gain = node->split.gain;
        }
    }
    return best;
}

static double leaf_value(const Booster *booster, const BoostNode *leaf)
{
    const BoostLimits *limits = booster->limits;
    const Gradients *gradients = &booster->gradients;
    const double curvature = sums_curvature(gradients, leaf->sums) + limits->l2;
    const double residual =
        tally_sum(leaf->sums.words[0], gradients->count_bits) * gradients->gradient_unit;
    const double step = curvature > 0 ? residual / curvature : 0;
    return MIN(MAX(step, -limits->longest_step), limits->longest_step) * limits->learning_rate;
}

static bool score_band(void *context, size_t index, Error *error)
{
    const Booster *booster = context;
    double *scores = booster->loss->scores + booster->sum * booster->loss->rows;
    for (size_t i = 0; i < booster->node_count; i++) {
        const BoostNode *node = &booster->nodes[i];
        if (!node->child) {
            band_add_value(&booster->bands[index], i, leaf_value(booster, node), scores);
        }
    }
    return job_check(booster->job, error);
}

static void make_tree(const Booster *booster, Tree *tree, double *importances)
{
    const double unit = booster->gradients.gradient_unit;
    uint32_t *sources = booster->sources;
    uint32_t count = 1;
    sources[0] = 0;
    for (size_t i = 0; i < count; i++) {
        const BoostNode *source = &booster->nodes[sources[i]];
        if (!source->child) {
            tree->nodes[i] = (Node){.value = leaf_value(booster, source)};
            continue;
        }
        const BinSplit *split = &source->split;
        const BinnedColumn *column = &booster->gradients.bins->columns[split->column];
        tree->nodes[i] = (Node){
            .mask = column->is_levels ? split->mask : bits_of(column->edges[split->bin]),
            .child = count,
            .column = (uint16_t)split->column,
            .on_levels = column->is_levels,
        };
        tree->has_levels |= column->is_levels;
        sources[count++] = source->child;
        sources[count++] = source->child + 1;
        if (importances) {
            importances[split->column] += split->gain * unit * unit;
        }
    }
}

bool booster_grow(Booster *booster, size_t sum, Tree *tree, double *importances, Error *error)
{
    const size_t leaves = booster->limits->max_leaves;
    booster->sum = sum;
    booster->histograms_used = 0;
    LeafSearch root = {.booster = booster, .small = &booster->nodes[0]};
    if (!start_root(booster, error) ||
        (may_split(booster, root.small) && !search_leaves(&root, error))) {
        return false;
    }
    while (booster->node_count + 1 < 2 * leaves) {
        BoostNode *leaf = best_leaf(booster);
        if (!leaf) {
            break;
        }
        if (!split_leaf(booster, leaf, error)) {
            return false;
        }
    }
    *tree = (Tree){.nodes = ARENA_ARRAY(&booster->trees, Node, booster->node_count),
                   .node_count = booster->node_count};
    if (!arena_ok(&booster->trees, error)) {
        return false;
    }
    make_tree(booster, tree, importances);
    return tasks_run(booster->job, booster->band_count, score_band, booster, error);
}
