/* Learned preprocessing in a model file. */
#include "model/prep/steps.h"

/* Before version 3 a slot was a byte, and the 51st was the pool. */
static void read_old_slots(Encoder *encoder, Archive *archive, Arena *arena)
{
    int8_t *bytes = nullptr;
    ARCHIVE_ARRAY(archive, arena, bytes, encoder->code_count);
    encoder->slots = bytes ? ARENA_ARRAY(arena, int16_t, encoder->code_count) : nullptr;
    archive->out_of_memory |= bytes && !encoder->slots;
    for (size_t i = 0; encoder->slots && i < encoder->code_count; i++) {
        encoder->slots[i] = (int16_t)bytes[i];
    }
    encoder->pools = encoder->slot_count == 51;
}

static void archive_encoder(Encoder *encoder, const Feature *feature, Archive *archive,
                            Arena *arena)
{
    archive_double(archive, &encoder->fill);
    archive_size(archive, &encoder->slot_count);
    archive_size(archive, &encoder->code_count);
    if (archive_since(archive, 3)) {
        ARCHIVE_ARRAY(archive, arena, encoder->slots, encoder->code_count);
        archive_bool(archive, &encoder->pools);
    } else {
        read_old_slots(encoder, archive, arena);
    }
    const bool category = feature->codes || feature->level_count > 0;
    if (!encoder->slots) {
        archive_require(archive, !category && encoder->code_count == 0);
        return;
    }
    archive_require(archive, !feature->values && encoder->code_count == level_slots(feature) &&
                                 encoder->slot_count <= INDICATOR_LIMIT + 1);
    for (size_t i = 0; i < encoder->code_count && archive_require(archive, true); i++) {
        archive_require(archive,
                        encoder->slots[i] >= -1 && encoder->slots[i] < (int)encoder->slot_count);
    }
}

static void archive_scale(DesignColumn *column, Archive *archive)
{
    archive_double(archive, &column->shift);
    archive_double(archive, &column->scale);
    archive_double(archive, &column->mean);
    archive_double(archive, &column->sd);
}

static void archive_factors(Term *term, const Prep *prep, Archive *archive, Arena *arena)
{
    archive_size(archive, &term->degree);
    ARCHIVE_ARRAY(archive, arena, term->factors, term->degree);
    bool sound = term->factors && term->degree > 0;
    for (size_t i = 0; sound && i < term->degree; i++) {
        const uint32_t feature = term->factors[i];
        sound = feature < prep->feature_count && !prep->encoders[feature].slots;
    }
    archive_require(archive, sound);
}

static void archive_term(Term *term, const Prep *prep, Archive *archive, Arena *arena)
{
    DesignColumn *column = &term->column;
    uint32_t kind = column->kind;
    archive_u32(archive, &kind);
    archive_scale(column, archive);
    if (kind == DESIGN_PRODUCT) {
        column->kind = DESIGN_PRODUCT;
        archive_factors(term, prep, archive, arena);
        return;
    }
    archive_size(archive, &column->feature);
    archive_size(archive, &term->slot);
    if (!archive_require(archive, kind < DESIGN_PRODUCT && column->feature < prep->feature_count)) {
        return;
    }
    const Encoder *encoder = &prep->encoders[column->feature];
    if (!archive_require(
            archive,
            (kind == DESIGN_NUMBER) == !encoder->slots &&
                (kind != DESIGN_INDICATOR || term->slot < encoder->slot_count) &&
                (kind != DESIGN_LEVELS || encoder->slot_count <= DESIGN_LEVEL_LIMIT + 1))) {
        return;
    }
    column->kind = (DesignKind)kind;
    if (kind == DESIGN_INDICATOR && archive_since(archive, 3)) {
        archive_double(archive, &column->fill);
    } else {
        column->fill = encoder->fill;
    }
    column->level_count = kind == DESIGN_LEVELS ? encoder->slot_count : 0;
    column->level = kind == DESIGN_INDICATOR ? encoder_level(encoder, term->slot) : 0;
    archive_require(archive, column->level != CODE_UNSEEN);
}

static void archive_components(Prep *prep, Archive *archive, Arena *arena)
{
    archive_size(archive, &prep->component_count);
    if (!archive_require(archive, prep->component_count <= prep->term_count) ||
        prep->component_count == 0 ||
        !archive_structs(archive, arena, (void *)&prep->components, prep->component_count,
                         sizeof *prep->components)) {
        return;
    }
    for (size_t k = 0; k < prep->component_count; k++) {
        prep->components[k].kind = DESIGN_COMPONENT;
        archive_scale(&prep->components[k], archive);
    }
    ARCHIVE_ARRAY(archive, arena, prep->loadings, prep->component_count * prep->term_count);
    archive_require(archive, prep->loadings != NULL);
}

static void archive_contents(Prep *prep, const Dataset *data, Archive *archive, Arena *arena)
{
    archive_size(archive, &prep->feature_count);
    archive_size(archive, &prep->term_count);
    if (!archive_require(archive, prep->feature_count == data->feature_count &&
                                      prep->term_count > 0 &&
                                      prep->term_count <= DESIGN_COLUMN_LIMIT) ||
        !archive_structs(archive, arena, (void *)&prep->encoders, prep->feature_count,
                         sizeof *prep->encoders) ||
        !archive_structs(archive, arena, (void *)&prep->terms, prep->term_count,
                         sizeof *prep->terms)) {
        return;
    }
    for (size_t f = 0; f < prep->feature_count; f++) {
        archive_encoder(&prep->encoders[f], &data->features[f], archive, arena);
    }
    for (size_t t = 0; t < prep->term_count; t++) {
        archive_term(&prep->terms[t], prep, archive, arena);
    }
    archive_components(prep, archive, arena);
}

void prep_archive(const Prep **prep, const Spec *spec, const Dataset *data, Archive *archive,
                  Arena *arena)
{
    Prep copy = archive->reading ? (Prep){0} : **prep;
    if (spec->type->encoding != ENCODE_NONE) {
        archive_contents(&copy, data, archive, arena);
    }
    if (archive->reading) {
        *prep = arena_copy(arena, &copy, 1, sizeof copy);
        archive->out_of_memory |= !*prep;
    }
}
