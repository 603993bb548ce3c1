#include "model/linear/linear_loss.h"

#include "base/random.h"
#include "num/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A design with more cells is read afresh on each pass. */
enum { MOST_KEPT_CELLS = 4 << 20 };

enum { THINNING = 8, LEAST_THIN_ROWS = 1000, THIN_ROWS_PER_COLUMN = 30 };

/* Keeps a row that is badly wrong from seeming to have a Hessian of 0. */
static const double LEAST_VARIANCE = 1e-14;

/* All the rows of a rare level may lie where huber's loss is straight. */
static const double LEAST_HUBER_HESSIAN = 1e-6;

static Matrix read_block(const LinearLoss *loss, const DesignBlock *block, double *room)
{
    const Matrix x = {room, block->rows, loss->width, block->stride};
    vector_fill(1, room, x.rows);
    design_read_block(loss->design, block->first, x.rows, matrix_column(x, 1), x.stride);
    for (size_t j = 1; j < x.columns; j++) {
        if (loss->origins[j - 1] != 0) {
            vector_shift(-loss->origins[j - 1], matrix_column(x, j), x.rows);
        }
    }
    return x;
}

static double *kept_block(const LinearLoss *loss, const DesignBlock *block)
{
    return loss->kept + block->first / loss->blocks.block_rows * block->stride * loss->width;
}

static bool keep_block(void *context, const DesignBlock *block, Error *error)
{
    (void)error;
    read_block(context, block, kept_block(context, block));
    return true;
}

bool linear_loss_start(const Design *design, const Classes *classes, Arena *arena, LinearLoss *loss,
                       Job *job, Error *error)
{
    const size_t rows = design->sample.size;
    const size_t count = classes ? classes->count : 1;
    const size_t sets = count > 2 ? count : 1;
    const size_t width = design->columns + 1;
    *loss = (LinearLoss){.design = design,
                         .job = job,
                         .classes = count,
                         .sets = sets,
                         .width = width,
                         .size = sets * width,
                         .blocks = blocks_plan(rows, width + count, sets * width)};
    loss->labels = ARENA_ARRAY(arena, uint32_t, classes ? rows : 0);
    loss->weights = ARENA_ARRAY(arena, double, rows);
    loss->origins = ARENA_ARRAY(arena, double, design->columns);
    loss->sums = matrix_zeroed(arena, loss->size + loss->sets + 1, loss->blocks.chunks);
    if (rows * loss->width <= MOST_KEPT_CELLS) {
        const size_t blocks = divide_up(rows, loss->blocks.block_rows);
        loss->kept = ARENA_ARRAY(arena, double, blocks * loss->blocks.stride * loss->width);
    }
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t i = 0; i < rows; i++) {
        loss->weights[i] = design_weight(design, i);
        if (classes) {
            const size_t label = (size_t)design->data->response[sample_row(&design->sample, i)];
            loss->labels[i] = classes->numbers[label];
            loss->weights[i] *= classes->weights[loss->labels[i]];
        }
    }
    loss->total = vector_sum(loss->weights, rows);
    for (size_t j = 0; j < design->columns; j++) {
        const DesignColumn *column = design_column(design, j);
        if (!(column->sd * sqrt(loss->total) < 1e150)) {
            return FAIL(error, "the columns' values are too large to square; use scale=standard");
        }
        loss->origins[j] = fabs(column->mean) > 0.01 * column->sd ? column->mean : 0;
    }
    return !loss->kept || blocks_visit(&loss->blocks, 0, keep_block, loss, 0, job, error);
}

bool linear_loss_start_regression(const Design *design, const Loss *regression, Arena *arena,
                                  LinearLoss *loss, Job *job, Error *error)
{
    const size_t rows = design->sample.size;
    double *responses = ARENA_ARRAY(arena, double, rows);
    if (!linear_loss_start(design, nullptr, arena, loss, job, error)) {
        return false;
    }
    loss->regression = regression;
    loss->responses = responses;
    loss->scale = loss_standardise(regression, design, responses);
    loss->floor = loss_floor(regression, responses, loss->weights, rows);
    return true;
}

