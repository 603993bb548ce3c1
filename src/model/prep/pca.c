/* Principal components: eigenvectors of the terms' covariance or, with fewer rows than terms, of
 * the rows' products with each other. */
#include "model/prep/steps.h"

#include "num/blas.h"
#include "num/eigen.h"
#include "num/vector.h"

#include <math.h>

typedef struct {
    const Design *design;
    bool by_rows;
    size_t size;   /* of the matrix */
    size_t length; /* of the other side of the design, which is read in slices */
    size_t slice;
    double unit, total;
    double *block, *matrix;
} Components;

/* block[column * rows + i], centred and weighted so that its products sum to covariances. */
static void read_slice(const Components *work, size_t first, size_t count)
{
    const Design *design = work->design;
    const size_t rows = work->by_rows ? work->size : count;
    const size_t first_row = work->by_rows ? 0 : first;
    for (size_t c = 0; c < (work->by_rows ? count : work->size); c++) {
        const size_t column = work->by_rows ? first + c : c;
        const double mean = design_column(design, column)->mean;
        double *values = work->block + c * rows;
        design_read_column(design, column, first_row, rows, values);
        vector_shift(-mean, values, rows);
        vector_scale(1 / work->unit / sqrt(work->total), values, rows);
        for (size_t i = 0; fit_is_weighted(design->data, &design->sample) && i < rows; i++) {
            values[i] *= sqrt(fit_weight(design->data, &design->sample, first_row + i));
        }
    }
}

static bool sum_products(const Components *work, Error *error)
{
    const int size = (int)work->size;
    for (size_t first = 0; first < work->length; first += work->slice) {
        if (!job_check(work->design->job, error)) {
            return false;
        }
        const size_t count = MIN(work->slice, work->length - first);
        read_slice(work, first, count);
        BLAS(cblas_dsyrk(CblasColMajor, CblasLower, work->by_rows ? CblasNoTrans : CblasTrans, size,
                         (int)count, 1, work->block, work->by_rows ? size : (int)count, 1,
                         work->matrix, size));
    }
    return true;
}

/* Turns vectors over the rows into unit vectors over the terms, largest entry positive. */
static bool carry_to_terms(const Components *work, const double *vectors, Prep *prep, Error *error)
{
    const int size = (int)work->size;
    const int terms = (int)work->length;
    for (size_t first = 0; first < work->length; first += work->slice) {
        if (!job_check(work->design->job, error)) {
            return false;
        }
        const size_t count = MIN(work->slice, work->length - first);
        read_slice(work, first, count);
        BLAS(cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, (int)count,
                         (int)prep->component_count, size, 1, work->block, size, vectors, size, 0,
                         prep->loadings + first, terms));
    }
    for (size_t k = 0; k < prep->component_count; k++) {
        double *loadings = prep->loadings + k * work->length;
        const double norm = BLAS(cblas_dnrm2(terms, loadings, 1));
        const double sign = copysign(1, loadings[BLAS(cblas_idamax(terms, loadings, 1))]);
        vector_scale(norm > 0 ? sign / norm : 0, loadings, work->length);
    }
    return true;
}

/* A direction in which the training rows do not vary is arbitrary, so it reads as zero. */
static void describe_components(const Components *work, const double *variances, Prep *prep)
{
    for (size_t k = 0; k < prep->component_count; k++) {
        const bool varies = variances[k] > 1e-15 * variances[0];
        prep->components[k] = (DesignColumn){
            .kind = DESIGN_COMPONENT,
            .scale = 1,
            .sd = varies ? sqrt(variances[k]) * work->unit : 0,
        };
        if (!varies) {
            vector_fill(0, prep->loadings + k * prep->term_count, prep->term_count);
        }
    }
}

bool learn_components(const Design *design, size_t keep, Prep *prep, Arena *arena, Error *error)
{
    const size_t rows = design->sample.size;
    const size_t terms = prep->term_count;
    Components work = {
        .design = design,
        .by_rows = rows < terms,
        .size = MIN(rows, terms),
        .length = MAX(rows, terms),
        .total = fit_weight_total(design->data, &design->sample),
    };
    const size_t quick_slice = 500000000 / (work.size * work.size);
    work.slice = MIN(MAX(quick_slice, 8), TERM_BLOCK);
    for (size_t t = 0; t < terms; t++) {
        work.unit = fmax(work.unit, prep->terms[t].column.sd);
    }
    work.unit = work.unit > 1e-300 ? work.unit : 1;
    keep = MIN(keep, work.size);

    Arena scratch = {0};
    Prep learned = *prep;
    learned.component_count = keep;
    learned.components = ARENA_ARRAY(arena, DesignColumn, keep);
    learned.loadings = ARENA_ARRAY(arena, double, (keep * terms));
    work.block = ARENA_ARRAY(&scratch, double, (work.slice * work.size));
    work.matrix = ARENA_ZEROED(&scratch, double, (work.size * work.size));
    double *variances = ARENA_ARRAY(&scratch, double, keep);
    double *vectors =
        work.by_rows ? ARENA_ARRAY(&scratch, double, (keep * work.size)) : learned.loadings;
    const bool ok =
        arena_ok(arena, error) && arena_ok(&scratch, error) && sum_products(&work, error) &&
        eigen_symmetric(work.matrix, work.size, keep, variances, vectors, design->job, error) &&
        (!work.by_rows || carry_to_terms(&work, vectors, &learned, error));
    if (ok) {
        describe_components(&work, variances, &learned);
        *prep = learned;
    }
    arena_free(&scratch);
    return ok;
}
