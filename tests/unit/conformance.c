/* What every model must do. Each check runs on each model of the list, for regression, two classes
 * and many, under every choice of its own, every preprocessing parameter, and every step and output
 * stage of the tables.
 * An argument such as 'ridge*' picks tests by name. */
#include "support/toy.h"

#include "base/random.h"
#include "base/tasks.h"
#include "model/loss.h"
#include "model/prep/prep.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const Spec *spec;
    const char *text; /* the spec and the data, for messages */
    ToyShape shape;
    double tolerance;       /* between two ways to the same answer */
    bool plain;             /* its parameters are the defaults, but for size */
    const StepType *step;   /* that must act, or NULL */
    const StageType *stage; /* likewise */
} Case;

typedef struct {
    const char *name;
    void (*run)(const Case *test);
} Check;

#define EXPECT(test, truth, what)                                                                  \
    do {                                                                                           \
        if (!(truth)) {                                                                            \
            fail_msg("%s: %s", (test)->text, what);                                                \
        }                                                                                          \
    } while (0)

static void expect_same(const Case *test, const double *found, const double *expected, size_t count,
                        double tolerance, const char *what)
{
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(found[i] - expected[i]) <= tolerance * (1 + fabs(expected[i])))) {
            fail_msg("%s: %s gives %.17g at %zu, not %.17g", test->text, what, found[i], i,
                     expected[i]);
        }
    }
}

static size_t cells(const Dataset *data)
{
    return data->rows * dataset_width(data);
}

static bool acts(const Case *test, const Pipeline *model)
{
    bool found = (!test->step || model->spec->type->encoding == ENCODE_NONE) && !test->stage;
    for (size_t s = 0; s < model->steps.count; s++) {
        found |= model->steps.items[s].type == test->step;
    }
    for (size_t s = 0; s < model->outputs.count; s++) {
        found |= model->outputs.items[s].type == test->stage;
    }
    return found;
}

static double *fit_and_predict(const Spec *spec, FitRequest request, const Dataset *rows)
{
    Pipeline *model = toy_fit(&spec, 1, request);
    double *predictions = toy_predict(model, rows, request.job ? request.job->runner : NULL);
    pipeline_free(model);
    return predictions;
}

/* The predictions; then the ends of their intervals and the rules for classes, or zeros. */
static size_t outputs_size(const Dataset *data)
{
    return 3 * cells(data) + 2;
}

static double *all_outputs(const Pipeline *model, const Dataset *data, Job *job, bool *ok)
{
    const size_t count = cells(data);
    double *values = mem_small(outputs_size(data), sizeof *values);
    const Output bounds[] = {{values + count, count}, {values + 2 * count, count}};
    const Sample all = dataset_all(data);
    *ok = pipeline_predict_bounds(model, data, &all, &(Output){values, count},
                                  pipeline_has_bounds(model) ? bounds : NULL,
                                  &(Job){.runner = job ? job->runner : NULL}, &(Error){0});
    const Decision decision = pipeline_decision(model, data);
    values[3 * count] = decision.has_threshold ? atan(decision.threshold) : 0;
    values[3 * count + 1] = atan(decision.least_in_set);
    return values;
}

static double *fit_all_outputs(const Case *test, FitRequest request, const Dataset *rows)
{
    Pipeline *model = toy_fit(&test->spec, 1, request);
    bool ok;
    double *values = all_outputs(model, rows, request.job, &ok);
    EXPECT(test, ok, "it cannot predict");
    pipeline_free(model);
    return values;
}

static void expect_same_fits(const Case *test, FitRequest one, FitRequest other,
                             const Dataset *rows, double tolerance, const char *what)
{
    double *found = fit_all_outputs(test, one, rows);
    double *expected = fit_all_outputs(test, other, rows);
    /* A choice of cut can magnify rounding, so those count only where nothing is rounded. */
    expect_same(test, found, expected, tolerance > 0 ? cells(rows) : outputs_size(rows), tolerance,
                what);
    free(found);
    free(expected);
}

