#include "eval/sweep.h"

#include <math.h>
#include <stdlib.h>

static size_t count_values(const Spec *spec)
{
    size_t count = spec->value_count;
    for (size_t m = 0; m < spec->member_count; m++) {
        count += count_values(spec->members[m]);
    }
    return count;
}

bool candidates_admit(size_t count, const Spec *like, Error *error)
{
    enum { VALUE_BYTES = 96 }; /* with its text, and its share of the lists */
    return mem_admit((double)count * (double)count_values(like) * VALUE_BYTES,
                     "trying so many settings", error);
}

void candidates_add(Candidates *candidates, Spec *spec, double share)
{
    size_t count = candidates->count;
    *(Spec **)PUSH(candidates->specs, count) = spec;
    *(Candidate *)PUSH(candidates->items, candidates->count) =
        (Candidate){.spec = spec, .share = share};
}

void candidates_free(Candidates *candidates)
{
    for (size_t i = 0; i < candidates->count; i++) {
        spec_free(candidates->specs[i]);
    }
    free((void *)candidates->specs);
    free(candidates->items);
    *candidates = (Candidates){0};
}

bool candidates_sweep(Candidates *candidates, const Spec *base, const char *param,
                      const Strings *values, Error *error)
{
    if (!candidates_admit(values->count, base, error)) {
        return false;
    }
    for (size_t i = 0; i < values->count; i++) {
        Spec *spec = spec_copy(base);
        candidates_add(candidates, spec, 0);
        if (!spec_set(spec, param, values->items[i], error)) {
            return false;
        }
    }
    return true;
}

/* Adds a value unless it repeats the last or is not allowed. */
static void offer(const ParamSpec *param, double number, bool whole, Strings *values)
{
    const double rounded = whole ? round(number) : strtod(number_rounded(number, 2).chars, NULL);
    const bool fraction = param->kind == PARAM_AMOUNT && !whole && rounded == 1;
    ParamValue value = {0};
    Error ignored = {0};
    if (param_parse(param, fraction ? "1.0" : number_exact(rounded).chars, &value, &ignored) &&
        (values->count == 0 || !text_equal(value.text, values->items[values->count - 1]))) {
        strings_add(values, "%s", value.text);
    }
    param_free(&value);
}

/* Steps of 1, 2, 5, 10, as the dial takes, or coarser ones where those would be too many. */
static void offer_round_numbers(const ParamSpec *param, double low, double high, size_t most,
                                bool whole, Strings *values)
{
    static const double ladders[][4] = {{1, 2, 5}, {1, 3}, {1}};
    const double decades = log10(high / low);
    const double room = (double)most / decades;
    const double *ladder = ladders[room >= 3 ? 0 : room >= 2 ? 1 : 2];
    const int stride = room >= 1 ? 1 : (int)ceil(1 / room);
    const double reach = whole ? 1 : ladder == ladders[0] ? 2.5 : ladder == ladders[1] ? 3.4 : 10;
    if (whole) {
        offer(param, low, whole, values);
    }
    for (int power = (int)floor(log10(low)); power <= (int)ceil(log10(high)); power += stride) {
        for (const double *step = ladder; *step > 0; step++) {
            const double number = *step * pow(10, power);
            if (number > low / reach * 1.001 && number < high * reach * 0.999) {
                offer(param, number, whole, values);
            }
        }
    }
    if (whole) {
        offer(param, high, whole, values);
    }
}

/* Every whole number at first, then ever longer steps. */
static void offer_whole_numbers(const ParamSpec *param, double low, double high, size_t most,
                                Strings *values)
{
    double number = low;
    for (size_t left = most; left > 0 && number <= high; left--) {
        offer(param, number, true, values);
        const double ratio = pow(high / fmax(number, 1), 1 / fmax((double)left - 1, 1));
        number =
            high - number < (double)left ? number + 1 : fmax(number + 1, round(number * ratio));
    }
}

