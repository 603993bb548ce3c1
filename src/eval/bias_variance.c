#include "eval/bias_variance.h"

#include "eval/scorer.h"

#include <math.h>

/* Of a large table only every so many rows are followed, to keep about this many values each. */
enum { VALUE_LIMIT = 1 << 17 };

typedef struct {
    const Study *study;
    const Population *population;
    size_t stride, rows; /* followed */
    size_t outputs;      /* one, but for more than two classes */
    uint32_t *counts;    /* [candidate][row] */
    double *means;       /* [candidate][row][output] */
    double *squares;     /* [candidate][row]: summed squared deviations from those means */
} PredictionMoments;

/* Class scores that are not probabilities count as certainty in the predicted class. */
static void add_predictions(void *self, size_t candidate, const Sample *test, const Predicted *rows)
{
    const PredictionMoments *moments = self;
    const size_t width = dataset_width(moments->study->data);
    const size_t first = width - moments->outputs;
    const bool certain =
        width > 1 && !outputs_give_probabilities(moments->study->candidates[candidate].spec);
    for (size_t i = 0; i < test->size; i++) {
        const size_t row = sample_row(test, i);
        if (row % moments->stride != 0) {
            continue;
        }
        const size_t at = candidate * moments->rows + row / moments->stride;
        const double *scores = rows->scores + i * width;
        const size_t predicted = decision_class(&rows->decision, scores, width);
        const double count = ++moments->counts[at];
        for (size_t c = first; c < width; c++) {
            const double value = certain ? (double)(c == predicted) : scores[c];
            double *mean = &moments->means[at * moments->outputs + c - first];
            const double step = value - *mean;
            *mean += step / count;
            moments->squares[at] += step * (value - *mean);
        }
    }
}

static Dataset *draw_fresh(void *self, size_t split, Job *job, Error *error)
{
    const Population *population = ((const PredictionMoments *)self)->population;
    return population->draw(population->self, split, job, error);
}

static double aim(const PredictionMoments *moments, size_t row, size_t output)
{
    const Dataset *data = moments->study->data;
    if (moments->population) {
        return moments->population->truths[row];
    }
    return moments->outputs > 1 ? (double)(data->target[row] == (double)output) : data->target[row];
}

/* The mean of a few predictions strays from that of all possible ones, which would pass for bias.
 * Taking the unbiased variance out of the mean error leaves that out. */
static Decomposition sum_up(const PredictionMoments *moments, size_t candidate)
{
    double error = 0;
    double variance = 0;
    double rows = 0;
    for (size_t r = 0; r < moments->rows; r++) {
        const size_t at = candidate * moments->rows + r;
        const double count = moments->counts[at];
        if (count < 2) {
            continue;
        }
        const double weight = dataset_weight(moments->study->data, r * moments->stride);
        for (size_t c = 0; c < moments->outputs; c++) {
            const double miss =
                moments->means[at * moments->outputs + c] - aim(moments, r * moments->stride, c);
            error += weight * miss * miss;
        }
        error += weight * moments->squares[at] / count;
        variance += weight * moments->squares[at] / (count - 1);
        rows += weight;
    }
    error /= rows;
    variance = fmin(variance / rows, error);
    return (Decomposition){error, variance, error - variance};
}

bool decompose(const Study *study, const Population *population, Decomposition *parts,
               Evaluations *results, Job *job, Error *error)
{
    const Dataset *data = study->data;
    PredictionMoments moments = {.study = study,
                                 .population = population,
                                 .outputs = data->class_count > 2 ? data->class_count : 1};
    moments.stride = data->rows * moments.outputs / VALUE_LIMIT + 1;
    moments.rows = divide_up(data->rows, moments.stride);
    Arena arena = {0};
    moments.counts = ARENA_ZEROED(&arena, uint32_t, study->count *moments.rows);
    moments.means = ARENA_ZEROED(&arena, double, study->count *moments.rows *moments.outputs);
    moments.squares = ARENA_ZEROED(&arena, double, study->count *moments.rows);

    const Study predicting = {.data = data,
                              .plan = study->plan,
                              .candidates = study->candidates,
                              .count = study->count,
                              .portable = population != NULL,
                              .hooks = {.self = &moments,
                                        .fresh_data = population ? draw_fresh : NULL,
                                        .on_predictions = add_predictions}};
    const bool ok = arena_ok(&arena, error) && study_run(&predicting, results, job, error);
    for (size_t i = 0; i < study->count; i++) {
        const bool scored = i < results->count && !results->items[i]->failure;
        parts[i] = scored ? sum_up(&moments, i) : (Decomposition){NAN, NAN, NAN};
    }
    arena_free(&arena);
    return ok;
}
