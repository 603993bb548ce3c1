#include "command/recovery/recording.h"

#include "base/words.h"
#include "command/recovery/journal.h"
#include "command/recovery/replay.h"
#include "command/recovery/report_archive.h"
#include "command/searches.h"
#include "command/selection.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    Workspace *workspace;
    const JournalHeader *header;
    bool first_format;
    Report *report;
    Job *job;
    State *state; /* the workspace's */
    State *run_start;
    size_t runs;
    InheritedRuns inherited;
    bool seal_void;
    const Journals *journals;
    Journal *better; /* one that is of the data as it is now, where this one is not */
    Error failure;   /* of the last command */
} Resumption;

static Journal *choose_journal(const Journals *journals, Report *report)
{
    char *here = getcwd(NULL, 0);
    Journal *chosen = NULL;
    const Journal *running = NULL;
    for (size_t i = journals->count; i-- > 0;) {
        Journal *journal = &journals->items[i];
        const bool local = text_equal(journal->header.directory, here);
        if (journal->live) {
            running = journal;
        } else if (!chosen || local || !text_equal(chosen->header.directory, here)) {
            chosen = journal;
            running = NULL;
        }
    }
    free(here);
    if (running && chosen) {
        report_note(
            report,
            "later work is in a workbench that is still running; if its connection dropped, "
            "run `kill %" PRIu32 "` and resume again",
            running->header.process);
    } else if (running) {
        error_set(&report->error,
                  "the only work to resume is in a workbench that is still running; if its "
                  "connection dropped, run `kill %" PRIu32 "` first",
                  running->header.process);
    } else if (!chosen) {
        error_set(&report->error, "there is no work to resume; start with `fitscope FILE`");
    }
    return chosen;
}

/* A path stays as it was typed if it still leads to the same file. */
static char *with_data_path(const char *load, const char *data)
{
    Words words = {0};
    Error unused;
    char *found = words_split(load, &words, &unused) && words.count > 1
                      ? realpath(words.items[1].text, NULL)
                      : NULL;
    char *statement = text_equal(found, data) ? mem_string(load) : replay_statement(load, data);
    free(found);
    words_free(&words);
    return statement;
}

/* Older journals leave out task= where the column's type gives it, and must not get a guess. */
static char *with_task(const char *target, const Table *table)
{
    Words words = {0};
    size_t column = 0;
    bool bare = table && words_split(target, &words, &(Error){0}) && words.count > 1 &&
                table_find(table, words.items[1].text, &column, &(Error){0});
    for (size_t i = 0; i < words.count; i++) {
        bare = bare && !text_equal(words.items[i].name, "task");
    }
    words_free(&words);
    return bare ? text_format("%s task=%s", target,
                              selection_task_name(selection_plain_task(table->columns[column])))
                : mem_string(target);
}

static bool keep_failure(void *self, Report *report, Error *error)
{
    (void)error;
    ((Resumption *)self)->failure = report->error;
    return true;
}

/* Only the data is essential: a setting that no longer works is skipped, with a note. */
static bool replay_command(Resumption *resumption, const char *line)
{
    const bool loads = text_starts_with(line, "load ");
    const char *data = resumption->header->data;
    char *statement = loads && data ? with_data_path(line, data)
                      : text_starts_with(line, "target ")
                          ? with_task(line, resumption->state->table)
                          : mem_string(line);
    const Host host = {.self = resumption, .on_report = keep_failure, .discard_files = true};
    const ErrorKind outcome =
        workspace_run(resumption->workspace, statement, NULL, &host, resumption->job);
    free(statement);
    state_release(resumption->state);
    resumption->state = workspace_state(resumption->workspace);
    if (outcome == ERROR_CANCELLED || (outcome != ERROR_NONE && loads)) {
        resumption->report->error = resumption->failure;
        error_prefix(&resumption->report->error, "cannot resume: ");
        return false;
    }
    if (loads) {
        /* Piped data comes from a copy. Nothing else has seen the new table yet. */
        Table *table = resumption->state->table;
        free(table->name);
        table->name = mem_string(resumption->header->name);
    } else if (outcome != ERROR_NONE) {
        report_note(resumption->report, "skipped `%s`: %s", line, resumption->failure.message);
    }
    return true;
}

static bool data_is_unchanged(const Resumption *resumption)
{
    const Table *table = resumption->state->table;
    return table && table->checksum == resumption->header->checksum;
}

/* The file may have changed only for a while, and the real work be from before that. */
static Journal *journal_of_this_data(const Resumption *resumption)
{
    for (size_t i = 0; i < resumption->journals->count; i++) {
        Journal *journal = &resumption->journals->items[i];
        if (!journal->live && journal->header.checksum == resumption->state->table->checksum &&
            journal->header.data && text_equal(journal->header.data, resumption->header->data)) {
            return journal;
        }
    }
    return NULL;
}

