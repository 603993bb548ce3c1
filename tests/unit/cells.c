/* Numbers and dates, from text and back. */
#include "support/session.h"

#include "base/digits.h"
#include "base/random.h"
#include "data/calendar.h"
#include "data/csv_out.h"
#include "data/read/date.h"
#include "data/read/dictionary.h"
#include "data/read/number.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <utf8proc.h>

static void check_like_strtod(const char *text)
{
    const double expected = strtod(text, NULL);
    double value = NAN;
    if (!number_read_plain(text, '.', &value) || value != expected) {
        fail_msg("%s read as %.17g", text, value);
    }
    if (number_read_short(text, strlen(text), '.', &value) && value != expected) {
        fail_msg("%s read as %.17g by the short path", text, value);
    }
}

static void numbers_are_correctly_rounded(void **state)
{
    (void)state;
    static const char *const hard[] = {"9007199254740993",
                                       "9007199254740993.000000000000001",
                                       "4.9e-324",
                                       "2.2250738585072011e-308",
                                       "1.7976931348623157e308",
                                       "0.000000000000000000000000001234567890123456789",
                                       "18446744073709551616",
                                       "1e23",
                                       "-.5",
                                       "5."};
    for (size_t i = 0; i < COUNT_OF(hard); i++) {
        check_like_strtod(hard[i]);
    }
    Rng rng = {1};
    char text[64];
    for (int i = 0; i < 100000; i++) {
        const double value = rng_normal(&rng) * pow(10, (int)rng_below(&rng, 30) - 15);
        const int digits = (int)rng_below(&rng, 21);
        snprintf(text, sizeof text, i % 2 ? "%.*f" : "%.*e", digits, value);
        check_like_strtod(text);

        /* As near to halfway between two doubles as 19 digits come. */
        snprintf(text, sizeof text, "%.18Le", ((long double)value + nextafter(value, 1e99)) / 2);
        check_like_strtod(text);
    }
}

static void dressed_numbers_are_read(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        char mark;
        double value;
    } cases[] = {
        {"1,234.5", '.', 1234.5},
        {"1.234,5", ',', 1234.5},
        {"1 234 567", '.', 1234567},
        {"1\u202f234,5", ',', 1234.5},
        {"1'234.5", '.', 1234.5},
        {"12,34,567", '.', 1234567},
        {"12%", '.', 0.12},
        {"7,5 %", ',', 0.075},
        {"$12", '.', 12},
        {"-$1,200", '.', -1200},
        {"$-3", '.', -3},
        {"12,50 €", ',', 12.5},
        {"($3.50)", '.', -3.5},
        {"3.5-", '.', -3.5},
        {"\u22124", '.', -4},
        {"１２．５", '.', 12.5},
        {"1,5E-3", ',', 0.0015},
        {"$   1,234.50", '.', 1234.5},
        {"$-", '.', 0},
        {"$   -", '.', 0},
        {"-   €", ',', 0},
        {"12,-", ',', 12},
        {"€ 1.200,--", ',', 1200},
        {"-12.\u2013", '.', -12},
        {"Rs. 1,200", '.', 1200},
        {"CHF 1'200.5", '.', 1200.5},
        {"12.5 p", '.', 12.5},
        {"1,200 be", '.', 1200},
        {"7,5**", ',', 7.5},
        {"3 (r)", '.', 3},
        {"-3[note 2]", '.', -3},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double value = NAN;
        unsigned notation = 0;
        if (!number_read(cases[i].text, cases[i].mark, &value, &notation) ||
            value != cases[i].value) {
            fail_msg("%s read as %.17g", cases[i].text, value);
        }
    }
}

static void look_alikes_are_not_numbers(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "",     "-",     ".",      "-.",    "3+",  "0x1A", "3E999", "4D2",  "1e",    "1.2.3",
        "1,23", "0,123", "1,2345", "1 2",   "1-2", "--1",  "$",     "$5%",  "$(",    "$+",
        ".-",   "(5",    "inf",    "12 kg", "2 k", "3 m",  "4 bn",  "720p", "5 (6)", "5 (p"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        double value;
        unsigned notation = 0;
        if (number_read(texts[i], '.', &value, &notation) ||
            number_read_short(texts[i], strlen(texts[i]), '.', &value)) {
            fail_msg("'%s' read as a number", texts[i]);
        }
    }
}

static void fast_digits_equal_the_exact_ones(void **state)
{
    (void)state;
    Rng rng = {2};
    for (int i = 0; i < 60000; i++) {
        const double size = pow(10, (int)rng_below(&rng, 32) - 16);
        const double draws[] = {rng_normal(&rng) * size, rng_below(&rng, 9999) * size,
                                ldexp(1, i / 3 % 100 - 50)};
        NumberText text;
        const size_t length = digits_write(draws[i % 3], &text);
        assert_string_equal(text.chars, number_exact(draws[i % 3]).chars);
        assert_int_equal(length, strlen(text.chars));
    }
}

