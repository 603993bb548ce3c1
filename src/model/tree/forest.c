#include "base/random.h"
#include "base/tasks.h"
#include "model/tree/bags.h"
#include "model/tree/cart.h"
#include "model/tree/ensemble.h"
#include "model/tree/repeats.h"
#include "num/vector.h"

#include <math.h>

/* The share of the rows that a bootstrap sample holds. */
#define DISTINCT_SHARE 0.632

enum { MEMORY_CHECKS = 32 }; /* in one fit */

static const ParamSpec n_estimators = {
    .name = "n_estimators",
    .kind = PARAM_INTEGER,
    .initial = "100",
    .low = 1,
    .high = 100000,
    .logarithmic = true,
    .richer = RICHER_HIGHER,
    .help = "the number of trees; more only steady the result",
};

static const ParamSpec max_features = {
    .name = "max_features",
    .kind = PARAM_AMOUNT,
    .initial = "auto",
    .low = 1,
    .high = DESIGN_COLUMN_LIMIT,
    .words = PARAM_WORDS("auto", "sqrt", "log2", "all"),
    .richer = RICHER_HIGHER,
    .help = "columns tried in each node; auto is sqrt for classes, a third for regression",
};

static const ParamSpec bootstrap = {
    .name = "bootstrap",
    .kind = PARAM_SWITCH,
    .initial = "yes",
    .help = "whether each tree has a bootstrap sample, or all the rows",
};

typedef struct {
    const FitInput *input;
    const uint32_t *repeats; /* of every tree; NULL where each draws its own */
    Training training;
    Limits limits;
    TreeEnsemble *ensemble;
    Arena *arenas;       /* [tree] */
    double *importances; /* [tree][column], or NULL */
} ForestFit;

/* One tree shows what the rest will take. Each is too small for its own allocation to be checked,
 * and other splits' forests may be growing too, so this is asked again now and then. */
static bool admit_later_trees(const TreeEnsemble *ensemble, size_t index, Error *error)
{
    const Tree *tree = &ensemble->trees[index];
    const double bytes =
        (double)(tree->node_count * sizeof(Node) + tree->class_entries * sizeof(ClassRows));
    if (index % divide_up(ensemble->tree_count, MEMORY_CHECKS) != 0 ||
        mem_admit(bytes * (double)(ensemble->tree_count - 1 - index), "the forest", error)) {
        return true;
    }
    return FAIL(
        error,
        "not enough memory: the forest needs %s; raise `min_samples_leaf` or lower `n_estimators`",
        number_bytes(bytes * (double)ensemble->tree_count).chars);
}

static bool grow_tree(void *context, size_t tree, Error *error)
{
    const ForestFit *forest = context;
    const FitInput *input = forest->input;
    const size_t columns = input->design.columns;
    Job part = JOB_PART(input->job, 1 / (double)forest->ensemble->tree_count);
    Pruning pruning = cart_pruning(input->specs[0]);
    const TreeOutput output = {
        .tree = &forest->ensemble->trees[tree],
        .arena = &forest->arenas[tree],
        .importances = forest->importances ? forest->importances + tree * columns : NULL,
    };
    Arena arena = {0};
    GrownTree grown;
    uint32_t *bag =
        forest->repeats ? nullptr : ARENA_ARRAY(&arena, uint32_t, forest->training.rows);
    const bool ok =
        job_check(&part, error) && arena_ok(&arena, error) &&
        (!bag || bags_draw(input, tree, bag, error)) &&
        cart_grow(&grown, &forest->training, bag ? bag : forest->repeats, &forest->limits, &pruning,
                  seed_derive(input->seed, 2 * tree + 1), &part, &arena, error) &&
        cart_finish(&grown, &pruning, &output, &part, error);
    arena_free(&arena);
    return ok && admit_later_trees(forest->ensemble, tree, error);
}

/* Each tree counts alike, as in scikit-learn. */
static void average_importances(const ForestFit *forest, double *importances)
{
    const size_t columns = forest->input->design.columns;
    for (size_t tree = 0; tree < forest->ensemble->tree_count; tree++) {
        const double *own = forest->importances + tree * columns;
        const double total = vector_sum(own, columns);
        for (size_t c = 0; total > 0 && c < columns; c++) {
            importances[c] += own[c] / total;
        }
    }
}