bool linear_loss_thin(const LinearLoss *loss, const Classes *classes, Arena *arena,
                      const LinearLoss **thin, Error *error)
{
    const Sample *sample = &loss->design->sample;
    const size_t size = sample->size / THINNING;
    *thin = nullptr;
    if (size < MAX(LEAST_THIN_ROWS, THIN_ROWS_PER_COLUMN * MAX(loss->width, loss->sets))) {
        return true;
    }
    Row *rows = ARENA_ARRAY(arena, Row, size);
    uint32_t *counts = ARENA_ARRAY(arena, uint32_t, size);
    double *responses = ARENA_ARRAY(arena, double, classes ? 0 : size);
    Design *design = arena_copy(arena, loss->design, 1, sizeof *design);
    LinearLoss *own = ARENA_ARRAY(arena, LinearLoss, 1);
    if (!arena_ok(arena, error)) {
        return false;
    }
    Rng rng = {size};
    for (size_t i = 0; i < size; i++) {
        const size_t drawn = i * THINNING + rng_below(&rng, THINNING);
        rows[i] = (Row)sample_row(sample, drawn);
        counts[i] = sample_count(sample, drawn) * THINNING;
        if (!classes) {
            responses[i] = loss->responses[drawn];
        }
    }
    design->sample = (Sample){rows, counts, size};
    if (!linear_loss_start(design, classes, arena, own, loss->job, error)) {
        return false;
    }
    if (!classes) {
        own->regression = loss->regression;
        own->responses = responses;
        own->floor = loss_floor(loss->regression, responses, own->weights, size);
    }
    *thin = own;
    return true;
}

Iterate linear_loss_point(const LinearLoss *loss, Arena *arena)
{
    return (Iterate){.parameters = ARENA_ZEROED(arena, double, loss->size),
                     .gradient = ARENA_ZEROED(arena, double, loss->size),
                     .intercept_hessians = ARENA_ZEROED(arena, double, loss->sets)};
}

/* A block of rows under some parameters. */
typedef struct {
    Matrix x;
    Matrix by_class; /* scores, then probabilities */
    Matrix by_set;   /* its columns that have parameters: of two classes the first scores 0 */
    const uint32_t *labels;
    const double *weights;
    Matrix spare; /* two columns, and whatever more was asked for */
} Scored;

static size_t scratch_columns(const LinearLoss *loss, size_t more)
{
    return (loss->kept ? 0 : loss->width) + loss->classes + 2 + more;
}

static bool score_block(const LinearLoss *loss, const Iterate *point, const DesignBlock *block,
                        Scored *scored, Error *error)
{
    const Matrix scratch = {block->scratch, block->rows, 0, block->stride};
    const size_t used = loss->kept ? 0 : loss->width;
    scored->x = loss->kept
                    ? (Matrix){kept_block(loss, block), block->rows, loss->width, block->stride}
                    : read_block(loss, block, block->scratch);
    scored->by_class = matrix_part(scratch, 0, used, block->rows, loss->classes);
    scored->by_set =
        matrix_part(scored->by_class, 0, loss->classes - loss->sets, block->rows, loss->sets);
    scored->spare = matrix_part(scratch, 0, used + loss->classes, block->rows, 2);
    scored->labels = loss->regression ? nullptr : loss->labels + block->first;
    scored->weights = loss->weights + block->first;
    matrix_clear(scored->by_class);
    return matrix_add_product(PRODUCT_AB, 1, scored->x,
                              matrix_of(point->parameters, loss->width, loss->sets), scored->by_set,
                              loss->job, error);
}

/* Turns the scores into probabilities, and returns the block's loss. */
VECTORISED static double normalise(const Scored *scored)
{
    const Matrix scores = scored->by_class;
    double *tops = matrix_column(scored->spare, 0);
    double *sums = matrix_column(scored->spare, 1);
    memcpy(tops, scores.at, scores.rows * sizeof *tops);
    for (size_t k = 1; k < scores.columns; k++) {
        const double *column = matrix_column(scores, k);
#pragma omp simd
        for (size_t i = 0; i < scores.rows; i++) {
            tops[i] = MAX(tops[i], column[i]);
        }
    }
    double loss = 0;
    for (size_t i = 0; i < scores.rows; i++) {
        loss += scored->weights[i] * (tops[i] - matrix_column(scores, scored->labels[i])[i]);
    }
    vector_fill(0, sums, scores.rows);
    for (size_t k = 0; k < scores.columns; k++) {
        double *column = matrix_column(scores, k);
        vector_axpy(-1, tops, column, scores.rows);
        vector_exp(column, column, scores.rows);
        vector_axpy(1, column, sums, scores.rows);
    }
#pragma omp simd
    for (size_t i = 0; i < scores.rows; i++) {
        tops[i] = 1 / sums[i];
    }
    for (size_t k = 0; k < scores.columns; k++) {
        vector_multiply(matrix_column(scores, k), tops, matrix_column(scores, k), scores.rows);
    }
    vector_log(sums, sums, scores.rows);
    return loss + vector_dot(sums, scored->weights, scores.rows);
}

/* Each row's weight times p (1 - p). */
VECTORISED static void weigh_variances(const Scored *scored, size_t set, double *out)
{
    const double *chances = matrix_column(scored->by_set, set);
    const double *weights = scored->weights;
#pragma omp simd
    for (size_t i = 0; i < scored->x.rows; i++) {
        out[i] = weights[i] * (chances[i] * (1 - chances[i]) + LEAST_VARIANCE);
    }
}

