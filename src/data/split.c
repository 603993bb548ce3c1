#include "data/split_marks.h"

#include "base/tasks.h"

#include <math.h>
#include <stdlib.h>

/* Past this many marks, a round keeps only the twister that it started from, and is redrawn. */
enum { MARK_BUDGET = 1 << 22, TWISTER_WORDS = 1250 };

/* Rows times splits, past which making a plan is a stage with a progress bar of its own. */
enum { STAGE_CELLS = 1 << 26 };

enum { LATEST_TIMES = 200 }; /* that `loo` holds out under time */

typedef struct {
    uint32_t *marks;
    Twister *start;
} MarkRound;

struct SplitPlan {
    Scheme scheme;
    const Dataset *data;
    size_t count, per_round, folds;
    MarkRound *rounds;
    size_t round_count;
    MarkCut *cuts; /* [per_round], or NULL for plain folds */
    Split given;
    const Split *given_folds; /* in its place, or NULL */
    PlanFacts facts;
    double *train_means; /* [split], of a numeric target */
    Arena arena;
};

static bool read_cut(const uint32_t *marks, size_t rows, MarkCut cut, Arena *arena, Split *split,
                     Error *error)
{
    size_t held_out = 0;
#pragma omp simd reduction(+ : held_out)
    for (size_t row = 0; row < rows; row++) {
        held_out += marks[row] - cut.test_from < cut.test_below - cut.test_from;
    }
    /* Each list has one spare place, so that every row can be written and only some be kept. */
    Row *train = ARENA_ARRAY(arena, Row, rows - held_out + 1);
    Row *test = ARENA_ARRAY(arena, Row, held_out + 1);
    if (!arena_ok(arena, error)) {
        return false;
    }
    size_t trained = 0;
    for (size_t row = 0, tested = 0; row < rows; row++) {
        const uint32_t mark = marks[row];
        train[trained] = test[tested] = (Row)row;
        trained += (size_t)((mark < cut.train_below) | (mark >= cut.train_from));
        tested += mark - cut.test_from < cut.test_below - cut.test_from;
    }
    *split = (Split){{.rows = train, .size = trained}, {.rows = test, .size = held_out}};
    return true;
}

static bool read_bag(const uint32_t *drawn, size_t rows, Arena *arena, Split *split, Error *error)
{
    Row *train = ARENA_ARRAY(arena, Row, rows);
    Row *test = ARENA_ARRAY(arena, Row, rows);
    uint32_t *counts = ARENA_ARRAY(arena, uint32_t, rows);
    if (!arena_ok(arena, error)) {
        return false;
    }
    size_t size = 0;
    for (size_t row = 0; row < rows; row++) {
        const uint32_t count = drawn[row];
        train[size] = test[row - size] = (Row)row;
        counts[size] = count;
        size += count > 0;
    }
    *split = (Split){{train, counts, size}, {.rows = test, .size = rows - size}};
    return true;
}

bool plan_split(const SplitPlan *plan, size_t index, Arena *arena, Split *split, Error *error)
{
    if (!plan->rounds) {
        *split = plan->given_folds ? plan->given_folds[index] : plan->given;
        return true;
    }
    const size_t rows = plan->data->rows;
    const MarkRound *round = &plan->rounds[index / plan->per_round];
    const uint32_t *marks = round->marks;
    uint32_t *redrawn = NULL;
    bool ok = true;
    if (!marks) {
        Twister *twister = twister_copy(round->start);
        marks = redrawn = mem_array(rows, sizeof *redrawn, error);
        ok = redrawn && marks_draw(&plan->scheme, plan->data, twister, redrawn, error);
        twister_free(twister);
    }
    if (ok && plan->scheme.kind == SCHEME_BOOTSTRAP) {
        ok = read_bag(marks, rows, arena, split, error);
    } else if (ok) {
        const size_t fold = index % plan->per_round;
        ok = read_cut(marks, rows, plan->cuts ? plan->cuts[fold] : cut_of_fold(fold), arena, split,
                      error);
    }
    free(redrawn);
    return ok;
}

