/* Bagging (Breiman, 1996): the mean of one model's fits to bootstrap samples. */
#include "pipeline/member.h"

#include "base/random.h"
#include "base/tasks.h"
#include "model/inner_split.h"
#include "model/out_of_bag.h"
#include "num/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const ParamSpec n_estimators = {
    .name = "n_estimators",
    .kind = PARAM_INTEGER,
    .initial = "50",
    .low = 1,
    .high = 100000,
    .logarithmic = true,
    .richer = RICHER_HIGHER,
    .help = "how many members are averaged",
};

static const ParamSpec max_samples = {
    .name = "max_samples",
    .kind = PARAM_AMOUNT,
    .initial = "1.0",
    .low = 1,
    .high = 1e9,
    .logarithmic = true,
    .help = "the rows drawn for each member: a count, or a fraction of the training rows",
};

/* Variants differ either in size, or in their members' own variants. */
typedef struct {
    size_t member_count, member_variants, variants;
    Member *members;
    size_t *sizes; /* [variant] */
    bool votes;    /* the members give classes but no probabilities */
    double leaves; /* a member's mean, with `details` */
} Bagging;

/* With `details`, members are fitted in waves, whose out-of-bag predictions are held until they
 * can be added in order. */
enum { WAVE_LIMIT = 32, WAVE_VALUES = 1 << 24 };

typedef struct {
    Pipeline *pipeline;
    Arena arena;
    uint32_t *counts;    /* [design row] */
    double *predictions; /* [row left out][width], with `details` */
} Bag;

typedef struct {
    const FitInput *input;
    Bagging *bagging;
    Spec **specs; /* [member variant] */
    const Shared *shared;
    size_t first; /* the member that the wave starts with */
    Bag *bags;
} BaggingFit;

static bool predict_out_of_bag(const BaggingFit *work, Bag *bag, Job *job, Error *error)
{
    const Design *all = &work->input->design;
    const size_t width = dataset_width(all->data);
    const Member member = pipeline_as_member(bag->pipeline);
    Design left = {.data = all->data};
    if (!inner_bag_rows(&all->sample, bag->counts, false, &bag->arena, &left.sample, error)) {
        return false;
    }
    const size_t values = left.sample.size * width;
    bag->predictions = ARENA_ARRAY(&bag->arena, double, values);
    if (!arena_ok(&bag->arena, error) ||
        !member_predict(&member, &left, &(Output){bag->predictions, values}, job, error)) {
        return false;
    }
    if (work->bagging->votes) {
        scores_to_votes(bag->predictions, left.sample.size, width);
    }
    return true;
}

static bool fit_member(void *context, size_t index, Error *error)
{
    const BaggingFit *work = context;
    const FitInput *input = work->input;
    const Sample *all = &input->design.sample;
    const uint64_t seed = seed_derive(input->seed, work->first + index);
    const size_t draws =
        param_amount(spec_value(input->specs[0], "max_samples"), sample_total(all));
    Job job = JOB_PART(input->job, 1 / (double)work->bagging->member_count);
    FitRequest request = {
        .data = input->design.data,
        .specs = (const Spec *const *)work->specs,
        .variants = work->bagging->member_variants,
        .seed = seed_derive(seed, 1),
        .shared = work->shared,
        .split = NO_SPLIT,
        .details = input->details,
        .transient = input->transient,
        .job = &job,
    };
    Bag *bag = &work->bags[index];
    bag->counts = ARENA_ARRAY(&bag->arena, uint32_t, all->size);
    const bool ok = arena_ok(&bag->arena, error) &&
                    inner_bag(request.data, all, draws, seed_derive(seed, 0), bag->counts, error) &&
                    inner_bag_rows(all, bag->counts, true, &bag->arena, &request.train, error);
    bag->pipeline = ok ? member_fit(&request, error) : NULL;
    if (!input->details) {
        arena_free(&bag->arena);
    }
    return bag->pipeline &&
           (!input->details || predict_out_of_bag(work, bag, &JOB_PART(&job, 0), error));
}

/* The average, and each of a wave's predictions for the rows that it left out: about 1 / e. */
static bool admit_out_of_bag(const Design *design, size_t wave, Error *error)
{
    const double values = (double)design->sample.size * (double)dataset_width(design->data);
    return mem_admit(values * (1 + (double)wave / M_E) * sizeof(double),
                     "the out-of-bag predictions", error);
}

