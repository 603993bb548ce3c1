/* k nearest neighbours as a kind of model. */
#include "model/knn/knn.h"

#include "model/loo/loo.h"
#include "num/sort.h"
#include "num/vector.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const ParamSpec n_neighbors = {
    .name = "n_neighbors",
    .kind = PARAM_INTEGER,
    .initial = "5",
    .low = 1,
    .high = 100000,
    .richer = RICHER_LOWER,
    .help = "how many of the nearest training rows have a say; more is smoother",
};

static const ParamSpec weights = {
    .name = "weights",
    .kind = PARAM_CHOICE,
    .initial = "uniform",
    .words = PARAM_WORDS("uniform", "distance"),
    .help = "whether neighbours count alike, or by 1 / distance",
};

/* Sets all that follows from the specs and the points. */
static bool complete(Knn *knn, const Spec *const *specs, size_t variants, size_t columns,
                     Arena *arena, Job *job, Error *error)
{
    knn->by_distance = spec_is(specs[0], "weights", "distance");
    knn->variants = variants;
    knn->sizes = ARENA_ARRAY(arena, double, variants);
    knn->by_size = ARENA_ARRAY(arena, uint32_t, variants);
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t v = 0; v < variants; v++) {
        knn->sizes[v] = spec_number(specs[v], "n_neighbors");
    }
    const size_t largest = (size_t)vector_max_abs(knn->sizes, variants);
    const size_t total = sample_total(&(Sample){.counts = knn->repeats, .size = knn->count});
    if (largest > total) {
        return FAIL(error, "n_neighbors=%zu is more than the %zu training row%s; lower it", largest,
                    total, text_plural(total));
    }
    knn->index = (NeighbourIndex){.count = knn->count,
                                  .columns = columns,
                                  .points = knn->points,
                                  .wanted = MIN(largest + knn->spare, knn->count)};
    return sort_order(knn->sizes, variants, knn->by_size, error) &&
           neighbours_build(&knn->index, arena, job, error);
}

bool knn_fit(const FitInput *input, size_t spare, Fitted *fitted, Error *error)
{
    const Design *design = &input->design;
    const size_t rows = design->sample.size;
    Arena *arena = &fitted->arena;
    Knn *knn = fitted->state = ARENA_ZEROED(arena, Knn, 1);
    if (!arena_ok(arena, error) ||
        !mem_admit(12.0 * (double)rows * (double)design->columns, "knn", error)) {
        return false;
    }
    double spread = 0;
    for (size_t c = 0; c < design->columns; c++) {
        spread = fmax(spread, design_column(design, c)->sd);
    }
    knn->unit = spread > 0 ? ldexp(1, -MAX(ilogb(spread), DBL_MIN_EXP)) : 1;
    knn->count = rows;
    knn->spare = spare;
    knn->points = ARENA_ARRAY(arena, double, rows * design->columns);
    knn->responses = ARENA_ARRAY(arena, double, rows);
    if (design->sample.counts) {
        knn->repeats = arena_copy(arena, design->sample.counts, rows, sizeof *knn->repeats);
    }
    knn->weights = sample_values(&design->sample, design->data->fit_weights, arena);
    if (!arena_ok(arena, error)) {
        return false;
    }
    design_read_response(design, 0, rows, knn->responses);
    return knn_read_points(design, knn->unit, 0, rows, knn->points, input->job, error) &&
           complete(knn, input->specs, input->variants, design->columns, arena, input->job, error);
}

static bool fit(const FitInput *input, Fitted *fitted, Error *error)
{
    return knn_fit(input, 0, fitted, error);
}

static bool is_sound(const Knn *knn, const Design *design)
{
    const double classes = (double)design->data->class_count;
    bool sound = knn->count > 0 && knn->points && knn->responses;
    for (size_t i = 0; sound && i < knn->count; i++) {
        sound = (classes == 0 || (knn->responses[i] >= 0 && knn->responses[i] < classes)) &&
                (!knn->repeats || knn->repeats[i] > 0) && (!knn->weights || knn->weights[i] > 0);
    }
    for (size_t i = 0; sound && i < knn->count * design->columns; i++) {
        sound = !isnan(knn->points[i]);
    }
    return sound;
}