static void expect_sound(const Case *test, const Pipeline *model, const Dataset *data,
                         const double *predictions, const char *what)
{
    for (size_t row = 0; row < data->rows; row++) {
        double sum = 0;
        for (size_t k = 0; k < model->width; k++) {
            const double value = predictions[row * model->width + k];
            EXPECT(test, isfinite(value) && (!model->probabilities || value >= 0), what);
            sum += value;
        }
        EXPECT(test, !model->probabilities || fabs(sum - 1) < 1e-5, what);
    }
}

static void learns_and_describes(const Case *test)
{
    Toy toy = toy_new(test->shape);
    const Dataset *data = &toy.data;
    Pipeline *model = toy_fit(&test->spec, 1, (FitRequest){.data = data, .details = true});
    double *predictions = toy_predict(model, data, NULL);
    expect_sound(test, model, data, predictions, "predictions are unsound");
    EXPECT(test, acts(test, model), "its example does not make it act");
    expect_same_fits(test, (FitRequest){.data = data, .details = true}, (FitRequest){.data = data},
                     data, test->tolerance, "asking for details");

    Spec *baseline = toy_spec("baseline");
    double *constant = fit_and_predict(baseline, (FitRequest){.data = data}, data);
    EXPECT(test,
           !test->plain || test->spec->type == baseline->type ||
               toy_score(data, predictions, 0) > toy_score(data, constant, 0) + 0.1,
           "it does not beat the baseline");

    Error error;
    Report *report = report_new("fit", "fit");
    EXPECT(test, pipeline_describe(model, data, report, &error), error.message);
    EXPECT(test, report->block_count > 0, "it shows nothing");
    const double cost = pipeline_cost(test->spec, data, 1000);
    EXPECT(test, cost > 0 && pipeline_cost(test->spec, data, 100000) > cost, "its cost is unsound");
    report_release(report);
    spec_free(baseline);
    free(constant);
    free(predictions);
    pipeline_free(model);
    toy_free(&toy);
}

static void check_path(const Case *test, const Dataset *data, const char *param)
{
    static const double places[] = {0.5, 1, 0};
    Error error;
    double low;
    double high;
    EXPECT(test, pipeline_range(test->spec, data, param, &low, &high, &(Job){0}, &error),
           error.message);
    EXPECT(test, low <= high && isfinite(high), "a range is unsound");
    const bool whole = spec_param(test->spec, param, &error)->kind != PARAM_REAL;
    high = whole ? fmin(high, low + 8) : high;
    Spec *specs[COUNT_OF(places)];
    for (size_t v = 0; v < COUNT_OF(places); v++) {
        const double value = low > 0 ? low * pow(high / low, places[v]) : high * places[v];
        const NumberText text = number_exact(whole ? round(value) : fmin(value, high));
        specs[v] = spec_copy(test->spec);
        EXPECT(test, spec_set(specs[v], param, text.chars, &error), error.message);
    }
    EXPECT(test, low == high || text_equal(pipeline_path_param(specs[1], specs[2]), param), param);
    const FitRequest request = {.data = data, .train = {.size = data->rows * 3 / 4}, .seed = 5};
    Pipeline *path = toy_fit((const Spec *const *)specs, COUNT_OF(specs), request);
    double *found = toy_predict(path, data, NULL);
    for (size_t v = 0; v < COUNT_OF(specs); v++) {
        double *expected = fit_and_predict(specs[v], request, data);
        expect_same(test, found + v * cells(data), expected, cells(data), test->tolerance, param);
        free(expected);
        spec_free(specs[v]);
    }
    free(found);
    pipeline_free(path);
}

static void paths_equal_refitting(const Case *test)
{
    Toy toy = toy_new(test->shape);
    for (const Spec *owner = test->spec; owner;
         owner = owner->type->most_members == 1 ? owner->members[0] : NULL) {
        for (const char *const *param = owner->type->path_params; param && *param; param++) {
            check_path(test, &toy.data, *param);
        }
    }
    toy_free(&toy);
}

/* One split of a scheme, and what the model prepared for it. */
typedef struct {
    SplitPlan *plan;
    Shared *shared;
    Arena arena;
    Split split;
    FitRequest plain, prepared;
} Prepared;

