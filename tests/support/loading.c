#include "support/loading.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void load(Session *session, const char *contents, const char *options)
{
    session_run(session, "load '%s' %s", session_file(session, "t.csv", contents), options);
}

void refuses(Session *session, const char *contents, const char *options, const char *cause)
{
    char *command = text_format("load '%s' %s", session_file(session, "t.csv", contents), options);
    session_refuses(session, command, cause);
    free(command);
}

void check_table(Session *session, const char *expected)
{
    State *state = workspace_state(session_workspace(session));
    const Table *table = state->table;
    Text text = {0};
    for (size_t row = 0; row <= table->rows; row++) {
        for (size_t c = 0; c < table->column_count; c++) {
            const Column *column = table->columns[c];
            text_add(&text, "%s", c ? "," : row ? "/" : "");
            if (row == 0 || column_is_missing(column, row - 1)) {
                text_add(&text, "%s", row ? "?" : column->name);
            } else {
                column_format(column, row - 1, &text);
            }
        }
    }
    state_release(state);
    assert_string_equal(text_chars(&text), expected);
    text_free(&text);
}

void reads(Session *session, const char *contents, const char *expected, const char *note)
{
    load(session, contents, "");
    check_table(session, expected);
    if (note ? !session_noted(session, note)
             : json_array_size(session_json(session, "notes")) > 0) {
        fail_msg("wanted the note '%s' for:\n%s", note ? note : "(none)", contents);
    }
}

char *counting_then(const char *header, size_t count, char separator, const char *tail)
{
    Text text = {0};
    text_add(&text, "%s\n", header);
    for (size_t i = 1; i <= count; i++) {
        text_add(&text, "%zu%c%zu\n", i, separator, i % 7);
    }
    text_add(&text, "%s", tail);
    return text_take(&text);
}

const char *write_bytes(Session *session, const void *bytes, size_t size)
{
    const char *path = session_file(session, "t.bin", NULL);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    fclose(file);
    return path;
}

const char *write_zip(Session *session, const char *const *members)
{
    const char *path = session_file(session, "t.bin", NULL);
    setlocale(LC_CTYPE, "C.UTF-8"); /* so that names are marked as UTF-8 */
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    assert_int_equal(archive_write_open_filename(zip, path), ARCHIVE_OK);
    for (; *members; members += 2) {
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, members[0]);
        archive_entry_set_mode(entry, AE_IFREG | 0644);
        assert_int_equal(archive_write_header(zip, entry), ARCHIVE_OK);
        archive_write_data(zip, members[1], strlen(members[1]));
        archive_entry_free(entry);
    }
    archive_write_close(zip);
    archive_write_free(zip);
    setlocale(LC_CTYPE, "C");
    return path;
}

Text read_bytes(const char *path)
{
    Text bytes = {0};
    FILE *file = fopen(path, "rb");
    char piece[4096];
    for (size_t count; (count = fread(piece, 1, sizeof piece, file)) > 0;) {
        text_add_bytes(&bytes, piece, count);
    }
    fclose(file);
    return bytes;
}

void refuses_file(Session *session, const char *options, const char *cause)
{
    char *command = text_format("load '%s' %s", session_file(session, "t.bin", NULL), options);
    session_refuses(session, command, cause);
    free(command);
}
