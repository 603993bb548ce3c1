/* The run of epochs: early stopping, the trace, and the weights that each variant keeps. */
#include "model/mlp/mlp.h"

#include "base/random.h"
#include "model/inner_split.h"
#include "model/mlp/adam.h"
#include "num/vector.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const FitInput *input;
    Mlp *mlp;
    Trace *trace; /* or NULL */
    Adam adam;
    Examples train, held_out; /* the second is empty without early stopping */
    float *best;              /* the weights with the least held-out loss so far */
    bool copies; /* a row is listed as often as it counts; else its count is in its weight */
    Arena arena;
} MlpFit;

/* Lists the design rows that are in `part`, whose rows are among the design's. */
static bool list_rows(MlpFit *run, const Sample *part, Examples *examples, Error *error)
{
    const Sample *all = &run->input->design.sample;
    examples->rows =
        ARENA_ARRAY(&run->arena, uint32_t, run->copies ? sample_total(part) : part->size);
    if (!arena_ok(&run->arena, error)) {
        return false;
    }
    for (size_t i = 0, at = 0; at < part->size; i++) {
        if (sample_row(all, i) == sample_row(part, at)) {
            for (size_t copy = run->copies ? sample_count(part, at) : 1; copy > 0; copy--) {
                examples->rows[examples->count++] = (uint32_t)i;
            }
            at++;
        }
    }
    return true;
}

static bool read_inputs(MlpFit *run, const Design *design, Examples *examples, Error *error)
{
    const Network *network = &run->mlp->network;
    const size_t rows = design->sample.size;
    const size_t count = network_input_count(network);
    if (!mem_admit(4.0 * (double)rows * (double)count, "mlp", error)) {
        return false;
    }
    float *inputs = ARENA_ARRAY(&run->arena, float, (rows * count));
    double *scratch = ARENA_ARRAY(&run->arena, double, (design->columns * PASS_ROWS));
    if (!arena_ok(&run->arena, error)) {
        return false;
    }
    for (size_t first = 0; first < rows; first += PASS_ROWS) {
        if (!job_check(run->input->job, error)) {
            return false;
        }
        mlp_read_inputs(network, design, first, MIN(PASS_ROWS, rows - first), scratch,
                        inputs + first * count);
    }
    examples->inputs = inputs;
    return true;
}

/* Only their outputs are wanted, which validation_judge() scores. */
static bool read_validation(MlpFit *run, const Design *design, Error *error)
{
    const size_t rows = design->sample.size;
    run->held_out = (Examples){
        .targets = ARENA_ZEROED(&run->arena, double, rows),
        .rows = ARENA_ARRAY(&run->arena, uint32_t, rows),
        .count = rows,
        .outputs = ARENA_ARRAY(&run->arena, double, (rows * dataset_width(design->data))),
    };
    for (uint32_t i = 0; run->held_out.rows && i < rows; i++) {
        run->held_out.rows[i] = i;
    }
    return read_inputs(run, design, &run->held_out, error);
}

/* Counts are copies, unless those would make a small table a vast one. */
static bool read_weights(MlpFit *run, Error *error)
{
    enum { COPIES_A_ROW = 4, FEW_COPIES = 20000 };
    const Design *design = &run->input->design;
    const Sample *sample = &design->sample;
    const size_t total = sample_total(sample);
    run->copies = total <= MAX(COPIES_A_ROW * sample->size, FEW_COPIES);
    if (run->copies && !design->data->fit_weights) {
        return true;
    }
    double *weights = ARENA_ARRAY(&run->arena, double, sample->size);
    for (size_t i = 0; weights && i < sample->size; i++) {
        weights[i] = design_weight(design, i) /
                     (run->copies ? sample_count(sample, i) : (double)total / (double)sample->size);
    }
    run->train.weights = weights;
    return arena_ok(&run->arena, error);
}

/* Sets huber's width from the outputs of the last epoch, and gives their mean absolute error. */
static bool fit_width(MlpFit *run, double *mean, Error *error)
{
    const Examples *train = &run->train;
    double *residuals = mem_array(2 * train->count, sizeof *residuals, error);
    if (!residuals) {
        return false;
    }
    double *weights = residuals + train->count;
    for (size_t i = 0; i < train->count; i++) {
        const size_t row = train->rows[i];
        residuals[i] = fabs(train->targets[row] - train->outputs[row]);
        weights[i] = train->weights ? train->weights[row] : 1;
    }
    *mean = vector_dot(residuals, weights, train->count) / (double)train->count;
    loss_fit_width(&run->mlp->network.loss, residuals, weights, train->count);
    free(residuals);
    return true;
}

