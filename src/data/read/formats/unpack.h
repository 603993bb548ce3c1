/* What the users of libarchive share. */
#pragma once

#include "data/read/source.h"

struct archive;

/* Appends a piece of the current entry; a short one sets *ended. `format` is for the message. */
bool unpack_piece(struct archive *archive, const char *format, Buffer *bytes, bool *ended,
                  Error *error);

/* Sets the error, with libarchive's reason, and returns false. */
bool unpack_refuse(struct archive *archive, const char *format, Error *error);
