/* The steps of preprocessing, in their order. */
#include "model/prep/steps.h"

#include "base/random.h"

#include <math.h>

static const uint64_t augment_stream = UINT64_C(0x6175676d656e74);

Design prep_design(const Prep *prep, const Dataset *data, const Sample *sample, Job *job)
{
    const size_t columns = prep->component_count > 0 ? prep->component_count : prep->term_count;
    return (Design){.data = data, .prep = prep, .sample = *sample, .columns = columns, .job = job};
}

static void note_fewer(const PrepRequest *request, const char *param, size_t asked, size_t kept)
{
    if (request->notes && kept < asked) {
        strings_add(request->notes, "%s=%zu is more than the data have; all %zu are kept", param,
                    asked, kept);
    }
}

static bool reduce(const PrepRequest *request, Prep *prep, Arena *arena, Design *design,
                   Error *error)
{
    const size_t selected = spec_count(request->spec, "select", 0);
    note_fewer(request, "select", selected, prep->term_count);
    if (selected > 0 && selected < prep->term_count &&
        !learn_selection(design, selected, prep, error)) {
        return false;
    }
    design->columns = prep->term_count;

    const size_t asked = spec_count(request->spec, "pca", 0);
    if (asked > 0) {
        if (!learn_components(design, asked, prep, arena, error)) {
            return false;
        }
        note_fewer(request, "pca", asked, prep->component_count);
        design->columns = prep->component_count;
    }
    return true;
}

/* A number that some training rows lack loses its fill, once the steps that need one are done. */
static void keep_missing(const Design *design, Prep *prep)
{
    for (size_t f = 0; f < prep->feature_count; f++) {
        const Feature *feature = &design->data->features[f];
        for (size_t i = 0; feature->values && feature->has_missing && i < design->sample.size;
             i++) {
            if (isnan(feature->values[sample_row(&design->sample, i)])) {
                prep->encoders[f].fill = NAN;
                break;
            }
        }
    }
    for (size_t t = 0; t < prep->term_count; t++) {
        DesignColumn *column = &prep->terms[t].column;
        if (column->kind == DESIGN_NUMBER) {
            column->fill = prep->encoders[column->feature].fill;
        }
    }
}

bool prep_learn(const PrepRequest *request, Arena *arena, Arena *scratch, Design *design,
                Error *error)
{
    const Spec *spec = request->spec;
    Prep *prep = ARENA_ZEROED(arena, Prep, 1);
    if (!arena_ok(arena, error)) {
        return false;
    }
    *design = prep_design(prep, request->data, &request->sample, request->job);
    Encoding encoding = spec->type->encoding;
    if (encoding == ENCODE_NONE) {
        return true;
    }
    if (request->data->feature_count == 0) {
        return FAIL(error, "%s needs a feature; choose some with `features`", spec->type->name);
    }
    if (encoding == ENCODE_LEVELS && spec_count(spec, "pca", 0) > 0) {
        encoding = ENCODE_INDICATORS; /* components are sums, which need numbers on one scale */
    }
    if (!learn_encoders(request, encoding, prep, arena, error)) {
        return false;
    }

    const TermMoments *known = request->known;
    const size_t copies = spec_count(spec, "augment", 0);
    if (copies > 0) {
        if (!learn_scales(design, SCALE_NONE, known, prep, error) ||
            !augment_rows(design, copies, spec_number(spec, "jitter"),
                          seed_derive(request->seed, augment_stream), scratch, error)) {
            return false;
        }
        known = NULL;
    }
    if (!learn_products(request, prep, arena, error)) {
        return false;
    }
    design->columns = prep->term_count;

    /* Trees are measured only for `select`, and to find products that overflow. */
    const bool trees = encoding == ENCODE_LEVELS;
    const bool measured = !trees || !prep_keeps_shape(spec) || spec_count(spec, "degree", 1) > 1;
    const Scaling scaling = trees ? SCALE_NONE : (Scaling)spec_number(spec, "scale");
    const bool ok =
        (request->unmeasured || !measured || learn_scales(design, scaling, known, prep, error)) &&
        reduce(request, prep, arena, design, error);
    if (ok && trees && copies == 0 && spec_is(spec, "impute", "auto")) {
        keep_missing(design, prep);
    }
    return ok;
}
