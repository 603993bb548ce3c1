/* The file that `save model` writes and `predict` reads; fitscope-files(7) gives its format. */
#pragma once

#include "pipeline/io/trained_model.h"

#include <stdio.h>

/* 2 added the units of columns; 3 steps, output stages and where missing cells go in a tree. */
enum { MODEL_FILE_VERSION = 3 };

/* Writes the model to an open file, for the caller to commit. */
bool model_file_write(TrainedModel *trained, FILE *stream, Error *error);

/* Free *trained whether or not it succeeds. */
bool model_file_open(const char *path, TrainedModel *trained, Error *error);
