/* The file that `save model` writes and `predict` reads; fitscope-files(7) gives its format. */
#pragma once

#include "command/command.h"

/* Fits the current model to the rows in use and writes it, with how to read its columns. It adds
 * nothing to the report but notes. */
bool model_file_save(Call *call, const char *path);
