#include "eval/diagnosis.h"

#include "eval/sweep.h"

#include <math.h>
#include <stdlib.h>

/* Positions among the candidates. The baseline and the halved model are not settings to adopt. */
enum { BASELINE, HALVED, CURRENT };

enum { SWEEP_SIZE = 24, SHORT_LIST = 4, SPLITS_TO_TELL = 25 };

/* Seconds of one core past which fewer values are tried, and other degrees only at the current
 * complexity. */
static const double costly_seconds = 5;

/* A difference this sure needs no repeats. */
static const double beyond_doubt = 0.001;

const char *verdict_name(Verdict verdict)
{
    static const char *const names[] = {"inconclusive", "no-signal", "overfit", "underfit",
                                        "balanced"};
    return names[verdict];
}

bool diagnosis_has_enough_rows(const Dataset *data)
{
    enum { FEWEST_ROWS = 20, ROWS_A_CLASS = 3 };
    return data->rows >= MAX(FEWEST_ROWS, ROWS_A_CLASS * data->class_count);
}

static void add_fixtures(Candidates *candidates, const Spec *spec)
{
    candidates_add(candidates, spec_baseline(), 0);
    candidates_add(candidates, spec_copy(spec), 0.5);
    candidates_add(candidates, spec_copy(spec), 0);
}

bool diagnosis_tries_degrees(const Spec *spec)
{
    const Spec *owner = spec_complexity_owner(spec);
    return owner && owner->type->linear_family;
}

static double cost_of(const Study *study, const Candidates *candidates)
{
    Study costed = *study;
    costed.candidates = candidates->items;
    costed.count = candidates->count;
    return study_cost(&costed);
}

static bool add_sweep(const Study *study, const Spec *spec, const char *name, size_t most,
                      Candidates *candidates, Job *job, Error *error)
{
    const ParamSpec *param = spec_param(spec, name, error);
    Strings values = {0};
    const bool ok = param && sweep_values(spec, study->data, param, most, &values, job, error) &&
                    candidates_sweep(candidates, spec, name, &values, error);
    strings_free(&values);
    return ok;
}

/* The range of the complexity parameter at each other degree, while that is affordable. */
static bool add_degrees(const Study *study, const Spec *spec, Candidates *candidates, Job *job,
                        Error *error)
{
    const char *complexity = sweep_complexity(spec);
    Strings values = {0};
    Candidates degrees = {0};
    const ParamSpec *param = spec_param(spec, complexity, error);
    bool ok = param && add_sweep(study, spec, "degree", SWEEP_SIZE, &degrees, job, error) &&
              sweep_values(spec, study->data, param, SWEEP_SIZE / 2, &values, job, error);
    for (size_t d = 0; ok && d < degrees.count; d++) {
        if (spec_equal(degrees.specs[d], spec, NULL)) {
            continue;
        }
        candidates_add(candidates, spec_copy(degrees.specs[d]), 0);
        if (cost_of(study, candidates) < costly_seconds / 4) {
            ok = candidates_sweep(candidates, degrees.specs[d], complexity, &values, error);
        }
    }
    candidates_free(&degrees);
    strings_free(&values);
    return ok;
}

/* Where the columns are too many for all their products, their squares can still show a curve. */
static bool add_squares(const Study *study, const Spec *spec, Candidates *candidates, Job *job,
                        Error *error)
{
    Spec *squares =
        spec_number(spec, "degree") == 1 ? sweep_next_degree(spec, spec, study->data, job) : NULL;
    if (!squares) {
        return true;
    }
    candidates_add(candidates, squares, 0);
    return spec_set(squares, "interactions", "no", error);
}