/* The index is quick to rebuild, so only the rows are stored. */
static void archive(void **state, const Spec *spec, const Design *design, Archive *bytes,
                    Arena *arena)
{
    if (!archive_structs(bytes, arena, (void *)state, 1, sizeof(Knn))) {
        return;
    }
    Knn *knn = *state;
    archive_size(bytes, &knn->count);
    archive_double(bytes, &knn->unit);
    archive_require(bytes, knn->count < NO_POINT);
    ARCHIVE_ARRAY(bytes, arena, knn->responses, knn->count);
    ARCHIVE_ARRAY(bytes, arena, knn->repeats, knn->count);
    if (archive_since(bytes, 3)) {
        ARCHIVE_ARRAY(bytes, arena, knn->weights, knn->count);
    }
    ARCHIVE_ARRAY(bytes, arena, knn->points, knn->count * design->columns);
    Error error;
    if (bytes->reading && archive_require(bytes, is_sound(knn, design))) {
        archive_require(bytes, complete(knn, &spec, 1, design->columns, arena, &(Job){0}, &error));
        bytes->out_of_memory |= arena->refused_bytes > 0;
    }
}

static double cost(const Spec *spec, const Workload *load)
{
    const double k = spec_number(spec, "n_neighbors");
    const double visited = fmin(load->rows, (TILE_POINTS + k) * pow(1.6, load->columns));
    const double sorting = 1e-8 * k * log2(k + 2);
    return load->rows * (visited * (load->columns + 8) * 1e-11 + sorting + 5e-8 * load->columns);
}

static bool range(const FitInput *input, const char *param, double *low, double *high, Error *error)
{
    if (strcmp(param, n_neighbors.name) == 0) {
        const double rows = (double)input->design.sample.size;
        *low = 1;
        *high = fmax(1, floor(fmin(fmin(rows / 3, 5 * sqrt(rows)), 300)));
    }
    return job_check(input->job, error);
}

static void describe(const void *state, const Design *design, Report *report)
{
    const Knn *knn = state;
    const size_t k = (size_t)knn->sizes[0];
    report_line(report, "keeps %s rows of %zu column%s, and predicts the %s of the nearest %zu%s",
                number_grouped(knn->count).chars, design->columns, text_plural(design->columns),
                design->data->class_count ? "class shares" : "mean", k,
                knn->by_distance ? ", weighted by 1 / distance" : "");
    if (k == 1 || knn->by_distance) {
        report_line(report, "each training row is its own nearest neighbour, so only held-out "
                            "scores mean anything");
    }
}

const ModelType knn_model = {
    .name = "knn",
    .summary = "the mean, or the vote, of the nearest training rows",
    .details =
        "Finds the n_neighbors training rows nearest by Euclidean distance, exactly, and predicts "
        "their mean or their class shares. Of rows that are equally near, to ten digits, the "
        "earlier in the file wins. "
        "With weights=distance, rows at distance 0 decide alone.\n\n"
        "Use it with a few columns that all matter. Every column counts alike, so irrelevant ones "
        "hurt: try select or pca.\n\n"
        "Unlike in scikit-learn, columns are standardised unless scale=none.",
    .regression = true,
    .classification = true,
    .params = PARAM_SPECS(&n_neighbors, &weights),
    .encoding = ENCODE_INDICATORS,
    .complexity = "n_neighbors",
    .usual_rows = 200000,
    .companion = "weights",
    .companion_values = "uniform,distance",
    .path_params = PARAM_WORDS("n_neighbors"),
    .fit = fit,
    .predict = knn_predict,
    .archive = archive,
    .cost = cost,
    .describe = describe,
    .range = range,
    .leave_one_out = loo_knn,
    .leave_one_out_cost = loo_knn_cost,
};
