#include "data/read/file_source.h"

#include "base/bundle.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PIPE_LEAD = 4 << 20, /* read at once, so that a short pipe's size is known */
    WAIT_MILLISECONDS = 50,
};

typedef struct {
    Source source;
    const Job *job;
    int descriptor; /* while there is more to read from it; else -1 */
    bool is_pipe;
    size_t size;  /* 0 while it is unknown */
    Buffer *kept; /* where a pipe's bytes are copied; or NULL */
    Buffer lead;
    const char *ahead; /* bytes in memory, which come before the descriptor's */
    size_t ahead_size;
} FileSource;

static void close_descriptor(FileSource *file)
{
    if (file->descriptor >= 0) {
        close(file->descriptor);
        file->descriptor = -1;
    }
}

/* Appends `wanted` bytes, for which there is room, or sets *ended. A pipe is polled, so that a
 * stalled one can be given up. */
static bool read_bytes(FileSource *file, Buffer *bytes, size_t wanted, bool *ended, Error *error)
{
    while (wanted > 0 && !*ended) {
        struct pollfd watch = {.fd = file->descriptor, .events = POLLIN};
        if (!job_check(file->job, error)) {
            return false;
        }
        if (file->is_pipe && poll(&watch, 1, WAIT_MILLISECONDS) <= 0) {
            continue;
        }
        char *const to = bytes->bytes + bytes->size;
        const ssize_t count = read(file->descriptor, to, wanted);
        if (count < 0 && errno != EINTR && errno != EAGAIN) {
            return FAIL(error, "cannot read it: %s", strerror(errno));
        }
        const size_t size = (size_t)MAX(count, 0);
        if (file->kept && !buffer_add(file->kept, to, size, error)) {
            return false;
        }
        bytes->size += size;
        wanted -= size;
        *ended = count == 0;
    }
    return true;
}

static bool fill_from_file(Source *source, Buffer *bytes, Error *error)
{
    FileSource *file = (FileSource *)source;
    const size_t before = bytes->size;
    const size_t count = MIN(file->ahead_size, INPUT_PIECE_SIZE);
    if (!job_check(file->job, error) || !buffer_add(bytes, file->ahead, count, error)) {
        return false;
    }
    file->ahead += count;
    file->ahead_size -= count;
    source->drained = file->descriptor < 0 && count < INPUT_PIECE_SIZE;
    if (!read_bytes(file, bytes, INPUT_PIECE_SIZE - count, &source->drained, error)) {
        return false;
    }
    const double position = (double)(source->given + bytes->size - before);
    source->progress = file->size > 0 ? MIN(position / (double)file->size, 1) : 0;
    return true;
}

static void release_file(Source *source)
{
    FileSource *file = (FileSource *)source;
    close_descriptor(file);
    free(file->lead.bytes);
}

static const SourceType file_type = {fill_from_file, release_file};

static void hold(FileSource *file, const void *bytes, size_t size)
{
    file->ahead = bytes;
    file->ahead_size = size;
    file->size = file->descriptor < 0 ? size : 0;
}

static bool start_pipe(FileSource *file, Origin *origin, Error *error)
{
    bool ended = false;
    file->is_pipe = true;
    file->kept = origin->keeps ? &origin->piped : NULL;
    if (!buffer_make_room(&file->lead, PIPE_LEAD, error) ||
        !read_bytes(file, &file->lead, PIPE_LEAD, &ended, error)) {
        return false;
    }
    if (ended) {
        close_descriptor(file);
    }
    hold(file, file->lead.bytes, file->lead.size);
    return true;
}

static bool open_standard_input(FileSource *file, Origin *origin, Error *error)
{
    if (isatty(STDIN_FILENO)) {
        return FAIL(error, "standard input is the terminal; pipe the data in, or name a file");
    }
    file->descriptor = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    return file->descriptor < 0 ? FAIL(error, "cannot read standard input: %s", strerror(errno))
                                : start_pipe(file, origin, error);
}

static bool open_path(FileSource *file, Origin *origin, Error *error)
{
    /* Opening a named pipe would otherwise wait for its writer, beyond the reach of Ctrl-C. */
    file->descriptor = open(origin->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (file->descriptor < 0) {
        return FAIL(error, "cannot open '%s': %s; check the path", origin->path, strerror(errno));
    }
    if (fstat(file->descriptor, &status) != 0 || S_ISDIR(status.st_mode)) {
        return FAIL(error, "'%s' is a folder; name a file in it", origin->path);
    }
    file->size = (size_t)status.st_size;
    return S_ISREG(status.st_mode) || start_pipe(file, origin, error);
}

static bool open_origin(FileSource *file, Origin *origin, Error *error)
{
    if (origin->piped.bytes) {
        hold(file, origin->piped.bytes, origin->piped.size);
        return true;
    }
    if (text_starts_with(origin->path, BUNDLE_PREFIX)) {
        const BundledFile *sample = bundle_find(origin->path, ".csv", error);
        if (sample) {
            hold(file, sample->bytes, sample->size);
        }
        return sample != NULL;
    }
    return (text_equal(origin->path, "-") ? open_standard_input : open_path)(file, origin, error);
}

Source *file_source_open(Origin *origin, const Job *job, Error *error)
{
    FileSource *file = source_new(&file_type, sizeof *file, NULL);
    file->job = job;
    file->descriptor = -1;
    file->ahead = "";
    if (!open_origin(file, origin, error)) {
        source_close(&file->source);
        return NULL;
    }
    return &file->source;
}

int file_source_descriptor(const Source *source)
{
    const FileSource *file = (const FileSource *)source;
    return source->type == &file_type && !file->is_pipe ? file->descriptor : -1;
}
