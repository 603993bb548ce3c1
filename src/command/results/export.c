#include "command/printer.h"
#include "command/results/export_rows.h"
#include "command/results/output_kind.h"
#include "data/csv_out.h"

#include <math.h>
#include <stdlib.h>

enum { LONGEST_LIST = 1000, ROWS_PER_FLUSH = 256 };

static bool is_shown(const Grid *grid)
{
    for (size_t c = 0; c < grid->column_count; c++) {
        if (grid->columns[c].title) {
            return true;
        }
    }
    return false;
}

/* The one named by part=; else the first that JSON has, preferring one that text shows too. */
static const Block *choose_grid(Call *call, const Report *report)
{
    const char *wanted = call_option(call, "part")->text;
    const Block *chosen = NULL;
    int best_rank = -1;
    Text others = {0};
    for (const Block *block = report->blocks; block < report->blocks + report->block_count;
         block++) {
        if (block->kind != BLOCK_GRID || (wanted && !block->key)) {
            continue;
        }
        const int rank = block->key ? 1 + is_shown(block->grid) : 0;
        if (wanted ? text_equal(block->key, wanted) : rank > best_rank) {
            chosen = block;
            best_rank = rank;
        }
        if (block->key) {
            text_add(&others, "%s%s", others.length ? ", " : "", block->key);
        }
    }
    if (!chosen) {
        error_set(call->error, "%s gave no table called '%s'; it gave %s", report->command, wanted,
                  others.length ? others.chars : "one without a name");
    } else if (!wanted && chosen->key && !text_equal(chosen->key, others.chars)) {
        report_note(call->report, "part= chooses among its tables: %s", others.chars);
    }
    text_free(&others);
    return chosen;
}

/* How many CSV fields a column takes. A list is spread over several, unless it is very long. */
static size_t field_count(const Grid *grid, size_t c, bool by_title)
{
    size_t count = 1;
    for (size_t row = 0; row < grid->rows; row++) {
        const Value *cell = &grid->cells[row * grid->column_count + c];
        count = cell->kind == VALUE_NUMBERS ? MAX(count, cell->count) : count;
    }
    const GridColumn *column = &grid->columns[c];
    if (!(by_title ? column->title : column->key) || count > LONGEST_LIST) {
        return 0;
    }
    return column->show == SHOW_INTERVAL ? 2 : count;
}

static void add_title(CsvOut *out, const GridColumn *column, size_t fields)
{
    const char *name = column->key ? column->key : column->title;
    for (size_t i = 0; i < fields; i++) {
        char *title = column->show == SHOW_INTERVAL ? text_format("%s_%s", name, i ? "high" : "low")
                      : fields > 1                  ? text_format("%s_%zu", name, i + 1)
                                                    : mem_string(name);
        csv_out_text(out, title);
        free(title);
    }
}

static void add_cell(CsvOut *out, const Value *cell, size_t fields)
{
    for (size_t i = 0; i < fields; i++) {
        if (cell->kind == VALUE_NUMBERS && i < cell->count && isfinite(cell->numbers[i])) {
            csv_out_number(out, cell->numbers[i]);
        } else if (cell->kind == VALUE_NUMBERS || i > 0 || value_is_null(cell)) {
            csv_out_text(out, NULL);
        } else if (cell->kind == VALUE_TEXT) {
            csv_out_text(out, cell->text);
        } else if (cell->kind == VALUE_BOOL) {
            csv_out_text(out, cell->number != 0 ? "yes" : "no");
        } else {
            csv_out_number(out, cell->number);
        }
    }
}

