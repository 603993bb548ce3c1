/* Predictions from the support vectors, a tile of the kernel matrix at a time. */
#include "model/svm/machine.h"

#include "base/tasks.h"
#include "num/vector.h"

#include <cblas.h>
#include <math.h>

enum { MOST_ROWS = 96, TILE_VECTORS = 256, MOST_SUMS = 1 << 20 };

typedef struct {
    const Machine *machine;
    const Design *design;
    const Output *output;
    size_t block; /* rows */
    Job *job;
} Prediction;

typedef struct {
    size_t count;
    double *rows;   /* [row][column] */
    double *kernel; /* [row][vector of the tile] */
    double *sums;   /* [row][group][coefficient] */
    double lengths[MOST_ROWS];
} Rows;

/* From products to -gamma times squared distances. */
VECTORISED static void to_exponents(double *products, const double *lengths, size_t count,
                                    double own_length, double gamma)
{
#pragma omp simd
    for (size_t j = 0; j < count; j++) {
        const double distance = own_length + lengths[j] - 2 * products[j];
        products[j] = distance < 0 ? 0 : -gamma * distance;
    }
}

static void add_tile(const Prediction *work, const Rows *rows, size_t group, size_t first,
                     size_t count)
{
    const Machine *machine = work->machine;
    const Supports *supports = &machine->supports;
    const int columns = (int)work->design->columns;
    const size_t coefficients = supports_coefficients(supports->groups);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)rows->count, (int)count, columns, 1,
                rows->rows, columns, machine->vectors + first * work->design->columns, columns, 0,
                rows->kernel, (int)count);
    if (machine->gamma != 0) {
        for (size_t i = 0; i < rows->count; i++) {
            to_exponents(rows->kernel + i * count, machine->lengths + first, count,
                         rows->lengths[i], machine->gamma);
        }
        vector_exp(rows->kernel, rows->kernel, rows->count * count);
    }
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)rows->count, (int)coefficients,
                (int)count, 1, rows->kernel, (int)count, supports->coefficients + first,
                (int)supports->count, 1, rows->sums + group * coefficients,
                (int)(supports->groups * coefficients));
}

/* Two classes score their margins. More score the pairs that they win, with the margins to break
 * ties, as in scikit-learn. A class that was not trained on comes last. */
static void score_classes(const Supports *supports, const double *sums, size_t width, double *out)
{
    const size_t groups = supports->groups;
    double margins[CLASS_LIMIT];
    double wins[CLASS_LIMIT];
    vector_fill(0, margins, groups);
    vector_fill(0, wins, groups);
    const double *offset = supports->offsets;
    for (size_t i = 0; i < groups; i++) {
        for (size_t j = i + 1; j < groups; j++) {
            const double margin =
                sums[i * (groups - 1) + j - 1] + sums[j * (groups - 1) + i] - *offset++;
            wins[margin > 0 ? i : j]++;
            margins[i] += margin;
            margins[j] -= margin;
        }
    }
    vector_fill(-1, out, width);
    for (size_t g = 0; g < groups; g++) {
        out[supports->labels[g]] =
            width == 2 ? margins[g] : wins[g] + margins[g] / (3 * (fabs(margins[g]) + 1));
    }
}

static bool sum_kernels(const Prediction *work, Rows *rows, Error *error)
{
    const Supports *supports = &work->machine->supports;
    const size_t columns = work->design->columns;
    for (size_t i = 0; i < rows->count; i++) {
        rows->lengths[i] = vector_dot(rows->rows + i * columns, rows->rows + i * columns, columns);
    }
    for (size_t group = 0, first = 0; group < supports->groups; group++) {
        const size_t end = first + supports->sizes[group];
        for (; first < end; first = MIN(first + TILE_VECTORS, end)) {
            if (!job_check(work->job, error)) {
                return false;
            }
            add_tile(work, rows, group, first, MIN(TILE_VECTORS, end - first));
        }
    }
    return true;
}

static bool predict_block(void *context, size_t index, Error *error)
{
    const Prediction *work = context;
    const Design *design = work->design;
    const Machine *machine = work->machine;
    const Supports *supports = &machine->supports;
    const size_t first = index * work->block;
    const size_t width = dataset_width(design->data);
    const size_t per_row = supports->groups * supports_coefficients(supports->groups);
    Arena arena = {0};
    Rows rows = {.count = MIN(work->block, design->sample.size - first)};
    rows.rows = ARENA_ARRAY(&arena, double, (design->columns * rows.count));
    rows.kernel = ARENA_ARRAY(&arena, double, (rows.count * TILE_VECTORS));
    rows.sums = ARENA_ZEROED(&arena, double, (rows.count * per_row));
    bool ok = arena_ok(&arena, error);
    if (ok) {
        machine_read_rows(design, first, rows.count, rows.rows);
        ok = sum_kernels(work, &rows, error);
    }
    for (size_t i = 0; ok && i < rows.count; i++) {
        double *out = work->output->values + (first + i) * width;
        if (design->data->task == TASK_REGRESSION) {
            *out = machine->response.mean +
                   machine->response.sd * (rows.sums[i] - supports->offsets[0]);
        } else {
            score_classes(supports, rows.sums + i * per_row, width, out);
        }
    }
    arena_free(&arena);
    job_advance(work->job, (double)rows.count / (double)design->sample.size);
    return ok;
}

bool machine_predict(const void *state, const Design *design, const Output *output, Job *job,
                     Error *error)
{
    const Machine *machine = state;
    const size_t affordable = MOST_SUMS / (machine->supports.groups * machine->supports.groups);
    Prediction work = {machine, design, output, MIN(MAX(affordable, 1), MOST_ROWS), job};
    return tasks_run(job, divide_up(design->sample.size, work.block), predict_block, &work, error);
}
