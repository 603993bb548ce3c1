/* A tree as an outline of its branches, and an ensemble as a sentence on its size. */
#include "data/calendar.h"
#include "model/tree/ensemble.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SHOWN_SPLITS = 31, /* of a larger tree, those with the most rows */
    SHOWN_DEPTH = 8,
    SHOWN_LEVELS = 4,
    SHOWN_CLASSES = 3,
};

typedef struct {
    const Tree *tree;
    const Design *design;
    double unit, fixed_point;
    uint32_t opened[SHOWN_SPLITS];
    size_t opened_count;
    Report *report;
} Outline;

/* The nodes at one depth below a node, which breadth-first order keeps together. */
typedef struct {
    size_t first, end;
} Tier;

static Tier tier_below(const Tree *tree, Tier tier)
{
    Tier below = {0};
    for (size_t i = tier.first; i < tier.end; i++) {
        if (tree->nodes[i].child) {
            below.first = below.first ? below.first : tree->nodes[i].child;
            below.end = (size_t)tree->nodes[i].child + 2;
        }
    }
    return below;
}

static size_t tree_depth(const Tree *tree)
{
    size_t depth = 0;
    for (Tier tier = {0, 1}; (tier = tier_below(tree, tier)).end > 0;) {
        depth++;
    }
    return depth;
}

/* Opens the split with the most rows among those in view, again and again. */
static void choose_splits(Outline *outline)
{
    const Tree *tree = outline->tree;
    struct {
        uint32_t node, depth;
    } closed[SHOWN_SPLITS + 1] = {{0}};
    for (size_t count = 1; count <= SHOWN_SPLITS; count++) {
        size_t top = count;
        for (size_t i = 0; i < count; i++) {
            if (tree->nodes[closed[i].node].child && closed[i].depth < SHOWN_DEPTH &&
                (top == count ||
                 tree->stats[closed[i].node].rows > tree->stats[closed[top].node].rows)) {
                top = i;
            }
        }
        if (top == count) {
            return;
        }
        outline->opened[outline->opened_count++] = closed[top].node;
        closed[top].node = tree->nodes[closed[top].node].child;
        closed[top].depth++;
        closed[count] = closed[top];
        closed[count].node++;
    }
}

static bool is_opened(const Outline *outline, size_t node)
{
    for (size_t i = 0; i < outline->opened_count; i++) {
        if (outline->opened[i] == node) {
            return true;
        }
    }
    return false;
}

static void add_levels(const Design *design, const Node *node, bool second, Text *text)
{
    const size_t levels = design_column(design, node->column)->level_count;
    const bool several = __builtin_popcountll(node->mask & ~(UINT64_C(1) << MASK_LEVELS)) > 1;
    text_add(text, " is %s%s", second ? "" : "not ", several ? "in {" : "");
    size_t count = 0;
    for (size_t level = 0; level < levels; level++) {
        if (node->mask >> level & 1 && count++ < SHOWN_LEVELS) {
            text_add(text, "%s", count > 1 ? ", " : "");
            design_name_level(design, node->column, level, text);
        }
    }
    if (count > SHOWN_LEVELS) {
        text_add(text, " and %zu more", count - SHOWN_LEVELS);
    }
    text_add(text, "%s", several ? "}" : "");
}

/* With as few digits as keep it well clear of the training values on both sides. */
static NumberText threshold_text(double threshold, double margin)
{
    for (int digits = 4; digits < DBL_DIG; digits++) {
        char chars[sizeof(NumberText)];
        (void)snprintf(chars, sizeof chars, "%.*g", digits, threshold);
        const double shown = strtod(chars, NULL);
        if (fabs(shown - threshold) < margin / 2) {
            return number_exact(shown);
        }
    }
    return number_exact(threshold);
}

/* Without a time of day, where midnight divides the training rows alike. */
static NumberText date_text(double threshold, double margin)
{
    return calendar_format(threshold - floor(threshold) <= margin ? floor(threshold) : threshold);
}

static void add_condition(const Outline *outline, size_t index, bool second, Text *text)
{
    const Design *design = outline->design;
    const Node *node = &outline->tree->nodes[index];
    design_name_column(design, node->column, text);
    if (node->on_levels) {
        add_levels(design, node, second, text);
        return;
    }
    const bool takes_missing = second == node->missing_second;
    if (isinf(node->threshold)) {
        text_add(text, " is %smissing", takes_missing ? "" : "not ");
        return;
    }
    const DesignColumn *column = design_column(design, node->column);
    const double threshold = node->threshold * column->scale + column->shift;
    const double margin = outline->tree->stats[index].margin * column->scale;
    const bool is_date =
        column->kind == DESIGN_NUMBER && design->data->features[column->feature].is_date;
    const NumberText shown =
        is_date ? date_text(threshold, margin) : threshold_text(threshold, margin);
    text_add(text, " %s %s%s", second ? ">" : "<=", shown.chars,
             takes_missing && design_keeps_missing(design, node->column) ? " or missing" : "");
}

