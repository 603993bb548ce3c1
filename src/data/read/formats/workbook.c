#include "data/read/formats/workbook.h"

#include "data/read/dictionary.h"
#include "data/read/formats/foreign.h"

#include <stdlib.h>
#include <strings.h>
#include <utf8proc.h>

#define NO_MEMBER SIZE_MAX

enum { MOST_PARTS = 100000 };

/* The state of the parsers below. In each index, a spelling's `line` holds what it stands for. */
typedef struct {
    Workbook *book;
    Dictionary members; /* by name, in lower case */
    char *folder;       /* of the part whose relationships are being read */
    size_t main_part, strings_part, styles_part;
    Dictionary worksheets;     /* members, by the id of their relationship */
    Dictionary number_formats; /* styles, by id */
    bool in_cell_styles, phonetic;
} Parts;

static bool index_add(Dictionary *index, const char *key, size_t value, Error *error)
{
    int32_t code;
    return dictionary_add(index, key, strlen(key), value, &code, error);
}

static size_t index_find(const Dictionary *index, const char *key, size_t otherwise)
{
    const int32_t code = dictionary_find(index, key, strlen(key));
    return code < 0 || !index->items ? otherwise : index->items[code].line;
}

/* Writers differ in letter case and in their slashes. The caller frees it. */
static char *part_key(const char *folder, const char *name)
{
    char *key = text_format("%s%s", *name == '/' ? "" : folder, name + (*name == '/'));
    for (char *at = key; *at; at++) {
        *at = (char)(*at == '\\' ? '/' : *at >= 'A' && *at <= 'Z' ? *at | ' ' : *at);
    }
    return key;
}

static size_t find_part(const Parts *parts, const char *name)
{
    char *key = part_key(parts->folder, name);
    const size_t member = index_find(&parts->members, key, NO_MEMBER);
    free(key);
    return member;
}

static bool refuse_missing(const char *part, Error *error)
{
    return FAIL(error,
                "the workbook is damaged (it lacks %.200s); open it in a spreadsheet and "
                "save it again",
                part);
}

static bool on_relationship(Xml *xml, const char *element, const char **attributes, Error *error)
{
    Parts *parts = xml->context;
    const char *kind = strrchr(xml_attribute(attributes, "Type"), '/');
    if (!xml_is(element, "Relationship") || !kind) {
        return true;
    }
    const char *target = xml_attribute(attributes, "Target");
    const size_t member = find_part(parts, target);
    if (xml_is(kind, "/officeDocument")) {
        parts->main_part = member;
    } else if (xml_is(kind, "/sharedStrings")) {
        parts->strings_part = member;
    } else if (xml_is(kind, "/styles")) {
        parts->styles_part = member;
    } else if (xml_is(kind, "/worksheet")) {
        return member == NO_MEMBER
                   ? refuse_missing(target, error)
                   : index_add(&parts->worksheets, xml_attribute(attributes, "Id"), member, error);
    }
    return true;
}

/* Those of a part, or for "" those of the whole package. */
static bool read_relationships(Parts *parts, const char *part, Error *error)
{
    const char *slash = strrchr(part, '/');
    const char *base = slash ? slash + 1 : part;
    free(parts->folder);
    parts->folder = mem_substring(part, (size_t)(base - part));
    char *name = text_format("_rels/%s.rels", base);
    const size_t member = find_part(parts, name);
    const bool ok = member == NO_MEMBER
                        ? refuse_missing(name, error)
                        : xml_parse(&parts->book->zip, member,
                                    &(XmlHandlers){.start = on_relationship}, parts, error);
    free(name);
    return ok;
}

static bool on_workbook(Xml *xml, const char *element, const char **attributes, Error *error)
{
    const Parts *parts = xml->context;
    Workbook *book = parts->book;
    const char *old_dates = xml_attribute(attributes, "date1904");
    if (xml_is(element, "workbookPr") && *old_dates) {
        book->from_1904 = xml_is(old_dates, "1") || xml_is(old_dates, "true");
    }
    const size_t member =
        index_find(&parts->worksheets, xml_attribute(attributes, "id"), NO_MEMBER);
    if (!xml_is(element, "sheet") || member == NO_MEMBER) {
        return true;
    }
    const char *state = xml_attribute(attributes, "state");
    strings_add(&book->sheet_names, "%.200s", xml_attribute(attributes, "name"));
    *(SheetPart *)PUSH(book->sheets, book->sheet_count) =
        (SheetPart){member, .hidden = *state && !xml_is(state, "visible")};
    return book->sheet_count < MOST_PARTS ||
           FAIL(error, "it has more than the limit of 100,000 sheets; save one by itself");
}