static bool write_csv(Call *call, const Block *block, FILE *stream)
{
    const Grid *grid = block->grid;
    size_t *fields = mem_small(grid->column_count, sizeof *fields);
    CsvOut out = {0};
    for (size_t c = 0; c < grid->column_count; c++) {
        fields[c] = field_count(grid, c, !block->key);
        add_title(&out, &grid->columns[c], fields[c]);
    }
    csv_out_end_row(&out);
    bool ok = true;
    for (size_t row = 0; ok && row < grid->rows; row++) {
        for (size_t c = 0; c < grid->column_count; c++) {
            add_cell(&out, &grid->cells[row * grid->column_count + c], fields[c]);
        }
        csv_out_end_row(&out);
        ok = row % ROWS_PER_FLUSH != 0 ||
             (job_check(call->job, call->error) && csv_out_flush(&out, stream, call->error));
    }
    ok = ok && csv_out_flush(&out, stream, call->error);
    csv_out_free(&out);
    free(fields);
    return ok;
}

static bool export_table(Call *call, const char *path, FILE *stream)
{
    const Report *report = workspace_last_table(call->workspace);
    if (!report) {
        return FAIL(call->error,
                    "no command has given a table yet; run one first, such as `kfold`");
    }
    const Block *block = choose_grid(call, report);
    if (!block) {
        return false;
    }
    const size_t rows = block->grid->rows;
    report_field(call->report, "rows", value_integer(rows));
    report_line(call->report, "wrote %s: %s row%s from %s", path, number_grouped(rows).chars,
                text_plural(rows), report->command);
    return outfile_has_extension(path, ".json") ? render_grid_json(block->grid, stream, call->error)
                                                : write_csv(call, block, stream);
}

static bool export_plot(Call *call, const char *path, FILE *stream)
{
    static const char *const pictures[] = {".png", ".pdf", ".jpg", ".jpeg"};
    for (size_t i = 0; i < COUNT_OF(pictures); i++) {
        if (outfile_has_extension(path, pictures[i])) {
            return FAIL(call->error,
                        "plots are written as SVG or text; end the name in .svg or .txt");
        }
    }
    const Report *report = workspace_last_plot(call->workspace);
    if (!report) {
        return FAIL(call->error,
                    "no command has drawn a plot yet; run one first, such as `plot fit`");
    }
    const Plot *plot = report_find_plot(report);
    if (outfile_has_extension(path, ".svg")) {
        render_svg(plot, stream);
    } else {
        const Layout layout = printer_layout(&call->state->options);
        Page page = {0};
        render_plot(&page, plot, &layout);
        page_write(&page, false, stream);
        page_free(&page);
    }
    report_line(call->report, "wrote %s: %s", path, plot->title);
    return true;
}

static const OutputKind kinds[] = {
    {"predictions", "held-out predictions, as CSV", true, .write = export_predictions},
    {"splits", "which rows each split trains and tests on, as CSV", true, .write = export_splits},
    {"table", "the last result's table, as CSV or .json", false, .write = export_table},
    {"plot", "the last plot, or the one on show, as text or .svg", false, .write = export_plot},
    {0},
};

static const char *kind_at(size_t index, const char **summary)
{
    return output_kind_at(kinds, index, summary);
}

static bool run_export(Call *call)
{
    return output_kind_run(call, kinds);
}

const Command export_command = {
    .name = "export",
    .usage = "predictions|splits|table|plot FILE",
    .summary = "write predictions, splits, a table or a plot",
    .details = "Predictions and splits are those of the present model and scheme. Both start with "
               "the columns row (in the table, from 1) and split. Predictions go on with actual, "
               "prediction, and the residual or each class's probability, once for every split "
               "that held the row out. Splits go on with role (train or test) and count (a "
               "bootstrap's repeats); loo lists only its test rows.\n\n"
               "The file is put in place only when it is whole, and never over one that was read "
               "as data. A name ending in .gz is compressed. In a batch run, - is standard "
               "output, and all reports then go to standard error.\n\n"
               "  export predictions held-out.csv\n"
               "  export table weights.csv part=coefficients\n"
               "  export plot residuals.svg",
    .options = PARAM_SPECS(&(const ParamSpec){
        "part", PARAM_TEXT, .help = "which table, of a result with several: its name in JSON"}),
    .least_words = 2,
    .most_words = 2,
    .keyword = kind_at,
    .takes = TAKES_PATHS,
    .writes = true,
    .run = run_export,
};
