/* Whatever commands were run, a saved script and --resume both lead back to the same state. */
#include "support/fixture.h"

#include "base/random.h"
#include "command/recovery/journal.h"
#include "command/recovery/recording.h"
#include "command/recovery/report_archive.h"
#include "command/selection.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void use_own_state_folder(Session *session)
{
    setenv("XDG_STATE_HOME", session_file(session, "state", NULL), 1);
}

static bool keep_words(void *self, Report *report, Error *error)
{
    text_add(self, "%s", report->error.message);
    for (size_t i = 0; i < report->notes.count; i++) {
        text_add(self, "%s", report->notes.items[i]);
    }
    return true;
}

/* `fragment` is in its error or notes; NULL if there must be none. */
static Session *resume(const char *fragment)
{
    Session *session = session_new();
    Text said = {0};
    const Host host = {.self = &said, .on_report = keep_words};
    (void)recovery_resume(session_workspace(session), &host, &(Job){0});
    if (fragment ? !strstr(text_chars(&said), fragment) : said.length > 0) {
        fail_msg("resuming said \"%s\"", text_chars(&said));
    }
    text_free(&said);
    return session;
}

/* Records the commands as a workbench that then ends. */
static void work(const char *commands)
{
    Session *session = session_new();
    Recovery *recovery = recovery_start(session_workspace(session));
    session_run(session, "%s", commands);
    recovery_stop(recovery);
    session_free(session);
}

static void resumes_model(const char *fragment, const char *expected)
{
    Session *session = resume(fragment);
    session_run(session, "model");
    assert_string_equal(session_string(session, "spec"), expected);
    session_free(session);
}

/* All that decides a result. */
static char *portrait(Session *session)
{
    State *state = workspace_state(session_workspace(session));
    const Table *table = state->table;
    ColumnUse *uses = mem_small(table->column_count, sizeof *uses);
    selection_columns(state, uses);
    Text text = {0};
    for (size_t row = 0; row < table->rows; row++) {
        text_add(&text, "%d", selection_passes(state, row) + 2 * selection_is_sealed(state, row));
    }
    for (size_t c = 0; c < table->column_count; c++) {
        text_add(&text, " %s:%d:%d", table->columns[c]->name, table->columns[c]->type,
                 uses[c].selected);
    }
    const Target *target = &state->target;
    text_add(&text, " %zu %d %d %s %u %s ", target->column, target->task, target->transform,
             target->positive ? target->positive : "", state->options.seed,
             state_metric(state)->name);
    spec_format(state->spec, &text);
    scheme_format(&state->scheme, table, &text);
    structure_format(&state->structure, table, &text);
    free(uses);
    state_release(state);
    return text_take(&text);
}

static void assert_alike(Session *one, Session *other)
{
    char *first = portrait(one), *second = portrait(other);
    assert_string_equal(first, second);
    free(first);
    free(second);
}

static const char *awkward_table(Session *session)
{
    Text text = {0};
    text_add(&text, "id,all,\"a; quit\",-b,$c #d,site,k=v,y\n");
    for (int row = 0; row < 30; row++) {
        text_add(&text, "%d,%d,%d,%d,%d,s%d,%s,%d\n", row, row % 7, row % 5, row * row % 11,
                 row % 3, row % 6, row % 4 ? "it's" : "x;y", 1 + row * 7 % 13);
    }
    const char *path = session_file(session, "my data;.csv", text.chars);
    text_free(&text);
    return path;
}

