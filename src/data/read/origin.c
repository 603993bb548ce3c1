#include "data/read/origin.h"

#include "base/bundle.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIPE_READ_SIZE = 1 << 16, WAIT_MILLISECONDS = 50 };

Origin *origin_new(const char *path, const ReadOptions *options)
{
    Origin *origin = mem_small(1, sizeof *origin);
    atomic_init(&origin->references, 1);
    origin->path = mem_string(path);
    origin->markers = options->markers ? mem_string(options->markers) : NULL;
    origin->encoding = options->encoding ? mem_string(options->encoding) : NULL;
    origin->options = *options;
    origin->options.markers = origin->markers;
    origin->options.encoding = origin->encoding;
    return origin;
}

Origin *origin_retain(Origin *origin)
{
    if (origin) {
        atomic_fetch_add(&origin->references, 1);
    }
    return origin;
}

void origin_release(Origin *origin)
{
    if (origin && atomic_fetch_sub(&origin->references, 1) == 1) {
        free(origin->path);
        free(origin->markers);
        free(origin->encoding);
        free(origin->bytes);
        free(origin);
    }
}

static bool is_standard_input(const Origin *origin)
{
    return text_equal(origin->path, "-");
}

const char *origin_name(const Origin *origin)
{
    if (is_standard_input(origin)) {
        return "standard input";
    }
    if (text_starts_with(origin->path, BUNDLE_PREFIX)) {
        return origin->path + strlen(BUNDLE_PREFIX);
    }
    const char *slash = strrchr(origin->path, '/');
    return slash && slash[1] ? slash + 1 : origin->path;
}

/* Bytes in memory get a descriptor too, so that zlib reads every origin alike. */
static int open_bytes(const unsigned char *bytes, size_t size, Error *error)
{
    const int descriptor = memfd_create("table", MFD_CLOEXEC);
    size_t done = 0;
    ssize_t count = descriptor;
    while (count >= 0 && done < size) {
        count = pwrite(descriptor, bytes + done, size - done, (off_t)done);
        done += (size_t)MAX(count, 0);
    }
    if (count < 0) {
        error_set(error, "cannot hold the data in memory: %s", strerror(errno));
        if (descriptor >= 0) {
            close(descriptor);
        }
        return -1;
    }
    return descriptor;
}

static int open_path(const char *path, Error *error)
{
    /* Opening a named pipe would otherwise wait for its writer, beyond the reach of Ctrl-C. */
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (descriptor < 0) {
        error_set(error, "cannot open '%s': %s; check the path", path, strerror(errno));
    } else if (fstat(descriptor, &status) == 0 && S_ISDIR(status.st_mode)) {
        error_set(error, "'%s' is a folder; name a file in it", path);
        close(descriptor);
        return -1;
    } else {
        fcntl(descriptor, F_SETFL, 0);
    }
    return descriptor;
}

int origin_open(const Origin *origin, Error *error)
{
    if (origin->bytes) {
        return open_bytes(origin->bytes, origin->size, error);
    }
    if (text_starts_with(origin->path, BUNDLE_PREFIX)) {
        const BundledFile *sample = bundle_find(origin->path, ".csv", error);
        return sample ? open_bytes(sample->bytes, sample->size, error) : -1;
    }
    if (!is_standard_input(origin)) {
        return open_path(origin->path, error);
    }
    if (isatty(STDIN_FILENO)) {
        error_set(error, "standard input is the terminal; pipe the data in, or name a file");
        return -1;
    }
    const int descriptor = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (descriptor < 0) {
        error_set(error, "cannot read standard input: %s", strerror(errno));
    }
    return descriptor;
}

bool origin_wait(int descriptor, const Job *job, Error *error)
{
    struct pollfd watch = {.fd = descriptor, .events = POLLIN};
    while (job_check(job, error)) {
        const int ready = poll(&watch, 1, WAIT_MILLISECONDS);
        if (ready > 0 || (ready < 0 && errno != EINTR)) {
            return true;
        }
    }
    return false;
}

static bool read_all(Origin *origin, int descriptor, Job *job, Error *error)
{
    size_t capacity = 0;
    while (mem_reserve(&origin->bytes, &capacity, origin->size + PIPE_READ_SIZE, 1, error) &&
           origin_wait(descriptor, job, error)) {
        const ssize_t count = read(descriptor, origin->bytes + origin->size, PIPE_READ_SIZE);
        if (count == 0) {
            return true;
        }
        if (count < 0 && errno != EINTR && errno != EAGAIN) {
            return FAIL(error, "cannot read %s: %s", origin_name(origin), strerror(errno));
        }
        origin->size += (size_t)MAX(count, 0);
    }
    return false;
}

bool origin_keep(Origin *origin, Job *job, Error *error)
{
    struct stat status;
    const bool piped =
        is_standard_input(origin) || (stat(origin->path, &status) == 0 && S_ISFIFO(status.st_mode));
    if (!piped || origin->bytes) {
        return true;
    }
    const int descriptor = origin_open(origin, error);
    if (descriptor < 0) {
        return false;
    }
    const bool ok = read_all(origin, descriptor, job, error);
    close(descriptor);
    return ok;
}
