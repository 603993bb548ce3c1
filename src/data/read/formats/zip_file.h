/* The members of a zip file, in any order. */
#pragma once

#include "base/job.h"
#include "base/text.h"
#include "data/read/source.h"

enum { ZIP_FIRST_NAME_AT = 30 }; /* the offset of the first member's name */

/* Start from {0}. */
typedef struct {
    Strings names; /* of the members; a folder's ends with a slash */
    size_t size;   /* of the open member, as the directory has it */
    bool ended;    /* the open member has been read */

    const Job *job;
    int descriptor; /* borrowed; -1 if the file is in `copy` */
    Buffer copy;
    struct archive *archive;
    size_t next;  /* the member that the archive comes to next */
    size_t given; /* bytes of the open member */
} ZipFile;

/* The source must outlive it. Close it whether or not this succeeds. */
bool zip_open(ZipFile *zip, Source *source, const Job *job, Error *error);
void zip_close(ZipFile *zip);

/* Opens a member. Going forwards is quickest. */
bool zip_select(ZipFile *zip, size_t member, Error *error);

/* Appends a piece of the open member. */
bool zip_read(ZipFile *zip, Buffer *bytes, Error *error);
double zip_progress(const ZipFile *zip);
