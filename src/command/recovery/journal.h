/* The files of recovery. Each workbench appends to a journal of its own, and holds a lock on it for
 * as long as it lives. A journal is a line that names its format, then entries that each have a
 * length and a CRC-32, so one that was cut short is simply not there. The first is its header. */
#pragma once

#include "base/archive.h"

#include <time.h>

typedef struct {
    char *directory; /* where the workbench was started */
    char *data;      /* the absolute path of its table's file, or NULL if that needs none */
    char *name;      /* the table's */
    uint32_t checksum, process;
} JournalHeader;

/* A new path in the state folder, which is made if need be. The caller frees it. */
char *journal_new_path(Error *error);

/* Puts a locked journal that holds one entry in place of any at `path`. Returns a descriptor to
 * append to, or -1. */
int journal_create(const char *path, const JournalHeader *header, const Archive *entry,
                   Error *error);
bool journal_append(int descriptor, const Archive *entry, Error *error);

/* Keeps data that came through a pipe, and returns its path for the caller to free. */
char *journal_keep_input(const unsigned char *bytes, size_t size, uint32_t checksum, Error *error);

typedef struct {
    char *path;
    JournalHeader header;
    struct timespec changed;
    bool live;         /* its workbench is still running */
    bool understood;   /* if not, it is damaged or of another version, and has no header */
    bool first_format; /* in which each scheme and seal named its own structure, or had none */
    Archive entries;   /* what follows the header, once journal_read() has been called */
    Arena arena;
} Journal;

/* Start from {0}. */
typedef struct {
    Journal *items; /* the latest first */
    size_t count;
} Journals;

bool journals_list(Journals *journals, Error *error);
void journals_free(Journals *journals);

/* Removes all but the latest few journals of workbenches that have ended, and piped data that none
 * of the rest needs. */
void journals_prune(void);

bool journal_read(Journal *journal, Error *error);

/* False after the last whole entry. */
bool journal_next(Journal *journal, Archive *entry);
