#include "command/lab/findings.h"
#include "command/lab/lab.h"

#include <math.h>
#include <stdlib.h>

/* A gain with a p below this is worth a mention. */
static const double tempting = 0.35;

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

static void explain_remedy(Report *report, const Diagnosis *diagnosis, const char *metric,
                           const char *remedy)
{
    const bool overfit = diagnosis->verdict == VERDICT_OVERFIT;
    report_line(report, "%s: a %s model does reliably better; try `%s`",
                overfit ? "Overfit" : "Underfit", overfit ? "simpler" : "richer", remedy);
    report_line(
        report,
        "Refitted that way, test %s goes from %s to %s: a gain of %s (95%% interval %s .. %s).",
        metric, score_text(diagnosis->current).chars, score_text(diagnosis->best_score).chars,
        score_text(diagnosis->gain.gain).chars, score_text(diagnosis->gain.low).chars,
        score_text(diagnosis->gain.high).chars);
    if (diagnosis->gain.low <= 0) {
        report_line(
            report,
            "That interval is wide because the current model's scores swing from split to split.");
    }
}

/* `rival` is the command for a setting that may be better, or NULL. */
static void explain_verdict(Report *report, const Diagnosis *diagnosis, const Metric *metric,
                            size_t rows, const char *rival)
{
    if (diagnosis->verdict == VERDICT_INCONCLUSIVE) {
        report_line(report, "Inconclusive: %s rows, split in this way, are too few to tell",
                    number_grouped(rows).chars);
        if (diagnosis->signal.gain > 0) {
            report_line(report,
                        "The best test %s is %s, and the baseline's %s, but the splits differ too "
                        "much to be sure. More folds may settle it.",
                        metric->name, score_text(diagnosis->best_score).chars,
                        score_text(diagnosis->baseline).chars);
        }
    } else if (diagnosis->verdict == VERDICT_NO_SIGNAL) {
        report_line(report, "No signal: nothing tried reliably beats the baseline");
        report_line(report,
                    "The best test %s is %s, and the baseline's %s. Try another kind of model, "
                    "other features or more rows.",
                    metric->name, score_text(diagnosis->best_score).chars,
                    score_text(diagnosis->baseline).chars);
        if (metric->id == METRIC_ACCURACY) {
            report_line(report, "Accuracy can miss a weak signal that `option metric=auc` shows.");
        }
    } else {
        if (rival) {
            report_line(
                report,
                "Balanced, but in doubt: `%s` scored better, though chance could explain it",
                rival);
        } else {
            report_line(report, "Balanced: nothing simpler or richer does reliably better");
        }
        report_line(report,
                    "Test %s is %s, against %s for the best setting tried and %s for the "
                    "baseline. Another kind of model may still do better: see `compare`.",
                    metric->name, score_text(diagnosis->current).chars,
                    score_text(diagnosis->best_score).chars, score_text(diagnosis->baseline).chars);
    }
}

static void report_uncured(Call *call, const Dataset *data, const Diagnosis *diagnosis)
{
    Report *report = call->report;
    const Spec *spec = call->state->spec;
    const Metric *metric = state_metric(call->state);
    if (diagnosis->verdict == VERDICT_BALANCED && diagnosis->gain.p < tempting &&
        contrast_matters(&diagnosis->gain, metric, diagnosis->current)) {
        report->action = remedy_command(spec, diagnosis->best);
    }
    explain_verdict(report, diagnosis, metric, data->rows, report->action);
    if (diagnosis->best && diagnosis_tries_degrees(spec) &&
        spec_number(diagnosis->best, "degree") >= spec_number(spec, "degree")) {
        lab_note_next_degree(call, spec);
    }
}

static void report_diagnosis(Call *call, const Dataset *data, const Diagnosis *diagnosis)
{
    Report *report = call->report;
    const char *metric = state_metric(call->state)->name;
    const bool curable =
        diagnosis->verdict == VERDICT_OVERFIT || diagnosis->verdict == VERDICT_UNDERFIT;
    double ends[2];
    report->action = curable ? remedy_command(call->state->spec, diagnosis->best) : NULL;
    report_field(report, "verdict", value_text(verdict_name(diagnosis->verdict)));
    report_field(report, "remedy", value_text(report->action));
    report_field(report, "gain", value_number(curable ? diagnosis->gain.gain : NAN));
    report_field(report, "ci",
                 curable ? value_interval(diagnosis->gain.low, diagnosis->gain.high, ends)
                         : value_null());
    report_field(report, "metric", value_text(metric));
    report_field(report, "tried", value_integer(diagnosis->tried));
    if (curable) {
        explain_remedy(report, diagnosis, metric, report->action);
    } else {
        report_uncured(call, data, diagnosis);
    }
    if (diagnosis->tried > 0) {
        Scheme scheme = call->state->scheme;
        scheme.repeats = diagnosis->repeats;
        char *splits = scheme_text(&scheme, call->state->table);
        report_line(report, "%zu setting%s tried; the figures are from %s.", diagnosis->tried,
                    diagnosis->tried == 1 ? " was" : "s were", splits);
        free(splits);
    }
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
    ok = ok && screen_dataset(data, &screening, call->job, call->error);
    if (ok && screening.alone.count + screening.together.count > 0) {
        report_line(call->report,
                    "Possible leak, named below: rule it out before trusting these scores");
    }
    if (ok) {
        report_diagnosis(call, data, &diagnosis);
        report_findings(call, data, &screening, &diagnosis);
    }
    screening_free(&screening);
    spec_free(diagnosis.best);
    return ok;
}

const Command diagnose_command = {
    .name = "diagnose",
    .summary = "a verdict on over- or underfitting, with a tested remedy",
    .details =
        "Refits the model over the whole range of its complexity parameter, and of degree for "
        "the linear family, on the scheme's splits, repeated if that is needed to tell. The "
        "gap between training and test scores plays no part: a good forest has a wide one.\n\n"
        "The verdict is the first that holds. inconclusive: too few rows to tell. no-signal: "
        "nothing tried reliably beats the baseline. overfit or underfit: the best setting is "
        "simpler or richer, and reliably better; the remedy is the command that sets it. "
        "Otherwise, balanced.\n\n"
        "It also looks for features that give the target away, duplicate rows, rows in order "
        "of time, lopsided classes, collinear features, more features than rows, and whether more "
        "rows would help.",
    .needs_table = true,
    .evaluates = true,
    .run = run_diagnose,
};