static Prepared prepare(const Case *test, const Dataset *data, SchemeKind kind)
{
    const size_t index = 1;
    Scheme scheme = scheme_default(kind);
    scheme.stratify = false;
    scheme.count = 4;
    scheme.repeats = kind == SCHEME_HOLDOUT ? 2 : 1;
    Error error;
    Prepared it = {.plan = plan_new(&scheme, data, 3, &(Job){0}, &error)};
    EXPECT(test, it.plan && plan_split(it.plan, index, &it.arena, &it.split, &error),
           error.message);
    it.shared = pipeline_prepare(test->spec, data, it.plan, &(Job){0}, &error);
    EXPECT(test, it.shared, error.message);
    it.plain = it.prepared = (FitRequest){.data = data, .train = it.split.train, .seed = 9};
    it.prepared.shared = it.shared;
    it.prepared.split = index;
    return it;
}

static void prepared_free(Prepared *it)
{
    shared_free(it->shared);
    plan_free(it->plan);
    arena_free(&it->arena);
}

static void check_squared_errors(const Case *test, FitRequest request)
{
    Pipeline *model = toy_fit(&test->spec, 1, request);
    if (model->fitted.squared_errors) {
        double *predictions = toy_predict(model, request.data, NULL);
        double sum = 0;
        for (size_t i = 0; i < request.train.size; i++) {
            const size_t row = sample_row(&request.train, i);
            sum += sample_count(&request.train, i) *
                   pow(predictions[row] - request.data->target[row], 2);
        }
        expect_same(test, model->fitted.squared_errors, &sum, 1, 1e-7, "its sum of squares");
        free(predictions);
    }
    pipeline_free(model);
}

static void caches_equal_refitting(const Case *test)
{
    static const SchemeKind kinds[] = {SCHEME_KFOLD, SCHEME_BOOTSTRAP, SCHEME_HOLDOUT};
    Toy toy = toy_new(test->shape);
    for (size_t i = 0; i < (test->plain ? COUNT_OF(kinds) : 1); i++) {
        Prepared it = prepare(test, &toy.data, kinds[i]);
        expect_same_fits(test, it.prepared, it.plain, &toy.data, test->tolerance, "the cache");
        check_squared_errors(test, it.prepared);
        it.prepared.split = NO_SPLIT;
        it.prepared.train = it.plain.train = (Sample){.size = toy.data.rows / 2};
        expect_same_fits(test, it.prepared, it.plain, &toy.data, test->tolerance,
                         "the cache, on rows of no split");
        prepared_free(&it);
    }
    toy_free(&toy);
}

/* The linear models have none for products of columns with missing cells. */
static bool has_leave_one_out_shortcut(const Case *test)
{
    const Spec *spec = test->spec;
    const char *name = spec->type->name;
    if (spec_count(spec, "select", 0) || spec_count(spec, "pca", 0) ||
        spec_number(spec, "augment") > 0 || spec_loss(spec).kind != LOSS_SQUARED || test->stage ||
        (test->step && !spec_is_baseline(spec))) {
        return false;
    }
    return text_is_among(name, PARAM_WORDS("baseline", "knn")) ||
           (text_is_among(
                name, PARAM_WORDS("linear", "ridge", "lasso", "elasticnet", "bayes", "subset")) &&
            (spec_count(spec, "degree", 1) == 1 || test->shape.missing == 0));
}

static void leaving_one_out_equals_refitting(const Case *test)
{
    Toy toy = toy_new(test->shape);
    const Dataset *data = &toy.data;
    const size_t width = dataset_width(data);
    const Output found = {mem_small(cells(data), sizeof(double)), cells(data)};
    const FitRequest request = {data, dataset_all(data), &test->spec,
                                1,    .split = NO_SPLIT, .job = &(Job){0}};
    Error error;
    bool done;
    EXPECT(test, pipeline_leave_one_out(&request, &found, &done, &error), error.message);
    EXPECT(test, done == has_leave_one_out_shortcut(test),
           done ? "has a shortcut that this test does not list" : "took no shortcut");
    Row *rows = mem_small(data->rows, sizeof *rows);
    for (size_t out = 0; done && out < data->rows; out += 3) {
        for (size_t i = 0; i + 1 < data->rows; i++) {
            rows[i] = (Row)(i + (i >= out));
        }
        const FitRequest rest = {data, {.rows = rows, .size = data->rows - 1}};
        double *expected = fit_and_predict(test->spec, rest, data);
        expect_same(test, found.values + out * width, expected + out * width, width,
                    test->tolerance, "the shortcut");
        free(expected);
    }
    free(rows);
    free(found.values);
    toy_free(&toy);
}

