/* Loading a file that a test has made, and checking the table. */
#pragma once

#include "support/session.h"

void load(Session *session, const char *contents, const char *options);
void refuses(Session *session, const char *contents, const char *options, const char *cause);

/* Writes the table as "x,y/1,a/2,?", with ? for a missing cell. */
void check_table(Session *session, const char *expected);

/* Loads it and checks the table, and that a note has that fragment; NULL for no notes. */
void reads(Session *session, const char *contents, const char *expected, const char *note);

/* A header, the numbers 1 to `count` with a second column, then `tail`. The caller frees it. */
char *counting_then(const char *header, size_t count, char separator, const char *tail);

/* These write t.bin, and return its path. `members` has names and contents in turn, then NULL. */
const char *write_bytes(Session *session, const void *bytes, size_t size);
const char *write_zip(Session *session, const char *const *members);

/* The caller frees it. */
Text read_bytes(const char *path);

/* Loading t.bin must fail with `cause` in the message. */
void refuses_file(Session *session, const char *options, const char *cause);
