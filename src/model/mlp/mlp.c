/* The multi-layer perceptron as a kind of model. */
#include "model/mlp/mlp.h"

#include "base/tasks.h"
#include "model/stopping.h"

#include <math.h>
#include <string.h>

enum { WEIGHT_LIMIT = 10000000, TASK_ROWS = 8 * PASS_ROWS };

static const ParamSpec hidden = {
    .name = "hidden",
    .kind = PARAM_LIST,
    .initial = "64x64",
    .low = 1,
    .high = 4096,
    .help = "the units in each hidden layer",
};

static const ParamSpec alpha = {
    .name = "alpha",
    .kind = PARAM_REAL,
    .initial = "1e-4",
    .low = 0,
    .high = 1e6,
    .logarithmic = true,
    .richer = RICHER_LOWER,
    .help = "the strength of the penalty on squared weights",
};

static const ParamSpec weight_decay = {
    .name = "weight_decay",
    .kind = PARAM_REAL,
    .initial = "0",
    .low = 0,
    .high = 1000,
    .logarithmic = true,
    .richer = RICHER_LOWER,
    .help = "AdamW: each step shrinks the weights by this times learning_rate",
};

static const ParamSpec activation = {
    .name = "activation",
    .kind = PARAM_CHOICE,
    .initial = "relu",
    .words = PARAM_WORDS("relu", "silu"), /* in the order of Activation */
    .help = "the hidden units: max(x, 0), or the smooth x * sigmoid(x)",
};

static const ParamSpec embedding = {
    .name = "embedding",
    .kind = PARAM_INTEGER,
    .initial = "none",
    .low = 1,
    .high = EMBEDDING_SIZE_LIMIT,
    .words = PARAM_WORDS("none"),
    .help = "first turns each feature into this many learned numbers",
};

static const ParamSpec bins = {
    .name = "bins",
    .kind = PARAM_INTEGER,
    .initial = "16",
    .low = 1,
    .high = EMBEDDING_BIN_LIMIT,
    .logarithmic = true,
    .richer = RICHER_HIGHER,
    .help = "the straight pieces in a number's embedding",
};

static const ParamSpec average = {
    .name = "average",
    .kind = PARAM_REAL,
    .initial = "0",
    .low = 0,
    .high = 1000,
    .help = "predicts with the weights' moving average over this many epochs",
};

static const ParamSpec dropout = {
    .name = "dropout",
    .kind = PARAM_REAL,
    .initial = "0",
    .low = 0,
    .high = 1,
    .below_high = true,
    .step = 0.1,
    .richer = RICHER_LOWER,
    .help = "the share of hidden units silenced at random while training",
};

static const ParamSpec epochs = {
    .name = "epochs",
    .kind = PARAM_INTEGER,
    .initial = "200",
    .low = 1,
    .high = 1000000,
    .logarithmic = true,
    .richer = RICHER_HIGHER,
    .help = "passes over the training rows",
};

static const ParamSpec learning_rate = {
    .name = "learning_rate",
    .kind = PARAM_REAL,
    .initial = "0.001",
    .low = 0,
    .above_low = true,
    .high = 10,
    .logarithmic = true,
    .richer = RICHER_HIGHER,
    .help = "the size of Adam's steps",
};

static const ParamSpec batch_size = {
    .name = "batch_size",
    .kind = PARAM_INTEGER,
    .initial = "200",
    .low = 1,
    .high = 1e9,
    .logarithmic = true,
    .help = "the rows in each step",
};

bool mlp_network(const Spec *spec, const Design *design, Mlp *mlp, Error *error)
{
    Network *network = &mlp->network;
    double sizes[HIDDEN_LAYER_LIMIT];
    const size_t layers = param_list(spec_value(spec, "hidden"), sizes, HIDDEN_LAYER_LIMIT);
    if (layers > HIDDEN_LAYER_LIMIT) {
        return FAIL(error, "hidden names %zu layers; use at most %d", layers, HIDDEN_LAYER_LIMIT);
    }
    *network = mlp->embedding.size > 0 ? network_embedded(&mlp->embedding)
                                       : (Network){.sizes = {design->columns}};
    network->classes = design->data->class_count > 0;
    network->loss = spec_loss(spec);
    network->activation = (Activation)spec_number(spec, "activation");
    for (size_t layer = 0; layer < layers; layer++) {
        if (sizes[layer] != floor(sizes[layer])) {
            return FAIL(error, "a layer has a whole number of units; try `hidden=64x64`");
        }
        network_add_layer(network, (size_t)sizes[layer]);
    }
    network_add_layer(network, dataset_width(design->data));
    return network_weight_count(network) <= WEIGHT_LIMIT ||
           FAIL(error, "that network has %s weights, and the limit is %s; use smaller layers",
                number_grouped(network_weight_count(network)).chars,
                number_grouped(WEIGHT_LIMIT).chars);
}

