#include "data/read/infer.h"

#include "base/unicode.h"
#include "base/words.h"
#include "data/distinct.h"
#include "data/read/levels.h"
#include "data/read/number.h"
#include "data/read/unit.h"
#include "data/read/zone.h"
#include "data/usable.h"

#include <stdlib.h>

enum { REMARKS_SHOWN = 3, CELL_WIDTH_SHOWN = 30 };

/* The caller frees it. */
static char *retype_advice(const char *name, const char *rest)
{
    Text text = {0};
    text_add(&text, "`type ");
    words_quote(&text, name);
    text_add(&text, " %s`", rest);
    return text_take(&text);
}

char *describe_invalid(const Conversion *conversion, ColumnType type)
{
    const char *noun = column_type_name(type);
    char *cell = unicode_clip(conversion->first_invalid, CELL_WIDTH_SHOWN);
    Text text = {0};
    text_add(&text, "'%s'", cell);
    if (conversion->first_invalid_line > 0) {
        text_add(&text, " on line %zu", conversion->first_invalid_line);
    }
    if (conversion->invalid == 1) {
        text_add(&text, " is not a %s", noun);
    } else {
        text_add(&text, " and %s more are not %ss", number_grouped(conversion->invalid - 1).chars,
                 noun);
    }
    free(cell);
    return text_take(&text);
}

void remark_on_values(Remarks *remarks, const Column *column, const Conversion *conversion)
{
    const char *name = column->name;
    if (conversion->invalid > 0) {
        char *invalid = describe_invalid(conversion, column->type);
        remarks->texts[REMARK_INVALID_CELLS] =
            text_format("in '%s', %s; read as missing", name, invalid);
        free(invalid);
    }
    if (conversion->notation & NUMBER_PERCENT) {
        remarks->texts[REMARK_PERCENT] =
            text_format("'%s' holds percentages: 12%% is read as 0.12", name);
    }
    if (*column->format.unit) {
        remarks->texts[REMARK_UNITS] = text_format(
            "'%s' is read as numbers, without their unit '%s'", name, column->format.unit);
    }
    if (conversion->notation & NUMBER_FLAGGED) {
        remarks->texts[REMARK_FLAGS] =
            text_format("in '%s', flags after numbers, such as p or *, are left out", name);
    }
    if (conversion->notation & NUMBER_LONG) {
        remarks->texts[REMARK_ROUNDED] =
            text_format("in '%s', numbers are rounded to about 16 digits", name);
    }
    if (conversion->notation & DATE_ZONE_ASSUMED) {
        remarks->texts[REMARK_ZONES] = text_format("in '%s', %s", name, zone_assumptions);
    }
    const unsigned currencies = conversion->notation & NUMBER_CURRENCIES;
    if (currencies & (currencies - 1)) {
        remarks->texts[REMARK_CURRENCIES] =
            text_format("'%s' mixes currencies, whose amounts are read as they stand", name);
    }
}

void remark_on_mark(Remarks *remarks, const RawColumn *raw, const Column *column)
{
    const char mark = column->format.decimal;
    for (size_t i = 0; i < raw->dictionary.count; i++) {
        BareNumber bare;
        const char *text = unit_remove(raw->dictionary.items[i].text, column->format.unit, &bare);
        double taken;
        double other;
        unsigned notation = 0;
        if (number_read(text, mark, &taken, &notation) &&
            number_read(text, number_other_mark(mark), &other, &notation) && taken != other) {
            remarks->texts[REMARK_DECIMAL_MARK] =
                text_format("in '%s', %s is read as %s; decimal=%s would read it as %s",
                            column->name, text, number_exact(taken).chars,
                            mark == ',' ? "point" : "comma", number_exact(other).chars);
            return;
        }
    }
}

static void remark_on_order(Remarks *remarks, const char *name, const Evidence *evidence)
{
    char *command = retype_advice(name, "date format=dmy");
    remarks->texts[REMARK_DATE_ORDER] =
        text_format("'%s' stays text: %s; settle it with %s or format=mdy", name,
                    evidence->day_first > evidence->either_first
                        ? "some dates have the day first and some the month"
                        : "no cell says whether the day or the month comes first",
                    command);
    free(command);
}

static void remark_on_text(Remarks *remarks, const RawColumn *raw, const Column *column,
                           const Conversion *conversion)
{
    char *invalid = describe_invalid(conversion, column->type);
    char *command = retype_advice(column->name, column_type_name(column->type));
    Text text = {0};
    text_add(&text, "'%s' is read as text, since %s; ", column->name, invalid);
    if (conversion->invalid == 1 &&
        conversion->first_invalid_line == raw->dictionary.items[0].line) {
        text_add(&text, "if that line is the header, give skip=%zu; ",
                 conversion->first_invalid_line - 1);
    }
    text_add(&text, "%s makes such cells missing", command);
    remarks->texts[REMARK_LEFT_AS_TEXT] = text_take(&text);
    free(command);
    free(invalid);
}