static void copy_row(Toy *to, size_t row, const Toy *from, size_t source, size_t numbers)
{
    for (size_t c = 0; c < numbers; c++) {
        to->values[c][row] = from->values[c][source];
    }
    to->codes[row] = from->codes[source];
    to->texts[row] = from->texts[source];
    to->target[row] = from->target[source];
    to->response[row] = from->response[source];
}

static bool ignores_its_seed(const Case *test, FitRequest request)
{
    double *one = fit_and_predict(test->spec, request, request.data);
    bool same = true;
    for (request.seed = 1; same && request.seed < 4; request.seed++) {
        double *other = fit_and_predict(test->spec, request, request.data);
        same = memcmp(one, other, cells(request.data) * sizeof *one) == 0;
        free(other);
    }
    free(one);
    return same;
}

static bool has_no_limit_in_rows(const Spec *spec)
{
    return text_is_among(spec->type->name, PARAM_WORDS("baseline", "linear", "ridge", "lasso",
                                                       "elasticnet", "logistic"));
}

/* As whole weights, and as weights that are all but whole. */
static void check_weights(const Case *test, const Toy *toy, const uint32_t *counts,
                          const Dataset *repeated)
{
    Dataset weighted = toy->data;
    double *weights = mem_small(weighted.rows, sizeof *weights);
    weighted.fit_weights = weighted.weights = weights;
    weighted.fit_scale = 1;
    const bool exact = has_no_limit_in_rows(test->spec) && !test->step;
    for (int nudged = 0; nudged <= exact; nudged++) {
        for (size_t row = 0; row < weighted.rows; row++) {
            weights[row] = counts[row] * (1 + 1e-13 * nudged);
        }
        expect_same_fits(test, (FitRequest){.data = &weighted}, (FitRequest){.data = repeated},
                         &toy->data, test->tolerance, nudged ? "real weights" : "whole weights");
    }
    free(weights);
}

static void counts_equal_repeated_rows(const Case *test)
{
    Toy toy = toy_new(test->shape);
    uint32_t *counts = mem_small(toy.data.rows, sizeof *counts);
    ToyShape longer = test->shape;
    longer.rows = 0;
    for (size_t row = 0; row < toy.data.rows; row++) {
        longer.rows += counts[row] = 1 + (uint32_t)(row * row % 7 % 3);
    }
    Toy repeated = toy_new(longer);
    for (size_t row = 0, at = 0; row < toy.data.rows; row++) {
        for (size_t i = 0; i < counts[row]; i++) {
            copy_row(&repeated, at++, &toy, row, longer.numbers);
        }
    }
    /* Inner folds keep a row's repeats together, but not copies of it. */
    toy.data.feature_count = repeated.data.feature_count -= longer.every_kind;
    const FitRequest counted = {&toy.data, {.counts = counts, .size = toy.data.rows}};
    if (!(test->step && test->step->fit_transform) && !(test->stage && !test->stage->is_lenient) &&
        ignores_its_seed(test, counted)) {
        expect_same_fits(test, counted, (FitRequest){.data = &repeated.data}, &toy.data,
                         test->tolerance, "counting");
        check_weights(test, &toy, counts, &repeated.data);
    }
    free(counts);
    toy_free(&repeated);
    toy_free(&toy);
}

