#include "command/lab/findings.h"

#include "base/words.h"
#include "command/resampling/scores.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    Call *call;
    const Dataset *data;
    Grid *grid;
} Findings;

static void add_finding(const Findings *findings, const char *name, const char *format, ...)
    PRINTF_LIKE(3, 4);

static void add_finding(const Findings *findings, const char *name, const char *format, ...)
{
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);
    grid_add_row(findings->grid, (Value[]){value_text(name), value_text(text.chars)});
    report_line(findings->call->report, "* %s: %s", name, text.chars);
    text_free(&text);
}

/* "a, b and c". The caller frees it. */
static char *in_words(const Strings *names)
{
    enum { LISTED = 6 };
    Text text = {0};
    for (size_t i = 0; i < MIN(names->count, LISTED); i++) {
        text_add(&text, "%s%s",
                 i == 0                  ? ""
                 : i + 1 == names->count ? " and "
                                         : ", ",
                 names->items[i]);
    }
    if (names->count > LISTED) {
        text_add(&text, " and %zu more", names->count - LISTED);
    }
    return text_take(&text);
}

static void find_leak(const Findings *findings, const Screening *screening)
{
    const bool alone = screening->alone.count > 0;
    const Strings *suspects = alone ? &screening->alone : &screening->together;
    if (suspects->count == 0) {
        return;
    }
    Text command = {0};
    for (size_t i = 0; i < MIN(suspects->count, 6); i++) {
        text_add(&command, " -");
        words_quote(&command, suspects->items[i]);
    }
    char *names = in_words(suspects);
    const bool one = suspects->count == 1;
    add_finding(findings, "leak",
                "%s %s %s almost exactly. Unless %s known at the time of predicting, leave %s out: "
                "`features%s`",
                names,
                one     ? "gives"
                : alone ? "each give"
                        : "together give",
                findings->data->target_name, one ? "it is" : "they are", one ? "it" : "them",
                command.chars);

    /* No other cure can be judged until this one is made. */
    Report *report = findings->call->report;
    free(report->action);
    report->action = text_format("features%s", command.chars);
    free(names);
    text_free(&command);
}

static void find_duplicates(const Findings *findings, const Diagnosis *diagnosis)
{
    if (diagnosis->twin_rows > 0) {
        add_finding(findings, "duplicates",
                    "%s held-out row%s had an identical row in training. On the others, test %s is "
                    "%s, against %s on all. If they are copies, use `kfold group=duplicates`",
                    number_grouped(diagnosis->twin_rows).chars, text_plural(diagnosis->twin_rows),
                    state_metric(findings->call->state)->name, score_text(diagnosis->novel).chars,
                    score_text(diagnosis->current).chars);
    }
}

static void find_imbalance(const Findings *findings)
{
    enum { LOPSIDED = 4 };
    const Dataset *data = findings->data;
    size_t *sizes = dataset_class_sizes(data);
    size_t rarest = 0;
    size_t commonest = 0;
    for (size_t c = 0; c < data->class_count; c++) {
        rarest = sizes[c] < sizes[rarest] ? c : rarest;
        commonest = sizes[c] > sizes[commonest] ? c : commonest;
    }
    if (data->class_count > 0 && sizes[commonest] >= LOPSIDED * sizes[rarest]) {
        add_finding(findings, "imbalance",
                    "class %s has %s row%s and class %s has %s, so always guessing %s has accuracy "
                    "%s. Judge by `option metric=balanced_accuracy`, or auc",
                    data->classes[rarest], number_grouped(sizes[rarest]).chars,
                    text_plural(sizes[rarest]), data->classes[commonest],
                    number_grouped(sizes[commonest]).chars, data->classes[commonest],
                    score_text((double)sizes[commonest] / (double)data->rows).chars);
    }
    free(sizes);
}

static void find_collinearity(const Findings *findings, const Screening *screening)
{
    if (screening->collinear.count > 0) {
        char *names = in_words(&screening->collinear);
        add_finding(findings, "collinear",
                    "the other features all but determine %s. Predictions do not suffer, but "
                    "coefficients and importances are unsteady; ridge steadies them",
                    names);
        free(names);
    }
}

static void find_crowding(const Findings *findings)
{
    const Dataset *data = findings->data;
    if (data->feature_count >= data->rows &&
        spec_count(findings->call->state->spec, "select", 0) == 0) {
        add_finding(findings, "wide",
                    "%s features on %s rows can match any target by chance. `curve select` "
                    "shows whether fewer do better",
                    number_grouped(data->feature_count).chars, number_grouped(data->rows).chars);
    }
}

/* A date column that only rises, or only falls, down the rows in use. */
static const Column *ordering_date(const Table *table, const Dataset *data)
{
    for (size_t c = 0; c < table->column_count; c++) {
        const Column *column = table->columns[c];
        bool rises = false;
        bool falls = false;
        for (size_t i = 1; column->type == COLUMN_DATE && i < data->rows && !(rises && falls);
             i++) {
            const double step = column->values[dataset_table_row(data, i)] -
                                column->values[dataset_table_row(data, i - 1)];
            rises = rises || step > 0;
            falls = falls || step < 0;
        }
        if (rises != falls) {
            return column;
        }
    }
    return NULL;
}

static void find_time_order(const Findings *findings, const Screening *screening)
{
    const State *state = findings->call->state;
    const Column *date = ordering_date(state->table, findings->data);
    const double beyond_chance = fmax(0.5, 4 / sqrt((double)findings->data->rows));
    if (state->scheme.time != NO_COLUMN || state->scheme.column != NO_COLUMN) {
        return;
    }
    if (date) {
        Text name = {0};
        words_quote(&name, date->name);
        add_finding(findings, "time",
                    "the rows are in order of %s, and these splits train on the future. To judge "
                    "forecasts, use `kfold time=%s`",
                    date->name, name.chars);
        text_free(&name);
    } else if (screening->neighbour_correlation > beyond_chance &&
               state->scheme.group == NO_COLUMN) {
        add_finding(findings, "time",
                    "neighbouring rows have similar targets (correlation %.2f). If they are in "
                    "order of time, or come in groups, resample with `time=COL` or `group=COL`",
                    screening->neighbour_correlation);
    }
}

static void find_hunger(const Findings *findings, const Diagnosis *diagnosis)
{
    const Metric *metric = state_metric(findings->call->state);
    if (diagnosis->verdict != VERDICT_NO_SIGNAL && contrast_is_gain(&diagnosis->more_rows) &&
        contrast_matters(&diagnosis->more_rows, metric, diagnosis->current)) {
        add_finding(findings, "more-data",
                    "with half the training rows, test %s is worse by %s, so more rows would help; "
                    "see `learning`",
                    metric->name, score_text(diagnosis->more_rows.gain).chars);
    }
}

void report_findings(Call *call, const Dataset *data, const Screening *screening,
                     const Diagnosis *diagnosis)
{
    static const GridColumn columns[] = {{.key = "name"}, {.key = "text"}};
    const Findings findings = {
        call, data,
        report_grid(call->report, "findings", GRID_RECORDS, columns, COUNT_OF(columns))};
    find_leak(&findings, screening);
    find_duplicates(&findings, diagnosis);
    find_time_order(&findings, screening);
    find_imbalance(&findings);
    find_collinearity(&findings, screening);
    find_crowding(&findings);
    find_hunger(&findings, diagnosis);
}
