/* From features to terms: fills for missing numbers, levels of categories, and products. */
#include "model/prep/steps.h"

#include "base/tasks.h"
#include "model/mean.h"
#include "num/sort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const PrepRequest *request;
    Prep *prep;
    bool by_mean;
    size_t max_levels;
    double **rows; /* [feature][slot]: how many training rows have it */
} Encoders;

static bool learn_fill(const Encoders *work, size_t index, Error *error)
{
    const Sample *sample = &work->request->sample;
    const Feature *feature = &work->request->data->features[index];
    if (work->request->transient && !feature->has_missing) {
        return true;
    }
    if (work->by_mean) {
        work->prep->encoders[index].fill =
            sample_mean(work->request->data, sample, feature->values);
        return true;
    }
    Arena arena = {0};
    double *values = ARENA_ARRAY(&arena, double, sample->size);
    const Dataset *data = work->request->data;
    double *weights =
        fit_is_weighted(data, sample) ? ARENA_ARRAY(&arena, double, sample->size) : NULL;
    const bool ok = arena_ok(&arena, error);
    size_t count = 0;
    for (size_t i = 0; ok && i < sample->size; i++) {
        const double value = feature->values[sample_row(sample, i)];
        values[count] = value;
        if (weights) {
            weights[count] = fit_weight(data, sample, i);
        }
        count += isnan(value) ? 0 : 1;
    }
    if (count > 0) {
        work->prep->encoders[index].fill = select_weighted_median(values, weights, count);
    }
    arena_free(&arena);
    return ok;
}

/* The least count that earns a level its own slot; *ties is how many with just that count do. A
 * pool would be no use for one level. */
static double least_kept(const double *counts, size_t size, size_t most, double *scratch,
                         size_t *ties)
{
    size_t seen = 0;
    for (size_t i = 0; i < size; i++) {
        scratch[seen] = counts[i];
        seen += counts[i] > 0;
    }
    *ties = most;
    if (seen <= most + 1) {
        return 0;
    }
    const double least = select_kth(scratch, seen, seen - most);
    for (size_t i = 0; i < seen; i++) {
        *ties -= scratch[i] > least;
    }
    return least;
}

static void assign_slots(Encoder *encoder, const double *counts, size_t most, double *scratch,
                         double *weights)
{
    size_t ties;
    const double least = least_kept(counts, encoder->code_count, most, scratch, &ties);
    memset(encoder->slots, -1, encoder->code_count * sizeof *encoder->slots);
    for (size_t i = 1; i < encoder->code_count; i++) {
        const size_t at = i + 1 < encoder->code_count ? i + 1 : 1; /* the missing level last */
        if (counts[at] == 0) {
            continue;
        }
        size_t slot = most;
        if (counts[at] > least || (counts[at] == least && ties > 0)) {
            ties -= counts[at] == least;
            slot = encoder->slot_count++;
        }
        encoder->slots[at] = (int16_t)slot;
        weights[slot] += counts[at];
    }
    encoder->pools = least > 0;
    encoder->slot_count += encoder->pools;
}

static bool learn_levels(const Encoders *work, size_t index, Error *error)
{
    const Sample *sample = &work->request->sample;
    const int32_t *codes = work->request->data->features[index].codes;
    Encoder *encoder = &work->prep->encoders[index];
    double *counts = mem_zeroed(2 * encoder->code_count, sizeof *counts, error);
    if (!counts) {
        return false;
    }
    for (size_t i = 0; i < sample->size; i++) {
        counts[level_slot(codes[sample_row(sample, i)])] +=
            fit_weight(work->request->data, sample, i);
    }
    counts[level_slot(CODE_UNSEEN)] = 0;
    assign_slots(encoder, counts, work->max_levels, counts + encoder->code_count,
                 work->rows[index]);
    free(counts);
    return true;
}

static bool learn_encoder(void *context, size_t index, Error *error)
{
    const Encoders *work = context;
    return job_check(work->request->job, error) &&
           (work->request->data->features[index].codes ? learn_levels(work, index, error)
                                                       : learn_fill(work, index, error));
}

int32_t encoder_level(const Encoder *encoder, size_t slot)
{
    const bool pooled = encoder->pools && slot + 1 == encoder->slot_count;
    for (size_t at = 0; !pooled && at < encoder->code_count; at++) {
        if (encoder->slots[at] == (int16_t)slot) {
            return (int32_t)at + CODE_UNSEEN;
        }
    }
    return LEVEL_POOLED;
}

/* Counts the feature's terms, and writes them too unless `terms` is NULL. */
static size_t list_terms(const Encoders *work, size_t feature, Encoding encoding, Term *terms)
{
    const Encoder *encoder = &work->prep->encoders[feature];
    DesignColumn column = {.feature = feature, .fill = encoder->fill, .scale = 1};
    if (!encoder->slots ||
        (encoding == ENCODE_LEVELS && encoder->slot_count <= DESIGN_LEVEL_LIMIT + 1)) {
        column.kind = encoder->slots ? DESIGN_LEVELS : DESIGN_NUMBER;
        column.level_count = encoder->slot_count;
        if (terms) {
            *terms = (Term){.column = column};
        }
        return 1;
    }
    /* A lone level stays, as a constant, so that every feature has a column. */
    const size_t first = encoding == ENCODE_INDICATORS_BUT_FIRST && encoder->slot_count > 1;
    const double *rows = work->rows[feature];
    double total = 0, rarity = 0;
    for (size_t slot = 0; slot < encoder->slot_count; slot++) {
        total += rows[slot];
        rarity += rare_level_weight(rows[slot]);
    }
    for (size_t slot = first; terms && slot < encoder->slot_count; slot++) {
        column.kind = DESIGN_INDICATOR;
        column.level = encoder_level(encoder, slot);
        column.fill =
            encoder->pools ? column.level == LEVEL_POOLED : rare_level_weight(rows[slot]) / rarity;
        column.mean = rows[slot] / total;
        column.sd = sqrt(column.mean * (1 - column.mean));
        terms[slot - first] = (Term){.column = column, .slot = slot};
    }
    return encoder->slot_count - first;
}

