#include "model/svm/problem.h"

#include "num/sort.h"
#include "num/vector.h"

#include <limits.h>
#include <math.h>

enum { CACHE_MEGABYTES = 200, COPIES_A_ROW = 2, FEW_COPIES = 2000, EXACT_COPIES = 20000 };

/* 1 / (columns times the variance of all cells together), as scikit-learn has it. */
double svm_gamma_scale(const Design *design)
{
    double mean = 0;
    for (size_t c = 0; c < design->columns; c++) {
        mean += design_column(design, c)->mean / (double)design->columns;
    }
    double spread = 0;
    for (size_t c = 0; c < design->columns; c++) {
        const DesignColumn *column = design_column(design, c);
        spread += pow(column->sd, 2) + pow(column->mean - mean, 2);
    }
    return spread > 0 ? 1 / spread : 1;
}

static struct svm_parameter choose_parameter(const Spec *spec, const Design *design)
{
    const bool linear = spec_is(spec, "kernel", "linear");
    double gamma = spec_number(spec, "gamma");
    if (isnan(gamma)) {
        gamma =
            spec_is(spec, "gamma", "scale") ? svm_gamma_scale(design) : 1 / (double)design->columns;
    }
    const int kernel = linear ? LINEAR : RBF;
    return (struct svm_parameter){
        .svm_type = design->data->task == TASK_REGRESSION ? EPSILON_SVR : C_SVC,
        .kernel_type = design->sample.size <= MOST_TABLE_ROWS ? PRECOMPUTED : kernel,
        .gamma = linear ? 0 : fmin(fmax(gamma, 1e-300), 1e300),
        .cache_size = CACHE_MEGABYTES,
        .eps = 1e-3,
        .p = spec_number(spec, "epsilon"),
        .shrinking = 1,
    };
}

/* Each row as its nonzero cells. */
static bool list_cells(Vectors rows, struct svm_node **lists, Arena *arena, Job *job, Error *error)
{
    size_t cells = rows.count;
    for (size_t i = 0; i < rows.count * rows.columns; i++) {
        cells += rows.values[i] != 0;
    }
    struct svm_node *node = ARENA_ARRAY(arena, struct svm_node, cells);
    for (size_t i = 0; i < rows.count; i++) {
        if (!arena_ok(arena, error) || !job_check(job, error)) {
            return false;
        }
        lists[i] = node;
        for (size_t c = 0; c < rows.columns; c++) {
            *node = (struct svm_node){(int)c, rows.values[i * rows.columns + c]};
            node += node->value != 0;
        }
        *node++ = (struct svm_node){.index = -1};
    }
    return true;
}

/* Each row as its number, from 1, and then its kernel with every row. That is several times as
 * fast as libsvm's own kernel, which takes one pair at a time, and it serves every C. */
static bool list_kernels(Vectors rows, double gamma, struct svm_node **lists, Arena *arena,
                         Job *job, Error *error)
{
    enum { BLOCK_ROWS = 32 };
    struct svm_node *node = ARENA_ARRAY(arena, struct svm_node, (rows.count * (rows.count + 2)));
    double *kernels = ARENA_ARRAY(arena, double, (rows.count * BLOCK_ROWS));
    for (size_t i = 0; i < rows.count; i++) {
        if (!arena_ok(arena, error) || !job_check(job, error)) {
            return false;
        }
        if (i % BLOCK_ROWS == 0) {
            vectors_kernel(vectors_part(rows, i, BLOCK_ROWS), rows, gamma, kernels);
        }
        lists[i] = node;
        *node++ = (struct svm_node){0, (double)i + 1};
        for (size_t j = 0; j < rows.count; j++) {
            *node++ = (struct svm_node){(int)j + 1, kernels[i % BLOCK_ROWS * rows.count + j]};
        }
        *node++ = (struct svm_node){.index = -1};
    }
    return true;
}

