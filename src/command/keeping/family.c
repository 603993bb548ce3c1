#include "command/command.h"

extern const Command save_command, export_command, assert_command, checksum_command;

static const Command *const commands[] = {&save_command, &export_command, &assert_command,
                                          &checksum_command, NULL};

const CommandFamily keeping_family = {"Keep the work", commands};
