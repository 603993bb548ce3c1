/* Words, parameters, numbers, archives and random draws. */
#include "support/session.h"

#include "base/archive.h"
#include "base/param.h"
#include "base/random.h"
#include "base/system_memory.h"
#include "base/unicode.h"
#include "base/words.h"
#include "command/script.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const ParamSpec alpha = {.name = "alpha",
                                .kind = PARAM_REAL,
                                .high = INFINITY,
                                .logarithmic = true,
                                .words = PARAM_WORDS("auto")};
static const ParamSpec depth = {.name = "depth", .kind = PARAM_INTEGER, .low = 1, .high = 30};
static const ParamSpec leaf = {.name = "leaf", .kind = PARAM_AMOUNT, .low = 1, .high = INFINITY};

static void any_text_survives_quoting(void **state)
{
    static const char awkward[] =
        "ab \t\n\r;#=\"'`\\$(){}+-*?\x1b\x7f\xe2\x80\xae\xe2\x80\xac\xc3\xa9\xff";
    Rng rng = {1};
    for (int trial = 0; trial < 3000; trial++) {
        char raw[12] = {0};
        for (uint32_t i = rng_below(&rng, sizeof raw); i-- > 0;) {
            raw[i] = awkward[rng_below(&rng, sizeof awkward - 1)];
        }
        Text line = {0};
        words_quote(&line, raw);
        ScriptCursor cursor = {.at = line.chars};
        char *statement = script_next(&cursor);
        assert_null(script_next(&cursor));
        Error error;
        char *expanded = script_expand(statement, &(Variables){0}, &error);
        Words words;
        assert_true(words_split(expanded, &words, &error));
        assert_int_equal(words.count, 1);
        assert_null(words.items[0].name);
        assert_string_equal(words.items[0].text, raw);
        words_free(&words);
        free(expanded);
        free(statement);
        text_free(&line);
    }
}

static void statements_are_cut_outside_quotes(void **state)
{
    ScriptCursor cursor = {.at = "a 'x;y' # c; d\n\n load o'clock item#1 sep=;; b \\\n c"};
    const char *expected[] = {"a 'x;y'", "load o'clock item#1 sep=;", "b   c"};
    const size_t lines[] = {1, 3, 3};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        char *statement = script_next(&cursor);
        assert_string_equal(statement, expected[i]);
        assert_int_equal(cursor.line, lines[i]);
        free(statement);
    }
    assert_null(script_next(&cursor));
}

static void expands_to(const ParamSpec *spec, const char *values, const char *expected)
{
    Strings texts = {0};
    Error error;
    Text joined = {0};
    assert_int_equal(param_expand(spec, values, &texts, &error), expected != NULL);
    for (size_t i = 0; i < texts.count; i++) {
        text_add(&joined, "%s ", texts.items[i]);
    }
    assert_string_equal(text_chars(&joined), expected ? expected : "");
    text_free(&joined);
    strings_free(&texts);
}

static void ranges_expand(void **state)
{
    expands_to(&depth, "1..4,9,2", "1 2 3 4 9 ");
    expands_to(&depth, "1..3:9", "1 2 3 ");
    expands_to(&alpha, "1e-2..100:5,auto", "0.01 0.1 1 10 100 auto ");
    expands_to(&leaf, "0.5..1:3", "0.5 0.75 1.0 ");
    expands_to(&depth, "0..3", NULL);
    expands_to(&depth, "1..", NULL);
    expands_to(&alpha, "0x10", NULL);
    expands_to(&leaf, "1..1e9", NULL);
}

static void steps_to(const ParamSpec *spec, const char *from, int direction, const char *expected)
{
    ParamValue value = {0};
    Error error;
    NumberText next;
    assert_true(param_parse(spec, from, &value, &error));
    assert_int_equal(param_step(spec, &value, direction, 0.5, &next), expected != NULL);
    if (expected) {
        assert_string_equal(next.chars, expected);
    }
    param_free(&value);
}

static void steps_land_on_round_values(void **state)
{
    steps_to(&alpha, "1", 1, "2");
    steps_to(&alpha, "1", -1, "0.5");
    steps_to(&alpha, "0.037", 1, "0.05");
    steps_to(&alpha, "auto", 1, "0.5");
    steps_to(&depth, "1", -1, NULL);
    steps_to(&depth, "30", 1, NULL);
    steps_to(&leaf, "0.9", 1, "1.0");
    steps_to(&leaf, "1", 1, "2");
}

static void exact_numbers_read_back(void **state)
{
    Rng rng = {2};
    for (int trial = 0; trial < 2000; trial++) {
        const double value = ldexp(rng_normal(&rng), (int)rng_below(&rng, 600) - 300);
        assert_true(strtod(number_exact(value).chars, NULL) == value);
    }
    assert_string_equal(number_exact(1e-5).chars, "1e-5");
    assert_string_equal(number_grouped(1234567).chars, "1,234,567");
}

