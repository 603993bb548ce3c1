/* derive and filter: the commands that run an expression over the table. */
#include "base/unicode.h"
#include "command/command.h"
#include "command/sealing.h"
#include "command/selection.h"
#include "data/expr.h"
#include "data/expr/lags.h"
#include "data/expr/lineage.h"
#include "data/profile.h"
#include "data/read/tokens.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

/* Reads "NAME =", and returns what follows. */
static const char *read_name(const char *rest, Text *name, Error *error)
{
    const char *at = skip_blanks(rest);
    if (*at && strchr("\"'`", *at)) {
        at = words_read_quoted(at, name);
    } else {
        const size_t length = strcspn(at, " \t=");
        text_add_bytes(name, at, length);
        at += length;
    }
    at = at ? skip_blanks(at) : "";
    if (name->length == 0 || at[0] != '=' || at[1] == '=' || strchr("<>!", at[-1])) {
        error_set(error, "expected a name, = and an expression, as in `derive ratio = a / b`; "
                         "quote a name that has spaces");
        return NULL;
    }
    return skip_blanks(at + 1);
}

static bool check_name(const Table *table, const char *name, Error *error)
{
    if (table->column_count >= COLUMN_LIMIT) {
        return FAIL(error, "the table has reached the limit of %s columns",
                    number_grouped(COLUMN_LIMIT).chars);
    }
    char *printable = unicode_printable(name);
    const bool plain = text_equal(printable, name);
    free(printable);
    if (!plain) {
        return FAIL(error, "a column's name may not hold control characters; choose another");
    }
    for (size_t c = 0; c < table->column_count; c++) {
        if (text_equal(table->columns[c]->name, name)) {
            return FAIL(error, "there is already a column called '%s'; choose another name%s", name,
                        table->columns[c]->formula ? ", or `undo` back to before it" : "");
        }
    }
    return true;
}

static void report_values(Call *call, const Column *column, const Sample *rows)
{
    const ColumnSummary extent = profile_summary(column, rows);
    Text line = {0};
    text_add(&line, "%s: %s", column->name, column_type_name(column->type));
    if (column->type == COLUMN_NUMBER && extent.count > 0) {
        text_add(&line, " from %s to %s, mean %s", number_rounded(extent.min, 4).chars,
                 number_rounded(extent.max, 4).chars, number_rounded(extent.mean, 4).chars);
    }
    report_line(call->report, "%s", text_chars(&line));
    text_free(&line);
    report_field(call->report, "name", value_text(column->name));
    report_field(call->report, "type", value_text(column_type_name(column->type)));
    report_field(call->report, "missing", value_integer(extent.missing));
    if (extent.missing > 0) {
        report_note(call->report, "'%s' is missing on %s row%s, where %s", column->name,
                    number_grouped(extent.missing).chars, text_plural(extent.missing),
                    expr_looks_back(column->formula)
                        ? "there is too little history or an input is missing"
                        : "an input is missing or the result is undefined");
    }
}

/* Says where K rows earlier is not what it seems to be. */
static bool note_spacing(Call *call, const Window *window)
{
    static const double tolerated = 0.02;
    Arena arena = {};
    Sample open;
    TimeIndex index;
    const bool ok =
        selection_open_rows(call->state, &arena, &open, call->error) &&
        time_index_build(window->time, window->within, &open, &arena, &index, call->error);
    const double uneven = ok ? time_index_spacing(&index).uneven : 0;
    if (ok && index.point_starts[index.point_count] > index.point_count) {
        report_note(call->report, "rows with the same %s count as one, by their %s%s",
                    window->time->name, window->source->values ? "mean" : "common level",
                    window->within
                        ? ""
                        : "; a last argument, as in lag(sales, 1, store), keeps series apart");
    }
    if (uneven > tolerated) {
        report_note(call->report,
                    "lags count rows, and %.0f%% of the steps in %s are not the usual one, so they "
                    "reach back by varying times",
                    100 * uneven, window->time->name);
    }
    arena_free(&arena);
    return ok;
}