void mlp_read_inputs(const Network *network, const Design *design, size_t first, size_t count,
                     double *scratch, float *out)
{
    static const double largest = 1e15;
    design_read_rows(design, first, count, scratch);
    if (network->embedding) {
        embedding_locate(network->embedding, scratch, count, design->columns, out);
        return;
    }
    for (size_t i = 0; i < count * design->columns; i++) {
        const double value = MIN(MAX(scratch[i], -largest), largest);
        out[i] = fabs(value) < 1 / largest ? 0 : (float)value;
    }
}

void mlp_to_response(const Mlp *mlp, const double *outputs, size_t rows, double *out)
{
    const Network *network = &mlp->network;
    const ResponseScale scale = network->classes ? (ResponseScale){0, 1} : mlp->response;
    if (loss_has_log_link(&network->loss)) {
        outputs = memmove(out, outputs, rows * sizeof *out);
        loss_exponentiate(out, rows);
    }
    for (size_t i = 0; i < rows * network->sizes[network->layers]; i++) {
        out[i] = scale.mean + scale.sd * outputs[i];
    }
}

typedef struct {
    const Mlp *mlp;
    const Design *design;
    const Output *output;
    Job *job;
} MlpPrediction;

static bool predict_rows(void *context, size_t index, Error *error)
{
    const MlpPrediction *work = context;
    const Mlp *mlp = work->mlp;
    const Network *network = &mlp->network;
    const size_t width = network->sizes[network->layers];
    const size_t end = MIN((index + 1) * TASK_ROWS, work->design->sample.size);
    Arena arena = {0};
    NetworkPass pass = network_pass(network, &arena);
    double *scratch = ARENA_ARRAY(&arena, double, (work->design->columns * PASS_ROWS));
    bool ok = arena_ok(&arena, error);
    for (size_t first = index * TASK_ROWS; ok && first < end; first += PASS_ROWS) {
        pass.rows = MIN(PASS_ROWS, end - first);
        mlp_read_inputs(network, work->design, first, pass.rows, scratch, pass.inputs);
        for (size_t v = 0; ok && v < mlp->variants; v++) {
            network_forward(network, mlp->weights + v * network_weight_count(network), &pass);
            double *out = work->output->values + v * work->output->stride + first * width;
            mlp_to_response(mlp, pass.outputs, pass.rows, out);
            ok = job_check(work->job, error);
        }
    }
    arena_free(&arena);
    return ok;
}

static bool predict(const void *state, const Design *design, const Output *output, Job *job,
                    Error *error)
{
    return tasks_run(job, divide_up(design->sample.size, TASK_ROWS), predict_rows,
                     &(MlpPrediction){state, design, output, job}, error);
}

static void archive(void **state, const Spec *spec, const Design *design, Archive *bytes,
                    Arena *arena)
{
    if (!archive_structs(bytes, arena, (void *)state, 1, sizeof(Mlp))) {
        return;
    }
    Mlp *mlp = *state;
    Error error;
    const size_t size = spec_count(spec, "embedding", 0);
    if (bytes->reading && size > 0) {
        bytes->out_of_memory |= !embedding_start(&mlp->embedding, design, size, arena, &error);
    }
    embedding_archive(&mlp->embedding, bytes, arena);
    if (bytes->reading) {
        mlp->variants = 1;
        archive_require(bytes, mlp_network(spec, design, mlp, &error));
    }
    archive_double(bytes, &mlp->response.mean);
    archive_double(bytes, &mlp->response.sd);
    ARCHIVE_ARRAY(bytes, arena, mlp->weights, network_weight_count(&mlp->network));
    archive_require(bytes, mlp->weights != NULL);
}

static double cost(const Spec *spec, const Workload *load)
{
    double sizes[HIDDEN_LAYER_LIMIT];
    const size_t layers = param_list(spec_value(spec, "hidden"), sizes, HIDDEN_LAYER_LIMIT);
    double count = 0;
    const double size = (double)spec_count(spec, "embedding", 0);
    double inputs = size > 0 ? size * (double)load->data->feature_count : load->columns;
    for (size_t layer = 0; layer < MIN(layers, HIDDEN_LAYER_LIMIT); layer++) {
        count += (inputs + 1) * sizes[layer];
        inputs = sizes[layer];
    }
    count += (inputs + 1) * load->width;
    const double steps = ceil(load->rows / spec_number(spec, "batch_size"));
    return (stopping_steps(spec, spec_number(spec, "epochs"), 20) + 1) *
           (load->rows * (7e-11 * count + 5e-8) + steps * (1e-9 * count + 2e-6));
}

