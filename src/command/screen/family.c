#include "command/command.h"

static const Command *const commands[] = {NULL};

const CommandFamily screen_family = {"Work the screen", commands};
