#include "model/tree/grove.h"

Grove *grove_new(Combine combine, const FitInput *input, size_t round_trees, Fitted *fitted,
                 Error *error)
{
    Arena *arena = &fitted->arena;
    Grove *grove = ARENA_ARRAY(arena, Grove, 1);
    size_t *ends = ARENA_ARRAY(arena, size_t, input->variants);
    if (!arena_ok(arena, error)) {
        return NULL;
    }
    *grove = (Grove){.combine = combine, .ends = ends, .variants = input->variants, .unit = 1};
    for (size_t v = 0; v < input->variants; v++) {
        ends[v] = combine == COMBINE_NONE
                      ? v + 1
                      : round_trees * spec_count(input->specs[v], "n_estimators", 1);
        grove->tree_count = MAX(grove->tree_count, ends[v]);
    }
    grove->trees = ARENA_ZEROED(arena, Tree, grove->tree_count);
    if (input->details) {
        fitted->importances = ARENA_ZEROED(arena, double, input->design.columns);
    }
    fitted->state = grove;
    return arena_ok(arena, error) ? grove : NULL;
}