static bool admit_columns(double count, const char *way_out, Error *error)
{
    return count <= DESIGN_COLUMN_LIMIT ||
           FAIL(error, "that makes %s columns, and the limit is %s; %s",
                count < 1e15 ? number_grouped((size_t)count).chars : number_rounded(count, 2).chars,
                number_grouped(DESIGN_COLUMN_LIMIT).chars, way_out);
}

static bool make_terms(const Encoders *work, Encoding encoding, Arena *arena, Error *error)
{
    Prep *prep = work->prep;
    size_t count = 0;
    for (size_t f = 0; f < prep->feature_count; f++) {
        count += list_terms(work, f, encoding, NULL);
    }
    if (!admit_columns((double)count, "use fewer features", error)) {
        return false;
    }
    prep->terms = ARENA_ARRAY(arena, Term, count);
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t f = 0; f < prep->feature_count; f++) {
        prep->term_count += list_terms(work, f, encoding, prep->terms + prep->term_count);
        if (work->request->notes && prep->encoders[f].pools) {
            strings_add(work->request->notes, "the levels of %s past its %zu commonest are pooled",
                        work->request->data->features[f].name, work->max_levels);
        }
    }
    return true;
}

bool learn_encoders(const PrepRequest *request, Encoding encoding, Prep *prep, Arena *arena,
                    Error *error)
{
    const Dataset *data = request->data;
    if (!admit_columns((double)data->feature_count, "use fewer features", error)) {
        return false;
    }
    prep->feature_count = data->feature_count;
    prep->encoders = ARENA_ZEROED(arena, Encoder, data->feature_count);
    Arena scratch = {0};
    Encoders work = {request, prep, spec_is(request->spec, "impute", "mean"),
                     spec_count(request->spec, "max_levels", 0),
                     ARENA_ARRAY(&scratch, double *, data->feature_count)};
    for (size_t f = 0; prep->encoders && work.rows && f < data->feature_count; f++) {
        if (data->features[f].codes) {
            Encoder *encoder = &prep->encoders[f];
            encoder->code_count = level_slots(&data->features[f]);
            encoder->slots = ARENA_ARRAY(arena, int16_t, encoder->code_count);
            work.rows[f] =
                ARENA_ZEROED(&scratch, double, MIN(encoder->code_count, work.max_levels + 1));
        }
    }
    const bool ok = arena_ok(arena, error) && arena_ok(&scratch, error) &&
                    tasks_run(request->job, data->feature_count, learn_encoder, &work, error) &&
                    make_terms(&work, encoding, arena, error);
    arena_free(&scratch);
    return ok;
}

/* Appends `parent` times each number from its own last factor on, which is scikit-learn's order. */
static void extend_product(Prep *prep, const Term *parent, const uint32_t *numbers, size_t count,
                           bool mixed, Arena *arena)
{
    const uint32_t own = (uint32_t)parent->column.feature;
    const uint32_t *factors = parent->factors ? parent->factors : &own;
    const size_t degree = MAX(parent->degree, 1);
    const uint32_t last = factors[degree - 1];
    for (size_t i = 0; i < count; i++) {
        if (numbers[i] != last && (!mixed || numbers[i] < last)) {
            continue;
        }
        uint32_t *longer = ARENA_ARRAY(arena, uint32_t, degree + 1);
        if (!longer) {
            return;
        }
        memcpy(longer, factors, degree * sizeof *longer);
        longer[degree] = numbers[i];
        prep->terms[prep->term_count++] = (Term){
            .column = {.kind = DESIGN_PRODUCT, .scale = 1},
            .degree = degree + 1,
            .factors = longer,
        };
    }
}

bool learn_products(const PrepRequest *request, Prep *prep, Arena *arena, Error *error)
{
    const size_t degree = spec_count(request->spec, "degree", 1);
    if (degree == 1) {
        return true;
    }
    const bool mixed = spec_is(request->spec, "interactions", "yes");
    uint32_t *numbers = mem_small(prep->feature_count, sizeof *numbers);
    size_t count = 0;
    for (size_t f = 0; f < prep->feature_count; f++) {
        numbers[count] = (uint32_t)f;
        count += !prep->encoders[f].slots;
    }
    const double total = (double)prep->term_count + count_products(count, degree, mixed);
    bool ok = admit_columns(total,
                            mixed ? "lower degree, use fewer features or `set interactions=no`"
                                  : "lower degree or use fewer features",
                            error);
    Term *terms = ok ? ARENA_ARRAY(arena, Term, (size_t)total) : NULL;
    if (terms) {
        prep->terms = memcpy(terms, prep->terms, prep->term_count * sizeof *terms);
        for (size_t t = 0; t < prep->term_count && terms[t].degree < degree; t++) {
            if (terms[t].column.kind == DESIGN_NUMBER || terms[t].column.kind == DESIGN_PRODUCT) {
                extend_product(prep, &terms[t], numbers, count, mixed, arena);
            }
        }
    }
    free(numbers);
    return ok && arena_ok(arena, error);
}
