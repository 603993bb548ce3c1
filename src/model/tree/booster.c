#include "model/tree/booster.h"

#include "base/tasks.h"

enum {
    SHARED_WORK = 8192, /* rows times panels that are worth sharing with other threads */
    PANELS_TOGETHER = 6,
};

typedef struct {
    uint32_t begin, end;
} Stretch;

typedef struct BoostNode {
    Stretch stretches[2]; /* of `order`: the learners, and the others */
    Sums sums;
    BinSplit split;
    uint32_t histogram; /* held while it is a leaf that may be split */
    uint32_t child, depth;
} BoostNode;

/* The histogram of `small` is filled from its rows, and that of `large`, if any, by subtraction. */
typedef struct {
    Booster *booster;
    BoostNode *small, *large;
    size_t tasks;
} Search;

bool booster_start(Booster *booster, const Bins *bins, const BoostLimits *limits, bool curved,
                   Job *job, Arena *arena, Error *error)
{
    const size_t words = curved ? 2 : 1;
    const size_t leaves = limits->max_leaves;
    *booster = (Booster){
        .limits = limits,
        .job = job,
        .residuals = ARENA_ARRAY(arena, double, bins->rows),
        .curvatures = curved ? ARENA_ARRAY(arena, double, bins->rows) : NULL,
        .gradients = {.bins = bins,
                      .words = words,
                      .l2 = limits->l2,
                      .least_leaf = limits->least_leaf},
        .row_words = ARENA_ARRAY(arena, uint64_t, words * bins->rows),
        .order = ARENA_ZEROED(arena, uint32_t, bins->rows + ROWS_AHEAD),
        .spare = ARENA_ARRAY(arena, uint32_t, bins->rows),
        .nodes = ARENA_ARRAY(arena, BoostNode, 2 * leaves),
        .panel_splits = ARENA_ARRAY(arena, BinSplit, 2 * bins->panel_count),
        .free_histograms = ARENA_ARRAY(arena, uint32_t, leaves),
        .sources = ARENA_ARRAY(arena, uint32_t, 2 * leaves),
    };
    booster->gradients.row_words = booster->row_words;
    const size_t size = leaves * histogram_size(&booster->gradients);
    if (!mem_admit((double)size * sizeof(uint64_t), "max_leaf_nodes histograms", error)) {
        return false;
    }
    booster->histograms = ARENA_ARRAY(arena, uint64_t, size);
    return arena_ok(arena, error);
}

/* The fixed point is chosen afresh for each tree, from the sum of the gradients' sizes, so that it
 * sharpens as they shrink and one outlier costs the others few bits. */
VECTORISED static Sums fix_gradients(Booster *booster, const RoundRows *rows)
{
    const size_t count = booster->gradients.bins->rows;
    const double *residuals = booster->residuals;
    const double *curvatures = booster->curvatures;
    const uint32_t *repeats = rows->repeats;
    uint64_t *restrict words = booster->row_words;
    double size = 0;
#pragma omp simd reduction(+ : size)
    for (size_t i = 0; i < count; i++) {
        size += fabs(residuals[i]) * real_of(repeats[i]);
    }
    const unsigned bits = tally_count_bits(rows->total);
    const double scale = scale_to_bits(size, 62 - bits);
    const double curvature_scale = scale_to_bits((double)rows->total, 50);
    booster->gradient_unit = 1 / scale;
    booster->gradients.count_bits = bits;
    booster->gradients.curvature_unit = 1 / curvature_scale;
    Tally total = 0;
    uint64_t curvature = 0;
    for (size_t i = 0; !curvatures && i < count; i++) {
        words[i] = tally_of(repeats[i] ? residuals[i] * scale : 0, repeats[i], bits);
        total += words[i];
    }
    for (size_t i = 0; curvatures && i < count; i++) {
        words[2 * i] = tally_of(repeats[i] ? residuals[i] * scale : 0, repeats[i], bits);
        words[2 * i + 1] =
            integer_of(rounded(curvatures[i] * curvature_scale) * real_of(repeats[i]));
        total += words[2 * i];
        curvature += words[2 * i + 1];
    }
    return (Sums){{total, curvature}};
}

