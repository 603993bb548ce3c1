/* gzip, by inflate() itself: gzread() passes over whatever follows a member, and libarchive checks
 * no CRC, so either could lose rows without a word. */
#include "data/read/formats/format.h"

#include <stdlib.h>
#include <zlib.h>

enum { GZIP_ONLY = 16 + MAX_WBITS, GZIP_FIRST_BYTE = 0x1f };

typedef enum { IN_MEMBER, AFTER_MEMBER, IN_PADDING } Place;

typedef struct {
    Source source;
    const Job *job;
    z_stream stream;
    Buffer packed;
    Place place;
} Gzip;

/* Another member may follow, or the zeros that fill a tape's last block. */
static bool start_member(Gzip *gzip, Error *error)
{
    z_stream *stream = &gzip->stream;
    for (; stream->avail_in > 0 && *stream->next_in == 0; stream->avail_in--, stream->next_in++) {
        gzip->place = IN_PADDING;
    }
    if (stream->avail_in == 0) {
        return true;
    }
    if (gzip->place == IN_PADDING || *stream->next_in != GZIP_FIRST_BYTE) {
        return FAIL(error, "plain text follows the gzip data, or it is damaged; compress all of "
                           "the file again");
    }
    gzip->place = IN_MEMBER;
    inflateReset(stream);
    return true;
}

static bool inflate_some(Gzip *gzip, Error *error)
{
    const int status = inflate(&gzip->stream, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) {
        return FAIL(error, "out of memory for reading it");
    }
    gzip->place = status == Z_STREAM_END ? AFTER_MEMBER : IN_MEMBER;
    return status == Z_OK || status == Z_STREAM_END ||
           FAIL(error, "the gzip data is %s; copy or compress the file again",
                status == Z_BUF_ERROR ? "cut short" : "damaged");
}

static bool gunzip(Source *source, Buffer *bytes, Error *error)
{
    Gzip *gzip = (Gzip *)source;
    z_stream *stream = &gzip->stream;
    stream->next_out = (Bytef *)bytes->bytes + bytes->size;
    stream->avail_out = INPUT_PIECE_SIZE;
    bool ok = true;
    while (ok && stream->avail_out > 0 && !source->drained) {
        if (stream->avail_in == 0 && !source_ended(source->inner)) {
            gzip->packed.size = 0;
            ok = job_check(gzip->job, error) && source_read(source->inner, &gzip->packed, error);
            stream->next_in = (Bytef *)gzip->packed.bytes;
            stream->avail_in = (uInt)gzip->packed.size;
        } else if (gzip->place == IN_MEMBER) {
            ok = inflate_some(gzip, error);
        } else {
            source->drained = stream->avail_in == 0;
            ok = start_member(gzip, error);
        }
    }
    bytes->size += INPUT_PIECE_SIZE - stream->avail_out;
    source->progress = source_progress(source->inner, stream->avail_in);
    return ok;
}

static void release_gzip(Source *source)
{
    Gzip *gzip = (Gzip *)source;
    inflateEnd(&gzip->stream);
    free(gzip->packed.bytes);
}

static bool open_gzip(Source **source, Container *container, Error *error)
{
    static const SourceType type = {gunzip, release_gzip};
    Gzip *gzip = source_new(&type, sizeof *gzip, *source);
    *source = &gzip->source;
    gzip->job = container->job;
    return inflateInit2(&gzip->stream, GZIP_ONLY) == Z_OK ||
           FAIL(error, "out of memory for opening the file");
}

static bool is_gzip(const Buffer *start)
{
    return FORMAT_HAS(start, 0, "\x1f\x8b");
}

const InputFormat gzip_format = {FORMAT_BINARY, is_gzip, open_gzip};
