#include "eval/signal.h"

#include "eval/interval.h"
#include "num/sort.h"
#include "num/vector.h"

#include <math.h>
#include <stdlib.h>

enum { ROWS_TO_CENTRE = 8, DRAWS = 1000 };

/* Rows train the fits that predict each other, which can double the variance of sum(y p). */
static const double cross_fitting = M_SQRT2;

static double mean_over(const double *values, const double *weights, size_t count)
{
    return weights ? vector_dot(values, weights, count) / vector_sum(weights, count)
                   : vector_sum(values, count) / (double)count;
}

/* The target as the model predicts it: the number, the rate, or whether it is this class. */
static double outcome(const Dataset *data, size_t row, size_t class)
{
    return data->class_count > 0 ? data->target[row] == (double)class
                                 : data->target[row] / dataset_exposure(data, row);
}

/* A few rows have no mean worth the name, and take that of some rows from all over the table. */
static double usual_outcome(const Dataset *data, size_t class)
{
    const size_t count = MIN(data->rows, 2048);
    double mean = 0;
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t row = i * data->rows / count;
        const double weight = data->fit_weights ? data->fit_weights[row] : 1;
        total += weight;
        mean += (outcome(data, row, class) - mean) * weight / total;
    }
    return mean;
}

/* Two drifting series correlate by chance, but what is new in each does not (Cochrane and Orcutt).
 */
static void prewhiten(double *y, double *p, const uint32_t *order, size_t size)
{
    double products = 0;
    double squares = 0;
    for (size_t i = 1; i < size; i++) {
        products += y[order[i]] * y[order[i - 1]];
        squares += y[order[i - 1]] * y[order[i - 1]];
    }
    /* Kendall's correction: a short series understates its memory. */
    const double seen = fmax(products / squares, 0);
    const double memory = fmin(seen + (1 + 3 * seen) / (double)size, 1);
    for (size_t i = size; i-- > 1;) {
        y[order[i]] -= memory * y[order[i - 1]];
        p[order[i]] -= memory * p[order[i - 1]];
    }
    y[order[0]] = p[order[0]] = 0;
}

bool signal_add(Signal *signal, const Batches *batches, const BatchedRows *rows, Arena *arena,
                Error *error)
{
    const Dataset *data = batches->data;
    const size_t size = rows->size;
    const bool timed = data->times && size >= ROWS_TO_CENTRE;
    double *y = ARENA_ARRAY(arena, double, size);
    double *p = ARENA_ARRAY(arena, double, size);
    uint32_t *order = ARENA_ARRAY(arena, uint32_t, size);
    const double *times =
        sample_values(&(Sample){.rows = rows->rows, .size = size}, data->times, arena);
    const double *weights =
        sample_values(&(Sample){.rows = rows->rows, .size = size}, data->fit_weights, arena);
    if (!arena_ok(arena, error) || (timed && !sort_order(times, size, order, error))) {
        return false;
    }
    const bool margins = data->class_count > 0 && !signal->probabilities;
    for (size_t c = rows->width == 2; size > 0 && c < rows->width; c++) {
        for (size_t i = 0; i < size; i++) {
            y[i] = outcome(data, rows->rows[i], c);
            p[i] = rows->predictions[i * rows->width + c] / dataset_exposure(data, rows->rows[i]);
        }
        if (margins) {
            vector_sigmoid(p, p, size);
        }
        const bool own_mean = size >= ROWS_TO_CENTRE;
        const double usual = own_mean ? 0 : usual_outcome(data, c);
        vector_shift(own_mean ? -mean_over(y, weights, size) : -usual, y, size);
        vector_shift(own_mean ? -mean_over(p, weights, size) : -usual, p, size);
        for (size_t i = 0; weights && i < size; i++) {
            y[i] *= sqrt(weights[i]);
            p[i] *= sqrt(weights[i]);
        }
        if (timed) {
            prewhiten(y, p, order, size);
        }
        for (size_t b = 0; b < batches->count; b++) {
            const size_t first = rows->starts[b];
            signal->products[b] += vector_dot(y + first, p + first, rows->starts[b + 1] - first);
        }
        const double squares = vector_dot(p, p, size), target_squares = vector_dot(y, y, size);
        signal->squares += squares;
        signal->target_squares += target_squares;
        signal->shuffled_variance += squares * target_squares / (double)size;
    }
    return true;
}

