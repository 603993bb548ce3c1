#include "model/linear/predictor.h"

#include "model/linear/blocks.h"
#include "model/loss.h"
#include "num/matrix.h"
#include "num/vector.h"

#include <math.h>

static Predictor shape_for(const Design *design, size_t variants)
{
    const size_t classes = design->data->class_count;
    return (Predictor){design->columns, classes > 2 ? classes : 1, variants, NULL, false};
}

static size_t weight_count(const Predictor *predictor)
{
    return predictor->variants * predictor->sets * (predictor->columns + 1);
}

Predictor *predictor_new(const FitInput *input, Fitted *fitted, Error *error)
{
    Predictor shape = shape_for(&input->design, input->variants);
    shape.log_link = spec_loss(input->specs[0]).power > 0;
    shape.weights = ARENA_ZEROED(&fitted->arena, double, weight_count(&shape));
    fitted->state = arena_copy(&fitted->arena, &shape, 1, sizeof shape);
    fitted->coefficients = shape.weights;
    fitted->coefficient_sets = shape.sets;
    return arena_ok(&fitted->arena, error) ? fitted->state : NULL;
}

typedef struct {
    const Predictor *predictor;
    const Design *design;
    const Output *output;
    Job *job;
} ClassScoring;

static bool predict_classes(void *context, const DesignBlock *block, Error *error)
{
    const ClassScoring *prediction = context;
    const Predictor *predictor = prediction->predictor;
    const size_t sets = predictor->sets;
    const Matrix x = {block->scratch, block->rows, predictor->columns, block->stride};
    design_read_block(prediction->design, block->first, block->rows, x.at, x.stride);
    for (size_t v = 0; v < predictor->variants; v++) {
        double *weights = predictor_weights(predictor, v, 0);
        double *out = prediction->output->values + v * prediction->output->stride;
        const Matrix scores = matrix_of(out + block->first * sets, sets, block->rows);
        const Matrix slopes = {weights + 1, x.columns, sets, x.columns + 1};
        for (size_t i = 0; i < block->rows; i++) {
            for (size_t k = 0; k < sets; k++) {
                matrix_column(scores, i)[k] = weights[k * slopes.stride];
            }
        }
        if (!matrix_add_product(PRODUCT_AT_BT, 1, slopes, x, scores, prediction->job, error)) {
            return false;
        }
        vector_softmax(scores.at, block->rows, sets);
    }
    return true;
}

void predictor_spread_odds(double *values, size_t rows)
{
    for (size_t i = rows; i-- > 0;) {
        const double odds = values[i];
        values[2 * i] = -odds;
        values[2 * i + 1] = odds;
    }
    vector_sigmoid(values, values, 2 * rows);
}

bool predictor_predict(const void *state, const Design *design, const Output *output, Job *job,
                       Error *error)
{
    const Predictor *predictor = state;
    const size_t rows = design->sample.size;
    if (predictor->sets > 1) {
        ClassScoring prediction = {predictor, design, output, job};
        const Blocks blocks = blocks_plan(rows, design->columns + predictor->sets, 0);
        return blocks_visit(&blocks, design->columns, predict_classes, &prediction, 0, job, error);
    }
    if (!design_multiply(design, predictor->weights, predictor->variants, output->values,
                         output->stride, error)) {
        return false;
    }
    for (size_t v = 0; predictor->log_link && v < predictor->variants; v++) {
        loss_exponentiate(output->values + v * output->stride, rows);
    }
    for (size_t v = 0; design->data->class_count > 0 && v < predictor->variants; v++) {
        double *values = output->values + v * output->stride;
        if (design->data->class_count == 2) {
            predictor_spread_odds(values, rows);
        } else {
            vector_fill(1, values, rows);
        }
    }
    return true;
}

void predictor_archive_in_place(Predictor *predictor, const Design *design, Archive *archive,
                                Arena *arena)
{
    const Predictor shape = shape_for(design, 1);
    ARCHIVE_ARRAY(archive, arena, predictor->weights, weight_count(&shape));
    if (archive_require(archive, predictor->weights != NULL) && archive->reading) {
        *predictor = (Predictor){shape.columns, shape.sets, 1, predictor->weights, false};
    }
}

void predictor_archive(void **state, const Spec *spec, const Design *design, Archive *archive,
                       Arena *arena)
{
    if (archive_structs(archive, arena, (void *)state, 1, sizeof(Predictor))) {
        Predictor *predictor = *state;
        predictor_archive_in_place(predictor, design, archive, arena);
        if (archive->reading) {
            predictor->log_link = spec_loss(spec).power > 0;
        }
    }
}

void predictor_variances(const Design *design, double *least, double *most)
{
    *least = INFINITY;
    *most = 0;
    for (size_t j = 0; j < design->columns; j++) {
        const DesignColumn *column = design_column(design, j);
        const double variance = column->kind == DESIGN_INDICATOR ? 1 : column->sd * column->sd;
        if (isnormal(variance)) {
            *least = MIN(*least, variance);
            *most = MAX(*most, variance);
        }
    }
    if (*most == 0) {
        *least = *most = 1;
    }
}
