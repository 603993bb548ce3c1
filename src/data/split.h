/* Resampling schemes, and the splits that they make. */
#pragma once

#include "base/job.h"
#include "data/dataset.h"

typedef enum { SCHEME_KFOLD, SCHEME_HOLDOUT, SCHEME_LOO, SCHEME_BOOTSTRAP } SchemeKind;

enum { SCHEME_LEVEL_SIZE = 256, SPLIT_LIMIT = 100000 };

/* A plain value. */
typedef struct {
    SchemeKind kind;
    size_t count;    /* folds, or bootstrap replicates */
    double fraction; /* held out */
    size_t repeats, gap;
    bool shuffle;
    bool stratify; /* where the target has classes */
    bool has_seed; /* otherwise the session's seed applies */
    uint32_t seed;
    size_t group, time, column; /* table columns, or NO_COLUMN */
    bool group_duplicates;
    char train_level[SCHEME_LEVEL_SIZE], test_level[SCHEME_LEVEL_SIZE];
} Scheme;

Scheme scheme_default(SchemeKind kind);
const char *scheme_name(SchemeKind kind);
bool scheme_equal(const Scheme *a, const Scheme *b);
bool scheme_is_grouped(const Scheme *scheme);
bool scheme_is_random(const Scheme *scheme); /* whether repeating it gives other splits */

/* One round of K-fold that keeps the scheme's seed, groups and order in time. */
Scheme scheme_as_kfold(const Scheme *scheme, size_t folds);

/* Appends the shortest command that runs it: "kfold 5 seed=1 group=site". */
void scheme_format(const Scheme *scheme, const Table *table, Text *text);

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
    bool one_row_tests;           /* no test set is larger */
    bool narrow_tests;            /* some test set lacks a class, or has one value of the target */
} PlanFacts;

const PlanFacts *plan_facts(const SplitPlan *plan);