static bool read_examples(MlpFit *run, Error *error)
{
    const FitInput *input = run->input;
    const Design *design = &input->design;
    const size_t rows = design->sample.size;
    double *targets = ARENA_ARRAY(&run->arena, double, rows);
    run->train.targets = targets;
    if (!read_weights(run, error) || !read_inputs(run, design, &run->train, error)) {
        return false;
    }
    if (run->mlp->network.classes) {
        design_read_response(design, 0, rows, targets);
    } else {
        run->mlp->response = loss_standardise(&run->mlp->network.loss, design, targets);
    }
    if (input->validation) {
        return list_rows(run, &design->sample, &run->train, error) &&
               read_validation(run, &input->validation->design, error);
    }
    run->held_out = run->train;
    Split split = {.train = design->sample};
    return (!spec_is(input->specs[0], "early_stopping", "yes") ||
            inner_split(design->data, &design->sample,
                        spec_number(input->specs[0], "validation_fraction"),
                        seed_derive(input->seed, 1), &run->arena, &split, error)) &&
           list_rows(run, &split.train, &run->train, error) &&
           list_rows(run, &split.test, &run->held_out, error);
}

static bool start_trace(MlpFit *run, size_t epochs, Fitted *fitted, Error *error)
{
    run->trace = &fitted->trace;
    fitted->trace = (Trace){
        .step_name = "epochs",
        .loss_name =
            run->mlp->network.classes ? "logloss" : loss_reported_name(&run->mlp->network.loss),
        .steps = ARENA_ARRAY(&fitted->arena, double, epochs),
        .train = ARENA_ARRAY(&fitted->arena, double, epochs),
        .held_out = run->held_out.count > 0 ? ARENA_ARRAY(&fitted->arena, double, epochs) : NULL,
    };
    return arena_ok(&fitted->arena, error);
}

static void add_to_trace(const MlpFit *run, double train, double held_out)
{
    Trace *trace = run->trace;
    const double unit = run->mlp->network.classes
                            ? 1
                            : loss_reported(&run->mlp->network.loss, 1, run->mlp->response.sd);
    trace->steps[trace->count] = (double)trace->count + 1;
    trace->train[trace->count] = unit * train;
    if (trace->held_out) {
        trace->held_out[trace->count] = unit * held_out;
    }
    trace->count++;
}

/* Gives the weights to each variant of `epoch` epochs or, once training has stopped, of more. */
static void keep_weights(const MlpFit *run, size_t epoch, bool stopped)
{
    const size_t count = network_weight_count(&run->mlp->network);
    const float *weights = run->held_out.count > 0 ? run->best : run->adam.average;
    for (size_t v = 0; v < run->input->variants; v++) {
        const size_t wanted = spec_count(run->input->specs[v], "epochs", 1);
        if (wanted == epoch || (stopped && wanted > epoch)) {
            memcpy(run->mlp->weights + v * count, weights, count * sizeof *weights);
        }
    }
}

static bool judge(MlpFit *run, double *loss, Error *error)
{
    const Examples *held_out = &run->held_out;
    Loss *own = &run->mlp->network.loss;
    const Loss learned = *own;
    *own = loss_watched(own);
    const bool ok = adam_judge(&run->adam, held_out, loss, error);
    *own = learned;
    if (!ok) {
        return false;
    }
    if (run->input->validation && isfinite(*loss)) {
        mlp_to_response(run->mlp, held_out->outputs, held_out->count, held_out->outputs);
        /* As a logarithm, the least gain that counts is a share of the loss. */
        *loss = log(validation_judge(run->input->validation, held_out->outputs) + DBL_MIN) / 10;
    }
    return true;
}

