/* The model's curve along one column: as one fit gives it, and as each split does. */
#include "command/plotting/draw.h"

#include "base/tasks.h"
#include "data/truth.h"

#include <math.h>
#include <stdlib.h>

enum { OVERLAID_SPLITS = 20 };

/* What both plots start from. */
typedef struct {
    Call *call;
    const Dataset *data;
    Variable x;
    PartialDependence partial;
    Plot *plot;
    const SplitPlan *holdout; /* of the one split whose two sides the plot tells apart; or NULL */
    size_t classes[CURVE_CLASS_LIMIT], class_count;
    Arena arena;
} Scene;

/* Of two classes, the rows stand at 1 for the positive one and at 0 for the other. */
static bool add_points(Scene *scene, const char *name, SeriesRole role, const Sample *rows)
{
    const Dataset *data = scene->data;
    Series *points =
        plot_add_series(scene->plot, name, SERIES_POINTS, role, rows->size, scene->call->error);
    for (size_t i = 0; points && i < rows->size; i++) {
        const size_t row = sample_row(rows, i);
        points->x[i] = scene->x.values[row];
        points->y[i] = data->class_count == 2 ? (size_t)data->target[row] == data->positive
                                              : data->target[row] / dataset_exposure(data, row);
    }
    return points != NULL;
}

static bool add_data(Scene *scene)
{
    if (scene->data->class_count > 2) {
        return true;
    }
    if (!scene->holdout) {
        const Sample all = dataset_all(scene->data);
        return add_points(scene, "data", ROLE_DATA, &all);
    }
    Split split;
    return plan_split(scene->holdout, 0, &scene->arena, &split, scene->call->error) &&
           add_points(scene, "train", ROLE_TRAIN, &split.train) &&
           add_points(scene, "held out", ROLE_TEST, &split.test);
}

/* Under any other scheme a row is trained on in one split and held out in the next. */
static bool find_holdout(Scene *scene)
{
    const Scheme *scheme = &scene->call->state->scheme;
    if (scheme->kind != SCHEME_HOLDOUT || scheme->repeats > 1) {
        return true;
    }
    scene->holdout = call_plan(scene->call);
    return scene->holdout != NULL;
}

static Pipeline *fit_to_split(const Spec *spec, const Dataset *data, const SplitPlan *plan,
                              size_t index, Job *job, Error *error)
{
    Arena arena = {0};
    Split split;
    Pipeline *model = NULL;
    if (plan_split(plan, index, &arena, &split, error)) {
        model = pipeline_fit(&(FitRequest){.data = data,
                                           .train = split.train,
                                           .specs = &spec,
                                           .variants = 1,
                                           .seed = plan_seed(plan, index),
                                           .split = NO_SPLIT,
                                           .job = job},
                             error);
    }
    arena_free(&arena);
    return model;
}

static void *make_holdout_model(Call *call, Strings *notes)
{
    (void)notes;
    const Spec *spec = call->state->spec;
    const Dataset *data = call_dataset(call);
    const SplitPlan *plan = data ? call_plan(call) : NULL;
    if (!plan || !spec_check_task(spec, data->task, call->error) ||
        !call_admit(call, pipeline_cost(spec, data, data->rows), "plot fit")) {
        return NULL;
    }
    job_begin(call->job, "fitting");
    return fit_to_split(spec, data, plan, 0, call->job, call->error);
}

static void free_model(void *model)
{
    pipeline_free(model);
}

/* Rows are only marked as held out beside a curve that never saw them. */
static const Pipeline *scene_model(const Scene *scene)
{
    static const MemoKind holdout_model = {state_same_evaluation, make_holdout_model, free_model};
    return scene->holdout ? call_memo(scene->call, &holdout_model) : call_model(scene->call);
}

static void name_y(const Scene *scene, bool probabilities)
{
    const Dataset *data = scene->data;
    const State *state = scene->call->state;
    char *name = data->exposure ? text_format("%s / %s", data->target_name,
                                              state->table->columns[state->target.exposure]->name)
                 : data->task == TASK_REGRESSION ? mem_string(data->target_name)
                 : data->class_count == 2 ? text_format("%s(%s)", probabilities ? "p" : "share",
                                                        data->classes[data->positive])
                                          : mem_string(probabilities ? "probability" : "share");
    plot_name_axes(scene->plot, scene->plot->x_name, name);
    free(name);
}

