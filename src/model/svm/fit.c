/* From a design to libsvm's problem, and from its solution to a machine. */
#include "model/svm/machine.h"

#include "num/vector.h"

#include <limits.h>
#include <math.h>

enum { READ_ROWS = 128, CACHE_MEGABYTES = 200 };

static double centre_of(const Design *design, size_t column)
{
    const DesignColumn *own = design_column(design, column);
    return own->kind == DESIGN_INDICATOR ? 0 : own->mean;
}

void machine_read_rows(const Design *design, size_t first, size_t count, double *out)
{
    design_read_rows(design, first, count, out);
    for (size_t c = 0; c < design->columns; c++) {
        const double centre = centre_of(design, c);
        for (size_t i = 0; centre != 0 && i < count; i++) {
            out[i * design->columns + c] -= centre;
        }
    }
}

bool machine_measure(Machine *machine, size_t columns, Arena *arena, Error *error)
{
    machine->lengths = ARENA_ARRAY(arena, double, machine->supports.count);
    for (size_t i = 0; machine->lengths && i < machine->supports.count; i++) {
        const double *vector = machine->vectors + i * columns;
        machine->lengths[i] = vector_dot(vector, vector, columns);
    }
    return arena_ok(arena, error);
}

/* 1 / (columns times the variance of all cells together), as scikit-learn has it. */
double machine_usual_gamma(const Design *design)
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

/* Each design row's nonzero cells. */
static bool list_cells(const Design *design, struct svm_node **lists, Arena *arena, Job *job,
                       Error *error)
{
    double *block = ARENA_ARRAY(arena, double, (design->columns * READ_ROWS));
    for (size_t first = 0; first < design->sample.size; first += READ_ROWS) {
        if (!arena_ok(arena, error) || !job_check(job, error)) {
            return false;
        }
        const size_t rows = MIN(READ_ROWS, design->sample.size - first);
        machine_read_rows(design, first, rows, block);
        size_t cells = rows;
        for (size_t i = 0; i < rows * design->columns; i++) {
            cells += block[i] != 0;
        }
        if (vector_largest_size(block, rows * design->columns) > 1e15) {
            return FAIL(error, "the columns' values are too large for svm; set scale=standard");
        }
        struct svm_node *node = ARENA_ARRAY(arena, struct svm_node, cells);
        for (size_t i = 0; node && i < rows; i++) {
            lists[first + i] = node;
            for (size_t c = 0; c < design->columns; c++) {
                *node = (struct svm_node){(int)c, block[i * design->columns + c]};
                node += node->value != 0;
            }
            *node++ = (struct svm_node){.index = -1};
        }
    }
    return arena_ok(arena, error);
}

/* libsvm has no weights for rows, so a row is listed as often as it counts. */
static bool pose_problem(const FitInput *input, Machine *machine, struct svm_problem *problem,
                         Arena *arena, Error *error)
{
    const Design *design = &input->design;
    const size_t rows = design->sample.size;
    machine->rows = sample_total(&design->sample);
    if (machine->rows > INT_MAX / 2) {
        return FAIL(error, "that is too many rows for svm; try boost");
    }
    double *targets = ARENA_ARRAY(arena, double, rows);
    struct svm_node **lists = ARENA_ARRAY(arena, struct svm_node *, rows);
    *problem = (struct svm_problem){.y = ARENA_ARRAY(arena, double, machine->rows),
                                    .x = ARENA_ARRAY(arena, struct svm_node *, machine->rows)};
    if (!arena_ok(arena, error) || !list_cells(design, lists, arena, input->job, error)) {
        return false;
    }
    if (design->data->task == TASK_REGRESSION) {
        machine->response = design_standardise_response(design, targets);
    } else {
        design_read_response(design, 0, rows, targets);
    }
    for (size_t i = 0; i < rows; i++) {
        for (size_t copy = sample_count(&design->sample, i); copy > 0; copy--) {
            problem->y[problem->l] = targets[i];
            problem->x[problem->l++] = lists[i];
        }
    }
    return true;
}

