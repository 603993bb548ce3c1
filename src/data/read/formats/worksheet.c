#include "data/read/formats/worksheet.h"

#include "data/read/number.h"

#include <stdlib.h>

enum {
    LAST_ROW = 1 << 24, /* as far as any spreadsheet goes */
    LAST_COLUMN = 16384,
    MOST_PADDING = 32, /* formatted but empty columns may run to the last */
};

static bool refuse(const Worksheet *sheet, const char *fault, Error *error)
{
    return FAIL(error,
                "the workbook is damaged (row %zu %s); open it in a spreadsheet and save it again",
                sheet->row, fault);
}

/* 28 for AB7; 0 if it has no letters. */
static size_t column_of(const char *reference)
{
    size_t column = 0;
    for (; *reference >= 'A' && *reference <= 'Z' && column <= LAST_COLUMN; reference++) {
        column = column * 26 + (size_t)(*reference - 'A' + 1);
    }
    return column;
}

static bool add_run(Buffer *text, char c, size_t count, Error *error)
{
    if (!buffer_make_room(text, count, error)) {
        return false;
    }
    memset(text->bytes + text->size, c, count);
    text->size += count;
    return true;
}

static bool start_row(Worksheet *sheet, const char **attributes, Error *error)
{
    const char *number = xml_attribute(attributes, "r");
    sheet->row = *number ? strtoul(number, NULL, 10) : sheet->row + 1;
    sheet->column = 0;
    return (sheet->cells_in_row == 0 && sheet->row > sheet->rows_written &&
            sheet->row <= LAST_ROW) ||
           refuse(sheet, "is out of order", error);
}

static bool start_cell(Worksheet *sheet, const char **attributes, Error *error)
{
    size_t column = 0;
    size_t style = 0;
    sheet->type = 'n';
    for (; *attributes; attributes += 2) {
        const char *value = attributes[1];
        if (xml_is(attributes[0], "r")) {
            column = column_of(value);
        } else if (xml_is(attributes[0], "s")) {
            style = strtoul(value, NULL, 10);
        } else if (xml_is(attributes[0], "t")) {
            sheet->type = (char)(xml_is(value, "str") ? 'f' : *value);
        }
    }
    sheet->style = style < sheet->book->style_count ? sheet->book->styles[style] : STYLE_NUMBER;
    sheet->has_formula = sheet->has_value = false;
    sheet->xml.text.size = 0;
    sheet->column = column > 0 ? column : sheet->column + 1;
    return sheet->column <= LAST_COLUMN || refuse(sheet, "has too many columns", error);
}

static bool on_start(Xml *xml, const char *element, const char **attributes, Error *error)
{
    Worksheet *sheet = xml->context;
    if (xml_is(element, "c")) {
        return start_cell(sheet, attributes, error);
    }
    if (xml_is(element, "v")) {
        xml->keeps_text = sheet->has_value = true;
    } else if (xml_is(element, "f")) {
        sheet->has_formula = true;
    } else if (xml->depth == 3 && xml_is(element, "row")) {
        return start_row(sheet, attributes, error);
    } else if (xml_is(element, "dimension")) {
        const char *corner = strchr(xml_attribute(attributes, "ref"), ':');
        sheet->declared_width = corner ? column_of(corner + 1) : 0;
    } else {
        workbook_string_start(xml, element, &sheet->phonetic);
    }
    return true;
}

static bool write_cell(Worksheet *sheet, const char *cell, size_t length, Error *error)
{
    if (length == 0) {
        return true;
    }
    if (sheet->column <= sheet->fields_written || sheet->row <= sheet->rows_written) {
        return refuse(sheet, "has its cells out of order", error);
    }
    const size_t blank_rows = sheet->row - sheet->rows_written - 1;
    const size_t commas = sheet->column - MAX(sheet->fields_written, 1);
    sheet->rows_written = sheet->row - 1;
    sheet->fields_written = sheet->column;
    sheet->cells_in_row++;
    return add_run(sheet->text, '\n', blank_rows, error) &&
           add_run(sheet->text, ',', commas, error) &&
           format_add_cell(sheet->text, cell, length, error);
}