/* Turns a regression's scores into their weighted gradients, writes their Hessians to the first
 * spare column, and returns the block's loss. */
static double derive_scores(const LinearLoss *loss, const DesignBlock *block, const Scored *scored)
{
    const double sum =
        loss_evaluate(loss->regression, loss->responses + block->first, scored->by_set.at,
                      scored->weights, block->rows, scored->by_set.at, scored->spare.at);
    const double least =
        loss->regression->kind == LOSS_HUBER ? LEAST_HUBER_HESSIAN : LEAST_VARIANCE;
    vector_axpy(least, scored->weights, scored->spare.at, block->rows);
    return sum;
}

typedef struct {
    const LinearLoss *loss;
    const Iterate *point;

    /* For Hessians. */
    const size_t *members; /* NULL for each set's own */
    Matrix *hessians;      /* [chunk] */
} LossPass;

/* Turns the scores of classes into their weighted gradients. */
static void derive_classes(const LinearLoss *loss, const Scored *scored, double *sums)
{
    const size_t rows = scored->x.rows;
    sums[loss->size + loss->sets] += normalise(scored);
    for (size_t k = 0; k < loss->sets; k++) {
        weigh_variances(scored, k, scored->spare.at);
        sums[loss->size + k] += vector_sum(scored->spare.at, rows);
    }
    for (size_t i = 0; i < rows; i++) {
        matrix_column(scored->by_class, scored->labels[i])[i] -= 1;
    }
    for (size_t k = 0; k < loss->sets; k++) {
        double *residuals = matrix_column(scored->by_set, k);
        vector_multiply(residuals, scored->weights, residuals, rows);
    }
}

/* A chunk's sums are the gradient, the intercepts' Hessians and the loss. */
static bool add_gradient(void *context, const DesignBlock *block, Error *error)
{
    const LossPass *pass = context;
    const LinearLoss *loss = pass->loss;
    double *sums = matrix_column(loss->sums, block->chunk);
    Scored scored;
    if (!score_block(loss, pass->point, block, &scored, error)) {
        return false;
    }
    if (loss->regression) {
        sums[loss->size + 1] += derive_scores(loss, block, &scored);
        sums[loss->size] += vector_sum(scored.spare.at, block->rows);
    } else {
        derive_classes(loss, &scored, sums);
    }
    return matrix_add_product(PRODUCT_AT_B, 1, scored.x, scored.by_set,
                              matrix_of(sums, loss->width, loss->sets), loss->job, error);
}

bool linear_loss_evaluate(const LinearLoss *loss, Iterate *point, Error *error)
{
    LossPass pass = {.loss = loss, .point = point};
    double *sums = loss->sums.at;
    matrix_clear(loss->sums);
    if (!blocks_visit(&loss->blocks, scratch_columns(loss, 0), add_gradient, &pass, 0, loss->job,
                      error)) {
        return false;
    }
    for (size_t c = 1; c < loss->sums.columns; c++) {
        vector_axpy(1, matrix_column(loss->sums, c), sums, loss->sums.rows);
    }
    memcpy(point->intercept_hessians, sums + loss->size, loss->sets * sizeof *sums);
    point->loss = sums[loss->size + loss->sets] - loss->floor;
    return matrix_copy_large(matrix_of(sums, loss->width, loss->sets),
                             matrix_of(point->gradient, loss->width, loss->sets), loss->job, error);
}

VECTORISED static void take_roots(const double *values, double *out, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        out[i] = sqrt(values[i]);
    }
}

/* The members from `first` on that belong to the same set. */
static size_t set_end(const LossPass *pass, size_t first, size_t count)
{
    const size_t width = pass->loss->width;
    if (!pass->members) {
        return first + width;
    }
    size_t end = first;
    while (end < count && pass->members[end] / width == pass->members[first] / width) {
        end++;
    }
    return end;
}

/* Writes the columns of members first to end-1, each row multiplied by its factor. */
static void gather_members(const LossPass *pass, const Scored *scored, size_t first, size_t end,
                           const double *factors, Matrix out)
{
    for (size_t m = first; m < end; m++) {
        const size_t column = (pass->members ? pass->members[m] : m) % pass->loss->width;
        vector_multiply(matrix_column(scored->x, column), factors, matrix_column(out, m - first),
                        out.rows);
    }
}

/* Between sets k and l the Hessian is -X' diag(weight p_k p_l) X. */
static bool add_between_sets(const LossPass *pass, const Scored *scored, Matrix z, Matrix hessian,
                             Error *error)
{
    double *roots = matrix_column(scored->spare, 0);
    double *factors = matrix_column(scored->spare, 1);
    take_roots(scored->weights, roots, z.rows);
    for (size_t first = 0, end; first < hessian.columns; first = end) {
        end = set_end(pass, first, hessian.columns);
        const size_t set = pass->members[first] / pass->loss->width;
        const Matrix own = matrix_part(z, 0, first, z.rows, end - first);
        vector_multiply(roots, matrix_column(scored->by_set, set), factors, z.rows);
        gather_members(pass, scored, first, end, factors, own);
        if (!matrix_add_product(PRODUCT_AT_B, -1, matrix_left(z, first), own,
                                matrix_part(hessian, 0, first, first, own.columns), pass->loss->job,
                                error)) {
            return false;
        }
    }
    return true;
}

