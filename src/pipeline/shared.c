#include "pipeline/shared.h"

#include "pipeline/member.h"

#include <stdlib.h>
#include <string.h>

/* An ensemble's members may differ between specs, so each member's cache has a purpose too. */
static char *describe_purpose(const Spec *spec)
{
    Text text = {0};
    text_add(&text, "%s", spec->type->name);
    for (const ParamSpec *const *param = common_params(); *param; param++) {
        text_add(&text, " %s", spec_value(spec, (*param)->name)->text);
    }
    return text_take(&text);
}

bool shared_serves(const Shared *shared, const Spec *spec)
{
    if (!shared) {
        return false;
    }
    char *purpose = describe_purpose(spec);
    const bool same = text_equal(purpose, shared->purpose);
    free(purpose);
    return same;
}

/* Cheap fits only: for the rest the saving is nothing, and rounding would differ from a refit. */
static bool shares_moments(const Spec *spec)
{
    return spec->type->linear_family && !spec_is(spec, "scale", "minmax");
}

static bool prepare_cache(const Spec *spec, const PrepareInput *outer, Arena *arena, Shared *shared,
                          Error *error)
{
    const Dataset *data = outer->design.data;
    const PrepRequest request = {.data = data,
                                 .sample = dataset_all(data),
                                 .spec = spec,
                                 .transient = true,
                                 .unmeasured = true,
                                 .job = outer->job};
    PrepareInput input = *outer;
    input.spec = spec;
    if (!prep_learn(&request, arena, arena, &input.design, error)) {
        /* Rows that no split trains on may be the cause, so the fits get their own say. */
        return job_check(outer->job, error);
    }
    return spec->type->prepare(&input, arena, &shared->cache, error);
}

static bool fill_shared(const Spec *spec, const PrepareInput *input, Arena *arena, Shared *shared,
                        Error *error)
{
    char *purpose = describe_purpose(spec);
    shared->purpose = arena_copy(arena, purpose, strlen(purpose) + 1, 1);
    free(purpose);
    if (!arena_ok(arena, error)) {
        return false;
    }
    if (steps_may_act(spec, input->design.data)) {
        return true;
    }
    if (shares_moments(spec) && !prep_share_moments(input->design.data, input->plan, input->job,
                                                    arena, &shared->moments, error)) {
        return false;
    }
    const bool keeps_shape = spec->type->encoding == ENCODE_NONE || prep_keeps_shape(spec);
    return !spec->type->prepare || !keeps_shape || prepare_cache(spec, input, arena, shared, error);
}

bool member_prepare(const Spec *spec, const PrepareInput *input, Arena *arena,
                    const Shared **shared, Error *error)
{
    Shared *own = ARENA_ZEROED(arena, Shared, 1);
    *shared = own;
    return arena_ok(arena, error) && fill_shared(spec, input, arena, own, error);
}

Shared *pipeline_prepare(const Spec *spec, const Dataset *data, const SplitPlan *plan, Job *job,
                         Error *error)
{
    const size_t least_budget = (size_t)256 << 20;
    const size_t table_bytes = data->rows * data->feature_count * sizeof(double);
    Job part = JOB_PART(job, 0);
    const PrepareInput input = {
        .design = {.data = data},
        .plan = plan,
        .budget = MAX(least_budget, table_bytes),
        .job = &part,
    };
    Shared *shared = mem_small(1, sizeof *shared);
    if (!spec_check_task(spec, data->task, error) ||
        !fill_shared(spec, &input, &shared->arena, shared, error)) {
        shared_free(shared);
        return NULL;
    }
    return shared;
}

void shared_free(Shared *shared)
{
    if (shared) {
        arena_free(&shared->arena);
        free(shared);
    }
}
