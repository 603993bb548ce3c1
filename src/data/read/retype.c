#include "data/read/retype.h"

#include "data/read/collect.h"
#include "data/read/infer.h"
#include "data/read/unit.h"

#include <stdlib.h>

/* Values and folded levels have lost their spelling, so they are read from the file again. */
static bool recover_spelling(const Table *table, const Column *column, RawColumn *raw, Job *job,
                             Error *error)
{
    if (column->field == NO_COLUMN || !(column->values || column->format.fold)) {
        return raw_column_from_column(raw, column, error);
    }
    const size_t width = column->field + 1;
    bool *wanted = mem_small(width, sizeof *wanted);
    Collected *fields = mem_small(width, sizeof *fields);
    wanted[column->field] = true;
    job_begin(job, "reading again");
    const bool ok = collect_raw(table->origin, table->checksum, wanted, width, fields, job, error);
    *raw = fields[column->field].raw;
    free(fields);
    free(wanted);
    return ok;
}

static bool settle_dates(const Evidence *evidence, const char *name, CellFormat *format,
                         Error *error)
{
    const TypeVerdict verdict = evidence_judge_dates(evidence);
    if (verdict.doubtful) {
        return FAIL(error,
                    "the cells of '%s' do not settle whether the day or the month comes "
                    "first; give format=dmy or format=mdy",
                    name);
    }
    /* With no evident date, they may be written as 20240131. */
    const bool compact = verdict.invalid == evidence->cells && evidence->by_point > 0;
    memcpy(format->dates, compact ? "ymd" : verdict.format.dates, sizeof "ymd");
    return true;
}

static Column *to_values(const RawColumn *raw, const Column *old, ColumnType type,
                         CellFormat format, const Markers *markers, Remarks *remarks,
                         const Job *job, Error *error)
{
    const UnitSurvey survey = unit_survey(&raw->dictionary, markers);
    if (type == COLUMN_NUMBER && !format.forced && survey.with > survey.bare) {
        memcpy(format.unit, survey.unit, sizeof format.unit);
    }
    const Evidence evidence = infer_evidence(raw, format.unit, markers, job);
    if (!job_check(job, error)) {
        return NULL;
    }
    const MarkHints hints = {.given = format.decimal, .proven = old->format.decimal};
    const TypeVerdict verdict = evidence_judge_numbers(&evidence, &hints);
    format.decimal = verdict.format.decimal;
    if (type == COLUMN_DATE && !*format.dates &&
        !settle_dates(&evidence, old->name, &format, error)) {
        return NULL;
    }
    Conversion conversion;
    Column *column =
        raw_column_to_values(raw, old->name, type, &format, markers, &conversion, error);
    if (column && conversion.invalid > 0 && conversion.invalid == evidence.cells) {
        char *invalid = describe_invalid(&conversion, type);
        error_set(error, "no cell of '%s' fits: %s; %s", old->name, invalid,
                  type == COLUMN_DATE ? "say how they are written, as in format=%d/%m/%Y"
                                      : "keep it as a category");
        free(invalid);
        column_release(column);
        column = NULL;
    } else if (column) {
        remark_on_values(remarks, column, &conversion);
        if (type == COLUMN_NUMBER && verdict.doubtful) {
            remark_on_mark(remarks, raw, column);
        }
    }
    free(conversion.first_invalid);
    return column;
}

static Column *convert(RawColumn *raw, const Column *old, ColumnType type, const CellFormat *format,
                       const Markers *markers, Remarks *remarks, const Job *job, Error *error)
{
    Column *column =
        type == COLUMN_TEXT
            ? raw_column_to_text(raw, old->name, markers, raw_column_keeps_na(raw, markers), error)
        : type == COLUMN_CATEGORY
            ? infer_category(raw, old->name, format->fold, markers, job, error)
            : to_values(raw, old, type, *format, markers, remarks, job, error);
    if (!column) {
        return NULL;
    }
    column->formula = old->formula ? mem_string(old->formula) : NULL;
    column->field = old->field;
    column->unnamed = old->unnamed;
    column->format.forced = true;
    if (!column_finish(column, error)) {
        column_release(column);
        return NULL;
    }
    return column;
}

/* Without lines, as a spelling's first may be that of a row that is not shown. */
static bool copy_rows(RawColumn *part, const RawColumn *raw, const Sample *rows, const Job *job,
                      Error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < rows->size; i++) {
        const int32_t code = raw->codes[sample_row(rows, i)];
        const char *text = code < 0 ? "" : raw->dictionary.items[code].text;
        ok = raw_column_add(part, &(CellText){text, strlen(text), 0}, 1, error) &&
             job_check(job, error);
    }
    return ok;
}

Column *retype_column(const Table *table, size_t index, ColumnType type, const CellFormat *format,
                      const Sample *shown, Strings *notes, Job *job, Error *error)
{
    const Column *old = table->columns[index];
    const ReadOptions given = old->field != NO_COLUMN ? table->origin->options : (ReadOptions){0};
    CellFormat wanted = *format;
    wanted.decimal = (char)(wanted.decimal ? wanted.decimal : given.decimal);
    if (type == COLUMN_DATE && !*wanted.dates) {
        memcpy(wanted.dates, old->format.dates, sizeof wanted.dates);
    }
    Markers markers = markers_parse(given.markers);
    Remarks remarks = {0};
    RawColumn raw = {0}, part = {0};
    const bool hides = shown->size < table->rows;
    Column *column =
        recover_spelling(table, old, &raw, job, error) &&
                (!hides || copy_rows(&part, &raw, shown, job, error))
            ? convert(hides ? &part : &raw, old, type, &wanted, &markers, &remarks, job, error)
            : NULL;
    if (column && type == COLUMN_CATEGORY && !remark_on_levels(&remarks, column, job, error)) {
        column_release(column);
        column = NULL;
    }
    remarks_to_notes(&remarks, 1, notes);
    if (column && hides) {
        Remarks untold = {0};
        wanted = column->format;
        column_release(column);
        column = convert(&raw, old, type, &wanted, &markers, &untold, job, error);
        remarks_free(&untold);
    }
    raw_column_free(&part);
    raw_column_free(&raw);
    markers_free(&markers);
    return column;
}

Column *retype_derive(const Table *table, const Column *like, const Past *past, Job *job,
                      Error *error)
{
    Column *plain = expr_column(table, like->name, like->formula, past, job, error);
    if (!plain || !like->format.forced) {
        return plain;
    }
    RawColumn raw = {0};
    Remarks remarks = {0};
    Column *column =
        raw_column_from_column(&raw, plain, error)
            ? convert(&raw, plain, like->type, &like->format, &(Markers){0}, &remarks, job, error)
            : NULL;
    remarks_free(&remarks);
    raw_column_free(&raw);
    column_release(plain);
    return column;
}
