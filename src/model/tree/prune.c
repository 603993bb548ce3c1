#include "model/tree/prune.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

#define SIGNIFICANCE 0.05

enum { MDL_PASSES = 20 };

typedef struct {
    const GrownTree *grown;
    bool *kept;
    double *scores; /* [node]: whatever the method needs */
    double *totals; /* likewise, over its subtree */
    uint32_t *places;
    ClassRows *classes;
    Job *job;
} Pruner;

/* Without the fixed point of weights, which the deviances keep. */
static double rows_of(const GrownTree *grown, const GrownNode *node)
{
    return node->rows / training_row_count(grown->training);
}

/* What a node's training rows show, were it a leaf. */
typedef struct {
    double deviance; /* the sum of squares; for classes, of -ln(the row's class's share) */
    size_t classes;
} LeafFit;

static LeafFit fit_as_leaf(const Pruner *pruner, const GrownNode *node)
{
    const GrownTree *grown = pruner->grown;
    LeafFit fit = {0};
    if (grown->training->class_count) {
        fit.classes = node_classes(grown, node, pruner->places, pruner->classes);
        for (size_t i = 0; i < fit.classes; i++) {
            const double rows = pruner->classes[i].rows;
            fit.deviance += rows * log(node->rows / rows);
        }
        return fit;
    }
    return (LeafFit){.deviance = node_squares(grown, node)};
}

/* How much a split lowers the deviance. */
static double deviance_saved(const Pruner *pruner, const GrownNode *node, const LeafFit *whole)
{
    const GrownNode *children = &pruner->grown->nodes[node->node.child];
    if (!pruner->grown->training->class_count) {
        return node->gain;
    }
    const double parts =
        fit_as_leaf(pruner, &children[0]).deviance + fit_as_leaf(pruner, &children[1]).deviance;
    return MAX(whole->deviance - parts, 0);
}

/* Each threshold is tried twice if some of the node's cells are missing. */
static double missing_directions(const GrownTree *grown, const GrownNode *node)
{
    const RankedColumn *column = &grown->training->columns[node->node.column];
    for (size_t i = node->begin; column->has_missing && i < node->end; i++) {
        if (isnan(ranked_cell(column, grown->order[i]))) {
            return 2;
        }
    }
    return 1;
}

/* The number of ways to split the node on its column. */
static double ways_to_split(const GrownTree *grown, const GrownNode *node)
{
    const RankedColumn *column = &grown->training->columns[node->node.column];
    if (!column->is_levels) {
        return 1 + (fmin(column->count, fmax(rows_of(grown, node), 2)) - 2) *
                       missing_directions(grown, node);
    }
    uint64_t present = 0;
    for (size_t i = node->begin; i < node->end; i++) {
        present |= UINT64_C(1) << column->keys[grown->order[i]];
    }
    return ldexp(1, __builtin_popcountll(present) - 1) - 1;
}

/* Keeps the subtree in which the splits' scores have the greatest sum, and the smallest such. */
static void keep_profitable(Pruner *pruner)
{
    for (size_t i = pruner->grown->node_count; i-- > 0;) {
        const uint32_t child = pruner->grown->nodes[i].node.child;
        const double total =
            pruner->kept[i] ? pruner->scores[i] + pruner->totals[child] + pruner->totals[child + 1]
                            : 0;
        pruner->kept[i] = total > 0;
        pruner->totals[i] = MAX(total, 0);
    }
}

static void prune_by_cost_complexity(Pruner *pruner, double alpha)
{
    const GrownTree *grown = pruner->grown;
    const double unit = grown->training->unit;
    const double price = alpha / unit / unit * grown->nodes[0].rows;
    for (size_t i = 0; i < grown->node_count; i++) {
        pruner->scores[i] = grown->nodes[i].gain - price;
    }
    keep_profitable(pruner);
}

static double loss_at(const Training *training, const GrownNode *node, double response)
{
    if (!training->class_count) {
        return (response - node->value) * (response - node->value);
    }
    return response != (training->class_count == 2 ? node->value > 0.5 : node->value);
}