static bool draw_rounds(SplitPlan *plan, Job *job, Error *error)
{
    const size_t rows = plan->data->rows;
    const size_t kept = rows <= TWISTER_WORDS ? plan->round_count
                                              : MIN(plan->round_count, MAX(MARK_BUDGET / rows, 1));
    uint32_t *marks =
        ARENA_ARRAY(&plan->arena, uint32_t, (kept + (kept < plan->round_count)) * rows);
    if (!marks_can_draw(&plan->scheme, plan->data, error) || !arena_ok(&plan->arena, error)) {
        return false;
    }
    Twister *twister = twister_new(plan->scheme.seed);
    bool ok = true;
    for (size_t r = 0; ok && r < plan->round_count; r++) {
        uint32_t *place = marks + MIN(r, kept) * rows;
        plan->rounds[r] =
            r < kept ? (MarkRound){.marks = place} : (MarkRound){.start = twister_copy(twister)};
        ok = job_check(job, error) && marks_draw(&plan->scheme, plan->data, twister, place, error);
        job_advance(job, 1 / (double)plan->round_count);
    }
    twister_free(twister);
    return ok;
}

static bool every_row_has_a_part(const Dataset *data)
{
    for (size_t row = 0; row < data->rows; row++) {
        if (data->parts[row] < 0) {
            return false;
        }
    }
    return true;
}

/* The one round of a scheme that draws nothing. */
static bool fix_round(SplitPlan *plan, Error *error)
{
    const Scheme *scheme = &plan->scheme;
    const Dataset *data = plan->data;
    uint32_t *marks = plan->rounds[0].marks = ARENA_ARRAY(&plan->arena, uint32_t, data->rows);
    if (!arena_ok(&plan->arena, error)) {
        return false;
    }
    if (plan->facts.forward) {
        plan->folds = 0;
        return marks_by_time(scheme, data, marks, plan->cuts, &plan->per_round, error);
    }
    if (scheme->kind == SCHEME_LOO) {
        for (size_t row = 0; row < data->rows; row++) {
            marks[row] = data->groups ? (uint32_t)data->groups[row] : (uint32_t)row;
        }
        plan->folds = plan->per_round = dataset_units(data);
        plan->facts.each_row = !data->groups;
        return marks_can_draw(scheme, data, error);
    }
    if (scheme->kind == SCHEME_HOLDOUT) {
        return marks_by_level(scheme, data, marks, error);
    }
    const bool ok = marks_by_part(data, marks, &plan->per_round, error);
    plan->folds = every_row_has_a_part(data) ? plan->per_round : 0;
    return ok;
}

static bool make_rounds(SplitPlan *plan, Job *job, Error *error)
{
    const Scheme *scheme = &plan->scheme;
    const bool forward = plan->facts.forward =
        plan->data->times && scheme->kind != SCHEME_BOOTSTRAP && scheme->column == NO_COLUMN;
    const bool drawn = scheme->kind != SCHEME_LOO && !forward && scheme->column == NO_COLUMN;
    plan->folds = scheme->kind == SCHEME_KFOLD ? scheme->count : 0;
    plan->per_round = forward && scheme->kind == SCHEME_LOO ? LATEST_TIMES : MAX(plan->folds, 1);
    plan->round_count = scheme->kind == SCHEME_BOOTSTRAP ? scheme->count
                        : drawn                          ? scheme->repeats
                                                         : 1;
    if (plan->round_count > 1 && plan->round_count * plan->per_round > SPLIT_LIMIT) {
        return FAIL(error, "that makes more than %s splits; use fewer repeats",
                    number_grouped(SPLIT_LIMIT).chars);
    }
    plan->rounds = mem_small(plan->round_count, sizeof *plan->rounds);
    if (scheme->kind == SCHEME_HOLDOUT || forward) {
        plan->cuts = mem_small(MIN(plan->per_round, plan->data->rows + 1), sizeof *plan->cuts);
        plan->cuts[0] = HOLDOUT_CUT;
    }
    const bool ok = drawn ? draw_rounds(plan, job, error) : fix_round(plan, error);
    plan->count = plan->round_count * plan->per_round;
    return ok;
}

static bool is_narrow(const Dataset *data, const Sample *test)
{
    bool seen[CLASS_LIMIT] = {false};
    size_t classes = 0;
    for (size_t i = 0; i < test->size; i++) {
        const double target = data->target[sample_row(test, i)];
        if (data->class_count > 0) {
            classes += !seen[(size_t)target];
            seen[(size_t)target] = true;
        }
        if (data->class_count > 0 ? classes == data->class_count
                                  : target != data->target[sample_row(test, 0)]) {
            return false;
        }
    }
    return test->size > 0;
}