static bool on_style(Xml *xml, const char *element, const char **attributes, Error *error)
{
    Parts *parts = xml->context;
    Workbook *book = parts->book;
    const char *id = xml_attribute(attributes, "numFmtId");
    if (xml->depth == 2) {
        parts->in_cell_styles = xml_is(element, "cellXfs");
    }
    if (xml->depth == 3 && xml_is(element, "numFmt")) {
        return index_add(&parts->number_formats, id,
                         cell_style_of_code(xml_attribute(attributes, "formatCode")), error);
    }
    if (!parts->in_cell_styles || !xml_is(element, "xf")) {
        return true;
    }
    if (!mem_reserve(&book->styles, &book->style_capacity, book->style_count + 1,
                     sizeof *book->styles, error)) {
        return false;
    }
    book->styles[book->style_count++] =
        (CellStyle)index_find(&parts->number_formats, id, cell_style_of_id(strtoul(id, NULL, 10)));
    return true;
}

/* A Japanese cell carries its pronunciation too. */
void workbook_string_start(Xml *xml, const char *element, bool *phonetic)
{
    *phonetic = *phonetic || xml_is(element, "rPh");
    xml->keeps_text = !*phonetic && xml_is(element, "t");
}

void workbook_string_end(Xml *xml, const char *element, bool *phonetic)
{
    *phonetic = *phonetic && !xml_is(element, "rPh");
    xml->keeps_text = false;
}

void workbook_unescape(Buffer *text)
{
    const size_t length = strlen("_x000D_");
    char *to = memchr(text->bytes, '_', text->size);
    if (!to) {
        return;
    }
    text->bytes[text->size] = '\0';
    for (const char *at = to; *at;) {
        const bool escape = at[0] == '_' && at[1] == 'x' &&
                            strspn(at + 2, "0123456789abcdefABCDEF") == 4 && at[length - 1] == '_';
        const utf8proc_int32_t code = escape ? (utf8proc_int32_t)strtol(at + 2, NULL, 16) : 0;
        if (code > 0 && utf8proc_codepoint_valid(code)) {
            to += utf8proc_encode_char(code, (utf8proc_uint8_t *)to);
            at += length;
        } else {
            *to++ = *at++;
        }
    }
    text->size = (size_t)(to - text->bytes);
}

static bool on_string_start(Xml *xml, const char *element, const char **, Error *)
{
    workbook_string_start(xml, element, &((Parts *)xml->context)->phonetic);
    return true;
}

static bool on_string_end(Xml *xml, const char *element, Error *error)
{
    Parts *parts = xml->context;
    Workbook *book = parts->book;
    workbook_string_end(xml, element, &parts->phonetic);
    if (!xml_is(element, "si")) {
        return true;
    }
    workbook_unescape(&xml->text);
    if (!buffer_add(&book->strings, xml->text.bytes, xml->text.size, error) ||
        !mem_reserve(&book->string_ends, &book->string_capacity, book->string_count + 1,
                     sizeof *book->string_ends, error)) {
        return false;
    }
    book->string_ends[book->string_count++] = book->strings.size;
    xml->text.size = 0;
    return true;
}

static bool read_strings(Parts *parts, Error *error)
{
    ZipFile *zip = &parts->book->zip;
    return zip_select(zip, parts->strings_part, error) &&
           mem_admit((double)zip->size, "the workbook's text", error) &&
           xml_parse(zip, parts->strings_part, &(XmlHandlers){on_string_start, on_string_end},
                     parts, error);
}

static bool read_parts(Parts *parts, const Container *container, Error *error)
{
    ZipFile *zip = &parts->book->zip;
    bool ok = true;
    for (size_t member = 0; ok && member < zip->names.count; member++) {
        char *key = part_key("", zip->names.items[member]);
        ok = index_add(&parts->members, key, member, error);
        free(key);
    }
    if (!ok || !read_relationships(parts, "", error)) {
        return false;
    }
    const size_t main_part = parts->main_part;
    if (main_part == NO_MEMBER) {
        return refuse_missing("its list of sheets", error);
    }
    if (strstr(zip->names.items[main_part], ".bin")) {
        return foreign_refuse_spreadsheet("a binary workbook (xlsb)", container, error);
    }
    return read_relationships(parts, zip->names.items[main_part], error) &&
           xml_parse(zip, main_part, &(XmlHandlers){.start = on_workbook}, parts, error) &&
           (parts->book->sheet_count > 0 ||
            FAIL(error, "it is an Office document with no worksheet; copy its table into one")) &&
           (parts->styles_part == NO_MEMBER ||
            xml_parse(zip, parts->styles_part, &(XmlHandlers){.start = on_style}, parts, error)) &&
           (parts->strings_part == NO_MEMBER || read_strings(parts, error));
}

bool workbook_open(Workbook *book, Source *source, const Container *container, Error *error)
{
    Parts parts = {
        .book = book, .main_part = NO_MEMBER, .strings_part = NO_MEMBER, .styles_part = NO_MEMBER};
    const bool ok =
        zip_open(&book->zip, source, container->job, error) && read_parts(&parts, container, error);
    dictionary_free(&parts.members);
    dictionary_free(&parts.worksheets);
    dictionary_free(&parts.number_formats);
    free(parts.folder);
    return ok;
}

void workbook_close(Workbook *book)
{
    zip_close(&book->zip);
    strings_free(&book->sheet_names);
    free(book->sheets);
    free(book->styles);
    free(book->strings.bytes);
    free(book->string_ends);
}
