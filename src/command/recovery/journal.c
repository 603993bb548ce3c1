#include "command/recovery/journal.h"

#include "base/folders.h"
#include "base/job.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    JOURNALS_KEPT = 20,
    SECONDS_KEPT = 60 * 24 * 3600,
    SECONDS_TO_FINISH = 3600, /* a file younger than this may be about to be put to use */
    HEADER_BYTES = 16384,
};

static const char FORMAT_LINE[] = "fitscope journal 2\n",
                  FIRST_FORMAT_LINE[] = "fitscope journal 1\n";
static const char JOURNAL_PREFIX[] = "work-", INPUT_PREFIX[] = "input-", DRAFT_PREFIX[] = "draft-";

static char *path_in_folder(const char *prefix, uint32_t first, uint64_t second, Error *error)
{
    char *folder = state_folder(error);
    char *path =
        folder ? text_format("%s/%s%" PRIu32 "-%" PRIu64, folder, prefix, first, second) : NULL;
    free(folder);
    return path;
}

static char *unique_path(const char *prefix, Error *error)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return path_in_folder(prefix, (uint32_t)getpid(),
                          (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec, error);
}

char *journal_new_path(Error *error)
{
    return unique_path(JOURNAL_PREFIX, error);
}

static bool write_all(int descriptor, const void *bytes, size_t size, Error *error)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count = write(descriptor, (const char *)bytes + done, size - done);
        if (count < 0 && errno != EINTR) {
            return FAIL(error, "cannot write to the state folder: %s", strerror(errno));
        }
        done += (size_t)MAX(count, 0);
    }
    return true;
}

/* It does not wait for the disk, as a key must not: flushing is left to the caller. */
static int place_file(const char *path, const void *bytes, size_t size, Error *error)
{
    char *draft = unique_path(DRAFT_PREFIX, error);
    if (!draft) {
        return -1;
    }
    int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0) {
        error_set(error, "cannot write to the state folder: %s", strerror(errno));
    } else {
        (void)flock(descriptor, LOCK_EX); /* without locks it only looks as if it had ended */
        if (!write_all(descriptor, bytes, size, error) ||
            !(rename(draft, path) == 0 ||
              FAIL(error, "cannot make %s: %s", path, strerror(errno)))) {
            close(descriptor);
            unlink(draft);
            descriptor = -1;
        }
    }
    free(draft);
    return descriptor;
}

static void archive_header(Archive *archive, Arena *arena, JournalHeader *header)
{
    archive_string(archive, arena, &header->directory);
    archive_string(archive, arena, &header->data);
    archive_string(archive, arena, &header->name);
    archive_u32(archive, &header->checksum);
    archive_u32(archive, &header->process);
}

static void frame(Archive *file, const Archive *entry)
{
    size_t size = entry->size;
    uint32_t sum = (uint32_t)crc32_z(0, entry->bytes, size);
    archive_size(file, &size);
    archive_u32(file, &sum);
    archive_numbers(file, entry->bytes, size, 1);
    file->out_of_memory = file->out_of_memory || entry->out_of_memory;
}

int journal_create(const char *path, const JournalHeader *header, const Archive *entry,
                   Error *error)
{
    Archive file = {0}, head = {0};
    char format[sizeof FORMAT_LINE];
    memcpy(format, FORMAT_LINE, sizeof format);
    archive_numbers(&file, format, strlen(format), 1);
    JournalHeader written = *header;
    archive_header(&head, NULL, &written);
    frame(&file, &head);
    frame(&file, entry);
    const int descriptor =
        archive_ok(&file, error) ? place_file(path, file.bytes, file.size, error) : -1;
    archive_release(&head);
    archive_release(&file);
    return descriptor;
}

bool journal_append(int descriptor, const Archive *entry, Error *error)
{
    Archive framed = {0};
    frame(&framed, entry);
    const bool ok =
        archive_ok(&framed, error) && write_all(descriptor, framed.bytes, framed.size, error);
    archive_release(&framed);
    return ok;
}

char *journal_keep_input(const unsigned char *bytes, size_t size, uint32_t checksum, Error *error)
{
    char *path = path_in_folder(INPUT_PREFIX, checksum, size, error);
    const int descriptor = path ? place_file(path, bytes, size, error) : -1;
    if (descriptor < 0) {
        free(path);
        return NULL;
    }
    close(descriptor);
    return path;
}

bool journal_next(Journal *journal, Archive *entry)
{
    Archive *file = &journal->entries;
    size_t size = 0;
    uint32_t sum = 0;
    archive_size(file, &size);
    archive_u32(file, &sum);
    if (!archive_require(file, size > 0 && size <= file->size - file->position) ||
        !archive_require(file, crc32_z(0, file->bytes + file->position, size) == sum)) {
        return false;
    }
    *entry = archive_reader(file->bytes + file->position, size);
    file->position += size;
    return true;
}