/* A split scores the error that it saves on the pruning set. */
static bool prune_by_reduced_error(Pruner *pruner, const uint32_t *pruning_set, Error *error)
{
    const GrownTree *grown = pruner->grown;
    const Training *training = grown->training;
    for (size_t row = 0; row < training->rows; row++) {
        const double response = training->responses[row];
        for (size_t at = 0; pruning_set[row] && pruner->kept[at];) {
            const GrownNode *node = &grown->nodes[at];
            const RankedColumn *column = &training->columns[node->node.column];
            const size_t next =
                node->node.child + node_goes_second(&node->node, ranked_cell(column, row));
            const double saved = loss_at(training, node, response) -
                                 loss_at(training, &grown->nodes[next], response);
            pruner->scores[at] += saved * pruning_set[row];
            at = next;
        }
        if (row % 1024 == 0 && !job_check(pruner->job, error)) {
            return false;
        }
    }
    keep_profitable(pruner);
    return true;
}

/* The chance that the search finds as good a split in noise: the likelihood-ratio chi-square or F
 * test's p-value, times the number of tests. Neighbouring thresholds test much the same thing:
 * among n rows they act as about statistic * ln(n) tests (Miller and Siegmund, 1982). */
static double adjusted_p(const Pruner *pruner, const GrownNode *node)
{
    enum { SURE = 5000 }; /* keeps GSL's series within their range */
    const GrownTree *grown = pruner->grown;
    const LeafFit whole = fit_as_leaf(pruner, node);
    const double saved = deviance_saved(pruner, node, &whole);
    const double freedom = rows_of(grown, node) - 2;
    double statistic = 2 * saved / training_row_count(grown->training);
    double p = 1;
    if (grown->training->class_count) {
        p = gsl_cdf_chisq_Q(MIN(statistic, SURE), (double)whole.classes - 1);
    } else if (freedom > 0 && saved > 0) {
        statistic = MIN(saved * freedom / MAX(whole.deviance - saved, 0), SURE);
        p = 2 * gsl_cdf_tdist_Q(sqrt(statistic), freedom);
    }
    double tests = ways_to_split(grown, node);
    if (!node->node.on_levels) {
        tests = MIN(tests, 1 + statistic * log(fmax(rows_of(grown, node), 2)) *
                                   missing_directions(grown, node));
    }
    return p * tests * (double)grown->training->column_count;
}

/* A split stays if it is significant, or if it leads to one that would be even allowing for every
 * split in the tree, as the first half of an interaction does. */
static bool prune_by_significance(Pruner *pruner, Error *error)
{
    const GrownTree *grown = pruner->grown;
    double splits = 0;
    for (size_t i = 0; i < grown->node_count; i++) {
        splits += pruner->kept[i];
    }
    double *least_p = pruner->totals;
    for (size_t i = grown->node_count; i-- > 0;) {
        least_p[i] = 1;
        if (!pruner->kept[i]) {
            continue;
        }
        if (!job_check(pruner->job, error)) {
            return false;
        }
        const uint32_t child = grown->nodes[i].node.child;
        const double p = adjusted_p(pruner, &grown->nodes[i]);
        least_p[i] = MIN(p, MIN(least_p[child], least_p[child + 1]));
        pruner->kept[i] = p <= SIGNIFICANCE || least_p[i] * splits <= SIGNIFICANCE;
    }
    return true;
}

/* Nats to state a split: the shape of two nodes, its column, its place, and the numbers of one
 * more leaf to the precision that its rows support. */
static double split_length(const GrownTree *grown, const GrownNode *node, const LeafFit *whole)
{
    const double numbers = whole->classes ? (double)whole->classes - 1 : 1;
    const double first = rows_of(grown, &grown->nodes[node->node.child]);
    const double support = 1 + first * (rows_of(grown, node) - first) / rows_of(grown, node);
    return 2 * M_LN2 + log((double)grown->training->column_count * ways_to_split(grown, node)) +
           numbers * log(support) / 2;
}

