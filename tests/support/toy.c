#include "support/toy.h"

#include "base/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static char **numbered_names(const char *stem, size_t count, Arena *arena)
{
    char **names = ARENA_ARRAY(arena, char *, count);
    for (size_t i = 0; i < count; i++) {
        char *name = text_format("%s%03zu", stem, i);
        names[i] = arena_copy(arena, name, strlen(name) + 1, 1);
        free(name);
    }
    return names;
}

enum { TOY_TEXTS = 60 };

static char **phrases(Arena *arena)
{
    char **texts = ARENA_ARRAY(arena, char *, TOY_TEXTS);
    for (int i = 0; i < TOY_TEXTS; i++) {
        char *text = text_format("%s item %d, of %d", i % 3 ? "A poor" : "Très bon", i % 7, i);
        texts[i] = arena_copy(arena, text, strlen(text) + 1, 1);
        free(text);
    }
    return texts;
}

static void draw_row(Toy *toy, const ToyShape *shape, size_t row, Rng *rng)
{
    static const double weights[] = {1.5, -1, 0.5};
    double signal = shape->noise * rng_normal(rng);
    for (size_t c = 0; c < shape->numbers; c++) {
        const double value = rng_normal(rng);
        signal += c < COUNT_OF(weights) ? weights[c] * value + 0.2 * value * value : 0;
        toy->values[c][row] =
            rng_uniform(rng) < shape->missing ? NAN : value * (double)(1 + c % 3) + (double)c;
    }
    if (shape->levels > 0) {
        const double draw = rng_uniform(rng);
        const int32_t code = (int32_t)(draw * draw * (double)shape->levels);
        signal += code % 2;
        toy->codes[row] = rng_uniform(rng) < shape->missing ? CODE_MISSING : code;
    }
    if (shape->every_kind) {
        toy->values[0][row] = 20000 + 200 * toy->values[0][row];
        toy->texts[row] = (int32_t)rng_below(rng, TOY_TEXTS + 1) - 1;
        signal += toy->texts[row] % 3 == 0;
    }
    const double classes = (double)shape->classes;
    toy->response[row] = classes > 0 ? fmin(floor(classes / (1 + exp(0.6 - signal))), classes - 1)
                         : shape->positive ? exp(signal / 2)
                                           : signal;
    toy->target[row] = shape->logged ? exp(signal) : toy->response[row];
}

Toy toy_new(ToyShape shape)
{
    Arena arena = {0};
    const size_t count = shape.numbers + (shape.levels > 0) + shape.every_kind;
    Toy toy = {
        .features = ARENA_ZEROED(&arena, Feature, count),
        .values = ARENA_ARRAY(&arena, double *, shape.numbers),
        .codes = ARENA_ZEROED(&arena, int32_t, shape.rows),
        .texts = ARENA_ZEROED(&arena, int32_t, shape.rows),
        .target = ARENA_ARRAY(&arena, double, shape.rows),
    };
    toy.response = shape.logged ? ARENA_ARRAY(&arena, double, shape.rows) : toy.target;
    char **names = numbered_names("x", count, &arena);
    for (size_t c = 0; c < count; c++) {
        Feature *feature = &toy.features[c];
        *feature = (Feature){.name = names[c], .column = c, .has_missing = shape.missing > 0};
        if (c < shape.numbers) {
            feature->values = toy.values[c] = ARENA_ARRAY(&arena, double, shape.rows);
            feature->is_date = shape.every_kind && c == 0;
        } else if (shape.every_kind && c + 1 == count) {
            *feature = (Feature){names[c],
                                 c,
                                 .codes = toy.texts,
                                 .levels = phrases(&arena),
                                 .level_count = TOY_TEXTS,
                                 .has_missing = true,
                                 .is_text = true};
        } else {
            feature->codes = toy.codes;
            feature->levels = numbered_names("level", shape.levels, &arena);
            feature->level_count = shape.levels;
        }
    }
    Rng rng = {shape.seed};
    for (size_t row = 0; row < shape.rows; row++) {
        draw_row(&toy, &shape, row, &rng);
    }
    toy.data = (Dataset){
        .rows = shape.rows,
        .feature_count = count,
        .features = toy.features,
        .task = shape.classes > 0 ? TASK_CLASSIFICATION : TASK_REGRESSION,
        .target_name = "y",
        .target = toy.target,
        .response = toy.response,
        .transform = shape.logged ? TRANSFORM_LOG : TRANSFORM_NONE,
        .classes = numbered_names("class", shape.classes, &arena),
        .class_count = shape.classes,
        .positive = shape.classes == 2,
    };
    toy.data.arena = arena;
    return toy;
}

void toy_free(Toy *toy)
{
    arena_free(&toy->data.arena);
}

Spec *toy_spec(const char *format, ...)
{
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);
    Error error;
    Spec *spec = spec_parse(text_chars(&text), &error);
    text_free(&text);
    if (!spec) {
        fail_msg("%s", error.message);
    }
    return spec;
}

Pipeline *toy_fit(const Spec *const *specs, size_t variants, FitRequest request)
{
    Job job = {0};
    request.specs = specs;
    request.variants = variants;
    request.train = request.train.size > 0 ? request.train : dataset_all(request.data);
    request.split = request.shared ? request.split : NO_SPLIT;
    request.job = request.job ? request.job : &job;
    Error error;
    Pipeline *model = pipeline_fit(&request, &error);
    if (!model) {
        fail_msg("%s: %s", specs[0]->type->name, error.message);
    }
    return model;
}

double *toy_predict(const Pipeline *model, const Dataset *data, Runner *runner)
{
    const size_t stride = data->rows * model->width;
    const Output output = {mem_small(model->variants * stride, sizeof(double)), stride};
    const Sample all = dataset_all(data);
    Error error;
    if (!pipeline_predict(model, data, &all, &output, &(Job){.runner = runner}, &error)) {
        fail_msg("%s: %s", model->spec->type->name, error.message);
    }
    return output.values;
}

double toy_score(const Dataset *data, const double *predictions, size_t first)
{
    const double rows = (double)(data->rows - first);
    const size_t width = dataset_width(data);
    double mean = 0;
    double right = 0;
    for (size_t row = first; row < data->rows; row++) {
        const double *scores = predictions + row * width;
        size_t best = 0;
        for (size_t k = 1; k < width; k++) {
            best = scores[k] > scores[best] ? k : best;
        }
        right += (double)best == data->target[row];
        mean += data->target[row] / rows;
    }
    if (data->task == TASK_CLASSIFICATION) {
        return right / rows;
    }
    double missed = 0;
    double spread = 0;
    for (size_t row = first; row < data->rows; row++) {
        missed = hypot(missed, predictions[row] - data->target[row]);
        spread = hypot(spread, mean - data->target[row]);
    }
    return 1 - pow(missed / spread, 2);
}
