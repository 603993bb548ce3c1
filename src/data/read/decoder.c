#include "data/read/decoder.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>

enum { UTF8_GROWTH = 12 /* TSCII makes four letters of one byte */ };

typedef struct {
    Source source;
    iconv_t converter;
    Buffer encoded; /* ends with the part of a character that the last piece cut off */
} Decoder;

static bool decode(Source *source, Buffer *text, Error *error)
{
    Decoder *decoder = (Decoder *)source;
    Buffer *encoded = &decoder->encoded;
    if (!source_read(source->inner, encoded, error)) {
        return false;
    }
    size_t room = encoded->size * UTF8_GROWTH + 16;
    if (!buffer_make_room(text, room, error)) {
        return false;
    }
    source->drained = source_ended(source->inner);
    source->progress = source_progress(source->inner, 0);
    char *from = encoded->bytes;
    char *to = text->bytes + text->size;
    const bool stopped = iconv(decoder->converter, &from, &encoded->size, &to, &room) == (size_t)-1;
    if (stopped && (errno == EILSEQ || source->drained)) {
        *to++ = '\xff';
        source->drained = true;
    } else if (source->drained) {
        /* Some decoders hold a letter back, in case an accent follows it. */
        iconv(decoder->converter, NULL, NULL, &to, &room);
    }
    text->size = (size_t)(to - text->bytes);
    memmove(encoded->bytes, from, encoded->size);
    return true;
}

static void release_decoder(Source *source)
{
    Decoder *decoder = (Decoder *)source;
    iconv_close(decoder->converter);
    free(decoder->encoded.bytes);
}

bool decoder_open(Source **source, const char *encoding, Error *error)
{
    static const SourceType type = {decode, release_decoder};
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        return FAIL(error,
                    "no encoding '%s'; try latin1, cp1252 or utf-16 (`iconv -l` lists them all)",
                    encoding);
    }
    Decoder *decoder = source_new(&type, sizeof *decoder, *source);
    decoder->converter = converter;
    *source = &decoder->source;
    return true;
}
