/* The preprocessing parameters, and what follows from them without looking at any row. */
#include "model/prep/steps.h"

#include <math.h>
#include <string.h>

static const ParamSpec impute = {
    .name = "impute",
    .kind = PARAM_CHOICE,
    .initial = "auto",
    .words = PARAM_WORDS("auto", "median", "mean", "drop"),
    .help = "what fills a missing number; auto is the median, but trees learn where to send it; "
            "drop removes incomplete rows before splitting",
};

static const ParamSpec encode = {
    .name = "encode",
    .kind = PARAM_CHOICE,
    .initial = "auto",
    .words = PARAM_WORDS("auto", "onehot", "target"),
    .help = "categories are one-hot or target-encoded; auto is one-hot up to max_levels",
};

static const ParamSpec max_levels = {
    .name = "max_levels",
    .kind = PARAM_INTEGER,
    .initial = "50",
    .low = 1,
    .high = INDICATOR_LIMIT,
    .logarithmic = true,
    .help = "the most levels that are one-hot; encode=onehot pools the rest",
};

static const ParamSpec augment = {
    .name = "augment",
    .kind = PARAM_INTEGER,
    .initial = "0",
    .low = 0,
    .high = 1000,
    .help = "noisy copies added of each training row",
};

static const ParamSpec jitter = {
    .name = "jitter",
    .kind = PARAM_REAL,
    .initial = "0.1",
    .low = 0,
    .high = 100,
    .logarithmic = true,
    .richer = RICHER_LOWER,
    .help = "the noise on those copies, in column standard deviations",
};

static const ParamSpec degree = {
    .name = "degree",
    .kind = PARAM_INTEGER,
    .initial = "1",
    .low = 1,
    .high = 100,
    .richer = RICHER_HIGHER,
    .help = "adds products of numeric columns up to this degree",
};

static const ParamSpec interactions = {
    .name = "interactions",
    .kind = PARAM_SWITCH,
    .initial = "yes",
    .help = "whether products mix columns (a*b), or are powers only",
};

static const ParamSpec scale = {
    .name = "scale",
    .kind = PARAM_CHOICE,
    .initial = "standard",
    .words = PARAM_WORDS("standard", "minmax", "none"), /* in the order of Scaling */
    .help = "scales numeric columns to mean 0 and sd 1, or from 0 to 1",
};

static const ParamSpec selection = {
    .name = "select",
    .kind = PARAM_INTEGER,
    .initial = "none",
    .low = 1,
    .high = DESIGN_COLUMN_LIMIT,
    .words = PARAM_WORDS("none"),
    .richer = RICHER_HIGHER,
    .help = "keeps this many columns, those with the highest univariate F score",
};

static const ParamSpec pca = {
    .name = "pca",
    .kind = PARAM_INTEGER,
    .initial = "none",
    .low = 1,
    .high = DESIGN_COLUMN_LIMIT,
    .words = PARAM_WORDS("none"),
    .richer = RICHER_HIGHER,
    .help = "keeps this many principal components",
};

const ParamSpec *const prep_params[] = {
    &impute,       &encode, &max_levels, &augment, &jitter, &degree,
    &interactions, &scale,  &selection,  &pca,     NULL,
};

bool prep_keeps_shape(const Spec *spec)
{
    static const ParamSpec *const harmless[] = {&impute, &encode,       &max_levels, &jitter,
                                                &degree, &interactions, &scale};
    bool keeps = true;
    for (const ParamSpec *const *param = prep_params; keeps && *param; param++) {
        keeps = false;
        for (size_t i = 0; i < COUNT_OF(harmless); i++) {
            keeps |= *param == harmless[i];
        }
        keeps = keeps || text_equal(spec_value(spec, (*param)->name)->text, (*param)->initial);
    }
    return keeps;
}

double count_products(size_t numbers, size_t most_degree, bool mixed)
{
    double total = 0;
    double of_degree = (double)numbers;
    for (size_t d = 2; d <= most_degree; d++) {
        of_degree = mixed ? of_degree * (double)(numbers + d - 1) / (double)d : of_degree;
        total += of_degree;
    }
    return total;
}

static double estimate_terms(const Spec *spec, const Dataset *data, size_t most_degree)
{
    size_t numbers = 0;
    size_t others = 0;
    const size_t most_levels = spec_count(spec, max_levels.name, 0);
    for (size_t f = 0; f < data->feature_count; f++) {
        const Feature *feature = &data->features[f];
        if (!feature->codes) {
            numbers++;
        } else if (spec->type->encoding == ENCODE_LEVELS) {
            others++;
        } else {
            others += MIN(feature->level_count + feature->has_missing, most_levels + 1);
        }
    }
    return (double)(numbers + others) +
           count_products(numbers, most_degree, spec_is(spec, "interactions", "yes"));
}

double prep_estimate_terms(const Spec *spec, const Dataset *data)
{
    return estimate_terms(spec, data, spec_count(spec, "degree", 1));
}

/* Far enough to overfit a small table, but no further than is quick on a large one. Degree 2 shows
 * most of what a line misses, so it is given more room. */
static size_t highest_degree(const Spec *spec, const Dataset *data)
{
    enum { MOST_DEGREE = 15, FEW_COLUMNS = 150, SOME_COLUMNS = 400, MOST_COLUMNS = 1500 };
    const double rows = (double)data->rows;
    const double affordable = fmin(MOST_COLUMNS, fmax(FEW_COLUMNS, sqrt(1e10 / rows)));
    size_t best = 1;
    for (size_t d = 2; d <= MOST_DEGREE; d++) {
        const double terms = estimate_terms(spec, data, d);
        const double allowed = d == 2 ? fmax(affordable, SOME_COLUMNS)
                                      : fmin(affordable, fmin(rows / 2, SOME_COLUMNS));
        if (terms > allowed || terms == estimate_terms(spec, data, d - 1)) {
            break;
        }
        best = d;
    }
    return MAX(best, spec_count(spec, "degree", 1));
}

void prep_range(const Spec *spec, const Dataset *data, const char *param, double *low, double *high)
{
    const double terms = fmin(fmax(1, prep_estimate_terms(spec, data)), DESIGN_COLUMN_LIMIT);
    if (strcmp(param, degree.name) == 0) {
        *low = 1;
        *high = (double)highest_degree(spec, data);
    } else if (strcmp(param, augment.name) == 0) {
        *low = 0;
        *high = 8;
    } else if (strcmp(param, jitter.name) == 0) {
        *low = 0.01;
        *high = 2;
    } else if (strcmp(param, selection.name) == 0) {
        *low = 1;
        *high = terms;
    } else if (strcmp(param, pca.name) == 0) {
        const double kept = (double)spec_count(spec, "select", DESIGN_COLUMN_LIMIT);
        *low = 1;
        *high = fmax(1, fmin(fmin(terms, kept), floor((double)data->rows / 2)));
    }
}
