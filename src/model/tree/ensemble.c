#include "model/tree/ensemble.h"

TreeEnsemble *tree_ensemble_new(Combine combine, const FitInput *input, size_t round_trees,
                                Fitted *fitted, Error *error)
{
    Arena *arena = &fitted->arena;
    TreeEnsemble *ensemble = ARENA_ARRAY(arena, TreeEnsemble, 1);
    size_t *ends = ARENA_ARRAY(arena, size_t, input->variants);
    if (!arena_ok(arena, error)) {
        return NULL;
    }
    *ensemble =
        (TreeEnsemble){.combine = combine, .ends = ends, .variants = input->variants, .unit = 1};
    for (size_t v = 0; v < input->variants; v++) {
        ends[v] = combine == COMBINE_NONE
                      ? v + 1
                      : round_trees * spec_count(input->specs[v], "n_estimators", 1);
        ensemble->tree_count = MAX(ensemble->tree_count, ends[v]);
    }
    ensemble->trees = ARENA_ZEROED(arena, Tree, ensemble->tree_count);
    if (input->details) {
        fitted->importances = ARENA_ZEROED(arena, double, input->design.columns);
    }
    fitted->state = ensemble;
    return arena_ok(arena, error) ? ensemble : NULL;
}