static void any_history_is_rebuilt(void **state)
{
    static const char *const commands[] = {"features 'all' '-b'",
                                           "features +id -'a; quit'",
                                           "features all",
                                           "features -'$c #d' +y",
                                           "features +high +twice",
                                           "target y transform=log",
                                           "target 'k=v' positive=\"it's\"",
                                           "target '-b'",
                                           "target '$c #d' task=classification",
                                           "target high",
                                           "target y",
                                           "derive high = Y > 6",
                                           "derive twice = 2 * `-b`",
                                           "derive 'n;m' = `k=v` == 'x;y'",
                                           "filter `a; quit` > 0",
                                           "filter site != '$s'",
                                           "filter off",
                                           "type '$c #d' category",
                                           "type all category",
                                           "model tree max_depth=2",
                                           "model ridge alpha=3",
                                           "set degree=2",
                                           "scheme kfold 3 group=site",
                                           "scheme holdout 0.4 time=id",
                                           "kfold 2",
                                           "structure none",
                                           "structure auto",
                                           "structure time=id gap=2",
                                           "structure duplicates",
                                           "holdout seed=5",
                                           "fit",
                                           "seal 0.2",
                                           "seal group=high",
                                           "seal off",
                                           "target site",
                                           "target id",
                                           "type site category fold=yes",
                                           "type twice category",
                                           "use 2",
                                           "option seed=9",
                                           "option metric=mae",
                                           "option metric=f1",
                                           "undo",
                                           "undo",
                                           "redo",
                                           "use 1"};
    Session *home = *state;
    use_own_state_folder(home);
    const char *data = awkward_table(home), *script = session_file(home, "s.fsc", NULL);
    for (uint64_t seed = 0; seed < 100; seed++) {
        Rng stream = {seed};
        Session *session = session_new(), *sourced = session_new();
        Recovery *recovery = recovery_start(session_workspace(session));
        session_run(session, "load '%s'", data);
        for (int i = 0; i < 25; i++) {
            (void)session_try(session, commands[rng_below(&stream, COUNT_OF(commands))]);
            if (session_try(session, "checksum") != ERROR_NONE) {
                session_run(session, "redo");
            }
        }
        session_run(session, "save script %s", script);
        recovery_stop(recovery);
        session_run(sourced, "source %s", script);
        assert_alike(session, sourced);
        Session *resumed = resume(NULL);
        assert_alike(session, resumed);
        assert_int_equal(workspace_run_count(session_workspace(resumed)),
                         workspace_run_count(session_workspace(session)));
        session_free(resumed);
        session_free(sourced);
        session_free(session);
        Journals journals = {0};
        assert_true(journals_list(&journals, &(Error){0}));
        unlink(journals.items[0].path);
        journals_free(&journals);
    }
}

static void runs_and_preferences_come_back_but_files_are_not_rewritten(void **state)
{
    Session *home = *state;
    use_own_state_folder(home);
    const char *out = session_file(home, "out.csv", NULL);
    char *commands = text_format("load sample:diabetes; option glyphs=braille; bind F5 'fit; loo'; "
                                 "seal; model ridge; kfold; export table %s; model lasso; final",
                                 out);
    work(commands);
    free(commands);
    unlink(out);
    Session *session = resume(NULL);
    assert_int_not_equal(access(out, F_OK), 0);
    session_run(session, "assert looks == 1 and r2.test > 0.1; final; assert looks == 2");
    session_run(session, "use 1; model");
    assert_string_equal(session_string(session, "spec"), "ridge");
    session_run(session, "option");
    assert_string_equal(session_string(session, "options/glyphs"), "braille");
    session_run(session, "bind F5");
    assert_string_equal(session_string(session, "runs"), "fit; loo");
    session_free(session);
}

/* File times are coarse, so the order of journals is made plain. */
static void age_journals(time_t seconds)
{
    Journals journals = {0};
    assert_true(journals_list(&journals, &(Error){0}));
    for (size_t i = 0; i < journals.count; i++) {
        const struct timespec then = {.tv_sec = journals.items[i].changed.tv_sec - seconds};
        utimensat(AT_FDCWD, journals.items[i].path, (struct timespec[]){then, then}, 0);
    }
    journals_free(&journals);
}

static void workbenches_do_not_mix(void **state)
{
    Session *running = *state;
    use_own_state_folder(running);
    session_free(resume("no work to resume"));
    Recovery *recovery = recovery_start(session_workspace(running));
    session_run(running, "generate sine; model tree");
    session_free(resume("still running"));
    work("generate sine; model ridge");
    age_journals(10);
    work("generate sine; model lasso");
    age_journals(10);
    session_run(running, "model baseline");

    Session *second = session_new();
    Recovery *taking_over = recovery_start(session_workspace(second));
    assert_int_equal(recovery_resume(session_workspace(second), &(Host){0}, &(Job){0}), ERROR_NONE);
    session_run(second, "model");
    assert_string_equal(session_string(second, "spec"), "lasso");
    resumes_model("still running", "ridge");
    recovery_stop(taking_over);
    session_free(second);
    recovery_stop(recovery);
}

