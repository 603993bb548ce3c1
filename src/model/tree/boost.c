#include "base/random.h"
#include "base/tasks.h"
#include "model/stopping.h"
#include "model/tree/cart.h"
#include "model/tree/ensemble.h"
#include "model/tree/leafwise.h"
#include "model/tree/loss.h"
#include "model/tree/repeats.h"
#include "model/tree/staged.h"
#include "num/vector.h"

/* In log odds. A rare class has so small a Hessian that a full Newton step overshoots wildly. */
#define MAX_CLASS_STEP 10.0

/* Likewise for the log of a mean that is far from a leaf's targets. */
#define MAX_LOG_STEP 3.0

static const ParamSpec n_estimators = {
    .name = "n_estimators",
    .kind = PARAM_INTEGER,
    .initial = "200",
    .low = 1,
    .high = 100000,
    .logarithmic = true,
    .richer = RICHER_HIGHER,
    .help = "the number of rounds; each adds a tree, or one for each of many classes",
};

static const ParamSpec learning_rate = {
    .name = "learning_rate",
    .kind = PARAM_REAL,
    .initial = "0.1",
    .low = 0,
    .high = 1,
    .above_low = true,
    .logarithmic = true,
    .richer = RICHER_HIGHER,
    .help = "the share of each tree's correction that is applied",
};

static const ParamSpec max_leaf_nodes = {
    .name = "max_leaf_nodes",
    .kind = PARAM_INTEGER,
    .initial = "31",
    .low = 2,
    .high = 4096,
    .logarithmic = true,
    .richer = RICHER_HIGHER,
    .help = "the most leaves in a tree",
};

static const ParamSpec min_samples_leaf = {
    .name = "min_samples_leaf",
    .kind = PARAM_AMOUNT,
    .initial = "20",
    .low = 1,
    .high = 1e9,
    .logarithmic = true,
    .richer = RICHER_LOWER,
    .help = "the fewest rows in a leaf, or that fraction of all",
};

static const ParamSpec l2_regularization = {
    .name = "l2_regularization",
    .kind = PARAM_REAL,
    .initial = "0",
    .low = 0,
    .high = 1e12,
    .logarithmic = true,
    .richer = RICHER_LOWER,
    .help = "the penalty on the squares of the leaves' values",
};

static const ParamSpec subsample = {
    .name = "subsample",
    .kind = PARAM_REAL,
    .initial = "1",
    .low = 0,
    .high = 1,
    .above_low = true,
    .step = 0.1,
    .help = "the chance that a row is learned from in each round",
};

static const ParamSpec max_features = {
    .name = "max_features",
    .kind = PARAM_AMOUNT,
    .initial = "all",
    .low = 1,
    .high = DESIGN_COLUMN_LIMIT,
    .words = PARAM_WORDS("sqrt", "log2", "all"),
    .richer = RICHER_HIGHER,
    .help = "columns tried in each node, or that fraction of all",
};

static const ParamSpec path_smooth = {
    .name = "path_smooth",
    .kind = PARAM_REAL,
    .initial = "0",
    .low = 0,
    .high = 1e9,
    .logarithmic = true,
    .richer = RICHER_LOWER,
    .help = "draws each node's value towards its parent's, which counts as so many rows",
};

typedef struct {
    const FitInput *input;
    Fitted *fitted;
    TreeEnsemble *ensemble;
    BoostLimits limits;
    Bins bins;
    BoostLoss loss;
    uint32_t *repeats, *held; /* [design row]; the second is NULL without early stopping */
    RoundRows rows;
    size_t round;
    LeafwiseGrower *growers;
    size_t grower_count;
    double *gains; /* [sum][column], since the last round that is sure to be kept; or NULL */
    StagedPredictions staged; /* for the validation rows, where the fit is given some */
} Boosting;

static BoostLimits read_limits(const Spec *spec, size_t rows, double columns, bool classes)
{
    const size_t min_leaf = MAX(param_amount(spec_value(spec, "min_samples_leaf"), rows), 1);
    const size_t depth = spec_count(spec, "max_depth", SIZE_MAX);
    const size_t possible = MIN(MAX(rows / min_leaf, 1), (size_t)1 << MIN(depth, 30));
    const size_t leaves = spec_count(spec, "max_leaf_nodes", 0);
    return (BoostLimits){
        .max_leaves = MIN(leaves, possible),
        .max_depth = depth,
        .max_features = cart_max_features(spec, columns, classes),
        .at_random = cart_splits_at_random(spec),
        .min_leaf = (uint32_t)min_leaf,
        .l2 = spec_number(spec, "l2_regularization"),
        .path_smooth = spec_number(spec, "path_smooth"),
        .learning_rate = spec_number(spec, "learning_rate"),
        .max_step = classes                     ? MAX_CLASS_STEP
                    : spec_loss(spec).power > 0 ? MAX_LOG_STEP
                                                : INFINITY,
    };
}