static bool list_candidates(const Study *study, const Spec *spec, Candidates *candidates, Job *job,
                            Error *error)
{
    const char *complexity = sweep_complexity(spec);
    add_fixtures(candidates, spec);
    bool ok = !complexity || add_sweep(study, spec, complexity, SWEEP_SIZE, candidates, job, error);
    if (ok && complexity && cost_of(study, candidates) > costly_seconds) {
        candidates_free(candidates);
        add_fixtures(candidates, spec);
        ok = add_sweep(study, spec, complexity, SWEEP_SIZE / 2, candidates, job, error);
    }
    if (!ok || !diagnosis_tries_degrees(spec)) {
        return ok;
    }
    return (text_equal(complexity, "degree") || add_degrees(study, spec, candidates, job, error)) &&
           add_squares(study, spec, candidates, job, error);
}

/* One study, and what it shows. */
typedef struct {
    Candidates candidates;
    Evaluations results;
    size_t best;
} DiagnosisRound;

static void round_free(DiagnosisRound *round)
{
    candidates_free(&round->candidates);
    evaluations_free(&round->results);
}

static bool run_round(DiagnosisRound *round, Study study, const Metric *metric,
                      Diagnosis *diagnosis, Job *job, Error *error)
{
    study.candidates = round->candidates.items;
    study.count = round->candidates.count;
    study.metrics = METRIC_BIT(metric->id);
    if (!study_run(&study, &round->results, job, error)) {
        return false;
    }
    Evaluation **results = round->results.items;
    const Score *current = &results[CURRENT]->scores[metric->id];
    if (!evaluations_require_best(&(Evaluations){results + CURRENT, 1}, metric, &round->best,
                                  error)) {
        return false;
    }
    const Evaluations settings = {results + CURRENT, study.count - CURRENT};
    round->best = CURRENT + evaluations_best(&settings, metric);
    const Evaluation *best = results[round->best];
    diagnosis->current = current->test;
    diagnosis->train = current->train;
    diagnosis->novel = current->novel;
    diagnosis->twin_rows = results[CURRENT]->twin_rows;
    diagnosis->best_score = best->scores[metric->id].test;
    diagnosis->baseline = results[BASELINE]->scores[metric->id].test;
    diagnosis->gain = contrast_of(best, results[CURRENT], metric, study.plan);
    diagnosis->signal = contrast_of(best, results[BASELINE], metric, study.plan);
    diagnosis->more_rows = contrast_of(results[CURRENT], results[HALVED], metric, study.plan);
    return true;
}

static size_t repeats_to_tell(const SplitPlan *plan, const Diagnosis *diagnosis)
{
    const Scheme *scheme = plan_scheme(plan);
    const bool clear = diagnosis->signal.gain > 0 && diagnosis->signal.p < beyond_doubt &&
                       (diagnosis->gain.p == 1 || diagnosis->gain.p < beyond_doubt);
    const size_t per_repeat = plan_count(plan) / scheme->repeats;
    if (clear || !scheme_is_random(scheme) || scheme->kind == SCHEME_BOOTSTRAP) {
        return scheme->repeats;
    }
    return MAX(divide_up(SPLITS_TO_TELL, per_repeat), scheme->repeats);
}

/* The fixtures again, and the few best of the other settings. */
static void short_list(const DiagnosisRound *round, const Metric *metric, size_t size,
                       Candidates *list)
{
    const Spec *spec = round->candidates.specs[CURRENT];
    bool *listed = mem_small(round->candidates.count, sizeof *listed);
    add_fixtures(list, spec);
    for (size_t place = 0; place < size; place++) {
        size_t next = CURRENT;
        double next_score = NAN;
        for (size_t i = CURRENT + 1; i < round->candidates.count; i++) {
            const double score = round->results.items[i]->scores[metric->id].test;
            if (!listed[i] && isfinite(score) && !(metric_gain(metric, score, next_score) <= 0)) {
                next = i;
                next_score = score;
            }
        }
        listed[next] = true;
        if (!spec_equal(round->candidates.specs[next], spec, NULL)) {
            candidates_add(list, spec_copy(round->candidates.specs[next]), 0);
        }
    }
    free(listed);
}

