/* Inputs that once broke a parser or the use of a library. tests/fuzz/run looks for more. */
#include "support/session.h"

#include <stdio.h>
#include <string.h>
#include <zlib.h>

#define TABLE TOP_SRCDIR "/tests/fuzz/table.csv"

enum { CHECKSUM_AT = 20, CONTENTS_AT = 24 }; /* in a model file */

static int open_session(void **state)
{
    *state = session_new();
    session_run(*state, "load '%s'", TABLE);
    return 0;
}

static int close_session(void **state)
{
    session_free(*state);
    return 0;
}

/* Saves the model with the first run of `size` bytes that equals `old` replaced, under a checksum
 * that hides the change. */
static const char *altered_model(Session *session, const void *old, const void *new, size_t size)
{
    const char *path = session_file(session, "altered.fsm", NULL);
    session_run(session, "save model %s", path);
    unsigned char bytes[1 << 14];
    FILE *file = fopen(path, "r+");
    assert_non_null(file);
    const size_t length = fread(bytes, 1, sizeof bytes, file);
    assert_in_range(length, CONTENTS_AT, sizeof bytes - 1);
    unsigned char *place = memmem(bytes + CONTENTS_AT, length - CONTENTS_AT, old, size);
    assert_non_null(place);
    memcpy(place, new, size);
    const uLong checksum = crc32_z(0, bytes + CONTENTS_AT, length - CONTENTS_AT);
    for (size_t i = 0; i < 4; i++) {
        bytes[CHECKSUM_AT + i] = (unsigned char)(checksum >> 8 * i);
    }
    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    assert_int_equal(fwrite(bytes, 1, length, file), length);
    assert_int_equal(fclose(file), 0);
    return path;
}

static void a_count_past_the_integers_stays_positive(void **state)
{
    const char *model =
        altered_model(*state, "\x18\0\0\0\0\0\0\0", "\0\0\0\0\0\0\0\xc0", sizeof(uint64_t));
    session_run(*state, "predict '%s' model=%s", TABLE, model);
    assert_near(session_number(*state, "training_rows"), 0x3p62, 0);
}

/* It has no Gram matrix to take a part of. Only clang's sanitizer sees the difference. */
static void a_wide_lasso_fits(void **state)
{
    session_run(*state, "model lasso degree=8 alpha=0.03; fit");
    assert_true(session_number(*state, "metrics/r2/train") > 0.9);
}

/* These decoders hold a letter back, in case an accent follows. */
static void a_decoder_gives_up_its_last_letter(void **state)
{
    const char *path = session_file(*state, "held.csv", "x,name\n1,ba\n2,ca");
    session_run(*state, "load %s encoding=cp1258; rows", path);
    assert_string_equal(session_string(*state, "rows/1/1"), "ca");
    path = session_file(*state, "held.csv", "x,name\n1,\xe0\xe1\n2,\xe1\xe2");
    session_run(*state, "load %s encoding=cp1255; rows", path);
    assert_string_equal(session_string(*state, "rows/1/1"), "\u05d1\u05d2");
}

/* This byte is a syllable of four characters, 12 bytes in UTF-8. */
static void decoded_text_may_be_many_times_longer(void **state)
{
    const char *path = session_file(*state, "long.csv",
                                    "x,name\n1,\x82\n2,\x82\x82\x82\x82\x82\x82"
                                    "\x82\x82\x82\x82\n");
    session_run(*state, "load %s encoding=tscii; rows", path);
    assert_int_equal(strlen(session_string(*state, "rows/1/1")), 120);
}

#define FINDING(test) cmocka_unit_test_setup_teardown(test, open_session, close_session)

int main(void)
{
    const struct CMUnitTest tests[] = {
        FINDING(a_count_past_the_integers_stays_positive),
        FINDING(a_wide_lasso_fits),
        FINDING(a_decoder_gives_up_its_last_letter),
        FINDING(decoded_text_may_be_many_times_longer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
