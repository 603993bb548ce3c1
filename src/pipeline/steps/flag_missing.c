/* An indicator of a number's missing cells, as scikit-learn's MissingIndicator gives. */
#include "pipeline/steps/type.h"

#include <math.h>

static const ParamSpec flag_missing = {
    .name = "flag_missing",
    .kind = PARAM_SWITCH,
    .initial = "no",
    .help = "adds an indicator for each number with missing cells; trees need none",
};

static void choose(const Spec *spec, const Dataset *data, size_t *widths)
{
    const bool wanted = spec_is(spec, flag_missing.name, "yes");
    for (size_t f = 0; wanted && f < data->feature_count; f++) {
        widths[f] = data->features[f].values && data->features[f].has_missing;
    }
}

/* The state is whether any training cell is missing. */
static bool learn(const StepInput *input, const Feature *source, void *state, Error *)
{
    bool *any = state;
    for (size_t row = 0; !*any && row < input->data->rows; row++) {
        *any = isnan(source->values[row]);
    }
    return true;
}

static size_t width(const void *state)
{
    return *(const bool *)state;
}

static void name_column(const void *, const Dataset *, const Feature *, size_t, Text *suffix,
                        Feature *)
{
    text_add(suffix, "=(missing)");
}

static bool transform(const void *, const Feature *source, size_t rows, const Cells *columns, Job *,
                      Error *)
{
    for (size_t row = 0; row < rows; row++) {
        columns->values[row] = isnan(source->values[row]) != 0;
    }
    return true;
}

static void archive(void *state, const Dataset *, const Feature *source, Archive *bytes, Arena *)
{
    archive_bool(bytes, state);
    archive_require(bytes, source->values != nullptr);
}

const StepType flag_missing_step = {
    .name = "flag_missing",
    .params = PARAM_SPECS(&flag_missing),
    .example = "flag_missing=yes",
    .state_size = sizeof(bool),
    .keeps_source = true,
    .cell_seconds = 3e-9,
    .choose = choose,
    .learn = learn,
    .width = width,
    .name_column = name_column,
    .transform = transform,
    .archive = archive,
};
