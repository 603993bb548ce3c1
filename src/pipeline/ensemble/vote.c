/* The weighted mean, or the vote, of different models fitted to the same rows. */
#include "pipeline/ensemble/members.h"

#include "base/random.h"
#include "base/tasks.h"
#include "num/vector.h"

#include <stdlib.h>

static const ParamSpec voting = {
    .name = "voting",
    .kind = PARAM_CHOICE,
    .initial = "hard",
    .words = PARAM_WORDS("hard", "soft"),
    .help = "for classes: count the members' choices, or average their probabilities",
    .relevance = FOR_CLASSES,
};

static const ParamSpec weights = {
    .name = "weights",
    .kind = PARAM_LIST,
    .initial = "equal",
    .low = 0,
    .high = 1e9,
    .words = PARAM_WORDS("equal"),
    .help = "each member's say, in order: 2,1,1",
};

static MemberSpecs voters_new(const Spec *spec, Task task)
{
    return member_specs(spec, PARAM_WORDS(task == TASK_REGRESSION ? "ridge" : "logistic",
                                          "knn n_neighbors=15", "tree min_samples_leaf=5"));
}

typedef struct {
    size_t count;
    bool hard;
    double total; /* of the weights */
    double weights[MEMBER_LIMIT];
    Member members[MEMBER_LIMIT];
    const char *names[MEMBER_LIMIT];
} Vote;

static bool read_weights(Vote *vote, const Spec *spec, Error *error)
{
    vector_fill(1, vote->weights, vote->count);
    if (!spec_is(spec, "weights", "equal")) {
        const size_t given = param_list(spec_value(spec, "weights"), vote->weights, MEMBER_LIMIT);
        if (given != vote->count) {
            return FAIL(error, "vote has %zu members but %zu weight%s; give one for each",
                        vote->count, given, text_plural(given));
        }
    }
    vote->total = vector_sum(vote->weights, vote->count);
    return vote->total > 0 || FAIL(error, "every weight is 0; give some member a say");
}

static Vote *vote_new(const Spec *spec, const MemberSpecs *voters, Task task, Arena *arena,
                      Error *error)
{
    Vote *vote = ARENA_ZEROED(arena, Vote, 1);
    if (!arena_ok(arena, error)) {
        return NULL;
    }
    vote->count = voters->count;
    vote->hard = task == TASK_CLASSIFICATION && spec_is(spec, "voting", "hard");
    if (voters->count < 2) {
        error_set(error, "vote needs at least 2 models; try `model vote tree (knn n_neighbors=9)`");
        return NULL;
    }
    for (size_t m = 0; m < voters->count; m++) {
        const Spec *member = voters->specs[m];
        if (task == TASK_CLASSIFICATION && !vote->hard && !spec_gives_probabilities(member)) {
            error_set(error,
                      "soft voting needs probabilities, and %s gives none; try `set voting=hard`",
                      member->type->name);
            return NULL;
        }
        vote->names[m] = member_name(member, arena);
    }
    return arena_ok(arena, error) && read_weights(vote, spec, error) ? vote : NULL;
}

/* The cache is one Shared for each member. */
static bool prepare(const PrepareInput *input, Arena *arena, const void **shared, Error *error)
{
    const Shared **caches = ARENA_ZEROED(arena, const Shared *, MEMBER_LIMIT);
    MemberSpecs voters = voters_new(input->spec, input->design.data->task);
    PrepareInput each = *input;
    each.budget /= voters.count;
    bool ok = arena_ok(arena, error);
    for (size_t m = 0; ok && m < voters.count; m++) {
        ok = member_prepare(voters.specs[m], &each, arena, &caches[m], error);
    }
    *shared = (const void *)caches;
    member_specs_free(&voters);
    return ok;
}

typedef struct {
    const FitInput *input;
    MemberSpecs voters;
    Pipeline *models[MEMBER_LIMIT];
} VoteFit;

static bool fit_member(void *context, size_t index, Error *error)
{
    VoteFit *work = context;
    const FitInput *input = work->input;
    const Shared *const *caches = input->shared;
    const Spec *spec = work->voters.specs[index];
    const FitRequest request = {
        .data = input->design.data,
        .train = input->design.sample,
        .specs = &spec,
        .variants = 1,
        .seed = seed_derive(input->seed, index),
        .shared = caches ? caches[index] : NULL,
        .split = input->split,
        .transient = input->transient,
        .job = &JOB_PART(input->job, 1 / (double)work->voters.count),
    };
    work->models[index] = member_fit(&request, error);
    return work->models[index] != NULL;
}

