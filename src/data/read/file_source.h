/* An origin's own bytes: those of a file, a pipe or a built-in table. */
#pragma once

#include "data/read/origin.h"
#include "data/read/source.h"

Source *file_source_open(Origin *origin, const Job *job, Error *error);

/* The descriptor, if the source is a file that can be read in any order; else -1. */
int file_source_descriptor(const Source *source);
