#include "command/command.h"

extern const Command load_command, type_command, predict_command;

static const Command *const commands[] = {&load_command, &type_command, &predict_command, NULL};

const CommandFamily reading_family = {"Read files", commands};
