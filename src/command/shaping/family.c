#include "command/command.h"

extern const Command generate_command, describe_command, rows_command, derive_command,
    filter_command, target_command, features_command;

static const Command *const commands[] = {
    &generate_command, &describe_command, &rows_command,     &derive_command,
    &filter_command,   &target_command,   &features_command, NULL};

const CommandFamily shaping_family = {"Look at and shape the data", commands};
