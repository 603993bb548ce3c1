#include "command/command.h"

#define COMMANDS(ENTRY)                                                                            \
    ENTRY(generate_command)                                                                        \
    ENTRY(describe_command)                                                                        \
    ENTRY(rows_command)                                                                            \
    ENTRY(derive_command)                                                                          \
    ENTRY(filter_command)                                                                          \
    ENTRY(target_command)                                                                          \
    ENTRY(features_command)

COMMAND_FAMILY(data_family, "Look at and shape the data", COMMANDS);