static void shuffles_are_numpys(void **state)
{
    uint32_t items[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
    const uint32_t expected[] = {2, 8, 4, 9, 1, 6, 7, 3, 0, 5};
    Twister *twister = twister_new(0);
    twister_shuffle(twister, items, COUNT_OF(items));
    twister_free(twister);
    assert_memory_equal(items, expected, sizeof items);
}

static void no_control_reaches_a_terminal(void **state)
{
    char *safe = unicode_printable("a\x1b[2J\tb\xe2\x80\xae\xe2\x80\xac\xc2\x9b");
    assert_string_equal(safe, "a?[2J b???");
    char *clipped = unicode_clip("面积面积", 6);
    assert_string_equal(clipped, "面积~");
    free(clipped);
    free(safe);
}

static void a_short_archive_is_damaged(void **state)
{
    double values[] = {1.5, -2, 3};
    double *array = values;
    Archive written = {0};
    ARCHIVE_ARRAY(&written, NULL, array, COUNT_OF(values));
    for (size_t size = 0; size <= written.size; size++) {
        Archive reader = archive_reader(written.bytes, size);
        Arena arena = {0};
        Error error;
        ARCHIVE_ARRAY(&reader, &arena, array, COUNT_OF(values));
        assert_int_equal(archive_ok(&reader, &error), size == written.size);
        if (size == written.size) {
            assert_memory_equal(array, values, sizeof values);
        }
        arena_free(&arena);
    }
    archive_release(&written);
}

static void impossible_sizes_are_refused(void **state)
{
    Error error;
    assert_null(mem_array(SIZE_MAX / 4, 8, &error));
    Arena arena = {0};
    assert_null(ARENA_ARRAY(&arena, double, SIZE_MAX / 8 + 2));
    assert_false(arena_ok(&arena, &error));
    arena_free(&arena);
}

static void marks_and_joiners_stay_in_a_name(void **)
{
    static const struct {
        const char *name;
        size_t width;
    } cases[] = {{"काम", 3},  {"हिंदी", 4},        {"বাংলা", 5},
                 {"விலை", 4}, {"نام\u200cها", 5}, {"e\u0301", 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *shown = unicode_clip(cases[i].name, cases[i].width);
        assert_string_equal(shown, cases[i].name);
        assert_int_equal(unicode_width(shown), cases[i].width);
        free(shown);
    }
}

static void write_below(Session *session, const char *path, const char *contents)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        char *folder = mem_substring(path, (size_t)(slash - path));
        mkdir(session_file(session, folder, nullptr), 0700);
        free(folder);
    }
    session_file(session, path, contents);
}

/* Each step changes one file of a mock system, and gives what is then available. */
static void the_tightest_control_group_limits_memory(void **)
{
    static const struct {
        const char *path, *contents;
        double available;
    } steps[] = {
        {"proc/meminfo", "MemTotal: 900 kB\nMemAvailable:   100 kB\n", 102400},
        {"proc/self/cgroup", "0::/slurm/job_7/task_0\n", 102400},
        {"sys/fs/cgroup/slurm/job_7/task_0/memory.max", "max\n", 102400},
        {"sys/fs/cgroup/slurm/job_8/memory.max", "10\n", 102400},
        {"sys/fs/cgroup/slurm/job_7/memory.max", "9000\n", 9000},
        {"sys/fs/cgroup/slurm/job_7/memory.stat", "anon 1000\nfile 5000\nanon_thp 7\n", 8000},
        {"sys/fs/cgroup/memory.max", "20000\n", 8000},
        {"proc/self/cgroup", "0::/\n", 20000},
        {"proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/slurm/job_9/step_0\n", 102400},
        {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n", 102400},
        {"sys/fs/cgroup/memory/slurm/job_9/memory.limit_in_bytes", "6000\n", 6000},
        {"sys/fs/cgroup/memory/slurm/job_9/memory.stat", "rss 1\ntotal_rss 500\n", 5500},
        {"sys/fs/cgroup/memory/memory.limit_in_bytes", "3000\n", 3000},
    };
    Session *session = session_new();
    char *root = mem_string(session_file(session, ".", nullptr));
    assert_true(isinf(system_memory_available(root)));
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        write_below(session, steps[i].path, steps[i].contents);
        assert_near(system_memory_available(root), steps[i].available, 0);
    }
    free(root);
    session_free(session);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_text_survives_quoting),
        cmocka_unit_test(statements_are_cut_outside_quotes),
        cmocka_unit_test(ranges_expand),
        cmocka_unit_test(steps_land_on_round_values),
        cmocka_unit_test(exact_numbers_read_back),
        cmocka_unit_test(shuffles_are_numpys),
        cmocka_unit_test(no_control_reaches_a_terminal),
        cmocka_unit_test(a_short_archive_is_damaged),
        cmocka_unit_test(impossible_sizes_are_refused),
        cmocka_unit_test(marks_and_joiners_stay_in_a_name),
        cmocka_unit_test(the_tightest_control_group_limits_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