/* Many different numbers that mostly end alike are measurements, not levels. */
static void remark_on_units(Remarks *remarks, const UnitSurvey *survey, const char *name)
{
    if (survey->distinct > DISTINCT_NEEDED && survey->with > survey->bare + survey->others) {
        char *cell = unicode_clip(survey->example->text, CELL_WIDTH_SHOWN);
        char *command = retype_advice(name, "number");
        remarks->texts[REMARK_MIXED_UNITS] =
            text_format("'%s' is read as text, though most of its numbers carry a unit, as in '%s' "
                        "on line %zu; %s drops that unit, and makes cells with any other missing",
                        name, cell, survey->example->line, command);
        free(command);
        free(cell);
    }
}

static void remark_on_choices(Remarks *remarks, const char *name, bool taken)
{
    char *command = retype_advice(name, taken ? "number decimal=comma" : "category");
    remarks->texts[REMARK_CHOICES] = text_format(
        "in '%s', a cell like 3,4 is read as %s; %s reads it as %s", name,
        taken ? "a multiple choice" : "3.4", command, taken ? "3.4" : "a multiple choice");
    free(command);
}

bool remark_on_levels(Remarks *remarks, const Column *column, const Job *job, Error *error)
{
    const char *pair[2];
    if (!levels_find_alike(column, pair, job, error)) {
        return false;
    }
    if (pair[0]) {
        char *command = retype_advice(column->name, "category fold=yes");
        char *first = unicode_clip(pair[0], CELL_WIDTH_SHOWN);
        char *second = unicode_clip(pair[1], CELL_WIDTH_SHOWN);
        remarks->texts[REMARK_ALIKE_LEVELS] =
            text_format("in '%s', '%s' and '%s' are different levels; %s merges them", column->name,
                        first, second, command);
        free(second);
        free(first);
        free(command);
    }
    return true;
}

/* Stops once so many cells are words, or the job is cancelled. */
static Evidence weigh(const RawColumn *raw, const char *unit, const Markers *markers,
                      size_t enough_words, const Job *job)
{
    const Dictionary *dictionary = &raw->dictionary;
    Evidence evidence = {0};
    for (size_t i = 0;
         i < dictionary->count && evidence.words < enough_words && !job_cancelled(job); i++) {
        const DictionaryEntry *spelling = &dictionary->items[i];
        BareNumber bare;
        if (!markers_match(markers, spelling->text)) {
            evidence_add(&evidence, markers, unit_remove(spelling->text, unit, &bare),
                         spelling->count);
        }
    }
    return evidence;
}

Evidence infer_evidence(const RawColumn *raw, const char *unit, const Markers *markers,
                        const Job *job)
{
    return weigh(raw, unit, markers, SIZE_MAX, job);
}

static size_t significant_digits(const char *whole)
{
    whole += strspn(whole, "+-0");
    size_t length = strlen(whole);
    while (length > 0 && whole[length - 1] == '0') {
        length--;
    }
    return length;
}

/* Codes have digits that a double does not hold. A few vast amounts among others are not codes,
 * unless rounding would merge them or the name says so. */
static bool remark_on_rounding(Remarks *remarks, const RawColumn *raw, const char *name,
                               Error *error)
{
    const Dictionary *dictionary = &raw->dictionary;
    Arena arena = {0};
    uint64_t *keys = ARENA_ARRAY(&arena, uint64_t, dictionary->count);
    int32_t *numbers = ARENA_ARRAY(&arena, int32_t, dictionary->count);
    size_t count = 0;
    size_t distinct = 0;
    size_t rounded = 0;
    bool ok = arena_ok(&arena, error);
    for (size_t i = 0; ok && i < dictionary->count; i++) {
        double value;
        unsigned notation = 0;
        if (number_read(dictionary->items[i].text, '.', &value, &notation) &&
            notation & NUMBER_LONG) {
            keys[count++] = distinct_key(value);
            rounded += significant_digits(dictionary->items[i].text) > DBL_DIG;
        }
    }
    ok = ok && distinct_keys(keys, count, SIZE_MAX, numbers, &distinct, error);
    if (ok && (distinct < count || 2 * rounded > dictionary->count ||
               (rounded > 0 && usable_is_id_name(name)))) {
        char *command = retype_advice(name, "number");
        remarks->texts[REMARK_LEFT_AS_TEXT] = text_format(
            "'%s' is read as text, since its numbers are too long to hold exactly; %s rounds them",
            name, command);
        free(command);
    }
    arena_free(&arena);
    return ok;
}

/* Leaves *column NULL if too many cells are invalid, or for a tick box, whose blanks are a level.
 */