static uint64_t *histogram_of(const Booster *booster, const BoostNode *node)
{
    return booster->histograms + node->histogram * histogram_size(&booster->gradients);
}

static bool may_split(const Booster *booster, const BoostNode *node)
{
    const uint64_t rows = tally_count(node->sums.words[0], booster->gradients.count_bits);
    return node->depth < booster->limits->max_depth && rows / 2 >= booster->limits->least_leaf;
}

static bool search_panels(void *context, size_t task, Error *error)
{
    const Search *search = context;
    const Booster *booster = search->booster;
    const Gradients *gradients = &booster->gradients;
    const size_t panels = gradients->bins->panel_count;
    const Stretch rows = search->small->stretches[0];
    const BoostNode *pair[] = {search->small, search->large};
    const size_t end = (task + 1) * panels / search->tasks;
    for (size_t first = task * panels / search->tasks; first < end; first += PANELS_TOGETHER) {
        const Panels some = {first, MIN(first + PANELS_TOGETHER, end)};
        if (!job_check(booster->job, error)) {
            return false;
        }
        histogram_fill(gradients, some, booster->order + rows.begin, rows.end - rows.begin,
                       histogram_of(booster, pair[0]),
                       pair[1] ? histogram_of(booster, pair[1]) : NULL);
        for (size_t i = 2 * some.first; i < 2 * some.end; i++) {
            const BoostNode *node = pair[i % 2];
            booster->panel_splits[i] =
                node && may_split(booster, node)
                    ? histogram_split(gradients, i / 2, histogram_of(booster, node), node->sums)
                    : (BinSplit){0};
        }
    }
    return true;
}

/* Finds the best splits of two new leaves. `large` comes with its parent's histogram. */
static bool search_leaves(Booster *booster, BoostNode *small, BoostNode *large, Error *error)
{
    const size_t panels = booster->gradients.bins->panel_count;
    const size_t rows = small->stretches[0].end - small->stretches[0].begin;
    const bool shared = (rows + BIN_LIMIT) * panels >= SHARED_WORK;
    Search search = {booster, small, large,
                     shared ? MIN(panels, runner_threads(booster->job->runner)) : 1};
    small->histogram = booster->free_histograms[--booster->free_count];
    if (search.tasks > 1 ? !tasks_run(booster->job, search.tasks, search_panels, &search, error)
                         : !search_panels(&search, 0, error)) {
        return false;
    }
    BoostNode *pair[] = {small, large};
    for (size_t side = 0; side < 2 && pair[side]; side++) {
        for (size_t panel = 0; panel < panels; panel++) {
            const BinSplit *split = &booster->panel_splits[2 * panel + side];
            if (split->gain > pair[side]->split.gain) {
                pair[side]->split = *split;
            }
        }
        if (pair[side]->split.gain == 0) {
            booster->free_histograms[booster->free_count++] = pair[side]->histogram;
        }
    }
    return true;
}

/* Moves the first side's rows to the front, keeping their order, and returns where they end. */
ALWAYS_INLINE uint32_t partition(Booster *booster, Stretch stretch, const BinSplit *split,
                                 bool on_levels)
{
    const uint8_t *cells = bins_column(booster->gradients.bins, split->column);
    const uint64_t mask = split->mask;
    const uint32_t last_bin = split->bin;
    uint32_t *rows = booster->order + stretch.begin;
    uint32_t *restrict behind = booster->spare;
    const size_t count = stretch.end - stretch.begin;
    size_t front = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        const uint32_t row = rows[i];
        const uint32_t bin = cells[(size_t)row * PANEL_COLUMNS];
        rows[front] = row;
        behind[i - front] = row;
        front += on_levels ? ~mask >> bin & 1 : (size_t)(bin <= last_bin);
    }
    memcpy(rows + front, behind, (count - front) * sizeof *rows);
    return stretch.begin + (uint32_t)front;
}