/* Each row has a twin with another target and all but no weight. */
static void light_rows_have_little_say(const Case *test)
{
    if (!test->plain && spec_loss(test->spec).kind == LOSS_SQUARED) {
        return;
    }
    ToyShape shape = test->shape;
    const size_t half = shape.rows;
    shape.rows *= 2;
    Toy toy = toy_new(shape);
    double *weights = mem_small(shape.rows, sizeof *weights);
    for (size_t row = 0; row < half; row++) {
        copy_row(&toy, half + row, &toy, row, shape.numbers);
        toy.target[half + row] = shape.classes > 0
                                     ? (double)(((size_t)toy.target[row] + 1) % shape.classes)
                                     : toy.target[row] + 20;
        weights[row] = 1.5;
        weights[half + row] = 1e-5;
    }
    Dataset heavy = toy.data;
    heavy.rows = half;
    Dataset weighted = toy.data;
    weighted.fit_weights = weighted.weights = weights;
    weighted.fit_scale = 1;
    double *found = fit_and_predict(test->spec, (FitRequest){.data = &weighted}, &heavy);
    double *expected = fit_and_predict(test->spec, (FitRequest){.data = &heavy}, &heavy);
    /* A bag that lacks a row may still have its twin. */
    const bool bagged =
        text_is_among(test->spec->type->name, PARAM_WORDS("forest", "bagging", "vote", "stack"));
    double *unweighted = fit_and_predict(test->spec, (FitRequest){.data = &toy.data}, &heavy);
    const double score = toy_score(&heavy, found, 0);
    EXPECT(test,
           score >
               (bagged ? toy_score(&heavy, unweighted, 0) : toy_score(&heavy, expected, 0) - 0.3),
           "it ignores real weights");
    free(unweighted);
    free(expected);
    free(found);
    free(weights);
    toy_free(&toy);
}

static void held_out_rows_change_nothing(const Case *test)
{
    ToyShape shape = test->shape;
    Toy toy = toy_new(shape);
    Toy changed = toy_new(shape);
    shape.seed++;
    Toy other = toy_new(shape);
    Prepared before = prepare(test, &toy.data, SCHEME_KFOLD);
    for (size_t i = 0; i < before.split.test.size; i++) {
        const size_t row = sample_row(&before.split.test, i);
        copy_row(&changed, row, &other, row, shape.numbers);
        changed.values[i % shape.numbers][row] = 40 + (double)i;
        changed.response[row] *= shape.classes > 0 ? 1 : 30;
        changed.target[row] = transform_invert(changed.data.transform, changed.response[row]);
    }
    Prepared after = prepare(test, &changed.data, SCHEME_KFOLD);
    expect_same_fits(test, after.plain, before.plain, &toy.data, 0, "changing held-out rows");
    expect_same_fits(test, after.prepared, before.prepared, &toy.data, fmin(test->tolerance, 1e-6),
                     "changing held-out rows under a cache");
    prepared_free(&before);
    prepared_free(&after);
    toy_free(&other);
    toy_free(&changed);
    toy_free(&toy);
}

static void threads_change_nothing(const Case *test)
{
    ToyShape shape = test->shape;
    shape.rows = test->plain && shape.levels > 0 ? 2200 : shape.rows;
    Toy toy = toy_new(shape);
    Job job = {.runner = runner_new(3)};
    expect_same_fits(test, (FitRequest){.data = &toy.data, .job = &job},
                     (FitRequest){.data = &toy.data}, &toy.data, 0, "using threads");
    runner_free(job.runner);
    toy_free(&toy);
}

/* NULL if the bytes are refused. */
static double *read_and_predict(const Archive *written, size_t size, const Dataset *data)
{
    Archive reader = archive_reader(written->bytes, size);
    Pipeline *model = NULL;
    pipeline_archive(&model, data, &reader);
    Error error;
    assert_true(archive_ok(&reader, &error) == (model != NULL));
    if (!model) {
        return NULL;
    }
    double *values = all_outputs(model, data, NULL, &(bool){0});
    pipeline_free(model);
    return values;
}

static void saved_models_predict_the_same(const Case *test)
{
    Toy toy = toy_new(test->shape);
    Pipeline *model = toy_fit(&test->spec, 1, (FitRequest){.data = &toy.data, .details = true});
    Archive written = {0};
    pipeline_archive(&model, &toy.data, &written);
    double *expected = all_outputs(model, &toy.data, NULL, &(bool){0});
    double *found = read_and_predict(&written, written.size, &toy.data);
    EXPECT(test, found, "its own bytes are refused");
    expect_same(test, found, expected, outputs_size(&toy.data), 0, "saving");

    Dataset few = toy.data;
    few.rows = 12;
    Rng rng = {written.size};
    for (size_t trial = 0; trial < (test->plain ? 100 : 10); trial++) {
        const size_t at = rng_below(&rng, (uint32_t)written.size);
        EXPECT(test, trial % 10 > 0 || !read_and_predict(&written, at, &few),
               "a truncated model is accepted");
        const unsigned char byte = written.bytes[at];
        written.bytes[at] ^= (unsigned char)(trial % 2 ? 1U << rng_below(&rng, 8) : 0xff);
        free(read_and_predict(&written, written.size, &few));
        written.bytes[at] = byte;
    }
    free(found);
    free(expected);
    archive_release(&written);
    pipeline_free(model);
    toy_free(&toy);
}

