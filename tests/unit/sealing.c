/* Whatever the sealed rows hold, every command but `final` says and writes the same. */
#include "support/fixture.h"

#include "command/command.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS = 100, OPEN_ROWS = 80 };

/* The sealed rows of the odd table have other numbers, levels, classes, gaps and stray words. */
static void load_and_seal(Session *session, bool odd)
{
    Text csv = {0};
    text_add(&csv, "t,x,w,grade,kind,size,day,y\n");
    for (int row = 0; row < ROWS; row++) {
        const int x = row * 37 % 41;
        if (odd && row >= OPEN_ROWS) {
            text_add(&csv, "%d,%d,%s,%d,secret%d,%s,,%d\n", row, x + 500, row % 2 ? "" : "9",
                     row + 7, row, row % 2 ? "Huge" : "huge", -3 * x);
        } else {
            text_add(&csv, "%d,%d,%d,%d,k%d,%s,2024-01-%02d,%d\n", row, x, row * 7 % 13, row % 4,
                     x % 3,
                     row == 5 ? "tiny"
                     : x > 20 ? "2"
                              : "1",
                     row % 28 + 1, x * x % 23 + 2 * x + 1);
        }
    }
    session_run(session, "load %s; seal 0.2 time=t; features -t",
                session_file(session, "rows.csv", csv.chars));
    text_free(&csv);
}

static const char *const tour[] = {
    "describe",
    "describe kind",
    "structure",
    "describe w",
    "rows 100",
    "type grade category",
    "type size category fold=yes",
    "type size number",
    "type w number",
    "type day date",
    "type size category",
    "derive far = x > 400",
    "derive tag = if(x > 400, \"far\", kind)",
    "derive root = sqrt(y)",
    "filter kind != \"secret90\"",
    "filter kind != \"secret9\" and w >= 0",
    "filter off",
    "features",
    "features -tag -root",
    "toggle w",
    "undo",
    "redo",
    "target y transform=log",
    "target y",
    "model lasso",
    "set degree=2",
    "simpler",
    "richer",
    "step alpha",
    "option seed=1",
    "fit",
    "holdout",
    "kfold",
    "worst",
    "loo",
    "bootstrap 10",
    "scheme kfold 3",
    "curve",
    "curve select",
    "curve pca",
    "learning",
    "biasvar degree 1,2 rounds=5",
    "tune degree=1,2",
    "diagnose",
    "importance",
    "compare ridge tree knn",
    "assert r2.test > -9",
    "runs",
    "use 2",
    "plot fit",
    "plot fit kind",
    "plot fits",
    "plot residuals kind",
    "plot hist kind",
    "plot scatter kind w",
    "plot coef",
    "plot path",
    "auto effort=quick",
    "importance",
    "plot residuals",
    "features all",
    "auto",
    "model knn",
    "loo",
    "model tree",
    "fit",
    "features x w size",
    "target kind",
    "kfold",
    "plot boundary",
    "plot confusion",
    "target size",
    "derive big = if(x > 400, 2, x > 20)",
    "target big",
    "derive large = x > 5",
    "target large",
    "features w",
    "costs fn=3",
    "model logistic threshold=cost calibrate=sigmoid interval=0.8",
    "fit",
    "plot threshold",
    "plot lift",
};

/* `load`, `predict` and `checksum` are about a whole file; the rest read no rows. */
static const char *const exempt[] = {"final",    "seal",   "load",  "predict", "checksum",
                                     "generate", "source", "view",  "bind",    "help",
                                     "quit",     "save",   "export"};

static void forget_times(json_t *value)
{
    json_object_del(value, "seconds");
    json_t *list = json_object_get(value, json_object_get(value, "models") ? "models" : "members");
    for (size_t i = 0; i < json_array_size(list); i++) {
        forget_times(json_array_get(list, i));
    }
}

static char *account_of(Session *session, const char *command)
{
    session_run(session, "%s", command);
    json_t *record = session_json(session, "");
    forget_times(record);
    char *json = json_dumps(record, 0);
    const bool shows_times =
        text_starts_with(command, "compare") || text_starts_with(command, "auto");
    char *account = text_format("%s\n%s", json, shows_times ? "" : session_text(session));
    free(json);
    return account;
}

