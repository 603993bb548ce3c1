#include "data/read/formats/format.h"

#include "data/read/formats/foreign.h"

#include <csv.h>
#include <stdlib.h>

/* The first that recognises a file reads it. */
#define EACH_FORMAT(X) X(gzip) X(xz) X(bzip2) X(zstd) X(xlsx) X(zip) X(arff)

#define DECLARE(name) extern const InputFormat name##_format;
EACH_FORMAT(DECLARE)

#define ADDRESS(name) &name##_format,
static const InputFormat *const input_formats[] = {EACH_FORMAT(ADDRESS)};

enum { MOST_LAYERS = 4 };

void container_free(Container *container)
{
    free(container->member);
    free(container->sheet);
    free(container->nominal);
    strings_free(&container->notes);
}

static const InputFormat *recognise(const Buffer *start, FormatKind kind)
{
    for (size_t i = 0; i < COUNT_OF(input_formats); i++) {
        if (input_formats[i]->kind == kind && input_formats[i]->recognises(start)) {
            return input_formats[i];
        }
    }
    return NULL;
}

bool formats_open(Source **source, FormatKind kind, Container *container, Error *error)
{
    for (size_t layers = 0; !container->format; layers++) {
        if (!source_peek(*source, error) ||
            !foreign_check(&(*source)->peeked, kind, container, error)) {
            return false;
        }
        const InputFormat *format = recognise(&(*source)->peeked, kind);
        if (!format) {
            break;
        }
        if (layers == MOST_LAYERS) {
            return FAIL(error, "it is packed more than the limit of %d times over; unpack it",
                        MOST_LAYERS);
        }
        if (!format->open(source, container, error)) {
            return false;
        }
        container->unpacked = true;
    }
    return true;
}

bool format_add_cell(Buffer *text, const char *cell, size_t length, Error *error)
{
    bool plain = length == 0 || cell[0] != '#'; /* which could start a comment */
    for (size_t i = 0; plain && i < length; i++) {
        plain = cell[i] != ',' && cell[i] != '"' && cell[i] != '\n' && cell[i] != '\r';
    }
    if (plain) {
        return buffer_add(text, cell, length, error);
    }
    const size_t room = 2 * length + 2;
    if (!buffer_make_room(text, room, error)) {
        return false;
    }
    text->size += csv_write(text->bytes + text->size, room, cell, length);
    return true;
}