static bool run_epochs(MlpFit *run, size_t epochs, Strings *notes, Error *error)
{
    static const double least_gain = 1e-4;
    Mlp *mlp = run->mlp;
    const bool judged = run->held_out.count > 0;
    const size_t patience = spec_count(run->input->specs[0], "patience", 1);
    const size_t late = epochs - (epochs + 9) / 10;
    double least = INFINITY;
    double loss = 0;
    double late_loss = INFINITY;
    size_t idle = 0;
    while (mlp->epochs_run < epochs && idle < patience) {
        double held_out = 0;
        if (!adam_epoch(&run->adam, &run->train, 1 / (double)epochs, &loss, error) ||
            (run->train.outputs && !fit_width(run, &loss, error)) ||
            (judged && !judge(run, &held_out, error))) {
            return false;
        }
        if (!isfinite(loss + held_out)) {
            return FAIL(error,
                        "the network diverged; lower learning_rate, or `set scale=standard`");
        }
        late_loss = ++mlp->epochs_run == late ? loss : late_loss;
        idle = judged && held_out > least - least_gain ? idle + 1 : 0;
        if (judged && held_out < least) {
            least = held_out;
            memcpy(run->best, run->adam.average,
                   network_weight_count(&mlp->network) * sizeof(float));
        }
        mlp->epochs_kept = held_out == least || !judged ? mlp->epochs_run : mlp->epochs_kept;
        keep_weights(run, mlp->epochs_run, idle == patience);
        if (run->trace) {
            add_to_trace(run, loss, held_out);
        }
    }
    const bool falling = judged ? idle == 0 : loss > 0.02 && loss < 0.95 * late_loss;
    if (falling && run->input->variants == 1) {
        strings_add(notes, "mlp had not converged after %zu epoch%s; try `curve epochs`", epochs,
                    text_plural(epochs));
    }
    return true;
}

static bool train(MlpFit *run, Fitted *fitted, Error *error)
{
    const FitInput *input = run->input;
    const Spec *spec = input->specs[0];
    const size_t count = network_weight_count(&run->mlp->network);
    size_t epochs = 1;
    for (size_t v = 0; v < input->variants; v++) {
        epochs = MAX(epochs, spec_count(input->specs[v], "epochs", 1));
    }
    const size_t batch_size = MIN(spec_count(spec, "batch_size", 1), run->train.count);
    run->adam = (Adam){
        .network = &run->mlp->network,
        .batch_size = batch_size,
        .averaged_steps =
            spec_number(spec, "average") * (double)divide_up(run->train.count, batch_size),
        .weight_decay = spec_number(spec, "weight_decay"),
        .alpha = spec_number(spec, "alpha"),
        .learning_rate = spec_number(spec, "learning_rate"),
        .dropout = spec_number(spec, "dropout"),
        .seed = seed_derive(input->seed, 0),
        .job = input->job,
    };
    run->best = ARENA_ARRAY(&run->arena, float, count);
    run->mlp->weights = ARENA_ARRAY(&fitted->arena, float, (input->variants * count));
    if (run->mlp->network.loss.kind == LOSS_HUBER) {
        run->train.outputs = ARENA_ZEROED(&run->arena, double, input->design.sample.size);
    }
    return arena_ok(&fitted->arena, error) && adam_start(&run->adam, &run->arena, error) &&
           (!run->train.outputs || fit_width(run, &(double){0}, error)) &&
           (!input->details || start_trace(run, epochs, fitted, error)) &&
           run_epochs(run, epochs, &fitted->notes, error);
}

static bool learn_embedding(const FitInput *input, Embedding *embedding, Arena *arena, Error *error)
{
    const size_t size = spec_count(input->specs[0], "embedding", 0);
    return size == 0 ||
           (embedding_start(embedding, &input->design, size, arena, error) &&
            embedding_place_knots(embedding, &input->design, spec_count(input->specs[0], "bins", 1),
                                  arena, error));
}

bool mlp_fit(const FitInput *input, Fitted *fitted, Error *error)
{
    Mlp *mlp = fitted->state = ARENA_ZEROED(&fitted->arena, Mlp, 1);
    if (!arena_ok(&fitted->arena, error) ||
        !learn_embedding(input, &mlp->embedding, &fitted->arena, error) ||
        !mlp_network(input->specs[0], &input->design, mlp, error)) {
        return false;
    }
    mlp->variants = input->variants;
    MlpFit run = {.input = input, .mlp = mlp};
    const bool ok = read_examples(&run, error) && train(&run, fitted, error);
    fitted->iterations = mlp->epochs_kept;
    arena_free(&run.arena);
    return ok;
}
