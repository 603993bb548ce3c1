/* The first rows suggest each column's type, and one pass reads the cells that way. A column whose
 * later cells overturn the guess is read again as text, and typed from all of it. */
#include "data/read/load.h"

#include "base/tasks.h"
#include "data/read/collect.h"
#include "data/read/infer.h"
#include "data/read/number.h"
#include "data/read/sentinels.h"
#include "data/usable.h"

#include <stdlib.h>

enum { CELLS_WORTH_THREADS = 20000 };

typedef struct {
    Reader *reader;
    size_t rows;
    Collected *fields;
    Remarks *remarks;
    const Job *job;
} Loading;

/* Whatever is in doubt is read as text, which loses nothing. */
static FieldPlan guess_plan(const LayoutField *field, const MarkHints *hints)
{
    const Evidence *head = &field->head;
    const TypeVerdict verdict = evidence_judge(head, hints);
    if (verdict.type == COLUMN_TEXT || verdict.doubtful || head->cells == 0 ||
        10 * verdict.invalid > head->cells || head->notation & (NUMBER_LONG | NUMBER_FLAGGED) ||
        head->with_unit > 0 || field->nominal || evidence_doubts_choices(head, hints)) {
        return (FieldPlan){.as = READ_TEXT};
    }
    return (FieldPlan){verdict.type == COLUMN_DATE ? READ_DATE : READ_NUMBER, verdict.format};
}

static bool has_fractions(const Column *column)
{
    for (size_t row = 0; row < column->rows; row++) {
        if (column->values[row] > floor(column->values[row])) {
            return true;
        }
    }
    return false;
}

static bool guess_held(const Collected *field, const Evidence *head, const MarkHints *hints)
{
    const Column *column = field->column;
    const Conversion *conversion = &field->conversion;
    const bool mark_settled = hints->given || evidence_mark(head);
    const bool comma_assumed = column->format.decimal == ',' && !mark_settled && !hints->proven;
    if (field->other_mark || conversion->notation & NUMBER_LONG || usable_is_tick_box(column) ||
        (conversion->notation & NUMBER_GROUPED && !mark_settled) ||
        (comma_assumed && has_fractions(column))) {
        return false;
    }
    return conversion->invalid == 0 ||
           (column->type == COLUMN_NUMBER &&
            invalid_cells_are_few(column->values, column->rows, conversion->invalid));
}

static bool read_wrong_guesses(Loading *loading, Job *job, Error *error)
{
    const Reader *reader = loading->reader;
    const FileLayout *layout = &reader->layout;
    bool *wrong = mem_small(layout->width, sizeof *wrong);
    bool any = false;
    for (size_t f = 0; f < layout->width; f++) {
        Collected *field = &loading->fields[f];
        if (field->column && !guess_held(field, &layout->fields[f].head, &layout->hints)) {
            collected_free(field);
            any = wrong[f] = true;
        }
    }
    if (any) {
        job_begin(job, "reading again");
    }
    const bool ok = !any || collect_raw(reader->origin, input_checksum(reader->chunker.input),
                                        wrong, layout->width, loading->fields, job, error);
    free(wrong);
    return ok;
}

static bool finish_field(void *context, size_t f, Error *error)
{
    const Loading *loading = context;
    const Reader *reader = loading->reader;
    const LayoutField *source = &reader->layout.fields[f];
    Collected *field = &loading->fields[f];
    if (field->column) {
        remark_on_values(&loading->remarks[f], field->column, &field->conversion);
    } else if (source->nominal) {
        field->column =
            infer_category(&field->raw, source->name, false, &reader->markers, loading->job, error);
    } else {
        field->column =
            infer_column(&field->raw, source->name, &reader->markers, &reader->layout.hints,
                         &loading->remarks[f], loading->job, error);
    }
    if (!field->column) {
        return false;
    }
    field->column->field = f;
    field->column->unnamed = source->unnamed;
    return column_finish(field->column, error);
}

/* An empty column counts only if it has a name or, without a header, a filled one after it. */
static bool is_padding(const Loading *loading, size_t f)
{
    const Column *column = loading->fields[f].column;
    return column->missing == column->rows &&
           (column->unnamed || f >= loading->reader->layout.least_width);
}

static Table *assemble(const Loading *loading, Origin *origin, LoadSummary *summary)
{
    const FileLayout *layout = &loading->reader->layout;
    size_t count = 0;
    for (size_t f = 0; f < layout->width; f++) {
        count += !is_padding(loading, f);
    }
    Table *table = table_new(origin_name(origin), loading->rows, count);
    table->origin = origin_retain(origin);
    table->checksum = input_checksum(loading->reader->chunker.input);
    const Container *container = input_container(loading->reader->chunker.input);
    summary->format = container->format;
    summary->sheet = container->sheet ? mem_string(container->sheet) : NULL;
    summary->member = container->member ? mem_string(container->member) : NULL;
    summary->separator = layout->hints.separator;
    summary->header_line = layout->header_line;
    for (size_t f = 0, c = 0; f < layout->width; f++) {
        Column *column = loading->fields[f].column;
        if (!is_padding(loading, f)) {
            table->columns[c++] = column_retain(column);
            summary->decimal_commas |=
                column->format.decimal == ',' &&
                layout->fields[f].head.by_point < layout->fields[f].head.by_comma;
            summary->day_first |= text_equal(column->format.dates, "dmy");
            summary->month_first |= text_equal(column->format.dates, "mdy");
        }
    }
    usable_mark_row_numbers(table);
    reader_add_notes(loading->reader, &summary->notes);
    remarks_to_notes(loading->remarks, layout->width, &summary->notes);
    sentinels_note(table, &summary->notes);
    return table;
}

static bool read_fields(Loading *loading, Job *job, Error *error)
{
    Reader *reader = loading->reader;
    const FileLayout *layout = &reader->layout;
    for (size_t f = 0; f < layout->width; f++) {
        reader->plan.fields[f] = guess_plan(&layout->fields[f], &layout->hints);
    }
    if (!collect_fields(reader, loading->fields, &loading->rows, job, error)) {
        return false;
    }
    if (loading->rows == 0) {
        return FAIL(error, "%s has a header but no rows; if line %zu is data, give header=no",
                    origin_name(reader->origin), MAX(layout->header_line, 1));
    }
    Job alone = {.parent = job};
    return read_wrong_guesses(loading, job, error) &&
           tasks_run(loading->rows * layout->width < CELLS_WORTH_THREADS ? &alone : job,
                     layout->width, finish_field, loading, error);
}

Table *load_table(Origin *origin, LoadSummary *summary, Job *job, Error *error)
{
    *summary = (LoadSummary){0};
    job_begin(job, "reading");
    origin->keeps = true;
    Reader *reader = reader_open(origin, NULL, job, error);
    if (!reader) {
        return NULL;
    }
    const size_t width = reader->layout.width;
    Loading loading = {.reader = reader,
                       .job = job,
                       .fields = mem_small(width, sizeof *loading.fields),
                       .remarks = mem_small(width, sizeof *loading.remarks)};
    Table *table = read_fields(&loading, job, error) ? assemble(&loading, origin, summary) : NULL;
    for (size_t f = 0; f < width; f++) {
        collected_free(&loading.fields[f]);
        remarks_free(&loading.remarks[f]);
    }
    free(loading.fields);
    free(loading.remarks);
    reader_close(reader);
    return table;
}

void load_summary_free(LoadSummary *summary)
{
    free(summary->sheet);
    free(summary->member);
    strings_free(&summary->notes);
}
