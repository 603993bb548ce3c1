/* What a batch run must know of its commands before it prints anything. */
#pragma once

#include "command/script.h"

/* Whether reading the command file leaves it to be read again: a pipe's text is gone. */
bool lookahead_can_reread(const char *path);

/* Whether one of the commands, or of those in a file that they `source`, writes its data to
 * standard output. What cannot be parsed is passed over, to fail in its turn. */
bool lookahead_writes_stdout(const char *commands, const Variables *variables);
