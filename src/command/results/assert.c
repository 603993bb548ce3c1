/* assert and checksum: what a command file checks. */
#include "base/suggest.h"
#include "command/command.h"
#include "command/results/figures.h"
#include "data/expr.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The figures that an expression names, as a table of one row. */
typedef struct {
    Figures figures;
    const char *command; /* of the last evaluation */
    Table *table;
    Text values; /* "r2.test = 0.35, rows = 100" */
} Scope;

static Column *column_of(const char *name, const Value *value, Error *error)
{
    const bool is_text = value->kind == VALUE_TEXT;
    Column *column = column_new(name, is_text ? COLUMN_CATEGORY : COLUMN_NUMBER, 1, error);
    if (column && is_text) {
        column->codes[0] = 0;
        column->levels = (char **)mem_small(1, sizeof *column->levels);
        if (!column_add_level(column, value->text, error)) {
            column_release(column);
            return NULL;
        }
    } else if (column) {
        column->values[0] = value_is_null(value) ? (double)NAN : value->number;
    }
    return column;
}

static void explain_unknown(const Scope *scope, const char *name, Error *error)
{
    Suggestion suggestion = {.typed = name};
    char *score = text_format("%s.expect", name);
    for (size_t i = 0; i < scope->figures.count; i++) {
        suggest_offer(&suggestion, scope->figures.items[i].name);
    }
    if (figures_find(&scope->figures, score)) {
        suggestion.nearest = score;
    }
    suggest_error(&suggestion, "result", "`assert` alone lists them", error);
    error_prefix(error, "%s gave ", scope->command);
    free(score);
}

static bool bind_name(void *context, const char *name, Error *error)
{
    Scope *scope = context;
    for (size_t c = 0; c < scope->table->column_count; c++) {
        if (text_equal(scope->table->columns[c]->name, name)) {
            return true;
        }
    }
    const NamedFigure *figure = figures_find(&scope->figures, name);
    if (!figure) {
        explain_unknown(scope, name, error);
        return false;
    }
    Column *column = column_of(name, &figure->value, error);
    if (!column) {
        return false;
    }
    Table *wider = table_with_column(scope->table, scope->table->column_count, column);
    table_release(scope->table);
    scope->table = wider;
    text_add(&scope->values, "%s%s", scope->values.length ? ", " : "", name);
    if (value_is_null(&figure->value)) {
        text_add(&scope->values, " is undefined");
    } else if (figure->value.kind == VALUE_TEXT) {
        text_add(&scope->values, " = \"%s\"", figure->value.text);
    } else {
        text_add(&scope->values, " = %.7g", figure->value.number);
    }
    return true;
}

static bool check(Call *call, Scope *scope)
{
    Column *result =
        expr_visit_names(call->rest, bind_name, scope, call->error)
            ? expr_condition(scope->table, "assert", call->rest, call->job, call->error)
            : NULL;
    if (!result) {
        return false;
    }
    const bool holds = result->values[0] == 1;
    column_release(result);
    const char *with = scope->values.length ? ", with " : "";
    if (holds) {
        report_line(call->report, "holds: %s%s%s", call->rest, with, text_chars(&scope->values));
        return true;
    }
    error_set(call->error, "assertion failed: %s%s%s", call->rest, with,
              text_chars(&scope->values));
    call->error->kind = ERROR_ASSERTION;
    return false;
}

static void list_figures(Call *call, const Figures *figures)
{
    static const GridColumn columns[] = {{.key = "name", .title = "name"},
                                         {.key = "value", .title = "value"}};
    Grid *grid = report_grid(call->report, "results", GRID_RECORDS, columns, COUNT_OF(columns));
    grid->text_rows = 100;
    for (size_t i = 0; i < figures->count; i++) {
        if (!value_is_null(&figures->items[i].value)) {
            grid_add_row(grid,
                         (Value[]){value_text(figures->items[i].name), figures->items[i].value});
        }
    }
}

static bool has_name(void *figures, const char *name, Error *error)
{
    return figures_find(figures, name) || FAIL(error, "no result '%s'", name);
}