/* Reads at most `most` bytes, and takes the header from them. */
static bool read_start(Journal *journal, size_t most, Error *error)
{
    FILE *stream = fopen(journal->path, "re");
    struct stat status;
    if (!stream || fstat(fileno(stream), &status) != 0) {
        error_set(error, "cannot read %s: %s", journal->path, strerror(errno));
        if (stream) {
            (void)fclose(stream);
        }
        return false;
    }
    journal->changed = status.st_mtim;
    journal->live = flock(fileno(stream), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    size_t size = MIN((size_t)status.st_size, most);
    unsigned char *bytes = ARENA_ARRAY(&journal->arena, unsigned char, size);
    size = bytes ? fread(bytes, 1, size, stream) : 0;
    (void)fclose(stream);

    const size_t skipped = strlen(FORMAT_LINE);
    journal->understood = false;
    journal->first_format = size > skipped && memcmp(bytes, FIRST_FORMAT_LINE, skipped) == 0;
    if (journal->first_format || (size > skipped && memcmp(bytes, FORMAT_LINE, skipped) == 0)) {
        journal->entries = archive_reader(bytes + skipped, size - skipped);
        Archive head;
        if (journal_next(journal, &head)) {
            archive_header(&head, &journal->arena, &journal->header);
            journal->understood = archive_require(&head, journal->header.name != NULL);
        }
    }
    return arena_ok(&journal->arena, error);
}

bool journal_read(Journal *journal, Error *error)
{
    return read_start(journal, SIZE_MAX, error) &&
           (journal->understood ||
            FAIL(error,
                 "%s is damaged, or another version of fitscope wrote it; remove it to "
                 "resume earlier work",
                 journal->path));
}

static bool list_paths(const char *prefix, Strings *paths, Error *error)
{
    char *folder = state_folder(error);
    DIR *listing = folder ? opendir(folder) : NULL;
    if (folder && !listing) {
        error_set(error, "cannot read %s: %s", folder, strerror(errno));
    }
    for (const struct dirent *file; listing && (file = readdir(listing));) {
        if (text_starts_with(file->d_name, prefix)) {
            strings_add(paths, "%s/%s", folder, file->d_name);
        }
    }
    free(folder);
    return listing && closedir(listing) == 0;
}

static int latest_first(const void *left, const void *right)
{
    const struct timespec *a = &((const Journal *)left)->changed;
    const struct timespec *b = &((const Journal *)right)->changed;
    if (a->tv_sec != b->tv_sec) {
        return a->tv_sec > b->tv_sec ? -1 : 1;
    }
    return (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

bool journals_list(Journals *journals, Error *error)
{
    Strings paths = {0};
    const bool ok = list_paths(JOURNAL_PREFIX, &paths, error);
    for (size_t i = 0; i < paths.count; i++) {
        Journal journal = {.path = mem_string(paths.items[i])};
        Error gone; /* another workbench may have just pruned it */
        if (read_start(&journal, HEADER_BYTES, &gone)) {
            *(Journal *)PUSH(journals->items, journals->count) = journal;
        } else {
            arena_free(&journal.arena);
            free(journal.path);
        }
    }
    strings_free(&paths);
    if (journals->count > 0) {
        qsort(journals->items, journals->count, sizeof *journals->items, latest_first);
    }
    return ok;
}

void journals_free(Journals *journals)
{
    for (size_t i = 0; i < journals->count; i++) {
        arena_free(&journals->items[i].arena);
        free(journals->items[i].path);
    }
    free(journals->items);
    *journals = (Journals){0};
}

static void remove_unused(const char *prefix, const Strings *used)
{
    Strings paths = {0};
    Error unused;
    (void)list_paths(prefix, &paths, &unused);
    for (size_t i = 0; i < paths.count; i++) {
        struct stat status;
        if (strings_find(used, strrchr(paths.items[i], '/')) == used->count &&
            stat(paths.items[i], &status) == 0 &&
            time(NULL) - status.st_mtime > SECONDS_TO_FINISH) {
            unlink(paths.items[i]);
        }
    }
    strings_free(&paths);
}

void journals_prune(void)
{
    Journals journals = {0};
    Strings used = {0}; /* without their folders, which may be written in several ways */
    Error unused;
    const bool listed = journals_list(&journals, &unused);
    for (size_t i = 0, ended = 0; i < journals.count; i++) {
        const Journal *journal = &journals.items[i];
        if (!journal->live &&
            (++ended > JOURNALS_KEPT || time(NULL) - journal->changed.tv_sec > SECONDS_KEPT)) {
            unlink(journal->path);
        } else if (journal->header.data && strrchr(journal->header.data, '/')) {
            strings_add(&used, "%s", strrchr(journal->header.data, '/'));
        }
    }
    if (listed) {
        remove_unused(INPUT_PREFIX, &used);
        remove_unused(DRAFT_PREFIX, &used);
    }
    strings_free(&used);
    journals_free(&journals);
}