static bool report_looking_back(Call *call, size_t index)
{
    Reads reads;
    bool ok = reads_find(&reads, call->state->table, call->error);
    for (size_t i = 0; ok && i < reads.count; i++) {
        if (reads.items[i].reader == index && reads.items[i].back > 0) {
            const Window window = reads_window(&reads, &reads.items[i]);
            ok = note_spacing(call, &window);
            break;
        }
    }
    reads_free(&reads);
    return ok;
}

/* Whether a column and the target have a source in common, themselves included. */
static bool find_tie(const State *state, size_t index, bool *tied, Error *error)
{
    const Table *table = state->table;
    bool *own = mem_small(table->column_count, sizeof *own);
    bool *targets = mem_small(table->column_count, sizeof *targets);
    own[index] = true;
    if (state->target.column != NO_COLUMN) {
        targets[state->target.column] = true;
    }
    const bool ok =
        lineage_mark_sources(table, own, error) && lineage_mark_sources(table, targets, error);
    for (size_t c = 0; c < table->column_count; c++) {
        *tied |= own[c] && targets[c];
    }
    free(targets);
    free(own);
    return ok;
}

static bool report_derived(Call *call, size_t index)
{
    const Table *table = call->state->table;
    const Column *column = table->columns[index];
    Arena arena = {0};
    Sample rows;
    ColumnUse *uses = ARENA_ARRAY(&arena, ColumnUse, table->column_count);
    bool tied = false;
    const bool ok = arena_ok(&arena, call->error) &&
                    find_tie(call->state, index, &tied, call->error) &&
                    selection_visible_rows(call->state, &arena, &rows, call->error);
    if (ok) {
        report_values(call, column, &rows);
        uses[index].reason = column->unusable;
        if (tied) { /* this reads every formula in the table */
            selection_columns(call->state, uses);
        }
        if (uses[index].reason) {
            report_line(call->report, "not a feature: %s", uses[index].reason);
        }
        expr_warnings(table, column->formula, &call->report->notes);
    }
    arena_free(&arena);
    return ok && (!expr_looks_back(column->formula) || report_looking_back(call, index));
}

static bool run_derive(Call *call)
{
    const Table *table = call->state->whole;
    const Structure *structure = &call->state->structure;
    const Past past = {.time = structure->kind == STRUCTURE_TIME ? table->columns[structure->column]
                                                                 : nullptr};
    Text name = {0};
    const char *source = read_name(call->rest, &name, call->error);
    Column *column =
        source && check_name(table, text_chars(&name), call->error)
            ? expr_column(table, text_chars(&name), source, &past, call->job, call->error)
            : NULL;
    text_free(&name);
    if (!column) {
        return false;
    }
    const size_t index = table->column_count;
    State *state = call_edit(call);
    /* Another target must not take the time structure from under a lag. */
    state->structure_chosen |= past.time && expr_looks_back(column->formula);
    words_quote(&name, column->name);
    strings_add(&state->recipe, "derive %s = %s", text_chars(&name), column->formula);
    text_free(&name);
    return sealing_put_column(state, index, column, call->error) && report_derived(call, index);
}

