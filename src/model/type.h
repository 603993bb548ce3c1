/* What a kind of model provides. Nothing else switches on the kind. */
#pragma once

#include "base/archive.h"
#include "base/job.h"
#include "data/split.h"
#include "model/cross_fitted.h"
#include "model/design.h"
#include "model/spec.h"
#include "model/validation.h"
#include "report/report.h"

#define NO_SPLIT SIZE_MAX

typedef enum {
    ENCODE_INDICATORS,           /* one for each level */
    ENCODE_INDICATORS_BUT_FIRST, /* for models without a penalty */
    ENCODE_LEVELS,               /* trees: one DESIGN_LEVELS column, and no scaling */
    ENCODE_NONE,                 /* ensembles: members fit design.data, design.sample themselves */
} Encoding;

/* Where predictions go: values[variant * stride + design row * width + class]. The predicted
 * class is the first with the highest score. */
typedef struct {
    double *values;
    size_t stride;
} Output;

/* One fit. With several specs it is a path: they differ only in one of the type's `path_params`,
 * come in any order, and each is a variant of the one fitted state. */
typedef struct FitInput {
    Design design; /* the training rows */
    const Spec *const *specs;
    size_t variants;
    uint64_t seed;
    const void *shared; /* from `prepare`, or NULL */
    size_t split;       /* which of the prepared plan's splits this is, or NO_SPLIT */
    bool details;       /* wanted for showing the model; left out while resampling */
    bool transient;     /* it will only ever predict rows of its own dataset */
    Job *job;           /* its progress runs from 0 to 1 over this fit */

    Validation *validation; /* or NULL: what a fit in rounds stops on, if it is to stop early */
    const FitWatch *watch;  /* or NULL: for a cross-fitted model */

    /* Fits again without one design row, preprocessing included, and writes every variant's
     * prediction for that row to its place in `output`. */
    bool (*refit_without)(const struct FitInput *input, size_t row, const Output *output, Job *job,
                          Error *error);
} FitInput;

typedef enum {
    TRACE_NONE,
    TRACE_ROUNDS, /* it takes STOPPING_PARAMS */
    TRACE_OUT_OF_BAG,
} TraceKind;

/* Loss or error by round, epoch or ensemble size. */
typedef struct {
    const char *step_name, *loss_name; /* static */
    size_t count;
    double *steps, *train, *held_out; /* the last two may be NULL */
} Trace;

/* A fit's result. Everything is allocated from `arena`, and nothing points into the training
 * data. Only `state` is saved; a type leaves the facts that it lacks as zero. */
typedef struct {
    Arena arena;
    void *state;
    Strings notes; /* such as that it did not converge */

    double *coefficients; /* [variant][set][1 + column]: the intercept, then one a design column */
    size_t coefficient_sets; /* 1, towards the second of two classes; or one for each of more */
    double *squared_errors;  /* [variant]: the training rows' sum, where that comes free */
    const CrossFitted *cross_fitted; /* of a cross-fitted model */

    /* With `details`, of a single variant. */
    size_t leaves, iterations;
    double *importances; /* [column], or an ensemble's [feature]: impurity decrease */
    double *out_of_bag;  /* [design row][width]; NaN for a row in every bag */
    Trace trace;
} Fitted;

/* What `prepare` sees. The design is unscaled and covers every row, held-out ones too, so its
 * fills must not reach any result: only order and per-fold sums may be shared. It is not called
 * under `augment`, `select` or `pca`, and the splits' categories may have other levels. */
typedef struct {
    Design design;
    const Spec *spec;      /* one of those that will be fitted; all preprocess alike */
    const SplitPlan *plan; /* NULL where the samples will be of some other kind */
    size_t budget;         /* bytes */
    Job *job;
} PrepareInput;

/* The size of a job, for estimates. */
typedef struct {
    double rows, columns, width;
    const Dataset *data; /* for an ensemble to ask after its members */
} Workload;

struct ModelType {
    const char *name, *summary;
    const char *details; /* paragraphs: objective, when to use it, differences from scikit-learn */
    bool regression, classification;
    const ParamSpec *const *params; /* NULL-ended, or NULL */
    Encoding encoding;
    size_t most_members;
    const char *default_member; /* "tree"; or NULL */

    const char *complexity; /* the name of a parameter that has a `richer`; or NULL */
    /* What `tune` varies beside it, or NULL; and over which values, or NULL for its range. */
    const char *companion, *companion_values;
    const char *cure;  /* settings against its defaults' overfit, for `compare`; or NULL */
    size_t usual_rows; /* past which `compare` leaves it out unless it is named; 0 for no limit */
    TraceKind trace;
    bool cross_fitted;              /* its fit holds rows out by itself; see cross_fitted.h */
    bool linear_family;             /* `degree` is worth trying */
    bool magnifies_rounding;        /* so scores differ more from one processor to another */
    const char *const *path_params; /* NULL-ended, or NULL */
    bool solves_each_variant;       /* so that a path costs their sum, not the dearest one */

    bool (*fit)(const FitInput *input, Fitted *fitted, Error *error);

    /* In the response's units. Safe from several threads, and may itself run tasks. */
    bool (*predict)(const void *state, const Design *design, const Output *output, Job *job,
                    Error *error);

    /* Writes *state of one variant, or reads it into `arena` and checks it well enough that
     * predicting is safe whatever the bytes. The design has the columns and classes but no rows. */
    void (*archive)(void **state, const Spec *spec, const Design *design, Archive *archive,
                    Arena *arena);

    /* Rough seconds of one core to fit these rows and predict as many. */
    double (*cost)(const Spec *spec, const Workload *load);

    /* The rest may be NULL. */

    /* Adds what the generic facts do not show: the tree, the support vectors. Needed unless a fit
     * has coefficients. */
    void (*describe)(const void *state, const Design *design, Report *report);

    /* False where class scores only rank, and are not probabilities. */
    bool (*gives_probabilities)(const Spec *spec);

    /* The least and greatest values worth trying of a numeric parameter, the complexity
     * parameter at least. Sets them, or leaves them NaN for a parameter it has no view on. */
    bool (*range)(const FitInput *input, const char *param, double *low, double *high,
                  Error *error);

    /* The sd of each design row's predictive distribution. */
    bool (*predict_sd)(const void *state, const Design *design, double *sds, Error *error);

    /* A read-only cache for every split, allocated from `arena`. May leave *shared NULL. */
    bool (*prepare)(const PrepareInput *input, Arena *arena, const void **shared, Error *error);

    /* Each variant's sum of squared errors on the design's rows, which are those that a prepared
     * split holds out. False unless the shared work gives them accurately. */
    bool (*held_out_squares)(const void *state, const Design *design, const void *shared,
                             size_t split, double *sums);

    /* What refitting without each row, preprocessing included, would predict for it. Sets *done
     * only where a shortcut gives exactly that. */
    bool (*leave_one_out)(const FitInput *input, const Output *output, bool *done, Error *error);

    /* Rough seconds of one core for that, where it is more than `cost`. */
    double (*leave_one_out_cost)(const Spec *spec, const Workload *load, double variants);
};