/* What one split adds to the plan's facts. */
typedef struct {
    size_t train_rows, train_distinct, test_rows;
    double first_time, last_time;
    bool narrow;
    double test_weight; /* only where each unit is left out */
} SplitFacts;

typedef struct {
    const SplitPlan *plan;
    SplitFacts *splits;
    Job *job;
} SplitSurvey;

static double weight_of(const Dataset *data, const Sample *sample, size_t i)
{
    return sample_count(sample, i) * dataset_weight(data, sample_row(sample, i));
}

static double weight_of_all(const Dataset *data, const Sample *sample)
{
    double total = data->weights ? 0 : (double)sample_total(sample);
    for (size_t i = 0; data->weights && i < sample->size; i++) {
        total += weight_of(data, sample, i);
    }
    return total;
}

/* Measured from the first row and in parts, so that neither a large offset nor a huge sum hurts. */
static double target_mean(const Dataset *data, const Sample *sample)
{
    const double first = data->target[0];
    const double part = 1 / weight_of_all(data, sample);
    double mean = 0;
#pragma omp simd reduction(+ : mean)
    for (size_t i = 0; i < sample->size; i++) {
        mean += (data->target[sample_row(sample, i)] - first) * part * weight_of(data, sample, i);
    }
    return first + mean;
}

static bool survey_split(void *context, size_t index, Error *error)
{
    const SplitSurvey *survey = context;
    const Dataset *data = survey->plan->data;
    Arena arena = {0};
    Split split;
    const bool ok = plan_split(survey->plan, index, &arena, &split, error);
    SplitFacts *facts = &survey->splits[index];
    if (ok) {
        *facts = (SplitFacts){sample_total(&split.train),
                              split.train.size,
                              split.test.size,
                              INFINITY,
                              -INFINITY,
                              data->target && is_narrow(data, &split.test),
                              0};
    }
    for (size_t i = 0; ok && data->times && i < split.test.size; i++) {
        facts->first_time = MIN(facts->first_time, data->times[sample_row(&split.test, i)]);
        facts->last_time = MAX(facts->last_time, data->times[sample_row(&split.test, i)]);
    }
    if (ok && survey->plan->train_means) {
        survey->plan->train_means[index] = target_mean(data, &split.train);
    }
    arena_free(&arena);
    job_advance(survey->job, 1 / (double)survey->plan->count);
    return ok && job_check(survey->job, error);
}

/* Leaving out each of many rows or groups is worked out without making the splits. */
static void survey_each_unit(const SplitSurvey *survey, const uint32_t *marks)
{
    const SplitPlan *plan = survey->plan;
    const Dataset *data = plan->data;
    const Sample all = dataset_all(data);
    const double mean = plan->train_means ? target_mean(data, &all) : 0;
    const double total = weight_of_all(data, &all);
    for (size_t row = 0; row < data->rows; row++) {
        survey->splits[marks[row]].test_rows++;
        survey->splits[marks[row]].test_weight += dataset_weight(data, row);
        if (plan->train_means) {
            plan->train_means[marks[row]] += dataset_weight(data, row) * (data->target[row] - mean);
        }
    }
    for (size_t s = 0; s < plan->count; s++) {
        SplitFacts *facts = &survey->splits[s];
        facts->train_rows = facts->train_distinct = data->rows - facts->test_rows;
        facts->narrow = true;
        if (plan->train_means) {
            plan->train_means[s] = mean - plan->train_means[s] / (total - facts->test_weight);
        }
    }
}

static bool survey_plan(SplitPlan *plan, Job *job, Error *error)
{
    const Dataset *data = plan->data;
    if (data->target && data->task == TASK_REGRESSION) {
        plan->train_means = ARENA_ZEROED(&plan->arena, double, plan->count);
    }
    SplitSurvey survey = {plan, mem_zeroed(plan->count, sizeof *survey.splits, error), job};
    bool ok = survey.splits && arena_ok(&plan->arena, error);
    if (ok && plan->rounds && plan->folds == plan->count && plan->folds == dataset_units(data) &&
        !data->times) {
        survey_each_unit(&survey, plan->rounds[0].marks);
    } else if (ok) {
        ok = tasks_run(job, plan->count, survey_split, &survey, error);
    }
    PlanFacts *facts = &plan->facts;
    facts->one_row_tests = true;
    facts->first_time = INFINITY;
    facts->last_time = -INFINITY;
    for (size_t s = 0; ok && s < plan->count; s++) {
        const SplitFacts *split = &survey.splits[s];
        facts->train_rows += (double)split->train_rows;
        facts->test_rows += (double)split->test_rows;
        facts->train_share += (double)split->train_distinct;
        facts->first_time = MIN(facts->first_time, split->first_time);
        facts->last_time = MAX(facts->last_time, split->last_time);
        facts->one_row_tests &= split->test_rows <= 1;
        facts->narrow_tests |= split->narrow;
    }
    facts->train_rows /= (double)plan->count;
    facts->test_rows /= (double)plan->count;
    /* A given split's training rows are all that its model will ever have. */
    facts->train_share = plan->rounds || plan->given_folds
                             ? facts->train_share / (double)(plan->count * data->rows)
                             : 1;
    free(survey.splits);
    return ok && (facts->test_rows > 0 ||
                  FAIL(error, "no replicate leaves a row out of its bag; use more replicates"));
}