static bool write_shared_string(Worksheet *sheet, const char *number, Error *error)
{
    const Workbook *book = sheet->book;
    char *rest;
    const size_t index = strtoul(number, &rest, 10);
    if (rest == number || index >= book->string_count) {
        return refuse(sheet, "uses text that it does not have", error);
    }
    const size_t start = index > 0 ? book->string_ends[index - 1] : 0;
    return write_cell(sheet, book->strings.bytes + start, book->string_ends[index] - start, error);
}

/* Excel writes 1.1 as 1.1000000000000001. A long whole number may be a code, and stays. */
static bool write_number(Worksheet *sheet, const Buffer *text, Error *error)
{
    double value;
    const bool as_it_is = sheet->style == STYLE_NUMBER && !sheet->decimal_commas &&
                          (text->size <= DBL_DIG || !strpbrk(text->bytes, ".eE"));
    if (as_it_is || !number_read_sized(text->bytes, text->size, '.', &value)) {
        return write_cell(sheet, text->bytes, text->size, error);
    }
    NumberText shown = cell_style_format(sheet->style, value, sheet->book->from_1904);
    char *point = sheet->decimal_commas ? strchr(shown.chars, '.') : NULL;
    if (point) {
        *point = ',';
    }
    return write_cell(sheet, shown.chars, strlen(shown.chars), error);
}

static bool end_cell(Worksheet *sheet, Error *error)
{
    Buffer *text = &sheet->xml.text;
    if (text->size == 0) {
        sheet->unsaved_formulas += sheet->has_formula && !(sheet->has_value && sheet->type == 'f');
        return true;
    }
    switch (sheet->type) {
    case 'n':
        return write_number(sheet, text, error);
    case 's':
        return write_shared_string(sheet, text->bytes, error);
    case 'b':
        const char *truth = strchr("0f", *text->bytes) ? "FALSE" : "TRUE";
        return write_cell(sheet, truth, strlen(truth), error);
    default:
        workbook_unescape(text);
        return write_cell(sheet, text->bytes, text->size, error);
    }
}

/* Rows are padded, as a spreadsheet's export pads them, to leave room for remarks further down. */
static bool end_row(Worksheet *sheet, Error *error)
{
    if (sheet->cells_in_row == 0) {
        return true;
    }
    sheet->widest = MAX(sheet->widest, sheet->fields_written);
    const size_t width = MIN(sheet->declared_width, sheet->widest + MOST_PADDING);
    const size_t commas = MAX(width, sheet->fields_written) - sheet->fields_written;
    sheet->filled_rows++;
    sheet->wide_rows += sheet->cells_in_row > 1;
    sheet->rows_written = sheet->row;
    sheet->fields_written = sheet->cells_in_row = 0;
    return add_run(sheet->text, ',', commas, error) && add_run(sheet->text, '\n', 1, error);
}

static bool on_end(Xml *xml, const char *element, Error *error)
{
    Worksheet *sheet = xml->context;
    workbook_string_end(xml, element, &sheet->phonetic);
    return xml_is(element, "c")                        ? end_cell(sheet, error)
           : xml->depth == 2 && xml_is(element, "row") ? end_row(sheet, error)
                                                       : true;
}

bool worksheet_open(Worksheet *sheet, Workbook *book, size_t index, Error *error)
{
    static const XmlHandlers handlers = {on_start, on_end};
    *sheet = (Worksheet){.book = book};
    return xml_open(&sheet->xml, &book->zip, book->sheets[index].member, &handlers, sheet, error);
}

void worksheet_close(Worksheet *sheet)
{
    xml_close(&sheet->xml);
}

bool worksheet_advance(Worksheet *sheet, Buffer *text, Error *error)
{
    sheet->text = text;
    return xml_advance(&sheet->xml, error);
}
