/* An xlsx workbook: the one table in it, or the sheet that the user names. */
#include "base/unicode.h"
#include "data/read/formats/choices.h"
#include "data/read/formats/worksheet.h"

#include <stdlib.h>

enum { PROBED_ROWS = 200 };

typedef struct {
    Source source;
    Container *container;
    Workbook book;
    Worksheet sheet;
} Xlsx;

/* How likely a sheet is to be the table. A page of notes has one cell in a row. */
typedef enum { SHEET_EMPTY, SHEET_HIDDEN, SHEET_NOTES, SHEET_TABLE } SheetRank;

static bool rank_sheet(Workbook *book, size_t index, SheetRank *rank, Error *error)
{
    Worksheet sheet;
    Buffer text = {0};
    bool ok = worksheet_open(&sheet, book, index, error);
    while (ok && !sheet.xml.ended && sheet.wide_rows < 2 && sheet.filled_rows < PROBED_ROWS) {
        text.size = 0;
        ok = worksheet_advance(&sheet, &text, error);
    }
    const bool is_table = sheet.wide_rows >= 2 || sheet.filled_rows >= PROBED_ROWS;
    *rank = sheet.filled_rows == 0       ? SHEET_EMPTY
            : book->sheets[index].hidden ? SHEET_HIDDEN
            : is_table                   ? SHEET_TABLE
                                         : SHEET_NOTES;
    worksheet_close(&sheet);
    free(text.bytes);
    return ok;
}

static bool find_only_table(Workbook *book, const char *list, size_t *index, Strings *notes,
                            Error *error)
{
    size_t counts[SHEET_TABLE + 1] = {0};
    SheetRank best = SHEET_EMPTY;
    for (size_t i = 0; i < book->sheet_count && counts[SHEET_TABLE] < 2; i++) {
        SheetRank rank;
        if (!rank_sheet(book, i, &rank, error)) {
            return false;
        }
        counts[rank]++;
        *index = rank > best ? i : *index;
        best = MAX(best, rank);
    }
    if (best > SHEET_EMPTY && counts[best] > 1) {
        return FAIL(error, "it has the sheets %s; choose one with sheet=", list);
    }
    if (counts[SHEET_EMPTY] + 1 < book->sheet_count) {
        strings_add(notes, "read the sheet '%s', of %s; sheet= chooses another",
                    book->sheet_names.items[*index], list);
    }
    return true;
}

/* A name comes before a number, as sheets are often called 2023. */
static bool find_named(const Workbook *book, const char *wanted, const char *list, size_t *index,
                       Error *error)
{
    char *folded = unicode_fold(wanted);
    *index = strings_find(&book->sheet_names, wanted);
    for (size_t i = 0; i < book->sheet_count && *index == book->sheet_count; i++) {
        char *name = unicode_fold(book->sheet_names.items[i]);
        *index = text_equal(name, folded) ? i : *index;
        free(name);
    }
    free(folded);
    if (*index == book->sheet_count && !wanted[strspn(wanted, "0123456789")]) {
        *index = strtoul(wanted, NULL, 10) - 1;
    }
    return *index < book->sheet_count ||
           FAIL(error, "it has no sheet '%s'; its sheets are %s", wanted, list);
}

static bool convert(Source *source, Buffer *text, Error *error)
{
    Xlsx *xlsx = (Xlsx *)source;
    Worksheet *sheet = &xlsx->sheet;
    for (const size_t enough = text->size + INPUT_PIECE_SIZE;
         text->size < enough && !sheet->xml.ended;) {
        if (!worksheet_advance(sheet, text, error)) {
            return false;
        }
    }
    const ZipFile *zip = &xlsx->book.zip;
    source->drained = sheet->xml.ended;
    source->progress = (double)(zip->given - sheet->xml.unparsed) / (double)MAX(zip->size, 1);
    if (source->drained && sheet->unsaved_formulas > 0) {
        strings_add(&xlsx->container->notes,
                    "read %s formula%s with no saved value as missing; open the workbook in a "
                    "spreadsheet and save it",
                    number_grouped(sheet->unsaved_formulas).chars,
                    text_plural(sheet->unsaved_formulas));
    }
    return true;
}

static void release_xlsx(Source *source)
{
    Xlsx *xlsx = (Xlsx *)source;
    worksheet_close(&xlsx->sheet);
    workbook_close(&xlsx->book);
}

static bool open_xlsx(Source **source, Container *container, Error *error)
{
    static const SourceType type = {convert, release_xlsx};
    Xlsx *xlsx = source_new(&type, sizeof *xlsx, *source);
    *source = &xlsx->source;
    xlsx->container = container;
    Workbook *book = &xlsx->book;
    if (!workbook_open(book, xlsx->source.inner, container, error)) {
        return false;
    }
    ReadOptions *options = &container->options;
    char *list = choices_list(&book->sheet_names);
    size_t index = 0;
    const bool found = options->sheet
                           ? find_named(book, options->sheet, list, &index, error)
                           : find_only_table(book, list, &index, &container->notes, error);
    free(list);
    if (!found || !worksheet_open(&xlsx->sheet, book, index, error)) {
        return false;
    }
    container->format = "xlsx";
    container->sheet = mem_string(book->sheet_names.items[index]);
    options->separator = ',';
    options->ragged = options->grid = true;
    xlsx->sheet.decimal_commas = options->decimal == ',';
    return true;
}

/* A zip file whose first member is a part of an Office document. */
static bool is_xlsx(const Buffer *start)
{
    static const char *const parts[] = {"[Content_Types].xml", "_rels/", "docProps/", "xl/",
                                        "customXml/"};
    for (size_t i = 0; FORMAT_HAS(start, 0, "PK\3\4") && i < COUNT_OF(parts); i++) {
        if (format_has_bytes(start, ZIP_FIRST_NAME_AT, parts[i], strlen(parts[i]))) {
            return true;
        }
    }
    return false;
}

const InputFormat xlsx_format = {FORMAT_BINARY, is_xlsx, open_xlsx};