static void a_journal_cut_short_gives_the_commands_before(void **state)
{
    Session *session = *state;
    use_own_state_folder(session);
    work("generate sine; model ridge; model lasso");
    Journals journals = {0};
    assert_true(journals_list(&journals, &(Error){0}));
    const char *path = journals.items[0].path;
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    assert_int_equal(truncate(path, status.st_size - 1), 0);
    resumes_model(NULL, "ridge");
    FILE *file = fopen(path, "w");
    (void)fputs("fitscope journal 9\nwhatever comes next", file);
    (void)fclose(file);
    session_free(resume("another version"));
    journals_free(&journals);
}

static void changed_or_lost_data_is_told(void **state)
{
    Session *session = *state;
    use_own_state_folder(session);
    const char *data = session_file(session, "d.csv", "x,y\n1,2\n2,5\n3,5\n4,9\n");
    char *commands = text_format("load %s; model ridge; fit", data);
    work(commands);
    free(commands);
    session_file(session, "d.csv", "x,y\n1,2\n2,5\n3,6\n4,9\n");
    Session *resumed = resume("d.csv has changed");
    assert_int_equal(workspace_run_count(session_workspace(resumed)), 0);
    session_free(resumed);
    unlink(data);
    session_free(resume("cannot resume"));
}

static const char *write_rows(Session *session, int count)
{
    Text csv = {0};
    text_add(&csv, "x,y\n");
    for (int row = 0; row < count; row++) {
        text_add(&csv, "%d,%d\n", row * 37 % 101, row * 37 % 101 + row * 11 % 17);
    }
    const char *path = session_file(session, "rows.csv", csv.chars);
    text_free(&csv);
    return path;
}

/* As a workbench does: it records what it has resumed. */
static void resume_and_end(const char *commands)
{
    Session *session = session_new();
    Recovery *recovery = recovery_start(session_workspace(session));
    assert_int_equal(recovery_resume(session_workspace(session), &(Host){0}, &(Job){0}),
                     ERROR_NONE);
    session_run(session, "%s", commands);
    recovery_stop(recovery);
    session_free(session);
    age_journals(10);
}

static void a_file_that_has_grown_voids_the_seal_but_not_its_looks(void **state)
{
    use_own_state_folder(*state);
    char *commands = text_format("load %s; seal; kfold; final", write_rows(*state, 60));
    work(commands);
    free(commands);
    age_journals(10);
    write_rows(*state, 90);
    Session *session = resume("the seal is void");
    session_refuses(session, "final", "no rows are sealed");
    session_free(session);

    resume_and_end("model ridge");
    session = resume(NULL);
    session_run(session, "seal");
    assert_true(session_noted(session, "2 earlier runs"));
    session_run(session, "final");
    assert_near(session_number(session, "looks"), 2, 0);
    assert_null(strstr(session_text(session), "first look"));
    session_free(session);

    /* Once the file is as it was, so is the work. */
    write_rows(*state, 60);
    session = resume(NULL);
    session_run(session, "final");
    assert_near(session_number(session, "rows"), 12, 0);
    assert_near(session_number(session, "looks"), 2, 0);
    assert_string_equal(session_string(session, "model"), "linear");
    session_free(session);
}

static void a_search_is_still_allowed_for_after_resuming(void **state)
{
    use_own_state_folder(*state);
    const char *search = "generate sparse n=60; features x2?; model tree; tune";
    work(search);
    session_run(*state, "%s; kfold", search);
    assert_true(session_number(*state, "searched") > 1);
    Session *session = resume(NULL);
    session_run(session, "kfold");
    assert_near(session_number(session, "metrics/r2/expect"),
                session_number(*state, "metrics/r2/expect"), 0);
    session_free(session);
}

/* It ran: scheme kfold 3 group=age; seal 0.25; kfold 4; final. There a scheme ended the groups. */
static void a_journal_of_the_first_format_is_resumed_whole(void **state)
{
    use_own_state_folder(*state);
    char *path = journal_new_path(&(Error){0});
    assert_int_equal(symlink(TEST_DATA "recovery/format-1.journal", path), 0);
    free(path);
    Session *session = resume(NULL);
    session_run(session, "runs");
    const double by_folds = session_number(session, "runs/0/test");
    const double sealed = session_number(session, "runs/1/test");
    session_run(session, "kfold 4");
    assert_near(session_number(session, "metrics/r2/test"), by_folds, 1e-10);
    session_run(session, "final");
    assert_near(session_number(session, "metrics/r2/test"), sealed, 1e-10);
    assert_near(session_number(session, "first_look"), sealed, 0);
    session_free(session);
}

