#include "command/command.h"

static const Command *const commands[] = {NULL};

const CommandFamily keeping_family = {"Keep the work", commands};
