#include "command/lab/findings.h"
#include "command/lab/lab.h"
#include "command/resampling/horizon.h"
#include "data/expr/lags.h"

#include <math.h>
#include <stdlib.h>

/* The command that turns the current model into the best one. The caller frees it. */
static char *remedy_command(const Spec *current, const Spec *best)
{
    Strings changed = {0};
    for (size_t i = 0; spec_param_at(current, i); i++) {
        const char *name = spec_param_at(current, i)->name;
        if (!text_equal(spec_value(current, name)->text, spec_value(best, name)->text)) {
            strings_add(&changed, "%s", name);
        }
    }
    char *command = lab_set_command(best, &changed);
    strings_free(&changed);
    return command;
}

/* What the verdict rests on, with the best setting's luck taken out. */
typedef struct {
    const Spec *best;
    double current, best_score, baseline;
    Contrast gain;
} Evidence;

static Evidence weigh_evidence(const Call *call, const Diagnosis *diagnosis)
{
    const Metric *metric = diagnosis->metric;
    const Spec *best = diagnosis->candidates.specs[diagnosis->best];
    size_t searched = 0;
    lab_record(call, &diagnosis->study, &diagnosis->results);
    const Evaluation corrected = lab_corrected(
        call, diagnosis->study.data, best, diagnosis->results.items[diagnosis->best], &searched);
    Evidence evidence = {best, diagnosis_score(diagnosis, DIAGNOSED_CURRENT)->expect,
                         corrected.scores[metric->id].expect,
                         diagnosis_score(diagnosis, DIAGNOSED_BASELINE)->expect, diagnosis->gain};
    const double luck =
        evidence.gain.gain - metric_gain(metric, evidence.best_score, evidence.current);
    evidence.current = luck > evidence.gain.gain ? evidence.best_score : evidence.current;
    evidence.gain.gain -= luck;
    evidence.gain.low -= luck;
    evidence.gain.high -= luck;
    return evidence;
}

static void explain_remedy(Report *report, const Diagnosis *diagnosis, const Evidence *evidence)
{
    const bool overfit = diagnosis->verdict == VERDICT_OVERFIT;
    report_line(report, "%s: a %s model does reliably better; try `%s`",
                overfit ? "Overfit" : "Underfit", overfit ? "simpler" : "richer", report->action);
    report_line(
        report,
        "Refitted that way, expect %s to go from %s to %s: a gain of %s (95%% interval %s .. %s).",
        diagnosis->metric->name, score_text(evidence->current).chars,
        score_text(evidence->best_score).chars, score_text(evidence->gain.gain).chars,
        score_text(evidence->gain.low).chars, score_text(evidence->gain.high).chars);
}

static void explain_verdict(Report *report, const Diagnosis *diagnosis, const Evidence *evidence)
{
    const char *metric = diagnosis->metric->name;
    const NumberText best = score_text(evidence->best_score),
                     baseline = score_text(evidence->baseline);
    if (diagnosis->verdict == VERDICT_INCONCLUSIVE) {
        report_line(report, "Inconclusive: nothing tried clearly beats the baseline, but these "
                            "rows cannot rule out a useful signal");
        report_line(report,
                    "Expect %s %s from the best setting, and %s from the baseline. More rows may "
                    "settle it.",
                    metric, best.chars, baseline.chars);
    } else if (diagnosis->verdict == VERDICT_NO_SIGNAL) {
        report_line(report,
                    "No signal: nothing tried beats the baseline, and a useful gain is ruled out");
        report_line(report,
                    "Expect %s %s from the best setting, and %s from the baseline. Try another "
                    "kind of model, or other features.",
                    metric, best.chars, baseline.chars);
    } else {
        if (report->action) {
            report_line(
                report,
                "Balanced, but in doubt: `%s` scored better, though chance could explain it",
                report->action);
        } else {
            report_line(report, "Balanced: nothing simpler or richer does reliably better");
        }
        report_line(report,
                    "Expect %s %s, against %s for the best setting tried and %s for the "
                    "baseline. Another kind of model may still do better: see `compare`.",
                    metric, score_text(evidence->current).chars, best.chars, baseline.chars);
    }
}