static bool repeat_round(DiagnosisRound *round, Study study, const Metric *metric,
                         Diagnosis *diagnosis, Job *job, Error *error)
{
    Scheme scheme = *plan_scheme(study.plan);
    scheme.repeats = diagnosis->repeats;
    DiagnosisRound again = {0};
    const bool costly = cost_of(&study, &round->candidates) > costly_seconds;
    short_list(round, metric, costly ? 1 : SHORT_LIST, &again.candidates);
    round_free(round);
    *round = again;
    SplitPlan *plan = plan_new(&scheme, study.data, scheme.seed, job, error);
    study.plan = plan;
    job_begin(job, "repeating the splits");
    const bool ok = plan && run_round(round, study, metric, diagnosis, job, error);
    plan_free(plan);
    return ok;
}

/* Degree decides, then the complexity parameter, and failing those how closely each fits. */
static bool best_is_richer(const DiagnosisRound *round, const Metric *metric)
{
    const Spec *best = round->candidates.specs[round->best];
    const Spec *current = round->candidates.specs[CURRENT];
    const char *const params[] = {"degree", sweep_complexity(current)};
    for (size_t p = 0; p < COUNT_OF(params); p++) {
        const double step = sweep_richness(best, params[p]) - sweep_richness(current, params[p]);
        if (step < 0 || step > 0) {
            return step > 0;
        }
    }
    return metric_gain(metric, round->results.items[round->best]->scores[metric->id].train,
                       round->results.items[CURRENT]->scores[metric->id].train) > 0;
}

/* Whether the best setting beats the baseline on two splits in three. */
static bool wins_most_splits(const DiagnosisRound *round, const Metric *metric)
{
    const Evaluation *best = round->results.items[round->best];
    const double *own = best->scores[metric->id].test_splits;
    const double *baseline = round->results.items[BASELINE]->scores[metric->id].test_splits;
    size_t wins = 0;
    for (size_t s = 0; own && baseline && s < best->split_count; s++) {
        wins += metric_gain(metric, own[s], baseline[s]) > 0;
    }
    return 3 * wins >= 2 * best->split_count;
}

static Verdict reach_verdict(const DiagnosisRound *round, const Scheme *scheme,
                             const Metric *metric, const Diagnosis *diagnosis)
{
    if (isnan(diagnosis->signal.p)) {
        return VERDICT_INCONCLUSIVE;
    }
    if (!contrast_is_gain(&diagnosis->signal)) {
        /* A steady lead is not "no signal" where more splits cannot be had to settle it. */
        const bool few_splits = scheme->kind != SCHEME_LOO && !scheme_is_random(scheme);
        const bool ahead = diagnosis->signal.gain > 0 && wins_most_splits(round, metric);
        return few_splits && ahead ? VERDICT_INCONCLUSIVE : VERDICT_NO_SIGNAL;
    }
    /* What reliably beats the baseline also beats a model that does not reach it. */
    const bool below_baseline = metric_gain(metric, diagnosis->current, diagnosis->baseline) <= 0;
    if (!contrast_is_gain(&diagnosis->gain) && !below_baseline) {
        return VERDICT_BALANCED;
    }
    return best_is_richer(round, metric) ? VERDICT_UNDERFIT : VERDICT_OVERFIT;
}

bool diagnose(const Study *study, const Spec *spec, const Metric *metric, Diagnosis *diagnosis,
              Job *job, Error *error)
{
    DiagnosisRound round = {0};
    bool ok = list_candidates(study, spec, &round.candidates, job, error) &&
              run_round(&round, *study, metric, diagnosis, job, error);
    if (ok) {
        diagnosis->tried = 1;
        for (size_t i = CURRENT + 1; i < round.candidates.count; i++) {
            diagnosis->tried += !spec_equal(round.candidates.specs[i], spec, NULL);
        }
        diagnosis->repeats = repeats_to_tell(study->plan, diagnosis);
        ok = diagnosis->repeats == plan_scheme(study->plan)->repeats ||
             repeat_round(&round, *study, metric, diagnosis, job, error);
    }
    if (ok) {
        diagnosis->verdict = reach_verdict(&round, plan_scheme(study->plan), metric, diagnosis);
        diagnosis->best = spec_copy(round.candidates.specs[round.best]);
    }
    round_free(&round);
    return ok;
}
