#include "eval/search.h"

#include "base/random.h"

#include <stdckdint.h>
#include <stdlib.h>

Strings *space_add(SearchSpace *space, const char *param)
{
    size_t count = space->params.count;
    strings_add(&space->params, "%s", param);
    return PUSH(space->values, count);
}

void space_free(SearchSpace *space)
{
    for (size_t p = 0; p < space->params.count; p++) {
        strings_free(&space->values[p]);
    }
    free(space->values);
    strings_free(&space->params);
}

/* The current value is always among them, so that a search cannot lose it. */
static bool add_axis(SearchSpace *space, const Spec *spec, const Dataset *data,
                     const ParamSpec *param, const char *values, size_t most, Job *job,
                     Error *error)
{
    Strings *axis = space_add(space, param->name);
    if (!(values ? param_expand(param, values, axis, error)
                 : sweep_values(spec, data, param, most, axis, job, error))) {
        return false;
    }
    char *current = spec_value(spec, param->name)->text;
    strings_merge(axis, &(Strings){&current, current != NULL});
    return true;
}

bool space_default(SearchSpace *space, const Spec *spec, const Dataset *data, Job *job,
                   Error *error)
{
    enum { MANY = 24, SEVERAL = 8, FEW = 4 };
    const char *complexity = sweep_complexity(spec);
    if (!complexity) {
        return FAIL(error, "%s has no usual parameters to search; name some: `tune PARAM=VALUES`",
                    spec->type->name);
    }
    const ModelType *type = spec_complexity_owner(spec)->type;
    const ParamSpec *companion = type->companion ? spec_param(spec, type->companion, error) : NULL;
    const char *values = type->companion_values;
    const bool two_ranges = companion && !values;
    const bool cheap =
        (text_is_among(complexity, spec->type->path_params) || text_equal(complexity, "degree")) &&
        !two_ranges;
    const ParamSpec *param = spec_param(spec, complexity, error);
    return param && add_axis(space, spec, data, param, NULL, cheap ? MANY : SEVERAL, job, error) &&
           (!companion || add_axis(space, spec, data, companion, values, FEW, job, error));
}

/* Axes from the fastest varying to the slowest, so that candidates which can share a fit, and then
 * those that can share a cache, come together. */
static size_t *order_axes(const SearchSpace *space, const Spec *spec)
{
    enum { PATH, OWN, PREPROCESSING, RANKS };
    size_t *order = mem_small(space->params.count, sizeof *order);
    for (size_t rank = 0, placed = 0; rank < RANKS; rank++) {
        for (size_t p = 0; p < space->params.count; p++) {
            const char *name = space->params.items[p];
            size_t own_rank = text_is_among(name, spec->type->path_params) ? PATH : OWN;
            for (const ParamSpec *const *param = common_params(); *param; param++) {
                own_rank = text_equal((*param)->name, name) ? PREPROCESSING : own_rank;
            }
            if (own_rank == rank) {
                order[placed++] = p;
            }
        }
    }
    return order;
}

bool space_candidates(const SearchSpace *space, const Spec *base, size_t sample, uint64_t seed,
                      Candidates *candidates, Error *error)
{
    uint64_t total = 1;
    for (size_t p = 0; p < space->params.count; p++) {
        if (ckd_mul(&total, total, space->values[p].count)) {
            return FAIL(error,
                        "there are too many combinations even to draw from; give fewer values");
        }
    }
    const uint64_t count = sample > 0 ? MIN(sample, total) : total;
    if (count > CANDIDATE_LIMIT) {
        return FAIL(error,
                    "%s combinations are past the limit of %s; give fewer values, or `random=N`",
                    number_grouped(count).chars, number_grouped(CANDIDATE_LIMIT).chars);
    }
    if (!candidates_admit(count, base, error)) {
        return false;
    }
    size_t *order = order_axes(space, base);
    Rng rng = {seed};
    bool ok = true;
    /* One from each of `count` even stretches of the grid: none twice, and no corner missed. */
    for (uint64_t i = 0, start = 0; ok && i < count; i++) {
        const uint64_t length = total / count + (i < total % count);
        uint64_t position = start + rng_next(&rng) % length;
        start += length;
        Spec *spec = spec_copy(base);
        candidates_add(candidates, spec, 0);
        for (size_t a = 0; ok && a < space->params.count; a++) {
            const Strings *values = &space->values[order[a]];
            ok = spec_set(spec, space->params.items[order[a]],
                          values->items[position % values->count], error);
            position /= values->count;
        }
    }
    free(order);
    return ok;
}