static void offer_words(const ParamSpec *param, Strings *values)
{
    const char *const *words =
        param->kind == PARAM_SWITCH ? PARAM_WORDS("no", "yes") : param->words;
    for (; *words; words++) {
        strings_add(values, "%s", *words);
    }
}

bool sweep_values(const Spec *spec, const Dataset *data, const ParamSpec *param, size_t most,
                  Strings *values, Job *job, Error *error)
{
    enum { EVEN_STEPS = 10 };
    if (param->kind == PARAM_SWITCH || param->kind == PARAM_CHOICE) {
        offer_words(param, values);
        return true;
    }
    double low = NAN;
    double high = NAN;
    Job idle = JOB_PART(job, 0);
    if (param_is_numeric(param) &&
        !pipeline_range(spec, data, param->name, &low, &high, &idle, error)) {
        return false;
    }
    const bool whole = param->kind == PARAM_INTEGER || (param->kind == PARAM_AMOUNT && low >= 1);
    if (!isfinite(low) || !isfinite(high)) {
        return FAIL(error, "%s has no usual range; give the values to try", param->name);
    }
    if (whole && (!param->logarithmic || high - low < (double)most)) {
        offer_whole_numbers(param, ceil(low), fmax(floor(high), ceil(low)), most, values);
    } else if (param->logarithmic && low > 0 && high > low) {
        offer_round_numbers(param, low, high, most, whole, values);
    } else {
        const size_t steps = MIN(most, EVEN_STEPS);
        for (size_t i = 0; i <= steps; i++) {
            offer(param, low + (high - low) * (double)i / (double)steps, whole, values);
        }
    }
    return values->count > 0 ||
           FAIL(error, "no value of %s suits this data; give the values to try", param->name);
}

Spec *sweep_next_degree(const Spec *spec, const Spec *best, const Dataset *data, Job *job)
{
    const double degree = spec_number(best, "degree");
    double low, high;
    Error ignored = {0};
    Spec *next = spec_copy(best);
    if (pipeline_range(spec, data, "degree", &low, &high, job, &ignored) && degree >= high &&
        spec_set(next, "degree", number_exact(degree + 1).chars, &ignored) &&
        pipeline_columns(next, data) > pipeline_columns(best, data)) {
        return next;
    }
    spec_free(next);
    return NULL;
}

const char *sweep_complexity(const Spec *spec)
{
    const Spec *owner = spec_complexity_owner(spec);
    return owner ? owner->type->complexity : NULL;
}

double sweep_richness(const Spec *spec, const char *param)
{
    const ParamValue *value = spec_value(spec, param);
    const bool unlimited = !value->text || text_is_among(value->text, PARAM_WORDS("none", "all"));
    const Richer richer = spec_param(spec, param, &(Error){0})->richer;
    return richer == RICHER_NEITHER ? NAN : richer * (unlimited ? INFINITY : value->number);
}

/* Negative if `a` is the simpler. */
static int compare_richness(const Spec *a, const Spec *b, const Strings *params)
{
    for (size_t p = 0; p < params->count; p++) {
        const double first = sweep_richness(a, params->items[p]);
        const double second = sweep_richness(b, params->items[p]);
        if (first < second || first > second) {
            return first < second ? -1 : 1;
        }
    }
    return 0;
}

size_t sweep_simplest(const Candidates *candidates, const Evaluations *results,
                      const Metric *metric, const Strings *params)
{
    const size_t best = evaluations_best(results, metric);
    size_t choice = best;
    for (size_t i = 0; best < results->count && i < results->count; i++) {
        const Score *score = &results->items[i]->scores[metric->id];
        if (!score_is_near(score, &results->items[best]->scores[metric->id], metric)) {
            continue;
        }
        const int order = compare_richness(candidates->specs[i], candidates->specs[choice], params);
        const double held = results->items[choice]->scores[metric->id].expect;
        if (order < 0 || (order == 0 && metric_gain(metric, score->expect, held) > 0)) {
            choice = i;
        }
    }
    return choice;
}
