/* Preprocessing, learned from training rows alone. Only model/ and pipeline/ look inside. */
#pragma once

#include "base/archive.h"
#include "data/split.h"
#include "model/design.h"
#include "model/spec.h"

extern const ParamSpec *const prep_params[]; /* NULL-ended */

/* What was learned about one feature. */
typedef struct {
    double fill;       /* a number's */
    int16_t *slots;    /* a category's: [level_slot()] is its place among the levels, or -1 */
    size_t code_count; /* the length of `slots` */
    size_t slot_count;
    bool pools; /* the last slot is for several levels */
} Encoder;

/* A column before any projection on principal components. */
typedef struct {
    DesignColumn column;
    size_t slot;       /* of an indicator */
    size_t degree;     /* of a product */
    uint32_t *factors; /* a product's features, ascending */
} Term;

struct Prep {
    size_t feature_count, term_count, component_count;
    Encoder *encoders;
    Term *terms;
    DesignColumn *components;
    double *loadings; /* [component][term], applied to terms less their means */
};

/* Of a term's raw values, over some rows. */
typedef struct {
    double weight, mean, sd;
} TermMoments;

typedef struct {
    const Dataset *data;
    Sample sample;
    const Spec *spec;
    uint64_t seed;
    bool transient;           /* fills that no row of `data` needs may be left out */
    bool unmeasured;          /* leaves every column as it is, with no mean or sd */
    const TermMoments *known; /* [feature], over `sample`; NULL, or a weight of 0, if not known */
    Strings *notes;           /* or NULL */
    Job *job;
} PrepRequest;

/* The design's Prep lives in `arena`. With `augment` its dataset is a new one in `scratch`, which
 * starts with the sample's own rows. */
bool prep_learn(const PrepRequest *request, Arena *arena, Arena *scratch, Design *design,
                Error *error);

Design prep_design(const Prep *prep, const Dataset *data, const Sample *sample, Job *job);

/* Writes *prep, or reads it into `arena` and checks it against the dataset's features. */
void prep_archive(const Prep **prep, const Spec *spec, const Dataset *data, Archive *archive,
                  Arena *arena);

/* About how many columns there are before `select` and `pca`. */
double prep_estimate_terms(const Spec *spec, const Dataset *data);

/* Whether each split's design is the dataset's own rows and columns, only shifted and scaled. A
 * parameter that is not known to keep it so is taken not to. */
bool prep_keeps_shape(const Spec *spec);

/* Leaves both as they are unless `param` is a preprocessing parameter. */
void prep_range(const Spec *spec, const Dataset *data, const char *param, double *low,
                double *high);

/* The moments of complete numeric features over each training set of a K-fold plan, from one
 * pass: (*moments)[split * feature_count + feature]. NULL for other plans. */
bool prep_share_moments(const Dataset *data, const SplitPlan *plan, Job *job, Arena *arena,
                        const TermMoments **moments, Error *error);

void term_name(const Term *term, const Dataset *data, Text *text);
