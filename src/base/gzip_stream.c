#include "base/gzip_stream.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <zlib.h>

static const char suffix[] = ".gz";

size_t gzip_stem_length(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, suffix) == 0 ? (size_t)(dot - path) : strlen(path);
}

static ssize_t read_bytes(void *file, char *bytes, size_t size)
{
    const size_t count = gzfread(bytes, 1, size, file);
    int status;
    gzerror(file, &status);
    if (status != Z_OK && status != Z_ERRNO) {
        errno = EBADMSG;
    }
    return status == Z_OK ? (ssize_t)count : -1;
}

static ssize_t write_bytes(void *file, const char *bytes, size_t size)
{
    return (ssize_t)gzfwrite(bytes, 1, size, file);
}

static int close_file(void *file)
{
    return gzclose(file) == Z_OK ? 0 : EOF;
}

FILE *gzip_stream(int descriptor, const char *path, const char *mode)
{
    if (descriptor < 0) {
        return nullptr;
    }
    const bool plain = path[gzip_stem_length(path)] == '\0';
    /* Level 1: digits shrink little more at the higher ones, which take several times as long. */
    gzFile file = plain ? nullptr : gzdopen(descriptor, *mode == 'w' ? "w1" : "r");
    FILE *stream = plain ? fdopen(descriptor, mode) : nullptr;
    if (file) {
        const cookie_io_functions_t functions = {
            .read = read_bytes, .write = write_bytes, .close = close_file};
        stream = fopencookie(file, mode, functions);
    }
    if (!stream) {
        (void)(file ? gzclose(file) : close(descriptor));
    }
    return stream;
}
