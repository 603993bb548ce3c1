#include "command/recovery/recording.h"

#include "base/bundle.h"
#include "command/recovery/flusher.h"
#include "command/recovery/journal.h"
#include "command/recovery/replay.h"
#include "command/recovery/report_archive.h"
#include "command/searches.h"
#include "data/read/origin.h"

#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

struct Recovery {
    Workspace *workspace;
    Flusher *flusher;
    char *path;       /* of the journal, once there is one */
    int descriptor;   /* or -1 */
    State *recorded;  /* where the journal leads; NULL if it must be written afresh */
    size_t run_count; /* of the workspace's runs, how many it has been through */
    size_t searched;  /* and of its searches */
    bool failing;     /* and the user has been told */
};

static void add_step(Archive *entry, JournalStep step)
{
    archive_u32(entry, &(uint32_t){step});
}

static void move_to(Recovery *recovery, const State *state, Archive *entry)
{
    Strings lines = {0};
    replay_changes(recovery->recorded, state, (ReplayOptions){.preferences = true}, &lines);
    for (size_t i = 0; i < lines.count; i++) {
        add_step(entry, STEP_COMMAND);
        archive_put_string(entry, lines.items[i]);
    }
    strings_free(&lines);
    State *old = recovery->recorded;
    recovery->recorded = state_retain(state);
    state_release(old);
}

/* Runs on other data are left out, so that resuming reads one file. */
static void add_news(Recovery *recovery, const State *state, Archive *entry)
{
    while (recovery->run_count < workspace_run_count(recovery->workspace)) {
        const Run *run = workspace_run_at(recovery->workspace, recovery->run_count++);
        if (replay_same_source(run->state, state)) {
            move_to(recovery, run->before, entry);
            add_step(entry, STEP_RUN_START);
            move_to(recovery, run->state, entry);
            add_step(entry, STEP_RUN);
            report_archive_write(entry, run->report);
        }
    }
    move_to(recovery, state, entry);
    const size_t size = entry->size;
    add_step(entry, STEP_SEARCHES);
    if (!searches_write(workspace_searches(recovery->workspace), &recovery->searched, entry)) {
        entry->size = size;
    }
}

static bool locate_data(const Table *table, char **path, Error *error)
{
    const Origin *origin = table->origin;
    if (origin && origin->piped.bytes) {
        *path = journal_keep_input((const unsigned char *)origin->piped.bytes, origin->piped.size,
                                   table->checksum, error);
        return *path != NULL;
    }
    if (origin && !text_starts_with(origin->path, BUNDLE_PREFIX)) {
        *path = realpath(origin->path, NULL);
    }
    return true;
}

/* The folder holds the names of the other two. */
static void flush_new_journal(const Recovery *recovery, const char *kept_input)
{
    char *path = mem_string(recovery->path);
    if (kept_input) {
        flusher_add(recovery->flusher, kept_input);
    }
    flusher_add(recovery->flusher, path);
    flusher_add(recovery->flusher, dirname(path));
    free(path);
}

static bool append(const Recovery *recovery, const Archive *entry, Error *error)
{
    const bool ok = journal_append(recovery->descriptor, entry, error);
    flusher_add(recovery->flusher, recovery->path);
    return ok;
}

static bool write_afresh(Recovery *recovery, const Table *table, const Archive *entry, Error *error)
{
    if (!recovery->path) {
        journals_prune();
        recovery->path = journal_new_path(error);
    }
    JournalHeader header = {.directory = getcwd(NULL, 0),
                            .name = table->name,
                            .checksum = table->checksum,
                            .process = (uint32_t)getpid()};
    const int descriptor = recovery->path && locate_data(table, &header.data, error)
                               ? journal_create(recovery->path, &header, entry, error)
                               : -1;
    if (descriptor >= 0) {
        flush_new_journal(recovery,
                          table->origin && table->origin->piped.bytes ? header.data : NULL);
    }
    free(header.directory);
    free(header.data);
    if (descriptor < 0) {
        return false;
    }
    if (recovery->descriptor >= 0) {
        close(recovery->descriptor);
    }
    recovery->descriptor = descriptor;
    return true;
}

static void forget(Recovery *recovery)
{
    state_release(recovery->recorded);
    recovery->recorded = NULL;
    recovery->run_count = recovery->searched = 0;
}

static bool catch_up(Recovery *recovery, Report *report)
{
    State *state = workspace_state(recovery->workspace);
    Error error;
    bool ok = true;
    if (state->table) {
        const bool afresh = !recovery->recorded || !replay_same_source(recovery->recorded, state);
        if (afresh) {
            forget(recovery);
        }
        Archive entry = {0};
        add_news(recovery, state, &entry);
        InheritedRuns inherited = workspace_inherited(recovery->workspace, state);
        if (afresh && inherited.runs > 0) {
            add_step(&entry, STEP_INHERITED);
            archive_size(&entry, &inherited.runs);
            archive_size(&entry, &inherited.looks);
        }
        ok = afresh ? write_afresh(recovery, state->table, &entry, &error)
                    : entry.size == 0 || append(recovery, &entry, &error);
        archive_release(&entry);
    }
    state_release(state);
    if (!ok) {
        forget(recovery);
    }
    if (report) {
        if (!ok && !recovery->failing) {
            report_note(report, "`--resume` will not bring this back (%s); `save script` keeps it",
                        error.message);
        }
        recovery->failing = !ok;
    }
    return ok;
}

static void observe(void *self, Workspace *workspace, Report *report)
{
    (void)workspace;
    (void)catch_up(self, report);
}

Recovery *recording_pause(Workspace *workspace)
{
    Recovery *recovery = workspace_observer(workspace);
    workspace_observe(workspace, NULL, NULL);
    return recovery;
}

bool recording_continue(Recovery *recovery, Report *report)
{
    workspace_observe(recovery->workspace, observe, recovery);
    return catch_up(recovery, report);
}

Recovery *recovery_start(Workspace *workspace)
{
    Recovery *recovery = mem_small(1, sizeof *recovery);
    *recovery = (Recovery){.workspace = workspace, .flusher = flusher_start(), .descriptor = -1};
    (void)recording_continue(recovery, NULL);
    return recovery;
}

void recovery_stop(Recovery *recovery)
{
    if (!recovery) {
        return;
    }
    workspace_observe(recovery->workspace, NULL, NULL);
    flusher_stop(recovery->flusher);
    if (recovery->descriptor >= 0) {
        close(recovery->descriptor);
    }
    state_release(recovery->recorded);
    free(recovery->path);
    free(recovery);
}
