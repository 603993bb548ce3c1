#include "data/truth.h"

#include "base/tasks.h"

#include <math.h>
#include <stdio.h>

enum { MOST_INPUTS = 30, ROWS_PER_TASK = 8192, ARC_POINTS = 128 };

static double draw_uniform(const Truth *truth, Rng *rng, double noise, double *inputs)
{
    for (size_t i = 0; i < truth->inputs; i++) {
        inputs[i] = truth->low + (truth->high - truth->low) * rng_uniform(rng);
    }
    return truth->value(inputs, noise) + noise * rng_normal(rng);
}

static double sine(const double *x, double noise)
{
    (void)noise;
    return sin(x[0]);
}

static double quadratic(const double *x, double noise)
{
    (void)noise;
    return x[0] * x[0] + x[0] + 2.5;
}

static double sparse(const double *x, double noise)
{
    (void)noise;
    return 5 * x[0] - 4 * x[1] + 3 * x[2] - 2 * x[3];
}

/* The first test function of Friedman's paper on adaptive regression splines (1991). */
static double friedman(const double *x, double noise)
{
    (void)noise;
    return 10 * sin(M_PI * x[0] * x[1]) + 20 * (x[2] - 0.5) * (x[2] - 0.5) + 10 * x[3] + 5 * x[4];
}

/* Class 0 is the upper half of the unit circle; class 1 is that, turned about (0.5, 0.25). */
static double draw_moons(const Truth *truth, Rng *rng, double noise, double *inputs)
{
    (void)truth;
    const bool lower = rng_below(rng, 2);
    const double angle = M_PI * rng_uniform(rng);
    inputs[0] = (lower ? 1 - cos(angle) : cos(angle)) + noise * rng_normal(rng);
    inputs[1] = (lower ? 0.5 - sin(angle) : sin(angle)) + noise * rng_normal(rng);
    return lower;
}

/* Bayes' rule, with each class's density summed along its arc by the midpoint rule. */
static double moons(const double *x, double noise)
{
    double squares[2][ARC_POINTS], nearest = INFINITY;
    for (size_t i = 0; i < ARC_POINTS; i++) {
        const double angle = M_PI * ((double)i + 0.5) / ARC_POINTS;
        const double across = cos(angle), up = sin(angle);
        squares[0][i] = pow(x[0] - across, 2) + pow(x[1] - up, 2);
        squares[1][i] = pow(x[0] - 1 + across, 2) + pow(x[1] - 0.5 + up, 2);
        nearest = fmin(nearest, fmin(squares[0][i], squares[1][i]));
    }
    const double spread = fmax(2 * noise * noise, 1e-12);
    double density[2] = {0};
    for (size_t i = 0; i < ARC_POINTS; i++) {
        density[0] += exp((nearest - squares[0][i]) / spread);
        density[1] += exp((nearest - squares[1][i]) / spread);
    }
    return density[1] / (density[0] + density[1]);
}

const Truth *const truths[] = {
    &(const Truth){"sine", "sin x, for x from 0 to 2 pi", 1, sine, draw_uniform, 0, 2 * M_PI, 0.3},
    &(const Truth){"quadratic", "x^2 + x + 2.5, for x from -3 to 3", 1, quadratic, draw_uniform, -3,
                   3, 1},
    &(const Truth){"sparse", "5 x1 - 4 x2 + 3 x3 - 2 x4, among 30 columns", MOST_INPUTS, sparse,
                   draw_uniform, -1, 1, 1},
    &(const Truth){"friedman", "a curved function of 5 columns, among 10", 10, friedman,
                   draw_uniform, 0, 1, 1},
    &(const Truth){"moons", "two classes on interlocking half circles", 2, moons, draw_moons, 0, 0,
                   0.25},
    NULL};

typedef struct {
    Table *table;
    uint64_t seed;
    Job *job;
} Generation;

static bool draw_rows(void *context, size_t task, Error *error)
{
    const Generation *generation = context;
    const Table *table = generation->table;
    const Truth *truth = table->truth;
    const size_t first = task * ROWS_PER_TASK, end = MIN(first + ROWS_PER_TASK, table->rows);
    for (size_t row = first; row < end; row++) {
        Rng rng = {seed_derive(generation->seed, row)};
        double cells[MOST_INPUTS + 1];
        cells[truth->inputs] = truth->draw(truth, &rng, table->noise, cells);
        for (size_t c = 0; c <= truth->inputs; c++) {
            table->columns[c]->values[row] = cells[c];
        }
    }
    job_advance(generation->job, (double)(end - first) / (double)table->rows);
    return job_check(generation->job, error);
}

Table *truth_generate(Job *job, const Truth *truth, size_t rows, double noise, uint64_t seed,
                      Error *error)
{
    Table *table = table_new(truth->name, rows, truth->inputs + 1);
    table->truth = truth;
    table->noise = noise;
    bool ok = true;
    for (size_t c = 0; ok && c <= truth->inputs; c++) {
        char numbered[24];
        (void)snprintf(numbered, sizeof numbered, "x%zu", c + 1);
        const char *input = truth->inputs == 1 ? "x" : numbered;
        table->columns[c] =
            column_new(c == truth->inputs ? "y" : input, COLUMN_NUMBER, rows, error);
        ok = table->columns[c] != NULL;
    }
    Generation generation = {table, seed, job};
    ok = ok && tasks_run(job, divide_up(rows, ROWS_PER_TASK), draw_rows, &generation, error);
    for (size_t c = 0; ok && c <= truth->inputs; c++) {
        ok = job_check(job, error) && column_finish(table->columns[c], error);
    }
    if (!ok) {
        table_release(table);
        return NULL;
    }
    return table;
}