static void the_calendar_agrees_with_the_library(void **state)
{
    (void)state;
    for (long days = -200000; days < 200000; days += 13) {
        const time_t seconds = days * SECONDS_IN_DAY;
        struct tm expected;
        gmtime_r(&seconds, &expected);
        const CivilDate date = calendar_date(days);
        assert_int_equal(date.year, expected.tm_year + 1900);
        assert_int_equal(date.month, expected.tm_mon + 1);
        assert_int_equal(date.day, expected.tm_mday);
        assert_int_equal(calendar_days(date), days);
    }
}

static void dates_are_read_in_any_time_zone(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"2024-01-31", "", "2024-01-31"},
        {"2024/1/31", "dmy", "2024-01-31"},
        {"31.01.2024", "dmy", "2024-01-31"},
        {"1/31/24 2:05 PM", "mdy", "2024-01-31 14:05:00"},
        {"31 Jan 2024", "", "2024-01-31"},
        {"31-JAN-99", "mdy", "1999-01-31"},
        {"Wed, January 31st, 2024", "", "2024-01-31"},
        {"2024-01-31T23:30:00.25-01:00", "", "2024-02-01 00:30:00.250"},
        {"1969-12-31 12:00:00Z", "", "1969-12-31 12:00:00"},
        {"20240229", "ymd", "2024-02-29"},
        {"45322.5", "excel", "2024-01-31 12:00:00"},
        {"1706659200", "unix", "2024-01-31"},
        {"2024m03", "%Ym%m", "2024-03-01"},
        {"2023-02-29", "", NULL},
        {"01/02/2024", "", NULL},
        {"31/01/2024", "mdy", NULL},
        {"2024-01-31 25:00", "", NULL},
        {"2024-03", "", "2024-03-01"},
        {"2024M03", "", "2024-03-01"},
        {"Mar 2024", "", "2024-03-01"},
        {"03/2024", "", "2024-03-01"},
        {"2024-Q2", "", "2024-04-01"},
        {"Q4 2024", "", "2024-10-01"},
        {"2012-13", "", NULL},
        {"1024-01", "", NULL},
        {"20240501T000000", "", "2024-05-01"},
        {"20240501T1230+0200", "", "2024-05-01 10:30:00"},
        {"2024-05-01T123015Z", "", "2024-05-01 12:30:15"},
        {"2024-01-31 12:00 EST", "", "2024-01-31 17:00:00"},
        {"2024-07-31 12:00:00 +0200 CEST", "", "2024-07-31 10:00:00"},
        {"2024-01-31 12:00 GMT+8", "", "2024-01-31 04:00:00"},
        {"Wed Jan 31 12:00:00 PST 2024", "%a %b %d %T %Z %Y", "2024-01-31 20:00:00"},
        {"31/01/2024 01:00 PM JST", "%d/%m/%Y %I:%M %p %Z", "2024-01-31 04:00:00"},
        {"31/01/2024 12:00 XYZ", "%d/%m/%Y %H:%M %Z", NULL},
        {"May", "", NULL},
    };
    setenv("TZ", "NZST-12", 1);
    tzset();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double days = NAN;
        const bool read = date_read(cases[i][0], cases[i][1], &days);
        assert_string_equal(read ? calendar_format(days).chars : "-",
                            cases[i][2] ? cases[i][2] : "-");
    }
}

static void written_text_stays_text(void **state)
{
    (void)state;
    static const char *const cells[] = {"=1+1", "@x",   "-2+3",  " =a", "-1.5",
                                        "-",    "a;=b", "5\" x", NULL};
    CsvOut out = {0};
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        csv_out_text(&out, cells[i]);
    }
    csv_out_end_row(&out);
    csv_out_number(&out, NAN);
    csv_out_end_row(&out);
    const char expected[] =
        "\"'=1+1\",\"'@x\",\"'-2+3\",\"' =a\",-1.5,-,\"a;=b\",\"5\"\" x\",\n\"\"\n";
    assert_int_equal(out.size, strlen(expected));
    assert_memory_equal(out.bytes, expected, out.size);
    csv_out_free(&out);
}

static void plain_spellings_are_already_normal(void **state)
{
    (void)state;
    static const char *const before[] = {"", "a", "\u00e9", "\u0438", "\u4e2d"};
    size_t plain = 0;
    for (utf8proc_int32_t code = 1; code < 0x10000; code++) {
        char letter[5] = {0};
        utf8proc_encode_char(code, (utf8proc_uint8_t *)letter);
        char *text = text_format("%s%s", before[(size_t)code % COUNT_OF(before)], letter);
        if (spelling_is_plain(text, strlen(text))) {
            char *normal = spelling_normal(text);
            assert_string_equal(normal, text);
            assert_int_equal(utf8proc_get_property(code)->combining_class, 0);
            free(normal);
            plain++;
        }
        free(text);
    }
    assert_true(plain > 20000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_correctly_rounded),
        cmocka_unit_test(dressed_numbers_are_read),
        cmocka_unit_test(look_alikes_are_not_numbers),
        cmocka_unit_test(fast_digits_equal_the_exact_ones),
        cmocka_unit_test(the_calendar_agrees_with_the_library),
        cmocka_unit_test(dates_are_read_in_any_time_zone),
        cmocka_unit_test(plain_spellings_are_already_normal),
        cmocka_unit_test(written_text_stays_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
