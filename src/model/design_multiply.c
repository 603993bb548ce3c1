/* A design times vectors of weights, without copying the design. */
#include "model/prep/steps.h"

#include "base/tasks.h"
#include "num/blas.h"
#include "num/vector.h"

#include <math.h>
#include <stdlib.h>

enum { TASK_ROWS = 2048, STREAMS = 4, TILE_COLUMNS = 64, FEW_VECTORS = 2 };

typedef struct {
    const Design *design;
    const double *weights;
    size_t vectors;
    double *out;
    size_t stride;
} Multiplication;

/* Numeric columns read side by side, since one stream of reads cannot keep memory busy. */
typedef struct {
    const double *values[STREAMS];
    double shifts[STREAMS], factors[STREAMS];
} Streams;

VECTORISED static void add_streams(const Streams *streams, const RowRun *run, double *sums)
{
    const Streams s = *streams;
    const Row *rows = run->rows;
    const size_t first = run->first;
    const size_t count = run->count;
    if (rows) {
        for (size_t i = 0; i < count; i++) {
            double sum = sums[i];
#pragma GCC unroll 4
            for (size_t k = 0; k < STREAMS; k++) {
                sum += (s.values[k][rows[i]] - s.shifts[k]) * s.factors[k];
            }
            sums[i] = sum;
        }
        return;
    }
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        double sum = sums[i];
#pragma GCC unroll 4
        for (size_t k = 0; k < STREAMS; k++) {
            sum += (s.values[k][first + i] - s.shifts[k]) * s.factors[k];
        }
        sums[i] = sum;
    }
}

static bool find_streams(const Design *design, size_t first, const double *weights,
                         Streams *streams)
{
    for (size_t k = 0; k < STREAMS; k++) {
        if (first + k >= design->columns) {
            return false;
        }
        const Term *term = &design->prep->terms[first + k];
        streams->values[k] = term_in_place(design, term, &(RowRun){0});
        streams->shifts[k] = term->column.shift;
        streams->factors[k] = weights[first + k] / term->column.scale;
        if (!streams->values[k]) {
            return false;
        }
    }
    return true;
}

static void add_indicators(const Design *design, const Term *terms, size_t count,
                           const double *weights, const RowRun *all, double *sums)
{
    double by_slot[1 + INDICATOR_LIMIT + 1];
    vector_fill(0, by_slot, 1 + design->prep->encoders[terms->column.feature].slot_count);
    for (size_t t = 0; t < count; t++) {
        by_slot[0] += weights[t] * terms[t].column.fill;
        by_slot[1 + terms[t].slot] += weights[t];
    }
    int16_t slots[WIDENING_LIMIT * TASK_ROWS];
    read_slots(design, terms->column.feature, all, slots);
    for (size_t i = 0; i < all->count; i++) {
        sums[i] += by_slot[1 + slots[i]];
    }
}

static void add_term(const Design *design, const Term *term, double weight, const RowRun *all,
                     double *sums)
{
    double values[TERM_BLOCK];
    for (size_t at = 0; weight != 0 && at < all->count; at += TERM_BLOCK) {
        const RowRun run = run_part(all, at, TERM_BLOCK);
        term_read_raw(design, term, &run, term->column.shift, values);
        vector_axpy(weight / term->column.scale, values, sums + at, run.count);
    }
}

static void sum_terms(const Design *design, const double *weights, const RowRun *run, double *sums)
{
    vector_fill(0, sums, run->count);
    for (size_t t = 0; t < design->columns;) {
        const Term *term = &design->prep->terms[t];
        const size_t indicators = count_indicators(term, design->columns - t);
        Streams streams;
        if (indicators > 0) {
            add_indicators(design, term, indicators, weights + t, run, sums);
            t += indicators;
        } else if (find_streams(design, t, weights, &streams)) {
            add_streams(&streams, run, sums);
            t += STREAMS;
        } else {
            add_term(design, term, weights[t++], run, sums);
        }
    }
}

static bool multiply_in_place(void *context, size_t index, Error *error)
{
    const Multiplication *work = context;
    const Design *design = work->design;
    const size_t first = index * TASK_ROWS;
    const RowRun own =
        sample_run(&design->sample, first, MIN(TASK_ROWS, design->sample.size - first));
    const RowRun run = run_widened(&own);
    double sums[WIDENING_LIMIT * TASK_ROWS];
    for (size_t v = 0; v < work->vectors; v++) {
        const double *weights = work->weights + v * (design->columns + 1);
        double *out = work->out + v * work->stride + first;
        sum_terms(design, weights + 1, &run, sums);
        for (size_t i = 0; i < own.count; i++) {
            out[i] = weights[0] + sums[own.rows && !run.rows ? own.rows[i] - run.first : i];
        }
    }
    return !design->job || job_check(design->job, error);
}

static bool multiply_tiles(void *context, size_t index, Error *error)
{
    const Multiplication *work = context;
    const Design *design = work->design;
    const size_t first = index * TERM_BLOCK;
    const size_t rows = MIN(TERM_BLOCK, design->sample.size - first);
    double *tile = mem_array(rows, MIN(design->columns, TILE_COLUMNS) * sizeof *tile, error);
    double *out = work->out + first;
    for (size_t v = 0; v < work->vectors; v++) {
        vector_fill(work->weights[v * (design->columns + 1)], out + v * work->stride, rows);
    }
    bool ok = tile != NULL;
    for (size_t column = 0; ok && column < design->columns; column += TILE_COLUMNS) {
        const size_t columns = MIN(TILE_COLUMNS, design->columns - column);
        design_read_columns(design, column, columns, first, rows, tile, rows);
        BLAS(cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, (int)rows, (int)work->vectors,
                         (int)columns, 1, tile, (int)rows, work->weights + 1 + column,
                         (int)design->columns + 1, 1, out, (int)MAX(work->stride, rows)));
        ok = !design->job || job_check(design->job, error);
    }
    free(tile);
    return ok;
}

/* Folding a scale into its weight fails where a huge target meets a tiny column, or the reverse. */
static bool suits_in_place(const Multiplication *work)
{
    const Design *design = work->design;
    bool suits = work->vectors <= FEW_VECTORS && design->prep->component_count == 0;
    for (size_t v = 0; suits && v < work->vectors; v++) {
        const double *weights = work->weights + v * (design->columns + 1) + 1;
        for (size_t c = 0; suits && c < design->columns; c++) {
            suits = weights[c] == 0 || isnormal(weights[c] / design_column(design, c)->scale);
        }
    }
    return suits;
}

bool design_multiply(const Design *design, const double *weights, size_t vectors, double *out,
                     size_t out_stride, Error *error)
{
    Multiplication work = {design, weights, vectors, NULL, out_stride};
    work.out = out;
    const bool in_place = suits_in_place(&work);
    const size_t rows = in_place ? TASK_ROWS : TERM_BLOCK;
    return tasks_run(design->job ? design->job : &(Job){0}, divide_up(design->sample.size, rows),
                     in_place ? multiply_in_place : multiply_tiles, &work, error);
}