/* The type's own hooks are called, since the pipeline would notice the cancellation before them. */
static void cancellation_is_honoured(const Case *test)
{
    Toy toy = toy_new(test->shape);
    const Dataset *data = &toy.data;
    Pipeline *model = toy_fit(&test->spec, 1, (FitRequest){.data = data});
    Job job = {0};
    job_cancel(&job);
    const Sample all = dataset_all(data);
    Arena scratch = {0};
    Rows rows = {data, all};
    assert_true(steps_transform(&model->steps, &rows, &scratch, &(Job){0}, &(Error){0}));
    Dataset seen = *data;
    seen.features = rows.data->features;
    seen.feature_count = rows.data->feature_count;
    const FitInput input = {.design = prep_design(model->prep, &seen, &all, &job),
                            .specs = &test->spec,
                            .variants = 1,
                            .split = NO_SPLIT,
                            .job = &job};
    Fitted fitted = {0};
    Error error = {0};
    EXPECT(test, !test->spec->type->fit(&input, &fitted, &error) && error.kind == ERROR_CANCELLED,
           "the fit goes on");
    const Output output = {mem_small(cells(data), sizeof(double)), cells(data)};
    error.kind = ERROR_NONE;
    EXPECT(test,
           !test->spec->type->predict(model->fitted.state, &input.design, &output, &job, &error) &&
               error.kind == ERROR_CANCELLED,
           "predicting goes on");
    free(output.values);
    arena_free(&scratch);
    arena_free(&fitted.arena);
    strings_free(&fitted.notes);
    pipeline_free(model);
    toy_free(&toy);
}

typedef struct {
    const char *name;
    double factor, offset;
    bool of_target;
} Units;

static double score_in_units(const Case *test, const Units *units)
{
    Toy toy = toy_new(test->shape);
    double *values = units->of_target ? toy.target : toy.values[0];
    for (size_t row = 0; row < toy.data.rows; row++) {
        values[row] = values[row] * units->factor + units->offset;
    }
    double *predictions = fit_and_predict(test->spec, (FitRequest){.data = &toy.data}, &toy.data);
    const double score = toy_score(&toy.data, predictions, 0);
    free(predictions);
    toy_free(&toy);
    return score;
}

static void units_do_not_matter(const Case *test)
{
    static const Units all[] = {
        {"timestamps", 60, 1.7e9, false},     {"tiny gaps", 1e-11, 1, false},
        {"a huge column", 1e200, 0, false},   {"a tiny column", 1e-200, 0, false},
        {"a huge target", 1e150, 0, true},    {"a tiny target", 1e-150, 0, true},
        {"a distant target", 1, 1.7e9, true},
    };
    if (!test->plain) {
        return;
    }
    const bool keeps_target = test->shape.classes > 0;
    const double usual = score_in_units(test, &(Units){.factor = 1});
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        if (!all[i].of_target || !keeps_target) {
            EXPECT(test, fabs(score_in_units(test, &all[i]) - usual) < 0.05, all[i].name);
        }
    }
}

static void expect_answer_or_error(const Case *test, Toy *toy, size_t rows, bool must_answer,
                                   const char *what)
{
    const FitRequest request = {&toy->data,        {.size = rows},  &test->spec,     1,
                                .split = NO_SPLIT, .details = true, .job = &(Job){0}};
    Error error = {0};
    Pipeline *model = pipeline_fit(&request, &error);
    if (model) {
        double *predictions = toy_predict(model, &toy->data, NULL);
        expect_sound(test, model, &toy->data, predictions, what);
        Report *report = report_new("fit", "fit");
        EXPECT(test, pipeline_describe(model, &toy->data, report, &error), what);
        report_release(report);
        free(predictions);
    } else if (must_answer || error.kind != ERROR_FAILED || !strchr(error.message, ';')) {
        fail_msg("%s: %s: %s", test->text, what, error.message);
    }
    pipeline_free(model);
    toy_free(toy);
}