static bool run_waves(BaggingFit *work, Fitted *fitted, Arena *scratch, Error *error)
{
    const FitInput *input = work->input;
    const Dataset *data = input->design.data;
    Bagging *bagging = work->bagging;
    const size_t affordable = WAVE_VALUES / (input->design.sample.size * dataset_width(data));
    const size_t wave =
        input->details ? MIN(MAX(affordable, 4), WAVE_LIMIT) : bagging->member_count;
    work->bags = ARENA_ARRAY(scratch, Bag, wave);
    OutOfBag average;
    bool ok = arena_ok(scratch, error) &&
              (!input->details ||
               (admit_out_of_bag(&input->design, MIN(wave, bagging->member_count), error) &&
                out_of_bag_start(&average, &input->design, bagging->member_count, fitted, error)));
    for (; ok && work->first < bagging->member_count; work->first += wave) {
        const size_t count = MIN(wave, bagging->member_count - work->first);
        memset(work->bags, 0, count * sizeof *work->bags);
        ok = tasks_run(input->job, count, fit_member, work, error);
        for (size_t i = 0; i < count; i++) {
            Bag *bag = &work->bags[i];
            if (ok && input->details) {
                out_of_bag_add(&average, bag->counts, bag->predictions);
                bagging->leaves +=
                    (double)bag->pipeline->fitted.leaves / (double)bagging->member_count;
                ok = member_credit(bag->pipeline, data, fitted, error);
            }
            if (bag->pipeline) {
                bagging->members[work->first + i] = member_adopt(bag->pipeline, fitted);
            }
            arena_free(&bag->arena);
        }
    }
    return ok;
}

static Bagging *bagging_new(const Spec *const *specs, size_t variants, const Dataset *data,
                            Arena *arena)
{
    Bagging *bagging = ARENA_ZEROED(arena, Bagging, 1);
    size_t *sizes = ARENA_ARRAY(arena, size_t, variants);
    if (!bagging || !sizes) {
        return NULL;
    }
    const Spec *member = specs[0]->members[0];
    *bagging = (Bagging){
        .member_variants = 1,
        .variants = variants,
        .sizes = sizes,
        .votes = data->task == TASK_CLASSIFICATION && !spec_gives_probabilities(member),
    };
    for (size_t v = 0; v < variants; v++) {
        sizes[v] = spec_count(specs[v], "n_estimators", 1);
        bagging->member_count = MAX(bagging->member_count, sizes[v]);
        if (!spec_equal(specs[v]->members[0], member, NULL)) {
            bagging->member_variants = variants;
        }
    }
    bagging->members = ARENA_ZEROED(arena, Member, bagging->member_count);
    return bagging->members ? bagging : NULL;
}

static bool prepare(const PrepareInput *input, Arena *arena, const void **shared, Error *error)
{
    PrepareInput for_bags = *input;
    for_bags.plan = NULL;
    Spec *spec = member_spec(input->spec, input->spec->members[0]);
    const Shared *own = NULL;
    const bool ok = member_prepare(spec, &for_bags, arena, &own, error);
    *shared = own;
    spec_free(spec);
    return ok;
}

static bool fit(const FitInput *input, Fitted *fitted, Error *error)
{
    const Dataset *data = input->design.data;
    Bagging *bagging = bagging_new(input->specs, input->variants, data, &fitted->arena);
    if (!bagging) {
        arena_explain(&fitted->arena, error);
        return false;
    }
    fitted->state = bagging;
    BaggingFit work = {.input = input, .bagging = bagging, .shared = input->shared};
    work.specs = (Spec **)mem_small(bagging->member_variants, sizeof(Spec *));
    for (size_t v = 0; v < bagging->member_variants; v++) {
        work.specs[v] = member_spec(input->specs[v], input->specs[v]->members[0]);
    }
    Shared *own = NULL;
    if (!work.shared) {
        work.shared = own = pipeline_prepare(work.specs[0], data, NULL, input->job, error);
    }
    Arena scratch = {0};
    const bool ok = work.shared && run_waves(&work, fitted, &scratch, error);
    arena_free(&scratch);
    shared_free(own);
    for (size_t v = 0; v < bagging->member_variants; v++) {
        spec_free(work.specs[v]);
    }
    free((void *)work.specs);
    return ok;
}

typedef struct {
    const Bagging *bagging;
    const Design *design;
    const Output *output;
    size_t block; /* rows */
    Job *job;
} BaggingPrediction;

/* `sums` are over the first `members`: [member variant][value]. */
static void write_means(const BaggingPrediction *work, const double *sums, size_t members,
                        size_t first, size_t values)
{
    const Bagging *bagging = work->bagging;
    for (size_t v = 0; v < bagging->variants; v++) {
        const double *own = sums + (bagging->member_variants > 1 ? v * values : 0);
        double *out = work->output->values + v * work->output->stride + first;
        for (size_t i = 0; bagging->sizes[v] == members && i < values; i++) {
            out[i] = own[i] / (double)members;
        }
    }
}

