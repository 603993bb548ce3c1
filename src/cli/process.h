/* Settings of the whole process. */
#pragma once

#include "base/tasks.h"

/* Call first in main. */
void process_set_up(void);

/* A runner for every core, or for as many as a limit on memory (ulimit -v or -d) leaves room for;
 * NULL if that is none. `callers` threads give it work at once. */
Runner *process_runner(size_t callers, Error *error);