static bool try_values(const RawColumn *raw, const char *name, const TypeVerdict *verdict,
                       const Markers *markers, Remarks *remarks, Column **column, Error *error)
{
    Conversion conversion;
    Column *values = raw_column_to_values(raw, name, verdict->type, &verdict->format, markers,
                                          &conversion, error);
    if (!values) {
        return false;
    }
    if (conversion.invalid == 0 && raw->dictionary.count <= 2 && usable_is_tick_box(values)) {
        column_release(values);
    } else if (conversion.invalid == 0 ||
               invalid_cells_are_few(values->values, values->rows, conversion.invalid)) {
        remark_on_values(remarks, values, &conversion);
        if (verdict->doubtful) {
            remark_on_mark(remarks, raw, values);
        }
        *column = values;
    } else {
        remark_on_text(remarks, raw, values, &conversion);
        column_release(values);
    }
    free(conversion.first_invalid);
    return true;
}

/* None, a dash and stars are missing only among numbers, and so need a number to be among. */
static bool has_levels(const RawColumn *raw, const Markers *markers)
{
    for (size_t i = 0; i < raw->dictionary.count; i++) {
        const char *text = raw->dictionary.items[i].text;
        if (text_equal(text, "None") || text_equal(text, "none") || text_equal(text, "-") ||
            *text == '*') {
            return !markers_match(markers, text);
        }
    }
    return false;
}

Column *infer_category(RawColumn *raw, const char *name, bool fold, const Markers *markers,
                       const Job *job, Error *error)
{
    Column *column =
        raw_column_to_text(raw, name, markers, raw_column_keeps_na(raw, markers), error);
    if (column &&
        !((!fold || levels_fold(column, job, error)) && levels_make_category(column, error))) {
        column_release(column);
        return NULL;
    }
    return column;
}

Column *infer_column(RawColumn *raw, const char *name, const Markers *markers,
                     const MarkHints *hints, Remarks *remarks, const Job *job, Error *error)
{
    Evidence evidence = weigh(raw, "", markers, raw->rows / 2 + 1, job);
    TypeVerdict verdict = evidence_judge(&evidence, hints);
    const UnitSurvey survey =
        verdict.type == COLUMN_TEXT ? unit_survey(&raw->dictionary, markers) : (UnitSurvey){0};
    if (unit_is_evident(&survey)) {
        evidence = infer_evidence(raw, survey.unit, markers, job);
        verdict = evidence_judge_numbers(&evidence, hints);
        memcpy(verdict.format.unit, survey.unit, sizeof survey.unit);
    } else if (verdict.choices ||
               (verdict.type == COLUMN_NUMBER && evidence_doubts_choices(&evidence, hints))) {
        remark_on_choices(remarks, name, verdict.choices);
    }
    if (!job_check(job, error)) {
        return NULL;
    }
    const bool unordered_dates = verdict.type == COLUMN_DATE && verdict.doubtful;
    if (verdict.type == COLUMN_NUMBER && evidence.notation & NUMBER_LONG &&
        !remark_on_rounding(remarks, raw, name, error)) {
        return NULL;
    }
    Column *column = NULL;
    if (unordered_dates) {
        remark_on_order(remarks, name, &evidence);
    } else if (verdict.type != COLUMN_TEXT && !remarks->texts[REMARK_LEFT_AS_TEXT] &&
               (evidence.cells > 0 || !has_levels(raw, markers))) {
        if (!try_values(raw, name, &verdict, markers, remarks, &column, error) || column) {
            raw_column_free(raw);
            return column;
        }
    }
    remark_on_units(remarks, &survey, name);
    column = raw_column_to_text(raw, name, markers, raw_column_keeps_na(raw, markers), error);
    if (column && !unordered_dates && !levels_are_free_text(column) &&
        !(levels_make_category(column, error) && remark_on_levels(remarks, column, job, error))) {
        column_release(column);
        return NULL;
    }
    return column;
}

void remarks_to_notes(Remarks *remarks, size_t count, Strings *notes)
{
    for (size_t kind = 0; kind < REMARK_KINDS; kind++) {
        size_t total = 0;
        for (size_t c = 0; c < count; c++) {
            total += remarks[c].texts[kind] != NULL;
        }
        size_t shown = 0;
        for (size_t c = 0; c < count && shown < REMARKS_SHOWN; c++) {
            const char *text = remarks[c].texts[kind];
            if (text && ++shown == REMARKS_SHOWN && total > shown) {
                strings_add(notes, "%s (likewise in %zu more column%s)", text, total - shown,
                            text_plural(total - shown));
            } else if (text) {
                strings_add(notes, "%s", text);
            }
        }
    }
    for (size_t c = 0; c < count; c++) {
        remarks_free(&remarks[c]);
    }
}

void remarks_free(Remarks *remarks)
{
    for (size_t kind = 0; kind < REMARK_KINDS; kind++) {
        free(remarks->texts[kind]);
    }
    *remarks = (Remarks){0};
}
