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
} Scatter;

/* Class scores that are not probabilities count as certainty in the predicted class. */
static void add_predictions(void *self, size_t candidate, const Sample *test,
                            const double *predictions)
{
    const Scatter *scatter = self;
    const size_t width = dataset_width(scatter->study->data);
    const size_t first = width - scatter->outputs;
    const bool certain =
        width > 1 && !spec_gives_probabilities(scatter->study->candidates[candidate].spec);
    for (size_t i = 0; i < test->size; i++) {
        const size_t row = sample_row(test, i);
        if (row % scatter->stride != 0) {
            continue;
        }
        const size_t at = candidate * scatter->rows + row / scatter->stride;
        const double *scores = predictions + i * width;
        const size_t predicted = predicted_class(scores, width);
        const double count = ++scatter->counts[at];
        for (size_t c = first; c < width; c++) {
            const double value = certain ? (double)(c == predicted) : scores[c];
            double *mean = &scatter->means[at * scatter->outputs + c - first];
            const double step = value - *mean;
            *mean += step / count;
            scatter->squares[at] += step * (value - *mean);
        }
    }
}

static Dataset *draw_fresh(void *self, size_t split, Job *job, Error *error)
{
    const Population *population = ((const Scatter *)self)->population;
    return population->draw(population->self, split, job, error);
}

static double aim(const Scatter *scatter, size_t row, size_t output)
{
    const Dataset *data = scatter->study->data;
    if (scatter->population) {
        return scatter->population->truths[row];
    }
    return scatter->outputs > 1 ? (double)(data->target[row] == (double)output) : data->target[row];
}

/* The mean of a few predictions strays from that of all possible ones, which would pass for bias.
 * Taking the unbiased variance out of the mean error leaves that out. */
static Decomposition sum_up(const Scatter *scatter, size_t candidate)
{
    double error = 0;
    double variance = 0;
    double rows = 0;
    for (size_t r = 0; r < scatter->rows; r++) {
        const size_t at = candidate * scatter->rows + r;
        const double count = scatter->counts[at];
        if (count < 2) {
            continue;
        }
        for (size_t c = 0; c < scatter->outputs; c++) {
            const double miss =
                scatter->means[at * scatter->outputs + c] - aim(scatter, r * scatter->stride, c);
            error += miss * miss;
        }
        error += scatter->squares[at] / count;
        variance += scatter->squares[at] / (count - 1);
        rows++;
    }
    error /= rows;
    variance = fmin(variance / rows, error);
    return (Decomposition){error, variance, error - variance};
}

bool decompose(const Study *study, const Population *population, Decomposition *parts,
               Evaluations *results, Job *job, Error *error)
{
    const Dataset *data = study->data;
    Scatter scatter = {.study = study,
                       .population = population,
                       .outputs = data->class_count > 2 ? data->class_count : 1};
    scatter.stride = data->rows * scatter.outputs / VALUE_LIMIT + 1;
    scatter.rows = divide_up(data->rows, scatter.stride);
    Arena arena = {0};
    scatter.counts = ARENA_ZEROED(&arena, uint32_t, study->count *scatter.rows);
    scatter.means = ARENA_ZEROED(&arena, double, study->count *scatter.rows *scatter.outputs);
    scatter.squares = ARENA_ZEROED(&arena, double, study->count *scatter.rows);

    const Study predicting = {.data = data,
                              .plan = study->plan,
                              .candidates = study->candidates,
                              .count = study->count,
                              .portable = population != NULL,
                              .hooks = {.self = &scatter,
                                        .fresh_data = population ? draw_fresh : NULL,
                                        .on_predictions = add_predictions}};
    const bool ok = arena_ok(&arena, error) && study_run(&predicting, results, job, error);
    for (size_t i = 0; i < study->count; i++) {
        const bool scored = i < results->count && !results->items[i]->failure;
        parts[i] = scored ? sum_up(&scatter, i) : (Decomposition){NAN, NAN, NAN};
    }
    arena_free(&arena);
    return ok;
}
