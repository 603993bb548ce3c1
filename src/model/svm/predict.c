/* Predictions from the support vectors, a tile of the kernel matrix at a time. */
#include "model/svm/machine.h"

#include "base/tasks.h"
#include "num/blas.h"
#include "num/vector.h"

#include <math.h>

enum { MOST_ROWS = 96, TILE_VECTORS = 256, MOST_SUMS = 1 << 20 };

typedef struct {
    const Svm *svm;
    const Design *design;
    const Output *output;
    size_t block; /* rows */
    Job *job;
} SvmPrediction;

typedef struct {
    Vectors rows;
    double *kernel; /* [row][vector of the tile] */
    double *sums;   /* [row][group][coefficient] */
} KernelSums;

static bool sum_kernels(const SvmPrediction *work, const Machine *machine, const KernelSums *block,
                        Error *error)
{
    const SupportVectors *supports = &machine->supports;
    const size_t coefficients = supports_coefficients(supports->groups);
    vector_fill(0, block->sums, block->rows.count * supports->groups * coefficients);
    for (size_t group = 0, first = 0; group < supports->groups; group++) {
        for (const size_t end = first + supports->sizes[group]; first < end;) {
            if (!job_check(work->job, error)) {
                return false;
            }
            const Vectors tile =
                vectors_part(machine->vectors, first, MIN(TILE_VECTORS, end - first));
            vectors_kernel(block->rows, tile, work->svm->gamma, block->kernel);
            BLAS(cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)block->rows.count,
                             (int)coefficients, (int)tile.count, 1, block->kernel, (int)tile.count,
                             supports->coefficients + first, (int)supports->count, 1,
                             block->sums + group * coefficients,
                             (int)(supports->groups * coefficients)));
            first += tile.count;
        }
    }
    return true;
}

/* Two classes score their margins. More score the pairs that they win, with the margins to break
 * ties, as scikit-learn's decision function does. A class that was not trained on comes last. */
static void score_classes(const SupportVectors *supports, const double *sums, size_t width,
                          double *out)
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

static void write_scores(const SvmPrediction *work, const SupportVectors *supports,
                         const KernelSums *block, double *out)
{
    const ResponseScale response = work->svm->response;
    const size_t width = dataset_width(work->design->data);
    const size_t per_row = supports->groups * supports_coefficients(supports->groups);
    for (size_t i = 0; i < block->rows.count; i++) {
        if (work->design->data->task == TASK_REGRESSION) {
            out[i] = response.mean + response.sd * (block->sums[i] - supports->offsets[0]);
        } else {
            score_classes(supports, block->sums + i * per_row, width, out + i * width);
        }
    }
}

/* Every variant was trained on the same classes. */
static size_t sums_per_row(const Svm *svm)
{
    const size_t groups = svm->machines->supports.groups;
    return groups * supports_coefficients(groups);
}

static bool predict_block(void *context, size_t index, Error *error)
{
    const SvmPrediction *work = context;
    const Design *design = work->design;
    const size_t first = index * work->block;
    const size_t count = MIN(work->block, design->sample.size - first);
    Arena arena = {0};
    KernelSums block = {.kernel = ARENA_ARRAY(&arena, double, (count * TILE_VECTORS)),
                        .sums = ARENA_ARRAY(&arena, double, (count * sums_per_row(work->svm)))};
    bool ok = vectors_read(design, first, count, &block.rows, &arena, error);
    for (size_t v = 0; ok && v < work->svm->variants; v++) {
        const Machine *machine = &work->svm->machines[v];
        ok = sum_kernels(work, machine, &block, error);
        if (ok) {
            write_scores(work, &machine->supports, &block,
                         work->output->values + v * work->output->stride +
                             first * dataset_width(design->data));
        }
    }
    arena_free(&arena);
    job_advance(work->job, (double)count / (double)design->sample.size);
    return ok;
}

bool machine_predict(const void *state, const Design *design, const Output *output, Job *job,
                     Error *error)
{
    const size_t affordable = MOST_SUMS / sums_per_row(state);
    SvmPrediction work = {state, design, output, MIN(MAX(affordable, 1), MOST_ROWS), job};
    return tasks_run(job, divide_up(design->sample.size, work.block), predict_block, &work, error);
}