/* As older versions wrote it, when only text and two values were classes. */
static void a_target_without_a_task_is_not_guessed_afresh(void **state)
{
    use_own_state_folder(*state);
    static const char *const derive = "derive class = floor(bmi / 10)";
    Session *session = session_new();
    session_run(session, "load sample:diabetes; %s; target class", derive);
    assert_string_equal(session_string(session, "task"), "classification");
    State *loaded = workspace_state(session_workspace(session));
    JournalHeader header = {".", .name = "diabetes", .checksum = loaded->table->checksum};
    state_release(loaded);
    session_free(session);

    Archive entry = {0};
    for (const char *const *line = PARAM_WORDS("load sample:diabetes", derive, "target class");
         *line; line++) {
        archive_u32(&entry, &(uint32_t){STEP_COMMAND});
        archive_put_string(&entry, *line);
    }
    char *path = journal_new_path(&(Error){0});
    assert_int_equal(close(journal_create(path, &header, &entry, &(Error){0})), 0);
    archive_release(&entry);
    free(path);
    resumes_model(NULL, "linear");

    work("load sample:diabetes; derive class = floor(bmi / 10); target class");
    resumes_model(NULL, "logistic");
}

static size_t journal_count(void)
{
    Journals journals = {0};
    assert_true(journals_list(&journals, &(Error){0}));
    const size_t count = journals.count;
    journals_free(&journals);
    return count;
}

/* A disk that takes as long as the test holds its lock. */
static struct {
    pthread_mutex_t lock;
    off_t file_bytes; /* of the last file flushed */
    bool folder_flushed;
} disk = {.lock = PTHREAD_MUTEX_INITIALIZER};

int fsync(int descriptor) // NOLINT(readability-inconsistent-declaration-parameter-name)
{
    struct stat status;
    pthread_mutex_lock(&disk.lock);
    const int outcome = fstat(descriptor, &status);
    if (outcome == 0 && S_ISDIR(status.st_mode)) {
        disk.folder_flushed = true;
    } else if (outcome == 0) {
        disk.file_bytes = status.st_size;
    }
    pthread_mutex_unlock(&disk.lock);
    return outcome;
}

static void the_journal_reaches_the_disk_and_no_command_waits(void **state)
{
    use_own_state_folder(*state);
    disk.folder_flushed = false;
    Recovery *recovery = recovery_start(session_workspace(*state));
    pthread_mutex_lock(&disk.lock);
    session_run(*state, "generate sine; model ridge; kfold; set alpha=3");
    pthread_mutex_unlock(&disk.lock);
    recovery_stop(recovery);

    Journals journals = {0};
    struct stat status;
    assert_true(journals_list(&journals, &(Error){0}));
    assert_int_equal(stat(journals.items[0].path, &status), 0);
    assert_int_equal(disk.file_bytes, status.st_size);
    assert_true(disk.folder_flushed);
    journals_free(&journals);
}

static void old_journals_are_removed(void **state)
{
    Session *session = *state;
    use_own_state_folder(session);
    work("help");
    assert_int_equal(journal_count(), 0);
    for (int i = 0; i < 25; i++) {
        work("generate sine n=5");
    }
    assert_int_equal(journal_count(), 21);
    age_journals(100 * 24 * 3600);
    work("generate sine n=5");
    assert_int_equal(journal_count(), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(any_history_is_rebuilt),
        SESSION_TEST(runs_and_preferences_come_back_but_files_are_not_rewritten),
        SESSION_TEST(workbenches_do_not_mix),
        SESSION_TEST(a_journal_cut_short_gives_the_commands_before),
        SESSION_TEST(changed_or_lost_data_is_told),
        SESSION_TEST(the_journal_reaches_the_disk_and_no_command_waits),
        SESSION_TEST(old_journals_are_removed),
        SESSION_TEST(a_file_that_has_grown_voids_the_seal_but_not_its_looks),
        SESSION_TEST(a_search_is_still_allowed_for_after_resuming),
        SESSION_TEST(a_journal_of_the_first_format_is_resumed_whole),
        SESSION_TEST(a_target_without_a_task_is_not_guessed_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
