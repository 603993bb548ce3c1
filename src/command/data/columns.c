#include "command/data/columns.h"

#include "base/unicode.h"
#include "command/data/column_facts.h"
#include "command/resampling/structure.h"
#include "data/calendar.h"

#include <math.h>
#include <stdlib.h>

enum { COLUMNS_SHOWN = 200, LEVEL_WIDTH = 16, COMMONEST_WIDTH = 24 };

void columns_report_target(Call *call)
{
    const State *state = call->state;
    const Target *target = &state->target;
    if (target->column == NO_COLUMN) {
        report_line(call->report, "target: none, as no column is usable");
        return;
    }
    const size_t features = selection_feature_count(state);
    Text roles = {};
    if (target->exposure != NO_COLUMN) {
        text_add(&roles, ", with exposure %s", state->table->columns[target->exposure]->name);
    }
    if (target->weight != NO_COLUMN) {
        text_add(&roles, ", weighted by %s", state->table->columns[target->weight]->name);
    }
    report_line(call->report, "target: %s (%s%s%s%s%s); %s feature%s",
                state->table->columns[target->column]->name, selection_task_name(target->task),
                target->transform ? " on its log" : "", target->positive ? ", positive class " : "",
                target->positive ? target->positive : "", text_chars(&roles),
                number_grouped(features).chars, text_plural(features));
    text_free(&roles);
    if (state->structure.kind != STRUCTURE_ROWS) {
        report_structure(call);
    }
}

void columns_report_codes(Call *call)
{
    const Target *target = &call->state->target;
    if (target->column == NO_COLUMN || target->task == TASK_REGRESSION) {
        return;
    }
    const Column *column = call->state->table->columns[target->column];
    if (selection_plain_task(column) == TASK_REGRESSION) {
        Text name = {0};
        words_quote(&name, column->name);
        report_note(call->report,
                    "the numbers in '%s' look like codes for classes; if they are amounts, use "
                    "`target %s task=regression`",
                    column->name, name.chars);
        text_free(&name);
    }
}

void columns_report_left_out(Call *call, bool only_leaks)
{
    const Table *table = call->state->table;
    ColumnUse *uses = mem_small(table->column_count, sizeof *uses);
    selection_columns(call->state, uses);
    size_t total = 0;
    for (size_t c = 0; c < table->column_count; c++) {
        if (c == call->state->target.column || (only_leaks && !uses[c].leaks)) {
            uses[c].reason = NULL;
        }
        total += uses[c].reason != NULL;
    }
    Text list = {0};
    for (size_t c = 0, listed = 0; c < table->column_count; c++) {
        if (uses[c].reason) {
            char *entry = text_format("%s (%s)", table->columns[c]->name, uses[c].reason);
            text_add_listed(&list, entry, listed++, total);
            free(entry);
        }
    }
    if (total > 0) {
        report_line(call->report, "left out: %s", text_chars(&list));
    }
    text_free(&list);
    free(uses);
}

/* Text has one table for each kind of column, so that few cells are blank. */
typedef struct {
    ColumnType type;
    const GridColumn *titles;
    size_t title_count;
    void (*add_row)(Grid *grid, const Column *column, const ColumnFacts *facts);
} ColumnTable;

static Value missing_cell(const ColumnFacts *facts)
{
    return facts->extent.missing ? value_integer(facts->extent.missing) : value_null();
}

static NumberText association_text(const ColumnFacts *facts)
{
    NumberText text = {""};
    if (!isnan(facts->association)) {
        (void)snprintf(text.chars, sizeof text.chars, "%5.2f",
                       fabs(facts->association) < 0.005 ? 0 : facts->association);
    }
    return text;
}

static Value text_or_null(const char *text)
{
    return value_text(*text ? text : NULL);
}

/* A small count is shown without decimals. Larger ones have none anyway, and may be years. */
static Value observed(double number)
{
    const bool count = number >= 0 && number < 1000 && number == floor(number);
    return count ? value_integer((size_t)number) : value_number(number);
}

static void add_number(Grid *grid, const Column *column, const ColumnFacts *facts)
{
    const NumberText association = association_text(facts);
    grid_add_row(grid,
                 (Value[]){value_text(column->name), missing_cell(facts),
                           value_number(facts->extent.mean), value_number(facts->sd),
                           observed(facts->extent.min), observed(facts->quartiles[MEDIAN]),
                           observed(facts->extent.max), value_numbers(facts->histogram, SMALL_BINS),
                           text_or_null(association.chars)});
}

