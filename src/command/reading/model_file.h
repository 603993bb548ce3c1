/* The file that `save model` writes and `predict` reads; fitscope-files(7) gives its format. */
#pragma once

#include "command/reading/trained.h"

/* Fits the current model to the rows in use and writes it, with how to read its columns. It adds
 * nothing to the report but notes. */
bool model_file_save(Call *call, const char *path);

/* Free *trained whether or not it succeeds. */
bool model_file_open(const char *path, Trained *trained, Error *error);