/* The same seal would deal other rows of a changed file, many of them already used. */
static bool replay_line(Resumption *resumption, const char *line)
{
    const bool splits = text_starts_with(line, "scheme ") || text_starts_with(line, "seal ");
    const bool old = resumption->first_format;
    const bool loads = text_starts_with(line, "load ");
    resumption->seal_void &= !loads;
    if (text_starts_with(line, "seal ") && !data_is_unchanged(resumption)) {
        resumption->seal_void = true;
        return true;
    }
    const bool ok = (!old || !splits || replay_command(resumption, "structure none")) &&
                    replay_command(resumption, line) &&
                    (!old || !loads || replay_command(resumption, "structure none"));
    if (ok && loads && !data_is_unchanged(resumption) && resumption->journals) {
        resumption->better = journal_of_this_data(resumption);
    }
    return ok && !resumption->better;
}

static void restore_run(Resumption *resumption, Report *report)
{
    if (report && resumption->run_start && data_is_unchanged(resumption)) {
        workspace_restore_run(resumption->workspace, resumption->run_start, report);
        resumption->runs++;
    } else if (report) {
        resumption->inherited.runs++;
        resumption->inherited.looks += text_equal(report->command, "final");
    }
    report_release(report);
}

static bool replay_entry(Resumption *resumption, Archive *entry)
{
    Arena arena = {0};
    bool ok = true;
    while (ok && entry->position < entry->size) {
        uint32_t step = 0;
        char *line = NULL;
        archive_u32(entry, &step);
        if (step == STEP_COMMAND) {
            archive_string(entry, &arena, &line);
            ok = !archive_require(entry, line != NULL) || replay_line(resumption, line);
        } else if (step == STEP_RUN_START) {
            state_release(resumption->run_start);
            resumption->run_start = state_retain(resumption->state);
        } else if (step == STEP_INHERITED) {
            InheritedRuns earlier = {0};
            archive_size(entry, &earlier.runs);
            archive_size(entry, &earlier.looks);
            resumption->inherited.runs += earlier.runs;
            resumption->inherited.looks += earlier.looks;
        } else if (step == STEP_SEARCHES) {
            searches_read(workspace_searches(resumption->workspace), entry);
        } else if (archive_require(entry, step == STEP_RUN)) {
            restore_run(resumption, report_archive_read(entry));
        }
        ok = ok && archive_ok(entry, &resumption->report->error);
    }
    arena_free(&arena);
    return ok;
}

static void report_resumed(const Resumption *resumption)
{
    const State *state = resumption->state;
    Report *report = resumption->report;
    Text model = {0};
    spec_format(state->spec, &model);
    report_line(report, "resumed %s: model %s, %zu run%s", state->table->name, model.chars,
                resumption->runs, text_plural(resumption->runs));
    report_field(report, "table", value_text(state->table->name));
    report_field(report, "model", value_text(model.chars));
    report_field(report, "runs", value_integer(resumption->runs));
    text_free(&model);
    if (!data_is_unchanged(resumption)) {
        report_note(report, "the data in %s has changed since, so earlier runs are left out",
                    state->table->name);
    }
    if (resumption->seal_void) {
        report_note(report, "the seal is void, as its rows cannot be found again; only rows that "
                            "no run has seen can give a clean last look, with `predict`");
    }
}

/* With `journals`, it may turn to another of them, and then sets *chosen. */
static bool replay_journal(Workspace *workspace, const Journals *journals, Journal **chosen,
                           Report *report, Job *job)
{
    Journal *journal = *chosen;
    Resumption resumption = {.workspace = workspace,
                             .header = &journal->header,
                             .first_format = journal->first_format,
                             .journals = journals,
                             .report = report,
                             .job = job,
                             .state = workspace_state(workspace)};
    bool ok = journal_read(journal, &report->error);
    for (Archive entry; ok && journal_next(journal, &entry);) {
        ok = replay_entry(&resumption, &entry);
    }
    if (ok && !resumption.state->table) {
        ok = FAIL(&report->error, "%s holds no table; remove it to resume earlier work",
                  journal->path);
    }
    if (ok) {
        resumption.inherited.checksum = resumption.state->table->checksum;
        workspace_inherit(workspace, resumption.inherited);
        report_resumed(&resumption);
    }
    state_release(resumption.run_start);
    state_release(resumption.state);
    *chosen = resumption.better ? resumption.better : journal;
    return resumption.better ? replay_journal(workspace, NULL, chosen, report, job) : ok;
}

ErrorKind recovery_resume(Workspace *workspace, const Host *host, Job *job)
{
    const double start = clock_seconds();
    Report *report = report_new("resume", "resume");
    Recovery *recovery = recording_pause(workspace);
    Journals journals = {0};
    Journal *journal =
        journals_list(&journals, &report->error) ? choose_journal(&journals, report) : NULL;
    const size_t notes = report->notes.count;
    /* A note means that some of the old journal could not be used, so it stays. */
    const bool whole = journal && replay_journal(workspace, &journals, &journal, report, job) &&
                       report->notes.count == notes;
    if (recovery && recording_continue(recovery, report) && whole) {
        unlink(journal->path);
    }
    journals_free(&journals);
    report->seconds = clock_seconds() - start;

    ErrorKind outcome = report->error.kind;
    Error error;
    if (host->on_report && !host->on_report(host->self, report, &error) && outcome == ERROR_NONE) {
        outcome = ERROR_FAILED;
    }
    report_release(report);
    return outcome;
}
