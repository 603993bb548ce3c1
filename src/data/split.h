/* Resampling schemes, and the splits that they make. */
#pragma once

#include "base/job.h"
#include "data/dataset.h"

typedef enum { SCHEME_KFOLD, SCHEME_HOLDOUT, SCHEME_LOO, SCHEME_BOOTSTRAP } SchemeKind;

enum { SCHEME_LEVEL_SIZE = 256, SPLIT_LIMIT = 100000 };

/* A plain value. What is dealt, and whether in order of time, is up to the dataset. */
typedef struct {
    SchemeKind kind;
    size_t count;    /* folds, or bootstrap replicates */
    double fraction; /* held out */
    size_t repeats;
    bool shuffle;
    bool stratify; /* where the target has classes */
    bool has_seed; /* otherwise the session's seed applies */
    uint32_t seed;
    size_t column; /* of the table, whose levels are the splits; or NO_COLUMN */
    char train_level[SCHEME_LEVEL_SIZE], test_level[SCHEME_LEVEL_SIZE];
} Scheme;

Scheme scheme_default(SchemeKind kind);
const char *scheme_name(SchemeKind kind);
bool scheme_equal(const Scheme *a, const Scheme *b);

/* Whether it gives other splits if it is repeated, on rows that are `timed` or not. */
bool scheme_is_random(const Scheme *scheme, bool timed);

/* One round of K-fold that keeps the scheme's seed. */
Scheme scheme_as_kfold(const Scheme *scheme, size_t folds);

/* Appends the shortest command that runs it: "kfold 5 seed=1". */
void scheme_format(const Scheme *scheme, const Table *table, Text *text);

/* The same, with the options that are at their defaults too. */
void scheme_spell_out(const Scheme *scheme, const Table *table, Text *text);

typedef struct {
    Sample train, test;
} Split;

/* All the splits of a scheme. Each is made when asked for, so many cost little memory. */
typedef struct SplitPlan SplitPlan;

SplitPlan *plan_new(const Scheme *scheme, const Dataset *data, uint32_t session_seed, Job *job,
                    Error *error);

/* `count` times the same split, whose rows it borrows. */
SplitPlan *plan_of_split(const Split *split, size_t count, const Dataset *data, uint32_t seed,
                         Job *job, Error *error);

/* One round of folds that were made elsewhere. It borrows them. */
SplitPlan *plan_of_folds(const Split *splits, size_t count, const Dataset *data, Job *job,
                         Error *error);
void plan_free(SplitPlan *plan); /* NULL is allowed */
size_t plan_count(const SplitPlan *plan);
const Scheme *plan_scheme(const SplitPlan *plan); /* with its seed filled in */

/* Safe from several threads. The rows live as long as both the plan and the arena. */
bool plan_split(const SplitPlan *plan, size_t index, Arena *arena, Split *split, Error *error);

/* K where each run of K splits holds out K disjoint folds that cover the rows, and trains on the
 * rest, so that sums can be shared between them; else 0. */
size_t plan_folds(const SplitPlan *plan);

/* The seed of whatever is fitted to one split, and to all rows or a plan's one given split. */
uint64_t plan_seed(const SplitPlan *plan, size_t index);
uint64_t whole_fit_seed(uint32_t session_seed);

typedef struct {
    double train_rows, test_rows; /* means over the splits; repeats of a row count */
    double train_share;           /* the mean share of the rows that a fit sees */
    double first_time, last_time; /* among the held-out rows, where there are times */
    bool one_row_tests;           /* no test set is larger */
    bool narrow_tests;            /* some test set lacks a class, or has one value of the target */
    bool each_row;                /* split i holds out row i, and trains on the rest */
    bool forward;                 /* every split trains on the past only */
} PlanFacts;

const PlanFacts *plan_facts(const SplitPlan *plan);

/* The mean of a numeric target over a split's training rows. */
double plan_train_mean(const SplitPlan *plan, size_t index);