static bool has_all_names(const Call *call, const Report *report)
{
    Figures figures = {0};
    Error unused;
    figures_add(&figures, report);
    const bool has = expr_visit_names(call->rest, has_name, &figures, &unused);
    figures_free(&figures);
    return has;
}

/* The last run's. `fit` and `importance` are not runs, as they give no test score; just after one,
 * its report serves where the run's is out of date or lacks a name. */
static const Report *choose_report(Call *call)
{
    const size_t count = workspace_run_count(call->workspace);
    const Run *run = count ? workspace_run_at(call->workspace, count - 1) : NULL;
    const bool current = run && state_same_evaluation(run->state, call->state);
    const Report *latest = workspace_last_table(call->workspace);
    if (latest &&
        (text_equal(latest->command, "fit") || text_equal(latest->command, "importance")) &&
        (!run || (has_all_names(call, latest) && !(current && has_all_names(call, run->report))))) {
        return latest;
    }
    if (run && !current) {
        report_note(call->report, "the settings have changed since that %s", run->report->command);
    }
    return run ? run->report : NULL;
}

static bool run_assert(Call *call)
{
    const Report *report = choose_report(call);
    if (!report) {
        return FAIL(call->error,
                    "there is no evaluation to check yet; run one first, such as `kfold`");
    }
    Scope scope = {.command = report->command, .table = table_new("results", 1, 0)};
    figures_add(&scope.figures, report);
    bool ok = true;
    if (*call->rest) {
        ok = check(call, &scope);
    } else {
        list_figures(call, &scope.figures);
    }
    figures_free(&scope.figures);
    table_release(scope.table);
    text_free(&scope.values);
    return ok;
}

const Command assert_command = {
    .name = "assert",
    .usage = "[EXPR]",
    .summary = "check the last evaluation's scores",
    .details =
        "If the condition is false, or a score in it is undefined, the command fails and a batch "
        "run ends with status 3. Alone, it lists the names that can be used.\n\n"
        "A metric has the parts expect, low and high (its interval), train, test, sd, novel and "
        "baseline. "
        "After `curve`, `learning` and `compare` these are the best point's or model's, and after "
        "`tune` "
        "METRIC.test is the nested score. Other results go by their JSON names: rows, verdict, "
        "best.alpha, forest.test, points.2.sd.\n\n"
        "  assert r2.expect > 0.6 and r2.train - r2.expect < 0.1\n"
        "  assert verdict != \"overfit\"",
    .raw = true,
    .run = run_assert,
};

static bool run_checksum(Call *call)
{
    const Table *table = call->state->table;
    if (table->truth) {
        return FAIL(call->error, "a generated table has no file to check; load one first");
    }
    char now[9];
    (void)snprintf(now, sizeof now, "%08" PRIx32, table->checksum);
    report_field(call->report, "checksum", value_text(now));
    if (call->words.count == 0) {
        report_line(call->report, "%s has checksum %s", table->name, now);
        return true;
    }
    const char *then = call->words.items[0].text;
    if (strlen(then) != 8 || strspn(then, "0123456789abcdefABCDEF") != 8) {
        return FAIL(call->error, "'%s' is not a checksum; `checksum` alone shows the data's", then);
    }
    const bool changed = strcasecmp(then, now) != 0;
    report_field(call->report, "changed", value_bool(changed));
    if (changed) {
        report_note(call->report,
                    "the data in %s has changed since these commands were saved (checksum %s, was "
                    "%s), so scores may differ",
                    table->name, now, then);
    } else {
        report_line(call->report, "%s is as it was", table->name);
    }
    return true;
}

const Command checksum_command = {
    .name = "checksum",
    .usage = "[SUM]",
    .summary = "show the data's checksum, or say if it has changed",
    .details = "`save script` writes this after the `load`. A change is told in a note, and the "
               "commands go on; their `assert` lines then show whether it mattered.",
    .most_words = 1,
    .needs_table = true,
    .run = run_checksum,
};
