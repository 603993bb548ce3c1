#include "data/read/load.h"

#include "command/data/columns.h"
#include "command/io/options.h"
#include "command/selection.h"
#include "data/read/dialect.h"

#include <stdlib.h>

static void report_types(Report *report, const Table *table)
{
    static const char *const plurals[] = {"numbers", "categories", "dates", "text"};
    size_t counts[COUNT_OF(plurals)] = {0};
    size_t missing = 0;
    for (size_t c = 0; c < table->column_count; c++) {
        counts[table->columns[c]->type]++;
        missing += table->columns[c]->missing;
    }
    Text text = {0};
    for (ColumnType type = COLUMN_NUMBER; type <= COLUMN_TEXT; type++) {
        if (counts[type] > 0) {
            text_add(&text, "%s%s %s", text.length ? ", " : "", number_grouped(counts[type]).chars,
                     counts[type] == 1 ? column_type_name(type) : plurals[type]);
        }
    }
    if (missing > 0) {
        text_add(&text, "; %s missing cell%s", number_grouped(missing).chars, text_plural(missing));
    }
    report_line(report, "%s: %s row%s, %s column%s (%s)", table->name,
                number_grouped(table->rows).chars, text_plural(table->rows),
                number_grouped(table->column_count).chars, text_plural(table->column_count),
                text_chars(&text));
    text_free(&text);
}

static void report_dialect(Report *report, const Table *table, const LoadSummary *summary)
{
    const char symbol[] = {summary->separator, '\0'};
    const char *name = separator_name(summary->separator);
    Text text = {0};
    if (summary->member) {
        text_add(&text, "member '%s', ", summary->member);
    }
    if (summary->sheet) {
        text_add(&text, "%s, sheet '%s'", summary->format, summary->sheet);
    } else if (summary->format) {
        text_add(&text, "%s", summary->format);
    } else if (table->column_count == 1) {
        text_add(&text, "one cell a line");
    } else if (summary->separator == SEPARATOR_BLANKS) {
        text_add(&text, "separated by blanks");
    } else {
        text_add(&text, name ? "%s-separated" : "separated by '%s'", name ? name : symbol);
    }
    if (summary->header_line > 0) {
        text_add(&text, ", header on line %zu", summary->header_line);
    } else {
        text_add(&text, ", no header");
    }
    text_add(&text, "%s%s%s", summary->decimal_commas ? ", decimal commas" : "",
             summary->day_first ? ", day-first dates" : "",
             summary->month_first ? ", month-first dates" : "");
    report_line(report, "read as: %s", text_chars(&text));
    report_field(report, "format", value_text(summary->format ? summary->format : "text"));
    report_field(report, "member", value_text(summary->member));
    report_field(report, "sheet", value_text(summary->sheet));
    report_field(report, "separator", value_text(summary->format ? NULL : name ? name : symbol));
    report_field(report, "header_line",
                 summary->header_line ? value_integer(summary->header_line) : value_null());
    text_free(&text);
}

static bool run_load(Call *call)
{
    const char *path = call->words.items[0].text;
    ReadOptions options;
    if (!reading_options(call, &options)) {
        return false;
    }
    Origin *origin = origin_new(path, &options);
    LoadSummary summary;
    Table *table = load_table(origin, &summary, call->job, call->error);
    origin_release(origin);
    if (!table) {
        return false;
    }
    report_types(call->report, table);
    report_dialect(call->report, table, &summary);
    report_notes(call->report, &summary.notes);
    load_summary_free(&summary);

    if (call->state->sealed) {
        report_note(call->report, "no rows are sealed now; `seal` again before looking at these, "
                                  "or `undo`");
    }

    char *recipe = reading_recipe(call, path);
    selection_start(call_edit(call), table, recipe, &call->report->notes);
    free(recipe);
    reading_protect(call, path);
    return columns_report(call, true);
}

const Command load_command = {
    .name = "load",
    .usage = "FILE",
    .summary = "read a table from a file",
    .details = "Reads delimited text, an xlsx workbook or ARFF, plain or packed by gzip, zip, xz, "
               "bzip2 or zstd, and starts afresh on it. FILE may be - for "
               "standard input, or sample:diabetes, sample:penguins or sample:breast-cancer. The "
               "separator, the header, the decimal mark and each column's type are worked out and "
               "reported; the options overrule that. A row with the wrong number of fields is an "
               "error. fitscope-files(7) has the rules.\n\n"
               "  load sales.csv.gz\n"
               "  load air.csv sep=semicolon na=-200\n"
               "  load budget.xlsx sheet=2024 footer=2\n"
               "  load export.txt skip=3 encoding=cp1252",
    .options = PARAM_SPECS(READING_OPTIONS),
    .least_words = 1,
    .most_words = 1,
    .takes = TAKES_TABLES,
    .shown = SHOWN_IN_STATUS,
    .run = run_load,
};
