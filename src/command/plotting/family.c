#include "command/command.h"

static const Command *const commands[] = {NULL};

const CommandFamily plotting_family = {"Plot", commands};
