#include "command/command.h"

static const Command *const commands[] = {NULL};

const CommandFamily resampling_family = {"Evaluate", commands};
