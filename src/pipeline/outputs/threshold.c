/* The score from which the positive class of two is taken: fixed, or chosen for an aim. */
#include "pipeline/catalog.h"
#include "pipeline/cross_fit.h"
#include "pipeline/outputs/outputs.h"
#include "pipeline/outputs/sigmoid.h"

#include <math.h>

static const ParamSpec threshold = {
    .name = "threshold",
    .kind = PARAM_REAL,
    .initial = "0.5",
    .low = 0,
    .high = 1,
    .step = 0.05,
    .words = PARAM_WORDS("cost", "f1", "balanced_accuracy", "recall:R", "precision:R"),
    .help = "the probability from which the positive class is predicted, or an aim to choose it by",
    .relevance = FOR_CLASSES,
};

/* With few rows of a class, the best cut on them is mostly luck. So a row's class gives way to its
 * probability under a sigmoid, by half where the rarer class has so many rows. */
constexpr double SMOOTHING_ROWS = 300;

static bool is_usual(const Spec *spec)
{
    return spec_number(spec, threshold.name) == 0.5;
}

static bool acts(const Spec *spec, const Dataset *data)
{
    return data->class_count == 2 && isnan(spec_number(spec, threshold.name));
}

static bool check(const Spec *spec, const Dataset *data, Error *error)
{
    if (is_usual(spec)) {
        return true;
    }
    if (data->class_count != 2) {
        return FAIL(
            error,
            "a threshold needs two classes, but '%s' has %zu; `set threshold=0.5` goes without one",
            data->target_name, data->class_count);
    }
    if (spec_is(spec, threshold.name, "cost") && !costs_are_set(&data->costs)) {
        return FAIL(
            error,
            "threshold=cost needs the costs of mistakes; give them, as in `costs fp=1 fn=10`");
    }
    return acts(spec, data) || outputs_give_probabilities(spec) ||
           FAIL(error,
                "this %s gives no probabilities to set a threshold on; `set calibrate=sigmoid`, or "
                "choose an aim such as threshold=f1",
                spec->type->name);
}

/* Of the rows at or above a cut, and of all the rows. */
typedef struct {
    double hits, taken, members, total;
} Counts;

/* Higher is better. Short of the precision that is wanted, the nearest to it is. */
static double merit(const char *aim, double wanted, const Costs *costs, Counts at)
{
    const double false_alarms = at.taken - at.hits;
    if (text_equal(aim, "cost")) {
        return costs->miss * at.hits - costs->false_alarm * false_alarms;
    }
    if (text_equal(aim, "f1")) {
        return 2 * at.hits / (at.taken + at.members);
    }
    if (text_equal(aim, "balanced_accuracy")) {
        return at.hits / at.members - false_alarms / (at.total - at.members);
    }
    return at.taken == 0 ? -1 : at.hits >= wanted * at.taken ? 1 + at.hits : at.hits / at.taken;
}

/* Half way down from the i-th score to the next. Past the last, it takes no rows. */
static double cut_below(const ClassScores *rows, size_t i)
{
    if (i == 0 || i == rows->count) {
        return i == 0 ? -INFINITY : INFINITY;
    }
    const double middle = (rows->scores[i - 1] + rows->scores[i]) / 2;
    return middle > rows->scores[i - 1] ? middle : rows->scores[i];
}

/* The k-th lowest of n members' scores is passed by a new member with chance 1 - k / (n + 1). */
static double cut_for_recall(const ClassScores *rows, double recall)
{
    double member_rows = 0;
    for (size_t i = 0; i < rows->count; i++) {
        member_rows += rows->labels[i];
    }
    double spare = (1 - recall) * rows->members * (member_rows + 1) / member_rows + 1e-9,
           cut = -INFINITY;
    for (size_t i = 0; i < rows->count; i++) {
        spare -= rows->weights[i] * rows->labels[i];
        cut = rows->labels[i] > 0 && spare >= 0 ? rows->scores[i] : cut;
    }
    return cut;
}

