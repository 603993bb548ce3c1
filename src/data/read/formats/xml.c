#include "data/read/formats/xml.h"

#include "data/read/tokens.h"

#include <expat.h>
#include <stdlib.h>

/* expat holds an unfinished tag, and each open element, in memory. */
enum { LONGEST_QUIET = 2 * FIELD_SIZE_LIMIT, DEEPEST = 64, STEP = 16 * 1024 };

static const char *local_name(const char *name)
{
    for (const char *at = name; *at; at++) {
        name = *at == ':' ? at + 1 : name;
    }
    return name;
}

const char *xml_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2) {
        const char *own = local_name(attributes[0]);
        if (*own == *name && xml_is(own, name)) {
            return attributes[1];
        }
    }
    return "";
}

static bool refuse(const Xml *xml, const char *fault, Error *error)
{
    return FAIL(error,
                "the workbook is damaged (%s: %s); open it in a spreadsheet and save it again",
                xml->name, fault);
}

static void stop_unless(Xml *xml, bool ok)
{
    if (!ok) {
        xml->failed = true;
        XML_StopParser(xml->parser, XML_FALSE);
    }
}

static void on_start(void *context, const char *element, const char **attributes)
{
    Xml *xml = context;
    xml->quiet = 0;
    if (!xml->failed) {
        stop_unless(xml, ++xml->depth > DEEPEST ? refuse(xml, "nested too deeply", xml->error)
                                                : xml->handlers->start(xml, local_name(element),
                                                                       attributes, xml->error));
    }
}

static void on_end(void *context, const char *element)
{
    Xml *xml = context;
    xml->depth--;
    if (!xml->failed && xml->handlers->end) {
        stop_unless(xml, xml->handlers->end(xml, local_name(element), xml->error));
    }
}

static void on_text(void *context, const char *text, int length)
{
    Xml *xml = context;
    if (!xml->failed && xml->keeps_text) {
        stop_unless(xml, xml->text.size > FIELD_SIZE_LIMIT
                             ? refuse(xml, "a cell is longer than the limit of 1 MiB", xml->error)
                             : buffer_add(&xml->text, text, (size_t)length, xml->error));
    }
}

/* No workbook has one, and its entities could expand without end. */
static void on_doctype(void *context, const char *, const char *, const char *, int)
{
    Xml *xml = context;
    stop_unless(xml, refuse(xml, "it has a DOCTYPE", xml->error));
}

bool xml_open(Xml *xml, ZipFile *zip, size_t member, const XmlHandlers *handlers, void *context,
              Error *error)
{
    *xml = (Xml){.context = context,
                 .handlers = handlers,
                 .zip = zip,
                 .name = zip->names.items[member],
                 .parser = XML_ParserCreate(NULL)};
    if (!xml->parser) {
        return FAIL(error, "out of memory for opening the workbook");
    }
    XML_SetUserData(xml->parser, xml);
    XML_SetElementHandler(xml->parser, on_start, on_end);
    XML_SetCharacterDataHandler(xml->parser, on_text);
    XML_SetStartDoctypeDeclHandler(xml->parser, on_doctype);
    return buffer_add(&xml->text, "", 0, error) && zip_select(zip, member, error);
}

void xml_close(Xml *xml)
{
    XML_ParserFree(xml->parser);
    free(xml->text.bytes);
    free(xml->piece.bytes);
    *xml = (Xml){0};
}

bool xml_advance(Xml *xml, Error *error)
{
    if (xml->unparsed == 0) {
        xml->piece.size = 0;
        if (!zip_read(xml->zip, &xml->piece, error)) {
            return false;
        }
        xml->unparsed = xml->piece.size;
    }
    const char *from = xml->piece.bytes + xml->piece.size - xml->unparsed;
    const size_t size = MIN(xml->unparsed, STEP);
    xml->unparsed -= size;
    xml->quiet += size;
    xml->ended = xml->zip->ended && xml->unparsed == 0;
    xml->error = error;
    if (XML_Parse(xml->parser, from, (int)size, xml->ended) != XML_STATUS_OK) {
        return !xml->failed && refuse(xml, XML_ErrorString(XML_GetErrorCode(xml->parser)), error);
    }
    return xml->quiet <= LONGEST_QUIET || refuse(xml, "an element is too long", error);
}

bool xml_parse(ZipFile *zip, size_t member, const XmlHandlers *handlers, void *context,
               Error *error)
{
    Xml xml;
    bool ok = xml_open(&xml, zip, member, handlers, context, error);
    while (ok && !xml.ended) {
        ok = xml_advance(&xml, error);
    }
    xml_close(&xml);
    return ok;
}
