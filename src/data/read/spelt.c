#include "data/read/spelt.h"

#include "base/text.h"
#include "data/read/date.h"
#include "data/read/levels.h"
#include "data/read/number.h"
#include "data/read/unit.h"
#include "data/read/zone.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

bool spelt_add(Spelt *spelt, const CellText *cells, size_t count, Error *error)
{
    if (!mem_reserve(&spelt->codes, &spelt->capacity, spelt->rows + count, sizeof(int32_t),
                     error)) {
        return false;
    }
    int32_t *codes = spelt->codes + spelt->rows;
    spelt->rows += count;
    return spellings_add_cells(&spelt->spellings, cells, count, codes, error);
}

void spelt_free(Spelt *spelt)
{
    spellings_free(&spelt->spellings);
    free(spelt->codes);
    *spelt = (Spelt){0};
}

bool spelt_from_column(Spelt *spelt, const Column *column, Error *error)
{
    Text text = {0};
    bool ok = true;
    for (size_t row = 0; ok && row < column->rows; row++) {
        text.length = 0;
        column_format(column, row, &text);
        ok = spelt_add(spelt, &(CellText){text_chars(&text), text.length, 0}, 1, error);
    }
    text_free(&text);
    return ok;
}

static double convert(const Spelling *spelling, ColumnType type, const CellFormat *format,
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
            conversion->dress |= zone_is_assumed(text) ? DATE_ZONE_ASSUMED : 0;
            return value;
        }
    } else if (number_read(text, format->decimal == ',' ? ',' : '.', &value, &conversion->dress)) {
        markers_apply(markers, &value, 1);
        return value;
    }
    if (!missing_among_numbers(markers, text)) {
        if (conversion->odd == 0) {
            conversion->first_odd = mem_string(spelling->text);
            conversion->first_odd_line = spelling->line;
        }
        conversion->odd += spelling->count;
    }
    return NAN;
}

Column *spelt_to_values(const Spelt *spelt, const char *name, ColumnType type,
                        const CellFormat *format, const Markers *markers, Conversion *conversion,
                        Error *error)
{
    const Spellings *spellings = &spelt->spellings;
    *conversion = (Conversion){0};
    double *values = mem_array(spellings->count, sizeof *values, error);
    Column *column = values ? column_new(name, type, spelt->rows, error) : NULL;
    if (column) {
        column->format = *format;
        for (size_t i = 0; i < spellings->count; i++) {
            values[i] = convert(&spellings->items[i], type, format, markers, conversion);
        }
        for (size_t row = 0; row < spelt->rows; row++) {
            column->values[row] = spelt->codes[row] < 0 ? NAN : values[spelt->codes[row]];
        }
    }
    free(values);
    return column;
}

bool spelt_keeps_na(const Spelt *spelt, const Markers *markers)
{
    const Spellings *spellings = &spelt->spellings;
    size_t codes = 0;
    size_t others = 0;
    for (size_t i = 0; i < spellings->count && others <= 26 * 26; i++) {
        const unsigned char *text = (const unsigned char *)spellings->items[i].text;
        if (!missing_among_text(markers, spellings->items[i].text)) {
            *(isupper(text[0]) && isupper(text[1]) && !text[2] ? &codes : &others) += 1;
        }
    }
    return codes > 0 && codes >= 4 * others && !markers_match(markers, "NA");
}

/* Puts each spelling in normal form, and numbers it by the first that has that form, or as
 * missing. */
static bool group_spellings(Spellings *spellings, const Markers *markers, bool keeps_na,
                            int32_t *groups, Error *error)
{
    bool changed = false;
    for (size_t i = 0; i < spellings->count; i++) {
        Spelling *item = &spellings->items[i];
        const bool missing =
            missing_among_text(markers, item->text) && !(keeps_na && strcmp(item->text, "NA") == 0);
        groups[i] = missing ? CODE_MISSING : (int32_t)i;
        char *normal =
            spelling_is_plain(item->text, item->length) ? NULL : spelling_normal(item->text);
        if (normal && strcmp(normal, item->text) != 0) {
            item->text = text_pool_add(&spellings->texts, normal, strlen(normal), error);
            changed = true;
        }
        free(normal);
        if (!item->text) {
            return false;
        }
    }
    Spellings forms = {0};
    bool ok = true;
    for (size_t i = 0; ok && changed && i < spellings->count; i++) {
        ok = groups[i] < 0 ||
             spellings_first(&forms, spellings->items[i].text, i, &groups[i], error);
    }
    spellings_free(&forms);
    return ok;
}

Column *spelt_to_text(Spelt *spelt, const char *name, const Markers *markers, bool keeps_na,
                      Error *error)
{
    Spellings *spellings = &spelt->spellings;
    int32_t *groups = mem_array(spellings->count, sizeof *groups, error);
    char **levels = mem_array(spellings->count, sizeof *levels, error);
    Column *column =
        groups && levels && group_spellings(spellings, markers, keeps_na, groups, error)
            ? column_new(name, COLUMN_TEXT, 0, error)
            : NULL;
    if (!column) {
        free(groups);
        free(levels);
        return NULL;
    }
    for (size_t i = 0; i < spellings->count; i++) {
        levels[i] = spellings->items[i].text;
    }
    column->levels = levels;
    column->level_count = spellings->count;
    column->level_texts = spellings->texts;
    spellings->texts = (TextPool){0};
    if (spelt->codes) {
        free(column->codes);
        column->codes = spelt->codes;
        column->rows = spelt->rows;
        spelt->codes = NULL;
    }
    levels_merge(column, groups);
    free(groups);
    spelt_free(spelt);
    return column;
}
