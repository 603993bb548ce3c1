#include "command/lab/findings.h"

#include "base/words.h"
#include "command/resampling/scores.h"
#include "eval/loss_advice.h"
#include "eval/recalibration.h"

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
    const Evaluation *current =
        diagnosis->tried > 0 ? diagnosis->results.items[DIAGNOSED_CURRENT] : NULL;
    if (current && current->duplicate_rows > 0 && novel_title(findings->call->state)) {
        const Score *score = diagnosis_score(diagnosis, DIAGNOSED_CURRENT);
        add_finding(findings, "duplicates",
                    "%s held-out row%s had a copy in training. On the others, test %s is "
                    "%s, against %s on all. `structure duplicates` keeps copies together",
                    number_grouped(current->duplicate_rows).chars,
                    text_plural(current->duplicate_rows), diagnosis->metric->name,
                    score_text(score->novel).chars, score_text(score->test).chars);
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
    if (data->class_count > 0 && sizes[commonest] >= LOPSIDED * sizes[rarest] &&
        state_metric(findings->call->state)->id == METRIC_ACCURACY) {
        add_finding(findings, "imbalance",
                    "class %s has %s row%s and class %s has %s, so always guessing %s has accuracy "
                    "%s. If the rare classes matter, judge by `option metric=logloss`, or "
                    "balanced_accuracy",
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
                    "coefficients are unsteady; ridge steadies them",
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

static void find_ignored_structure(const Findings *findings, const Screening *screening)
{
    const State *state = findings->call->state;
    const Structure *detected = &state->detected.structure;
    const double beyond_chance = fmax(0.5, 4 / sqrt((double)findings->data->rows));
    if (structure_column(&state->structure) != NO_COLUMN || state->scheme.column != NO_COLUMN) {
        return;
    }
    if (structure_column(detected) != NO_COLUMN) {
        const bool timed = detected->kind == STRUCTURE_TIME;
        add_finding(findings, timed ? "time" : "groups",
                    "these splits ignore %s, though %s, and so %s; `structure auto` follows it",
                    state->table->columns[detected->column]->name, state->detected.reason,
                    timed ? "train on the future" : "score on subjects that they trained on");
    } else if (screening->neighbour_correlation > beyond_chance) {
        add_finding(findings, "time",
                    "neighbouring rows have similar targets (correlation %.2f). If they are in "
                    "order of time, or come in groups, set `structure time=COL` or `group=COL`",
                    screening->neighbour_correlation);
    }
}

/* The model as it is, on splits that follow another structure. NULL if they cannot. */
static Evaluation *score_under(const Call *call, const Dataset *data, const Structure *structure)
{
    const State *state = call->state;
    const Sample rows = {.rows = data->table_rows, .size = data->rows};
    Dataset other = *data;
    other.arena = (Arena){0};
    other.groups = NULL;
    other.times = NULL;
    other.gap = 0;
    Job idle = JOB_PART(call->job, 0);
    Error ignored = {0};
    const bool applied =
        structure_apply(structure, state->table, NO_COLUMN, &rows, &other, &ignored);
    Scheme scheme = scheme_default(SCHEME_KFOLD);
    scheme.count = MAX(MIN(scheme.count, dataset_units(&other)), 2);
    SplitPlan *plan =
        applied ? plan_new(&scheme, &other, state->options.seed, &idle, &ignored) : NULL;
    const Study study = {.data = &other,
                         .plan = plan,
                         .candidates = &(Candidate){.spec = state->spec},
                         .count = 1,
                         .metrics = METRIC_BIT(state_metric(state)->id)};
    Evaluation *evaluation = plan ? study_run_one(&study, &idle, &ignored) : NULL;
    plan_free(plan);
    arena_free(&other.arena);
    return evaluation;
}

static void find_rival_structure(const Findings *findings, const Diagnosis *diagnosis)
{
    Call *call = findings->call;
    const State *state = call->state;
    const Structure *alternative = &state->detected.alternative;
    const bool open = diagnosis->tried > 0 && alternative->kind != STRUCTURE_ROWS &&
                      structure_column(&state->structure) != alternative->column;
    Evaluation *unseen = open ? score_under(call, findings->data, alternative) : NULL;
    if (!unseen) {
        return;
    }
    const bool timed = alternative->kind == STRUCTURE_TIME;
    const double expect = unseen->scores[diagnosis->metric->id].expect;
    Text option = {0};
    structure_format(alternative, state->table, &option);
    report_field(call->report, "unseen", value_number(expect));
    add_finding(findings, timed ? "time" : "groups",
                "for a %s %s, expect %s %s in place of %s. If that is what new rows will have, set "
                "`structure%s`",
                timed ? "later" : "new", state->table->columns[alternative->column]->name,
                diagnosis->metric->name, score_text(expect).chars,
                score_text(diagnosis_score(diagnosis, DIAGNOSED_CURRENT)->expect).chars,
                option.chars);
    text_free(&option);
    evaluation_free(unseen);
}

static void find_hunger(const Findings *findings, const Diagnosis *diagnosis)
{
    const Metric *metric = state_metric(findings->call->state);
    if (diagnosis->verdict > VERDICT_NO_SIGNAL && contrast_is_gain(&diagnosis->more_rows) &&
        more_rows_matter(diagnosis->more_rows, metric,
                         diagnosis_score(diagnosis, DIAGNOSED_CURRENT)->expect)) {
        add_finding(findings, "more-data",
                    "with half the training rows, %s is worse by %s, so more rows would help; "
                    "see `learning`",
                    metric->name, score_text(diagnosis->more_rows.gain).chars);
    }
}

static void find_miscalibration(const Findings *findings, const Diagnosis *diagnosis)
{
    Call *call = findings->call;
    Recalibration tried;
    if (diagnosis->verdict <= VERDICT_NO_SIGNAL ||
        !recalibration_try(&diagnosis->study, call->state->spec, &tried, call->job)) {
        return;
    }
    static const char remedy[] = "set calibrate=sigmoid";
    add_finding(findings, "calibration",
                "the probabilities are off. Refitted with `%s`, logloss goes from %s to %s; `plot "
                "calibration` shows where",
                remedy, score_text(tried.before).chars, score_text(tried.after).chars);
    if (!call->report->action) {
        call->report->action = mem_string(remedy);
    }
}

static bool find_better_loss(const Findings *findings, const Diagnosis *diagnosis)
{
    Call *call = findings->call;
    LossAdvice advice = {};
    if (diagnosis->tried > 0 &&
        !loss_advise(&diagnosis->study, call->state->spec, diagnosis->metric, &advice,
                     &JOB_PART(call->job, 0), call->error)) {
        return false;
    }
    if (advice.loss == LOSS_SQUARED) {
        return true;
    }
    const char *loss = loss_name(&(Loss){.kind = advice.loss});
    Text text = {};
    text_add(&text, "%s is %s", findings->data->target_name,
             advice.loss == LOSS_POISSON ? "a count"
             : advice.skewness > 0.5     ? "a skewed amount"
                                         : "an amount");
    if (advice.negatives > 0) {
        text_add(&text, ", yet %s held-out prediction%s negative",
                 number_grouped(advice.negatives).chars, advice.negatives == 1 ? " is" : "s are");
    }
    add_finding(findings, "loss", "%s. With `set loss=%s`, %sexpect %s to go from %s to %s%s",
                text.chars, loss, advice.negatives > 0 ? "none is; " : "", advice.metric->name,
                score_text(advice.before).chars, score_text(advice.after).chars,
                advice.reliable ? "" : ", which chance could explain");
    text_free(&text);
    report_field(call->report, "loss", value_text(loss));
    if (!call->report->action) {
        call->report->action = text_format("set loss=%s", loss);
    }
    return true;
}

bool report_findings(Call *call, const Dataset *data, const Screening *screening,
                     const Diagnosis *diagnosis)
{
    static const GridColumn columns[] = {{.key = "name"}, {.key = "text"}};
    const Findings findings = {
        call, data,
        report_grid(call->report, "findings", GRID_RECORDS, columns, COUNT_OF(columns))};
    find_leak(&findings, screening);
    find_duplicates(&findings, diagnosis);
    find_ignored_structure(&findings, screening);
    find_rival_structure(&findings, diagnosis);
    find_imbalance(&findings);
    find_miscalibration(&findings, diagnosis);
    find_collinearity(&findings, screening);
    find_crowding(&findings);
    find_hunger(&findings, diagnosis);
    return find_better_loss(&findings, diagnosis) && job_check(call->job, call->error);
}