static bool grow_forest(const FitInput *input, Fitted *fitted, Arena *arena, Error *error)
{
    const Design *design = &input->design;
    ForestFit forest = {.input = input, .limits = cart_limits(input->specs[0], design)};
    forest.limits.max_features =
        cart_max_features(input->specs[0], (double)design->columns, design->data->class_count > 0);
    forest.ensemble = tree_ensemble_new(COMBINE_MEAN, input, 1, fitted, error);
    if (!forest.ensemble) {
        return false;
    }
    const size_t trees = forest.ensemble->tree_count;
    forest.arenas = ARENA_ZEROED(arena, Arena, trees);
    if (input->details) {
        forest.importances = ARENA_ZEROED(arena, double, (design->columns * trees));
    }
    const bool bagged = spec_is(input->specs[0], "bootstrap", "yes");
    forest.repeats = bagged ? nullptr : repeats_of(design, arena, error);
    if (!arena_ok(arena, error) || (input->details && bagged && !bags_admit(input, error)) ||
        !cart_read(&forest.training, input, arena, error)) {
        return false;
    }
    forest.ensemble->unit = forest.training.unit;
    const bool ok = tasks_run(input->job, trees, grow_tree, &forest, error);
    for (size_t tree = 0; tree < trees; tree++) {
        arena_absorb(&fitted->arena, &forest.arenas[tree]);
    }
    if (!ok || !input->details) {
        return ok;
    }
    average_importances(&forest, fitted->importances);
    return !bagged || bags_score(input, forest.ensemble, fitted, arena, error);
}

static bool fit(const FitInput *input, Fitted *fitted, Error *error)
{
    Arena arena = {0};
    const bool ok = grow_forest(input, fitted, &arena, error);
    arena_free(&arena);
    return ok;
}

static bool range(const FitInput *input, const char *param, double *low, double *high, Error *error)
{
    if (text_equal(param, "n_estimators")) {
        *low = 1;
        *high = 200;
    } else if (text_equal(param, "max_features")) {
        *low = 1;
        *high = (double)input->design.columns;
    }
    return cart_range(input, param, low, high, error);
}

static double cost(const Spec *spec, const Workload *load)
{
    const double tried = (double)cart_max_features(spec, load->columns, load->width > 1);
    const double share = spec_is(spec, "bootstrap", "yes") ? DISTINCT_SHARE : 1;
    const double each = cart_cost(spec, load, share * load->rows, tried);
    return ranks_cost(load) + spec_number(spec, "n_estimators") * each;
}

const ModelType forest_model = {
    .name = "forest",
    .summary = "a random forest: the mean of many trees, each grown on a bootstrap sample",
    .details =
        "Each tree is grown as `tree` grows it, on its own bootstrap sample, and each node chooses "
        "among max_features columns drawn at random. The forest predicts the mean of its trees' "
        "values or class shares. It is a strong first choice for a table: it needs no scaling and "
        "little tuning, and a wide gap between its training and test scores is normal. It cannot "
        "predict beyond the range of the training targets.\n\n"
        "`fit` also scores each row by the trees whose samples left it out: the out-of-bag score. "
        "A group, and a row with its noisy copies, is drawn whole.\n\n"
        "splitter=random bootstrap=no gives extremely randomised trees, which predict more "
        "smoothly. They have no out-of-bag score, and in regression often gain from a higher "
        "max_features.\n\n"
        "A full regression forest takes 2 kB for each training row; min_samples_leaf=5 cuts that "
        "to about a quarter.\n\n"
        "Unlike scikit-learn's, a regression forest tries a third of the columns in each node, not "
        "all of them (max_features=all), and a row that is drawn twice counts twice towards the "
        "min_samples limits.",
    .regression = true,
    .classification = true,
    .params = PARAM_SPECS(&n_estimators, &max_features, &bootstrap, CART_PARAMS),
    .encoding = ENCODE_LEVELS,
    .complexity = "min_samples_leaf",
    .companion = "max_features",
    .companion_values = "0.2,0.6",
    .trace = TRACE_OUT_OF_BAG,
    .path_params = PARAM_WORDS("n_estimators"),
    .fit = fit,
    .predict = tree_ensemble_predict,
    .archive = tree_ensemble_archive,
    .cost = cost,
    .describe = tree_ensemble_describe,
    .range = range,
    .prepare = cart_prepare,
};