static void degenerate_data_is_handled(const Case *test)
{
    ToyShape shape = test->shape;
    const size_t half = shape.rows / 2;
    Toy toys[7];
    for (size_t i = 0; i < COUNT_OF(toys); i++) {
        toys[i] = toy_new(shape);
    }
    toys[0].features[1].has_missing = true;
    for (size_t row = 0; row < half; row++) {
        toys[0].values[0][row] = 0.1;
        toys[0].values[1][row] = NAN;
        toys[0].codes[row] = 0;
        toys[1].values[1][row] = toys[1].values[0][row];
        copy_row(&toys[2], row, &toys[2], 0, shape.numbers);
        toys[2].response[row] = toys[1].response[row];
        toys[2].target[row] = toys[1].target[row];
        toys[3].response[row] = 1;
        toys[3].target[row] = transform_invert(toys[3].data.transform, 1);
        toys[4].target[row] =
            shape.classes > 2 ? fmax(toys[4].target[row], 1) : toys[4].target[row];
    }
    toys[5].target[0] = 0;
    toys[5].target[1] = 1;
    expect_answer_or_error(test, &toys[0], half, true, "constant and empty columns");
    expect_answer_or_error(test, &toys[1], half, true, "equal columns");
    expect_answer_or_error(test, &toys[2], half, false, "only constant columns");
    expect_answer_or_error(test, &toys[3], half, false, "a constant target");
    expect_answer_or_error(test, &toys[4], half, true, "a class missing from training");
    expect_answer_or_error(test, &toys[5], 2, false, "two rows");
    expect_answer_or_error(test, &toys[6], 1, false, "one row");
    if (spec_count(test->spec, "degree", 1) == 1) {
        shape.rows = 24;
        shape.numbers = 30;
        Toy wide = toy_new(shape);
        expect_answer_or_error(test, &wide, test->stage ? 20 : 16, true, "more columns than rows");
    }
}

static const Check checks[] = {
    {"learns_and_describes", learns_and_describes},
    {"paths_equal_refitting", paths_equal_refitting},
    {"caches_equal_refitting", caches_equal_refitting},
    {"leaving_one_out_equals_refitting", leaving_one_out_equals_refitting},
    {"counts_equal_repeated_rows", counts_equal_repeated_rows},
    {"light_rows_have_little_say", light_rows_have_little_say},
    {"held_out_rows_change_nothing", held_out_rows_change_nothing},
    {"threads_change_nothing", threads_change_nothing},
    {"saved_models_predict_the_same", saved_models_predict_the_same},
    {"cancellation_is_honoured", cancellation_is_honoured},
    {"units_do_not_matter", units_do_not_matter},
    {"degenerate_data_is_handled", degenerate_data_is_handled},
};

typedef struct {
    const ModelType *type;
    const Check *check;
} Pairing;

/* Solvers that iterate stop at different points when they start from different ones. */
static double tolerance_of(const ModelType *type)
{
    static const char *const iterative[] = {"lasso", "elasticnet", "logistic", "svm", "vote"};
    for (size_t i = 0; i < COUNT_OF(iterative); i++) {
        if (strcmp(type->name, iterative[i]) == 0) {
            return 2e-3;
        }
    }
    return 1e-7;
}

/* The default setting runs on every kind of data; each other takes its turn at them. A step or
 * stage gets every kind of column, and a stage a transformed target too. */
