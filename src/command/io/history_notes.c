#include "command/io/history_notes.h"

#include "pipeline/io/lagged.h"

static void add_lines(Text *text, const NoHistory *found)
{
    const size_t shown = MIN(found->run_count, COUNT_OF(found->runs));
    for (size_t i = 0; i < shown; i++) {
        const size_t *run = found->runs[i];
        text_add(text, "%s%zu", i > 0 ? ", " : "", run[0]);
        if (run[1] > run[0]) {
            text_add(text, "-%zu", run[1]);
        }
    }
    text_add(text, "%s", shown < found->run_count ? " and more" : "");
}

static void note_no_history(Report *report, const Lagged *lagged, const NoHistory *found)
{
    Text lines = {}, names = {};
    add_lines(&lines, found);
    for (size_t i = 0; i < lagged->lacks.count; i++) {
        text_add_listed(&names, lagged->lacks.items[i], i, lagged->lacks.count);
    }
    report_field(report, "no_history", value_integer(found->rows));
    report_field(report, "no_history_lines", value_text(lines.chars));
    if (found->rows > 0) {
        report_note(report,
                    "%s row%s (line%s %s) had no history for %s, as the earlier values are blank "
                    "or absent; the held-out scores do not hold for %s",
                    number_grouped(found->rows).chars, text_plural(found->rows),
                    text_plural(found->rows), lines.chars, text_chars(&names),
                    found->rows > 1 ? "them" : "it");
    }
    text_free(&names);
    text_free(&lines);
}

void report_history(Report *report, const SchemaMatch *match, const FilePredictions *result)
{
    const Lagged *lagged = match->lagged;
    if (!lagged) {
        return;
    }
    note_no_history(report, lagged, &result->no_history);
    report_field(report, "overlapping", value_integer(lagged->overlapping));
    if (lagged->overlapping > 0) {
        report_note(report,
                    "%s row%s no later than the last training row (%s), so the model has seen "
                    "that time; lags take the file's own values first",
                    number_grouped(lagged->overlapping).chars,
                    lagged->overlapping == 1 ? " is" : "s are", lagged->last_trained.chars);
    }
    if (lagged->skipped > 0) {
        report_note(report,
                    "about %s time%s between the last training row (%s) and this file count%s as "
                    "blank; put those rows in the file to give their history",
                    number_grouped(lagged->skipped).chars, text_plural(lagged->skipped),
                    lagged->last_trained.chars, lagged->skipped == 1 ? "s" : "");
    }
}