static void report_diagnosis(Call *call, const Dataset *data, const Diagnosis *diagnosis)
{
    Report *report = call->report;
    const Spec *spec = call->state->spec;
    const Metric *metric = state_metric(call->state);
    const bool curable =
        diagnosis->verdict == VERDICT_OVERFIT || diagnosis->verdict == VERDICT_UNDERFIT;
    const Evidence evidence =
        diagnosis->tried > 0 ? weigh_evidence(call, diagnosis) : (Evidence){0};
    /* A gain of a standard error is worth a mention. */
    const bool tempted = diagnosis->verdict == VERDICT_BALANCED &&
                         evidence.gain.gain > (evidence.gain.gain - evidence.gain.low) / 2 &&
                         contrast_matters(&evidence.gain, metric, evidence.current);
    double ends[2];
    report->action = curable || tempted ? remedy_command(spec, evidence.best) : NULL;
    report_field(report, "verdict", value_text(verdict_name(diagnosis->verdict)));
    report_field(report, "remedy", value_text(curable ? report->action : NULL));
    report_field(report, "gain", value_number(curable ? evidence.gain.gain : NAN));
    report_field(report, "ci",
                 curable ? value_interval(evidence.gain.low, evidence.gain.high, ends)
                         : value_null());
    report_field(report, "metric", value_text(metric->name));
    report_field(report, "tried", value_integer(diagnosis->tried));
    if (diagnosis->tried == 0) {
        report_line(report, "Inconclusive: %s rows are too few to tell",
                    number_grouped(data->rows).chars);
        return;
    }
    report_field(report, "signal_p", value_number(diagnosis->signal.p));
    if (curable) {
        explain_remedy(report, diagnosis, &evidence);
    } else {
        explain_verdict(report, diagnosis, &evidence);
    }
    if (!curable && diagnosis_tries_degrees(spec) &&
        spec_number(evidence.best, "degree") >= spec_number(spec, "degree")) {
        lab_note_next_degree(call, spec);
    }
    report_horizon(report, data, diagnosis->plan);
    if (diagnosis->naive && diagnosis->verdict <= VERDICT_NO_SIGNAL &&
        !lags_in_table(call->state->table)) {
        report_line(report,
                    "The target's own past helps; `help derive` shows how to give the model lags.");
    }
    Scheme scheme = call->state->scheme;
    scheme.repeats = plan_scheme(diagnosis->plan)->repeats;
    char *splits = scheme_text(&scheme, call->state);
    report_line(report, "%zu setting%s tried; the figures are from %s.", diagnosis->tried,
                diagnosis->tried == 1 ? " was" : "s were", splits);
    free(splits);
}

/* A lag of the target is known in time, however closely it follows a smooth series. */
static bool screen_without_lags(Call *call, const Dataset *data, Screening *screening)
{
    const State *state = call->state;
    double *lags = mem_small(state->table->column_count, sizeof *lags);
    Feature *features = mem_small(data->feature_count, sizeof *features);
    Dataset rest = *data;
    rest.features = features;
    rest.feature_count = 0;
    Reads reads;
    bool ok = reads_find(&reads, state->table, call->error);
    if (ok && reads.count > 0) {
        reads_target_lags(&reads, state->target.column, &state->structure, lags);
    }
    for (size_t f = 0; f < data->feature_count; f++) {
        const double lag = lags[data->features[f].column];
        if (lag <= 0 || isinf(lag)) {
            features[rest.feature_count++] = data->features[f];
        }
    }
    ok =
        ok && (rest.feature_count == 0 || screen_dataset(&rest, screening, call->job, call->error));
    reads_free(&reads);
    free(features);
    free(lags);
    return ok;
}

static bool run_diagnose(Call *call)
{
    const Spec *spec = call->state->spec;
    const Dataset *data = call_dataset(call);
    if (!data || !spec_check_task(spec, data->task, call->error)) {
        return false;
    }
    if (spec_is_baseline(spec)) {
        return FAIL(call->error, "the baseline has nothing to adjust; choose another model");
    }
    Diagnosis diagnosis = {.verdict = VERDICT_INCONCLUSIVE};
    Study study;
    bool ok = !diagnosis_has_enough_rows(data) ||
              (call_study(call, &study) && diagnose(&study, spec, state_metric(call->state),
                                                    &diagnosis, call->job, call->error));
    Screening screening = {0};
    ok = ok && screen_without_lags(call, data, &screening);
    if (ok && screening.alone.count + screening.together.count > 0) {
        report_line(call->report,
                    "Possible leak, named below: rule it out before trusting these scores");
    }
    if (ok) {
        report_diagnosis(call, data, &diagnosis);
        ok = report_findings(call, data, &screening, &diagnosis);
    }
    screening_free(&screening);
    diagnosis_free(&diagnosis);
    return ok;
}

const Command diagnose_command = {
    .name = "diagnose",
    .summary = "a verdict on over- or underfitting, with a tested remedy",
    .details =
        "Refits the model over the whole range of its complexity parameter, and of degree for "
        "the linear family, on the scheme's splits, repeated if the table is small. The gap "
        "between training and held-out scores plays no part: a good forest has a wide one.\n\n"
        "First it tests whether any setting predicts better than chance, allowing for how many "
        "were tried. If none does, the verdict is no-signal where a useful gain is ruled out, and "
        "else inconclusive. It is overfit or underfit if the best setting is simpler or richer, "
        "and reliably better; the remedy is the command that sets it. Otherwise, balanced.\n\n"
        "It also looks for features that give the target away, a structure that the splits ignore, "
        "lopsided classes, poor probabilities, collinear features, more features than rows, and "
        "whether more rows "
        "would help. Where a column's levels could be subjects, it gives the score for unseen "
        "ones. For a count or a skewed amount, it tests the loss that suits it.",
    .needs_table = true,
    .evaluates = true,
    .run = run_diagnose,
};