/* Adds each leaf's rows to its classes' totals, or to totals[0] times its value. */
static size_t total_leaves(const Tree *tree, size_t node, double *totals)
{
    size_t leaves = 0;
    for (Tier tier = {node, node + 1}; tier.end > 0; tier = tier_below(tree, tier)) {
        for (size_t i = tier.first; i < tier.end; i++) {
            const Node *leaf = &tree->nodes[i];
            leaves += !leaf->child;
            if (!leaf->child && !tree->classes) {
                totals[0] += leaf->value * tree->stats[i].rows;
            }
            for (size_t k = 0; !leaf->child && tree->classes && k < leaf->count; k++) {
                const ClassRows *entry = &tree->classes[leaf->first + k];
                totals[entry->label] += entry->rows;
            }
        }
    }
    return leaves;
}

static void add_shares(const Dataset *data, double *totals, double rows, Text *text)
{
    for (size_t shown = 0; shown < (data->class_count > 2 ? SHOWN_CLASSES : 1); shown++) {
        size_t top = 0;
        for (size_t k = 1; k < data->class_count; k++) {
            top = totals[k] > totals[top] ? k : top;
        }
        const double percent = 100 * totals[top] / rows;
        if (shown > 0 && percent < 10) {
            return;
        }
        const char *name = data->classes[top];
        const bool is_number = strspn(name, "-.0123456789") == strlen(name);
        text_add(text, "%s%s%s %.0f%%", shown ? ", " : "", is_number ? "class " : "", name,
                 percent < 99.999 ? MIN(percent, 99) : 100);
        totals[top] = 0;
    }
}

static void add_outcome(const Outline *outline, size_t node, Text *text)
{
    const Dataset *data = outline->design->data;
    const size_t rows = outline->tree->stats[node].rows;
    double totals[CLASS_LIMIT] = {0};
    const size_t leaves = total_leaves(outline->tree, node, totals);
    if (data->class_count == 0) {
        const double mean = totals[0] / (double)rows * outline->unit;
        text_add(text, "%s", number_rounded(transform_invert(data->transform, mean), 5).chars);
    } else {
        if (!outline->tree->classes) {
            totals[1] = totals[0];
            totals[0] = (double)rows - totals[1];
        }
        add_shares(data, totals, (double)rows, text);
    }
    if (outline->fixed_point > 0) {
        text_add(text, " (%s%% of the weight",
                 number_rounded(100.0 * (double)rows / outline->tree->stats[0].rows, 2).chars);
    } else {
        text_add(text, " (%s row%s", number_grouped(rows).chars, text_plural(rows));
    }
    if (leaves > 1 && !is_opened(outline, node)) {
        text_add(text, ", %s leaves", number_grouped(leaves).chars);
    }
    text_add(text, ")");
}

/* The recursion ends at SHOWN_DEPTH. */
static void show_branches(const Outline *outline, size_t index, size_t depth)
{
    const Node *node = &outline->tree->nodes[index];
    for (size_t turn = 0; is_opened(outline, index) && turn < 2; turn++) {
        const bool second = (turn == 1) != node->on_levels;
        Text line = {0};
        for (size_t i = 0; i < depth; i++) {
            text_add(&line, "| ");
        }
        add_condition(outline, index, second, &line);
        text_add(&line, ": ");
        add_outcome(outline, node->child + second, &line);
        report_verbatim(outline->report, "%s", text_chars(&line));
        text_free(&line);
        show_branches(outline, node->child + second, depth + 1);
    }
}

static void describe_tree(const TreeEnsemble *ensemble, const Design *design, Report *report)
{
    Outline outline = {&ensemble->trees[0], design, ensemble->unit, ensemble->fixed_point,
                       .report = report};
    const size_t leaves = tree_leaves(outline.tree);
    const size_t depth = tree_depth(outline.tree);
    choose_splits(&outline);
    report_field(report, "depth", value_integer(depth));
    if (leaves == 1) {
        report_line(report, "The tree has no split: every row gets the same prediction.");
    } else if (outline.opened_count + 1 < leaves) {
        report_line(report, "The tree is %zu deep. These are its %zu largest splits, of %s:", depth,
                    outline.opened_count, number_grouped(leaves - 1).chars);
    }
    Text line = {0};
    add_outcome(&outline, 0, &line);
    report_verbatim(report, "all rows: %s", text_chars(&line));
    text_free(&line);
    show_branches(&outline, 0, 0);
}

void tree_ensemble_describe(const void *state, const Design *design, Report *report)
{
    const TreeEnsemble *ensemble = state;
    const size_t count = ensemble->ends[0];
    if (ensemble->combine == COMBINE_NONE) {
        describe_tree(ensemble, design, report);
        return;
    }
    size_t leaves = 0;
    size_t depth = 0;
    for (size_t t = 0; t < count; t++) {
        const size_t own_depth = tree_depth(&ensemble->trees[t]);
        leaves += tree_leaves(&ensemble->trees[t]);
        depth = MAX(depth, own_depth);
    }
    report_field(report, "trees", value_integer(count));
    if (count > 0) {
        report_line(report, "%s tree%s with %s leaves on average, at most %zu deep.",
                    number_grouped(count).chars, text_plural(count),
                    number_grouped((leaves + count / 2) / count).chars, depth);
    }
}
