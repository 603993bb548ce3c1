#include "base/suggest.h"
#include "command/io/options.h"
#include "command/sealing.h"
#include "command/selection.h"
#include "data/expr.h"
#include "data/read/date.h"
#include "data/read/retype.h"

#include <stdlib.h>
#include <string.h>

static const ParamSpec format_option = {
    .name = "format",
    .kind = PARAM_TEXT,
    .help = "of dates: dmy, mdy, ymd, excel, unix, or a pattern such as %d/%m/%Y"};
static const ParamSpec fold_option = {
    .name = "fold",
    .kind = PARAM_SWITCH,
    .initial = "no",
    .help = "merge levels that differ only in case, width or a final full stop"};

static bool suits(Call *call, const char *option, ColumnType type, ColumnType needed)
{
    return !call_given(call, option) || type == needed ||
           FAIL(call->error, "%s= is for the type %s; leave it out", option,
                column_type_name(needed));
}

static bool read_request(Call *call, ColumnType *type, CellFormat *format)
{
    size_t choice;
    if (!suggest_choose(call->words.items[1].text,
                        PARAM_WORDS("number", "category", "date", "text"), "type", &choice,
                        call->error)) {
        return false;
    }
    *type = (ColumnType)choice;
    *format = (CellFormat){.fold = call_option(call, "fold")->number == 1};
    const char *dates = call_option(call, "format")->text;
    const char *decimal = call_option(call, "decimal")->text;
    if (!suits(call, "format", *type, COLUMN_DATE) ||
        !suits(call, "fold", *type, COLUMN_CATEGORY) ||
        !suits(call, "decimal", *type, COLUMN_NUMBER) ||
        (dates && !date_check_format(dates, call->error))) {
        return false;
    }
    if (dates) {
        memcpy(format->dates, dates, strlen(dates) + 1);
    }
    return !decimal || reading_decimal(decimal, &format->decimal, call->error);
}

static bool reads_any(const Table *table, const char *formula, const bool *changed)
{
    bool *reads = mem_small(table->column_count, sizeof *reads);
    Error unused;
    (void)expr_inputs(table, formula, reads, &unused);
    bool any = false;
    for (size_t c = 0; c < table->column_count; c++) {
        any = any || (reads[c] && changed[c]);
    }
    free(reads);
    return any;
}

/* Otherwise a saved model would derive them from other values than it was fitted to. */
static bool derive_dependents(Call *call, size_t index)
{
    State *state = call_edit(call);
    bool *changed = mem_small(state->table->column_count, sizeof *changed);
    changed[index] = true;
    bool ok = true;
    for (size_t c = index + 1; ok && c < state->table->column_count; c++) {
        const Column *old = state->table->columns[c];
        if (!old->formula || !reads_any(state->table, old->formula, changed)) {
            continue;
        }
        Column *column = retype_derive(state->whole, old, &(Past){}, call->job, call->error);
        ok = changed[c] = column != NULL;
        if (!ok) {
            error_prefix(call->error, "'%s' is derived from it, and would fail: ", old->name);
            break;
        }
        const bool retyped = column->type != old->type;
        report_note(call->report, "'%s' was derived again", column->name);
        ok = sealing_put_column(state, c, column, call->error);
        if (ok && (retyped || state->target.column != c)) {
            selection_mend(state, c, &call->report->notes);
        }
    }
    free(changed);
    return ok;
}

static void report_column(Call *call, size_t index)
{
    const Table *table = call->state->table;
    const Column *column = table->columns[index];
    ColumnUse *uses = mem_small(table->column_count, sizeof *uses);
    selection_columns(call->state, uses);
    Text text = {0};
    if (column->type == COLUMN_CATEGORY) {
        text_add(&text, " with %s level%s", number_grouped(column->level_count).chars,
                 text_plural(column->level_count));
        report_field(call->report, "levels", value_integer(column->level_count));
    }
    if (column->missing > 0) {
        text_add(&text, "; %s missing", number_grouped(column->missing).chars);
    }
    if (uses[index].reason && index != call->state->target.column) {
        text_add(&text, "; not a feature (%s)", uses[index].reason);
    }
    report_line(call->report, "%s is now %s%s%s", column->name,
                column->type == COLUMN_TEXT ? "" : "a ", column_type_name(column->type),
                text_chars(&text));
    report_field(call->report, "name", value_text(column->name));
    report_field(call->report, "type", value_text(column_type_name(column->type)));
    report_field(call->report, "missing", value_integer(column->missing));
    text_free(&text);
    free(uses);
}

static bool run_type(Call *call)
{
    const Table *table = call->state->whole;
    size_t index;
    ColumnType type;
    CellFormat format;
    if (!table_find(table, call->words.items[0].text, &index, call->error) ||
        !read_request(call, &type, &format)) {
        return false;
    }
    Strings *notes = &call->report->notes;
    Arena arena = {0};
    Sample open;
    Column *column =
        selection_open_rows(call->state, &arena, &open, call->error)
            ? retype_column(table, index, type, &format, &open, notes, call->job, call->error)
            : NULL;
    arena_free(&arena);
    State *state = call_edit(call);
    if (!column || !sealing_put_column(state, index, column, call->error) ||
        !derive_dependents(call, index)) {
        return false;
    }
    if (state->structure.kind == STRUCTURE_TIME && state->structure.column == index &&
        !column->values && (state->structure_chosen || state->sealed)) {
        return FAIL(call->error, "time=%s needs dates or numbers; choose another `structure` first",
                    column->name);
    }
    selection_mend(state, index, notes);
    char *recipe = reading_recipe(call, column->name);
    strings_add(&state->recipe, "%s", recipe);
    free(recipe);
    report_column(call, index);
    return true;
}

const Command type_command = {
    .name = "type",
    .usage = "COL number|category|date|text",
    .summary = "overrule a column's type",
    .details = "The cells are taken as the file wrote them, so 007 and 7 become two levels, and a "
               "word that was read as missing comes back. Cells that are not numbers, or not "
               "dates, become missing, with a note. Columns derived from it are derived again. As "
               "a feature, text gives its words, and a category its levels.\n\n"
               "  type zip category\n"
               "  type city category fold=yes\n"
               "  type day date format=dmy",
    .options = PARAM_SPECS(&format_option, &fold_option, &decimal_option),
    .least_words = 2,
    .most_words = 2,
    .takes = TAKES_COLUMNS,
    .needs_table = true,
    .run = run_type,
};
