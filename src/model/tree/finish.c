#include "model/tree/finish.h"

#include <float.h>
#include <stdlib.h>

/* Lists the grown tree's nodes that remain, breadth first, and returns how many. */
static size_t list_nodes(const GrownTree *grown, const bool *kept, uint32_t *sources)
{
    size_t count = 1;
    sources[0] = 0;
    for (size_t i = 0; i < count; i++) {
        sources[count] = grown->nodes[sources[i]].node.child;
        sources[count + 1] = sources[count] + 1;
        count += 2 * (size_t)kept[sources[i]];
    }
    return count;
}

/* A random threshold's is measured only here, since few trees are ever shown. */
static float margin_of(const GrownTree *grown, const GrownNode *node)
{
    if (!grown->training->at_random || !node->node.child || node->node.on_levels) {
        return node->margin;
    }
    const double *cells = grown->training->columns[node->node.column].values;
    double margin = FLT_MAX;
    for (size_t i = node->begin; i < node->end; i++) {
        margin = fmin(margin, fabs(cells[grown->order[i]] - node->node.threshold));
    }
    return (float)margin;
}

static void copy_nodes(const GrownTree *grown, const bool *kept, const uint32_t *sources,
                       const TreeOutput *output)
{
    Tree *tree = output->tree;
    const double unit = grown->training->unit;
    uint32_t child = 1;
    for (size_t i = 0; i < tree->node_count; i++) {
        const GrownNode *source = &grown->nodes[sources[i]];
        if (tree->stats) {
            tree->stats[i] = (NodeStats){source->rows, margin_of(grown, source)};
        }
        if (!kept[sources[i]]) {
            tree->nodes[i] = (Node){.value = source->value};
            if (output->squared_error) {
                *output->squared_error += node_squares(grown, source) * unit * unit;
            }
            continue;
        }
        tree_set_split(tree, i, source->node);
        tree->nodes[i].child = child;
        child += 2;
        if (output->importances) {
            output->importances[source->node.column] += source->gain;
        }
    }
}

/* A leaf lists only the classes that it holds, so many classes cost no memory. */
static bool count_classes(const GrownTree *grown, const uint32_t *sources, const TreeOutput *output,
                          Error *error)
{
    Tree *tree = output->tree;
    Arena scratch = {0};
    uint32_t *places = ARENA_ZEROED(&scratch, uint32_t, grown->training->class_count);
    ClassRows *classes = ARENA_ARRAY(&scratch, ClassRows, grown->nodes[0].end);
    const bool ok = arena_ok(&scratch, error);
    for (size_t i = 0; ok && i < tree->node_count; i++) {
        Node *leaf = &tree->nodes[i];
        if (!leaf->child) {
            leaf->first = (uint32_t)tree->class_entries;
            leaf->count = (uint32_t)node_classes(grown, &grown->nodes[sources[i]], places,
                                                 classes + leaf->first);
            tree->class_entries += leaf->count;
        }
    }
    if (ok) {
        tree->classes = arena_copy(output->arena, classes, tree->class_entries, sizeof *classes);
    }
    arena_free(&scratch);
    return ok && arena_ok(output->arena, error);
}

bool tree_finish(const GrownTree *grown, const bool *kept, const TreeOutput *output, Error *error)
{
    uint32_t *sources = mem_array(grown->node_count + 2, sizeof *sources, error);
    if (!sources) {
        return false;
    }
    const size_t count = list_nodes(grown, kept, sources);
    *output->tree = (Tree){
        .nodes = ARENA_ARRAY(output->arena, Node, count),
        .node_count = count,
        .stats = output->with_stats ? ARENA_ARRAY(output->arena, NodeStats, count) : NULL,
    };
    bool ok = arena_ok(output->arena, error);
    if (ok) {
        copy_nodes(grown, kept, sources, output);
        ok = grown->training->class_count <= 2 || count_classes(grown, sources, output, error);
    }
    free(sources);
    return ok;
}
