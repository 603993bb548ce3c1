/* xz, bzip2 and zstd, by libarchive's filters. */
#include "data/read/formats/format.h"
#include "data/read/formats/unpack.h"

#include <archive.h>
#include <stdlib.h>

typedef struct {
    Source source;
    const Job *job;
    const char *name;
    struct archive *archive;
    Buffer packed;
    Error inner_error;
} Compressed;

static la_ssize_t supply(struct archive *, void *context, const void **bytes)
{
    Compressed *stream = context;
    stream->packed.size = 0;
    if (!job_check(stream->job, &stream->inner_error) ||
        !source_read(stream->source.inner, &stream->packed, &stream->inner_error)) {
        return ARCHIVE_FATAL;
    }
    *bytes = stream->packed.bytes;
    return (la_ssize_t)stream->packed.size;
}

/* libarchive may take a failure to read for the end of the data. */
static bool check_inner(const Compressed *stream, Error *error)
{
    if (stream->inner_error.kind != ERROR_NONE) {
        *error = stream->inner_error;
    }
    return stream->inner_error.kind == ERROR_NONE;
}

static bool decompress(Source *source, Buffer *bytes, Error *error)
{
    Compressed *stream = (Compressed *)source;
    const bool ok = unpack_piece(stream->archive, stream->name, bytes, &source->drained, error);
    if (!check_inner(stream, error) || !ok) {
        return false;
    }
    const size_t unused = source->inner->given - (size_t)archive_filter_bytes(stream->archive, -1);
    source->progress = source_progress(source->inner, unused);

    /* The bzip2 filter stops without a word at anything that is not bzip2. */
    return !source->drained || (unused == 0 && source_ended(source->inner)) ||
           FAIL(error,
                "plain text follows the %s data, or it is damaged; compress all of the file again",
                stream->name);
}

static void release_compressed(Source *source)
{
    Compressed *stream = (Compressed *)source;
    archive_read_free(stream->archive);
    free(stream->packed.bytes);
}

static bool open_filter(Source **source, const char *name, int (*support)(struct archive *),
                        const Job *job, Error *error)
{
    static const SourceType type = {decompress, release_compressed};
    Compressed *stream = source_new(&type, sizeof *stream, *source);
    *source = &stream->source;
    stream->job = job;
    stream->name = name;
    struct archive *archive = stream->archive = archive_read_new();
    if (!archive) {
        return FAIL(error, "out of memory for opening the file");
    }
    if (support(archive) != ARCHIVE_OK) {
        return FAIL(error, "this system's libarchive lacks %s; pipe the file through `%s -d`", name,
                    name);
    }
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    struct archive_entry *entry;
    int status = archive_read_open(archive, stream, NULL, supply, NULL);
    status = status == ARCHIVE_OK ? archive_read_next_header(archive, &entry) : status;
    stream->source.drained = status == ARCHIVE_EOF;
    const bool ok = status >= ARCHIVE_OK && archive_filter_count(archive) > 1;
    return check_inner(stream, error) && (ok || unpack_refuse(archive, name, error));
}

static bool is_xz(const Buffer *start)
{
    return FORMAT_HAS(start, 0, "\3757zXZ\0");
}

static bool open_xz(Source **source, Container *container, Error *error)
{
    return open_filter(source, "xz", archive_read_support_filter_xz, container->job, error);
}

static bool is_bzip2(const Buffer *start)
{
    return FORMAT_HAS(start, 0, "BZh") &&
           (FORMAT_HAS(start, 4, "1AY&SY") || FORMAT_HAS(start, 4, "\x17rE8P\x90"));
}

static bool open_bzip2(Source **source, Container *container, Error *error)
{
    return open_filter(source, "bzip2", archive_read_support_filter_bzip2, container->job, error);
}

/* pzstd starts with a frame that is to be skipped. */
static bool is_zstd(const Buffer *start)
{
    return FORMAT_HAS(start, 0, "\x28\xb5\x2f\xfd") || FORMAT_HAS(start, 0, "P*M\x18");
}

static bool open_zstd(Source **source, Container *container, Error *error)
{
    return open_filter(source, "zstd", archive_read_support_filter_zstd, container->job, error);
}

const InputFormat xz_format = {FORMAT_BINARY, is_xz, open_xz};
const InputFormat bzip2_format = {FORMAT_BINARY, is_bzip2, open_bzip2};
const InputFormat zstd_format = {FORMAT_BINARY, is_zstd, open_zstd};
