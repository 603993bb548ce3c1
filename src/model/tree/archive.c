/* An ensemble's saved form. A node takes ten bytes there: a word that says whether it
 * splits and on what, and its threshold, mask or value. Breadth-first order implies the children,
 * so no file can describe a cycle. */
#include "model/loss.h"
#include "model/tree/ensemble.h"

#include <math.h>

enum { MISSING_SECOND = 1 << 15 };

/* tests[node] is 0 for a leaf, else its column plus 1, and since version 3 perhaps that flag. */
typedef struct {
    uint16_t *tests;
    uint64_t *numbers;
} SavedNodes;

static void flatten(const Tree *tree, const SavedNodes *saved)
{
    for (size_t i = 0; i < tree->node_count; i++) {
        const Node *node = &tree->nodes[i];
        saved->tests[i] =
            node->child ? (uint16_t)(node->column + 1 + MISSING_SECOND * node->missing_second) : 0;
        saved->numbers[i] = !node->child && tree->classes ? node->count : node->mask;
    }
}

static bool restore_leaf(Tree *tree, Node *leaf, uint64_t number, size_t *entries, bool is_share)
{
    if (!tree->classes) {
        *leaf = (Node){.mask = number};
        return is_share ? leaf->value >= 0 && leaf->value <= 1 : isfinite(leaf->value);
    }
    *leaf = (Node){.first = (uint32_t)*entries, .count = (uint32_t)number};
    *entries += leaf->count;
    return leaf->count > 0 && *entries <= tree->class_entries;
}

static bool restore(Tree *tree, const SavedNodes *saved, const Design *design, bool has_shares,
                    size_t flags)
{
    size_t next_child = 1;
    size_t entries = 0;
    for (size_t i = 0; i < tree->node_count; i++) {
        const size_t test = saved->tests[i] & ~flags;
        if (i >= next_child || test > design->columns) {
            return false;
        }
        if (test == 0) {
            if (!restore_leaf(tree, &tree->nodes[i], saved->numbers[i], &entries, has_shares)) {
                return false;
            }
            continue;
        }
        const Node split = {
            .mask = saved->numbers[i],
            .child = (uint32_t)next_child,
            .column = (uint16_t)(test - 1),
            .on_levels = design_column(design, test - 1)->kind == DESIGN_LEVELS,
            .missing_second = saved->tests[i] & flags,
        };
        tree_set_split(tree, i, split);
        next_child += 2;
    }
    return next_child == tree->node_count;
}

static void archive_classes(Tree *tree, size_t class_count, Archive *archive, Arena *arena)
{
    archive_size(archive, &tree->class_entries);
    if (!archive_require(archive, tree->class_entries < UINT32_MAX) ||
        !archive_structs(archive, arena, (void *)&tree->classes, tree->class_entries,
                         sizeof *tree->classes)) {
        return;
    }
    archive_numbers(archive, tree->classes, 2 * tree->class_entries, sizeof(uint32_t));
    bool sound = tree->class_entries > 0;
    for (size_t i = 0; i < tree->class_entries; i++) {
        sound &= tree->classes[i].label < class_count && tree->classes[i].rows > 0;
    }
    archive_require(archive, sound);
}

static void archive_tree(Tree *tree, Combine combine, const Design *design, Archive *archive,
                         Arena *arena)
{
    const size_t class_count = combine == COMBINE_SUM ? 0 : design->data->class_count;
    if (class_count > 2) {
        archive_classes(tree, class_count, archive, arena);
    }
    archive_size(archive, &tree->node_count);
    const size_t count = tree->node_count;
    if (!archive_require(archive, count < UINT32_MAX) ||
        !archive_structs(archive, arena, (void *)&tree->nodes, count, sizeof *tree->nodes)) {
        return;
    }
    Arena scratch = {0};
    const SavedNodes saved = {ARENA_ARRAY(&scratch, uint16_t, count),
                              ARENA_ARRAY(&scratch, uint64_t, count)};
    if (!saved.tests || !saved.numbers) {
        archive->out_of_memory = true;
        arena_free(&scratch);
        return;
    }
    if (!archive->reading) {
        flatten(tree, &saved);
    }
    archive_numbers(archive, saved.tests, count, sizeof *saved.tests);
    archive_numbers(archive, saved.numbers, count, sizeof *saved.numbers);
    if (archive->reading) {
        const size_t flags = archive_since(archive, 3) ? MISSING_SECOND : 0;
        archive_require(archive, restore(tree, &saved, design, class_count > 0, flags));
    }
    arena_free(&scratch);
    if (combine == COMBINE_NONE &&
        archive_structs(archive, arena, (void *)&tree->stats, count, sizeof *tree->stats)) {
        archive_numbers(archive, tree->stats, 2 * count, sizeof(uint32_t));
    }
}

static void archive_sums(TreeEnsemble *ensemble, size_t class_count, Archive *archive, Arena *arena)
{
    archive_size(archive, &ensemble->label_count);
    const size_t labels = ensemble->label_count;
    if (!archive_require(archive, labels <= class_count && (labels > 0) == (class_count > 0))) {
        return;
    }
    ensemble->sum_count = labels > 2 ? labels : 1;
    ARCHIVE_ARRAY(archive, arena, ensemble->starts, ensemble->sum_count);
    if (labels > 0) {
        ARCHIVE_ARRAY(archive, arena, ensemble->labels, labels);
    }
    bool sound = archive_require(archive, ensemble->starts && (labels == 0 || ensemble->labels));
    for (size_t i = 0; sound && i < labels; i++) {
        sound = ensemble->labels[i] < class_count;
    }
    archive_require(archive, sound);
}

void tree_ensemble_archive(void **state, const Spec *spec, const Design *design, Archive *archive,
                           Arena *arena)
{
    if (!archive_structs(archive, arena, (void *)state, 1, sizeof(TreeEnsemble))) {
        return;
    }
    TreeEnsemble *ensemble = *state;
    uint32_t combine = ensemble->combine;
    size_t count = archive->reading ? 0 : ensemble->ends[0];
    archive_u32(archive, &combine);
    archive_size(archive, &count);
    archive_double(archive, &ensemble->unit);
    const bool counted = combine == COMBINE_NONE ? count == 1 : count > 0 || combine == COMBINE_SUM;
    if (!archive_require(archive, combine <= COMBINE_SUM && counted && isfinite(ensemble->unit)) ||
        !archive_structs(archive, arena, (void *)&ensemble->trees, count,
                         sizeof *ensemble->trees)) {
        return;
    }
    if (archive->reading) {
        ensemble->combine = (Combine)combine;
        ensemble->tree_count = count;
        ensemble->ends = &ensemble->tree_count;
        ensemble->variants = 1;
        ensemble->log_link = spec_loss(spec).power > 0;
    }
    if (ensemble->combine == COMBINE_SUM) {
        archive_sums(ensemble, design->data->class_count, archive, arena);
    }
    for (size_t t = 0; t < count && archive_require(archive, true); t++) {
        archive_tree(&ensemble->trees[t], ensemble->combine, design, archive, arena);
    }
}