static bool range(const FitInput *input, const char *param, double *low, double *high, Error *error)
{
    /* Large tables take more steps in an epoch, and need fewer epochs. */
    const double most_epochs = input->design.sample.size > 20000 ? 200 : 1000;
    const struct {
        const ParamSpec *param;
        double low, high;
    } ranges[] = {{&epochs, 1, most_epochs},       {&alpha, 1e-4, 100}, {&weight_decay, 0.01, 10},
                  {&bins, 1, EMBEDDING_BIN_LIMIT}, {&dropout, 0, 0.7},  {&learning_rate, 1e-4, 0.1},
                  {&batch_size, 16, 1024}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        if (strcmp(param, ranges[i].param->name) == 0) {
            *low = ranges[i].low;
            *high = ranges[i].high;
        }
    }
    return job_check(input->job, error);
}

static void describe(const void *state, const Design *design, Report *report)
{
    const Mlp *mlp = state;
    const size_t count = network_weight_count(&mlp->network);
    Text layers = {0};
    for (size_t layer = 1; layer < mlp->network.layers; layer++) {
        text_add(&layers, "%s%zu", layer > 1 ? "x" : "", mlp->network.sizes[layer]);
    }
    const size_t outputs = dataset_width(design->data);
    report_field(report, "weights", value_integer(count));
    report_line(report, "%zu input%s, %s hidden units and %zu output%s: %s weights",
                design->columns, text_plural(design->columns), text_chars(&layers), outputs,
                text_plural(outputs), number_grouped(count).chars);
    text_free(&layers);
    if (mlp->epochs_kept < mlp->epochs_run) {
        report_line(report, "kept epoch %zu of %zu, where the validation loss was least",
                    mlp->epochs_kept, mlp->epochs_run);
    } else if (mlp->epochs_run > 0) {
        report_line(report, "trained for %zu epoch%s; `plot loss` shows the course",
                    mlp->epochs_run, text_plural(mlp->epochs_run));
    }
}

const ModelType mlp_model = {
    .name = "mlp",
    .summary = "a neural network, trained by Adam",
    .details =
        "Each step lowers one batch's half squared error or log loss, plus alpha/2 times the sum "
        "of the squared weights, both divided by the batch's rows. A numeric target is "
        "standardised inside the fit. With early_stopping=yes it keeps the epoch with the least "
        "loss on a part of the training rows that it sets aside. It computes in single "
        "precision.\n\n"
        "Use it for smooth non-linear effects when rows are plentiful. Against overfitting it "
        "has alpha, weight_decay, dropout and early stopping.\n\n"
        "With embedding=N a category's level is N learned numbers. So is a number, once its "
        "outliers are smoothly clipped: each a function of it, straight between its quantiles and "
        "level beyond its range. That brings a network close to boosting on most tables. average "
        "smooths out the noise of large steps, and so allows a learning_rate of 0.01.\n\n"
        "  model mlp embedding=4 learning_rate=0.01 average=2 weight_decay=0.1 "
        "early_stopping=yes\n\n"
        "scikit-learn has one layer of 100 units, no dropout, and leaves columns and target "
        "unscaled. It also stops when the training loss levels off, whereas here every epoch "
        "runs unless early stopping is on, and it stops early on accuracy rather than loss.",
    .regression = true,
    .classification = true,
    .params =
        PARAM_SPECS(&hidden, &activation, &embedding, &bins, &alpha, &weight_decay, &dropout,
                    &epochs, &learning_rate, &batch_size, &average, LOSS_PARAMS, STOPPING_PARAMS),
    .encoding = ENCODE_INDICATORS,
    .complexity = "epochs",
    .cure = "learning_rate=0.01 batch_size=64 weight_decay=0.1 average=2 early_stopping=yes",
    .usual_rows = 200000,
    .companion = "alpha",
    .companion_values = "0.0001,0.01,1",
    .trace = TRACE_ROUNDS,
    .magnifies_rounding = true,
    .path_params = PARAM_WORDS("epochs"),
    .fit = mlp_fit,
    .predict = predict,
    .archive = archive,
    .cost = cost,
    .describe = describe,
    .range = range,
};