/* A group is in or out as a whole. */
static void choose_rows(Boosting *boosting, double share)
{
    const Design *design = &boosting->input->design;
    const int32_t *groups = design->data->groups;
    const uint64_t seed = seed_derive(boosting->input->seed, boosting->round + 1);
    RoundRows *rows = &boosting->rows;
    rows->total = 0;
    for (uint32_t i = 0; i < design->sample.size; i++) {
        const uint64_t unit = groups ? (uint64_t)groups[sample_row(&design->sample, i)] : i;
        const bool chosen = rng_uniform(&(Rng){seed + unit}) < share;
        rows->repeats[i] = chosen * boosting->repeats[i];
        rows->total += rows->repeats[i];
    }
}

static bool grow_trees(void *context, size_t index, Error *error)
{
    const Boosting *boosting = context;
    const BoostLoss *loss = &boosting->loss;
    LeafwiseGrower *grower = &boosting->growers[index];
    for (size_t sum = index; sum < loss->sum_count; sum += boosting->grower_count) {
        Tree *tree = &boosting->ensemble->trees[boosting->round * loss->sum_count + sum];
        double *gains =
            boosting->gains ? boosting->gains + sum * boosting->bins.column_count : NULL;
        const uint64_t seed =
            seed_derive(boosting->input->seed, ~(uint64_t)(tree - boosting->ensemble->trees));
        if (!leafwise_grow(grower, sum, seed, tree, gains, error)) {
            return false;
        }
    }
    return true;
}

static void record_losses(const Boosting *boosting, double held_loss)
{
    Trace *trace = &boosting->fitted->trace;
    const BoostLoss *loss = &boosting->loss;
    trace->steps[trace->count] = (double)boosting->round + 1;
    trace->train[trace->count] =
        boost_loss_reported(loss, boost_loss_mean(loss, boosting->repeats));
    if (trace->held_out) {
        trace->held_out[trace->count] = boost_loss_reported(loss, held_loss);
    }
    trace->count++;
}

static void keep_gains(const Boosting *boosting)
{
    const size_t columns = boosting->bins.column_count;
    for (size_t sum = 0; sum < boosting->loss.sum_count; sum++) {
        vector_axpy(1, boosting->gains + sum * columns, boosting->fitted->importances, columns);
    }
    vector_fill(0, boosting->gains, boosting->loss.sum_count * columns);
}

/* Each variant ends at the best round that its own n_estimators reaches. */
static bool run_rounds(Boosting *boosting, Error *error)
{
    const FitInput *input = boosting->input;
    TreeEnsemble *ensemble = boosting->ensemble;
    const size_t sums = ensemble->sum_count;
    const size_t rounds = ensemble->tree_count / sums;
    const double share = spec_number(input->specs[0], "subsample");
    const size_t patience = spec_count(input->specs[0], "patience", 0);
    double least_loss = INFINITY;
    size_t kept = 0;
    for (; boosting->round < rounds && boosting->round - kept < patience; boosting->round++) {
        if (boosting->round == 0 || share < 1) {
            choose_rows(boosting, share);
        }
        if (!tasks_run(input->job, boosting->grower_count, grow_trees, boosting, error) ||
            !boost_loss_refresh(&boosting->loss, input->job, error)) {
            return false;
        }
        double held_loss = boosting->held ? boost_loss_mean(&boosting->loss, boosting->held) : NAN;
        if (input->validation &&
            !staged_judge(&boosting->staged, ensemble, boosting->round + 1, &held_loss, error)) {
            return false;
        }
        if ((!boosting->held && !input->validation) || held_loss < least_loss) {
            least_loss = held_loss;
            kept = boosting->round + 1;
        }
        for (size_t v = 0; v < ensemble->variants; v++) {
            if (ensemble->ends[v] == (boosting->round + 1) * sums) {
                ensemble->ends[v] = kept * sums;
            }
        }
        if (input->details) {
            record_losses(boosting, held_loss);
        }
        if (input->details && kept > boosting->round) {
            keep_gains(boosting);
        }
        job_advance(input->job, 1 / (double)rounds);
    }
    ensemble->tree_count = kept * sums;
    for (size_t v = 0; v < ensemble->variants; v++) {
        ensemble->ends[v] = MIN(ensemble->ends[v], ensemble->tree_count);
    }
    boosting->fitted->iterations = input->details || input->validation ? kept : 0;
    if (boosting->held && boosting->round - kept < patience && input->details) {
        strings_add(
            &boosting->fitted->notes,
            "early stopping did not stop within %zu rounds; a higher n_estimators may score better",
            rounds);
    }
    return true;
}