static void add_levels(Grid *grid, const Column *column, const ColumnFacts *facts)
{
    Text commonest = {0};
    const bool repeats = facts->levels < facts->extent.count || facts->levels < 2;
    text_add(&commonest, "%s", repeats ? "" : "all distinct");
    for (size_t i = 0; repeats && i < MIN(facts->levels, COMMONEST_KEPT); i++) {
        const LevelCount *level = &facts->commonest[i];
        char *name = unicode_clip(column->levels[level->code], LEVEL_WIDTH);
        char *entry = text_format("%s%s %.0f%%", i ? ", " : "", name,
                                  100.0 * (double)level->count / (double)facts->extent.count);
        const bool fits =
            unicode_width(text_chars(&commonest)) + unicode_width(entry) <= COMMONEST_WIDTH;
        text_add(&commonest, "%s", fits ? entry : "");
        free(name);
        free(entry);
        if (!fits) {
            break;
        }
    }
    const NumberText association = association_text(facts);
    grid_add_row(grid, (Value[]){value_text(column->name), missing_cell(facts),
                                 value_integer(facts->levels), value_text(text_chars(&commonest)),
                                 value_numbers(facts->histogram, SMALL_BINS),
                                 text_or_null(association.chars)});
    text_free(&commonest);
}

static NumberText day_text(double days)
{
    return isnan(days) ? (NumberText){""} : calendar_format(floor(days));
}

static void add_date(Grid *grid, const Column *column, const ColumnFacts *facts)
{
    const NumberText first = day_text(facts->extent.min), last = day_text(facts->extent.max);
    const NumberText median = day_text(facts->quartiles[MEDIAN]);
    const NumberText association = association_text(facts);
    grid_add_row(grid,
                 (Value[]){value_text(column->name), missing_cell(facts), value_text(first.chars),
                           value_text(median.chars), value_text(last.chars),
                           value_numbers(facts->histogram, SMALL_BINS),
                           text_or_null(association.chars)});
}

static const GridColumn number_titles[] = {
    {.title = "numbers"},
    {.title = "missing", .drop_order = 1},
    {.title = "mean", .drop_order = 4},
    {.title = "sd", .drop_order = 6},
    {.title = "min", .drop_order = 2},
    {.title = "median", .drop_order = 5},
    {.title = "max", .drop_order = 2},
    {.title = "shape", .show = SHOW_HISTOGRAM, .drop_order = 3},
    {.title = "assoc"},
};

static const GridColumn level_titles[] = {
    {.title = "categories"},
    {.title = "missing", .drop_order = 1},
    {.title = "levels"},
    {.title = "commonest", .drop_order = 2},
    {.title = "shape", .show = SHOW_HISTOGRAM, .drop_order = 3},
    {.title = "assoc"},
};

/* The first few of a category's. */
static const GridColumn text_titles[] = {
    {.title = "text"},
    {.title = "missing", .drop_order = 1},
    {.title = "distinct"},
    {.title = "commonest", .drop_order = 2},
};

static const GridColumn date_titles[] = {
    {.title = "dates"}, {.title = "missing", .drop_order = 1},
    {.title = "first"}, {.title = "median", .drop_order = 3},
    {.title = "last"},  {.title = "shape", .show = SHOW_HISTOGRAM, .drop_order = 2},
    {.title = "assoc"},
};

static void show_columns(Call *call, const TableFacts *facts)
{
    static const ColumnTable kinds[] = {
        {COLUMN_NUMBER, number_titles, COUNT_OF(number_titles), add_number},
        {COLUMN_CATEGORY, level_titles, COUNT_OF(level_titles), add_levels},
        {COLUMN_DATE, date_titles, COUNT_OF(date_titles), add_date},
        {COLUMN_TEXT, text_titles, COUNT_OF(text_titles), add_levels},
    };
    for (const ColumnTable *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        Grid *grid = NULL;
        for (size_t c = 0; c < facts->count; c++) {
            const Column *column = call->state->table->columns[c];
            if (column->type != kind->type) {
                continue;
            }
            if (!grid) {
                grid =
                    report_grid(call->report, NULL, GRID_RECORDS, kind->titles, kind->title_count);
                grid->text_rows = COLUMNS_SHOWN;
            }
            kind->add_row(grid, column, &facts->facts[c]);
            Text name = {0};
            words_quote(&name, column->name);
            strings_add(&grid->actions, "describe %s", text_chars(&name));
            text_free(&name);
        }
    }
}

bool columns_report(Call *call, bool brief)
{
    TableFacts facts = {0};
    const bool ok = table_facts(call, NO_COLUMN, brief, &facts);
    if (ok) {
        if (!call_target_follows(call)) {
            columns_report_target(call);
            if (brief) {
                columns_report_codes(call);
            }
        }
        columns_report_left_out(call, false);
        table_facts_record(call, &facts, brief);
    }
    if (ok && !brief) {
        show_columns(call, &facts);
    }
    arena_free(&facts.arena);
    return ok;
}
