#include "pipeline/io/model_file.h"

#include "base/gzip_stream.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { SIGNATURE_SIZE = 8, HEADER_SIZE = SIGNATURE_SIZE + 4 + 8 + 4 };

/* The high byte and the line ends show up a transfer that treated the file as text. */
static const char signature[SIGNATURE_SIZE + 1] = "\x89"
                                                  "FSM\r\n\x1a\n";

typedef struct {
    char signature[SIGNATURE_SIZE];
    uint32_t version;
    size_t size; /* of the contents, which follow */
    uint32_t checksum;
} Header;

static void archive_header(Header *header, Archive *archive)
{
    archive_numbers(archive, header->signature, SIGNATURE_SIZE, 1);
    archive_u32(archive, &header->version);
    archive_size(archive, &header->size);
    archive_u32(archive, &header->checksum);
}

static uint32_t checksum_of(const unsigned char *bytes, size_t size)
{
    return (uint32_t)crc32_z(0, bytes, size);
}

bool model_file_write(TrainedModel *trained, FILE *stream, Error *error)
{
    Archive start = {0}, contents = {0};
    trained_model_archive(trained, &contents);
    Header header = {.version = MODEL_FILE_VERSION,
                     .size = contents.size,
                     .checksum = checksum_of(contents.bytes, contents.size)};
    memcpy(header.signature, signature, SIGNATURE_SIZE);
    archive_header(&header, &start);
    const bool ok = archive_ok(&contents, error) && archive_ok(&start, error);
    if (ok) {
        fwrite(start.bytes, 1, start.size, stream);
        fwrite(contents.bytes, 1, contents.size, stream);
    }
    archive_release(&start);
    archive_release(&contents);
    return ok;
}

static bool refuse_short(const char *path, Error *error)
{
    return FAIL(error, "the model file '%s' is cut short; copy or save it again", path);
}

static bool refuse_altered(const char *path, Error *error)
{
    return FAIL(error, "the model file '%s' is damaged or has been altered; copy or save it again",
                path);
}

static bool read_header(FILE *file, const char *path, Header *header, Error *error)
{
    unsigned char bytes[HEADER_SIZE];
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    if (ferror(file)) {
        return FAIL(error, "cannot read the model file '%s': %s", path, strerror(errno));
    }
    if (memcmp(bytes, signature, MIN(size, 4)) != 0) {
        return FAIL(error, "'%s' is not a model file; `save model FILE` writes one", path);
    }
    if (size < sizeof bytes) {
        return refuse_short(path, error);
    }
    Archive archive = archive_reader(bytes, size);
    archive_header(header, &archive);
    if (memcmp(bytes, signature, SIGNATURE_SIZE) != 0 || header->version == 0) {
        return refuse_altered(path, error);
    }
    if (header->version > MODEL_FILE_VERSION) {
        return FAIL(error,
                    "the model file '%s' has format version %u, which is newer than this "
                    "fitscope reads (%d); use a newer fitscope, or save it again with this one",
                    path, header->version, MODEL_FILE_VERSION);
    }
    struct stat status;
    const bool sized = fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode);
    return !sized || header->size <= (size_t)status.st_size || refuse_short(path, error);
}

static bool read_contents(FILE *file, const char *path, const Header *header, unsigned char *bytes,
                          TrainedModel *trained, Error *error)
{
    if (fread(bytes, 1, header->size, file) < header->size) {
        return refuse_short(path, error);
    }
    if (fgetc(file) != EOF || checksum_of(bytes, header->size) != header->checksum) {
        return refuse_altered(path, error);
    }
    Archive archive = archive_reader(bytes, header->size);
    archive.version = header->version;
    trained_model_archive(trained, &archive);
    if (archive.out_of_memory) {
        return FAIL(error, "not enough memory to open the model file '%s'", path);
    }
    return archive_require(&archive, archive.position == archive.size) ||
           refuse_altered(path, error);
}

bool model_file_open(const char *path, TrainedModel *trained, Error *error)
{
    *trained = (TrainedModel){0};
    FILE *file = gzip_stream(open(path, O_RDONLY | O_CLOEXEC), path, "r");
    if (!file) {
        return FAIL(error, "cannot open the model file '%s': %s; check the path", path,
                    strerror(errno));
    }
    Header header = {0};
    unsigned char *bytes =
        read_header(file, path, &header, error) ? mem_array(header.size, 1, error) : NULL;
    const bool ok = bytes && read_contents(file, path, &header, bytes, trained, error);
    free(bytes);
    fclose(file);
    return ok;
}