static bool predict_block(void *context, size_t index, Error *error)
{
    const BaggingPrediction *work = context;
    const Bagging *bagging = work->bagging;
    const Sample *all = &work->design->sample;
    const size_t first = index * work->block;
    const size_t count = MIN(work->block, all->size - first);
    const size_t width = dataset_width(work->design->data);
    const size_t values = count * width;
    Arena arena = {0};
    Row *rows = ARENA_ARRAY(&arena, Row, count);
    double *sums = ARENA_ZEROED(&arena, double, (bagging->member_variants * values));
    const Output own = {ARENA_ARRAY(&arena, double, (bagging->member_variants * values)), values};
    bool ok = arena_ok(&arena, error);
    for (size_t i = 0; ok && i < count; i++) {
        rows[i] = (Row)sample_row(all, first + i);
    }
    const Design design = {.data = work->design->data, .sample = {.rows = rows, .size = count}};
    const double share = (double)count / (double)all->size / (double)bagging->member_count;
    for (size_t m = 0; ok && m < bagging->member_count; m++) {
        Job job = JOB_PART(work->job, share);
        ok = member_predict(&bagging->members[m], &design, &own, &job, error);
        if (ok && bagging->votes) {
            scores_to_votes(own.values, bagging->member_variants * count, width);
        }
        if (ok) {
            vector_axpy(1, own.values, sums, bagging->member_variants * values);
            write_means(work, sums, m + 1, first * width, values);
            job_finish(&job);
        }
    }
    arena_free(&arena);
    return ok;
}

static bool predict(const void *state, const Design *design, const Output *output, Job *job,
                    Error *error)
{
    enum { BLOCK_ROWS = 4096, BLOCK_VALUES = 1 << 20 };
    const Bagging *bagging = state;
    const size_t affordable = BLOCK_VALUES / bagging->member_variants / dataset_width(design->data);
    BaggingPrediction work = {bagging, design, output, MIN(MAX(affordable, 64), BLOCK_ROWS), job};
    return tasks_run(job, divide_up(design->sample.size, work.block), predict_block, &work, error);
}

static void archive(void **state, const Spec *spec, const Design *design, Archive *bytes,
                    Arena *arena)
{
    if (bytes->reading) {
        *state = bagging_new(&spec, 1, design->data, arena);
        bytes->out_of_memory |= !*state;
    }
    Bagging *bagging = *state;
    Spec *member = member_spec(spec, spec->members[0]);
    for (size_t m = 0; bagging && m < bagging->member_count && archive_require(bytes, true); m++) {
        member_archive(&bagging->members[m], member, design->data, bytes, arena);
    }
    spec_free(member);
}

static double cost(const Spec *spec, const Workload *load)
{
    const double draws = (double)param_amount(spec_value(spec, "max_samples"), (size_t)load->rows);
    Spec *member = member_spec(spec, spec->members[0]);
    const double each = member_cost(member, load->data, (size_t)fmin(draws, 0.8 * load->rows) + 1);
    spec_free(member);
    return spec_number(spec, "n_estimators") * (each + 1e-8 * load->rows);
}

static bool range(const FitInput *input, const char *param, double *low, double *high, Error *error)
{
    const double rows = (double)input->design.sample.size;
    if (text_equal(param, n_estimators.name)) {
        *low = 1;
        *high = 200;
        return true;
    }
    if (text_equal(param, max_samples.name)) {
        *low = ceil(rows / 20);
        *high = rows;
        return true;
    }
    Spec *member = member_spec(input->specs[0], input->specs[0]->members[0]);
    const bool ok = pipeline_range(member, input->design.data, param, low, high, input->job, error);
    spec_free(member);
    return ok;
}

static void describe(const void *state, const Design *design, Report *report)
{
    const Bagging *bagging = state;
    const bool classes = design->data->task == TASK_CLASSIFICATION;
    report_line(report, "averages the %s of %zu %s model%s, each fitted to its own draw of rows",
                bagging->votes ? "votes"
                : classes      ? "probabilities"
                               : "predictions",
                bagging->member_count, bagging->members[0].type->name,
                text_plural(bagging->member_count));
    if (bagging->leaves > 0) {
        report_line(report, "a member has %.0f leaves on average", bagging->leaves);
    }
}

const ModelType bagging_model = {
    .name = "bagging",
    .summary = "the average of any model's fits to bootstrap samples",
    .details =
        "Fits its member, a tree unless another is named, to n_estimators samples drawn with "
        "replacement, and averages their predictions or probabilities; members without "
        "probabilities vote. Each member learns its own preprocessing from its own sample, so the "
        "out-of-bag score that `fit` shows is honest. Samples take whole groups or blocks of time. "
        "The "
        "member's parameters can be set as if they were bagging's own.\n\n"
        "Use it on a model whose fits vary much, such as a deep tree: it lowers variance, not "
        "bias.\n\n"
        "scikit-learn's default is 10 members.\n\n"
        "  model bagging (knn n_neighbors=1) max_samples=0.2",
    .regression = true,
    .classification = true,
    .params = PARAM_SPECS(&n_estimators, &max_samples),
    .encoding = ENCODE_NONE,
    .most_members = 1,
    .default_member = "tree",
    .usual_rows = 500000,
    .trace = TRACE_OUT_OF_BAG,
    .path_params = PARAM_WORDS("n_estimators"),
    .fit = fit,
    .predict = predict,
    .archive = archive,
    .cost = cost,
    .describe = describe,
    .range = range,
    .prepare = prepare,
};