static void every_report_is_the_same(void **state)
{
    Session *other = session_new();
    load_and_seal(*state, false);
    load_and_seal(other, true);
    for (size_t i = 0; i < COUNT_OF(tour); i++) {
        char *plain = account_of(*state, tour[i]), *odd = account_of(other, tour[i]);
        assert_string_equal(plain, odd);
        free(plain);
        free(odd);
    }
    session_free(other);
}

static bool names_command(const char *const *lines, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (text_starts_with(lines[i], name) && strcspn(lines[i], " ") == strlen(name)) {
            return true;
        }
    }
    return false;
}

static void the_tour_misses_no_command_that_reads_rows(void **state)
{
    (void)state;
    for (size_t i = 0; command_at(i); i++) {
        const Command *command = command_at(i);
        if (command->needs_table && !names_command(tour, COUNT_OF(tour), command->name) &&
            !names_command(exempt, COUNT_OF(exempt), command->name)) {
            fail_msg("add %s to the tour", command->name);
        }
    }
}

static size_t write_and_read(Session *session, const char *command, char *bytes, size_t room)
{
    const char *path = session_file(session, "out", NULL);
    session_run(session, "%s %s", command, path);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    const size_t size = fread(bytes, 1, room, file);
    assert_int_equal(fclose(file), 0);
    assert_in_range(size, 1, room - 1);
    return size;
}

static void every_file_is_the_same(void **state)
{
    static const char *const commands[] = {"save model", "export predictions", "export splits",
                                           "describe; export table", "plot fit kind; export plot"};
    static char plain[1 << 16], odd[1 << 16];
    Session *other = session_new();
    load_and_seal(*state, false);
    load_and_seal(other, true);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const size_t size = write_and_read(*state, commands[i], plain, sizeof plain);
        assert_int_equal(write_and_read(other, commands[i], odd, sizeof odd), size);
        assert_memory_equal(plain, odd, size);
    }
    session_free(other);
}

/* Columns that are made while rows are sealed have those rows too. */
static void final_and_unsealing_see_the_rows_as_they_are(void **state)
{
    static const char shaping[] = "type grade category; derive tag = if(x > 400, kind, \"near\"); "
                                  "derive z = 2 * x; features z grade; model ridge";
    Session *other = session_new();
    load_and_seal(*state, true);
    session_run(*state, "%s; final", shaping);
    load_and_seal(other, true);
    session_run(other, "seal off; %s; holdout 0.2 time=t", shaping);
    assert_near(session_number(*state, "metrics/mae/test"),
                session_number(other, "metrics/mae/test"), 1e-9);
    session_run(*state, "seal off; describe");
    assert_near(session_number(*state, "columns/tag/levels"), 1 + ROWS - OPEN_ROWS, 0);
    assert_near(session_number(*state, "columns/grade/levels"), 4 + ROWS - OPEN_ROWS, 0);
    session_free(other);
}

static void going_back_to_a_run_keeps_the_seal(void **state)
{
    load_and_seal(*state, true);
    session_run(*state, "seal off; kfold; type grade category; seal 0.2 time=t; use 1");
    session_run(*state, "filter kind != \"secret90\"");
    assert_true(session_noted(*state, "is never"));
    session_run(*state, "final");
    assert_near(session_number(*state, "rows"), ROWS - OPEN_ROWS - 1, 0);

    session_run(*state, "seal off; type grade category; seal group=grade; use 1");
    session_run(*state, "seal OFF; type x category; derive half = x > 20; seal group=half");
    session_refuses(*state, "use 1", "the seal goes by 'half'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(every_report_is_the_same),
        cmocka_unit_test(the_tour_misses_no_command_that_reads_rows),
        SESSION_TEST(every_file_is_the_same),
        SESSION_TEST(final_and_unsealing_see_the_rows_as_they_are),
        SESSION_TEST(going_back_to_a_run_keeps_the_seal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
