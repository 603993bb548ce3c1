#include "data/read/spool.h"

#include "base/bundle.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LEAD = 4 << 20, /* holds a piece of text even if each byte was gzipped by itself */
    PIPE_READ_SIZE = 1 << 16,
    WAIT_MILLISECONDS = 50,
};

static bool refuse_to_hold(Error *error)
{
    return FAIL(error, "cannot hold the data in memory: %s", strerror(errno));
}

static bool append(Spool *spool, const void *bytes, size_t size, Error *error)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count =
            pwrite(spool->file, (const char *)bytes + done, size - done, spool->size);
        if (count < 0) {
            return refuse_to_hold(error);
        }
        done += (size_t)count;
        spool->size += count;
    }
    return true;
}

static bool start_in_memory(Spool *spool, const void *bytes, size_t size, Error *error)
{
    spool->file = memfd_create("table", MFD_CLOEXEC);
    if (spool->file < 0 ? refuse_to_hold(error) : append(spool, bytes, size, error)) {
        return true;
    }
    if (spool->file >= 0) {
        close(spool->file);
    }
    spool_close(spool);
    return false;
}

static bool open_standard_input(Spool *spool, Error *error)
{
    if (isatty(STDIN_FILENO)) {
        return FAIL(error, "standard input is the terminal; pipe the data in, or name a file");
    }
    spool->pipe = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    return spool->pipe < 0 ? FAIL(error, "cannot read standard input: %s", strerror(errno))
                           : start_in_memory(spool, NULL, 0, error);
}

static bool open_path(Spool *spool, const char *path, Error *error)
{
    /* Opening a named pipe would otherwise wait for its writer, beyond the reach of Ctrl-C. */
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (descriptor < 0) {
        return FAIL(error, "cannot open '%s': %s; check the path", path, strerror(errno));
    }
    if (fstat(descriptor, &status) != 0 || S_ISDIR(status.st_mode)) {
        close(descriptor);
        return FAIL(error, "'%s' is a folder; name a file in it", path);
    }
    if (!S_ISREG(status.st_mode)) {
        spool->pipe = descriptor;
        return start_in_memory(spool, NULL, 0, error);
    }
    spool->file = descriptor;
    spool->size = status.st_size;
    return true;
}

bool spool_open(Spool *spool, Origin *origin, Error *error)
{
    *spool = (Spool){.origin = origin, .pipe = -1};
    if (origin->piped.bytes) {
        return start_in_memory(spool, origin->piped.bytes, origin->piped.size, error);
    }
    if (text_starts_with(origin->path, BUNDLE_PREFIX)) {
        const BundledFile *sample = bundle_find(origin->path, ".csv", error);
        return sample && start_in_memory(spool, sample->bytes, sample->size, error);
    }
    return text_equal(origin->path, "-") ? open_standard_input(spool, error)
                                         : open_path(spool, origin->path, error);
}

void spool_close(Spool *spool)
{
    if (spool->pipe >= 0) {
        close(spool->pipe);
        spool->pipe = -1;
    }
}

static bool copy_some(Spool *spool, Error *error)
{
    char bytes[PIPE_READ_SIZE];
    const ssize_t count = read(spool->pipe, bytes, sizeof bytes);
    if (count < 0) {
        return errno == EINTR || errno == EAGAIN ||
               FAIL(error, "cannot read it: %s", strerror(errno));
    }
    if (count == 0) {
        spool_close(spool);
    }
    Origin *origin = spool->origin;
    return append(spool, bytes, (size_t)count, error) &&
           (!origin->keeps || buffer_add(&origin->piped, bytes, (size_t)count, error));
}

bool spool_advance(Spool *spool, off_t position, const Job *job, Error *error)
{
    if (spool->pipe >= 0 && position > 0) {
        (void)fallocate(spool->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, position);
    }
    bool ok = job_check(job, error);
    while (ok && spool->pipe >= 0 && spool->size < position + LEAD) {
        struct pollfd watch = {.fd = spool->pipe, .events = POLLIN};
        ok = (poll(&watch, 1, WAIT_MILLISECONDS) <= 0 || copy_some(spool, error)) &&
             job_check(job, error);
    }
    return ok;
}
