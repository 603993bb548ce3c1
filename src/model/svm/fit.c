/* From libsvm's solutions to machines. */
#include "model/svm/machine.h"

#include "base/tasks.h"
#include "num/vector.h"

#include <math.h>
#include <string.h>

typedef struct {
    const FitInput *input;
    SvmProblem problem;
    size_t batch; /* variants that one process solves */
    Machine *machines;
    Arena *arenas; /* [batch] */
} SvmFit;

static bool copy_vectors(const SvmProblem *problem, double c, Machine *machine, Arena *arena,
                         Error *error)
{
    const SupportVectors *supports = &machine->supports;
    const size_t columns = problem->rows.columns;
    double *values = ARENA_ARRAY(arena, double, (supports->count * columns));
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t i = 0; i < supports->count; i++) {
        const size_t row = problem->sources[supports->sources[i]];
        memcpy(values + i * columns, problem->rows.values + row * columns,
               columns * sizeof *values);
        bool bounded = false;
        for (size_t k = 0; k < supports_coefficients(supports->groups); k++) {
            bounded |= fabs(supports->coefficients[k * supports->count + i]) >= c;
        }
        machine->at_bound += bounded;
    }
    machine->vectors = (Vectors){supports->count, columns, values, NULL};
    return vectors_measure(&machine->vectors, arena, error);
}

static bool solve_batch(void *context, size_t index, Error *error)
{
    const SvmFit *work = context;
    const FitInput *input = work->input;
    const size_t first = index * work->batch;
    Arena *arena = &work->arenas[index];
    SolverRequest request = {.problem = &work->problem,
                             .width = dataset_width(input->design.data),
                             .count = MIN(work->batch, input->variants - first)};
    for (size_t i = 0; i < request.count; i++) {
        request.c_values[i] = spec_number(input->specs[first + i], "C") * work->problem.copy_weight;
    }
    SupportVectors found[SOLVER_BATCH];
    bool ok = svm_solve(&request, found, arena, input->job, error);
    for (size_t i = 0; ok && i < request.count; i++) {
        Machine *machine = &work->machines[first + i];
        machine->supports = found[i];
        ok = copy_vectors(&work->problem, request.c_values[i], machine, arena, error);
    }
    job_advance(input->job, (double)request.count / (double)input->variants);
    return ok;
}

/* A small problem is solved in about the time that it takes to start a process. */
static bool solve_all(SvmFit *work, Fitted *fitted, Arena *scratch, Error *error)
{
    work->batch = work->problem.parameter.kernel_type == PRECOMPUTED ? SOLVER_BATCH : 1;
    const size_t batches = divide_up(work->input->variants, work->batch);
    work->arenas = ARENA_ZEROED(scratch, Arena, batches);
    if (!arena_ok(scratch, error)) {
        return false;
    }
    const bool ok = tasks_run(work->input->job, batches, solve_batch, work, error);
    for (size_t i = 0; i < batches; i++) {
        arena_absorb(&fitted->arena, &work->arenas[i]);
    }
    return ok;
}

/* The plane of a linear kernel: of the regression, or towards the second of two classes. */
static void find_plane(const Svm *svm, const Machine *machine, const Design *design, double *plane)
{
    const SupportVectors *supports = &machine->supports;
    const size_t columns = design->columns;
    for (size_t i = 0; i < supports->count; i++) {
        vector_axpy(supports->coefficients[i], machine->vectors.values + i * columns, plane + 1,
                    columns);
    }
    plane[0] = -supports->offsets[0];
    for (size_t c = 0; c < columns; c++) {
        plane[0] -= plane[1 + c] * vectors_centre(design, c);
    }
    const double towards = supports->labels[0] == 1 ? 1 : -1;
    vector_scale(design->data->class_count ? towards : svm->response.sd, plane, 1 + columns);
    plane[0] += svm->response.mean;
}

static bool add_facts(const Svm *svm, const Design *design, Fitted *fitted, Error *error)
{
    const size_t length = 1 + design->columns;
    if (svm->gamma == 0 && dataset_width(design->data) <= 2) {
        fitted->coefficients = ARENA_ZEROED(&fitted->arena, double, (svm->variants * length));
        fitted->coefficient_sets = 1;
    }
    bool converged = true;
    for (size_t v = 0; v < svm->variants; v++) {
        converged &= svm->machines[v].supports.converged;
        if (fitted->coefficients) {
            find_plane(svm, &svm->machines[v], design, fitted->coefficients + v * length);
        }
    }
    if (!converged) {
        strings_add(&fitted->notes, "svm did not converge; lower C, or try `set scale=standard`");
    }
    return arena_ok(&fitted->arena, error);
}

bool machine_fit(const FitInput *input, Fitted *fitted, Error *error)
{
    Svm *svm = fitted->state = ARENA_ARRAY(&fitted->arena, Svm, 1);
    SvmFit work = {.input = input,
                   .machines = ARENA_ZEROED(&fitted->arena, Machine, input->variants)};
    Arena scratch = {0};
    const bool ok = arena_ok(&fitted->arena, error) &&
                    svm_problem_init(input, &work.problem, &scratch, error) &&
                    solve_all(&work, fitted, &scratch, error);
    arena_free(&scratch);
    if (ok && work.problem.rounded) {
        strings_add(&fitted->notes, "svm only approximates these weights, by copies of the rows");
    }
    if (ok) {
        *svm = (Svm){.variants = input->variants,
                     .machines = work.machines,
                     .gamma = work.problem.parameter.gamma,
                     .response = work.problem.response,
                     .rows = (size_t)work.problem.examples.l};
    }
    return ok && add_facts(svm, &input->design, fitted, error);
}