/* Counts are exact, unless they would make a small problem a vast one. Otherwise each row gets its
 * share of a fixed number of copies, and what rounding leaves over goes to the next row. */
static size_t count_copies(const Design *design, const uint32_t *order, uint32_t *copies,
                           SvmProblem *problem)
{
    const Sample *sample = &design->sample;
    const size_t total = sample_total(sample);
    const size_t room = MAX(COPIES_A_ROW * sample->size, FEW_COPIES);
    problem->rounded = design->data->fit_weights || total > MAX(2 * room, EXACT_COPIES);
    const double share = problem->rounded ? (double)room / (double)total : 1;
    problem->copy_weight = 1 / share / fit_penalty_scale(design->data);
    double owed = 0.5;
    size_t listed = 0;
    for (size_t i = 0; i < sample->size; i++) {
        const size_t row = order ? order[i] : i;
        owed += share * design_weight(design, row);
        copies[row] = (uint32_t)owed;
        owed -= copies[row];
        listed += copies[row];
    }
    return listed;
}

/* libsvm has no weights for rows, so a row is listed as often as it counts. It numbers classes as
 * they first appear, and its solver's course depends on that; listed in order, as scikit-learn has
 * them, they give the same machine and not only one within the tolerance. */
static bool list_examples(const Design *design, struct svm_node *const *lists, SvmProblem *problem,
                          Arena *arena, Error *error)
{
    const size_t rows = design->sample.size;
    const bool classes = design->data->task == TASK_CLASSIFICATION;
    struct svm_problem *examples = &problem->examples;
    uint32_t *copies = ARENA_ARRAY(arena, uint32_t, rows);
    double *targets = ARENA_ARRAY(arena, double, rows);
    uint32_t *request = ARENA_ARRAY(arena, uint32_t, rows);
    if (!arena_ok(arena, error)) {
        return false;
    }
    if (classes) {
        design_read_response(design, 0, rows, targets);
    } else {
        problem->response = design_standardise_response(design, targets);
    }
    if (classes && !sort_order(targets, rows, request, error)) {
        return false;
    }
    const size_t total = count_copies(design, classes ? request : nullptr, copies, problem);
    examples->y = ARENA_ARRAY(arena, double, total);
    examples->x = ARENA_ARRAY(arena, struct svm_node *, total);
    problem->sources = ARENA_ARRAY(arena, uint32_t, total);
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (uint32_t i = 0; i < rows; i++) {
        const uint32_t row = classes ? request[i] : i;
        for (size_t copy = copies[row]; copy > 0; copy--) {
            problem->sources[examples->l] = row;
            examples->y[examples->l] = targets[row];
            examples->x[examples->l++] = lists[row];
        }
    }
    return true;
}

bool svm_problem_init(const FitInput *input, SvmProblem *problem, Arena *arena, Error *error)
{
    const Design *design = &input->design;
    const size_t rows = design->sample.size;
    *problem = (SvmProblem){.parameter = choose_parameter(input->specs[0], design)};
    if (rows > INT_MAX / 4 / COPIES_A_ROW) { /* a regression has two unknowns a row */
        return FAIL(error, "that is too many rows for svm; try `model boost`");
    }
    struct svm_node **lists = ARENA_ARRAY(arena, struct svm_node *, rows);
    if (!vectors_read(design, 0, rows, &problem->rows, arena, error)) {
        return false;
    }
    /* libsvm keeps kernels in single precision. */
    if (vector_max_abs(problem->rows.values, rows * design->columns) > 1e15) {
        return FAIL(error, "the columns' values are too large for svm; try `set scale=standard`");
    }
    const bool listed =
        problem->parameter.kernel_type == PRECOMPUTED
            ? list_kernels(problem->rows, problem->parameter.gamma, lists, arena, input->job, error)
            : list_cells(problem->rows, lists, arena, input->job, error);
    return listed && list_examples(design, lists, problem, arena, error);
}
