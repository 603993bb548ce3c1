#include "data/read/formats/unpack.h"

#include <archive.h>

bool unpack_refuse(struct archive *archive, const char *format, Error *error)
{
    const char *reason = archive_error_string(archive);
    reason = reason ? reason : "no reason given";
    return FAIL(error,
                "the %s data is damaged, cut short or of an unusual kind (%.*s); copy or "
                "compress the file again",
                format, (int)strcspn(reason, "\n"), reason);
}

bool unpack_piece(struct archive *archive, const char *format, Buffer *bytes, bool *ended,
                  Error *error)
{
    if (!buffer_make_room(bytes, INPUT_PIECE_SIZE, error)) {
        return false;
    }
    for (size_t wanted = INPUT_PIECE_SIZE; wanted > 0 && !*ended;) {
        const la_ssize_t count = archive_read_data(archive, bytes->bytes + bytes->size, wanted);
        if (count < 0) {
            return unpack_refuse(archive, format, error);
        }
        bytes->size += (size_t)count;
        wanted -= (size_t)count;
        *ended = count == 0;
    }
    return true;
}