static void run_setting(const Pairing *pairing, const char *setting, size_t turn,
                        const StepType *step, const StageType *stage)
{
    const bool plain = !*setting && !step && !stage;
    static const char *const quick[][2] = {
        {"n_estimators", "8"}, {"epochs", "8"}, {"hidden", "12x6"}, {"batch_size", "8"}};
    static const size_t class_counts[] = {0, 2, 4};
    Spec *spec = toy_spec("%s %s", pairing->type->name, setting);
    Error error;
    for (size_t i = 0; i < COUNT_OF(quick); i++) {
        spec_set(spec, quick[i][0], quick[i][1], &error);
    }
    if (spec_param(spec, "epochs", &error)) {
        assert_true(spec_set(spec, "learning_rate", "0.01", &error));
    }
    const Loss loss = spec_loss(spec);
    const double tolerance = loss.kind == LOSS_SQUARED ? tolerance_of(spec->type) : 2e-3;
    for (size_t i = 0; i < 2 * COUNT_OF(class_counts); i++) {
        const bool messy = i % 2;
        const size_t classes = class_counts[i / 2];
        if (!model_type_suits(spec->type, classes ? TASK_CLASSIFICATION : TASK_REGRESSION) ||
            (classes && loss.kind != LOSS_SQUARED) ||
            (!plain && (step || stage ? !messy : (turn + i / 2) % 2 != messy))) {
            continue;
        }
        char *text = text_format("%s %s (%zu classes, %s)", spec->type->name, setting, classes,
                                 messy ? "messy" : "clean");
        const ToyShape shape = {
            100, 4,     classes,       messy ? 4 : 0,     messy ? 0.05 : 0,
            1,   i + 1, step || stage, stage && !classes, loss_has_log_link(&loss)};
        Toy toy = toy_new(shape);
        if (!stage || stage->acts(spec, &toy.data)) {
            pairing->check->run(&(Case){spec, text, shape, tolerance, plain, step, stage});
        }
        toy_free(&toy);
        free(text);
    }
    spec_free(spec);
}

static void run_pairing(void **state)
{
    static const char *const settings[] = {
        "", "degree=2", "scale=none impute=mean", "scale=minmax", "select=3", "pca=2", "augment=1"};
    const Pairing *pairing = *state;
    size_t turn = 0;
    for (; turn < COUNT_OF(settings); turn++) {
        run_setting(pairing, settings[turn], turn, NULL, NULL);
    }
    for (const StepType *const *step = step_types; *step; step++) {
        run_setting(pairing, (*step)->example, turn, *step, NULL);
    }
    for (const StageType *const *stage = stage_types; *stage; stage++) {
        run_setting(pairing, (*stage)->example, turn, NULL, *stage);
    }
    static const char *const own_settings[][2] = {
        {"mlp", "embedding=3 bins=5 weight_decay=0.1 average=1"},
        {"stack", "folds=1"},
        {"stack", "knn (mlp hidden=6 embedding=4 epochs=6 early_stopping=yes) folds=3"},
    };
    for (size_t i = 0; i < COUNT_OF(own_settings); i++) {
        if (text_equal(own_settings[i][0], pairing->type->name)) {
            run_setting(pairing, own_settings[i][1], turn++, NULL, NULL);
        }
    }
    for (const ParamSpec *const *at = pairing->type->params; at && *at; at++) {
        const ParamSpec *param = *at;
        const char *const *words =
            param->kind == PARAM_SWITCH ? PARAM_WORDS("yes", "no") : param->words;
        for (; (param->kind == PARAM_SWITCH || param->kind == PARAM_CHOICE) && *words; words++) {
            if (!text_equal(*words, param->initial)) {
                char *setting = text_format("%s=%s", param->name, *words);
                run_setting(pairing, setting, turn++, NULL, NULL);
                free(setting);
            }
        }
    }
}

int main(int argc, char **argv)
{
    size_t count = 0;
    while (model_types[count / COUNT_OF(checks)]) {
        count += COUNT_OF(checks);
    }
    Pairing *pairings = mem_small(count, sizeof *pairings);
    struct CMUnitTest *tests = mem_small(count, sizeof *tests);
    Strings names = {0};
    for (size_t i = 0; i < count; i++) {
        pairings[i] = (Pairing){model_types[i / COUNT_OF(checks)], &checks[i % COUNT_OF(checks)]};
        strings_add(&names, "%s %s", pairings[i].type->name, pairings[i].check->name);
        tests[i] = (struct CMUnitTest){names.items[i], run_pairing, .initial_state = &pairings[i]};
    }
    if (argc > 1) {
        cmocka_set_test_filter(argv[1]);
    }
    const int failures = _cmocka_run_group_tests("conformance", tests, count, NULL, NULL);
    strings_free(&names);
    free(tests);
    free(pairings);
    return failures > 0;
}
