#include "model/tree/cart.h"

#include "base/random.h"
#include "model/tree/grow.h"
#include "model/tree/repeats.h"
#include "model/tree/responses.h"

#include <math.h>
#include <stdlib.h>

#define PRUNING_SHARE (1.0 / 3)

const ParamSpec cart_criterion = {
    .name = "criterion",
    .kind = PARAM_CHOICE,
    .initial = "gini",
    .words = PARAM_WORDS("gini", "entropy"),
    .help = "the impurity of classes; regression always uses squared error",
    .relevance = FOR_CLASSES,
};

const ParamSpec cart_splitter = {
    .name = "splitter",
    .kind = PARAM_CHOICE,
    .initial = "best",
    .words = PARAM_WORDS("best", "random"),
    .help = "try every threshold of a column, or one drawn at random",
};

const ParamSpec cart_max_depth = {
    .name = "max_depth",
    .kind = PARAM_INTEGER,
    .initial = "none",
    .low = 1,
    .high = 1e6,
    .words = PARAM_WORDS("none"),
    .richer = RICHER_HIGHER,
    .help = "the most splits from the root to a leaf",
};

const ParamSpec cart_min_samples_split = {
    .name = "min_samples_split",
    .kind = PARAM_AMOUNT,
    .initial = "2",
    .low = 2,
    .high = 1e9,
    .logarithmic = true,
    .richer = RICHER_LOWER,
    .help = "the fewest rows that a node needs to be split, or that fraction of all",
};

const ParamSpec cart_min_samples_leaf = {
    .name = "min_samples_leaf",
    .kind = PARAM_AMOUNT,
    .initial = "1",
    .low = 1,
    .high = 1e9,
    .logarithmic = true,
    .richer = RICHER_LOWER,
    .help = "the fewest rows in a leaf, or that fraction of all",
};

const ParamSpec cart_ccp_alpha = {
    .name = "ccp_alpha",
    .kind = PARAM_REAL,
    .initial = "0",
    .low = 0,
    .high = INFINITY,
    .logarithmic = true,
    .richer = RICHER_LOWER,
    .help = "the price of a leaf in cost-complexity pruning, in mean impurity",
};

const ParamSpec cart_prune = {
    .name = "prune",
    .kind = PARAM_CHOICE,
    .initial = "none",
    .words = PARAM_WORDS("none", "reduced_error", "chi2", "mdl"),
    .help = "cut back by a pruning set, a significance test or description length",
};

bool cart_read(Training *training, const FitInput *input, Arena *arena, Error *error)
{
    const bool entropy = spec_is(input->specs[0], "criterion", "entropy");
    return training_read(training, input, entropy, cart_splits_at_random(input->specs[0]), arena,
                         error);
}

bool cart_splits_at_random(const Spec *spec)
{
    return spec_is(spec, "splitter", "random");
}

bool cart_prepare(const PrepareInput *input, Arena *arena, const void **shared, Error *error)
{
    return cart_splits_at_random(input->spec) || ranks_prepare(input, arena, shared, error);
}

Limits cart_limits(const Spec *spec, const Design *design)
{
    const size_t rows = sample_total(&design->sample);
    const size_t min_split = param_amount(spec_value(spec, "min_samples_split"), rows);
    const size_t min_leaf = param_amount(spec_value(spec, "min_samples_leaf"), rows);
    /* Under real weights a limit is on the weight, but the least ones still allow any rows. */
    const double row = fmax(training_fixed_point(design), 1);
    return (Limits){
        .max_depth = spec_count(spec, "max_depth", SIZE_MAX),
        .min_split = min_split > 2 ? (uint32_t)fmin((double)min_split * row, UINT32_MAX) : 2,
        .min_leaf = min_leaf > 1 ? (uint32_t)fmin((double)min_leaf * row, UINT32_MAX) : 1,
        .max_features = design->columns,
    };
}

size_t cart_max_features(const Spec *spec, double columns, bool classes)
{
    const ParamValue *value = spec_value(spec, "max_features");
    double tried = value->fraction ? value->number * columns * (1 + 1e-12) : value->number;
    if (spec_is(spec, "max_features", "auto")) {
        tried = classes ? sqrt(columns) : columns / 3;
    } else if (spec_is(spec, "max_features", "sqrt")) {
        tried = sqrt(columns);
    } else if (spec_is(spec, "max_features", "log2")) {
        tried = log2(columns);
    }
    return (size_t)fmax(fmin(tried, columns), 1); /* "all" is NaN */
}

