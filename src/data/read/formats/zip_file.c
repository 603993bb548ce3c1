#include "data/read/formats/zip_file.h"

#include "base/unicode.h"
#include "data/read/file_source.h"
#include "data/read/formats/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_MEMBERS = 100000, BLOCK_SIZE = 64 * 1024 };

/* The directory is at the end, so what cannot be read out of order is held in memory. */
static bool copy_all(ZipFile *zip, Source *source, Error *error)
{
    for (size_t capacity = 0; !source_ended(source);) {
        if (!job_check(zip->job, error) || !source_read(source, &zip->copy, error)) {
            return false;
        }
        const double progress = source_progress(source, 0);
        if (zip->copy.capacity > capacity && progress > 0 &&
            !mem_admit((double)zip->copy.size / progress, "the zip file", error)) {
            return false;
        }
        capacity = zip->copy.capacity;
    }
    return true;
}

static bool start_over(ZipFile *zip, Error *error)
{
    archive_read_free(zip->archive);
    zip->next = 0;
    zip->archive = archive_read_new();
    if (!zip->archive) {
        return FAIL(error, "out of memory for opening the file");
    }
    archive_read_support_format_zip_seekable(zip->archive);
    if (zip->descriptor >= 0) {
        lseek(zip->descriptor, 0, SEEK_SET);
    }
    const int status =
        zip->descriptor >= 0
            ? archive_read_open_fd(zip->archive, zip->descriptor, BLOCK_SIZE)
            : archive_read_open_memory(zip->archive, zip->copy.bytes, zip->copy.size);
    return status == ARCHIVE_OK || unpack_refuse(zip->archive, "zip", error);
}

/* Sets *entry to NULL after the last. libarchive gives names in the thread's character set, and
 * drops those that it cannot spell. */
static bool next_entry(ZipFile *zip, struct archive_entry **entry, Error *error)
{
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t former = uselocale(utf8);
    const int status = archive_read_next_header(zip->archive, entry);
    if (utf8) {
        uselocale(former);
        freelocale(utf8);
    }
    zip->next++;
    *entry = status == ARCHIVE_EOF ? NULL : *entry;
    return (status >= ARCHIVE_WARN || unpack_refuse(zip->archive, "zip", error)) &&
           job_check(zip->job, error);
}

static bool list_members(ZipFile *zip, Error *error)
{
    for (struct archive_entry *entry = NULL; next_entry(zip, &entry, error);) {
        if (!entry) {
            return true;
        }
        if (zip->names.count == MOST_MEMBERS) {
            return FAIL(error, "it has more than the limit of 100,000 members; unpack it");
        }
        const char *path = archive_entry_pathname(entry);
        char *name = unicode_valid(path ? path : "?");
        const bool fits = mem_admit((double)strlen(name), "the list of members", error);
        strings_add(&zip->names, "%s", name);
        free(name);
        if (!fits) {
            break;
        }
    }
    return false;
}

bool zip_open(ZipFile *zip, Source *source, const Job *job, Error *error)
{
    *zip = (ZipFile){.job = job, .descriptor = file_source_descriptor(source)};
    return (zip->descriptor >= 0 || copy_all(zip, source, error)) && start_over(zip, error) &&
           list_members(zip, error);
}

void zip_close(ZipFile *zip)
{
    archive_read_free(zip->archive);
    strings_free(&zip->names);
    free(zip->copy.bytes);
}

bool zip_select(ZipFile *zip, size_t member, Error *error)
{
    struct archive_entry *entry = NULL;
    if (member < zip->next && !start_over(zip, error)) {
        return false;
    }
    while (zip->next <= member) {
        if (!next_entry(zip, &entry, error)) {
            return false;
        }
    }
    if (!entry) {
        return FAIL(error, "it changed while it was read; load it again");
    }
    zip->size = (size_t)MAX(archive_entry_size(entry), 0);
    zip->given = 0;
    zip->ended = false;
    return !archive_entry_is_encrypted(entry) ||
           FAIL(error, "it is encrypted; unpack it with `unzip` and its password");
}

bool zip_read(ZipFile *zip, Buffer *bytes, Error *error)
{
    const size_t before = bytes->size;
    if (!job_check(zip->job, error) ||
        !unpack_piece(zip->archive, "zip", bytes, &zip->ended, error)) {
        return false;
    }
    /* Memory was reckoned from the size in the directory. */
    zip->given += bytes->size - before;
    return zip->given <= zip->size ||
           FAIL(error, "the zip data is damaged, as a member is larger than its directory says; "
                       "copy or compress the file again");
}

double zip_progress(const ZipFile *zip)
{
    return (double)zip->given / (double)MAX(zip->size, 1);
}