static bool split_leaf(Booster *booster, BoostNode *leaf, Error *error)
{
    const BinSplit *split = &leaf->split;
    const bool on_levels = booster->gradients.bins->columns[split->column].is_levels;
    BoostNode *children = &booster->nodes[booster->node_count];
    leaf->child = (uint32_t)booster->node_count;
    booster->node_count += 2;
    children[0] = (BoostNode){.sums = split->first, .depth = leaf->depth + 1};
    children[1] =
        (BoostNode){.sums = sums_less(leaf->sums, split->first), .depth = leaf->depth + 1};
    for (size_t kind = 0; kind < 2; kind++) {
        const Stretch whole = leaf->stretches[kind];
        const uint32_t middle = on_levels ? partition(booster, whole, split, true)
                                          : partition(booster, whole, split, false);
        children[0].stretches[kind] = (Stretch){whole.begin, middle};
        children[1].stretches[kind] = (Stretch){middle, whole.end};
    }
    if (booster->node_count + 1 == 2 * booster->limits->max_leaves ||
        !(may_split(booster, &children[0]) || may_split(booster, &children[1]))) {
        booster->free_histograms[booster->free_count++] = leaf->histogram;
        return true;
    }
    const Stretch first = children[0].stretches[0];
    const bool first_larger = first.end - first.begin > leaf->stretches[0].end - first.end;
    children[!first_larger].histogram = leaf->histogram;
    return search_leaves(booster, &children[first_larger], &children[!first_larger], error);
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

static Node make_leaf(const Booster *booster, const BoostNode *leaf, double *scores)
{
    const BoostLimits *limits = booster->limits;
    const double curvature = sums_curvature(&booster->gradients, leaf->sums) + limits->l2;
    const double residual =
        tally_sum(leaf->sums.words[0], booster->gradients.count_bits) * booster->gradient_unit;
    const double step = curvature > 0 ? residual / curvature : 0;
    const double value =
        MIN(MAX(step, -limits->longest_step), limits->longest_step) * limits->learning_rate;
    for (size_t kind = 0; kind < 2; kind++) {
        for (size_t i = leaf->stretches[kind].begin; i < leaf->stretches[kind].end; i++) {
            scores[booster->order[i]] += value;
        }
    }
    return (Node){.value = value};
}

static void make_tree(const Booster *booster, Tree *tree, double *scores, double *importances)
{
    uint32_t *sources = booster->sources;
    uint32_t count = 1;
    sources[0] = 0;
    for (size_t i = 0; i < count; i++) {
        const BoostNode *source = &booster->nodes[sources[i]];
        if (!source->child) {
            tree->nodes[i] = make_leaf(booster, source, scores);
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
            importances[split->column] +=
                split->gain * booster->gradient_unit * booster->gradient_unit;
        }
    }
}

bool booster_grow(Booster *booster, const RoundRows *rows, Tree *tree, double *scores,
                  double *importances, Error *error)
{
    const size_t leaves = booster->limits->max_leaves;
    const uint32_t all = (uint32_t)booster->gradients.bins->rows;
    const uint32_t learners = (uint32_t)rows->learners;
    memcpy(booster->order, rows->order, all * sizeof *rows->order);
    for (booster->free_count = 0; booster->free_count < leaves; booster->free_count++) {
        booster->free_histograms[booster->free_count] =
            (uint32_t)(leaves - 1 - booster->free_count);
    }
    BoostNode *root = &booster->nodes[0];
    *root = (BoostNode){{{0, learners}, {learners, all}}, .sums = fix_gradients(booster, rows)};
    booster->node_count = 1;
    if (!job_check(booster->job, error) ||
        (may_split(booster, root) && !search_leaves(booster, root, NULL, error))) {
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
    make_tree(booster, tree, scores, importances);
    return true;
}
