/* What the libFuzzer harnesses share. Besides the sanitizers' findings, they stop at a report that
 * cannot be printed safely and at a job that will not stop. */
#pragma once

#include "command/workspace.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

void require(bool holds, const char *promise);

/* A workspace on the calling thread alone, so that an input always takes the same path. */
Workspace *harness_workspace(void);

/* Runs the first statement of the text, unattended and writing no file. */
bool harness_run(Workspace *workspace, const char *format, ...) PRINTF_LIKE(2, 3);

/* The path of a file in memory that holds these bytes, until the next call. */
const char *harness_file(const void *bytes, size_t size);