Pruning cart_pruning(const Spec *spec)
{
    return (Pruning){
        .max_depth = spec_count(spec, "max_depth", SIZE_MAX),
        .method = (PruneMethod)(int)spec_value(spec, "prune")->number,
        .ccp_alpha = spec_number(spec, "ccp_alpha"),
    };
}

bool cart_grow(GrownTree *grown, const Training *training, const uint32_t *repeats,
               const Limits *limits, Pruning *pruning, uint64_t seed, Job *job, Arena *arena,
               Error *error)
{
    if (pruning->method == PRUNE_REDUCED_ERROR) {
        uint32_t *growing = arena_copy(arena, repeats, training->rows, sizeof *repeats);
        uint32_t *held = ARENA_ARRAY(arena, uint32_t, training->rows);
        if (!arena_ok(arena, error) ||
            !repeats_hold_out(training->design, PRUNING_SHARE, seed_derive(seed, 1), growing, held,
                              error)) {
            return false;
        }
        if (training->fixed_point > 0) {
            training_weigh(training, held);
        }
        repeats = growing;
        pruning->pruning_set = held;
    }
    if (training->fixed_point > 0) {
        uint32_t *weighed = arena_copy(arena, repeats, training->rows, sizeof *repeats);
        if (!arena_ok(arena, error)) {
            return false;
        }
        training_weigh(training, weighed);
        repeats = weighed;
    }
    return tree_grow(grown, training, repeats, limits, seed_derive(seed, 0), job, arena, error);
}

bool cart_finish(const GrownTree *grown, const Pruning *pruning, const TreeOutput *output, Job *job,
                 Error *error)
{
    bool *kept = mem_array(grown->node_count, sizeof *kept, error);
    const bool ok = kept && job_check(job, error) && tree_prune(grown, pruning, kept, job, error) &&
                    tree_finish(grown, kept, output, error);
    free(kept);
    return ok;
}

/* The variance of the responses, or for classes the most that their impurity can be. */
static bool whole_impurity(const FitInput *input, double *impurity, Error *error)
{
    const Design *design = &input->design;
    const double classes = (double)design->data->class_count;
    if (classes > 0) {
        const bool entropy = spec_is(input->specs[0], "criterion", "entropy");
        *impurity = entropy ? log2(classes) : 1 - 1 / classes;
        return true;
    }
    Arena arena = {0};
    double unit = 1;
    const double *responses = read_responses(design, &unit, &arena, error);
    double mean = 0;
    double squares = 0;
    for (size_t i = 0; responses && i < design->sample.size; i++) {
        const double step = responses[i] - mean;
        mean += step / (double)(i + 1);
        squares += step * (responses[i] - mean);
    }
    *impurity = squares / (double)design->sample.size * unit * unit;
    const bool ok = responses != NULL;
    arena_free(&arena);
    return ok;
}

bool cart_range(const FitInput *input, const char *param, double *low, double *high, Error *error)
{
    const double rows = (double)sample_total(&input->design.sample);
    if (text_equal(param, "max_depth")) {
        *low = 1;
        *high = fmax(2, ceil(1.5 * log2(rows)));
    } else if (text_equal(param, "min_samples_leaf")) {
        *low = 1;
        *high = fmax(2, floor(rows / 8));
    } else if (text_equal(param, "min_samples_split")) {
        *low = 2;
        *high = fmax(4, floor(rows / 4));
    } else if (text_equal(param, "ccp_alpha")) {
        double impurity = 0;
        if (!whole_impurity(input, &impurity, error)) {
            return false;
        }
        if (isnormal(impurity / rows / 10)) {
            *low = impurity / rows / 10;
            *high = impurity / 4;
        }
    }
    return true;
}

double cart_cost(const Spec *spec, const Workload *load, double rows, double columns)
{
    const size_t min_leaf = param_amount(spec_value(spec, "min_samples_leaf"), (size_t)load->rows);
    const double leaves = fmax(rows / fmax((double)min_leaf, 1), 2);
    const double depth = fmin(1.3 * log2(leaves), spec_number(spec, "max_depth"));
    const bool sorts =
        load->width > 2 || (load->width > 1 && spec_is(spec, "criterion", "entropy"));
    const double in_rows = rows * depth * (columns * (sorts ? 7e-9 : 2e-9) + 5e-9);
    const double in_nodes =
        fmin(load->width > 1 ? leaves / 4 : leaves, exp2(depth)) * columns * 3e-8;
    return in_rows + in_nodes + load->rows * depth * 2e-9;
}
