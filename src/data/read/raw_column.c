#include "data/read/raw_column.h"

#include "base/text.h"
#include "data/read/date.h"
#include "data/read/levels.h"
#include "data/read/number.h"
#include "data/read/unit.h"
#include "data/read/zone.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

bool raw_column_add(RawColumn *raw, const CellText *cells, size_t count, Error *error)
{
    if (!mem_reserve(&raw->codes, &raw->capacity, raw->rows + count, sizeof(int32_t), error)) {
        return false;
    }
    int32_t *codes = raw->codes + raw->rows;
    raw->rows += count;
    return dictionary_add_cells(&raw->dictionary, cells, count, codes, error);
}

void raw_column_free(RawColumn *raw)
{
    dictionary_free(&raw->dictionary);
    free(raw->codes);
    *raw = (RawColumn){0};
}

bool raw_column_from_column(RawColumn *raw, const Column *column, Error *error)
{
    Text text = {0};
    bool ok = true;
    for (size_t row = 0; ok && row < column->rows; row++) {
        text.length = 0;
        column_format(column, row, &text);
        ok = raw_column_add(raw, &(CellText){text_chars(&text), text.length, 0}, 1, error);
    }
    text_free(&text);
    return ok;
}

static double convert(const DictionaryEntry *spelling, ColumnType type, const CellFormat *format,
                      const Markers *markers, Conversion *conversion)
{
    const char *text = spelling->text;
    double value = NAN;
    if (markers_match(markers, text)) {
        return NAN;
    }
    BareNumber bare;
    text = unit_remove(text, format->unit, &bare);
    if (type == COLUMN_DATE) {
        if (date_read(text, format->dates, &value)) {
            conversion->notation |= zone_is_assumed(text) ? DATE_ZONE_ASSUMED : 0;
            return value;
        }
    } else if (number_read(text, format->decimal == ',' ? ',' : '.', &value,
                           &conversion->notation)) {
        markers_apply(markers, &value, 1);
        return value;
    }
    if (!missing_among_numbers(markers, text)) {
        if (conversion->invalid == 0) {
            conversion->first_invalid = mem_string(spelling->text);
            conversion->first_invalid_line = spelling->line;
        }
        conversion->invalid += spelling->count;
    }
    return NAN;
}

Column *raw_column_to_values(const RawColumn *raw, const char *name, ColumnType type,
                             const CellFormat *format, const Markers *markers,
                             Conversion *conversion, Error *error)
{
    const Dictionary *dictionary = &raw->dictionary;
    *conversion = (Conversion){0};
    double *values = mem_array(dictionary->count, sizeof *values, error);
    Column *column = values ? column_new(name, type, raw->rows, error) : NULL;
    if (column) {
        column->format = *format;
        for (size_t i = 0; i < dictionary->count; i++) {
            values[i] = convert(&dictionary->items[i], type, format, markers, conversion);
        }
        for (size_t row = 0; row < raw->rows; row++) {
            column->values[row] = raw->codes[row] < 0 ? NAN : values[raw->codes[row]];
        }
    }
    free(values);
    return column;
}

bool raw_column_keeps_na(const RawColumn *raw, const Markers *markers)
{
    const Dictionary *dictionary = &raw->dictionary;
    size_t codes = 0;
    size_t others = 0;
    for (size_t i = 0; i < dictionary->count && others <= 26 * 26; i++) {
        const unsigned char *text = (const unsigned char *)dictionary->items[i].text;
        if (!missing_among_text(markers, dictionary->items[i].text)) {
            *(isupper(text[0]) && isupper(text[1]) && !text[2] ? &codes : &others) += 1;
        }
    }
    return codes > 0 && codes >= 4 * others && !markers_match(markers, "NA");
}

/* Puts each spelling in normal form, and numbers it by the first that has that form, or as
 * missing. */
static bool group_spellings(Dictionary *dictionary, const Markers *markers, bool keeps_na,
                            int32_t *groups, Error *error)
{
    bool changed = false;
    for (size_t i = 0; i < dictionary->count; i++) {
        DictionaryEntry *item = &dictionary->items[i];
        const bool missing =
            missing_among_text(markers, item->text) && !(keeps_na && strcmp(item->text, "NA") == 0);
        groups[i] = missing ? CODE_MISSING : (int32_t)i;
        char *normal =
            spelling_is_plain(item->text, item->length) ? NULL : spelling_normal(item->text);
        if (normal && strcmp(normal, item->text) != 0) {
            item->text = text_pool_add(&dictionary->texts, normal, strlen(normal), error);
            changed = true;
        }
        free(normal);
        if (!item->text) {
            return false;
        }
    }
    Dictionary forms = {0};
    bool ok = true;
    for (size_t i = 0; ok && changed && i < dictionary->count; i++) {
        ok = groups[i] < 0 ||
             dictionary_first(&forms, dictionary->items[i].text, i, &groups[i], error);
    }
    dictionary_free(&forms);
    return ok;
}

Column *raw_column_to_text(RawColumn *raw, const char *name, const Markers *markers, bool keeps_na,
                           Error *error)
{
    Dictionary *dictionary = &raw->dictionary;
    int32_t *groups = mem_array(dictionary->count, sizeof *groups, error);
    char **levels = mem_array(dictionary->count, sizeof *levels, error);
    Column *column =
        groups && levels && group_spellings(dictionary, markers, keeps_na, groups, error)
            ? column_new(name, COLUMN_TEXT, 0, error)
            : NULL;
    if (!column) {
        free(groups);
        free(levels);
        return NULL;
    }
    for (size_t i = 0; i < dictionary->count; i++) {
        levels[i] = dictionary->items[i].text;
    }
    column->levels = levels;
    column->level_count = dictionary->count;
    column->level_texts = dictionary->texts;
    dictionary->texts = (TextPool){0};
    if (raw->codes) {
        free(column->codes);
        column->codes = raw->codes;
        column->rows = raw->rows;
        raw->codes = NULL;
    }
    levels_merge(column, groups);
    free(groups);
    raw_column_free(raw);
    return column;
}