static bool fit(const FitInput *input, Fitted *fitted, Error *error)
{
    const Task task = input->design.data->task;
    VoteFit work = {.input = input, .voters = voters_new(input->specs[0], task)};
    Vote *vote = fitted->state =
        vote_new(input->specs[0], &work.voters, task, &fitted->arena, error);
    const bool ok = vote && tasks_run(input->job, vote->count, fit_member, &work, error);
    for (size_t m = 0; vote && m < vote->count; m++) {
        if (work.models[m]) {
            vote->members[m] = member_adopt(work.models[m], fitted);
        }
    }
    member_specs_free(&work.voters);
    return ok;
}

static bool predict(const void *state, const Design *design, const Output *output, Job *job,
                    Error *error)
{
    const Vote *vote = state;
    const size_t width = dataset_width(design->data);
    const size_t values = design->sample.size * width;
    const Output own = {mem_array(values, sizeof(double), error), values};
    vector_fill(0, output->values, values);
    bool ok = own.values != NULL;
    for (size_t m = 0; ok && m < vote->count; m++) {
        Job part = JOB_PART(job, 1 / (double)vote->count);
        ok = member_predict(&vote->members[m], design, &own, &part, error);
        if (ok && vote->hard) {
            scores_to_votes(own.values, design->sample.size, width);
        }
        if (ok) {
            vector_axpy(vote->weights[m], own.values, output->values, values);
        }
    }
    vector_scale(1 / vote->total, output->values, values);
    free(own.values);
    return ok;
}

static void archive(void **state, const Spec *spec, const Design *design, Archive *bytes,
                    Arena *arena)
{
    MemberSpecs voters = voters_new(spec, design->data->task);
    if (bytes->reading) {
        Error error;
        *state = vote_new(spec, &voters, design->data->task, arena, &error);
        bytes->out_of_memory |= arena->refused_bytes > 0;
    }
    Vote *vote = *state;
    for (size_t m = 0; archive_require(bytes, vote != NULL) && vote && m < vote->count; m++) {
        member_archive(&vote->members[m], voters.specs[m], design->data, bytes, arena);
    }
    member_specs_free(&voters);
}

static double cost(const Spec *spec, const Workload *load)
{
    MemberSpecs voters = voters_new(spec, load->data->task);
    double seconds = 0;
    for (size_t m = 0; m < voters.count; m++) {
        seconds += member_cost(voters.specs[m], load->data, (size_t)load->rows);
    }
    member_specs_free(&voters);
    return seconds;
}

static bool gives_probabilities(const Spec *spec)
{
    return spec_is(spec, "voting", "soft");
}

static void describe(const void *state, const Design *design, Report *report)
{
    const Vote *vote = state;
    const bool classes = design->data->task == TASK_CLASSIFICATION;
    report_line(report, "%s of %zu models",
                vote->hard ? "counts the choices"
                : classes  ? "averages the probabilities"
                           : "averages the predictions",
                vote->count);
    members_describe(vote->names, vote->weights, vote->total, vote->count, report);
}

const ModelType vote_model = {
    .name = "vote",
    .summary = "the vote, or the mean, of several different models",
    .details =
        "Fits each member to the same rows. For regression it predicts their weighted mean. For "
        "classes, voting=hard counts each member's choice, and a tie goes to the class that sorts "
        "first; voting=soft averages their probabilities, so every member must give some. "
        "Preprocessing set on the vote applies to every member.\n\n"
        "With no members named they are ridge or logistic, knn n_neighbors=15 and tree "
        "min_samples_leaf=5. Use it where models score alike but err on different rows.\n\n"
        "  model vote logistic (knn n_neighbors=27) forest voting=soft weights=2,1,1",
    .regression = true,
    .classification = true,
    .params = PARAM_SPECS(&voting, &weights),
    .encoding = ENCODE_NONE,
    .most_members = MEMBER_LIMIT,
    .fit = fit,
    .predict = predict,
    .archive = archive,
    .cost = cost,
    .describe = describe,
    .gives_probabilities = gives_probabilities,
    .prepare = prepare,
};
