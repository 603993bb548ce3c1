#include "command/command.h"

static const Command *const commands[] = {NULL};

const CommandFamily shaping_family = {"Look at and shape the data", commands};