static bool set_scene(Scene *scene, const char *kind, const char *subject, size_t column)
{
    Call *call = scene->call;
    const Dataset *data = scene->data = call_dataset(call);
    if (!data || !choose_columns(call, &column, 1) || !find_holdout(scene)) {
        return false;
    }
    if (column == call->state->target.column) {
        return FAIL(call->error, "'%s' is the target; name a feature, or use `plot actual`",
                    data->target_name);
    }
    if (!variable_read(call, data, column, &scene->x) ||
        !partial_init(&scene->partial, data, variable_range(&scene->x),
                      query_rows_budget(call->state->spec, data), &scene->arena, call->error)) {
        return false;
    }
    scene->partial.multiplicative |= spec_loss(call->state->spec).power > 0;
    if (scene->x.feature == NO_FEATURE) {
        report_note(call->report, "'%s' is not a feature, so the model is flat along it",
                    scene->x.name);
    }
    scene->class_count = curve_classes(call, data, scene->classes);
    scene->plot = report_plot(call->report, kind, "%s along %s%s", subject, scene->x.name,
                              data->feature_count > 1 ? ", other features averaged" : "");
    variable_on_x(&scene->x, scene->plot);
    if (data->task == TASK_CLASSIFICATION) {
        scene->plot->y_range = (PlotRange){0, 1};
    }
    return add_data(scene);
}

static Series *add_curve(Scene *scene, const char *name, size_t class)
{
    Series *curve =
        add_class_line(scene->call, scene->plot, scene->data, name, class, scene->partial.steps);
    for (size_t step = 0; curve && step < curve->count; step++) {
        curve->x[step] = scene->partial.at[step];
    }
    if (curve) {
        curve->clipped = true;
    }
    return curve;
}

/* Scores that only rank become 1 for the predicted class and 0 for the rest. */
static double *predict(const PartialDependence *partial, const Pipeline *model, Arena *arena,
                       Job *job, Error *error)
{
    double *predictions = query_rows_predict(&partial->queries, model, arena, job, error);
    const size_t width = partial->queries.data.class_count;
    const Decision decision = pipeline_decision(model, &partial->queries.data);
    for (size_t row = 0; predictions && !model->probabilities && row < partial->queries.data.rows;
         row++) {
        double *scores = predictions + row * width;
        const size_t chosen = width > 0 ? decision_class(&decision, scores, width) : 0;
        for (size_t class = 0; class < width; class++) {
            scores[class] = class == chosen;
        }
    }
    return predictions;
}

/* Whether the target is still the generated one, over inputs that are still numbers. */
static bool truth_applies(const Scene *scene)
{
    const State *state = scene->call->state;
    const Truth *truth = state->table->truth;
    if (!truth || state->target.column != truth->inputs || scene->x.column >= truth->inputs ||
        scene->data->class_count > 2 || scene->data->exposure) {
        return false;
    }
    for (size_t column = 0; column <= truth->inputs; column++) {
        const Column *source = state->table->columns[column];
        if (source->formula || (column < truth->inputs && !source->values)) {
            return false;
        }
    }
    return true;
}

static bool add_truth(Scene *scene)
{
    if (!truth_applies(scene)) {
        return true;
    }
    const Table *table = scene->call->state->table;
    const PartialDependence *partial = &scene->partial;
    double *inputs = ARENA_ARRAY(&scene->arena, double, table->truth->inputs);
    double *values = ARENA_ARRAY(&scene->arena, double, partial->queries.data.rows);
    Series *curve = add_curve(scene, "truth", 0);
    if (!curve || !arena_ok(&scene->arena, scene->call->error)) {
        return false;
    }
    const bool flipped = scene->data->class_count == 2 && scene->data->positive == 0;
    for (size_t row = 0; row < partial->queries.data.rows; row++) {
        const size_t source = dataset_table_row(scene->data, partial->sources[row]);
        for (size_t column = 0; column < table->truth->inputs; column++) {
            inputs[column] = table->columns[column]->values[source];
        }
        inputs[scene->x.column] = partial_value(partial, row);
        const double value = table->truth->value(inputs, table->noise);
        values[row] = flipped ? 1 - value : value;
    }
    curve->role = ROLE_TRUTH;
    partial_average(partial, values, 1, curve->y);
    return true;
}

static bool add_interval(Scene *scene, const Pipeline *model)
{
    const Dataset *rows = &scene->partial.queries.data;
    const Sample all = dataset_all(rows);
    double *ends[] = {ARENA_ARRAY(&scene->arena, double, rows->rows),
                      ARENA_ARRAY(&scene->arena, double, rows->rows)};
    const Output means = {ARENA_ARRAY(&scene->arena, double, rows->rows), rows->rows};
    const double level =
        outputs_give_intervals(model->spec) ? spec_number(model->spec, "interval") : 0.95;
    NumberText name;
    (void)snprintf(name.chars, sizeof name.chars, "%g%%", 100 * level);
    Job unseen = JOB_PART(scene->call->job, 0);
    if (!arena_ok(&scene->arena, scene->call->error) ||
        !pipeline_predict_bounds(model, rows, &all, &means, (Output[]){{ends[0], 0}, {ends[1], 0}},
                                 &unseen, scene->call->error)) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        Series *curve = add_curve(scene, name.chars, 0);
        if (!curve) {
            return false;
        }
        curve->role = ROLE_BOUND;
        partial_average(&scene->partial, ends[i], 1, curve->y);
    }
    return true;
}

