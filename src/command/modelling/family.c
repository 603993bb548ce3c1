#include "command/command.h"

extern const Command model_command, set_command;

static const Command *const commands[] = {&model_command, &set_command, NULL};

const CommandFamily modelling_family = {"Choose a model", commands};