static bool add_hessian(void *context, const DesignBlock *block, Error *error)
{
    const LossPass *pass = context;
    const LinearLoss *loss = pass->loss;
    const Matrix hessian = pass->hessians[block->chunk];
    Scored scored;
    if (!score_block(loss, pass->point, block, &scored, error)) {
        return false;
    }
    if (loss->regression) {
        derive_scores(loss, block, &scored);
    } else {
        normalise(&scored);
    }
    const Matrix z = matrix_part(scored.spare, 0, 2, block->rows, hessian.rows);
    for (size_t first = 0, end; first < hessian.columns; first = end) {
        end = set_end(pass, first, hessian.columns);
        const size_t count = end - first;
        if (!loss->regression) {
            weigh_variances(&scored, (pass->members ? pass->members[first] : first) / loss->width,
                            scored.spare.at);
        }
        take_roots(scored.spare.at, scored.spare.at, z.rows);
        gather_members(pass, &scored, first, end, scored.spare.at, z);
        if (!matrix_add_square(PRODUCT_AT_B, 1, matrix_left(z, count),
                               matrix_part(hessian, pass->members ? first : 0, first, count, count),
                               loss->job, error)) {
            return false;
        }
    }
    return !pass->members || loss->sets == 1 || add_between_sets(pass, &scored, z, hessian, error);
}

bool linear_loss_hessian(const LinearLoss *loss, const Iterate *point, const size_t *members,
                         Matrix hessian, Error *error)
{
    const size_t cells = hessian.rows * hessian.columns;
    const Blocks blocks = blocks_plan(loss->blocks.rows, loss->width + loss->classes, 4 * cells);
    Arena arena = {0};
    LossPass pass = {loss, point, members, mem_small(blocks.chunks, sizeof(Matrix))};
    for (size_t c = 0; c < blocks.chunks; c++) {
        pass.hessians[c] = c == 0 ? hessian : matrix_zeroed(&arena, hessian.rows, hessian.columns);
    }
    const bool ok =
        arena_ok(&arena, error) && blocks_visit(&blocks, scratch_columns(loss, hessian.rows),
                                                add_hessian, &pass, 0, loss->job, error);
    for (size_t c = 1; ok && c < blocks.chunks; c++) {
        vector_axpy(1, pass.hessians[c].at, hessian.at, cells);
    }
    free(pass.hessians);
    arena_free(&arena);
    return ok;
}

bool linear_loss_set_hessians(const LinearLoss *loss, const Iterate *point, Matrix hessians,
                              Error *error)
{
    return linear_loss_hessian(loss, point, NULL, hessians, error);
}

static bool find_reach(void *context, const DesignBlock *block, Error *error)
{
    const LossPass *pass = context;
    double *reach = matrix_column(pass->loss->sums, block->chunk);
    Scored scored;
    if (!score_block(pass->loss, pass->point, block, &scored, error)) {
        return false;
    }
    if (pass->loss->regression) {
        *reach = fmax(*reach, vector_max_abs(scored.by_set.at, block->rows));
    }
    for (size_t k = 1; k < scored.by_class.columns; k++) {
        double *odds = matrix_column(scored.by_class, k);
        vector_axpy(-1, scored.by_class.at, odds, block->rows);
        *reach = fmax(*reach, vector_max_abs(odds, block->rows));
    }
    return true;
}

bool linear_loss_reach(const LinearLoss *loss, const Iterate *step, double *reach, Error *error)
{
    LossPass pass = {.loss = loss, .point = step};
    matrix_clear(loss->sums);
    const bool ok = blocks_visit(&loss->blocks, scratch_columns(loss, 0), find_reach, &pass, 0,
                                 loss->job, error);
    *reach = vector_max_abs(loss->sums.at, loss->sums.rows * loss->sums.columns);
    return ok;
}

void linear_loss_centre(const LinearLoss *loss, size_t columns, double *parameters)
{
    if (loss->sets == 1) {
        return;
    }
    double *sums = mem_small(columns, sizeof *sums);
    for (size_t k = 0; k < loss->sets; k++) {
        vector_axpy(1, parameters + k * loss->width, sums, columns);
    }
    for (size_t k = 0; k < loss->sets; k++) {
        vector_axpy(-1 / (double)loss->sets, sums, parameters + k * loss->width, columns);
    }
    free(sums);
}