static struct svm_parameter choose_parameter(const Spec *spec, const Design *design)
{
    const bool linear = spec_is(spec, "kernel", "linear");
    double gamma = spec_number(spec, "gamma");
    if (isnan(gamma)) {
        gamma = spec_is(spec, "gamma", "scale") ? machine_usual_gamma(design)
                                                : 1 / (double)design->columns;
    }
    return (struct svm_parameter){
        .svm_type = design->data->task == TASK_REGRESSION ? EPSILON_SVR : C_SVC,
        .kernel_type = linear ? LINEAR : RBF,
        .gamma = linear ? 0 : fmin(fmax(gamma, 1e-300), 1e300),
        .cache_size = CACHE_MEGABYTES,
        .eps = 1e-3,
        .C = spec_number(spec, "C"),
        .p = spec_number(spec, "epsilon"),
        .shrinking = 1,
    };
}

static bool copy_vectors(Machine *machine, const struct svm_problem *problem, size_t columns,
                         double bound, Arena *arena, Error *error)
{
    const Supports *supports = &machine->supports;
    machine->vectors = ARENA_ZEROED(arena, double, (supports->count * columns));
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t i = 0; i < supports->count; i++) {
        for (const struct svm_node *node = problem->x[supports->sources[i]]; node->index >= 0;
             node++) {
            machine->vectors[i * columns + (size_t)node->index] = node->value;
        }
        bool pays = false;
        for (size_t k = 0; k < supports_coefficients(supports->groups); k++) {
            pays |= fabs(supports->coefficients[k * supports->count + i]) >= bound;
        }
        machine->at_bound += pays;
    }
    return machine_measure(machine, columns, arena, error);
}

/* The plane of a linear kernel: of the regression, or towards the positive one of two classes. */
static bool find_plane(const Machine *machine, const Design *design, Fitted *fitted, Error *error)
{
    const Supports *supports = &machine->supports;
    const size_t columns = design->columns;
    double *plane = fitted->coefficients = ARENA_ZEROED(&fitted->arena, double, 1 + columns);
    if (!arena_ok(&fitted->arena, error)) {
        return false;
    }
    fitted->coefficient_sets = 1;
    for (size_t i = 0; i < supports->count; i++) {
        vector_axpy(supports->coefficients[i], machine->vectors + i * columns, plane + 1, columns);
    }
    plane[0] = -supports->offsets[0];
    for (size_t c = 0; c < columns; c++) {
        plane[0] -= plane[1 + c] * centre_of(design, c);
    }
    const double towards = supports->labels[0] == design->data->positive ? 1 : -1;
    vector_scale(design->data->class_count ? towards : machine->response.sd, plane, 1 + columns);
    plane[0] += machine->response.mean;
    return true;
}

bool machine_fit(const FitInput *input, Fitted *fitted, Error *error)
{
    const Design *design = &input->design;
    const size_t width = dataset_width(design->data);
    const struct svm_parameter parameter = choose_parameter(input->specs[0], design);
    Machine *machine = fitted->state = ARENA_ZEROED(&fitted->arena, Machine, 1);
    Arena scratch = {0};
    struct svm_problem problem;
    const bool ok =
        arena_ok(&fitted->arena, error) &&
        pose_problem(input, machine, &problem, &scratch, error) &&
        supports_find(&problem, &parameter, width, &machine->supports, &fitted->arena, input->job,
                      error) &&
        copy_vectors(machine, &problem, design->columns, parameter.C, &fitted->arena, error);
    arena_free(&scratch);
    if (!ok) {
        return false;
    }
    machine->gamma = parameter.gamma;
    if (!machine->supports.converged) {
        strings_add(&fitted->notes, "svm did not converge; lower C, or set scale=standard");
    }
    return machine->gamma > 0 || width > 2 || find_plane(machine, design, fitted, error);
}
