/* The file that `save model` writes and `predict` reads; fitscope-files(7) gives its format. */
#pragma once

#include "command/reading/trained.h"

/* 2 added the units of columns; 3 steps, output stages and where missing cells go in a tree. */
enum { MODEL_FILE_VERSION = 3 };

/* Fits the current model to the rows in use and writes it, with how to read its columns. It adds
 * nothing to the report but notes. */
bool model_file_save(Call *call, const char *path);

/* Free *trained whether or not it succeeds. */
bool model_file_open(const char *path, Trained *trained, Error *error);