static bool add_model(Scene *scene)
{
    Call *call = scene->call;
    const Dataset *data = scene->data;
    const Pipeline *model = scene_model(scene);
    const double *predictions =
        model ? predict(&scene->partial, model, &scene->arena, call->job, call->error) : NULL;
    if (!predictions) {
        return false;
    }
    name_y(scene, model->probabilities);
    Text spec = {0};
    spec_format_label(call->state->spec, &spec);
    bool ok = true;
    for (size_t i = 0; ok && i < scene->class_count; i++) {
        const size_t class = scene->classes[i];
        Series *curve =
            add_curve(scene, data->class_count > 2 ? data->classes[class] : spec.chars, class);
        ok = curve != NULL;
        if (ok) {
            partial_average(&scene->partial, predictions + class, dataset_width(data), curve->y);
        }
    }
    text_free(&spec);
    return ok && (!pipeline_has_bounds(model) || data->exposure || add_interval(scene, model));
}

typedef struct {
    const Scene *scene;
    const SplitPlan *plan;
    size_t count;
    Series **curves; /* [split][class] */
    bool probabilities;
} Overlay;

static bool fit_split(void *context, size_t index, Error *error)
{
    Overlay *overlay = context;
    const Scene *scene = overlay->scene;
    const Spec *spec = scene->call->state->spec;
    Job job = JOB_PART(scene->call->job, 1 / (double)overlay->count);
    Arena arena = {0};
    Pipeline *model = fit_to_split(spec, scene->data, overlay->plan, index, &job, error);
    const double *predictions = model ? predict(&scene->partial, model, &arena, &job, error) : NULL;
    for (size_t i = 0; predictions && i < scene->class_count; i++) {
        partial_average(&scene->partial, predictions + scene->classes[i],
                        dataset_width(scene->data),
                        overlay->curves[index * scene->class_count + i]->y);
    }
    if (model && index == 0) {
        overlay->probabilities = model->probabilities;
    }
    const bool ok = predictions != NULL;
    pipeline_free(model);
    arena_free(&arena);
    return ok;
}

static bool add_splits(Scene *scene)
{
    Call *call = scene->call;
    const Dataset *data = scene->data;
    const Spec *spec = call->state->spec;
    Overlay overlay = {.scene = scene, .plan = call_plan(call)};
    if (!overlay.plan || !spec_check_task(spec, data->task, call->error)) {
        return false;
    }
    overlay.count = MIN(plan_count(overlay.plan), OVERLAID_SPLITS);
    if (overlay.count < plan_count(overlay.plan)) {
        report_note(call->report, "only the first %zu of %s splits are drawn", overlay.count,
                    number_grouped(plan_count(overlay.plan)).chars);
    }
    const size_t first = scene->plot->series_count;
    for (size_t i = 0; i < overlay.count * scene->class_count; i++) {
        const size_t class = scene->classes[i % scene->class_count];
        if (!add_curve(scene, data->class_count > 2 ? data->classes[class] : "fits", class)) {
            return false;
        }
    }
    overlay.curves = scene->plot->series + first;
    if (!call_admit(call, (double)overlay.count * pipeline_cost(spec, data, data->rows),
                    "plot fits")) {
        return false;
    }
    job_begin(call->job, "fitting");
    const bool ok = tasks_run(call->job, overlay.count, fit_split, &overlay, call->error);
    name_y(scene, overlay.probabilities);
    return ok;
}

static bool draw_scene(Call *call, const char *kind, const char *subject, size_t column,
                       bool (*add_curves)(Scene *scene))
{
    Scene scene = {.call = call};
    const bool ok =
        set_scene(&scene, kind, subject, column) && add_curves(&scene) && add_truth(&scene);
    variable_free(&scene.x);
    arena_free(&scene.arena);
    return ok;
}

static bool draw_fit(Call *call, const size_t columns[2])
{
    return draw_scene(call, "fit", "Fit", columns[0], add_model);
}

static bool draw_fits(Call *call, const size_t columns[2])
{
    return draw_scene(call, "fits", "Splits' fits", columns[0], add_splits);
}

const PlotKind fit_plot = {
    .name = "fit",
    .summary = "the data and the model's curve along one column",
    .most_columns = 1,
    .along_features = true,
    .regression = true,
    .classification = true,
    .draw = draw_fit,
};

const PlotKind fits_plot = {
    .name = "fits",
    .summary = "the curves from all the splits overlaid: the variance",
    .most_columns = 1,
    .along_features = true,
    .regression = true,
    .classification = true,
    .draw = draw_fits,
};
