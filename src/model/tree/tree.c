#include "model/tree/cart.h"
#include "model/tree/ensemble.h"
#include "model/tree/repeats.h"

typedef struct {
    const FitInput *input;
    Fitted *fitted;
    TreeEnsemble *ensemble;
    GrownTree grown;
    const uint32_t *pruning_set;
} Variants;

static bool finish_variant(const Variants *variants, size_t v, Error *error)
{
    Fitted *fitted = variants->fitted;
    Pruning pruning = cart_pruning(variants->input->specs[v]);
    pruning.pruning_set = variants->pruning_set;
    const TreeOutput output = {
        .tree = &variants->ensemble->trees[v],
        .arena = &fitted->arena,
        .with_stats = v == 0,
        .importances = v == 0 ? fitted->importances : NULL,
        .squared_error = fitted->squared_errors ? &fitted->squared_errors[v] : NULL,
    };
    return cart_finish(&variants->grown, &pruning, &output, variants->input->job, error);
}

/* One grown tree is grown, as deep as any variant asks, and each variant is a pruning of it. */
static bool fit_variants(const FitInput *input, Fitted *fitted, Arena *arena, Error *error)
{
    const Design *design = &input->design;
    Limits limits = cart_limits(input->specs[0], design);
    for (size_t v = 1; v < input->variants; v++) {
        const size_t depth = cart_pruning(input->specs[v]).max_depth;
        limits.max_depth = MAX(limits.max_depth, depth);
    }
    Pruning pruning = cart_pruning(input->specs[0]);
    if (design->data->task == TASK_REGRESSION && pruning.method != PRUNE_REDUCED_ERROR) {
        fitted->squared_errors = ARENA_ZEROED(&fitted->arena, double, input->variants);
    }
    Variants variants = {input, fitted,
                         .ensemble = tree_ensemble_new(COMBINE_NONE, input, 1, fitted, error)};
    Training training;
    const uint32_t *repeats = variants.ensemble ? repeats_of(design, arena, error) : NULL;
    if (repeats) {
        variants.ensemble->fixed_point = training_fixed_point(design);
    }
    if (!repeats || !cart_read(&training, input, arena, error) ||
        !cart_grow(&variants.grown, &training, repeats, &limits, &pruning, input->seed, input->job,
                   arena, error)) {
        return false;
    }
    variants.ensemble->unit = training.unit;
    variants.pruning_set = pruning.pruning_set;
    for (size_t v = 0; v < input->variants; v++) {
        if (!finish_variant(&variants, v, error)) {
            return false;
        }
    }
    fitted->leaves = input->details ? tree_leaves(&variants.ensemble->trees[0]) : 0;
    return true;
}

static bool fit(const FitInput *input, Fitted *fitted, Error *error)
{
    Arena arena = {0};
    const bool ok = fit_variants(input, fitted, &arena, error);
    arena_free(&arena);
    return ok;
}

static double cost(const Spec *spec, const Workload *load)
{
    return ranks_cost(load) + cart_cost(spec, load, load->rows, load->columns);
}

const ModelType tree_model = {
    .name = "tree",
    .summary = "a decision tree: yes-or-no questions on one column at a time",
    .details =
        "Each split is the one that lowers impurity most: squared error for regression, Gini or "
        "entropy (in bits) for classes. A threshold lies midway between two training values. A "
        "leaf predicts its rows' mean or class shares. Use a tree when people must be able to "
        "read the model; left unrestrained it memorises its training rows, and a forest or boost "
        "usually predicts better.\n\n"
        "max_depth and the min_samples limits stop growth early. The grown tree is then cut back "
        "as prune says, and lastly by ccp_alpha, which keeps the subtree with the least mean "
        "impurity + ccp_alpha * leaves.\n\n"
        "prune=reduced_error grows on two thirds of the training rows, and cuts every branch that "
        "does not lower the error on the other third.\n\n"
        "prune=chi2 cuts a split unless a likelihood-ratio chi-square test (F for regression) "
        "supports it at the 5% level, allowing for all the columns and thresholds searched. A weak "
        "split stays if it leads to an overwhelming one.\n\n"
        "prune=mdl keeps the subtree that states the targets most briefly, counting the length of "
        "each split's column, threshold and leaves. Numeric targets are coded as Gaussian.\n\n"
        "splitter=random tries one threshold of each column, drawn evenly from its range in the "
        "node; for a category, one place in the order of its levels.\n\n"
        "Under impute=auto, each split tries a column's missing cells on either side, and alone "
        "against all the rest. A node that met none sends them to its larger side. A column that "
        "no training row lacks is filled with its median, as all are under pca or augment.\n\n"
        "A level that a node never met goes with its larger side. One that training never saw, "
        "or a blank where it had none, goes with the typical rare levels: to the side with the "
        "greater sum of n / (n + 20)^2 over its levels, n being a level's training rows.\n\n"
        "Unlike scikit-learn's, the tree splits a category's levels into two sets directly. The "
        "best sets are found exactly for regression and two classes; with more, levels are ordered "
        "by the share of each of the node's four commonest classes in turn. Values are compared in "
        "double precision, not single, "
        "so timestamps split correctly. The seed settles ties between columns.",
    .regression = true,
    .classification = true,
    .params = PARAM_SPECS(CART_PARAMS),
    .encoding = ENCODE_LEVELS,
    .cure = "prune=chi2",
    .complexity = "max_depth",
    .companion = "min_samples_leaf",
    .companion_values = "1,5,20",
    .path_params = PARAM_WORDS("max_depth", "ccp_alpha"),
    .fit = fit,
    .predict = tree_ensemble_predict,
    .archive = tree_ensemble_archive,
    .cost = cost,
    .describe = tree_ensemble_describe,
    .range = cart_range,
    .prepare = cart_prepare,
};