/* A signal widens the mirrored sums too, above all where a few rows of a rare class carry it.
 * Single rows could be permuted instead, so there the sums are scaled most of the way down to that
 * spread. */
static double null_spread(const Signal *signal, const Study *study)
{
    const PlanFacts *facts = plan_facts(study->plan);
    const Dataset *data = study->data;
    const double mutual = !facts->forward && plan_count(study->plan) > 1 ? cross_fitting : 1;
    if (data->groups || data->times || data->weights || facts->test_rows < ROWS_TO_CENTRE) {
        return mutual;
    }
    const double splits = (double)MIN(plan_count(study->plan), batches_of(study).splits);
    const double rounds = fmax(splits * facts->test_rows / (double)data->rows, 1);
    const double mirrored = vector_dot(signal->products, signal->products, BATCH_LIMIT);
    return mutual * fmin(fmax(sqrt(rounds * signal->shuffled_variance / mirrored), 0.6), 1);
}

/* Raises the best gain that was seen, and that of each draw, to this setting's. */
static void raise_gains(const Signal *signal, double spread, double *seen, double *drawn)
{
    *seen = fmax(*seen, 2 * vector_sum(signal->products, BATCH_LIMIT) - signal->squares);
    for (size_t draw = 0; draw < DRAWS; draw++) {
        const double sum = spread * signed_sum(signal->products, BATCH_LIMIT, draw);
        drawn[draw] = fmax(drawn[draw], 2 * sum - signal->squares);
    }
}

/* A rare class tells about as much as four times its rows would if the classes were even. */
static double effective_rows(const Study *study)
{
    const Dataset *data = study->data;
    const PlanFacts *facts = plan_facts(study->plan);
    const double held_out =
        fmin(facts->test_rows * (double)plan_count(study->plan) / (double)data->rows, 1);
    size_t *sizes = dataset_class_sizes(data);
    size_t commonest = 0;
    for (size_t c = 0; c < data->class_count; c++) {
        commonest = MAX(commonest, sizes[c]);
    }
    free(sizes);
    return held_out * dataset_effective_share(data) *
           (double)MIN(dataset_units(data), 4 * (data->rows - commonest));
}

/* Westfall and Young's test of the least loss, with each batch's target mirrored at random in place
 * of a permutation, so that groups and stretches of time stay whole. */
SignalTest signal_test(const Evaluations *evaluations, const Study *study)
{
    double seen = -INFINITY;
    double drawn[DRAWS];
    double z = 0;
    vector_fill(-INFINITY, drawn, DRAWS);
    for (size_t i = 0; i < evaluations->count; i++) {
        const Signal *signal = evaluations->items[i]->signal;
        if (signal && signal->squares > 1e-12 * signal->target_squares) {
            raise_gains(signal, null_spread(signal, study), &seen, drawn);
            z = fmax(z, vector_sum(signal->products, BATCH_LIMIT) /
                            sqrt(vector_dot(signal->products, signal->products, BATCH_LIMIT)));
        }
    }
    double beyond = 0;
    for (size_t draw = 0; draw < DRAWS; draw++) {
        beyond += drawn[draw] >= seen;
    }
    /* A correlation is about z / sqrt(n); 1.645 more is its one-sided 95% bound. */
    return (SignalTest){(beyond + 1) / (DRAWS + 1),
                        (z + 1.645) * (z + 1.645) / effective_rows(study)};
}