const Command derive_command = {
    .name = "derive",
    .usage = "NAME = EXPR",
    .summary = "add a column that is worked out from others",
    .details =
        "An expression sees its own row and, through lags, earlier ones. The new column joins the "
        "features unless it is tied to the same row's target, and a saved model derives it again "
        "for new rows.\n\n"
        "Values are numbers, \"text\" and columns; an odd name goes in `backticks`. From the "
        "loosest to the tightest, the operators are: or; and; not; == != < <= > >=; + -; * /; a "
        "sign; ^. A condition is 1 or 0.\n\n"
        "The functions are log, log10, exp, sqrt, abs, floor, round, sin and cos; min and max of "
        "two or more values; if(condition, then, else); missing(x); and year, month, day, hour and "
        "weekday (Monday is 1) of a date. Dates compare with text such as \"2024-01-31\", differ "
        "by "
        "days, and move by adding days. A category of numerals can be used as numbers.\n\n"
        "Under a time structure, lag(COL, K) is the value K rows earlier in time, and "
        "rolling_mean(COL, N, K) the mean of the N rows that end there, passing over missing cells "
        "before the last. K is at least 1, and for the target at least the gap. A last argument "
        "names a column within whose levels to look back. Rows with the same time count as one, by "
        "their mean, and filtered rows count too. The column keeps its order of time whatever the "
        "structure becomes; `along COL` after the bracket names it.\n\n"
        "A result is missing where an input that it needs is missing, or where it is undefined, as "
        "with log(0) and 1/0.\n\n"
        "  derive bmi = weight / (height / 100)^2\n"
        "  derive weekend = weekday(`order date`) >= 6\n"
        "  derive last_week = lag(sales, 7, store)\n"
        "  derive size = if(area > 120, \"large\", \"small\")",
    .takes = TAKES_COLUMNS,
    .needs_table = true,
    .raw = true,
    .run = run_derive,
};

typedef struct {
    size_t seen, passed, unknown; /* among the rows that are not sealed */
} FilterCounts;

static FilterCounts tally_rows(const State *state)
{
    FilterCounts tally = {0};
    for (size_t row = 0; row < state->table->rows; row++) {
        if (!selection_is_sealed(state, row)) {
            tally.seen++;
            tally.passed += selection_passes(state, row);
            tally.unknown += state->filter && column_is_missing(state->filter, row);
        }
    }
    return tally;
}

static bool run_filter(Call *call)
{
    const char *source = skip_blanks(call->rest);
    const bool replaces = call->state->filter != NULL;
    if (*source) {
        const bool off = strncasecmp(source, "off", 3) == 0 && *skip_blanks(source + 3) == '\0';
        Column *filter =
            off ? NULL
                : expr_condition(call->state->whole, "filter", source, call->job, call->error);
        if (!off && !filter) {
            return false;
        }
        State *state = call_edit(call);
        column_release(state->filter);
        state->filter = filter;
    }
    const Column *filter = call->state->filter;
    const FilterCounts tally = tally_rows(call->state);
    report_field(call->report, "rows", value_integer(tally.passed));
    if (!filter) {
        report_line(call->report, "no filter: all %s rows pass", number_grouped(tally.seen).chars);
        return true;
    }
    Strings *notes = &call->report->notes;
    expr_warnings(call->state->table, filter->formula, notes);
    if (tally.passed == 0 && *source) {
        error_set(call->error, "no row passes, so the filter is unchanged; %s",
                  notes->count ? notes->items[0] : "`describe` shows each column's range");
        strings_free(notes);
        return false;
    }
    report_line(call->report, "%s of %s rows pass %s%s", number_grouped(tally.passed).chars,
                number_grouped(tally.seen).chars, filter->formula,
                replaces && *source ? " (in place of the last filter)" : "");
    if (tally.unknown > 0) {
        report_note(call->report,
                    "a missing cell leaves out %s row%s; `missing(COL)` tests for one",
                    number_grouped(tally.unknown).chars, text_plural(tally.unknown));
    }
    return true;
}

const Command filter_command = {
    .name = "filter",
    .usage = "[EXPR|off]",
    .summary = "use only the rows where a condition holds",
    .details =
        "A filter replaces the one before; join conditions with `and`. A row where a missing "
        "cell leaves the condition unknown does not pass. `help derive` describes "
        "expressions.\n\n"
        "  filter year >= 2020 and region != \"north\"\n"
        "  filter missing(age) or age < 100\n"
        "  filter off",
    .takes = TAKES_COLUMNS,
    .needs_table = true,
    .raw = true,
    .run = run_filter,
};
