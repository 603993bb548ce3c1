#include "command/command.h"

static const Command *const commands[] = {NULL};

const CommandFamily lab_family = {"Study over- and underfitting", commands};
