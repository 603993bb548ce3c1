/* The input is a line of options for `load`, then the file. After a leading * the file's second
 * half is repeated, until the reader needs several pieces. After a leading & it is the XML of a
 * workbook, with a form feed between parts, and is zipped here to get past the checksums. */
#include "harness.h"

#include "base/words.h"
#include "data/read/input.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>
#include <string.h>

/* Retyping reads the file again, by another path through the reader. */
static void retype_a_column(Workspace *workspace, size_t choice)
{
    static const char *const types[] = {"number", "category", "category fold=yes", "date"};
    State *state = workspace_state(workspace);
    const Table *table = state->table;
    Text name = {0};
    words_quote(&name, table->columns[choice / COUNT_OF(types) % table->column_count]->name);
    harness_run(workspace, "type %s %s", name.chars, types[choice % COUNT_OF(types)]);
    text_free(&name);
    state_release(state);
}

static const char *write_table(const char *bytes, size_t size, bool repeated)
{
    Text file = {0};
    text_add_bytes(&file, bytes, size);
    const char *line_end = memchr(bytes + size / 2, '\n', size - size / 2);
    const size_t tail = line_end ? (size_t)(bytes + size - line_end) - 1 : size / 2;
    while (repeated && tail > 0 && file.length < (size_t)2 * INPUT_PIECE_SIZE) {
        text_add_bytes(&file, bytes + size - tail, tail);
    }
    const char *path = harness_file(text_chars(&file), file.length);
    text_free(&file);
    return path;
}

static const char *write_workbook(const char *bytes, size_t size)
{
    static const char *const parts[] = {"xl/a.xml",      "xl/b.xml",    "xl/text.xml",
                                        "xl/styles.xml", "xl/book.xml", "xl/_rels/book.xml.rels",
                                        "_rels/.rels"};
    const size_t room = 2 * size + 4096;
    char *file = malloc(room);
    size_t used = 0;
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    archive_write_zip_set_compression_store(zip);
    archive_write_open_memory(zip, file, room, &used);
    for (size_t i = 0, start = 0; i < COUNT_OF(parts) && start < size; i++) {
        const char *end = memchr(bytes + start, '\f', size - start);
        const size_t length = end ? (size_t)(end - bytes) - start : size - start;
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, parts[i]);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_write_header(zip, entry);
        archive_write_data(zip, bytes + start, length);
        archive_entry_free(entry);
        start += length + 1;
    }
    archive_write_close(zip);
    archive_write_free(zip);
    const char *path = harness_file(file, used);
    free(file);
    return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *input = (const char *)bytes;
    const char *line_end = memchr(input, '\n', size);
    if (!line_end) {
        return -1;
    }
    const bool repeated = *input == '*';
    const bool zipped = *input == '&';
    const char *options = input + (repeated || zipped);
    const size_t rest = (size_t)(input + size - line_end) - 1;
    const char *path =
        zipped ? write_workbook(line_end + 1, rest) : write_table(line_end + 1, rest, repeated);
    Workspace *workspace = harness_workspace();
    if (harness_run(workspace, "load %s %.*s", path, (int)(line_end - options), options)) {
        harness_run(workspace, "describe");
        harness_run(workspace, "rows 2");
        retype_a_column(workspace, size);
    }
    workspace_free(workspace);
    return 0;
}
