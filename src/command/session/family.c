#include "command/command.h"

static const Command *const commands[] = {NULL};

const CommandFamily session_family = {"Session", commands};