static SplitPlan *kept_if(bool ok, SplitPlan *plan)
{
    if (!ok) {
        plan_free(plan);
    }
    return ok ? plan : NULL;
}

SplitPlan *plan_new(const Scheme *scheme, const Dataset *data, uint32_t session_seed, Job *job,
                    Error *error)
{
    SplitPlan *plan = mem_small(1, sizeof *plan);
    plan->scheme = *scheme;
    plan->scheme.seed = scheme->has_seed ? scheme->seed : session_seed;
    plan->data = data;
    const size_t splits = MAX(scheme->count, 1) * MAX(scheme->repeats, 1);
    const bool staged = !job->parent && splits * data->rows > STAGE_CELLS;
    const char *label = atomic_load(&job->label);
    if (staged) {
        job_begin(job, "drawing splits");
    }
    const double share =
        staged ? 1 / (double)(scheme->kind == SCHEME_KFOLD ? scheme->count + 1 : 3) : 0;
    const bool ok = make_rounds(plan, &JOB_PART(job, share), error) &&
                    survey_plan(plan, &JOB_PART(job, staged ? 1 - share : 0), error);
    if (staged && ok) {
        job_begin(job, label);
    }
    return kept_if(ok, plan);
}

SplitPlan *plan_of_split(const Split *split, size_t count, const Dataset *data, uint32_t seed,
                         Job *job, Error *error)
{
    SplitPlan *plan = mem_small(1, sizeof *plan);
    *plan = (SplitPlan){
        .scheme = scheme_default(SCHEME_HOLDOUT), .data = data, .count = count, .given = *split};
    plan->scheme.seed = seed;
    return kept_if(survey_plan(plan, &JOB_PART(job, 0), error), plan);
}

SplitPlan *plan_of_folds(const Split *splits, size_t count, const Dataset *data, Job *job,
                         Error *error)
{
    SplitPlan *plan = mem_small(1, sizeof *plan);
    *plan = (SplitPlan){.scheme = scheme_default(count > 1 ? SCHEME_KFOLD : SCHEME_HOLDOUT),
                        .data = data,
                        .count = count,
                        .given_folds = splits,
                        .facts.forward = data->times != NULL};
    plan->scheme.count = count;
    return kept_if(survey_plan(plan, &JOB_PART(job, 0), error), plan);
}

void plan_free(SplitPlan *plan)
{
    if (!plan) {
        return;
    }
    for (size_t r = 0; plan->rounds && r < plan->round_count; r++) {
        if (plan->rounds[r].start) {
            twister_free(plan->rounds[r].start);
        }
    }
    free(plan->rounds);
    free(plan->cuts);
    arena_free(&plan->arena);
    free(plan);
}

size_t plan_count(const SplitPlan *plan)
{
    return plan->count;
}

const Scheme *plan_scheme(const SplitPlan *plan)
{
    return &plan->scheme;
}

size_t plan_folds(const SplitPlan *plan)
{
    return plan->folds;
}

uint64_t plan_seed(const SplitPlan *plan, size_t index)
{
    const bool lone_fit = !plan->rounds && plan->count == 1;
    return lone_fit ? whole_fit_seed(plan->scheme.seed) : seed_derive(plan->scheme.seed, index);
}

uint64_t whole_fit_seed(uint32_t session_seed)
{
    return seed_derive(session_seed, SIZE_MAX);
}

const PlanFacts *plan_facts(const SplitPlan *plan)
{
    return &plan->facts;
}

double plan_train_mean(const SplitPlan *plan, size_t index)
{
    return plan->train_means ? plan->train_means[index] : NAN;
}