static bool start_details(Boosting *boosting, Arena *arena, Error *error)
{
    const BoostLoss *loss = &boosting->loss;
    const size_t rounds = boosting->ensemble->tree_count / loss->sum_count;
    Arena *lasting = &boosting->fitted->arena;
    boosting->fitted->trace = (Trace){
        .step_name = "round",
        .loss_name = boost_loss_name(loss),
        .steps = ARENA_ARRAY(lasting, double, rounds),
        .train = ARENA_ARRAY(lasting, double, rounds),
        .held_out = boosting->held ? ARENA_ARRAY(lasting, double, rounds) : NULL,
    };
    boosting->gains = ARENA_ZEROED(arena, double, loss->sum_count * boosting->bins.column_count);
    return arena_ok(lasting, error) && arena_ok(arena, error);
}

static bool start_rows(Boosting *boosting, Arena *arena, Error *error)
{
    const FitInput *input = boosting->input;
    const size_t rows = input->design.sample.size;
    const bool stops = !input->validation && spec_is(input->specs[0], "early_stopping", "yes");
    if (input->validation && !staged_start(&boosting->staged, input, arena, error)) {
        return false;
    }
    boosting->rows.repeats = ARENA_ARRAY(arena, uint32_t, rows);
    boosting->held = stops ? ARENA_ARRAY(arena, uint32_t, rows) : NULL;
    boosting->repeats = repeats_of(&input->design, arena, error);
    return boosting->repeats &&
           (!stops || repeats_hold_out(
                          &input->design, spec_number(input->specs[0], "validation_fraction"),
                          seed_derive(input->seed, 0), boosting->repeats, boosting->held, error));
}

static bool start(Boosting *boosting, Arena *arena, Error *error)
{
    const FitInput *input = boosting->input;
    Fitted *fitted = boosting->fitted;
    BoostLoss *loss = &boosting->loss;
    if (!start_rows(boosting, arena, error) ||
        !boost_loss_start(loss, input->specs[0], &input->design, boosting->repeats, &fitted->arena,
                          arena, error) ||
        !boost_loss_refresh(loss, input->job, error) ||
        !bins_make(&boosting->bins, input, boosting->repeats, arena, error)) {
        return false;
    }
    TreeEnsemble *ensemble = boosting->ensemble =
        tree_ensemble_new(COMBINE_SUM, input, loss->sum_count, fitted, error);
    const size_t growers = MIN(loss->sum_count, runner_threads(input->job->runner));
    boosting->growers = ARENA_ZEROED(arena, LeafwiseGrower, growers);
    if (!ensemble || !arena_ok(arena, error)) {
        return false;
    }
    ensemble->unit = loss->unit;
    ensemble->log_link = loss_has_log_link(&loss->regression);
    ensemble->starts = loss->starts;
    ensemble->sum_count = loss->sum_count;
    ensemble->labels = loss->labels;
    ensemble->label_count = loss->label_count;
    const bool classes = loss->label_count > 0;
    const size_t rows = sample_total(&input->design.sample);
    boosting->limits = read_limits(input->specs[0], rows, (double)input->design.columns, classes);
    boosting->limits.l2 *=
        fit_penalty_scale(input->design.data) /
        (ensemble->log_link ? pow(loss->unit, loss_degree(&loss->regression)) : 1);
    if (boosting->limits.max_leaves < 2) {
        strings_add(
            &fitted->notes,
            "boost cannot split so few rows, and predicts a constant; lower `min_samples_leaf`");
    }
    for (; boosting->grower_count < growers; boosting->grower_count++) {
        LeafwiseGrower *grower = &boosting->growers[boosting->grower_count];
        *grower = (LeafwiseGrower){&boosting->limits, loss, &boosting->rows, .job = input->job};
        if (!leafwise_start(grower, &boosting->bins, arena, error)) {
            return false;
        }
    }
    return !input->details || start_details(boosting, arena, error);
}