/* The variance about the leaves that remain. */
static double residual_variance(Pruner *pruner, const double *deviances)
{
    const GrownTree *grown = pruner->grown;
    double *leaves = pruner->scores;
    for (size_t i = grown->node_count; i-- > 0;) {
        const uint32_t child = grown->nodes[i].node.child;
        const bool kept = pruner->kept[i];
        pruner->totals[i] = kept ? pruner->totals[child] + pruner->totals[child + 1] : deviances[i];
        leaves[i] = kept ? leaves[child] + leaves[child + 1] : 1;
    }
    return pruner->totals[0] / MAX(rows_of(grown, grown->nodes) - leaves[0], 1);
}

/* A split scores the nats that it saves in stating the targets, less its own length. Numeric
 * targets are coded as Gaussian about their leaves. Their variance starts as the target's, and
 * falls to that of the pruned tree until the two agree. */
static bool prune_by_description_length(Pruner *pruner, Arena *arena, Error *error)
{
    const GrownTree *grown = pruner->grown;
    const size_t count = grown->node_count;
    double *deviances = ARENA_ZEROED(arena, double, count);
    double *savings = ARENA_ZEROED(arena, double, count);
    double *lengths = ARENA_ZEROED(arena, double, count);
    const bool *allowed = arena_copy(arena, pruner->kept, count, sizeof *allowed);
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (!job_check(pruner->job, error)) {
            return false;
        }
        const LeafFit whole = fit_as_leaf(pruner, &grown->nodes[i]);
        deviances[i] = whole.deviance;
        if (allowed[i]) {
            savings[i] = deviance_saved(pruner, &grown->nodes[i], &whole);
            lengths[i] = split_length(grown, &grown->nodes[i], &whole);
        }
    }
    const bool classes = grown->training->class_count > 0;
    double nat = classes ? training_row_count(grown->training)
                         : 2 * deviances[0] / rows_of(grown, grown->nodes); /* in deviance */
    for (size_t pass = 0; pass < MDL_PASSES; pass++) {
        for (size_t i = 0; i < count; i++) {
            pruner->kept[i] = allowed[i];
            pruner->scores[i] = savings[i] - lengths[i] * nat;
        }
        keep_profitable(pruner);
        const double next = classes ? nat : 2 * residual_variance(pruner, deviances);
        if (!(next < nat * 0.999)) {
            break;
        }
        nat = next;
        if (!job_check(pruner->job, error)) {
            return false;
        }
    }
    return true;
}

static bool prune_by_method(Pruner *pruner, const Pruning *pruning, Arena *arena, Error *error)
{
    switch (pruning->method) {
    case PRUNE_REDUCED_ERROR:
        return prune_by_reduced_error(pruner, pruning->pruning_set, error);
    case PRUNE_CHI2:
        return prune_by_significance(pruner, error);
    case PRUNE_MDL:
        return prune_by_description_length(pruner, arena, error);
    case PRUNE_NONE:
        break;
    }
    return true;
}

bool tree_prune(const GrownTree *grown, const Pruning *pruning, bool *kept, Job *job, Error *error)
{
    for (size_t i = 0; i < grown->node_count; i++) {
        kept[i] = (grown->nodes[i].node.child != 0) & (grown->nodes[i].depth < pruning->max_depth);
    }
    if (pruning->method == PRUNE_NONE && pruning->ccp_alpha == 0) {
        return true;
    }
    Arena arena = {0};
    Pruner pruner = {
        .grown = grown,
        .kept = kept,
        .scores = ARENA_ZEROED(&arena, double, grown->node_count),
        .totals = ARENA_ARRAY(&arena, double, grown->node_count),
        .places = ARENA_ZEROED(&arena, uint32_t, grown->training->class_count),
        .classes = ARENA_ARRAY(&arena, ClassRows, grown->training->class_count),
        .job = job,
    };
    const bool ok = arena_ok(&arena, error) && prune_by_method(&pruner, pruning, &arena, error);
    if (ok && pruning->ccp_alpha > 0) {
        prune_by_cost_complexity(&pruner, pruning->ccp_alpha);
    }
    arena_free(&arena);
    return ok;
}
