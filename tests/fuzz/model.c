/* The input is a model file. Its size and checksum are put right, so that the parser behind them is
 * reached, and whatever that accepts has to predict table.csv. */
#include "harness.h"

#include "base/archive.h"

#include <zlib.h>

enum { SIZE_AT = 12, CONTENTS_AT = 24 }; /* as in fitscope-files(7) */

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Archive file = {0};
    Archive input = archive_reader(bytes, size);
    if (size < CONTENTS_AT) {
        archive_numbers(&file, input.bytes, size, 1);
    } else {
        size_t length = size - CONTENTS_AT;
        uint32_t checksum = (uint32_t)crc32_z(0, bytes + CONTENTS_AT, length);
        archive_numbers(&file, input.bytes, SIZE_AT, 1);
        archive_size(&file, &length);
        archive_u32(&file, &checksum);
        archive_numbers(&file, input.bytes + CONTENTS_AT, length, 1);
    }
    Workspace *workspace = harness_workspace();
    harness_run(workspace, "predict table.csv model=%s%s", harness_file(file.bytes, file.size),
                size % 2 ? " out=predicted.csv" : "");
    workspace_free(workspace);
    archive_release(&file);
    return 0;
}
