#include "command/command.h"

static const Command *const commands[] = {NULL};

const CommandFamily reading_family = {"Read files", commands};
