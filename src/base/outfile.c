#include "base/outfile.h"

#include "base/gzip_stream.h"
#include "base/job.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static bool give_up(OutFile *file, Error *error)
{
    error_set(error, "cannot write %s: %s", file->path, strerror(errno ? errno : EIO));
    outfile_discard(file);
    return false;
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

static char *temporary_name(const char *path)
{
    const uint64_t tag = seed_derive((uint64_t)getpid(), (uint64_t)(clock_seconds() * 1e9));
    return text_format("%.*s.fitscope-%" PRIx64, folder_length(path), path, tag);
}

/* A file with no name yet leaves nothing behind if the process is killed. Not every file system
 * has them, and naming one takes /proc. */
static int create_beside(OutFile *file)
{
#ifdef O_TMPFILE
    char *folder = text_format("%.*s.", folder_length(file->path), file->path);
    const int nameless = access("/proc/self/fd", X_OK) == 0
                             ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666)
                             : -1;
    free(folder);
    if (nameless >= 0) {
        return nameless;
    }
#endif
    file->temporary = temporary_name(file->path);
    return open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

/* The descriptor by which the process already prints to this file, or -1. To replace the file
 * behind /dev/stdout would lose what it held, and all that is printed afterwards. */
static int standard_descriptor(const struct stat *target)
{
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        struct stat own;
        if (fstat(descriptor, &own) == 0 && own.st_dev == target->st_dev &&
            own.st_ino == target->st_ino) {
            return descriptor;
        }
    }
    return -1;
}

const char *outfile_name(const char *path)
{
    return text_equal(path, "-") ? "standard output" : path;
}

bool outfile_has_extension(const char *path, const char *extension)
{
    const size_t stem = gzip_stem_length(path);
    const size_t length = strlen(extension);
    return stem >= length && strncasecmp(path + stem - length, extension, length) == 0;
}

bool outfile_is_stdout(const char *path)
{
    struct stat target;
    /* Nothing comes out of /dev/null. */
    return text_equal(path, "-") ||
           (stat(path, &target) == 0 && standard_descriptor(&target) == STDOUT_FILENO &&
            (!S_ISCHR(target.st_mode) || isatty(STDOUT_FILENO)));
}

bool outfile_open(OutFile *file, const char *path, Error *error)
{
    struct stat old;
    const bool dash = text_equal(path, "-");
    const bool exists = !dash && stat(path, &old) == 0;
    const int standard = dash ? STDOUT_FILENO : exists ? standard_descriptor(&old) : -1;
    *file =
        (OutFile){.descriptor = -1, .direct = standard >= 0 || (exists && !S_ISREG(old.st_mode))};
    /* Through a symbolic link it is the file that is replaced, not the link. */
    struct stat entry;
    const bool linked = !file->direct && lstat(path, &entry) == 0 && S_ISLNK(entry.st_mode);
    if (linked && !exists) {
        return FAIL(error, "%s is a link that leads to no file; name the file itself", path);
    }
    file->path = linked ? realpath(path, NULL) : NULL;
    file->path = file->path ? file->path : mem_string(outfile_name(path));
    if (exists && standard < 0 && access(path, W_OK) != 0) {
        return give_up(file, error);
    }
    file->descriptor = standard >= 0  ? fcntl(standard, F_DUPFD_CLOEXEC, 0)
                       : file->direct ? open(path, O_WRONLY | O_CLOEXEC)
                                      : create_beside(file);
    if (file->descriptor < 0) {
        return give_up(file, error);
    }
    if (exists && !file->direct) {
        fchmod(file->descriptor, old.st_mode & 0777);
    }
    file->stream = gzip_stream(fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0), path, "w");
    return file->stream || give_up(file, error);
}

static bool give_name(OutFile *file)
{
    char *source = text_format("/proc/self/fd/%d", file->descriptor);
    file->temporary = temporary_name(file->path);
    const bool named = linkat(AT_FDCWD, source, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) == 0;
    free(source);
    return named;
}

bool outfile_commit(OutFile *file, Error *error)
{
    const bool written = fflush(file->stream) == 0 && !ferror(file->stream);
    const bool closed = fclose(file->stream) == 0;
    file->stream = nullptr;
    if (!written || !closed) {
        return give_up(file, error);
    }
    if (!file->direct && (fsync(file->descriptor) != 0 || (!file->temporary && !give_name(file)) ||
                          rename(file->temporary, file->path) != 0)) {
        return give_up(file, error);
    }
    free(file->temporary);
    file->temporary = NULL;
    outfile_discard(file);
    return true;
}

void outfile_discard(OutFile *file)
{
    if (file->stream) {
        fclose(file->stream);
    }
    if (file->path && file->descriptor >= 0) {
        close(file->descriptor);
    }
    if (file->temporary) {
        unlink(file->temporary);
    }
    free(file->temporary);
    free(file->path);
    *file = (OutFile){0};
}
