#include "command/command.h"

static const Command *const commands[] = {NULL};

const CommandFamily modelling_family = {"Choose a model", commands};