static bool fit(const FitInput *input, Fitted *fitted, Error *error)
{
    Arena arena = {0};
    Boosting boosting = {.input = input, .fitted = fitted};
    const bool ok = start(&boosting, &arena, error) && run_rounds(&boosting, error);
    for (size_t i = 0; i < boosting.grower_count; i++) {
        arena_absorb(&fitted->arena, &boosting.growers[i].trees);
    }
    arena_free(&arena);
    return ok;
}

static bool range(const FitInput *input, const char *param, double *low, double *high, Error *error)
{
    static const struct {
        const char *param;
        double low, high;
    } ranges[] = {
        {"n_estimators", 1, 500}, {"learning_rate", 0.01, 0.5}, {"max_leaf_nodes", 2, 128},
        {"max_depth", 1, 12},     {"subsample", 0.3, 1},        {"l2_regularization", 0.01, 1000},
        {"path_smooth", 1, 500},
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        if (text_equal(param, ranges[i].param)) {
            *low = ranges[i].low;
            *high = ranges[i].high;
            return true;
        }
    }
    return cart_range(input, param, low, high, error);
}

static double cost(const Spec *spec, const Workload *load)
{
    const double leaves =
        (double)read_limits(spec, (size_t)load->rows, load->columns, false).max_leaves;
    const double cells = load->rows * load->columns * spec_number(spec, "subsample");
    const double filling = cells * (1 + log2(leaves) / 3) * 4e-10;
    const double scanning = leaves * load->columns * fmin(load->rows, BIN_LIMIT) * 1e-9;
    const double routing = load->rows * (2e-9 + log2(leaves) * 1e-9);
    const double rounds = stopping_steps(spec, spec_number(spec, "n_estimators"),
                                         sqrt(load->rows) / 3 / spec_number(spec, "learning_rate"));
    const double trees = rounds * (load->width > 2 ? load->width : 1);
    return ranks_cost(load) +
           trees * ((filling + scanning) * (load->width > 1 ? 1.5 : 1) + routing);
}

const ModelType boost_model = {
    .name = "boost",
    .summary = "gradient-boosted trees: each small tree corrects those before it",
    .details =
        "Minimises its loss=, or log loss for classes, by adding trees that each take a "
        "Newton step, shrunk by learning_rate. A column is cut into at most 256 bins with about "
        "equal numbers of training rows, and a tree grows by always splitting the leaf that gains "
        "most. It is often the most accurate model on a large table. On a small or noisy one it "
        "overfits as the rounds go on: lower n_estimators, or turn on early_stopping.\n\n"
        "early_stopping=yes sets validation_fraction of the training rows aside, stops once "
        "patience rounds have not lowered the loss on them, and keeps the best round.\n\n"
        "splitter=random tries one threshold of each column in each node, as LightGBM's "
        "extra_trees does, and max_features tries only some of the columns. Both make a smoother "
        "model, which needs more rounds. With path_smooth=S, a node of n rows takes n / (n + S) of "
        "its own step and the rest from its parent, so that small leaves are safe.\n\n"
        "A category's levels are split into two sets directly. Missing cells and unseen levels are "
        "routed as in `tree`.\n\n"
        "Unlike scikit-learn's HistGradientBoosting, it runs 200 rounds, not 100; stops early only "
        "when asked, and then drops the rounds after the best; and takes subsample. A class's step "
        "is at most 10 in log odds before learning_rate, so "
        "that rare classes do not make it diverge.",
    .regression = true,
    .classification = true,
    .params = PARAM_SPECS(&n_estimators, &learning_rate, &max_leaf_nodes, &cart_max_depth,
                          &min_samples_leaf, &l2_regularization, &subsample, &max_features,
                          &cart_splitter, &path_smooth, LOSS_PARAMS, STOPPING_PARAMS),
    .encoding = ENCODE_LEVELS,
    .complexity = "n_estimators",
    .cure = "min_samples_leaf=5 max_features=0.5 path_smooth=20 early_stopping=yes patience=20",
    .companion = "max_leaf_nodes",
    .companion_values = "4,12,31",
    .trace = TRACE_ROUNDS,
    .path_params = PARAM_WORDS("n_estimators"),
    .fit = fit,
    .predict = tree_ensemble_predict,
    .archive = tree_ensemble_archive,
    .cost = cost,
    .describe = tree_ensemble_describe,
    .range = range,
    .prepare = ranks_prepare,
};
