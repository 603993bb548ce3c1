/* Compressed files and zip archives give every row, or an error. */
#include "support/fixture.h"
#include "support/loading.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    int (*add_filter)(struct archive *);
} filters[] = {{"gzip", archive_write_add_filter_gzip},
               {"xz", archive_write_add_filter_xz},
               {"bzip2", archive_write_add_filter_bzip2},
               {"zstd", archive_write_add_filter_zstd}};

enum { GZIP = 0 };

static void add_packed(Text *file, size_t filter, const char *bytes, size_t size)
{
    const size_t room = size + 4096;
    char *packed = malloc(room);
    size_t used = 0;
    struct archive *writer = archive_write_new();
    struct archive_entry *entry = archive_entry_new();
    assert_int_equal(filters[filter].add_filter(writer), ARCHIVE_OK);
    archive_write_set_format_raw(writer);
    archive_write_open_memory(writer, packed, room, &used);
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_write_header(writer, entry);
    archive_write_data(writer, bytes, size);
    assert_int_equal(archive_write_close(writer), ARCHIVE_OK);
    text_add_bytes(file, packed, used);
    archive_entry_free(entry);
    archive_write_free(writer);
    free(packed);
}

static void add_text(Text *file, size_t filter, const char *text)
{
    add_packed(file, filter, text, strlen(text));
}

static void every_member_is_read(void **state)
{
    char *first = counting_then("x,y", 30000, ',', "");
    for (size_t filter = 0; filter < COUNT_OF(filters); filter++) {
        Text file = {0};
        add_text(&file, filter, first);
        add_text(&file, filter, "30001,007\n");
        session_run(*state, "load '%s'", write_bytes(*state, file.chars, file.length));
        assert_near(session_number(*state, "columns/x/mean"), 15001, 0);
        session_run(*state, "type y category");
        assert_int_equal(session_number(*state, "levels"), 8);
        text_free(&file);
    }
    free(first);
}

static void no_rows_are_lost_without_a_word(void **state)
{
    for (size_t filter = 0; filter < COUNT_OF(filters); filter++) {
        Text file = {0};
        add_text(&file, filter, "x,y\n1,2\n3,4\n");
        const size_t first_size = file.length;
        add_text(&file, filter, "5,6\n7,8\n");
        for (size_t size = first_size + 1; size < file.length; size++) {
            write_bytes(*state, file.chars, size);
            refuses_file(*state, "", filters[filter].name);
        }
        file.length = first_size;
        text_add(&file, "5,6\n");
        add_text(&file, filter, "");
        write_bytes(*state, file.chars, file.length);
        refuses_file(*state, "", filters[filter].name);
        text_free(&file);
    }
}

/* Some bytes of a gzip header, such as its time, mean nothing. */
static void a_changed_byte_is_an_error_or_harmless(void **state)
{
    Text file = {0};
    add_text(&file, GZIP, "x,y\n1,2\n");
    add_text(&file, GZIP, "3,4\n5,6\n");
    char *command = text_format("load '%s'", session_file(*state, "t.bin", NULL));
    size_t refused = 0;
    for (size_t at = 2; at < file.length; at++) {
        file.chars[at] ^= 0x55;
        write_bytes(*state, file.chars, file.length);
        file.chars[at] ^= 0x55;
        if (session_try(*state, command) == ERROR_NONE) {
            check_table(*state, "x,y/1,2/3,4/5,6");
        } else {
            refused++;
        }
    }
    assert_true(2 * refused > file.length);
    text_add_bytes(&file, "\0\0\0", 3);
    session_run(*state, "load '%s'", write_bytes(*state, file.chars, file.length));
    check_table(*state, "x,y/1,2/3,4/5,6");
    free(command);
    text_free(&file);
}

static void a_zip_gives_its_only_table(void **state)
{
    const char *path = write_zip(
        *state, (const char *[]){"README.txt", "Hello", "__MACOSX/d/._é.csv", "\1", "d/é.csv",
                                 "x;y\n1,5;2\n3;4\n", "d/codes.txt", "a\n7\n", NULL});
    session_run(*state, "load '%s'", path);
    check_table(*state, "x,y/1.5,2/3,4");
    assert_string_equal(session_string(*state, "member"), "d/é.csv");
    assert_true(session_noted(*state, "member= chooses another"));
    session_run(*state, "load '%s' member=codes.txt", path);
    check_table(*state, "a/7");
    refuses_file(*state, "member=e.csv", "it holds 'README.txt', 'd/é.csv' and 'd/codes.txt'");
    refuses_file(*state, "sheet=1", "is not a workbook");
    refuses(*state, "x,y\n1,2\n", "member=a", "is not a zip archive");
}

static void several_tables_need_a_choice(void **state)
{
    const char *path = write_zip(
        *state, (const char *[]){"train.csv", "x,y\n1,2\n2,4\n3,6\n", "test.csv", "x\n5\n", NULL});
    refuses_file(*state, "", "it holds 'train.csv' and 'test.csv'; choose one with member=");
    session_run(*state, "load '%s' member=train.csv; predict '%s' member=test.csv", path, path);
    assert_near(session_number(*state, "preview/0/prediction"), 10, 1e-9);
}

static void a_damaged_zip_is_refused(void **state)
{
    char *rows = counting_then("x,y", 2000, ',', "");
    Text file = read_bytes(write_zip(*state, (const char *[]){"t.csv", rows, NULL}));
    write_bytes(*state, file.chars, file.length / 2);
    refuses_file(*state, "", "zip data is damaged");
    file.chars[file.length / 2] ^= 1;
    write_bytes(*state, file.chars, file.length);
    refuses_file(*state, "", "zip data is damaged");
    text_free(&file);
    free(rows);
}

static void formats_nest_but_not_without_end(void **state)
{
    const char *arff = "@relation r\n@attribute x real\n@data\n1\n2\n";
    Text file = read_bytes(write_zip(*state, (const char *[]){"t.arff", arff, NULL}));
    for (size_t layers = 2; layers <= 5; layers++) {
        Text outer = {0};
        add_packed(&outer, layers % COUNT_OF(filters), file.chars, file.length);
        text_free(&file);
        file = outer;
        const char *path = write_bytes(*state, file.chars, file.length);
        if (layers < 5) {
            session_run(*state, "load '%s'", path);
            check_table(*state, "x/1/2");
        }
    }
    refuses_file(*state, "", "limit of 4");
    text_free(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_member_is_read),
        cmocka_unit_test(no_rows_are_lost_without_a_word),
        cmocka_unit_test(a_changed_byte_is_an_error_or_harmless),
        cmocka_unit_test(a_zip_gives_its_only_table),
        cmocka_unit_test(several_tables_need_a_choice),
        cmocka_unit_test(a_damaged_zip_is_refused),
        cmocka_unit_test(formats_nest_but_not_without_end),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
