#include "model/tree/finish.h"

#include <stdlib.h>

/* Lists the draft's nodes that remain, breadth first, and returns how many. */
static size_t list_nodes(const Draft *draft, const bool *kept, uint32_t *sources)
{
    size_t count = 1;
    sources[0] = 0;
    for (size_t i = 0; i < count; i++) {
        sources[count] = draft->nodes[sources[i]].node.child;
        sources[count + 1] = sources[count] + 1;
        count += 2 * (size_t)kept[sources[i]];
    }
    return count;
}

static void copy_nodes(const Draft *draft, const bool *kept, const uint32_t *sources,
                       const TreeOutput *output)
{
    Tree *tree = output->tree;
    const double unit = draft->training->unit;
    uint32_t child = 1;
    for (size_t i = 0; i < tree->node_count; i++) {
        const DraftNode *source = &draft->nodes[sources[i]];
        if (tree->facts) {
            tree->facts[i] = (NodeFacts){source->rows, source->margin};
        }
        if (!kept[sources[i]]) {
            tree->nodes[i] = (Node){.value = source->value};
            if (output->squared_error) {
                *output->squared_error += draft_squares(draft, source) * unit * unit;
            }
            continue;
        }
        tree->nodes[i] = source->node;
        tree->nodes[i].child = child;
        tree->has_levels |= source->node.on_levels;
        child += 2;
        if (output->importances) {
            output->importances[source->node.column] += source->gain;
        }
    }
}

/* A leaf lists only the classes that it holds, so many classes cost no memory. */
static bool count_classes(const Draft *draft, const uint32_t *sources, const TreeOutput *output,
                          Error *error)
{
    Tree *tree = output->tree;
    Arena scratch = {0};
    uint32_t *places = ARENA_ZEROED(&scratch, uint32_t, draft->training->class_count);
    ClassRows *classes = ARENA_ARRAY(&scratch, ClassRows, draft->nodes[0].end);
    const bool ok = arena_ok(&scratch, error);
    for (size_t i = 0; ok && i < tree->node_count; i++) {
        Node *leaf = &tree->nodes[i];
        if (!leaf->child) {
            leaf->first = (uint32_t)tree->class_entries;
            leaf->count = (uint32_t)draft_classes(draft, &draft->nodes[sources[i]], places,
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

bool draft_finish(const Draft *draft, const bool *kept, const TreeOutput *output, Error *error)
{
    uint32_t *sources = mem_array(draft->node_count + 2, sizeof *sources, error);
    if (!sources) {
        return false;
    }
    const size_t count = list_nodes(draft, kept, sources);
    *output->tree = (Tree){
        .nodes = ARENA_ARRAY(output->arena, Node, count),
        .node_count = count,
        .facts = output->with_facts ? ARENA_ARRAY(output->arena, NodeFacts, count) : NULL,
    };
    bool ok = arena_ok(output->arena, error);
    if (ok) {
        copy_nodes(draft, kept, sources, output);
        ok = draft->training->class_count <= 2 || count_classes(draft, sources, output, error);
    }
    free(sources);
    return ok;
}