static bool smooth_labels(const StageInput *input, ClassScores *rows, Error *error)
{
    Sigmoid sigmoid;
    if (!sigmoid_fit(rows, outputs_give_probabilities(input->spec), &sigmoid, input->rows.job,
                     error)) {
        return false;
    }
    const double rarer =
        fmin(rows->members, rows->total - rows->members) / rows->total * (double)rows->count;
    const double share = SMOOTHING_ROWS / (SMOOTHING_ROWS + rarer);
    rows->members = 0;
    for (size_t i = 0; i < rows->count; i++) {
        rows->labels[i] += share * (sigmoid_at(&sigmoid, rows->scores[i]) - rows->labels[i]);
        rows->members += rows->weights[i] * rows->labels[i];
    }
    return true;
}

static double best_cut(const StageInput *input, const ClassScores *rows, const ParamValue *aim)
{
    const Costs *costs = &input->rows.data->costs;
    const double wanted = param_word_share(aim);
    Counts at = {.members = rows->members, .total = rows->total};
    double most = merit(aim->word, wanted, costs, at);
    size_t best = rows->count;
    for (size_t i = rows->count; i-- > 0;) {
        at.hits += rows->weights[i] * rows->labels[i];
        at.taken += rows->weights[i];
        const double own = i == 0 || rows->scores[i - 1] < rows->scores[i]
                               ? merit(aim->word, wanted, costs, at)
                               : NAN;
        if (own > most) {
            most = own;
            best = i;
        }
    }
    if (!isnan(wanted) && most <= 1) {
        strings_add(input->notes,
                    "no threshold reaches %s on out-of-fold predictions; the nearest is taken",
                    aim->text);
    }
    return cut_below(rows, best);
}

static bool learn(const StageInput *input, void *state, Arena *, Error *error)
{
    const ParamValue *aim = spec_value(input->spec, threshold.name);
    const bool by_recall = text_equal(aim->word, "recall:R");
    Arena scratch = {0};
    ClassScores rows;
    const bool ok = class_scores_read(input, input->rows.data->positive, &scratch, &rows, error) &&
                    (by_recall || smooth_labels(input, &rows, error));
    if (ok) {
        *(double *)state =
            by_recall ? cut_for_recall(&rows, param_word_share(aim)) : best_cut(input, &rows, aim);
    }
    arena_free(&scratch);
    return ok;
}

/* Where mistakes have costs, the cost to beat is that of the cheaper of the baseline's two answers.
 */
static void decide(const void *state, const Spec *spec, const Dataset *data, Decision *decision)
{
    const Costs *costs = &data->costs;
    const bool thrifty = is_usual(spec) && spec_is_baseline(spec) && costs_are_set(costs);
    decision->has_threshold = data->class_count == 2 && !is_usual(spec);
    decision->for_cost_alone = thrifty;
    decision->threshold = state     ? *(const double *)state
                          : thrifty ? costs_break_even(costs)
                                    : spec_number(spec, threshold.name);
}

static void archive(void *state, const Dataset *, Archive *bytes, Arena *)
{
    archive_double(bytes, state);
}

static void describe(const void *state, const Spec *spec, const Dataset *data, Report *report)
{
    Decision decision = {0};
    decide(state, spec, data, &decision);
    if (!decision.has_threshold) {
        return;
    }
    const char *positive = data->classes[data->positive];
    report_field(report, "threshold", value_number(decision.threshold));
    if (isinf(decision.threshold)) {
        report_line(report, "For this aim it %s predicts %s.",
                    decision.threshold > 0 ? "never" : "always", positive);
    } else {
        report_line(report, "It predicts %s from a %s of %s%s.", positive,
                    outputs_give_probabilities(spec) ? "probability" : "score",
                    number_rounded(decision.threshold, 3).chars,
                    state ? ", chosen on out-of-fold predictions" : "");
    }
}

const StageType threshold_stage = {
    .params = PARAM_SPECS(&threshold),
    .example = "threshold=f1",
    .state_size = sizeof(double),
    .folds = CROSS_FIT_FOLDS,
    .acts = acts,
    .learn = learn,
    .archive = archive,
    .check = check,
    .decide = decide,
    .describe = describe,
};
