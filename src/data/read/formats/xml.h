/* An XML member of a zip file, parsed by expat a piece at a time. */
#pragma once

#include "data/read/formats/zip_file.h"

typedef struct Xml Xml;

/* Names come without their prefixes. `end` may be NULL. One that returns false has set
 * the error. */
typedef struct {
    bool (*start)(Xml *xml, const char *element, const char **attributes, Error *error);
    bool (*end)(Xml *xml, const char *element, Error *error);
} XmlHandlers;

/* Start from {0}. */
struct Xml {
    void *context;
    bool keeps_text; /* handlers set it, and character data then gathers in `text` */
    Buffer text;

    const XmlHandlers *handlers;
    ZipFile *zip;
    const char *name;
    struct XML_ParserStruct *parser;
    Buffer piece;
    size_t unparsed; /* bytes at the end of the piece */
    size_t quiet;    /* bytes since the last element */
    size_t depth;
    Error *error;
    bool failed, ended;
};

/* Close it whether or not this succeeds. */
bool xml_open(Xml *xml, ZipFile *zip, size_t member, const XmlHandlers *handlers, void *context,
              Error *error);
void xml_close(Xml *xml);

/* Parses a little more, unless `ended`. */
bool xml_advance(Xml *xml, Error *error);

/* Opens, parses and closes. */
bool xml_parse(ZipFile *zip, size_t member, const XmlHandlers *handlers, void *context,
               Error *error);

/* "" if the element has none of that name. */
const char *xml_attribute(const char **attributes, const char *name);

static inline bool xml_is(const char *name, const char *wanted)
{
    return strcmp(name, wanted) == 0;
}
